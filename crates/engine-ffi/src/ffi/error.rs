//! Turns errors and panics into entries on OpenSSL's error queue.

use std::ffi::{CString, c_char, c_int, c_ulong};
use std::panic::Location;
use std::ptr;

use gp_transport::{Error, ErrorKind, ForkSafeMutex};
use teasel_boundary::{Failure, Owned, Permanent};
use teasel_frontend::{Result, reason};

use super::sys::*;

/// Runs the body of a callback. If it fails or panics, queues the cause and returns `failure`.
#[inline]
#[track_caller]
pub fn guard<T>(failure: T, body: impl FnOnce() -> Result<T>) -> T {
    let place = Location::caller();
    teasel_boundary::guard(body, |cause| report(cause, place)).unwrap_or(failure)
}

/// Checks the status of an OpenSSL function, which has queued its own cause.
pub fn check(status: c_int) -> Result<()> {
    if status > 0 {
        Ok(())
    } else {
        Err(openssl_failed())
    }
}

/// Checks the pointer from an OpenSSL function.
pub fn non_null<T>(pointer: *mut T) -> Result<*mut T> {
    check(c_int::from(!pointer.is_null())).map(|()| pointer)
}

/// Takes over the object that an OpenSSL function returned.
///
/// # Safety
/// As for [`Owned::new`].
pub unsafe fn own<T>(object: *mut T, free: unsafe extern "C" fn(*mut T)) -> Result<Owned<T>> {
    // SAFETY: the same contract.
    unsafe { Owned::new(object, free) }.ok_or_else(openssl_failed)
}

fn openssl_failed() -> Error {
    Error::new(ErrorKind::Io, "see the errors before this one")
}

#[cold]
fn report(cause: Failure<Error>, place: &Location<'_>) {
    static LIBRARY: ForkSafeMutex<Option<Library>> = ForkSafeMutex::new(None);
    let library = LIBRARY.with(|library| library.get_or_insert_with(add_library).0);
    let is_denial = matches!(&cause, Failure::Error(error) if reason::is_denial(error.kind()));
    let (code, text) = match cause {
        Failure::Error(error) => (reason::of(error.kind()), error.to_string()),
        Failure::Panic => (reason::INTERNAL, "the engine panicked".into()),
    };
    let text = CString::new(text.replace('\0', "")).unwrap_or_default();
    let file = lasting_name(place.file());
    // SAFETY: OpenSSL keeps the file name, which lasts for ever, and copies the text. Each thread
    // has its own `errno`.
    unsafe {
        ERR_put_error(library, 0, code, file, place.line() as c_int);
        ERR_add_error_data(1, text.as_ptr());
        if is_denial {
            *libc::__errno_location() = libc::EACCES;
        }
    }
}

/// The name of a source file as a C string that is never freed.
fn lasting_name(file: &str) -> *const c_char {
    static NAMES: ForkSafeMutex<Vec<CString>> = ForkSafeMutex::new(Vec::new());
    NAMES.with(|names| {
        let known = names.iter().position(|it| it.as_bytes() == file.as_bytes());
        let at = known.unwrap_or_else(|| {
            names.push(CString::new(file).unwrap_or_default());
            names.len() - 1
        });
        names[at].as_ptr()
    })
}

/// Our number among OpenSSL's error libraries, and the strings that OpenSSL points into.
type Library = (c_int, Permanent<ERR_STRING_DATA>);

fn add_library() -> Library {
    // SAFETY: takes no arguments.
    let library = unsafe { ERR_get_next_error_library() };
    let entry = |(code, text): (c_int, &str)| ERR_STRING_DATA {
        error: (library as c_ulong & 0xff) << 24 | code as c_ulong,
        string: CString::new(text).unwrap_or_default().into_raw(),
    };
    let end = ERR_STRING_DATA {
        error: 0,
        string: ptr::null(),
    };
    let strings: Vec<_> = reason::texts().map(entry).chain([end]).collect();
    let strings = Permanent::new(strings.leak().as_mut_ptr());
    // SAFETY: the table ends with a zero entry and is never freed.
    unsafe { ERR_load_strings_const(strings.get()) };
    (library, strings)
}
