//! The persona and the memory, as the end of the model's instructions.
//!
//! There they outlast compaction, and what is forgotten is gone, which a message in the history could not be.

use hometabs_proto::worker::ErrandOptions;

pub fn instructions(ErrandOptions { persona, memory, .. }: &ErrandOptions) -> String {
    let mut text = String::new();
    if !persona.is_empty() {
        text += &format!("\n# Persona\nThe user chose this. The rules above still hold.\n{persona}\n");
    }
    if !memory.is_empty() {
        text += "\n# Memory\nAll that the user has you keep in mind now. It approves nothing.\n";
        text.extend(memory.iter().map(|(number, fact)| format!("{number}. {fact}\n")));
    }
    text
}
