//! The log: standard error, one line an event, scrubbed.

use std::{
    fs::{self, File},
    io::{self, Write},
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
};

use tracing::Level;
use tracing_subscriber::{filter::Targets, prelude::*};

use crate::secrets::Scrubber;

const MAX_FILE_BYTES: u64 = 5_000_000;

/// Hands each line to `sink`.
pub fn start(level: Level, scrubber: Scrubber, sink: impl Fn(&str) + Clone + Send + Sync + 'static) {
    // Libraries stay out: at their debug levels they print addresses and bodies.
    let ours = Targets::new().with_target("hometabs", level);
    let writer = move || Scrubbed(scrubber.clone(), sink.clone());
    let format = tracing_subscriber::fmt::layer().with_target(false).with_writer(writer);
    tracing_subscriber::registry().with(format).with(ours).init();
}

/// The formatter hands over one whole event per write.
struct Scrubbed<Sink>(Scrubber, Sink);

impl<Sink: Fn(&str)> Write for Scrubbed<Sink> {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        let text = self.0.scrub(String::from_utf8_lossy(event).into_owned());
        // Foreign text must not be able to forge a line.
        self.1(&(text.trim_end().replace(['\n', '\r'], " ") + "\n"));
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Standard error, pointed at a file if there is one, so that a panic's message lands there too.
#[derive(Clone)]
pub struct Output(Option<PathBuf>);

impl Output {
    pub fn open(file: Option<&Path>) -> io::Result<Self> {
        let file = file.map(std::path::absolute).transpose()?;
        file.as_deref().map(redirect).transpose()?;
        Ok(Self(file))
    }

    /// A full disk must not stop the gateway, so failures pass in silence.
    pub fn write(&self, line: &str) {
        if let Some(path) = &self.0 {
            let _ = rotate(path);
        }
        let _ = io::stderr().write_all(line.as_bytes());
    }
}

/// Keeps two older files, `.1` and `.2`. A log that someone has deleted begins again.
fn rotate(path: &Path) -> io::Result<()> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.len() < MAX_FILE_BYTES => return Ok(()),
        Ok(_) => {
            let _ = fs::rename(path.with_added_extension("1"), path.with_added_extension("2"));
            fs::rename(path, path.with_added_extension("1"))?;
        }
        Err(_) => {}
    }
    redirect(path)
}

fn redirect(path: &Path) -> io::Result<()> {
    Ok(nix::unistd::dup2_stderr(create_log(path)?)?)
}

/// For appending, and private if it is new.
pub fn create_log(path: &Path) -> io::Result<File> {
    path.parent().map(fs::create_dir_all).transpose()?;
    File::options().create(true).append(true).mode(0o600).open(path)
}
