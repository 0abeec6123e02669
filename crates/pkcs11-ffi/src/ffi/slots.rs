//! The entry points of the module, its slot and its sessions.

use std::ffi::c_void;

use cryptoki_sys::*;

use super::arguments::{Buffer, Out};
use super::{entry, in_session, log};
use crate::error::require;
use crate::mechanism::{self, Kind};
use crate::token::{self, SLOT, Token};

pub unsafe extern "C" fn initialize(arguments: *mut c_void) -> CK_RV {
    entry(|| {
        if !arguments.is_null() {
            // SAFETY: the standard's contract.
            let it = unsafe { arguments.cast::<CK_C_INITIALIZE_ARGS>().read_unaligned() };
            let others = [it.DestroyMutex, it.LockMutex, it.UnlockMutex];
            let has_own_locks = it.CreateMutex.is_some();
            let is_whole = others.iter().all(|one| one.is_some() == has_own_locks);
            require(is_whole && it.pReserved.is_null(), CKR_ARGUMENTS_BAD)?;
            require(
                !has_own_locks || it.flags & CKF_OS_LOCKING_OK != 0,
                CKR_CANT_LOCK,
            )?;
        }
        token::initialize()
    })
}

pub extern "C" fn finalize(reserved: *mut c_void) -> CK_RV {
    entry(|| require(reserved.is_null(), CKR_ARGUMENTS_BAD).and_then(|()| token::finalize()))
}

pub unsafe extern "C" fn info<const MAJOR: u8, const MINOR: u8>(info: *mut CK_INFO) -> CK_RV {
    entry(|| {
        token::check_initialized()?;
        let version = CK_VERSION {
            major: MAJOR,
            minor: MINOR,
        };
        // SAFETY: the standard's contract.
        unsafe { Out::new(info) }?.set(token::module_info(version))
    })
}

pub unsafe extern "C" fn slot_list(
    with_token: CK_BBOOL,
    slots: *mut CK_SLOT_ID,
    count: *mut CK_ULONG,
) -> CK_RV {
    entry(|| {
        token::check_initialized()?;
        let is_listed = with_token == CK_FALSE || is_present();
        // SAFETY: the standard's contract.
        unsafe { Buffer::new(slots, count) }?.fill(is_listed.then_some(SLOT).as_slice())
    })
}

pub unsafe extern "C" fn slot_info(slot: CK_SLOT_ID, info: *mut CK_SLOT_INFO) -> CK_RV {
    entry(|| {
        token::check_slot(slot)?;
        // SAFETY: the standard's contract.
        unsafe { Out::new(info) }?.set(token::slot_info(is_present()))
    })
}

pub unsafe extern "C" fn token_info(slot: CK_SLOT_ID, info: *mut CK_TOKEN_INFO) -> CK_RV {
    entry(|| {
        token::check_slot(slot).and_then(|()| token::connect())?;
        // SAFETY: the standard's contract.
        unsafe { Out::new(info) }?.set(token::with(|token| Ok(token.info()))?)
    })
}

pub unsafe extern "C" fn mechanism_list(
    slot: CK_SLOT_ID,
    list: *mut CK_MECHANISM_TYPE,
    count: *mut CK_ULONG,
) -> CK_RV {
    entry(|| {
        token::check_slot(slot)?;
        let all = Vec::from_iter(mechanism::ALL.iter().map(|(mechanism, _)| *mechanism));
        // SAFETY: the standard's contract.
        unsafe { Buffer::new(list, count) }?.fill(&all)
    })
}

pub unsafe extern "C" fn mechanism_info(
    slot: CK_SLOT_ID,
    mechanism: CK_MECHANISM_TYPE,
    info: *mut CK_MECHANISM_INFO,
) -> CK_RV {
    entry(|| {
        token::check_slot(slot)?;
        // SAFETY: the standard's contract.
        unsafe { Out::new(info) }?.set(Kind::of(mechanism)?.info())
    })
}

/// The token never comes or goes, so waiting would never end.
pub extern "C" fn wait_for_event(flags: CK_FLAGS, _: *mut CK_SLOT_ID, _: *mut c_void) -> CK_RV {
    entry(|| {
        token::check_initialized()?;
        require(flags & CKF_DONT_BLOCK != 0, CKR_FUNCTION_NOT_SUPPORTED)?;
        Err(CKR_NO_EVENT.into())
    })
}

pub unsafe extern "C" fn open_session(
    slot: CK_SLOT_ID,
    flags: CK_FLAGS,
    _: *mut c_void,
    _: CK_NOTIFY,
    session: *mut CK_SESSION_HANDLE,
) -> CK_RV {
    entry(|| {
        token::check_slot(slot).and_then(|()| token::connect())?;
        // SAFETY: the standard's contract.
        unsafe { Out::new(session) }?.set(token::with(|token| token.open_session(flags))?)
    })
}

pub extern "C" fn close_session(session: CK_SESSION_HANDLE) -> CK_RV {
    entry(|| token::with(|token| token.close(Some(session))).map(drop))
}

pub extern "C" fn close_all_sessions(slot: CK_SLOT_ID) -> CK_RV {
    entry(|| {
        token::check_slot(slot)?;
        token::with(|token| token.close(None)).map(drop)
    })
}

pub unsafe extern "C" fn session_info(
    session: CK_SESSION_HANDLE,
    info: *mut CK_SESSION_INFO,
) -> CK_RV {
    in_session(session, |session| {
        // SAFETY: the standard's contract.
        unsafe { Out::new(info) }?.set(token::with(|token| Ok(token.session_info(session)))?)
    })
}

pub extern "C" fn cancel(session: CK_SESSION_HANDLE, functions: CK_FLAGS) -> CK_RV {
    in_session(session, |session| {
        session.cancel(functions);
        Ok(())
    })
}

pub extern "C" fn log_in(
    session: CK_SESSION_HANDLE,
    user: CK_USER_TYPE,
    _: *mut u8,
    _: CK_ULONG,
) -> CK_RV {
    in_session(session, |_| token::with(|token| token.log_in(user)))
}

pub extern "C" fn log_in_by_name(
    session: CK_SESSION_HANDLE,
    user: CK_USER_TYPE,
    pin: *mut u8,
    len: CK_ULONG,
    _: *mut u8,
    _: CK_ULONG,
) -> CK_RV {
    log_in(session, user, pin, len)
}

pub extern "C" fn log_out(session: CK_SESSION_HANDLE) -> CK_RV {
    in_session(session, |_| token::with(Token::log_out))
}

/// Every PIN is right, so the new one is too.
pub extern "C" fn init_pin(session: CK_SESSION_HANDLE, _: *mut u8, _: CK_ULONG) -> CK_RV {
    in_session(session, |session| session.require_writable())
}

pub extern "C" fn set_pin(
    session: CK_SESSION_HANDLE,
    _: *mut u8,
    _: CK_ULONG,
    pin: *mut u8,
    len: CK_ULONG,
) -> CK_RV {
    init_pin(session, pin, len)
}

pub extern "C" fn not_parallel(session: CK_SESSION_HANDLE) -> CK_RV {
    in_session(session, |_| Err(CKR_FUNCTION_NOT_PARALLEL.into()))
}

fn is_present() -> bool {
    token::connect().inspect_err(log).is_ok()
}
