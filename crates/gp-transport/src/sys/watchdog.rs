//! A helper's second thread, which ends the helper when its call will never return.
//!
//! It has no thread-local storage of its own, so it keeps off the C library's errno and locks.

use std::ffi::{c_int, c_long, c_void};
use std::mem;

use libc::pid_t;
use rustix::thread::{Timespec, nanosleep};

use super::{Helper, procfs};
use crate::patience::{Patience, Sight, TICK};

pub(super) struct Watch {
    pub helper: Helper,
    pub parent: pid_t,
    pub device: c_int,
}

/// The thread's body. Its argument is a [`Watch`] that outlives the process.
pub(super) extern "C" fn watchdog(watch: *mut c_void) -> c_int {
    // SAFETY: the helper passes such a `Watch`, and nothing writes to it.
    let watch = unsafe { &*watch.cast::<Watch>() };
    let mut patience = Patience::new(watch.helper.orphan_stall);
    let (mut time, mut has_lost_parent) = (None, false);
    loop {
        let _ = nanosleep(&Timespec {
            tv_sec: 0,
            tv_nsec: TICK.subsec_nanos() as _,
        });
        // SAFETY: takes no pointers, and cannot fail.
        if !has_lost_parent && unsafe { libc::getppid() } != watch.parent {
            has_lost_parent = true;
            // Whoever reads the parent's output is waiting for its end.
            for stream in (0..=2).filter(|&stream| stream != watch.device) {
                // SAFETY: it is the helper's own copy.
                unsafe { rustix::io::close(stream) };
            }
        }
        let has_lost_supplicant = watch.helper.has_lost_supplicant();
        let is_still = (has_lost_supplicant || has_lost_parent)
            && time.replace(main_thread_time()) == time
            && !procfs::main_thread_is_runnable();
        if patience.runs_out(Sight {
            is_still,
            has_lost_supplicant,
            has_lost_parent,
        }) {
            // SAFETY: a call that stands still is in the driver, and holds no lock of the parent's.
            unsafe { libc::_exit(1) }
        }
    }
}

/// The processor time of this process's first thread.
fn main_thread_time() -> (libc::time_t, c_long) {
    const THREAD_CLOCK: libc::clockid_t = 6;
    // SAFETY: a time holds only integers, and is writable. The clock exists, so errno stays.
    unsafe {
        let mut time: libc::timespec = mem::zeroed();
        libc::clock_gettime(!libc::getpid() << 3 | THREAD_CLOCK, &mut time);
        (time.tv_sec, time.tv_nsec)
    }
}
