//! Tracks the descriptors that libteec opens.
//!
//! libteec leaks them across `exec`, shares them with a child, and goes on using their numbers
//! after a program such as ssh has closed them and opened something else.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_int};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::owners::Owners;
use crate::os::fork::{self, ForkSafeMutex};

const F_SETSIG: c_int = 10;
const F_GETSIG: c_int = 11;

static TRACKED: ForkSafeMutex<Vec<Arc<Entry>>> = ForkSafeMutex::new(Vec::new());

pub(super) struct TrackedFd(Arc<Entry>);

struct Entry {
    fd: c_int,
    /// The device node, or `None` for a descriptor that stands for shared memory.
    device: Option<CString>,
    owners: Option<Owners>,
    ours: AtomicBool,
}

impl TrackedFd {
    /// Takes charge of `fd`.
    ///
    /// # Safety
    /// The client library has just opened it for us. A child will close or replace it.
    pub unsafe fn adopt(fd: c_int, device: Option<CString>) -> TrackedFd {
        mark(fd);
        let entry = Arc::new(Entry {
            fd,
            owners: device.as_ref().and_then(|_| Owners::new()),
            device,
            ours: AtomicBool::new(true),
        });
        fork::set_child_handler(reopen_in_child);
        TRACKED.with(|tracked| {
            // The number was free, so whoever of us had it before has lost it.
            for earlier in tracked.iter().filter(|earlier| earlier.fd == fd) {
                earlier.ours.store(false, Relaxed);
            }
            tracked.push(Arc::clone(&entry));
        });
        TrackedFd(entry)
    }

    pub fn number(&self) -> c_int {
        self.0.fd
    }

    /// Who owns what in the device's context.
    pub fn owners(&self) -> Option<&Owners> {
        self.0.owners.as_ref()
    }

    /// Whether the number still names the file that we adopted.
    pub fn is_intact(&self) -> bool {
        self.0.is_intact()
    }
}

impl Drop for TrackedFd {
    fn drop(&mut self) {
        TRACKED.with(|tracked| tracked.retain(|entry| !Arc::ptr_eq(entry, &self.0)));
    }
}

impl Entry {
    fn is_intact(&self) -> bool {
        self.ours.load(Relaxed) && tag_of(self.fd) == marker()
    }
}

/// Whether `fd` is open, and has been adopted by no copy of this crate.
pub(super) fn is_untagged(fd: c_int) -> bool {
    tag_of(fd) == 0
}

fn tag_of(fd: c_int) -> c_int {
    // SAFETY: takes no pointers and changes nothing, whatever the number names.
    unsafe { libc::fcntl(fd, F_GETSIG) }
}

/// Gives a new child a driver context of its own, while it still has its parent's privileges.
///
/// The driver then closes each process's sessions when that process ends. A child that may not
/// open the device keeps the inherited context, which serves it as well.
fn reopen_in_child() {
    TRACKED.with(|tracked| {
        for entry in tracked.iter().filter(|entry| entry.is_intact()) {
            if let Some(device) = &entry.device {
                if reopen(device, entry.fd) {
                    entry.owners.iter().for_each(Owners::unshare);
                }
            } else {
                entry.ours.store(false, Relaxed);
                // SAFETY: the descriptor is ours, and is now recorded as gone.
                unsafe { libc::close(entry.fd) };
            }
        }
    });
}

fn reopen(device: &CStr, fd: c_int) -> bool {
    // SAFETY: the path is a C string; `fd` is ours to replace, and `fresh` ours to close.
    unsafe {
        let fresh = libc::open(device.as_ptr(), libc::O_RDWR | libc::O_CLOEXEC);
        if fresh >= 0 {
            libc::dup3(fresh, fd, libc::O_CLOEXEC);
            libc::close(fresh);
            mark(fd);
        }
        fresh >= 0
    }
}

/// Sets close-on-exec, and tags the open file with an I/O signal that it will never raise.
fn mark(fd: c_int) {
    // SAFETY: takes no pointers, and the descriptor is ours.
    unsafe {
        libc::fcntl(fd, libc::F_SETFD, libc::FD_CLOEXEC);
        libc::fcntl(fd, F_SETSIG, marker());
    }
}

/// A real-time signal that programs are unlikely to choose, and that tends to differ between two
/// copies of this crate in one process.
fn marker() -> c_int {
    41 + ((&raw const TRACKED).addr() / 4096 % 19) as c_int
}
