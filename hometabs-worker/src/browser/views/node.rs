//! What a page is made of, whichever browser shows it.

use serde::Deserialize;

/// A paragraph, a heading or a table row.
#[derive(Debug, Clone, Deserialize)]
pub struct Block {
    pub kind: Kind,
    pub nodes: Vec<Node>,
    /// In the header, navigation or footer that a site repeats on each page.
    #[serde(default)]
    pub furniture: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    Text,
    Heading,
    Row,
    /// Stands for what a search left out.
    Gap,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(untagged)]
pub enum Node {
    Text(String),
    Control(Control),
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Control {
    pub id: u32,
    pub role: String,
    pub name: String,
    pub value: Option<String>,
    /// It holds a password or a card's details, which never leave the page.
    pub secret: bool,
    /// Stands for what it and its row say, so that an element reused for another record is noticed.
    pub mark: Option<u32>,
    pub states: Vec<String>,
    pub options: Vec<String>,
}

impl Block {
    pub fn controls(&self) -> impl Iterator<Item = &Control> {
        self.nodes.iter().filter_map(|node| match node {
            Node::Control(control) => Some(control),
            Node::Text(_) => None,
        })
    }

    pub fn frame(&self) -> Option<&Control> {
        self.controls().next().filter(|control| control.is_frame())
    }
}

impl Control {
    pub fn is_field(&self) -> bool {
        !matches!(&*self.role, "link" | "button" | "clickable" | "menuitem" | "tab" | "option" | "text" | "frame")
    }

    pub fn is_frame(&self) -> bool {
        self.role == "frame"
    }
}
