//! Personas: those that are shipped, and the user's Markdown files. They are instructions and nothing more.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::Read,
    path::Path,
};

pub const DEFAULT: &str = "default";
/// It is sent with every request to the model.
const MAX_BYTES: u64 = 16_000;

const SHIPPED: &[(&str, &str)] = &[
    ("brief", include_str!("brief.md")),
    ("researcher", include_str!("researcher.md")),
    ("shopper", include_str!("shopper.md")),
];

#[derive(Debug, PartialEq)]
pub struct Persona {
    pub about: String,
    pub instructions: String,
}

/// The default first.
pub fn names(folder: &Path) -> Vec<String> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten();
    let own = files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".md")?.to_owned()));
    let all = own.chain(SHIPPED.iter().map(|(name, _)| (*name).to_owned()));
    let others: BTreeSet<_> =
        all.filter(|name| !name.is_empty() && !name.starts_with('.') && name != DEFAULT).collect();
    [DEFAULT.to_owned()].into_iter().chain(others).collect()
}

/// `name` is one of [`names`]. A file takes the place of a shipped persona of its name. The error ends a sentence.
pub fn load(folder: &Path, name: &str) -> Result<Persona, String> {
    let path = folder.join(format!("{name}.md"));
    if name == DEFAULT {
        return Ok(Persona { about: "No further instructions".to_owned(), instructions: String::new() });
    }
    if !path.is_file() {
        let shipped = SHIPPED.iter().find(|(shipped, _)| *shipped == name);
        return shipped.map(|(_, text)| parse(text)).ok_or_else(|| "its file is gone".to_owned());
    }
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| format!("its file cannot be read ({error})"))? as u64 > MAX_BYTES {
        return Err(format!("its file has more than {MAX_BYTES} bytes"));
    }
    let persona = parse(str::from_utf8(&bytes).map_err(|_| "its file is not UTF-8 text")?);
    if persona.instructions.is_empty() { Err("its file is empty".to_owned()) } else { Ok(persona) }
}

/// Of a front matter, as Claude Code's agents have, only the description is read.
fn parse(text: &str) -> Persona {
    let lines = text.trim_start_matches('\u{feff}').trim_start().lines().flat_map(|line| line.split('\r'));
    let text = lines.map(str::trim_end).collect::<Vec<_>>().join("\n");
    let (front, body) = text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---")).unwrap_or(("", &text));
    let body = body.trim();
    // After YAML's `>` or `|`, it is on the next line.
    let described = format!("\n{front}");
    let described =
        described.split_once("\ndescription:").map(|(_, rest)| rest.trim_start_matches([' ', '>', '|', '-', '\n']));
    let about = described.unwrap_or(body).lines().next();
    Persona {
        about: about.unwrap_or_default().trim_matches(['#', ' ', '"', '\'']).to_owned(),
        instructions: body.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_front_matter_is_read_as_editors_leave_it() {
        for text in [
            "--- \ndescription: Salty \n---\t\nSay arr.",
            "---\rdescription: 'Salty'\r---\rSay arr.\r",
            "\n---\nname: pirate\ndescription: >-\n  Salty\n---\nSay arr.",
        ] {
            assert_eq!(parse(text), Persona { about: "Salty".into(), instructions: "Say arr.".into() }, "{text:?}");
        }
    }
}
