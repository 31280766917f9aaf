//! The system calls that lead out of Linux's namespaces.

use std::collections::BTreeMap;

use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use crate::NetworkAccess;

/// The same calls have a second number in the x32 convention.
const X32: i64 = 0x4000_0000;

/// The filter, as bubblewrap reads it.
///
/// The kernel's key rings belong to no namespace. Abstract sockets belong to the network's, so with the
/// network a command would reach X11, and on some desktops D-Bus. An io_uring could open one too.
pub fn filter(network: NetworkAccess) -> Result<Vec<u8>, BackendError> {
    let always = [libc::SYS_keyctl, libc::SYS_add_key, libc::SYS_request_key, libc::SYS_io_uring_setup];
    let mut calls = BTreeMap::from(always.map(|call| (call, Vec::new())));
    if network == NetworkAccess::Internet {
        let local =
            SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, libc::AF_UNIX as u64)?;
        calls.insert(libc::SYS_socket, vec![SeccompRule::new(vec![local])?]);
    }
    calls.extend(calls.clone().into_iter().map(|(call, rules)| (call | X32, rules)));
    let refusal = SeccompAction::Errno(libc::EPERM as u32);
    let program: BpfProgram =
        SeccompFilter::new(calls, SeccompAction::Allow, refusal, std::env::consts::ARCH.try_into()?)?
            .try_into()?;
    Ok(program
        .iter()
        .flat_map(|it| [&it.code.to_ne_bytes()[..], &[it.jt, it.jf], &it.k.to_ne_bytes()].concat())
        .collect())
}
