//! File names that stay readable in any script, and are only ever names. Pure.

use unicode_general_category::{GeneralCategory, get_general_category};
use unicode_segmentation::UnicodeSegmentation;

/// File systems allow 255 bytes, and a number may yet be added.
const MAX_STEM_BYTES: usize = 200;
const MAX_EXTENSION_BYTES: usize = 16;
/// Persian, Indic scripts and emoji are spelled with these.
const JOINERS: [char; 2] = ['\u{200c}', '\u{200d}'];

pub fn safe_name(given: &str) -> String {
    // A slash is kept as a sign, since it is more often in a date than in a path.
    let parts: Vec<_> = given.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | "..")).collect();
    let given = parts.join("_");
    let plain = given.chars().filter_map(|sign| match sign {
        '"' => Some('\''),
        // It parts the names in an `upload` step.
        '|' => Some('-'),
        _ if sign.is_whitespace() => Some(' '),
        _ if sign.is_control() => None,
        // A mark of direction can make `exe.pdf` of `fdp.exe`.
        _ if get_general_category(sign) == GeneralCategory::Format && !JOINERS.contains(&sign) => None,
        _ => Some(sign),
    });
    let plain: String = plain.collect();
    let (stem, extension) = split(plain.trim_end_matches([' ', '.']));
    // With a leading dot it would be hidden.
    let stem = stem.trim_start_matches([' ', '.']);
    let ends = stem.grapheme_indices(true).map(|(at, sign)| at + sign.len());
    let stem = &stem[..ends.take_while(|end| *end <= MAX_STEM_BYTES).last().unwrap_or(0)];
    format!("{}{extension}", if stem.is_empty() { "file" } else { stem })
}

/// The name itself, then `name (2).pdf` and so on.
pub fn variants(name: &str) -> impl Iterator<Item = String> {
    let (stem, extension) = split(name);
    std::iter::once(name.to_owned()).chain((2_u32..).map(move |number| format!("{stem} ({number}){extension}")))
}

fn split(name: &str) -> (&str, &str) {
    name.split_at(name.rfind('.').filter(|dot| name.len() - dot <= MAX_EXTENSION_BYTES).unwrap_or(name.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_readable_and_lead_nowhere() {
        for kept in ["Счёт май.pdf", "請求書.pdf", "بیمه\u{200c}نامه.pdf", "बिल [1].tar.gz", "_notes", "README"]
        {
            assert_eq!(safe_name(kept), kept);
        }
        let changed = [
            ("../../etc/passwd", "etc_passwd"),
            ("Bill 05/2027.pdf", "Bill 05_2027.pdf"),
            ("..", "file"),
            ("", "file"),
            (".profile", "file.profile"),
            ("a\nb\0\"c\".txt ", "a b'c'.txt"),
            ("scan\u{202e}fdp.exe", "scanfdp.exe"),
        ];
        for (given, safe) in changed {
            assert_eq!(safe_name(given), safe);
        }
        assert_eq!(safe_name(&format!("{}.pdf", "請".repeat(300))), format!("{}.pdf", "請".repeat(66)));
    }
}
