//! Makes `fork` safe: it waits until no thread is inside this crate or the client library.
//!
//! So a child inherits no held lock and no call in flight. **Every lock in this crate is taken
//! under [`hold_off`].**

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::held_fd;

static GATE: RwLock<()> = RwLock::new(());
static GENERATION: AtomicU32 = AtomicU32::new(0);
static FORKS: AtomicU32 = AtomicU32::new(0);

// Neither has a destructor, so both still work in exit handlers.
thread_local! {
    static HOLDING: Cell<bool> = const { Cell::new(false) };
    static FORKING: Cell<Option<ManuallyDrop<RwLockWriteGuard<'static, ()>>>> =
        const { Cell::new(None) };
}

/// Identifies a process. The pid alone can repeat in a new namespace, and a raw `clone` runs no
/// handler to count the generation.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) struct Process {
    pid: u32,
    generation: u32,
}

impl Process {
    pub fn current() -> Process {
        Process {
            pid: std::process::id(),
            generation: GENERATION.load(Relaxed),
        }
    }
}

/// Changes at every fork, on both sides.
pub(crate) fn count() -> u32 {
    FORKS.load(Relaxed)
}

/// Keeps other threads from forking while it lives. Holds may nest.
pub(crate) struct Hold(Option<RwLockReadGuard<'static, ()>>);

pub(crate) fn hold_off() -> Hold {
    // Not a `Once`, which a child could inherit half run. Registering twice does no harm.
    static REGISTERED: AtomicBool = AtomicBool::new(false);
    if HOLDING.replace(true) {
        return Hold(None);
    }
    if !REGISTERED.load(Acquire) {
        // SAFETY: the handlers do not unwind, and the C library drops them if we are unloaded.
        unsafe { libc::pthread_atfork(Some(prepare), Some(resume), Some(resume_in_child)) };
        REGISTERED.store(true, Release);
    }
    Hold(Some(GATE.read().unwrap_or_else(PoisonError::into_inner)))
}

impl Hold {
    /// Locks `mutex`. Our state is valid between any two statements, so poison means nothing.
    pub fn lock<'a, T>(&'a self, mutex: &'a Mutex<T>) -> MutexGuard<'a, T> {
        mutex.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        if self.0.is_some() {
            HOLDING.set(false);
        }
    }
}

extern "C" fn prepare() {
    // A signal handler that forks in the middle of a call would wait for itself.
    if !HOLDING.get() {
        let close = || ManuallyDrop::new(GATE.write().unwrap_or_else(PoisonError::into_inner));
        FORKING.set(Some(FORKING.take().unwrap_or_else(close)));
    }
}

extern "C" fn resume() {
    FORKS.fetch_add(1, Relaxed);
    drop(FORKING.take().map(ManuallyDrop::into_inner));
}

extern "C" fn resume_in_child() {
    GENERATION.fetch_add(1, Relaxed);
    resume();
    if !HOLDING.get() {
        held_fd::part_from_parent();
    }
}
