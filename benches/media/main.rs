//! Times the making ready of photos beside Pillow, and of a voice note beside faster-whisper.
//!
//! `BENCH_ROUNDS` sets the number of rounds. `BENCH_WHISPER` names a folder with another of OpenAI's models than tiny.

mod pictures;
mod voice;

use std::{ffi::OsStr, path::PathBuf, process::Command, time::Duration};

use comfy_table::{Table, presets};
use hometabs_testkit::home::paths;

#[derive(Default)]
struct Samples(Vec<Row>);

struct Row {
    what: &'static str,
    peer: &'static str,
    /// How many times as fast as the peer we aim to be.
    goal: f64,
    /// Ours and the peer's.
    times: Vec<[Duration; 2]>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let rounds = std::env::var("BENCH_ROUNDS").map_or(5, |rounds| rounds.parse().expect("BENCH_ROUNDS is a number"));
    let mut samples = Samples::default();
    pictures::measure(rounds, &mut samples);
    voice::measure(rounds, &mut samples).await;
    println!("{}\n\nMedians of {rounds} rounds.", samples.table());
    if cfg!(debug_assertions) {
        println!("This is a debug build, so the figures say little.");
    }
}

impl Samples {
    fn add(&mut self, what: &'static str, peer: &'static str, goal: f64, times: [Duration; 2]) {
        match self.0.iter_mut().find(|row| (row.what, row.peer) == (what, peer)) {
            Some(row) => row.times.push(times),
            None => self.0.push(Row { what, peer, goal, times: vec![times] }),
        }
    }

    fn table(self) -> Table {
        let mut table = Table::new();
        table
            .load_preset(presets::ASCII_MARKDOWN)
            .set_header(["", "Peer", "Hometabs", "Peer's", "Ratio", "Goal", "Met"]);
        for Row { what, peer, goal, mut times } in self.0 {
            let [ours, theirs] = [0, 1].map(|side| {
                times.sort_by_key(|pair| pair[side]);
                times[times.len() / 2][side].as_secs_f64() * 1e3
            });
            let (ratio, met) = (theirs / ours, if theirs / ours >= goal { "yes" } else { "no" });
            let figures =
                [format!("{ours:.0} ms"), format!("{theirs:.0} ms"), format!("{ratio:.2}x"), format!("{goal}x")];
            table.add_row([what, peer].into_iter().chain(figures.iter().map(String::as_str)).chain([met]));
        }
        table
    }
}

fn tool(path: &str) -> PathBuf {
    paths::repository().join(".tools").join(path)
}

fn python(script: &str, arguments: &[&dyn AsRef<OsStr>]) -> String {
    let script = paths::repository().join("benches/media").join(script);
    output(Command::new(tool("media-peers/bin/python")).arg(script).args(arguments))
}

fn output(command: &mut Command) -> String {
    let output = command.output().expect("a peer, which scripts/install-media-peers installs");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}
