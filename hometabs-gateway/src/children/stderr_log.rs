//! Copies a child's standard error into the log, where it is scrubbed, at a rate that cannot fill the disk.

use std::time::Duration;

use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, BufReader},
    process::ChildStderr,
    time::{Instant, sleep},
};

const MAX_LINE_BYTES: u64 = 8192;
const LINES_PER_MINUTE: u32 = 200;

pub async fn log_lines(stderr: ChildStderr, label: String) {
    let mut reader = BufReader::new(stderr);
    let mut line = Vec::new();
    let (mut minute, mut count) = (Instant::now(), 0);
    while let Ok(1..) = (&mut reader).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await {
        if minute.elapsed() > Duration::from_secs(60) {
            (minute, count) = (Instant::now(), 0);
        }
        count += 1;
        if count < LINES_PER_MINUTE {
            log(&label, String::from_utf8_lossy(&line).trim());
        } else if count == LINES_PER_MINUTE {
            tracing::warn!("{label} writes too much; the rest of this minute is left out");
        } else {
            let buffered = reader.buffer().len();
            reader.consume(buffered);
            sleep(Duration::from_millis(5)).await;
        }
        line.clear();
    }
}

/// Our own children begin each line with its level.
fn log(label: &str, line: &str) {
    match line.split_once(' ') {
        Some(("DEBUG", text)) => tracing::debug!("{label}: {text}"),
        Some(("INFO", text)) => tracing::info!("{label}: {text}"),
        Some(("WARN" | "ERROR", text)) => tracing::warn!("{label}: {text}"),
        _ => tracing::info!("{label}: {line}"),
    }
}
