//! Bounds the instances of the digest and cipher TAs, across all processes.
//!
//! Each takes 2 KiB of a heap that may have 128, and stock OP-TEE deletes the index of its storage
//! if that heap is full when it loads a TA. No call tells how full it is. So an instance needs a
//! seat: a lock on one byte of the device, which Linux releases when the process ends.

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::{io, mem};

use super::Context;
use super::fork::Process;
use crate::limits::INSTANCES;

/// A bit for each seat of this process, whose own locks do not exclude each other.
static TAKEN: AtomicU32 = AtomicU32::new(0);
const _: () = assert!(INSTANCES <= u32::BITS as usize);

pub(crate) struct Seat {
    context: Arc<Context>,
    /// `None` on a backend that has no device, and so no bound.
    number: Option<usize>,
    taker: Process,
}

impl Seat {
    /// A free seat, if there is one.
    pub fn take(context: &Arc<Context>) -> Option<Seat> {
        let number = match &context.device {
            Some(device) => Some((0..INSTANCES).find(|&number| claim(device.fd(), number))?),
            None => None,
        };
        Some(Seat {
            context: Arc::clone(context),
            number,
            taker: Process::current(),
        })
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        if let Some((device, number)) = self.context.device.as_ref().zip(self.number) {
            if self.taker == Process::current() && self.context.is_intact() {
                let _ = set_lock(device.fd(), number, libc::F_UNLCK);
            }
            TAKEN.fetch_and(!(1 << number), Relaxed);
        }
    }
}

fn claim(fd: c_int, number: usize) -> bool {
    let bit = 1 << number;
    if TAKEN.fetch_or(bit, Relaxed) & bit != 0 {
        return false;
    }
    // Any other error comes from a kernel without locks, which must not stop the work.
    let refusal = set_lock(fd, number, libc::F_WRLCK).err();
    let is_free = refusal.and_then(|error| error.raw_os_error()) != Some(libc::EAGAIN);
    if !is_free {
        TAKEN.fetch_and(!bit, Relaxed);
    }
    is_free
}

fn set_lock(fd: c_int, byte: usize, kind: c_int) -> io::Result<()> {
    // SAFETY: the structure holds only integers.
    let mut lock: libc::flock = unsafe { mem::zeroed() };
    (lock.l_type, lock.l_start, lock.l_len) = (kind as _, byte as _, 1);
    // SAFETY: the structure is valid for the call.
    match unsafe { libc::fcntl(fd, libc::F_SETLK, &lock) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}
