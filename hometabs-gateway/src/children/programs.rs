//! Finds the programs that we run. A service starts with a bare PATH, so the usual places are searched too.

use std::{
    ffi::{OsStr, OsString},
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

use hometabs_proto::worker::{BrowserKind, Program};

use crate::settings::Settings;

const IN_HOME: &[&str] = &[".local/bin", ".claude/local", ".npm-global/bin", ".bun/bin", "bin"];
const IN_SYSTEM: &[&str] = &["/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin"];
/// In order of preference: each browser's names on Linux, and its application's on macOS.
const CHROMES: &[(&[&str], &str)] = &[
    (&["google-chrome", "google-chrome-stable", "/opt/google/chrome/chrome"], "Google Chrome"),
    (&["chromium", "chromium-browser"], "Chromium"),
    (&["brave-browser", "brave"], "Brave Browser"),
    (&["microsoft-edge", "microsoft-edge-stable"], "Microsoft Edge"),
];
/// A wrapper script, npm's launcher behind it, and the program itself.
const MAX_WRAPPERS: usize = 3;
const SCRIPT_HEAD_BYTES: u64 = 4096;

pub fn search_path(user_home: &Path) -> OsString {
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let node_versions = fs::read_dir(user_home.join(".nvm/versions/node")).into_iter().flatten().flatten();
    let folders = std::env::split_paths(&inherited)
        .filter(|folder| folder.is_absolute())
        .chain(IN_HOME.iter().map(|folder| user_home.join(folder)))
        .chain(IN_SYSTEM.iter().map(PathBuf::from))
        .chain(node_versions.map(|version| version.path().join("bin")));
    std::env::join_paths(folders).unwrap_or(inherited)
}

fn find(name: impl AsRef<OsStr>, settings: &Settings) -> Option<PathBuf> {
    which::which_in(name, Some(search_path(&settings.user_home)), "/").ok()
}

pub fn browser(kind: BrowserKind, settings: &Settings) -> Option<PathBuf> {
    match kind {
        BrowserKind::Aside => aside(settings),
        BrowserKind::Chrome => chrome(settings),
    }
}

pub fn aside(settings: &Settings) -> Option<PathBuf> {
    find(settings.aside_command.as_deref().unwrap_or(Path::new("aside")), settings)
}

pub fn chrome(settings: &Settings) -> Option<PathBuf> {
    // On macOS people name the application, which is a folder.
    let inside = |app: &Path| find(app.join("Contents/MacOS").join(app.file_stem()?), settings);
    if let Some(command) = &settings.chrome_command {
        return find(command, settings).or_else(|| inside(command));
    }
    CHROMES.iter().find_map(|(names, app)| {
        let apps = [Path::new("/"), &settings.user_home].map(|root| root.join(format!("Applications/{app}.app")));
        apps.iter().find_map(|app| inside(app)).or_else(|| names.iter().find_map(|name| find(name, settings)))
    })
}

/// The error is worded for the chat.
pub fn claude(settings: &Settings) -> Result<Program, String> {
    let found = find(settings.claude_command.as_deref().unwrap_or(Path::new("claude")), settings);
    let missing = || {
        let place = if settings.claude_command.is_some() { "at CLAUDE_COMMAND" } else { "on this computer" };
        format!(
            "The Claude Code CLI was not found {place}. Install it (npm install -g @anthropic-ai/claude-code), or set \
             CLAUDE_COMMAND to its full path."
        )
    };
    let found = found.ok_or_else(missing)?;
    let mut needs = Vec::new();
    add_needs(&found, settings, MAX_WRAPPERS, &mut needs)?;
    Ok(Program { path: found.canonicalize().map_err(|_| missing())?, needs })
}

/// The sandbox lets the worker run only what is listed, so a script's interpreter and targets must be.
fn add_needs(program: &Path, settings: &Settings, depth: usize, needs: &mut Vec<PathBuf>) -> Result<(), String> {
    let mut head = Vec::new();
    let _ = File::open(program).and_then(|file| file.take(SCRIPT_HEAD_BYTES).read_to_end(&mut head));
    let head = String::from_utf8_lossy(&head);
    let Some(script) = head.strip_prefix("#!").filter(|_| depth > 0) else { return Ok(()) };

    let mut words = script.lines().next().unwrap_or_default().split_whitespace();
    let first = words.next().unwrap_or_default();
    let named = words.find(|word| !word.starts_with('-')).filter(|_| first.ends_with("/env"));
    for name in [first].into_iter().chain(named) {
        // Version managers keep `node` beside the links to its packages.
        let beside = which::which_in(name, program.parent(), "/").ok();
        let interpreter = beside.or_else(|| find(name, settings)).ok_or_else(|| {
            format!(
                "The Claude Code CLI is a launcher that needs {name}, which was not found. Put it on the PATH, or set \
                 CLAUDE_COMMAND to the CLI's native program."
            )
        })?;
        let libraries = interpreter.canonicalize().ok().and_then(|real| Some(real.parent()?.parent()?.join("lib")));
        // The system's libraries are readable anyway, and must not all become runnable.
        needs.extend(libraries.filter(|folder| !["/lib", "/usr/lib"].map(Path::new).contains(&folder.as_path())));
        needs.push(interpreter);
        if cfg!(target_os = "macos") && name == "/bin/sh" {
            // There it only starts the shell that this link names.
            needs.extend(["/bin/bash", "/private/var/select/sh"].map(PathBuf::from));
        }
    }

    let real = program.canonicalize().unwrap_or_default();
    needs.extend(real.ancestors().filter(|folder| folder.ends_with("@anthropic-ai")).map(Path::to_owned));
    let exec_lines = script.lines().filter_map(|line| line.trim().strip_prefix("exec "));
    let words = exec_lines.filter_map(shlex::split).flatten();
    for target in words.map(PathBuf::from).filter(|word| word.is_absolute() && word.is_file()) {
        add_needs(&target, settings, depth - 1, needs)?;
        needs.push(target);
    }
    Ok(())
}
