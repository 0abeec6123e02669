//! The reason codes on OpenSSL's error queue, and their words.
//!
//! Python, curl and others show only an entry's reason, so each names its cause and remedy.
//! Programs may compare the codes: 100 and up for the kinds, and 200 plus a fault's number.

use std::ffi::c_int;

use gp_transport::{ErrorKind, Fault};

/// The reason for a panic.
pub const INTERNAL: c_int = 199;

/// The reason for an error of this kind.
pub fn of(kind: ErrorKind) -> c_int {
    match kind {
        ErrorKind::Refused(fault) => FAULTS + fault as c_int,
        _ => (FIRST..)
            .zip(REASONS)
            .find_map(|(code, (known, _))| (known == kind).then_some(code))
            .unwrap_or(INTERNAL),
    }
}

/// Whether `errno` should say `EACCES`. Python reports that in place of OpenSSL's errors whenever
/// it is set, and OpenSSL's attempts to read a key file in other ways leave `EINVAL` there.
pub fn is_denial(kind: ErrorKind) -> bool {
    use ErrorKind::*;
    matches!(
        kind,
        Refused(Fault::Denied | Fault::OwnedByTa) | NoPermission | DeviceHidden
    )
}

/// Every reason with its words. Reason 0 names the library.
pub fn texts() -> impl Iterator<Item = (c_int, &'static str)> {
    let faults = (1..100).filter_map(Fault::from_number);
    [(0, "teasel"), (INTERNAL, "internal error in Teasel")]
        .into_iter()
        .chain((FIRST..).zip(REASONS.map(|(_, text)| text)))
        .chain(faults.map(|fault| (FAULTS + fault as c_int, fault.text())))
}

const FIRST: c_int = 100;
const FAULTS: c_int = 200;

/// In the order of their codes, so new ones go last.
const REASONS: [(ErrorKind, &str); 17] = [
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
        "version mismatch; install Teasel's libraries and TAs of one release",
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
    // The front ends do no I/O, so they use this kind for OpenSSL's failures.
    (ErrorKind::Io, "an OpenSSL function failed"),
    (
        ErrorKind::NoRoom,
        "the TEE is full; run fewer clients at once",
    ),
    (
        ErrorKind::NoLogin,
        "TEE logins need Linux 5.8 or later, and fail in a user namespace",
    ),
    (
        ErrorKind::DeviceHidden,
        "a sandbox hides /dev/tee0; bind it into the sandbox and allow it",
    ),
];
