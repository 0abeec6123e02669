//! Turns errors and panics into entries on OpenSSL's error queue.

use std::ffi::{CString, c_int, c_ulong};
use std::panic::{self, AssertUnwindSafe, Location};
use std::ptr;
use std::sync::LazyLock;

use gp_transport::{Error, ErrorKind, Fault};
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

/// Python, curl and others show only an entry's reason, so each names its cause and remedy.
/// Programs may compare the codes: 100 and up in this order, and 200 plus a fault's number.
const REASONS: [(ErrorKind, &str); 14] = [
    (ErrorKind::Setting, "bad Teasel setting"),
    (ErrorKind::InvalidInput, "invalid input"),
    (
        ErrorKind::NoLibrary,
        "no TEE client library; install libteec or correct LIBRARY",
    ),
    (
        ErrorKind::NoDevice,
        "no /dev/tee0; boot OP-TEE and load its Linux driver",
    ),
    (
        ErrorKind::NoPermission,
        "no permission to open /dev/tee0; join its group",
    ),
    (
        ErrorKind::NoSupplicant,
        "tee-supplicant is not running; start it",
    ),
    (
        ErrorKind::TaMissing,
        "a Teasel TA is missing; install it in /lib/optee_armtz",
    ),
    (
        ErrorKind::TaRejected,
        "OP-TEE rejected a Teasel TA; sign it with the firmware's key",
    ),
    (ErrorKind::TaDied, "the TA died; try again"),
    (
        ErrorKind::VersionMismatch,
        "version mismatch; install engine and TAs of one release",
    ),
    (
        ErrorKind::StreamLost,
        "a long stream was lost to a fork or a TA's restart",
    ),
    (ErrorKind::Protocol, "the TA's reply is malformed"),
    (
        ErrorKind::Tee,
        "the call to the TEE failed; run teasel doctor",
    ),
    // The engine does no I/O, so it uses this kind for OpenSSL's failures.
    (ErrorKind::Io, "an OpenSSL function failed"),
];
const INTERNAL_REASON: c_int = 199;
const FIRST_REASON: c_int = 100;
const FAULT_REASONS: c_int = 200;

#[cold]
fn report(error: Option<Error>, place: &Location<'_>) {
    let reason = match error.as_ref().map(Error::kind) {
        Some(ErrorKind::Refused(fault)) => FAULT_REASONS + fault as c_int,
        kind => (FIRST_REASON..)
            .zip(REASONS)
            .find_map(|(code, (known, _))| (Some(known) == kind).then_some(code))
            .unwrap_or(INTERNAL_REASON),
    };
    let text = error.map_or("the engine panicked".into(), |error| error.to_string());
    let text = CString::new(text.replace('\0', "")).unwrap_or_default();
    let file = place.file_as_c_str();
    // SAFETY: OpenSSL keeps the file name, which lasts for ever, and copies the text.
    unsafe {
        ERR_put_error(LIBRARY.0, 0, reason, file.as_ptr(), place.line() as c_int);
        ERR_add_error_data(1, text.as_ptr());
    }
}

/// Our number among OpenSSL's error libraries, and the strings that OpenSSL points into.
static LIBRARY: LazyLock<(c_int, Permanent<ERR_STRING_DATA>)> = LazyLock::new(|| {
    // SAFETY: takes no arguments.
    let library = unsafe { ERR_get_next_error_library() };
    let entry = |reason: c_int, text: &str| ERR_STRING_DATA {
        error: (library as c_ulong & 0xff) << 24 | reason as c_ulong,
        string: CString::new(text).unwrap_or_default().into_raw(),
    };
    let kinds = (FIRST_REASON..).zip(REASONS.map(|(_, text)| text));
    let faults = (1..).map_while(Fault::from_number);
    let end = ERR_STRING_DATA {
        error: 0,
        string: ptr::null(),
    };
    let strings: Vec<_> = [(0, "teasel"), (INTERNAL_REASON, "internal error in Teasel")]
        .into_iter()
        .chain(kinds)
        .chain(faults.map(|fault| (FAULT_REASONS + fault as c_int, fault.text())))
        .map(|(reason, text)| entry(reason, text))
        .chain([end])
        .collect();
    let strings = Permanent::new(strings.leak().as_mut_ptr());
    // SAFETY: the table ends with a zero entry and is never freed.
    unsafe { ERR_load_strings_const(strings.get()) };
    (library, strings)
});
