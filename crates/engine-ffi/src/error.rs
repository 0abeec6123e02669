//! Turns errors and panics into entries on OpenSSL's error queue.

use std::ffi::{CString, c_int, c_ulong};
use std::panic::{self, AssertUnwindSafe, Location};
use std::ptr;
use std::sync::LazyLock;

use gp_transport::{Error, ErrorKind};
use teasel_frontend::reason;
pub use teasel_frontend::{Result, invalid};

use crate::boundary::Permanent;
use crate::sys::*;

/// Runs the body of a callback. If it fails or panics, queues the cause and returns `failure`.
#[inline]
#[track_caller]
pub fn guard<T>(failure: T, body: impl FnOnce() -> Result<T>) -> T {
    let error = match panic::catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(value)) => return value,
        Ok(Err(error)) => Some(error),
        Err(_) => None,
    };
    let place = Location::caller();
    // With the queue out of reach, the failure value alone must do.
    let _ = panic::catch_unwind(AssertUnwindSafe(|| report(error, place)));
    failure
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

fn openssl_failed() -> Error {
    Error::new(ErrorKind::Io, "see the errors before this one")
}

#[cold]
fn report(error: Option<Error>, place: &Location<'_>) {
    let code = error
        .as_ref()
        .map_or(reason::INTERNAL, |error| reason::of(error.kind()));
    let text = error.map_or("the engine panicked".into(), |error| error.to_string());
    let text = CString::new(text.replace('\0', "")).unwrap_or_default();
    let file = place.file_as_c_str();
    // SAFETY: OpenSSL keeps the file name, which lasts for ever, and copies the text.
    unsafe {
        ERR_put_error(LIBRARY.0, 0, code, file.as_ptr(), place.line() as c_int);
        ERR_add_error_data(1, text.as_ptr());
    }
}

/// Our number among OpenSSL's error libraries, and the strings that OpenSSL points into.
static LIBRARY: LazyLock<(c_int, Permanent<ERR_STRING_DATA>)> = LazyLock::new(|| {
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
});
