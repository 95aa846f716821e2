//! The model's names for elements. A number is given out once in a conversation's life, so an old one finds nothing.

use std::{
    collections::{BTreeMap, HashMap},
    fs, io,
    path::PathBuf,
};

use hometabs_proto::chrome::FramePath;

use super::{node::Control, render};
use crate::browser::page::Element;

/// The oldest refs go first. This is more than a context window holds.
const KEPT: usize = 20_000;
/// Numbers are taken from the file this many at a time.
const RESERVED: u64 = 100;

/// A document: a tab's own, or that of a frame inside it.
#[derive(Debug, Clone)]
pub struct Place {
    pub tab: String,
    /// The frame elements that lead to it, the outermost first.
    pub frames: Vec<Element>,
}

#[derive(Debug, Clone)]
pub struct Target {
    pub place: Place,
    pub element: Element,
    /// As the model last saw it: `button "Save" [e3]`.
    pub label: String,
    pub mark: Option<u32>,
}

impl Place {
    pub fn top(tab: &str) -> Self {
        Self { tab: tab.to_owned(), frames: Vec::new() }
    }

    pub fn inside(&self, frame: Element) -> Self {
        Self { tab: self.tab.clone(), frames: self.frames.iter().cloned().chain([frame]).collect() }
    }

    pub fn path(&self) -> FramePath {
        self.frames.iter().map(|frame| frame.id).collect()
    }
}

pub struct Refs {
    targets: BTreeMap<u64, Target>,
    numbers: HashMap<Element, u64>,
    last: u64,
    /// The file holds this number, and the next worker starts above it.
    reserved: u64,
    file: PathBuf,
}

impl Refs {
    pub fn new(file: PathBuf) -> Self {
        let last = fs::read_to_string(&file).ok().and_then(|text| text.parse().ok()).unwrap_or(0);
        Self { targets: BTreeMap::new(), numbers: HashMap::new(), last, reserved: last, file }
    }

    pub fn number(&mut self, place: &Place, document: &str, control: &Control) -> u64 {
        let element = Element { document: document.to_owned(), id: control.id };
        let number = *self.numbers.entry(element.clone()).or_insert_with(|| {
            self.last += 1;
            self.last
        });
        self.targets.insert(
            number,
            Target { place: place.clone(), element, label: render::label(control, number), mark: control.mark },
        );
        number
    }

    pub fn get(&self, number: u64) -> Option<&Target> {
        self.targets.get(&number)
    }

    /// Must succeed before the model sees a new number.
    pub fn save(&mut self) -> io::Result<()> {
        while self.targets.len() > KEPT {
            self.targets.pop_first().map(|(_, oldest)| self.numbers.remove(&oldest.element));
        }
        if self.last > self.reserved {
            let (reserved, draft) = (self.last.next_multiple_of(RESERVED), self.file.with_extension("new"));
            fs::write(&draft, reserved.to_string())?;
            fs::rename(draft, &self.file)?;
            self.reserved = reserved;
        }
        Ok(())
    }
}

/// The number in `e12` or `[e12]`.
pub fn parse(text: &str) -> Option<u64> {
    text.trim().trim_start_matches('[').trim_end_matches(']').strip_prefix('e')?.parse().ok()
}
