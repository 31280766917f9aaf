//! The seccomp filter, which denies the system calls that lead out of Linux's namespaces.

use std::{collections::BTreeMap, env::consts::ARCH};

use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use crate::NetworkAccess;

/// The same calls have a second number in the x32 convention.
const X32: i64 = 0x4000_0000;
const X32_IOCTL: i64 = X32 | 514;
/// The requests that put text into a terminal's input, which the owner's shell would then run.
const TIOCSTI: u64 = 0x5412;
const TIOCLINUX: u64 = 0x541C;

/// Returns the compiled filter, as bubblewrap reads it.
///
/// The kernel's key rings belong to no namespace. Abstract sockets belong to the network's, so with the
/// network a command would reach X11, and on some desktops D-Bus. An io_uring could open one too.
pub fn filter(network: NetworkAccess) -> Result<Vec<u8>, BackendError> {
    let always_denied =
        [libc::SYS_keyctl, libc::SYS_add_key, libc::SYS_request_key, libc::SYS_io_uring_setup];
    let mut calls = BTreeMap::from(always_denied.map(|call| (call, Vec::new())));
    let types_into_terminal = |request| {
        SeccompRule::new(vec![SeccompCondition::new(1, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, request)?])
    };
    let typing = vec![types_into_terminal(TIOCSTI)?, types_into_terminal(TIOCLINUX)?];
    calls.extend([(libc::SYS_ioctl, typing.clone()), (X32_IOCTL, typing)]);
    if network == NetworkAccess::Internet {
        let is_unix_socket =
            SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, libc::AF_UNIX as u64)?;
        calls.insert(libc::SYS_socket, vec![SeccompRule::new(vec![is_unix_socket])?]);
    }
    calls.extend(calls.clone().into_iter().map(|(call, rules)| (call | X32, rules)));
    let refusal = SeccompAction::Errno(libc::EPERM as u32);
    let architecture = ARCH.try_into()?;
    let program: BpfProgram =
        SeccompFilter::new(calls, SeccompAction::Allow, refusal, architecture)?.try_into()?;
    Ok(program
        .iter()
        .flat_map(|op| [&op.code.to_ne_bytes()[..], &[op.jt, op.jf], &op.k.to_ne_bytes()].concat())
        .collect())
}
