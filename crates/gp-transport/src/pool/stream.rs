use std::sync::atomic::Ordering::Relaxed;

use teasel_descriptor::command::{CloseStream, Command, CopyStream, Step, StreamId};

use super::Bulk;
use super::channel::{Channel, Via};
use crate::os::fork;
use crate::{Error, ErrorKind, Result, Ta, Tee};

/// A computation whose state lives in one session of a TA.
pub(crate) struct Stream {
    tee: Tee,
    ta: Ta,
    slot: usize,
    open: Option<Open>,
}

#[derive(Clone, Copy)]
struct Open {
    id: StreamId,
    session: u64,
}

impl Stream {
    /// Picks the channel with the fewest streams, so that two threads use two cores.
    pub fn new(tee: &Tee, ta: Ta) -> Stream {
        let slots = tee.slots(ta);
        loop {
            let loads = slots.iter().map(|slot| slot.streams.load(Relaxed));
            let (load, slot) = loads.zip(0..).min().unwrap_or_default();
            let streams = &slots[slot].streams;
            if streams
                .compare_exchange(load, load + 1, Relaxed, Relaxed)
                .is_ok()
            {
                return Stream {
                    tee: tee.clone(),
                    ta,
                    slot,
                    open: None,
                };
            }
        }
    }

    /// The step that carries on this stream, or begins it with `start`.
    pub fn step<T>(&self, start: T) -> Step<T> {
        self.open
            .map_or(Step::Start(start), |open| Step::Continue(open.id))
    }

    /// Makes one step. `read` returns the stream's id if the TA keeps it open.
    pub fn call<C: Command, T>(
        &mut self,
        command: &C,
        mut bulk: Bulk<'_>,
        read: impl FnOnce(C::Reply<'_>) -> Result<(Option<StreamId>, T)>,
    ) -> Result<T> {
        let via = self.open.map_or(Via::Any, |open| Via::Same(open.session));
        let (outcome, session) = self.with_channel(|channel| {
            (
                channel.call(via, command, &mut bulk, read),
                channel.serial(),
            )
        });
        match outcome {
            Ok((id, value)) => {
                self.open = id.map(|id| Open { id, session });
                Ok(value)
            }
            Err(error) => {
                // A TA closes the stream that it refuses; after anything else, we do when dropped.
                if matches!(error.kind(), ErrorKind::Refused(_)) && error.call().is_some() {
                    self.open = None;
                }
                Err(explain(error))
            }
        }
    }

    pub fn try_clone(&self) -> Result<Stream> {
        let open = self.open.map(|Open { id, session }| {
            let mut bulk = Bulk::NONE;
            let copied = |id| Ok(Open { id, session });
            self.with_channel(|channel| {
                channel.call(Via::Same(session), &CopyStream(id), &mut bulk, copied)
            })
        });
        let open = open.transpose().map_err(explain)?;
        self.tee.slots(self.ta)[self.slot]
            .streams
            .fetch_add(1, Relaxed);
        Ok(Stream {
            tee: self.tee.clone(),
            open,
            ..*self
        })
    }

    fn with_channel<T>(&self, work: impl FnOnce(&mut Channel) -> T) -> T {
        let guard = fork::block();
        work(&mut guard.lock(&self.tee.slots(self.ta)[self.slot].channel))
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if let Some(Open { id, session }) = self.open {
            let mut bulk = Bulk::NONE;
            // If this fails the session is gone, and the stream with it.
            let _ = self.with_channel(|channel| {
                channel.call(Via::Same(session), &CloseStream(id), &mut bulk, Ok)
            });
        }
        self.tee.slots(self.ta)[self.slot]
            .streams
            .fetch_sub(1, Relaxed);
    }
}

fn explain(error: Error) -> Error {
    if error.kind() != ErrorKind::StreamLost {
        return error;
    }
    let message = "a long stream's state lives in the TEE, and was lost to a fork, \
                   a closed descriptor or a restarted TA; start the operation again";
    error.explained(ErrorKind::StreamLost, message)
}
