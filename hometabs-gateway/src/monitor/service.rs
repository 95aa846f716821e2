//! What to ask systemd or launchd about a service, and what the answer means. Pure.

const MAX_SERVICES: usize = 40;
/// `launchctl`'s exit code for a label that it does not know.
const NO_SUCH_LABEL: i32 = 113;

#[derive(Debug, Clone, PartialEq)]
pub struct Service {
    /// As the setting has it.
    pub label: String,
    manager: Manager,
    name: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Manager {
    Systemd,
    SystemdUser,
    Launchd,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    Running,
    Stopped,
    Failed,
    Missing,
    /// Starting or stopping, which is no news yet.
    Changing,
    Unknown,
}

impl State {
    pub const ALL: [Self; 6] =
        [Self::Running, Self::Stopped, Self::Failed, Self::Missing, Self::Changing, Self::Unknown];

    pub fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Stopped => "stopped",
            Self::Failed => "failed",
            Self::Missing => "not found",
            Self::Changing => "starting or stopping",
            Self::Unknown => "unknown (its manager does not answer)",
        }
    }
}

/// Reads the setting.
pub fn services(text: &str) -> Result<Vec<Service>, &'static str> {
    let mut services = Vec::new();
    for label in text.split([',', ';', ' ', '\t']).filter(|label| !label.is_empty()) {
        let native = if cfg!(target_os = "macos") { "launchd" } else { "systemd" };
        let (manager, name) = label.split_once(':').unwrap_or((native, label));
        let manager = match manager.to_lowercase().as_str() {
            "systemd" => Manager::Systemd,
            "user" => Manager::SystemdUser,
            "launchd" => Manager::Launchd,
            _ => return Err("knows only the prefixes systemd:, user: and launchd:"),
        };
        let plain = |character: char| character.is_ascii_alphanumeric() || "-_.@:\\".contains(character);
        if !name.starts_with(char::is_alphanumeric) || !name.chars().all(plain) {
            return Err("takes the names of services, separated by commas");
        }
        let service = Service { label: label.to_owned(), manager, name: name.to_owned() };
        if !services.contains(&service) {
            services.push(service);
        }
    }
    if services.len() > MAX_SERVICES { Err("names more than 40 services") } else { Ok(services) }
}

impl Service {
    /// The commands to try, until one knows the service.
    pub fn questions(&self, uid: u32) -> Vec<(&'static str, Vec<String>)> {
        let show = |scope: &str| {
            let arguments = [scope, "show", "--property=LoadState,ActiveState,SubState", "--", &self.name];
            ("systemctl", arguments.map(str::to_owned).to_vec())
        };
        let print = |domain: &str| ("launchctl", vec!["print".to_owned(), format!("{domain}/{}", self.name)]);
        match self.manager {
            Manager::Systemd => vec![show("--system")],
            Manager::SystemdUser => vec![show("--user")],
            Manager::Launchd => vec![print(&format!("gui/{uid}")), print("system")],
        }
    }

    pub fn read(&self, exit_code: Option<i32>, output: &str) -> State {
        // The first of each name: launchd repeats `state` for the service's parts.
        let value = |name: &str| {
            let mut pairs = output.lines().filter_map(|line| line.split_once('='));
            pairs.find(|(key, _)| key.trim() == name).map_or("", |(_, value)| value.trim())
        };
        match (self.manager, exit_code) {
            (Manager::Launchd, Some(NO_SUCH_LABEL)) => State::Missing,
            (Manager::Launchd, Some(0)) => match (value("state"), value("last exit code")) {
                ("", _) => State::Unknown,
                ("running", _) => State::Running,
                (_, "" | "0" | "(never exited)") if value("last terminating signal").is_empty() => State::Stopped,
                _ => State::Failed,
            },
            (_, Some(0)) => match (value("LoadState"), value("ActiveState")) {
                (_, "active" | "reloading" | "refreshing") => State::Running,
                ("not-found", _) => State::Missing,
                (_, "failed") => State::Failed,
                (_, "activating") if value("SubState").starts_with("auto-restart") => State::Failed,
                (_, "activating" | "deactivating") => State::Changing,
                (_, "inactive" | "maintenance") => State::Stopped,
                _ => State::Unknown,
            },
            _ => State::Unknown,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_can_be_neither_an_option_nor_a_pattern() {
        assert_eq!(services(" nginx, User:sync@ana.service;nginx ").unwrap().len(), 2);
        for bad in ["--host=x", "systemd:-H", "ssh*", "a/b", "docker:web", "user:"] {
            assert!(services(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn reads_both_managers_answers() {
        for (label, code, output, state) in [
            ("systemd:a", 0, "LoadState=loaded\nActiveState=active\nSubState=exited", State::Running),
            ("systemd:a", 0, "ActiveState=inactive\nLoadState=not-found", State::Missing),
            ("user:a", 0, "ActiveState=activating\nSubState=auto-restart", State::Failed),
            ("user:a", 0, "ActiveState=activating\nSubState=start", State::Changing),
            ("user:a", 1, "", State::Unknown),
            ("launchd:a", 0, "a = {\n\tstate = running\n\t\tstate = active\n\tlast exit code = 1", State::Running),
            ("launchd:a", 0, "\tstate = not running\n\tlast exit code = (never exited)", State::Stopped),
            ("launchd:a", 0, "\tstate = spawn scheduled\n\tlast exit code = 78: EX_CONFIG", State::Failed),
            ("launchd:a", 0, "\tstate = not running\n\tlast terminating signal = Killed: 9", State::Failed),
            ("launchd:a", 113, "", State::Missing),
        ] {
            assert_eq!(services(label).unwrap()[0].read(Some(code), output), state, "{output}");
        }
    }
}
