//! What each Bot API method checks and does.

use std::time::Instant;

use serde_json::{Value, json};

use super::html::Formatted;
use super::message::Message;
use super::params::Params;
use super::rules::{self, Refusal, require};
use super::state::{History, State};

const NOT_MODIFIED: &str = "message is not modified: specified new message content and reply markup are exactly \
                            the same as a current content and reply markup of the message";
const NOTHING_TO_DELETE: &str = "message to delete not found";
const STALE_QUERY: &str = "query is too old and response timeout expired or query ID is invalid";

pub(super) fn perform(state: &mut State, method: &str, params: &Params) -> Result<Value, Refusal> {
    let mut handler = Handler { state, params, fields: &params.fields, losses: Vec::new() };
    let result = handler.dispatch(&method.to_lowercase());
    let mut violations = handler.losses;
    if let Err(Refusal { description, .. }) = &result {
        let is_repeat = [NOT_MODIFIED, NOTHING_TO_DELETE, STALE_QUERY].iter().any(|text| description.ends_with(text));
        if !(is_repeat && state.answer_was_lost) {
            violations.push(description.clone());
        }
    }
    state
        .violations
        .extend(violations.iter().map(|text| format!("{method}: {text}: {:.300}", params.fields.to_string())));
    result
}

struct Handler<'a> {
    state: &'a mut State,
    params: &'a Params,
    fields: &'a Value,
    /// Mistakes that Telegram accepts without a word.
    losses: Vec<String>,
}

impl Handler<'_> {
    fn dispatch(&mut self, method: &str) -> Result<Value, Refusal> {
        let done = |()| Value::Bool(true);
        match method {
            "getme" => Ok(self.me()),
            "getfile" => self.file(),
            "getwebhookinfo" => Ok(json!({
                "url": self.state.webhook.clone().unwrap_or_default(),
                "has_custom_certificate": false,
                "pending_update_count": self.state.updates.len(),
            })),
            "deletewebhook" => {
                self.state.webhook = None;
                if self.fields["drop_pending_updates"] == true {
                    self.state.updates.clear();
                }
                Ok(true.into())
            }
            "setmycommands" => self.set_commands().map(done),
            "sendmessage" => self.send_text(),
            "sendrichmessage" => self.send_rich(),
            "sendphoto" => self.send_file("photo"),
            "senddocument" => self.send_file("document"),
            "sendmediagroup" => self.send_album(),
            "sendmessagedraft" => self.draft().map(done),
            "sendchataction" => self.chat_action().map(done),
            "editmessagetext" => self.edit(true),
            "editmessagereplymarkup" => self.edit(false),
            "editmessagemedia" => self.edit_media(),
            "deletemessage" => self.delete().map(done),
            "editforumtopic" => {
                let length = self.fields["name"].as_str().unwrap_or_default().chars().count();
                require((1..=128).contains(&length) && self.fields["message_thread_id"].is_i64(), "invalid topic")
                    .map(done)
            }
            "answercallbackquery" => self.answer_tap().map(done),
            _ => Err(Refusal::new(404, "Not Found: method not found")),
        }
    }

    fn me(&self) -> Value {
        let mut me = self.state.bot();
        me["can_join_groups"] = true.into();
        for flag in ["can_read_all_group_messages", "supports_inline_queries", "can_connect_to_business"] {
            me[flag] = false.into();
        }
        me["has_main_web_app"] = false.into();
        me
    }

    fn file(&self) -> Result<Value, Refusal> {
        let id = self.fields["file_id"].as_str().unwrap_or_default();
        let size = self.state.files.get(id).ok_or(Refusal::bad("invalid file_id"))?.len();
        require(size <= 20 * 1024 * 1024, "file is too big")?;
        Ok(json!({"file_id": id, "file_unique_id": id, "file_size": size, "file_path": format!("files/{id}")}))
    }

    fn set_commands(&mut self) -> Result<(), Refusal> {
        let commands = self.fields["commands"].as_array().ok_or(Refusal::bad("expected an Array of BotCommand"))?;
        let mut names = Vec::new();
        for command in commands {
            let name = command["command"].as_str().unwrap_or_default();
            let is_plain = name.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_'));
            require(is_plain && (1..=32).contains(&name.len()), "BOT_COMMAND_INVALID")?;
            let description = command["description"].as_str().unwrap_or_default();
            require((1..=256).contains(&description.chars().count()), "BOT_COMMAND_DESCRIPTION_INVALID")?;
            names.push(name.to_owned());
        }
        self.state.commands = names;
        Ok(())
    }

    fn chat(&mut self) -> Result<(i64, &mut History), Refusal> {
        let id = self.fields["chat_id"].as_i64().ok_or(Refusal::bad("chat_id is empty"))?;
        Ok((id, self.state.chats.get_mut(&id).ok_or(Refusal::bad("chat not found"))?))
    }

    /// An empty message at the place that the call names.
    fn compose(&mut self) -> Result<Message, Refusal> {
        let (reply, thread) = (&self.fields["reply_parameters"], self.fields["message_thread_id"].as_i64());
        let (chat, history) = self.chat()?;
        let wanted = reply["message_id"].as_i64();
        let reply_to = wanted.filter(|id| history.visible(*id).is_some());
        require(reply_to == wanted || reply["allow_sending_without_reply"] == true, "message to be replied not found")?;
        require(chat > 0 || thread != Some(1), "message thread not found")?;
        Ok(Message { thread, reply_to, ..Message::blank(chat, history.next_id()) })
    }

    fn write(&mut self, message: &mut Message, formatted: Formatted, source: &Value, parse_mode: &Value) {
        self.losses.extend(formatted.losses.iter().map(|loss| format!("Telegram would drop formatting: {loss}")));
        message.text = formatted.text.trim().to_owned();
        message.entities = formatted.entities;
        message.html = source.as_str().filter(|_| parse_mode.is_string()).map(str::to_owned);
    }

    fn write_text(&mut self, message: &mut Message) -> Result<(), Refusal> {
        let fields = self.fields;
        if fields["link_preview_options"]["is_disabled"] != true {
            self.losses.push("link previews are not disabled".to_owned());
        }
        self.write(message, rules::text(fields)?, &fields["text"], &fields["parse_mode"]);
        Ok(())
    }

    fn with_file(&mut self, kind: &str, reference: &Value, fields: &Value) -> Result<Message, Refusal> {
        let mut message = self.compose()?;
        message.attachment = Some(rules::attachment(self.params, kind, reference)?);
        self.write(&mut message, rules::caption(fields)?, &fields["caption"], &fields["parse_mode"]);
        Ok(message)
    }

    fn show(&mut self, message: Message) -> Value {
        let json = message.to_json(&self.state.bot());
        self.state.chats.entry(message.chat).or_default().show(message);
        json
    }

    fn send_text(&mut self) -> Result<Value, Refusal> {
        let mut message = Message { buttons: rules::buttons(self.fields)?, ..self.compose()? };
        self.write_text(&mut message)?;
        Ok(self.show(message))
    }

    fn send_rich(&mut self) -> Result<Value, Refusal> {
        let (source, mut message) = (&self.fields["rich_message"]["html"], self.compose()?);
        self.write(&mut message, rules::rich(source)?, source, &"rich".into());
        Ok(self.show(message))
    }

    fn send_file(&mut self, kind: &str) -> Result<Value, Refusal> {
        let fields = self.fields;
        let message = Message { buttons: rules::buttons(fields)?, ..self.with_file(kind, &fields[kind], fields)? };
        Ok(self.show(message))
    }

    fn send_album(&mut self) -> Result<Value, Refusal> {
        let items = self.fields["media"].as_array().ok_or(Refusal::bad("can't parse media JSON object"))?;
        require((2..=10).contains(&items.len()), "wrong number of messages in the album")?;
        let kind = items[0]["type"].as_str().unwrap_or_default();
        require(matches!(kind, "photo" | "document"), "can't parse InputMedia: type is unsupported")?;
        require(items.iter().all(|item| item["type"] == kind), "document can't be mixed with other media types")?;
        let messages: Result<Vec<_>, _> = items.iter().map(|item| self.with_file(kind, &item["media"], item)).collect();
        Ok(messages?.into_iter().map(|message| self.show(message)).collect())
    }

    /// A draft is never stored, so it shows only among the calls.
    fn draft(&mut self) -> Result<(), Refusal> {
        require(self.chat()?.0 > 0, "TEXTDRAFT_PEER_INVALID")?;
        require(self.fields["draft_id"].as_i64().is_some_and(|id| id != 0), "RANDOM_ID_INVALID")?;
        rules::formatted(self.fields, "text", 4096, "message is too long").map(drop)
    }

    fn chat_action(&mut self) -> Result<(), Refusal> {
        self.chat()?;
        let known = matches!(self.fields["action"].as_str(), Some("typing" | "upload_photo" | "upload_document"));
        require(known, "wrong parameter action in request")
    }

    /// An edit that names no keyboard removes the old one.
    fn edit(&mut self, with_text: bool) -> Result<Value, Refusal> {
        let id = self.fields["message_id"].as_i64().unwrap_or_default();
        let old = self.chat()?.1.visible(id).ok_or(Refusal::bad("message to edit not found"))?.clone();
        require(old.from_bot, "message can't be edited")?;
        let buttons = rules::buttons(self.fields)?;
        let mut new = Message { buttons, edits: old.edits + 1, at: Instant::now(), ..old.clone() };
        if with_text {
            require(old.attachment.is_none(), "there is no text in the message to edit")?;
            self.write_text(&mut new)?;
        }
        require((&new.text, &new.entities, &new.buttons) != (&old.text, &old.entities, &old.buttons), NOT_MODIFIED)?;
        Ok(self.show(new))
    }

    fn edit_media(&mut self) -> Result<Value, Refusal> {
        let (id, media) = (self.fields["message_id"].as_i64().unwrap_or_default(), &self.fields["media"]);
        let old = self.chat()?.1.visible(id).ok_or(Refusal::bad("message to edit not found"))?.clone();
        require(old.from_bot, "message can't be edited")?;
        require(media["type"] == "photo", "can't parse InputMedia: type is unsupported")?;
        let attachment = Some(rules::attachment(self.params, "photo", &media["media"])?);
        let buttons = rules::buttons(self.fields)?;
        let mut new = Message { attachment, buttons, edits: old.edits + 1, at: Instant::now(), ..old };
        self.write(&mut new, rules::caption(media)?, &media["caption"], &media["parse_mode"]);
        Ok(self.show(new))
    }

    fn delete(&mut self) -> Result<(), Refusal> {
        let id = self.fields["message_id"].as_i64().unwrap_or_default();
        let message = self.chat()?.1.messages.get_mut(&id).filter(|message| !message.deleted);
        message.ok_or(Refusal::bad(NOTHING_TO_DELETE))?.deleted = true;
        Ok(())
    }

    fn answer_tap(&mut self) -> Result<(), Refusal> {
        let text = self.fields["text"].as_str().unwrap_or_default();
        require(text.chars().count() <= 200, "MESSAGE_TOO_LONG")?;
        let id = self.fields["callback_query_id"].as_str().unwrap_or_default();
        let answer = self.state.taps.get_mut(id).filter(|answer| answer.is_none());
        *answer.ok_or(Refusal::bad(STALE_QUERY))? = Some(text.to_owned());
        Ok(())
    }
}
