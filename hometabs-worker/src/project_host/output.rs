//! What a command prints. However much that is, only its start and its end are kept.

use std::collections::VecDeque;

use tokio::io::{AsyncRead, AsyncReadExt};

const HEAD_BYTES: usize = 10_000;
/// Test runners and compilers put their verdict last.
const TAIL_BYTES: usize = 20_000;

#[derive(Default)]
pub struct Output {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: u64,
}

impl Output {
    /// To the end. Cancelling it loses nothing.
    pub async fn read(&mut self, source: &mut (impl AsyncRead + Unpin)) {
        let mut buffer = vec![0; 16 << 10];
        while let Ok(length @ 1..) = source.read(&mut buffer).await {
            let (head, tail) = buffer[..length].split_at(length.min(HEAD_BYTES - self.head.len()));
            self.head.extend(head);
            self.tail.extend(tail);
            let excess = self.tail.len().saturating_sub(TAIL_BYTES);
            self.tail.drain(..excess);
            self.dropped += excess as u64;
        }
    }

    pub fn text(mut self) -> String {
        if self.dropped > 0 {
            self.head.extend(format!("\n[{} bytes left out]\n", self.dropped).bytes());
        }
        self.head.extend(self.tail);
        String::from_utf8_lossy(&self.head).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn long_output_keeps_its_start_and_its_end() {
        let whole = "é".repeat(15_000);
        for (printed, dropped) in [(whole.clone(), false), (format!("start{}end", "x".repeat(1_000_000)), true)] {
            let mut output = Output::default();
            output.read(&mut printed.as_bytes()).await;
            let text = output.text();
            assert_eq!(text == printed, !dropped);
            assert_eq!(
                text.starts_with("start") && text.contains("[970008 bytes left out]") && text.ends_with("end"),
                dropped
            );
        }
    }
}
