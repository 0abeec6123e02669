//! The entry points of signing, encrypting and hashing. `FUNCTION` says which, as `CKF_SIGN` does.
//!
//! Arguments are read inside each step, because any failure ends the operation.

use std::ptr;

use cryptoki_sys::*;

use super::arguments::{Buffer, bytes};
use super::{in_session, mechanism};
use crate::session::Output;

type Session = CK_SESSION_HANDLE;

pub unsafe extern "C" fn start<const FUNCTION: CK_FLAGS>(
    session: Session,
    mechanism: *mut CK_MECHANISM,
    key: CK_OBJECT_HANDLE,
) -> CK_RV {
    in_session(session, |session| {
        if mechanism.is_null() {
            session.cancel(FUNCTION);
            return Ok(());
        }
        // SAFETY: the standard's contract.
        session.start(FUNCTION, unsafe { mechanism::read(mechanism) }?, key)
    })
}

pub unsafe extern "C" fn start_digest(session: Session, mechanism: *mut CK_MECHANISM) -> CK_RV {
    // SAFETY: the contract is the same.
    unsafe { start::<CKF_DIGEST>(session, mechanism, CK_INVALID_HANDLE) }
}

pub unsafe extern "C" fn whole<const FUNCTION: CK_FLAGS>(
    session: Session,
    input: *mut u8,
    input_len: CK_ULONG,
    output: *mut u8,
    output_len: *mut CK_ULONG,
) -> CK_RV {
    in_session(session, |session| {
        // SAFETY: the standard's contract.
        let buffer = || unsafe { Buffer::new(output, output_len) };
        let result = session.finish(FUNCTION, |operation| {
            // SAFETY: the standard's contract.
            operation.finish(unsafe { bytes(input, input_len) }?, buffer()?.room())
        })?;
        buffer()?.deliver(result)
    })
}

pub unsafe extern "C" fn update<const FUNCTION: CK_FLAGS>(
    session: Session,
    input: *mut u8,
    len: CK_ULONG,
) -> CK_RV {
    in_session(session, |session| {
        session.update(FUNCTION, |operation| {
            // SAFETY: the standard's contract.
            operation.update(unsafe { bytes(input, len) }?)
        })
    })
}

/// A cipher's output all comes at the end.
pub unsafe extern "C" fn update_cipher<const FUNCTION: CK_FLAGS>(
    session: Session,
    input: *mut u8,
    input_len: CK_ULONG,
    output: *mut u8,
    output_len: *mut CK_ULONG,
) -> CK_RV {
    in_session(session, |session| {
        session.update(FUNCTION, |operation| {
            // SAFETY: the standard's contract.
            let buffer = unsafe { Buffer::new(output, output_len) }?;
            if buffer.room().is_some() {
                // SAFETY: the standard's contract.
                operation.update(unsafe { bytes(input, input_len) }?)?;
            }
            buffer.deliver(Output::Data(Vec::new().into()))
        })
    })
}

pub unsafe extern "C" fn finish<const FUNCTION: CK_FLAGS>(
    session: Session,
    output: *mut u8,
    len: *mut CK_ULONG,
) -> CK_RV {
    // SAFETY: the contract is the same, and null is no input.
    unsafe { whole::<FUNCTION>(session, ptr::null_mut(), 0, output, len) }
}

pub unsafe extern "C" fn verify(
    session: Session,
    input: *mut u8,
    input_len: CK_ULONG,
    signature: *mut u8,
    signature_len: CK_ULONG,
) -> CK_RV {
    in_session(session, |session| {
        session.verify(|operation| {
            // SAFETY: the standard's contract.
            unsafe { operation.verify(bytes(input, input_len)?, bytes(signature, signature_len)?) }
        })
    })
}

pub unsafe extern "C" fn finish_verifying(
    session: Session,
    signature: *mut u8,
    len: CK_ULONG,
) -> CK_RV {
    // SAFETY: the contract is the same, and null is no input.
    unsafe { verify(session, ptr::null_mut(), 0, signature, len) }
}

pub unsafe extern "C" fn random(session: Session, output: *mut u8, len: CK_ULONG) -> CK_RV {
    in_session(session, |_| {
        // SAFETY: the standard's contract.
        Ok(teasel_frontend::random(unsafe {
            teasel_boundary::bytes_mut(output, len as usize)
        }?)?)
    })
}

/// Each session with a TA brings entropy from Linux already.
pub extern "C" fn seed(session: Session, _: *mut u8, _: CK_ULONG) -> CK_RV {
    in_session(session, |_| Err(CKR_RANDOM_SEED_NOT_SUPPORTED.into()))
}
