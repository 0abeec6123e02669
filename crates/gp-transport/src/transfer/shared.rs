use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use optee_teec_sys as gp;

use crate::sys::{Allocation, Memory, Placement, fork};
use crate::wiped::wipe;
use crate::{CopyTransfer, Error, Param, Result, Session, Transfer};

/// Calls to make copy-based before trying shared memory again.
const CALLS_BETWEEN_TRIES: u32 = 64;
const CACHE_LINE: usize = 64;
const GROWTH_STEP: usize = 32 * 1024;

/// Passes buffers as references into memory that is registered once.
///
/// A buffer that lies in a [`SharedBuffer`](crate::SharedBuffer) or
/// [`Registered`](crate::Registered) goes as it is. Any other is staged through a block that the
/// transfer owns and wipes after each call: remembering a registration by the caller's address
/// would show the TA stale pages after `munmap`. When shared memory fails, the call goes on as a
/// [`CopyTransfer`].
#[derive(Default)]
pub struct SharedTransfer {
    staging: Option<Allocation>,
    calls_until_next_try: u32,
}

/// How one parameter reaches the TA.
enum Route {
    NoBytes,
    Direct(Arc<Memory>, usize),
    Staged(Range<usize>),
}

impl Transfer for SharedTransfer {
    fn invoke(
        &mut self,
        session: &mut Session,
        command: u32,
        params: &mut [Param<'_>; 4],
    ) -> Result<()> {
        let _hold = fork::hold_off();
        session.require_usable()?;
        if self.calls_until_next_try == 0 {
            match self.invoke_shared(session, command, params) {
                Err(error) if blames_memory(&error) => {
                    self.staging = None;
                    self.calls_until_next_try = CALLS_BETWEEN_TRIES;
                }
                settled => return settled,
            }
        }
        self.calls_until_next_try -= 1;
        CopyTransfer.invoke(session, command, params)?;
        session.backend.counters.fallbacks.add_one();
        Ok(())
    }
}

impl SharedTransfer {
    fn invoke_shared(
        &mut self,
        session: &mut Session,
        command: u32,
        params: &mut [Param<'_>; 4],
    ) -> Result<()> {
        let (routes, staged_len) = plan(session, params);
        let staging = self.staging_for(session, staged_len)?;
        for (param, route) in params.iter().zip(&routes) {
            if let (Param::Input(_) | Param::InOut(..), Route::Staged(range)) = (param, route) {
                staging.bytes()[range.clone()].copy_from_slice(param.bytes());
            }
        }

        let placements = routes.each_ref().map(|route| {
            let (memory, offset) = match route {
                Route::NoBytes => return None,
                Route::Direct(memory, offset) => (&**memory, *offset),
                Route::Staged(range) => (staging.memory(), range.start),
            };
            Some(Placement { memory, offset })
        });
        let outcome = session.invoke(command, params, &placements);

        let staged = &mut staging.bytes()[..staged_len];
        for (param, route) in params.iter_mut().zip(&routes).filter(|_| outcome.is_ok()) {
            if let (Param::Output(bytes, size) | Param::InOut(bytes, size), Route::Staged(range)) =
                (param, route)
            {
                let len = bytes.len().min(*size);
                bytes[..len].copy_from_slice(&staged[range.start..][..len]);
            }
        }
        wipe(staged);
        outcome?;

        let counters = &session.backend.counters;
        counters.shared_calls.add_one();
        if routes.iter().any(|r| matches!(r, Route::Direct(..))) {
            counters.zero_copy_calls.add_one();
        }
        Ok(())
    }

    fn staging_for(&mut self, session: &Session, len: usize) -> Result<&mut Allocation> {
        let context = &session.raw.context;
        let kept = (self.staging.take())
            .filter(|staging| staging.len() >= len && staging.memory().is_current(context));
        let staging = match kept {
            Some(staging) => staging,
            None => {
                let step = len.next_power_of_two().clamp(4096, GROWTH_STEP);
                Allocation::new(context, len.max(1).next_multiple_of(step))?
            }
        };
        Ok(self.staging.insert(staging))
    }
}

impl fmt::Debug for SharedTransfer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SharedTransfer").finish_non_exhaustive()
    }
}

/// Routes each parameter, and adds up the staging that they need.
fn plan(session: &Session, params: &[Param<'_>; 4]) -> ([Route; 4], usize) {
    let mut end: usize = 0;
    let routes = params.each_ref().map(|param| {
        let bytes = param.bytes();
        if bytes.is_empty() {
            return Route::NoBytes;
        }
        if let Some((memory, offset)) = session.backend.regions.find(&session.raw.context, bytes) {
            return Route::Direct(memory, offset);
        }
        let start = end.next_multiple_of(CACHE_LINE);
        end = start + bytes.len();
        Route::Staged(start..end)
    });
    (routes, end)
}

/// Whether the call failed over its memory before the TA ran, so that it can be made again.
fn blames_memory(error: &Error) -> bool {
    let allocation_failed = (error.call()).is_some_and(|call| call.function.ends_with("Memory"));
    allocation_failed
        || matches!(
            error.code_below_ta(),
            Some(gp::TEEC_ERROR_BAD_PARAMETERS | gp::TEEC_ERROR_OUT_OF_MEMORY)
        )
}
