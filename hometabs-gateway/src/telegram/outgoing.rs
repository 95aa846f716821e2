//! A message for a chat, and the plainer forms that it takes when Telegram refuses it. Pure.

use bytes::Bytes;
use hometabs_proto::worker::Picture;
use teloxide::types::{InlineKeyboardButton, InlineKeyboardMarkup};

use super::api::ApiError;
use crate::{
    conversation::ConversationId,
    markup::{self, MESSAGE_LIMIT},
};

const EMPTY_ANSWER: &str = "I have finished, but Claude wrote no answer.";
/// Telegram takes one a second, and the chat's cards and other answers wait behind them.
const MAX_ANSWER_PARTS: usize = 10;
const ANSWER_FILE: &str = "whole-answer.txt";
const LOST_TEXT: &str = "Telegram refused one of my messages. Ask me to say it again.";

#[derive(Debug, Clone, PartialEq)]
pub struct Outgoing {
    pub to: ConversationId,
    pub reply_to: Option<i64>,
    /// The card that cannot be answered without this message.
    pub card: Option<i64>,
    /// The same text as a rich message, which is tried first.
    pub rich: Option<String>,
    pub body: Body,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Body {
    Text(Text),
    Photos(Vec<File>),
    Document(File),
    /// New words for a card, which also take its buttons away. No id means that the card never arrived.
    Edit {
        message_id: Option<i64>,
        text: Text,
    },
}

/// Rows of buttons, each a label and its callback data.
pub type Keyboard = Vec<Vec<(String, String)>>;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Text {
    pub plain: String,
    pub html: Option<String>,
    pub keyboard: Keyboard,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct File {
    pub name: String,
    pub bytes: Bytes,
}

impl File {
    pub fn picture(stem: &str, picture: &Picture) -> Self {
        let extension: String = picture.extension.chars().filter(char::is_ascii_alphanumeric).take(5).collect();
        Self { name: format!("{stem}.{extension}"), bytes: picture.bytes.clone() }
    }
}

impl Text {
    pub fn to_html(&self) -> String {
        self.html.clone().unwrap_or_else(|| teloxide::utils::html::escape(&self.plain))
    }
}

impl From<String> for Text {
    fn from(plain: String) -> Self {
        Self { plain, ..Self::default() }
    }
}

pub fn reply_markup(keyboard: &Keyboard) -> InlineKeyboardMarkup {
    let button = |(label, data): &(String, String)| InlineKeyboardButton::callback(label, data);
    InlineKeyboardMarkup::new(keyboard.iter().map(|row| row.iter().map(button)))
}

impl Outgoing {
    pub fn new(to: ConversationId, body: Body) -> Self {
        Self { to, reply_to: None, card: None, rich: None, body }
    }

    /// The words first, since an upload can take a while.
    pub fn answer(to: ConversationId, mut reply_to: Option<i64>, markdown: &str, pictures: Vec<Picture>) -> Vec<Self> {
        let mut bodies = rendered(markdown);
        if bodies.len() > MAX_ANSWER_PARTS {
            let notice = format!("This answer would fill {} messages, so all of it follows as a file.", bodies.len());
            let file = File { name: ANSWER_FILE.to_owned(), bytes: markdown.to_owned().into() };
            bodies.splice(1.., [Body::Text(notice.into()), Body::Document(file)]);
        }
        if bodies.is_empty() {
            bodies.push(Body::Text(EMPTY_ANSWER.to_owned().into()));
        }
        for (index, picture) in pictures.into_iter().enumerate() {
            let as_photo = fits_photo(&picture);
            let file = File::picture(&format!("screenshot-{}", index + 1), &picture);
            match bodies.last_mut() {
                Some(Body::Photos(album)) if as_photo => album.push(file),
                _ if as_photo => bodies.push(Body::Photos(vec![file])),
                _ => bodies.push(Body::Document(file)),
            }
        }
        bodies.into_iter().map(|body| Self { reply_to: reply_to.take(), ..Self::new(to, body) }).collect()
    }

    /// Gives an answer its rich form, if it is one message of text. That stays as the fallback.
    pub fn enrich(answer: &mut [Self], markdown: &str) {
        if let [first, rest @ ..] = answer
            && !rest.iter().any(|part| matches!(part.body, Body::Text(_)))
        {
            first.rich = markup::rich::render(markdown);
        }
    }

    /// What to send in place of a refused message. Each step gives up something, so the chain ends.
    pub fn plainer(self, refusal: &ApiError) -> Vec<Self> {
        if self.rich.is_some() {
            return vec![Self { rich: None, ..self }];
        }
        if self.to.topic.is_some()
            && (refusal.says("thread not found") || refusal.says("topic") || refusal.says("forum"))
        {
            return vec![Self { to: ConversationId { topic: None, ..self.to }, ..self }];
        }
        let mut card = self.card;
        // A card that has lost its file or its buttons cannot be answered.
        let mut notice = |text: &str| {
            card = None;
            vec![Body::Text(text.to_owned().into())]
        };
        let bodies = match self.body {
            Body::Photos(files) if files.len() > 1 => files.into_iter().map(|file| Body::Photos(vec![file])).collect(),
            Body::Photos(files) => files.into_iter().map(Body::Document).collect(),
            Body::Edit { message_id, text } if text.html.is_some() && !refusal.says("not modified") => {
                vec![Body::Edit { message_id, text: text.plain.into() }]
            }
            Body::Edit { .. } => Vec::new(),
            // A group may allow no files.
            Body::Document(file) if file.name == ANSWER_FILE => rendered(&String::from_utf8_lossy(&file.bytes)),
            Body::Document(file) => notice(&format!("I couldn't send “{}”: Telegram would not take it.", file.name)),
            Body::Text(text) if text.html.is_some() => split(text, MESSAGE_LIMIT),
            Body::Text(text) if refusal.says("long") && text.plain.len() > 256 => {
                let half = text.plain.encode_utf16().count() / 2 + 1;
                split(text, half)
            }
            Body::Text(text) if self.reply_to.is_some() => vec![Body::Text(text)],
            Body::Text(text) if !text.keyboard.is_empty() => notice(&text.plain),
            Body::Text(text) if text.plain == LOST_TEXT || refusal.says("empty") => Vec::new(),
            Body::Text(_) => notice(LOST_TEXT),
        };
        bodies.into_iter().map(|body| Self { card, ..Self::new(self.to, body) }).collect()
    }
}

fn rendered(markdown: &str) -> Vec<Body> {
    let parts = markup::render(markdown).into_iter();
    parts.map(|part| Body::Text(Text { plain: part.plain, html: Some(part.html), ..Text::default() })).collect()
}

fn split(text: Text, limit: usize) -> Vec<Body> {
    let mut parts: Vec<Text> = markup::split_plain(&text.plain, limit).into_iter().map(Text::from).collect();
    if let Some(last) = parts.last_mut() {
        last.keyboard = text.keyboard;
    }
    parts.into_iter().map(Body::Text).collect()
}

/// Telegram shrinks a photo to 2,560 px or less, so a long page is readable only as a file.
fn fits_photo(picture: &Picture) -> bool {
    let (short, long) = (u64::from(picture.width.min(picture.height)), u64::from(picture.width.max(picture.height)));
    picture.bytes.len() <= 10_000_000
        && short + long <= 10_000
        && long <= short * 20
        && (long <= 2560 || long <= short * 3)
}

#[cfg(test)]
mod tests {
    use super::*;

    const TO: ConversationId = ConversationId::new(1, Some(2));

    fn picture(width: u32, height: u32) -> Picture {
        Picture { bytes: Bytes::from_static(b"x"), extension: "../png".to_owned(), width, height }
    }

    #[test]
    fn a_long_page_goes_as_a_file_and_the_rest_as_an_album() {
        let pictures = vec![picture(1280, 800), picture(800, 1280), picture(1280, 8000)];
        let bodies: Vec<_> = Outgoing::answer(TO, None, "Done", pictures).into_iter().map(|part| part.body).collect();
        assert!(matches!(&bodies[..], [Body::Text(_), Body::Photos(album), Body::Document(file)]
            if album.len() == 2 && file.name == "screenshot-3.png"));
    }

    #[test]
    fn a_very_long_answer_goes_as_a_file_or_failing_that_as_messages() {
        let paragraphs = |count| format!("{}\n\n", "a".repeat(4000)).repeat(count);
        assert_eq!(Outgoing::answer(TO, None, &paragraphs(10), Vec::new()).len(), 10);
        let [first, _, file] = Outgoing::answer(TO, None, &paragraphs(11), Vec::new()).try_into().unwrap();
        assert!(matches!(&first.body, Body::Text(text) if text.plain.len() == 4000));
        assert!(matches!(&file.body, Body::Document(file) if file.bytes == paragraphs(11)));
        let refusal = ApiError::Refused { code: 400, description: "not enough rights to send documents".to_owned() };
        assert_eq!(file.plainer(&refusal), vec![first; 11]);
    }

    #[test]
    fn the_chain_of_plainer_forms_ends_whatever_telegram_says() {
        for description in ["can't parse entities", "message is too long", "message thread not found", "new reason"] {
            let refusal = ApiError::Refused { code: 400, description: description.to_owned() };
            let mut stack = Outgoing::answer(TO, Some(3), &"**word** ".repeat(2000), vec![picture(9, 9); 5]);
            let mut tries = 0;
            while let Some(refused) = stack.pop() {
                stack.extend(refused.plainer(&refusal));
                tries += 1;
                assert!(tries < 10_000, "{description}");
            }
        }
    }
}
