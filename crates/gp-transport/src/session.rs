use std::sync::Arc;
use std::time::Duration;
use std::{fmt, thread};

use optee_teec_sys as gp;

use crate::backend::Backend;
use crate::sys::{Context, Placements, RawSession, fork};
use crate::{Error, ErrorKind, ErrorOrigin, Fault, Result, Ta};

/// A session with a TA, for use with a [`Transfer`](crate::Transfer). It closes when dropped.
///
/// A session belongs to the process that opened it; a child opens its own.
pub struct Session {
    pub(crate) backend: Arc<Backend>,
    pub(crate) raw: RawSession,
}

/// The identity that a session shows to its TA.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Login {
    /// None.
    Public,
    /// The effective user.
    User,
    /// A group that the process is in.
    Group(u32),
}

/// One of a call's four parameters.
pub enum Param<'a> {
    /// Unused.
    None,
    /// Two numbers.
    Value(Flow, [u32; 2]),
    /// Bytes for the TA to read.
    Input(&'a [u8]),
    /// Room for the TA to write and, after the call, the size that it reported.
    Output(&'a mut [u8], usize),
    /// Bytes for the TA to read and write and, after the call, the size that it reported.
    InOut(&'a mut [u8], usize),
}

/// Which way a value goes.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Flow {
    // In the order of the GP parameter types.
    /// To the TA.
    In,
    /// From the TA.
    Out,
    /// Both ways.
    InOut,
}

impl Param<'_> {
    /// No parameters at all.
    pub const fn none() -> [Self; 4] {
        [Param::None, Param::None, Param::None, Param::None]
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        match self {
            Param::None | Param::Value(..) => &[],
            Param::Input(bytes) => bytes,
            Param::Output(bytes, _) | Param::InOut(bytes, _) => bytes,
        }
    }
}

impl Session {
    pub(crate) fn open(
        backend: &Arc<Backend>,
        uuid: u128,
        login: Login,
        params: &mut [Param<'_>; 4],
    ) -> Result<Session> {
        let _hold = fork::hold_off();
        let context = backend.context()?;
        // Any session may need its TA loaded.
        let raw = backend.supplicant.with_supplicant(&context, true, || {
            wait_for_room(|| RawSession::open(&context, uuid, login, params))
                .map_err(|error| explain_failed_load(error, uuid, &context))
        })?;
        backend.counters.sessions.add_one();
        Ok(Session {
            backend: Arc::clone(backend),
            raw,
        })
    }

    /// False in a forked child, and after the program has closed the TEE's descriptor.
    pub fn is_usable(&self) -> bool {
        self.raw.is_usable()
    }

    pub(crate) fn require_usable(&self) -> Result<()> {
        if self.is_usable() {
            return Ok(());
        }
        let message = "the session stayed with the parent process, or its descriptor was closed";
        Err(Error::new(ErrorKind::StreamLost, message))
    }

    pub(crate) fn invoke(
        &mut self,
        command: u32,
        params: &mut [Param<'_>; 4],
        placements: &Placements,
    ) -> Result<()> {
        wait_for_room(|| self.raw.invoke(command, params, placements))
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").finish_non_exhaustive()
    }
}

/// Retries for about a second while other clients hold the TEE's memory. The TA has not run.
fn wait_for_room<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    for doubling in 0..7 {
        match attempt() {
            Err(error) if error.code_below_ta() == Some(gp::TEEC_ERROR_OUT_OF_MEMORY) => {
                thread::sleep(Duration::from_millis(8 << doubling));
            }
            settled => return settled,
        }
    }
    attempt()
}

/// The fault of secure storage, if any, that made a load fail with `code`. OP-TEE looks there for
/// every TA and its version. A store that fails authentication gives the code of a badly signed TA,
/// but gives it for a TA that does not exist too.
fn storage_fault(code: u32, context: &Arc<Context>) -> Option<Fault> {
    const NO_SUCH_TA: u128 = u128::MAX;
    let probe = || RawSession::open(context, NO_SUCH_TA, Login::Public, &mut Param::none());
    let is_unauthentic = code == gp::TEEC_ERROR_SECURITY
        && probe().is_err_and(|error| error.code_below_ta() == Some(code));
    Fault::of_storage(code).or(is_unauthentic.then_some(Fault::StoreDamaged))
}

fn explain_failed_load(error: Error, uuid: u128, context: &Arc<Context>) -> Error {
    let known = Ta::ALL.iter().find(|ta| ta.uuid_bits() == uuid);
    let ta = known.map_or_else(
        || format!("the TA {uuid:032x}"),
        |ta| format!("the {} TA ({}.ta)", ta.name(), ta.uuid()),
    );
    let cause = error.call().map(|call| (call.code, call.origin));
    // OP-TEE gives the generic code when it has no address space left for an instance.
    if let Some((gp::TEEC_ERROR_OUT_OF_MEMORY, _) | (gp::TEEC_ERROR_GENERIC, ErrorOrigin::Tee)) =
        cause
    {
        let message = format!("the TEE found no room to start {ta}; run fewer clients at once");
        return error.explained(ErrorKind::NoRoom, message);
    }
    match error.code_below_ta() {
        Some(gp::TEEC_ERROR_ITEM_NOT_FOUND) => error.explained(
            ErrorKind::TaMissing,
            format!("{ta} is missing; install it in /lib/optee_armtz"),
        ),
        Some(code) if let Some(fault) = storage_fault(code, context) => error.explained(
            ErrorKind::Refused(fault),
            format!("OP-TEE cannot load {ta}: {fault}"),
        ),
        Some(gp::TEEC_ERROR_SECURITY | gp::TEEC_ERROR_BAD_FORMAT) => error.explained(
            ErrorKind::TaRejected,
            format!("OP-TEE rejected {ta}; install one built and signed for this firmware"),
        ),
        _ => error,
    }
}
