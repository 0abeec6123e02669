use std::ops::Range;
use std::{fmt, mem};

use super::regions::Parent;
use crate::gp::code;
use crate::optee::Allocation;
use crate::os::fork;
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
enum Route<'a> {
    NoBytes,
    Direct(Parent<'a>),
    Staged(Range<usize>),
}

impl Transfer for SharedTransfer {
    fn invoke(
        &mut self,
        session: &mut Session,
        command: u32,
        params: &mut [Param<'_>; 4],
    ) -> Result<()> {
        let _guard = fork::block();
        session.require_usable()?;
        if self.calls_until_next_try == 0 {
            if let Some(outcome) = self.invoke_shared(session, command, params) {
                return outcome;
            }
            self.staging = None;
            self.calls_until_next_try = CALLS_BETWEEN_TRIES;
        }
        self.calls_until_next_try -= 1;
        CopyTransfer.invoke(session, command, params)?;
        session.backend.counters.fallbacks.add_one();
        Ok(())
    }
}

impl SharedTransfer {
    /// Gives `None` if shared memory failed before the TA ran.
    fn invoke_shared(
        &mut self,
        session: &mut Session,
        command: u32,
        params: &mut [Param<'_>; 4],
    ) -> Option<Result<()>> {
        let (routes, staged_len) = plan(session, params);
        let (block, staged) = self.staging_for(session, staged_len)?.parts();
        let staged = staged.get_mut(..staged_len)?;
        let parents = routes.each_ref().map(|route| match route {
            Route::NoBytes => None,
            Route::Direct(parent) => Some(parent.memory()),
            Route::Staged(_) => Some(block),
        });

        let mut sent = stage(params, &routes, staged);
        let outcome = session.inner.invoke(command, &mut sent, &parents);
        let results = sent.map(|param| match param {
            Param::Value(_, pair) => (pair, 0),
            Param::Output(_, size) | Param::InOut(_, size) => ([0; 2], size),
            Param::None | Param::Input(_) => ([0; 2], 0),
        });
        for ((param, route), result) in params.iter_mut().zip(&routes).zip(results) {
            match param {
                Param::Value(_, pair) => *pair = result.0,
                Param::Output(bytes, size) | Param::InOut(bytes, size) => {
                    *size = result.1;
                    if let (Ok(()), Route::Staged(range)) = (&outcome, route) {
                        let len = bytes.len().min(*size);
                        bytes[..len].copy_from_slice(&staged[range.start..][..len]);
                    }
                }
                Param::None | Param::Input(_) => {}
            }
        }
        wipe(staged);

        match outcome {
            Err(error) if blames_memory(&error) => return None,
            Err(error) => return Some(Err(error)),
            Ok(()) => {}
        }
        let counters = &session.backend.counters;
        counters.shared_calls.add_one();
        if routes.iter().any(|r| matches!(r, Route::Direct(_))) {
            counters.zero_copy_calls.add_one();
        }
        Some(Ok(()))
    }

    fn staging_for(&mut self, session: &Session, len: usize) -> Option<&mut Allocation> {
        let connection = session.inner.connection();
        (self.staging).take_if(|staging| staging.len() < len || !staging.is_current(connection));
        if self.staging.is_none() {
            let step = len.next_power_of_two().clamp(4096, GROWTH_STEP);
            self.staging = Allocation::new(connection, len.max(1).next_multiple_of(step));
        }
        self.staging.as_mut()
    }
}

impl fmt::Debug for SharedTransfer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SharedTransfer").finish_non_exhaustive()
    }
}

/// Routes each parameter, and adds up the staging that they need.
fn plan<'a>(session: &Session, params: &[Param<'a>; 4]) -> ([Route<'a>; 4], usize) {
    let mut end: usize = 0;
    let routes = params.each_ref().map(|param| {
        let bytes = param.bytes();
        if bytes.is_empty() {
            return Route::NoBytes;
        }
        if let Some(parent) = (session.backend.regions).find(session.inner.connection(), param) {
            return Route::Direct(parent);
        }
        let start = end.next_multiple_of(CACHE_LINE);
        end = start + bytes.len();
        Route::Staged(start..end)
    });
    (routes, end)
}

/// The parameters as the TA gets them: each staged one becomes a part of `staging`, with its input.
fn stage<'a>(
    params: &'a mut [Param<'_>; 4],
    routes: &[Route<'_>; 4],
    mut staging: &'a mut [u8],
) -> [Param<'a>; 4] {
    let (mut sent, mut used) = (Param::none(), 0);
    for ((param, route), sent) in params.iter_mut().zip(routes).zip(&mut sent) {
        let part = match route {
            Route::Staged(range) => {
                let (part, rest) = mem::take(&mut staging).split_at_mut(range.end - used);
                let part = &mut part[range.start - used..];
                if !matches!(param, Param::Output(..)) {
                    part.copy_from_slice(param.bytes());
                }
                (staging, used) = (rest, range.end);
                Some(part)
            }
            Route::NoBytes | Route::Direct(_) => None,
        };
        *sent = match param {
            Param::None => Param::None,
            Param::Value(flow, pair) => Param::Value(*flow, *pair),
            Param::Input(bytes) => Param::Input(part.map_or(*bytes, |part| part)),
            Param::Output(bytes, size) => Param::Output(part.unwrap_or(bytes), *size),
            Param::InOut(bytes, size) => Param::InOut(part.unwrap_or(bytes), *size),
        };
    }
    sent
}

/// Whether the call failed over its memory before the TA ran, so that it can be made again.
fn blames_memory(error: &Error) -> bool {
    matches!(
        error.code_below_ta(),
        Some(code::BAD_PARAMETERS | code::OUT_OF_MEMORY)
    )
}
