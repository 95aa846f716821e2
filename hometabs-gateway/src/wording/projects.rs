//! The answers to `/project` and `/projects`.

use super::sheet::{Sheet, brief};
use crate::{
    intake::buttons::{self, Press},
    projects::Project,
    telegram::outgoing::Text,
};

const MAX_BUTTONS: usize = 60;

pub const NONE: &str = "No project is set up. List folders in HOMETABS_PROJECTS, such as HOMETABS_PROJECTS=~/code/shop";
pub const ERRANDS: &str = "This chat runs errands in the browser. /projects lists the folders that I can work in.";
pub const LEFT: &str = "Back to errands in the browser. The project's conversation is kept.";

pub fn current(project: &Project, approves_all: bool) -> Text {
    let mut sheet = Sheet::default();
    sheet.bold("Working in ").foreign(&project.name, 100).ours("\n").foreign(&project.folder.to_string_lossy(), 300);
    sheet.ours(if approves_all {
        "\n\nYou approved all commands and edits, until /new or until you leave the project."
    } else {
        "\n\nEach command and edit waits for your tap."
    });
    sheet.ours(" There is no browser here: /project off returns to errands.");
    sheet.text()
}

/// `unknown` is a name that was typed and fits no project, or several.
pub fn picker(projects: &[Project], current: Option<i64>, unknown: Option<&str>) -> Text {
    if projects.is_empty() && current.is_none() {
        return NONE.to_owned().into();
    }
    let mut sheet = Sheet::default();
    if let Some(typed) = unknown {
        sheet.foreign(typed, 100).ours(" is not the name of one of my projects.\n\n");
    }
    sheet.ours("Where shall I work?");
    if projects.len() > MAX_BUTTONS {
        sheet.ours(" For a project that has no button, type /project and its name.");
    }
    let key = |name: &str, project| buttons::option(&brief(name), project == current, &Press::Project(project));
    let keys: Vec<_> =
        projects.iter().take(MAX_BUTTONS).map(|project| key(&project.name, Some(project.number))).collect();
    let rows = keys.chunks(2).map(<[_]>::to_vec).chain([vec![key("Errands", None)]]);
    Text { keyboard: rows.collect(), ..sheet.text() }
}
