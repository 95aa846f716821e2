//! Reads the journal for `hometabs ctl receipts`, straight from the database, so it needs no running gateway.

use std::{fs, os::unix::fs::DirBuilderExt, path::Path};

use anyhow::Context;

pub use crate::store::Receipt;
use crate::{home::Home, settings::Sources, store::Store};

/// Oldest first. With `screenshots`, also writes each receipt's pictures there as `<id>-before.jpg` and so on.
pub fn receipts(words: &str, screenshots: Option<&Path>) -> anyhow::Result<Vec<Receipt>> {
    let store = Store::open_to_read(&Home(Sources::load()?.home).database())?;
    let mut receipts = store.receipts(None, words, 0, u32::MAX)?;
    receipts.reverse();
    if let Some(folder) = screenshots {
        let cannot = || format!("cannot write to {}", folder.display());
        fs::DirBuilder::new().recursive(true).mode(0o700).create(folder).with_context(cannot)?;
        for receipt in &receipts {
            for file in store.receipt_pictures(receipt.id)? {
                fs::write(folder.join(format!("{}-{}", receipt.id, file.name)), file.bytes).with_context(cannot)?;
            }
        }
    }
    Ok(receipts)
}
