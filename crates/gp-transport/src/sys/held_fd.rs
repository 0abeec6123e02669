//! Watches over the descriptors that libteec opens.
//!
//! libteec leaks them across `exec`, shares them with a child, and goes on using their numbers
//! after a program such as ssh has closed them and opened something else.

use std::ffi::{CStr, CString, c_int};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::fork;
use super::holders::Holders;

const F_SETSIG: c_int = 10;
const F_GETSIG: c_int = 11;

static HELD: Mutex<Vec<Arc<Entry>>> = Mutex::new(Vec::new());

pub(super) struct HeldFd(Arc<Entry>);

struct Entry {
    fd: c_int,
    /// The device node, or `None` for a descriptor that stands for shared memory.
    device: Option<CString>,
    holders: Option<Holders>,
    ours: AtomicBool,
}

impl HeldFd {
    /// Takes charge of `fd`, which the client library has just opened.
    pub fn adopt(fd: c_int, device: Option<CString>) -> HeldFd {
        mark(fd);
        let entry = Arc::new(Entry {
            fd,
            holders: device.as_ref().and_then(|_| Holders::new()),
            device,
            ours: AtomicBool::new(true),
        });
        let hold = fork::hold_off();
        let mut held = hold.lock(&HELD);
        // The number was free, so whoever of us had it before has lost it.
        for earlier in held.iter().filter(|earlier| earlier.fd == fd) {
            earlier.ours.store(false, Relaxed);
        }
        held.push(Arc::clone(&entry));
        HeldFd(entry)
    }

    pub fn number(&self) -> c_int {
        self.0.fd
    }

    /// Who holds what in the device's context.
    pub fn holders(&self) -> Option<&Holders> {
        self.0.holders.as_ref()
    }

    /// Whether the number still names the file that we adopted.
    pub fn is_intact(&self) -> bool {
        self.0.is_intact()
    }
}

impl Drop for HeldFd {
    fn drop(&mut self) {
        let hold = fork::hold_off();
        hold.lock(&HELD)
            .retain(|entry| !Arc::ptr_eq(entry, &self.0));
    }
}

impl Entry {
    fn is_intact(&self) -> bool {
        // SAFETY: takes no pointers and changes nothing, whatever the number names.
        self.ours.load(Relaxed) && unsafe { libc::fcntl(self.fd, F_GETSIG) } == marker()
    }
}

/// Gives a new child a driver context of its own, while it still has its parent's privileges.
///
/// The driver then closes each process's sessions when that process ends. A child that may not
/// open the device keeps the inherited context, which serves it as well.
pub(super) fn part_from_parent() {
    let hold = fork::hold_off();
    for entry in hold.lock(&HELD).iter().filter(|entry| entry.is_intact()) {
        if let Some(device) = &entry.device {
            if reopen(device, entry.fd) {
                entry.holders.iter().for_each(Holders::start_afresh);
            }
        } else {
            entry.ours.store(false, Relaxed);
            // SAFETY: the descriptor is ours, and is now recorded as gone.
            unsafe { libc::close(entry.fd) };
        }
    }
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
    41 + ((&raw const HELD).addr() / 4096 % 19) as c_int
}
