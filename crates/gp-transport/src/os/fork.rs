//! Makes `fork` safe: it waits until no thread is inside this crate or the client library.
//!
//! So a child inherits no held lock and no call in flight. **Every lock in this crate is taken
//! under [`block`].**

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{
    Mutex, MutexGuard, OnceLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard,
};

static FORK_LOCK: RwLock<()> = RwLock::new(());
static GENERATION: AtomicU32 = AtomicU32::new(0);
static FORKS: AtomicU32 = AtomicU32::new(0);
static CHILD_HANDLER: OnceLock<fn()> = OnceLock::new();

// Neither has a destructor, so both still work in exit handlers.
thread_local! {
    static BLOCKING: Cell<bool> = const { Cell::new(false) };
    static FORKING: Cell<Option<ManuallyDrop<RwLockWriteGuard<'static, ()>>>> =
        const { Cell::new(None) };
}

/// A mutex that a child never inherits locked, because `fork` waits until it is free.
///
/// It is for state that is kept beside a [`Tee`](crate::Tee) in a library whose callers may fork.
///
/// ```
/// static NAMES: gp_transport::ForkSafeMutex<Vec<&str>> = gp_transport::ForkSafeMutex::new(Vec::new());
///
/// NAMES.with(|names| names.push("gateway"));
/// assert_eq!(NAMES.with(|names| names.len()), 1);
/// ```
#[derive(Default)]
pub struct ForkSafeMutex<T>(Mutex<T>);

impl<T> ForkSafeMutex<T> {
    /// An unlocked mutex.
    pub const fn new(value: T) -> ForkSafeMutex<T> {
        ForkSafeMutex(Mutex::new(value))
    }

    /// Runs `work` with the lock held. It may call the TEE, but must not wait for a thread that
    /// may be forking. A panic in it does not poison the mutex.
    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let guard = block();
        work(&mut guard.lock(&self.0))
    }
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

/// Has every new child run `handler`, before `fork` returns. Only the first handler given counts.
pub(crate) fn set_child_handler(handler: fn()) {
    let _guard = block();
    CHILD_HANDLER.get_or_init(|| handler);
}

/// Keeps other threads from forking while it lives. Guards may nest.
pub(crate) struct Guard(Option<RwLockReadGuard<'static, ()>>);

pub(crate) fn block() -> Guard {
    // Not a `Once`, which a child could inherit half run. Registering twice does no harm.
    static REGISTERED: AtomicBool = AtomicBool::new(false);
    if BLOCKING.replace(true) {
        return Guard(None);
    }
    if !REGISTERED.load(Acquire) {
        // SAFETY: the handlers do not unwind, and the C library drops them if we are unloaded.
        unsafe { libc::pthread_atfork(Some(prepare), Some(resume), Some(resume_in_child)) };
        REGISTERED.store(true, Release);
    }
    Guard(Some(
        FORK_LOCK.read().unwrap_or_else(PoisonError::into_inner),
    ))
}

impl Guard {
    /// Locks `mutex`. Our state is valid between any two statements, so poison means nothing.
    pub fn lock<'a, T>(&'a self, mutex: &'a Mutex<T>) -> MutexGuard<'a, T> {
        mutex.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        if self.0.is_some() {
            BLOCKING.set(false);
        }
    }
}

extern "C" fn prepare() {
    // A signal handler that forks in the middle of a call would wait for itself.
    if !BLOCKING.get() {
        let lock = || ManuallyDrop::new(FORK_LOCK.write().unwrap_or_else(PoisonError::into_inner));
        FORKING.set(Some(FORKING.take().unwrap_or_else(lock)));
    }
}

extern "C" fn resume() {
    FORKS.fetch_add(1, Relaxed);
    drop(FORKING.take().map(ManuallyDrop::into_inner));
}

extern "C" fn resume_in_child() {
    GENERATION.fetch_add(1, Relaxed);
    resume();
    if let (false, Some(handler)) = (BLOCKING.get(), CHILD_HANDLER.get()) {
        handler();
    }
}
