//! Keeps our own secrets out of the log, the chats and the prompts, whoever echoes them.

use std::sync::Arc;

use secrecy::{ExposeSecret, SecretString};

/// Anything shorter is no real secret, and replacing it would damage ordinary words.
const SHORTEST: usize = 8;

#[derive(Clone)]
pub struct Scrubber(Arc<[SecretString]>);

impl Scrubber {
    pub fn new<'a>(secrets: impl IntoIterator<Item = &'a str>) -> Self {
        let forms = secrets.into_iter().flat_map(|secret| {
            let encoded: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
            // A bot token's secret half reads the same however the colon is encoded.
            let half = secret.split_once(':').map(|(_, half)| half.to_owned());
            [secret.to_owned(), encoded].into_iter().chain(half)
        });
        Self(forms.filter(|form| form.len() >= SHORTEST).map(SecretString::from).collect())
    }

    pub fn scrub(&self, text: String) -> String {
        let secrets = self.0.iter().map(ExposeSecret::expose_secret);
        secrets.fold(text, |text, secret| if text.contains(secret) { text.replace(secret, "[secret]") } else { text })
    }

    /// Where the longest end of `text` starts that more text could make into a secret.
    pub fn doubtful_from(&self, text: &str) -> usize {
        let from = |secret: &str| {
            let starts = text.len().saturating_sub(secret.len())..text.len();
            starts.filter(|at| text.is_char_boundary(*at)).find(|at| secret.starts_with(&text[*at..]))
        };
        self.0.iter().filter_map(|secret| from(secret.expose_secret())).min().unwrap_or(text.len())
    }
}
