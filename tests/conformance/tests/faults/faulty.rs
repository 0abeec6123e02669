//! Drives the client library in faulty.c.

use std::ffi::{CString, c_char, c_int};
use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use gp_transport::{Tee, TransferMode};
use libloading::Library;
use teasel_conformance::{connect_through, scratch, tee};

static LOADED: LazyLock<(PathBuf, Library)> = LazyLock::new(|| {
    let path = scratch().join("libfaulty.so");
    fs::write(
        &path,
        include_bytes!(concat!(env!("OUT_DIR"), "/libfaulty.so")),
    )
    .unwrap();
    let real = CString::new(tee().backend().unwrap().library).unwrap();
    // SAFETY: the library is ours, and this is its function's signature.
    unsafe {
        let faulty = Library::new(&path).unwrap();
        let wrap = faulty.get::<unsafe extern "C" fn(*const c_char) -> c_int>("faulty_wrap");
        assert_eq!(wrap.unwrap()(real.as_ptr()), 1);
        (path, faulty)
    }
});

#[derive(Clone, Copy, Debug)]
#[repr(C)]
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
    // SAFETY: this is the function's signature.
    unsafe { LOADED.1.get::<extern "C" fn(Failing)>("faulty_fail") }.unwrap()(what);
}

/// Makes every open session report that its TA is dead.
pub fn kill_tas() {
    // SAFETY: this is the function's signature.
    unsafe { LOADED.1.get::<extern "C" fn()>("faulty_kill_tas") }.unwrap()();
}
