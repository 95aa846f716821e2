//! What a file turns out to hold.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Content {
    /// Upright, opaque and within Claude's limits. `codes` is the text of each QR code in it.
    Image {
        bytes: Bytes,
        media_type: String,
        codes: Vec<String>,
    },
    /// Claude takes the file as it is.
    Pdf {
        pages: u32,
    },
    Text(String),
    /// Audio or video.
    Recording,
}

/// Why a file cannot be read or converted. The text completes a sentence such as "I can't read scan.pdf: ...".
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Unreadable {
    #[error("it is empty")]
    Empty,
    #[error("it is not a picture, a PDF, a text or a recording in a format that I know")]
    UnknownKind,
    #[error("it is not a picture")]
    NoImage,
    #[error("it is a damaged or incomplete {kind} file")]
    Damaged { kind: String },
    #[error("it is a kind of {kind} that I cannot decode")]
    Unsupported { kind: String },
    #[error("it is over the limit of {megabytes} MB for its kind")]
    TooLarge { megabytes: usize },
    #[error("it is over the limit of {megapixels} megapixels")]
    TooManyPixels { megapixels: u64 },
    #[error("it is encrypted")]
    Encrypted,
    #[error("it is too long, with {pages} pages where the limit is {limit}")]
    TooManyPages { pages: u32, limit: u32 },
    #[error("it cannot be made that small")]
    CannotShrink,
}

/// The form in which a site wants a picture.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wanted {
    pub format: Format,
    pub max_bytes: Option<u64>,
    /// In pixels, on the long edge.
    pub max_edge: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    Jpeg,
    Png,
    Webp,
    Gif,
}
