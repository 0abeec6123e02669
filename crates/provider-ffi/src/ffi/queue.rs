//! OpenSSL's error queue.

use std::ffi::{CString, c_int, c_ulong};
use std::ptr;
use std::sync::OnceLock;

use teasel_frontend::reason;

use super::sys::{self, ErrorString};
use crate::error::Error;

/// Adds `error`, which the entry point called `function` met.
pub(super) fn push(function: &str, error: &Error) {
    let (reason, detail) = match error {
        Error::Teasel(error) => (reason::of(error.kind()), error.to_string()),
        Error::Panic => (reason::INTERNAL, "the provider panicked".to_owned()),
        Error::Reported => return,
    };
    let (function, detail, library) = (text(function), text(&detail), library());
    // SAFETY: the strings are terminated, OpenSSL copies them, and the detail is not the format.
    unsafe {
        sys::ERR_new();
        sys::ERR_set_debug(c"teasel".as_ptr(), 0, function.as_ptr());
        sys::ERR_set_error(library, reason, c"%s".as_ptr(), detail.as_ptr());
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

struct Strings(Vec<ErrorString>);

// SAFETY: the strings are never changed or freed.
unsafe impl Send for Strings {}
// SAFETY: as above.
unsafe impl Sync for Strings {}

/// Our library number. The first call tells OpenSSL the words for our reasons.
fn library() -> c_int {
    static LIBRARY: OnceLock<(c_int, Strings)> = OnceLock::new();
    let (library, _) = LIBRARY.get_or_init(|| {
        // SAFETY: no precondition.
        let library = unsafe { sys::ERR_get_next_error_library() };
        let entry = |(reason, words)| ErrorString {
            error: (library as c_ulong) << sys::ERR_LIB_OFFSET | reason as c_ulong,
            string: text(words).into_raw(),
        };
        let end = ErrorString {
            error: 0,
            string: ptr::null(),
        };
        let strings = Strings(reason::texts().map(entry).chain([end]).collect());
        // SAFETY: the table is terminated, and kept for the life of the process.
        unsafe { sys::ERR_load_strings_const(strings.0.as_ptr()) };
        (library, strings)
    });
    *library
}
