//! Why an entry point fails.

use std::ffi::c_int;

use teasel_boundary::Owned;

/// The result of an entry point.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure.
#[derive(Debug)]
pub enum Error {
    /// Ours, or the TEE's.
    Teasel(gp_transport::Error),
    /// OpenSSL's, which has put it on the queue already.
    Reported,
}

/// The error for a caller's mistake.
pub fn invalid(message: impl Into<String>) -> Error {
    teasel_frontend::invalid(message).into()
}

/// Reads the status of an OpenSSL function.
pub fn check(status: c_int) -> Result<()> {
    (status > 0).then_some(()).ok_or(Error::Reported)
}

/// Takes over the object that an OpenSSL function returned.
///
/// # Safety
/// As for [`Owned::new`].
pub unsafe fn own<T>(object: *mut T, free: unsafe extern "C" fn(*mut T)) -> Result<Owned<T>> {
    // SAFETY: the same contract.
    unsafe { Owned::new(object, free) }.ok_or(Error::Reported)
}

impl From<gp_transport::Error> for Error {
    fn from(error: gp_transport::Error) -> Error {
        Error::Teasel(error)
    }
}

impl From<teasel_keyfile::Error> for Error {
    fn from(error: teasel_keyfile::Error) -> Error {
        teasel_frontend::key_file::unusable(error).into()
    }
}
