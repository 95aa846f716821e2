//! The Linux policy for commands. Everything that is not listed is denied.

use anyhow::{Context, ensure};
use caps::{CapSet, Capability};
use hometabs_proto::project_host::{Limits, Plan};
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
const AF_SMC: libc::c_int = 43;
const IPPROTO_SMC: libc::c_int = 256;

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
    let covers_unix =
        matches!(status.landlock, LandlockStatus::Available { effective_abi, .. } if effective_abi >= ABI::V9);
    close_other_ways(!covers_unix).context("sockets cannot be closed to commands")?;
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

/// Landlock's rules for ports miss Multipath TCP and SMC, which fall back to TCP, and TCP Fast Open. Before Linux 7.1
/// it also lets anyone connect to the `unix` sockets of Docker, an SSH agent or the session bus, which starts programs.
fn close_other_ways(unix: bool) -> anyhow::Result<()> {
    let rule = |argument, test, value: libc::c_int| {
        let value = value.cast_unsigned().into();
        SeccompRule::new(vec![SeccompCondition::new(argument, SeccompCmpArgLen::Dword, test, value)?])
    };
    let kinds = [(0, AF_SMC), (2, IPPROTO_SMC), (2, libc::IPPROTO_MPTCP)].into_iter();
    let kinds = kinds.chain(unix.then_some((0, libc::AF_UNIX)));
    let sockets = kinds.map(|(argument, value)| rule(argument, SeccompCmpOp::Eq, value)).collect::<Result<_, _>>()?;
    let fast_open = |flags| rule(flags, SeccompCmpOp::MaskedEq(libc::MSG_FASTOPEN as u64), libc::MSG_FASTOPEN);
    let calls = [
        (libc::SYS_socket, sockets),
        (libc::SYS_sendto, vec![fast_open(3)?]),
        (libc::SYS_sendmsg, vec![fast_open(2)?]),
        (libc::SYS_sendmmsg, vec![fast_open(3)?]),
        // A ring can do all of that too.
        (libc::SYS_io_uring_setup, Vec::new()),
    ];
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
            super::close_other_ways(true).unwrap();
            assert_eq!(UnixStream::connect(&socket).unwrap_err().kind(), ErrorKind::PermissionDenied);
            assert!(UnixStream::pair().is_ok() && TcpListener::bind("127.0.0.1:0").is_ok());
        });
        filtered.join().unwrap();
    }
}
