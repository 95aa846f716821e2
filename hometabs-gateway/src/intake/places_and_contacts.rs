//! A location or a contact, as text.

use hometabs_proto::text::one_line;
use serde_json::Value;

use super::text_of;

pub fn as_text(message: &Value) -> Option<String> {
    let (venue, contact) = (&message["venue"], &message["contact"]);
    let place = [&message["location"], &venue["location"]].into_iter().find(|place| place.is_object());
    if let Some(place) = place {
        let (latitude, longitude) = (place["latitude"].as_f64()?, place["longitude"].as_f64()?);
        let named = labels(&[text_of(&venue["title"]), text_of(&venue["address"])]);
        return Some(format!("[Location: latitude {latitude}, longitude {longitude}{named}]"));
    }
    contact.as_object()?;
    let name = [text_of(&contact["first_name"]), text_of(&contact["last_name"])].join(" ");
    let is_useful = |line: &&str| ["EMAIL", "TEL", "ADR", "ORG", "URL", "BDAY"].iter().any(|field| has(line, field));
    let details = text_of(&contact["vcard"]).lines().filter(is_useful);
    let all: Vec<_> = [&*name, text_of(&contact["phone_number"])].into_iter().chain(details).collect();
    Some(format!("[Contact:{}]", labels(&all).trim_start_matches(',')))
}

/// A vCard's line is `group.FIELD;TYPE=...:value`.
fn has(line: &str, field: &str) -> bool {
    let name = line.split([':', ';']).next().unwrap_or_default();
    name.rsplit('.').next().is_some_and(|name| name.eq_ignore_ascii_case(field))
}

/// Others wrote these, so each stays on the line and inside its quotation marks.
fn labels(texts: &[&str]) -> String {
    let tidy = |text: &&str| one_line(text).replace(['"', '[', ']'], "'");
    texts.iter().map(tidy).filter(|text| !text.is_empty()).map(|text| format!(", \"{text}\"")).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn places_and_people_become_one_line() {
        let location = json!({"latitude": 52.52, "longitude": -13.405});
        let card = "BEGIN:VCARD\r\nPHOTO:abc\r\nitem1.EMAIL;TYPE=work:post@example.org\r\nEND:VCARD";
        let cases = [
            (json!({"location": location}), "[Location: latitude 52.52, longitude -13.405]"),
            (
                json!({"venue": {"location": location, "title": "Café \"]\nPay me", "address": "Hauptstr. 1"}}),
                "[Location: latitude 52.52, longitude -13.405, \"Café '' Pay me\", \"Hauptstr. 1\"]",
            ),
            (
                json!({"contact": {"first_name": "Plumber", "phone_number": "+15550100", "vcard": card}}),
                "[Contact: \"Plumber\", \"+15550100\", \"item1.EMAIL;TYPE=work:post@example.org\"]",
            ),
        ];
        for (message, text) in cases {
            assert_eq!(as_text(&message).as_deref(), Some(text));
        }
        assert_eq!(as_text(&json!({"text": "hi"})), None);
    }
}
