//! Has the client library in tests/witness play faults.

use std::ffi::{CString, c_char};
use std::path::PathBuf;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::{fs, mem};

use gp_transport::{Tee, TransferMode};
use libloading::Library;
use teasel_conformance::{connect_through, scratch, tee};

/// The words of tally.h.
#[repr(C)]
struct Tally {
    _counts: [AtomicU32; 13],
    panics: AtomicU32,
    refuse_shared_memory: AtomicU32,
    refuse_references: AtomicU32,
}

static LOADED: LazyLock<(PathBuf, &Tally)> = LazyLock::new(|| {
    type Wrap = unsafe extern "C" fn(*const c_char) -> &'static Tally;
    let path = scratch().join("witness.so");
    fs::write(
        &path,
        include_bytes!(concat!(env!("OUT_DIR"), "/witness.so")),
    )
    .unwrap();
    let real = CString::new(tee().backend().unwrap().library).unwrap();
    // SAFETY: this is the function's signature, and its library is never unloaded.
    unsafe {
        let witness = Library::new(&path).unwrap();
        let tally = witness.get::<Wrap>("witness_wrap").unwrap()(real.as_ptr());
        mem::forget(witness);
        (path, tally)
    }
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failing {
    Nothing,
    /// Allocating and registering shared memory.
    Registration,
    /// Calls that name registered memory.
    References,
}

/// A connection through the library, on which nothing fails yet.
pub fn connect(mode: TransferMode) -> Tee {
    fail(Failing::Nothing);
    connect_through(Some(LOADED.0.clone()), mode)
}

pub fn fail(what: Failing) {
    let (tally, is) = (LOADED.1, |fault| (what == fault).into());
    tally
        .refuse_shared_memory
        .store(is(Failing::Registration), Relaxed);
    tally
        .refuse_references
        .store(is(Failing::References), Relaxed);
}

/// Makes every open session report that its TA is dead.
pub fn kill_tas() {
    LOADED.1.panics.fetch_add(1, Relaxed);
}
