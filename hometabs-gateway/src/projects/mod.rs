//! The folders in `HOMETABS_PROJECTS`: their names, and which of them may be worked in.

mod toolchains;

use std::path::{Path, PathBuf};

use ring::digest::{SHA256, digest};

pub use self::toolchains::{environment, toolchains};
use crate::{conversation::ConversationId, settings::Settings};

pub const UNLISTED: &str = "This chat's project is no longer in HOMETABS_PROJECTS. /projects lists the others, and \
                        /project off returns to errands.";

/// In the user's home. No project may hold or be in one, and a toolchain that holds one is readable without it.
const KEYS: &[&str] = &[
    ".ssh",
    ".gnupg",
    ".aws",
    ".kube",
    ".docker",
    ".netrc",
    ".npmrc",
    ".password-store",
    ".claude",
    ".aside",
    ".mozilla",
    ".cargo/credentials",
    ".cargo/credentials.toml",
    ".config/gh",
    ".config/gcloud",
    ".config/google-chrome",
    ".config/chromium",
    ".config/BraveSoftware",
    ".config/microsoft-edge",
    ".config/systemd",
    ".config/autostart",
    ".local/share/keyrings",
    "Library/Keychains",
    "Library/LaunchAgents",
    "Library/Application Support",
];

#[derive(Debug, Clone, PartialEq)]
pub struct Project {
    /// From its path, so that its conversations outlast a reordering of the setting. Positive, and of 31 bits.
    pub number: i64,
    /// The folder's name, with as many folders above it as it takes to tell it from the others.
    pub name: String,
    pub folder: PathBuf,
}

pub fn listed(folders: &[PathBuf]) -> Vec<Project> {
    let mut projects: Vec<Project> = Vec::new();
    for folder in folders {
        let parts: Vec<_> = folder.iter().collect();
        let mut endings = (0..parts.len()).rev().map(|start| parts[start..].iter().collect::<PathBuf>());
        let name = endings.find(|name| folders.iter().all(|other| other == folder || !other.ends_with(name)));
        let hash = digest(&SHA256, folder.components().collect::<PathBuf>().as_os_str().as_encoded_bytes());
        let number = hash.as_ref()[..4].iter().fold(0, |number, byte| number << 8 | i64::from(*byte)) >> 1 | 1;
        if projects.iter().all(|project| project.number != number) {
            projects.push(Project {
                number,
                name: name.unwrap_or_default().display().to_string(),
                folder: folder.clone(),
            });
        }
    }
    projects
}

pub fn of(id: ConversationId, settings: &Settings) -> Option<&Project> {
    settings.projects.iter().find(|project| Some(project.number) == id.project)
}

/// By its name or any ending of its path, in any letter case, if that fits only one.
pub fn find<'a>(typed: &str, projects: &'a [Project]) -> Option<&'a Project> {
    let typed = typed.trim_matches(['"', '\'', '“', '”', '<', '>']).trim_start_matches("~/");
    let lower = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
    let fitting: Vec<_> =
        projects.iter().filter(|project| lower(&project.folder).ends_with(lower(typed.as_ref()))).collect();
    match fitting[..] {
        [only] => Some(only),
        _ => projects.iter().find(|project| project.name == typed),
    }
}

/// What no command may read.
pub fn private(settings: &Settings) -> Vec<PathBuf> {
    let own = [&settings.user_home, &settings.home.0].into_iter().chain(&settings.files).cloned();
    own.chain(keys(settings)).collect()
}

fn keys(settings: &Settings) -> impl Iterator<Item = PathBuf> {
    KEYS.iter().map(|key| settings.user_home.join(key)).chain(settings.claude_config_dir.clone())
}

impl Project {
    /// The folder with its links resolved. `programs` are what Hometabs runs outside the sandbox, and where it looks
    /// for them. The error is worded for the chat.
    pub fn vet(&self, settings: &Settings, programs: &[PathBuf]) -> Result<PathBuf, String> {
        let refusal = |why: &str| format!("I can't work in {}: {why}.", self.name);
        let folder = self.folder.canonicalize().ok().filter(|folder| folder.is_dir());
        let folder = folder.ok_or_else(|| refusal(&format!("the folder {} is missing", self.folder.display())))?;
        let holds = |path: &Path| self.holds(path);
        let touches = |path: &Path| holds(path) || folder.starts_with(real(path));
        let why = if touches(&settings.home.0) {
            "it holds Hometabs' home, or is in it".to_owned()
        } else if holds(&settings.user_home) {
            "it holds your whole home folder".to_owned()
        } else if settings.files.iter().any(|file| holds(file)) {
            "it holds Hometabs' settings".to_owned()
        } else if holds(&settings.started_in) {
            "I was started in it, and would take my settings from a .env there. Start me elsewhere".to_owned()
        } else if settings.projects.iter().any(|outer| outer.leads_out(&self.folder)) {
            "it is reached through a link in another project, where a command could have made it".to_owned()
        } else if let Some(key) = keys(settings).find(|key| touches(key)) {
            format!("it shares files with {}, which holds keys, logins or what starts by itself", key.display())
        } else if let Some(program) = programs.iter().find(|program| holds(program)) {
            format!("it holds {}, from which I run programs outside the sandbox", program.display())
        } else {
            return Ok(folder);
        };
        Err(refusal(&why))
    }

    /// Whether the path goes into the folder, and by a link out again.
    fn leads_out(&self, path: &Path) -> bool {
        self.holds(path) && !real(path).starts_with(real(&self.folder))
    }

    /// A link in the folder could be pointed elsewhere, so where the path passes counts as well as where it ends.
    fn holds(&self, path: &Path) -> bool {
        let folder = real(&self.folder);
        path.ancestors().any(|ancestor| real(ancestor).starts_with(&folder))
    }
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn projects_are_found_as_people_type_them() {
        let folders = ["/u/work/app", "/u/play/app", "/u/My Shop/", "/u/My Shop"].map(PathBuf::from);
        let projects = listed(&folders);
        assert_eq!(projects.iter().map(|it| &*it.name).collect::<Vec<_>>(), ["work/app", "play/app", "My Shop"]);
        assert_eq!(listed(&folders[3..])[0].number, projects[2].number);
        for (typed, found) in [
            ("my shop", Some("My Shop")),
            ("“My Shop/”", Some("My Shop")),
            ("/u/work/app", Some("work/app")),
            ("~/Play/App", Some("play/app")),
            ("app", None),
            ("shop", None),
            ("../app", None),
        ] {
            assert_eq!(find(typed, &projects).map(|it| &*it.name), found, "{typed}");
        }
    }
}
