//! Carries files through Aside's `repl` in chunks, each with a checksum. The other end is `aside_files.js`.

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use hometabs_proto::{chrome::Fault, files::Upload};

use super::aside::{Aside, Part};

/// A call takes Aside a third of a second, and it runs them side by side.
const AT_ONCE: usize = 16;
const WRITE_BYTES: usize = 48_000;
/// Above what the largest file takes.
const MAX_CHUNKS: usize = 5000;
const TRIES: usize = 3;

impl Aside {
    /// The file that the last operation offered.
    pub(super) async fn read_file(&self) -> Result<Bytes, Fault> {
        let (mut bytes, count) = self.read_chunk(0).await?;
        if count > MAX_CHUNKS {
            return Err(damaged());
        }
        let mut rest = stream::iter(1..count).map(|index| self.read_chunk(index)).buffered(AT_ONCE);
        while let Some((chunk, _)) = rest.try_next().await? {
            bytes.extend(chunk);
        }
        Ok(bytes.into())
    }

    /// With the number of chunks.
    async fn read_chunk(&self, index: usize) -> Result<(Vec<u8>, usize), Fault> {
        self.checked(format!("files.readChunk({index})"), |part| {
            let bytes = BASE64_STANDARD.decode(part.text).ok()?;
            (checksum(index, &bytes) == part.sum).then_some((bytes, part.parts))
        })
        .await
    }

    /// Leaves only the names in `files`.
    pub(super) async fn write_files(&self, files: &mut [Upload]) -> Result<(), Fault> {
        for (file, upload) in files.iter_mut().enumerate() {
            let bytes = std::mem::take(&mut upload.bytes);
            let write = |index| self.write_chunk(file, index, &bytes);
            // The first one begins the file anew.
            write(0).await?;
            let rest = stream::iter(1..bytes.len().div_ceil(WRITE_BYTES)).map(write);
            rest.buffer_unordered(AT_ONCE).try_collect::<()>().await?;
        }
        Ok(())
    }

    async fn write_chunk(&self, file: usize, index: usize, whole: &[u8]) -> Result<(), Fault> {
        let chunk = whole.chunks(WRITE_BYTES).nth(index).unwrap_or_default();
        let call = format!("files.writeChunk({file}, {index}, \"{}\")", BASE64_STANDARD.encode(chunk));
        self.checked(call, |part| (part.sum == checksum(index, chunk)).then_some(())).await
    }

    async fn checked<T>(&self, call: String, check: impl Fn(Part) -> Option<T>) -> Result<T, Fault> {
        for _ in 0..TRIES {
            if let Some(sound) = self.ask("globalThis.hometabs", &call).await.ok().and_then(|(part, _)| check(part?)) {
                return Ok(sound);
            }
        }
        Err(damaged())
    }
}

/// FNV-1a, begun from the chunk's number.
fn checksum(index: usize, bytes: &[u8]) -> u32 {
    bytes.iter().fold(index as u32, |sum, byte| (sum ^ u32::from(*byte)).wrapping_mul(0x0100_0193))
}

fn damaged() -> Fault {
    Fault::Failed { reason: "the file did not cross Aside's `repl` intact".to_owned() }
}
