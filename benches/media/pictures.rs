//! Our time includes a sandboxed process for each photo and the search for QR codes. Pillow's has neither.

use std::{
    sync::atomic::{AtomicUsize, Ordering},
    thread,
    time::{Duration, Instant},
};

use hometabs_proto::{
    media::{Content, Job, Task},
    worker::Fence,
};
use hometabs_testkit::{media::decode, samples::dimensions};

use super::{Samples, python};

/// As many as the gateway runs.
const AT_ONCE: usize = 4;

pub fn measure(rounds: usize, samples: &mut Samples) {
    let (folder, canary) = (tempfile::tempdir().expect("a folder"), tempfile::NamedTempFile::new().expect("a file"));
    let (file, canary) = (folder.path().join("photo.jpg"), canary.path().to_owned());
    python("pictures.py", &[&"make", &file]);
    eprintln!("The photo has {} bytes", file.metadata().expect("the photo").len());
    let fence = Fence { readable: vec![folder.path().into()], ports: vec![], private: vec![canary.clone()], canary };
    let job = Job { file: file.clone(), task: Task::Read { codes: true }, fence: Some(fence) };
    let Ok(Content::Image { bytes, .. }) = decode(job.clone()) else { panic!("the photo was not read") };
    assert_eq!(dimensions(&bytes), (1568, 1176));

    let album = if cfg!(debug_assertions) { 2 } else { 10 };
    for _ in 0..rounds {
        for (what, count) in [("A 12-megapixel JPEG", 1), ("An album of ten", album)] {
            let ours = time(&job, count);
            for (peer, mode) in [("Pillow", "plain"), ("Pillow with draft() and threads", "tuned")] {
                let seconds = python("pictures.py", &[&mode, &file, &count.to_string()]).parse().expect("seconds");
                samples.add(what, peer, 2.0, [ours, Duration::from_secs_f64(seconds)]);
            }
        }
    }
}

fn time(job: &Job, count: usize) -> Duration {
    let (began, taken) = (Instant::now(), AtomicUsize::new(0));
    thread::scope(|scope| {
        for _ in 0..AT_ONCE {
            scope.spawn(|| {
                while taken.fetch_add(1, Ordering::Relaxed) < count {
                    decode(job.clone()).expect("a picture");
                }
            });
        }
    });
    began.elapsed()
}
