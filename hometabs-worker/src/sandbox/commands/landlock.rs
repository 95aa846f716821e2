//! The Linux policy for commands. Everything that is not listed is denied.

use anyhow::{Context, ensure};
use caps::{CapSet, Capability};
use hometabs_proto::workshop::{Limits, Plan};
use landlock::{
    ABI, Access, AccessFs, AccessNet, LandlockStatus, NetPort, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus,
    Scope, path_beneath_rules,
};
use nix::libc;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

use super::without;
use crate::sandbox::landlock::NEWEST;

/// In `/proc`, Landlock keeps the memory, environment and descriptors of processes outside the sandbox closed.
const SYSTEM: &[&str] = &[
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/usr",
    "/opt",
    "/etc",
    "/etc/resolv.conf",
    "/nix/store",
    "/snap",
    "/home/linuxbrew/.linuxbrew",
    "/proc",
    "/sys",
];
/// Closed to ordinary users anyway. Hometabs may run as root.
const SYSTEM_KEYS: &[&str] = &[
    "/etc/shadow",
    "/etc/shadow-",
    "/etc/gshadow",
    "/etc/gshadow-",
    "/etc/ssh",
    "/etc/ssl/private",
    "/etc/pki/tls/private",
];
const DEVICES: &[&str] = &["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];

pub fn restrict(plan: &Plan, limits: &Limits) -> anyhow::Result<()> {
    let private: Vec<_> = limits.private.iter().cloned().chain(SYSTEM_KEYS.iter().map(Into::into)).collect();
    let readable = [without(SYSTEM, &private), without(&plan.toolchains, &private)].concat();
    let own = AccessFs::from_all(NEWEST) & !(AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::IoctlDev);
    // Rules can only allow, so closing a few ports means naming all the others.
    let open = (1..=u16::MAX).filter(|port| !limits.closed_ports.contains(port));

    let status = Ruleset::default()
        .handle_access(AccessFs::from_all(NEWEST))?
        .handle_access(AccessNet::ConnectTcp)?
        .scope(Scope::from_all(NEWEST))?
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(NEWEST)))?
        .add_rules(path_beneath_rules(DEVICES, AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::Truncate))?
        .add_rules(path_beneath_rules([&plan.folder, &plan.scratch], own))?
        .add_rules(open.map(|port| Ok::<_, landlock::RulesetError>(NetPort::new(port, AccessNet::ConnectTcp))))?
        .restrict_self()?;
    ensure!(status.ruleset != RulesetStatus::NotEnforced, "this kernel has no Landlock (Linux 5.13 or later, enabled)");
    if !matches!(status.landlock, LandlockStatus::Available { effective_abi, .. } if effective_abi >= ABI::V9) {
        forbid_unix_sockets().context("Unix sockets cannot be closed to commands")?;
    }
    drop_privileges()
}

/// Root's capabilities would open other processes' environments. Landlock forbids getting them back.
fn drop_privileges() -> anyhow::Result<()> {
    let mut kept = caps::read(None, CapSet::Effective)?;
    // A project may be another user's.
    kept.retain(|capability| matches!(capability, Capability::CAP_DAC_OVERRIDE | Capability::CAP_FOWNER));
    caps::clear(None, CapSet::Inheritable)?;
    caps::set(None, CapSet::Effective, &kept)?;
    Ok(caps::set(None, CapSet::Permitted, &kept)?)
}

/// Before Linux 7.1, Landlock lets anyone connect to Docker, an SSH agent or the session bus, which starts programs.
fn forbid_unix_sockets() -> anyhow::Result<()> {
    let unix = SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, libc::AF_UNIX as u64)?;
    // A ring can open sockets too.
    let calls = [(libc::SYS_socket, vec![SeccompRule::new(vec![unix])?]), (libc::SYS_io_uring_setup, Vec::new())];
    let denied = SeccompAction::Errno(libc::EACCES.cast_unsigned());
    let filter = SeccompFilter::new(calls.into(), SeccompAction::Allow, denied, std::env::consts::ARCH.try_into()?)?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}

#[cfg(test)]
mod tests {
    use std::{
        io::ErrorKind,
        net::TcpListener,
        os::unix::net::{UnixListener, UnixStream},
    };

    #[test]
    fn the_filter_for_older_kernels_closes_unix_sockets_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let socket = folder.path().join("bus");
        let _listener = UnixListener::bind(&socket).unwrap();
        let filtered = std::thread::spawn(move || {
            assert!(UnixStream::connect(&socket).is_ok());
            super::forbid_unix_sockets().unwrap();
            assert_eq!(UnixStream::connect(&socket).unwrap_err().kind(), ErrorKind::PermissionDenied);
            assert!(UnixStream::pair().is_ok() && TcpListener::bind("127.0.0.1:0").is_ok());
        });
        filtered.join().unwrap();
    }
}
