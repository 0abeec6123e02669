//! Which process has which session of a driver context.
//!
//! A child that may not open the device shares its parent's context, and the driver closes sessions
//! only when the whole context ends. A server that forks for each connection would fill the TEE's
//! memory, so those that share a context close what their dead relatives left.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::os;

/// A process's id in the upper half and its session's in the lower, or zero.
type Slots = [AtomicU64; 2048];

/// A table in memory that stays shared after `fork`.
pub(super) struct Roster {
    slots: NonNull<Slots>,
    /// Process ids mean nothing in another namespace.
    namespace: Option<u64>,
}

pub(super) struct Member<'a>(&'a Roster, u32);

// SAFETY: it owns the mapping, which holds only atomics.
unsafe impl Send for Roster {}
// SAFETY: as for `Send`.
unsafe impl Sync for Roster {}

impl Roster {
    pub fn new() -> Option<Roster> {
        Some(Roster {
            // SAFETY: no address is fixed, so nothing is replaced.
            slots: unsafe { map(ptr::null_mut(), 0) }?,
            namespace: namespace(),
        })
    }

    /// Leaves the relatives' table for an empty one, in a child that has a context of its own.
    pub fn start_afresh(&self) {
        // SAFETY: it replaces our own mapping, and the child has no other thread to see it change.
        unsafe { map(self.slots.as_ptr(), libc::MAP_FIXED) };
    }

    /// This process, unless it has moved to another namespace.
    pub fn member(&self) -> Option<Member<'_>> {
        (self.namespace == namespace()).then(|| Member(self, std::process::id()))
    }

    pub fn remove(&self, place: usize) {
        self.slots()[place].store(0, Relaxed);
    }

    /// Hands each session whose process has ended to `close`, in just one of the relatives.
    pub fn reap(&self, mut close: impl FnMut(u32)) {
        if self.namespace != namespace() {
            return;
        }
        for slot in self.slots() {
            let entry = slot.load(Relaxed);
            if entry != 0
                && !os::process_exists((entry >> 32) as i32)
                && slot.compare_exchange(entry, 0, Relaxed, Relaxed).is_ok()
            {
                close(entry as u32);
            }
        }
    }

    fn slots(&self) -> &Slots {
        // SAFETY: the mapping lives as long as `self`, and zeroes are valid slots.
        unsafe { self.slots.as_ref() }
    }
}

impl Member<'_> {
    /// Notes a session, unless the table is full.
    pub fn enter(&self, session: u32) -> Option<usize> {
        let Member(roster, pid) = *self;
        let entry = u64::from(pid) << 32 | u64::from(session);
        let claim = |slot: &AtomicU64| slot.compare_exchange(0, entry, Relaxed, Relaxed).is_ok();
        roster.slots().iter().position(claim)
    }
}

impl Drop for Roster {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and no reference to it is left.
        unsafe { libc::munmap(self.slots.as_ptr().cast(), size_of::<Slots>()) };
    }
}

/// # Safety
/// With `MAP_FIXED`, `address` is a mapping from here.
unsafe fn map(address: *mut Slots, flags: libc::c_int) -> Option<NonNull<Slots>> {
    let flags = flags | libc::MAP_SHARED | libc::MAP_ANONYMOUS;
    let access = libc::PROT_READ | libc::PROT_WRITE;
    // SAFETY: the caller's promise.
    let mapped = unsafe { libc::mmap(address.cast(), size_of::<Slots>(), access, flags, -1, 0) };
    NonNull::new(mapped.cast()).filter(|_| mapped != libc::MAP_FAILED)
}

fn namespace() -> Option<u64> {
    Some(fs::metadata("/proc/self/ns/pid").ok()?.ino())
}
