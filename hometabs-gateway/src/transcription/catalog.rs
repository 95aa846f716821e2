//! OpenAI's Whisper models on the Hugging Face hub, each file pinned by its checksum.

use std::path::PathBuf;

pub const WEIGHTS: &str = "model.safetensors";
pub const CONFIG: &str = "config.json";
pub const VOCABULARY: &str = "vocab.json";
pub const FEATURES: &str = "preprocessor_config.json";

/// The user's choice.
#[derive(Debug, Clone, PartialEq)]
pub enum Whisper {
    Published(&'static Published),
    /// A whisper.cpp model, or a folder with one or with OpenAI's files.
    Own(PathBuf),
}

#[derive(Debug, PartialEq)]
pub struct Published {
    pub name: &'static str,
    pub revision: &'static str,
    pub files: [Pinned; 4],
}

#[derive(Debug, PartialEq)]
pub struct Pinned {
    pub name: &'static str,
    pub bytes: u64,
    pub sha256: &'static str,
}

impl Whisper {
    pub fn named(name: &str) -> Option<Self> {
        PUBLISHED.iter().find(|model| model.name.eq_ignore_ascii_case(name)).map(Self::Published)
    }
}

const fn pinned(name: &'static str, bytes: u64, sha256: &'static str) -> Pinned {
    Pinned { name, bytes, sha256 }
}

const SHARED_VOCABULARY: Pinned =
    pinned(VOCABULARY, 835_550, "8f680bba319e01a653d2e8a5dbc17a9157179e0576e6ce74ce0c06356c6e24f9");
const SHARED_FEATURES: Pinned =
    pinned(FEATURES, 184_990, "9b5cd03a36fbb8a627c64d98a5b5b126ead95a77720723944487311f0110b666");

static PUBLISHED: [Published; 3] = [
    Published {
        name: "tiny",
        revision: "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
        files: [
            pinned(CONFIG, 1983, "ffdccec4f3211f4c63310f2b7098f309fe70f3952cedc5e4d11e43f5b2379b98"),
            SHARED_VOCABULARY,
            SHARED_FEATURES,
            pinned(WEIGHTS, 151_061_672, "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395"),
        ],
    },
    Published {
        name: "base",
        revision: "e37978b90ca9030d5170a5c07aadb050351a65bb",
        files: [
            pinned(CONFIG, 1983, "a153c53883a6799b6f056b4a8d1a515c9926d03994682ba88a7616618d7da0c1"),
            SHARED_VOCABULARY,
            SHARED_FEATURES,
            pinned(WEIGHTS, 290_403_936, "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b"),
        ],
    },
    Published {
        name: "small",
        revision: "973afd24965f72e36ca33b3055d56a652f456b4d",
        files: [
            pinned(CONFIG, 1967, "e6a2b489da1b5aed65a8eb8d1e7466fa867ad5643a8bc138ba708bd56b2875c4"),
            SHARED_VOCABULARY,
            SHARED_FEATURES,
            pinned(WEIGHTS, 966_995_080, "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b"),
        ],
    },
];
