//! Locks on bytes of the TEE device, by which processes that share nothing else see each other.
//!
//! They belong to the open file. A process's own locks (`F_SETLK`) would all be released when it
//! closed any descriptor of the device.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::{io, mem};

/// Locks `byte`, unless another open file has it.
pub(super) fn try_lock(fd: c_int, byte: usize) -> bool {
    // Any other error comes from a kernel without locks, which must not stop the work.
    let refusal = control(fd, libc::F_OFD_SETLK, libc::F_WRLCK, byte).err();
    refusal.and_then(|error| error.raw_os_error()) != Some(libc::EAGAIN)
}

pub(super) fn unlock(fd: c_int, byte: usize) {
    // If it fails, the lock ends with the open file.
    let _ = control(fd, libc::F_OFD_SETLK, libc::F_UNLCK, byte);
}

/// The length of the write lock that another open file holds from `byte` on.
pub(super) fn length_at(fd: c_int, byte: usize) -> Option<u64> {
    let lock = control(fd, libc::F_OFD_GETLK, libc::F_RDLCK, byte).ok()?;
    (c_int::from(lock.l_type) == libc::F_WRLCK).then_some(lock.l_len as u64)
}

fn control(fd: c_int, command: c_int, kind: c_int, byte: usize) -> io::Result<libc::flock> {
    // SAFETY: the structure holds only integers.
    let mut lock: libc::flock = unsafe { mem::zeroed() };
    (lock.l_type, lock.l_start, lock.l_len) = (kind as _, byte as _, 1);
    // SAFETY: this module's commands take such a structure, which is writable for the call.
    match unsafe { libc::fcntl(fd, command, &raw mut lock) } {
        0 => Ok(lock),
        _ => Err(io::Error::last_os_error()),
    }
}
