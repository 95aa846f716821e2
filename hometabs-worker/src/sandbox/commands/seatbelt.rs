//! The macOS policy for commands: the worker's denials, with programs and the network allowed again.

use hometabs_proto::project_host::{Limits, Plan};

use super::without;
use crate::sandbox::seatbelt::{HIDE, Profile, READ, WRITE};

/// Unix sockets stay closed, except in the commands' own folders.
const ALLOWED: &str = r#"
(allow process-exec*)
(allow network-outbound (remote ip "*:*"))
(allow network-bind network-inbound (local ip "*:*"))
(allow file-write-data (literal "/dev/zero") (literal "/dev/stdout") (literal "/dev/stderr") (subpath "/dev/fd"))
"#;

pub fn restrict(plan: &Plan, limits: &Limits) -> anyhow::Result<()> {
    let mut profile = Profile::new();
    profile.text += ALLOWED;
    for path in &limits.private {
        profile.add(HIDE, path)?;
    }
    for path in without(&plan.toolchains, &limits.private) {
        profile.add(READ, &path)?;
    }
    for folder in [&plan.folder, &plan.scratch] {
        profile.add(WRITE, folder)?;
        profile.add("allow network-bind network-inbound network-outbound", folder)?;
    }
    profile.add("deny process-exec*", "/usr/bin/security".as_ref())?;
    for port in &limits.closed_ports {
        profile.text += &format!("(deny network-outbound (remote tcp \"*:{port}\"))\n");
    }
    profile.apply()
}
