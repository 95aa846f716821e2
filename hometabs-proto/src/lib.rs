//! The messages between Hometabs' processes, and their framing.
//!
//! Beside the wire it holds only [`text`], which both sides must write alike: no I/O beyond the codec, and no decisions.
//! bincode is not self-describing, so any change to a message needs a new [`VERSION`]. The golden
//! bytes in `tests/` notice.

pub mod card;
pub mod chrome;
mod codec;
pub mod control;
pub mod files;
pub mod handover;
pub mod media;
pub mod project_host;
pub mod terminal;
pub mod text;
pub mod watch;
pub mod worker;

pub use codec::{Codec, FrameError, MAX_FRAME_BYTES, VERSION};
