//! What the standard library does not give of the process: its identity, randomness and `fork`.

#![allow(unsafe_code)]

pub(crate) mod fork;

use std::io;

use crate::{Error, ErrorKind, Result};

/// Whether the program is set-uid, set-gid or gained capabilities, so its environment is untrusted.
pub(crate) fn is_privileged_exec() -> bool {
    // SAFETY: takes no pointers.
    unsafe { libc::getauxval(libc::AT_SECURE) != 0 }
}

pub(crate) fn effective_uid() -> u32 {
    // SAFETY: takes no pointers.
    unsafe { libc::geteuid() }
}

/// Every group that the kernel would accept a login for.
pub(crate) fn groups() -> Vec<u32> {
    // SAFETY: with a size of zero, nothing is written.
    let count = unsafe { libc::getgroups(0, std::ptr::null_mut()) }.max(0);
    let mut groups = vec![0; count as usize];
    // SAFETY: the vector has room for `count` entries.
    let filled = unsafe { libc::getgroups(count, groups.as_mut_ptr()) };
    groups.truncate(filled.max(0) as usize);
    // SAFETY: takes no pointers.
    groups.push(unsafe { libc::getegid() });
    groups.sort_unstable();
    groups.dedup();
    groups
}

pub(crate) fn process_exists(pid: i32) -> bool {
    // SAFETY: signal 0 only checks; nothing is sent.
    let reached = unsafe { libc::kill(pid, 0) } == 0;
    reached || io::Error::last_os_error().raw_os_error() == Some(libc::EPERM)
}

pub(crate) fn random(output: &mut [u8]) -> Result<()> {
    // Without the system call, `getrandom` opens a file under a lock of its own.
    let _guard = fork::block();
    getrandom::fill(output).map_err(|cause| {
        Error::new(
            ErrorKind::Io,
            format!("Linux gave no random bytes: {cause}"),
        )
    })
}

pub(crate) fn online_cores() -> usize {
    // SAFETY: takes no pointers.
    unsafe { libc::sysconf(libc::_SC_NPROCESSORS_ONLN) }.max(1) as usize
}
