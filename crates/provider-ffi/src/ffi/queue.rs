//! OpenSSL's error queue.

use std::ffi::{CString, c_int, c_ulong};
use std::ptr;
use std::sync::OnceLock;

use teasel_boundary::{Failure, Permanent};
use teasel_frontend::reason;

use super::error::Error;
use super::sys::{self, ERR_STRING_DATA};

/// Adds the failure of the entry point called `function`.
#[cold]
pub(super) fn push(function: &str, failure: Failure<Error>) {
    let is_denial =
        matches!(&failure, Failure::Error(Error::Teasel(it)) if reason::is_denial(it.kind()));
    let (reason, detail) = match failure {
        Failure::Error(Error::Teasel(error)) => (reason::of(error.kind()), error.to_string()),
        Failure::Error(Error::Reported) => return,
        Failure::Panic => (reason::INTERNAL, "the provider panicked".to_owned()),
    };
    let (function, detail, library) = (text(function), text(&detail), library());
    // SAFETY: the strings are terminated, OpenSSL copies them, and the detail is not the format.
    // Each thread has its own `errno`.
    unsafe {
        sys::ERR_new();
        sys::ERR_set_debug(c"teasel".as_ptr(), 0, function.as_ptr());
        sys::ERR_set_error(library, reason, c"%s".as_ptr(), detail.as_ptr());
        if is_denial {
            *libc::__errno_location() = libc::EACCES;
        }
    }
}

/// Runs `attempt`, and drops what it adds to the queue.
pub(super) fn quietly<T>(attempt: impl FnOnce() -> T) -> T {
    // SAFETY: neither call has a precondition.
    unsafe { sys::ERR_set_mark() };
    let result = attempt();
    // SAFETY: as above.
    unsafe { sys::ERR_pop_to_mark() };
    result
}

/// Drops what was queued since OpenSSL last set a mark, and keeps the mark.
pub fn forget_failed_attempt() {
    // SAFETY: neither call has a precondition.
    unsafe {
        sys::ERR_pop_to_mark();
        sys::ERR_set_mark();
    }
}

fn text(text: &str) -> CString {
    CString::new(text.replace('\0', "")).unwrap_or_default()
}

/// Our library number. The first call tells OpenSSL the words for our reasons.
pub(super) fn library() -> c_int {
    static LIBRARY: OnceLock<(c_int, Permanent<ERR_STRING_DATA>)> = OnceLock::new();
    let (library, _) = LIBRARY.get_or_init(|| {
        // SAFETY: no precondition.
        let library = unsafe { sys::ERR_get_next_error_library() };
        let entry = |(reason, words)| ERR_STRING_DATA {
            error: (library as c_ulong) << sys::ERR_LIB_OFFSET | reason as c_ulong,
            string: text(words).into_raw(),
        };
        let end = ERR_STRING_DATA {
            error: 0,
            string: ptr::null(),
        };
        let strings: Vec<_> = reason::texts().map(entry).chain([end]).collect();
        let strings = Permanent::new(strings.leak().as_mut_ptr());
        // SAFETY: the table is terminated, and kept for the life of the process.
        unsafe { sys::ERR_load_strings_const(strings.get()) };
        (library, strings)
    });
    *library
}
