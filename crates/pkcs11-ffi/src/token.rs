//! The module's state, and its one slot and token.

use std::collections::BTreeMap;
use std::process;
use std::sync::Arc;

use cryptoki_sys::*;
use gp_transport::descriptor::RELEASE;
use gp_transport::{ForkSafeMutex, Tee};
use teasel_frontend::{settings, tee};

use crate::error::{Error, Result, require};
use crate::objects::Handles;
use crate::session::Session;

pub const SLOT: CK_SLOT_ID = 0;

/// Held only briefly, and never during a call to the TEE. A session's lock is taken before it.
static TOKEN: ForkSafeMutex<Option<Token>> = ForkSafeMutex::new(None);

pub struct Token {
    process: u32,
    /// It protects nothing, and is kept for programs that ask.
    user: Option<CK_USER_TYPE>,
    sessions: BTreeMap<CK_SESSION_HANDLE, Arc<Session>>,
    last_session: CK_SESSION_HANDLE,
    pub handles: Handles,
}

/// A child of `fork` may start afresh, as the standard tells it to, or go on with what it inherited.
pub fn initialize() -> Result {
    let fresh = Token {
        process: process::id(),
        user: None,
        sessions: BTreeMap::new(),
        last_session: 0,
        handles: Handles::default(),
    };
    let _inherited = TOKEN.with(|token| match token {
        Some(old) if old.process == fresh.process => Err(CKR_CRYPTOKI_ALREADY_INITIALIZED),
        _ => Ok(token.replace(fresh)),
    })?;
    settings::read_environment();
    // The program may be about to give up the right to open the device. If there is none, the slot
    // is empty: p11-kit loads us into programs that want other tokens.
    let _ = connect();
    Ok(())
}

pub fn finalize() -> Result {
    drop(
        TOKEN
            .with(Option::take)
            .ok_or(CKR_CRYPTOKI_NOT_INITIALIZED)?,
    );
    settings::close_sessions();
    Ok(())
}

pub fn with<T>(work: impl FnOnce(&mut Token) -> Result<T>) -> Result<T> {
    TOKEN.with(|token| work(token.as_mut().ok_or(CKR_CRYPTOKI_NOT_INITIALIZED)?))
}

pub fn check_initialized() -> Result {
    with(|_| Ok(()))
}

pub fn check_slot(slot: CK_SLOT_ID) -> Result {
    check_initialized()?;
    require(slot == SLOT, CKR_SLOT_ID_INVALID)
}

/// Fails, with the cause, unless the TEE can be reached.
pub fn connect() -> Result {
    let outcome = tee().and_then(Tee::connect);
    outcome.map_err(|error| Error::new(CKR_TOKEN_NOT_PRESENT, error))
}

pub fn module_info(version: CK_VERSION) -> CK_INFO {
    CK_INFO {
        cryptokiVersion: version,
        manufacturerID: padded("Teasel"),
        flags: 0,
        libraryDescription: padded("Teasel keys in OP-TEE"),
        libraryVersion: release(),
    }
}

pub fn slot_info(is_present: bool) -> CK_SLOT_INFO {
    CK_SLOT_INFO {
        slotDescription: padded("Teasel"),
        manufacturerID: padded("Teasel"),
        // Only a removable token may be absent.
        flags: CKF_HW_SLOT
            | if is_present {
                CKF_TOKEN_PRESENT
            } else {
                CKF_REMOVABLE_DEVICE
            },
        hardwareVersion: CK_VERSION::default(),
        firmwareVersion: release(),
    }
}

impl Token {
    pub fn info(&self) -> CK_TOKEN_INFO {
        let writers = self.sessions.values().filter(|session| session.may_write);
        CK_TOKEN_INFO {
            label: padded("teasel"),
            manufacturerID: padded("Teasel"),
            model: padded("OP-TEE"),
            // The same everywhere, so that one URI serves a fleet.
            serialNumber: padded("1"),
            flags: CKF_RNG | CKF_TOKEN_INITIALIZED | CKF_USER_PIN_INITIALIZED,
            ulMaxSessionCount: CK_EFFECTIVELY_INFINITE,
            ulSessionCount: self.sessions.len() as CK_ULONG,
            ulMaxRwSessionCount: CK_EFFECTIVELY_INFINITE,
            ulRwSessionCount: writers.count() as CK_ULONG,
            ulMaxPinLen: 255,
            ulMinPinLen: 0,
            ulTotalPublicMemory: CK_UNAVAILABLE_INFORMATION,
            ulFreePublicMemory: CK_UNAVAILABLE_INFORMATION,
            ulTotalPrivateMemory: CK_UNAVAILABLE_INFORMATION,
            ulFreePrivateMemory: CK_UNAVAILABLE_INFORMATION,
            hardwareVersion: CK_VERSION::default(),
            firmwareVersion: release(),
            utcTime: padded(""),
        }
    }

    pub fn open_session(&mut self, flags: CK_FLAGS) -> Result<CK_SESSION_HANDLE> {
        require(
            flags & CKF_SERIAL_SESSION != 0,
            CKR_SESSION_PARALLEL_NOT_SUPPORTED,
        )?;
        let may_write = flags & CKF_RW_SESSION != 0;
        require(
            may_write || self.user != Some(CKU_SO),
            CKR_SESSION_READ_WRITE_SO_EXISTS,
        )?;
        let handle = unused(&mut self.last_session, &self.sessions);
        self.sessions
            .insert(handle, Arc::new(Session::new(handle, may_write)));
        Ok(handle)
    }

    pub fn session(&self, handle: CK_SESSION_HANDLE) -> Result<Arc<Session>> {
        Ok(Arc::clone(
            self.sessions
                .get(&handle)
                .ok_or(CKR_SESSION_HANDLE_INVALID)?,
        ))
    }

    /// Closes one session, or all. Dropping them may call the TEE, so that is left to the caller.
    pub fn close(&mut self, which: Option<CK_SESSION_HANDLE>) -> Result<Vec<Arc<Session>>> {
        let closed = match which {
            Some(handle) => vec![
                self.sessions
                    .remove(&handle)
                    .ok_or(CKR_SESSION_HANDLE_INVALID)?,
            ],
            None => std::mem::take(&mut self.sessions).into_values().collect(),
        };
        self.handles.close(which);
        self.user.take_if(|_| self.sessions.is_empty());
        Ok(closed)
    }

    pub fn session_info(&self, session: &Session) -> CK_SESSION_INFO {
        CK_SESSION_INFO {
            slotID: SLOT,
            state: match (self.user, session.may_write) {
                (Some(CKU_SO), _) => CKS_RW_SO_FUNCTIONS,
                (Some(_), true) => CKS_RW_USER_FUNCTIONS,
                (Some(_), false) => CKS_RO_USER_FUNCTIONS,
                (None, true) => CKS_RW_PUBLIC_SESSION,
                (None, false) => CKS_RO_PUBLIC_SESSION,
            },
            flags: CKF_SERIAL_SESSION | if session.may_write { CKF_RW_SESSION } else { 0 },
            ulDeviceError: 0,
        }
    }

    pub fn log_in(&mut self, user: CK_USER_TYPE) -> Result {
        let has_reader = || self.sessions.values().any(|session| !session.may_write);
        let refusal = match (user, self.user) {
            (CKU_CONTEXT_SPECIFIC, _) => return Ok(()),
            (CKU_SO | CKU_USER, Some(current)) if current == user => CKR_USER_ALREADY_LOGGED_IN,
            (CKU_SO | CKU_USER, Some(_)) => CKR_USER_ANOTHER_ALREADY_LOGGED_IN,
            (CKU_SO, None) if has_reader() => CKR_SESSION_READ_ONLY_EXISTS,
            (CKU_SO | CKU_USER, None) => {
                self.user = Some(user);
                return Ok(());
            }
            _ => CKR_USER_TYPE_INVALID,
        };
        Err(refusal.into())
    }

    pub fn log_out(&mut self) -> Result {
        require(self.user.take().is_some(), CKR_USER_NOT_LOGGED_IN)
    }
}

/// The next handle after `last` that is free. A 32-bit count can wrap in a gateway's life.
pub fn unused<T>(last: &mut CK_ULONG, taken: &BTreeMap<CK_ULONG, T>) -> CK_ULONG {
    loop {
        *last = last.wrapping_add(1);
        if *last != CK_INVALID_HANDLE && !taken.contains_key(last) {
            return *last;
        }
    }
}

fn release() -> CK_VERSION {
    let mut numbers = RELEASE.split('.').map(|number| number.parse().unwrap_or(0));
    CK_VERSION {
        major: numbers.next().unwrap_or(0),
        minor: numbers.next().unwrap_or(0),
    }
}

fn padded<const N: usize>(text: &str) -> [u8; N] {
    std::array::from_fn(|at| text.as_bytes().get(at).copied().unwrap_or(b' '))
}
