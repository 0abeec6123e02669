//! Which process owns which session and instance lock of a driver context.
//!
//! A child that may not open the device shares its parent's context, and Linux releases both only
//! when the whole context ends. A server that forks for each connection would fill the TEE's
//! memory, so the processes that share a context release what the dead ones left.

#![allow(unsafe_code)]

use std::fs;
use std::ops::Range;
use std::os::unix::fs::MetadataExt;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicU64};

use super::instance_lock::LOCKS;
use crate::os;

/// Stands for a process in another pid namespace, whose end nobody can see.
const OTHER_NAMESPACE: u32 = u32::MAX;

/// Zero marks a free entry.
struct Table {
    /// A process's id in the upper half, and its session's in the lower.
    sessions: [AtomicU64; 2048],
    /// A process's id for each byte.
    locks: [AtomicU32; LOCKS],
}

/// A table in memory that stays shared after `fork`.
pub(super) struct Owners {
    table: NonNull<Table>,
    /// Process ids mean nothing in another namespace.
    namespace: Option<u64>,
}

// SAFETY: it owns the mapping, which holds only atomics.
unsafe impl Send for Owners {}
// SAFETY: as for `Send`.
unsafe impl Sync for Owners {}

impl Owners {
    pub fn new() -> Option<Owners> {
        Some(Owners {
            // SAFETY: no address is fixed, so nothing is replaced.
            table: unsafe { map(ptr::null_mut(), 0) }?,
            namespace: namespace(),
        })
    }

    /// Leaves the shared table for an empty one, in a child that has a context of its own.
    pub fn unshare(&self) {
        // SAFETY: it replaces our own mapping, and the child has no other thread to see it change.
        unsafe { map(self.table.as_ptr(), libc::MAP_FIXED) };
    }

    /// Notes a session and returns its index, unless the table is full.
    pub fn add_session(&self, id: u32) -> Option<usize> {
        let entry = u64::from(self.own_id()) << 32 | u64::from(id);
        let claim = |slot: &AtomicU64| slot.compare_exchange(0, entry, SeqCst, SeqCst).is_ok();
        self.table().sessions.iter().position(claim)
    }

    pub fn remove_session(&self, index: usize) {
        self.table().sessions[index].store(0, SeqCst);
    }

    /// Notes the first of `bytes` that is free in this context and that `try_lock` gets.
    pub fn add_lock(&self, bytes: Range<usize>, try_lock: impl Fn(usize) -> bool) -> Option<usize> {
        let own_id = self.own_id();
        for (byte, slot) in bytes.clone().zip(&self.table().locks[bytes]) {
            if slot.compare_exchange(0, own_id, SeqCst, SeqCst).is_ok() {
                if try_lock(byte) {
                    return Some(byte);
                }
                self.remove_lock(byte);
            }
        }
        None
    }

    pub fn remove_lock(&self, byte: usize) {
        self.table().locks[byte].store(0, SeqCst);
    }

    /// Hands over each session and lock whose process has ended, in just one of the processes.
    pub fn release_orphans(&self, close: impl Fn(u32), unlock: impl Fn(usize)) {
        let own_id = self.own_id();
        let has_ended = |pid| {
            own_id != OTHER_NAMESPACE
                && ![0, OTHER_NAMESPACE].contains(&pid)
                && !os::process_exists(pid as i32)
        };
        for slot in &self.table().sessions {
            let entry = slot.load(Relaxed);
            if has_ended((entry >> 32) as u32)
                && slot.compare_exchange(entry, 0, SeqCst, SeqCst).is_ok()
            {
                close(entry as u32);
            }
        }
        for (byte, slot) in self.table().locks.iter().enumerate() {
            let pid = slot.load(SeqCst);
            if has_ended(pid) && slot.compare_exchange(pid, own_id, SeqCst, SeqCst).is_ok() {
                unlock(byte);
                self.remove_lock(byte);
            }
        }
    }

    fn own_id(&self) -> u32 {
        match self.namespace == namespace() {
            true => std::process::id(),
            false => OTHER_NAMESPACE,
        }
    }

    fn table(&self) -> &Table {
        // SAFETY: the mapping lives as long as `self`, and zeroes are a valid table.
        unsafe { self.table.as_ref() }
    }
}

impl Drop for Owners {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and no reference to it is left.
        unsafe { libc::munmap(self.table.as_ptr().cast(), size_of::<Table>()) };
    }
}

/// # Safety
/// With `MAP_FIXED`, `address` is a mapping from here.
unsafe fn map(address: *mut Table, flags: libc::c_int) -> Option<NonNull<Table>> {
    let flags = flags | libc::MAP_SHARED | libc::MAP_ANONYMOUS;
    let access = libc::PROT_READ | libc::PROT_WRITE;
    // SAFETY: the caller's promise.
    let mapped = unsafe { libc::mmap(address.cast(), size_of::<Table>(), access, flags, -1, 0) };
    NonNull::new(mapped.cast()).filter(|_| mapped != libc::MAP_FAILED)
}

fn namespace() -> Option<u64> {
    Some(fs::metadata("/proc/self/ns/pid").ok()?.ino())
}
