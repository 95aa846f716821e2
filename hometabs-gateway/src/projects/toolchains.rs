//! What a project's commands get from the user's set-up: the toolchains, and the variables that find them.

use std::{env, ffi::OsStr, path::PathBuf};

use hometabs_proto::worker::Secret;

use crate::settings::Settings;

/// In the user's home. Each holds programs and libraries, and no login.
const IN_HOME: &[&str] = &[
    ".cargo/bin",
    ".rustup",
    ".nvm",
    ".volta",
    ".bun/bin",
    ".deno/bin",
    ".npm-global",
    ".pyenv",
    ".rbenv",
    ".asdf",
    ".tool-versions",
    ".sdkman/candidates",
    ".ghcup",
    ".opam",
    ".nix-profile",
    "go/bin",
    "miniconda3",
    "miniforge3",
    "anaconda3",
    ".local/bin",
    ".local/lib",
    ".local/pipx",
    ".local/share/pipx",
    ".local/share/fnm",
    ".local/share/mise",
    ".local/share/uv/python",
    ".local/share/uv/tools",
];
/// Each names a toolchain.
const LOCATORS: &[&str] = &["RUSTUP_HOME", "JAVA_HOME", "GOROOT", "ANDROID_HOME", "DEVELOPER_DIR", "SDKROOT"];
const PASSED_ON: &[&str] = &["USER", "LOGNAME", "LANG", "LC_ALL", "TZ", "SSL_CERT_FILE", "SSL_CERT_DIR"];
/// Nobody is at a keyboard.
const UNATTENDED: [(&str, &str); 3] = [("TERM", "dumb"), ("GIT_EDITOR", "true"), ("GIT_TERMINAL_PROMPT", "0")];

pub fn toolchains(settings: &Settings, search_path: &OsStr) -> Vec<PathBuf> {
    let located = LOCATORS.iter().filter_map(env::var_os).map(PathBuf::from);
    let all = named(settings).chain(located).chain(env::split_paths(search_path));
    all.chain(settings.extra_certificates.clone()).filter(|path| path.is_absolute() && path.exists()).collect()
}

/// Built from nothing, so that no secret of the gateway's is in it.
pub fn environment(settings: &Settings, search_path: &OsStr) -> Vec<(String, Secret)> {
    // A service starts with a bare PATH. In a terminal, the version managers come first too.
    let programs = |toolchain: PathBuf| [toolchain.join("shims"), toolchain.join("bin"), toolchain];
    let own = named(settings).flat_map(programs).filter(|path| path.ends_with("bin") || path.ends_with("shims"));
    let inherited: Vec<_> = env::split_paths(search_path).collect();
    let missing: Vec<_> = own.filter(|path| path.is_dir() && !inherited.contains(path)).collect();
    let path = env::join_paths(missing.iter().chain(&inherited)).unwrap_or_else(|_| search_path.to_owned());

    let passed = LOCATORS.iter().chain(PASSED_ON).filter_map(|name| Some((*name, env::var(name).ok()?)));
    let certificates =
        settings.extra_certificates.iter().map(|path| ("NODE_EXTRA_CA_CERTS", path.display().to_string()));
    let fixed = UNATTENDED.map(|(name, value)| (name, value.to_owned()));
    let all = passed.chain(certificates).chain(fixed).chain([("PATH", path.to_string_lossy().into_owned())]);
    all.map(|(name, value)| (name.to_owned(), Secret(value))).chain(settings.proxy_variables.iter().cloned()).collect()
}

fn named(settings: &Settings) -> impl Iterator<Item = PathBuf> {
    // A command could turn one in a project into a link to anything.
    let own =
        settings.toolchains.iter().filter(|path| !settings.projects.iter().any(|project| project.leads_out(path)));
    own.cloned().chain(IN_HOME.iter().map(|folder| settings.user_home.join(folder)))
}
