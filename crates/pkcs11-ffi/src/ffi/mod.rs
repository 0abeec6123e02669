//! The C interface.
//!
//! Every entry point has the contract that the standard gives its function: each pointer is null, or
//! valid for what its type and length say, until the call returns. Nothing keeps one longer. Input
//! is read before output is written, so the two may overlap.

mod arguments;
mod crypto;
mod mechanism;
mod objects;
mod slots;
mod table;

use std::ffi::CString;
use std::sync::Arc;

use cryptoki_sys::*;
use gp_transport::ForkSafeMutex;
use teasel_boundary::{Failure, guard};

pub use self::table::{C_GetFunctionList, C_GetInterface, C_GetInterfaceList};
use crate::error::{Error, Result};
use crate::session::Session;
use crate::token;

/// Runs the body of an entry point, and turns an error or a panic into its return value.
fn entry(body: impl FnOnce() -> Result) -> CK_RV {
    let mut code = CKR_GENERAL_ERROR;
    let report = |failure: Failure<Error>| {
        if let Failure::Error(error) = failure {
            code = error.code;
            log(&error);
        }
    };
    guard(body, report).map_or(code, |()| CKR_OK)
}

fn in_session(handle: CK_SESSION_HANDLE, body: impl FnOnce(&Arc<Session>) -> Result) -> CK_RV {
    entry(|| body(&token::with(|token| token.session(handle))?))
}

fn log(error: &Error) {
    if let Some(Ok(cause)) = error.cause.as_deref().map(CString::new) {
        // A child would inherit the C library's own lock while another thread holds it.
        static LOGGING: ForkSafeMutex<()> = ForkSafeMutex::new(());
        // SAFETY: the format takes one string.
        LOGGING.with(|()| unsafe {
            libc::syslog(libc::LOG_ERR, c"teasel: %s".as_ptr(), cause.as_ptr())
        });
    }
}
