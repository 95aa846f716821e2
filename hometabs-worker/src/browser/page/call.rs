//! What the reader in a page is asked, and what it answers.

use hometabs_proto::chrome::{FramePath, Op, Point};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    browser::views::node::{Block, Control},
    gate::scene::Scene,
};

/// One element of one document. No other element ever has the same pair.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Element {
    pub document: String,
    pub id: u32,
}

/// Each is a function of the same name, or is listed in answer.js.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(tag = "call", rename_all = "camelCase")]
pub enum Call<'a> {
    Read {
        scope: Scope,
        text: &'a str,
        page: usize,
    },
    #[serde(rename_all = "camelCase")]
    Changed {
        limit: u64,
        since_view: bool,
    },
    Pick {
        point: Option<Point>,
    },
    Landed,
    Muzzle,
    Unmuzzle,
    Links {
        text: &'a str,
    },
    Follow {
        text: &'a str,
    },
    Mask {
        on: bool,
        own: bool,
    },
    Cover {
        text: &'a str,
        blank: bool,
    },
    Hide {
        code: bool,
    },
    AllWords,
    Boxes,
    InSight,
    Window,
    Scroll {
        text: &'a str,
    },
    Aim {
        purpose: Purpose,
        offset: Option<Point>,
        seen: Option<u32>,
    },
    Outward {
        point: Point,
    },
    SetValue {
        text: &'a str,
    },
    Choose {
        text: &'a str,
    },
    NoteClosed,
    Option {
        text: &'a str,
    },
    Holds {
        text: &'a str,
    },
    IsNow {
        checked: bool,
    },
    SavePdfs {
        which: Pdfs,
    },
    FileInput {
        near: bool,
    },
}

impl Call<'_> {
    pub fn op(self, frame: FramePath, element: Option<&Element>) -> Op {
        let mut request = json!(self);
        request["element"] = json!(element);
        Op::Call { frame, request: request.to_string() }
    }
}

/// Which of the PDFs that a document shows it is to download. Each takes in those before it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Pdfs {
    None,
    /// By the page's script, so no request is repeated.
    Made,
    /// The document, if it is one.
    Itself,
    All,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Scope {
    All,
    Changes,
    Find,
    /// A search whose result the model is not shown.
    Shows,
    Named,
    /// The main text or the transcript, or the parts of it that match.
    Article,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Purpose {
    Facts,
    Hover,
    Click,
    /// A click that sets a field or opens its list.
    Choose,
    Focus,
    Type,
}

#[derive(Debug, Deserialize)]
pub struct Told<T> {
    pub document: String,
    pub url: String,
    pub outcome: T,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Outcome<T> {
    Done(T),
    Stale,
    Refused { reason: String, blocks: Vec<Block> },
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reading {
    pub title: String,
    /// The blocks are the document's, not a choice from them.
    pub whole: bool,
    pub shows_pdf: bool,
    pub asks_passkey: bool,
    /// With which the server sent the document, or 0.
    pub status: u16,
    /// A server has answered one of its script's requests with a fault.
    pub request_failed: bool,
    pub blocks: Vec<Block>,
    pub pages: usize,
    pub gone: usize,
    pub gone_sample: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub struct Aim {
    pub facts: Facts,
    pub scene: Scene,
    pub point: Option<Point>,
}

/// What is true of a live element just before a step acts on it.
#[derive(Debug, Deserialize)]
pub struct Facts {
    pub control: Control,
    /// Of the link that it is, or is inside.
    pub href: Option<String>,
    pub entry: Entry,
    /// It takes only so many characters.
    pub bounded: bool,
    pub checked: Option<bool>,
}

/// How an element takes a value.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Entry {
    None,
    Line,
    Lines,
    /// A date, a colour or a range.
    Value,
    /// A native `select`.
    List,
}
