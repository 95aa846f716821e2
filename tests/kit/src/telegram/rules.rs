//! Telegram's limits on what a message may hold, with its own words for each refusal.

use std::io::Cursor;

use serde_json::Value;

use super::html::{self, Formatted};
use super::message::{Attachment, Button};
use super::params::Params;

const MEGABYTE: usize = 1024 * 1024;

#[derive(Debug)]
pub(super) struct Refusal {
    pub status: u16,
    pub description: String,
    pub retry_after: Option<u64>,
}

impl Refusal {
    pub fn new(status: u16, description: &str) -> Self {
        Self { status, description: description.to_owned(), retry_after: None }
    }

    pub fn bad(reason: &str) -> Self {
        Self::new(400, &format!("Bad Request: {reason}"))
    }

    pub fn conflict() -> Self {
        let text = "Conflict: terminated by other getUpdates request; make sure that only one bot instance is running";
        Self::new(409, text)
    }

    pub fn flood(seconds: u64) -> Self {
        Self { retry_after: Some(seconds), ..Self::new(429, &format!("Too Many Requests: retry after {seconds}")) }
    }
}

pub(super) fn require(condition: bool, reason: &str) -> Result<(), Refusal> {
    if condition { Ok(()) } else { Err(Refusal::bad(reason)) }
}

pub(super) fn text(fields: &Value) -> Result<Formatted, Refusal> {
    require(fields["text"].as_str().is_some_and(|text| !text.is_empty()), "message text is empty")?;
    let formatted = formatted(fields, "text", 4096, "message is too long")?;
    require(!formatted.text.trim().is_empty(), "text must be non-empty")?;
    Ok(formatted)
}

/// Knows the blocks of rich HTML that hold only text. What is inside them must be ordinary HTML.
pub(super) fn rich(source: &Value) -> Result<Formatted, Refusal> {
    let source = source.as_str().filter(|it| !it.is_empty()).ok_or(Refusal::bad("RICH_MESSAGE_EMPTY"))?;
    require(source.chars().count() <= 32_768, "RICH_MESSAGE_TOO_LONG")?;
    let mut inner = source.replace(" align=\"right\">", ">").replace(" align=\"center\">", ">").replace("<br>", "\n");
    for tag in ["p", "table", "tr", "th", "td", "h1", "h2", "h3", "h4", "h5", "h6"] {
        let (opening, closing) = (format!("<{tag}>"), format!("</{tag}>"));
        require(inner.matches(&opening).count() == inner.matches(&closing).count(), "RICH_MESSAGE_INVALID")?;
        inner = inner.replace(&opening, "").replace(&closing, "\n");
    }
    html::parse(&inner).map_err(|reason| Refusal::bad(&format!("RICH_MESSAGE_INVALID: {reason}")))
}

pub(super) fn caption(fields: &Value) -> Result<Formatted, Refusal> {
    formatted(fields, "caption", 1024, "message caption is too long")
}

pub(super) fn formatted(fields: &Value, name: &str, limit: usize, too_long: &str) -> Result<Formatted, Refusal> {
    let source = fields[name].as_str().unwrap_or_default();
    require(source.len() <= 32_768, "text is too long")?;
    let formatted = match fields["parse_mode"].as_str() {
        None => Formatted { text: source.to_owned(), ..Formatted::default() },
        Some(mode) if mode.eq_ignore_ascii_case("html") => {
            html::parse(source).map_err(|reason| Refusal::bad(&format!("can't parse entities: {reason}")))?
        }
        Some(_) => return Err(Refusal::bad("unsupported parse_mode")),
    };
    require(formatted.text.trim().chars().count() <= limit, too_long)?;
    let entity_bytes: usize = formatted.entities.iter().map(|entity| 12 + entity.argument.len()).sum();
    require(entity_bytes <= 9_500, "ENTITIES_TOO_LONG")?;
    Ok(formatted)
}

pub(super) fn buttons(fields: &Value) -> Result<Vec<Button>, Refusal> {
    let markup = &fields["reply_markup"];
    require(markup.is_null() || markup.is_object(), "can't parse reply keyboard markup JSON object")?;
    let mut buttons = Vec::new();
    for row in markup["inline_keyboard"].as_array().into_iter().flatten() {
        let row = row.as_array().ok_or(Refusal::bad("field \"inline_keyboard\" must be an Array of Arrays"))?;
        for (column, button) in row.iter().enumerate() {
            let label = button["text"].as_str().unwrap_or_default().to_owned();
            let data = button["callback_data"].as_str().map(str::to_owned);
            let acts = ["callback_data", "url", "copy_text", "web_app", "disabled"].map(|key| !button[key].is_null());
            require(!label.is_empty(), "can't parse inline keyboard button: Field \"text\" must be non-empty")?;
            require(acts.contains(&true), "text buttons are unallowed in the inline keyboard")?;
            require(data.as_ref().is_none_or(|data| (1..=64).contains(&data.len())), "BUTTON_DATA_INVALID")?;
            require(column < 8 && buttons.len() < 100, "reply markup is too long")?;
            buttons.push(Button { label, data });
        }
    }
    Ok(buttons)
}

/// The upload that `reference` points to. An address is refused, since Telegram would fetch it for anyone.
pub(super) fn attachment(params: &Params, kind: &str, reference: &Value) -> Result<Attachment, Refusal> {
    let part = match reference.as_str() {
        Some(text) => text.strip_prefix("attach://").ok_or(Refusal::bad("wrong file identifier/HTTP URL specified"))?,
        None => kind,
    };
    let missing = || Refusal::bad(&format!("there is no {kind} in the request"));
    let (name, bytes) = params.uploads.get(part).cloned().ok_or_else(missing)?;
    require(!bytes.is_empty(), "file must be non-empty")?;
    if bytes.len() > 50 * MEGABYTE {
        return Err(Refusal::new(413, "Request Entity Too Large"));
    }
    let is_photo = kind == "photo";
    if is_photo {
        require(bytes.len() <= 10 * MEGABYTE, &format!("file of size {} bytes is too big for a photo", bytes.len()))?;
        let reader = image::ImageReader::new(Cursor::new(&bytes)).with_guessed_format().ok();
        let size = reader.and_then(|reader| reader.into_dimensions().ok());
        let (width, height) = size.ok_or(Refusal::bad("IMAGE_PROCESS_FAILED"))?;
        let (long, short) = (u64::from(width.max(height)), u64::from(width.min(height)));
        require(long + short <= 10_000 && long <= 20 * short, "PHOTO_INVALID_DIMENSIONS")?;
    }
    Ok(Attachment { is_photo, name, bytes })
}
