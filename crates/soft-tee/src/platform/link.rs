//! Sessions between TAs.

use std::sync::Weak;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use teasel_descriptor::wire::{self, ENTROPY_LEN};
use teasel_descriptor::{Fault, Ta};
use teasel_ta_logic::platform::{self, Payload};
use teasel_ta_logic::{Flow, Identity, Param, Result};

use crate::tee::Loader;
use crate::{Failure, Session, heap};

/// Where an instance finds the other TAs, and who it is to them.
#[derive(Clone)]
pub struct Neighbours {
    pub loader: Weak<Loader>,
    pub caller: Ta,
}

pub struct Link {
    session: Session,
    /// The TEE, if this is a worker's session with the leases TA.
    refreshes: Option<Weak<Loader>>,
}

impl Neighbours {
    pub fn connect(&self, ta: Ta, entropy: &[u8; ENTROPY_LEN]) -> Result<Link> {
        let loader = self.loader.upgrade().ok_or(Fault::Unreachable)?;
        let entropy = entropy.map(AtomicU8::new);
        let mut params = [Param::None; 4];
        params[0] = Param::Value(Flow::In, [0, 0]);
        params[1] = Param::Memref(Flow::In, &entropy);
        let client = Identity::of_ta(self.caller);
        let session = heap::uncharged(|| loader.open_session(ta, client, &params));
        Ok(Link {
            session: session.map_err(|_| Fault::Unreachable)?,
            refreshes: ((self.caller, ta) == (Ta::Worker, Ta::Leases)).then(|| self.loader.clone()),
        })
    }
}

impl platform::Link for Link {
    fn invoke(&self, command: u32, header: &mut [u32; 2], payload: Payload) -> Result<bool> {
        // Another process has a keys TA of its own, which cannot end this one's leases.
        if let Some(loader) = self.refreshes.as_ref().and_then(Weak::upgrade) {
            heap::uncharged(|| loader.notice_changes(Ta::Keys));
        }
        let mut params = [Param::None; 4];
        let (message, shared, bulk): (&mut [u8], Vec<_>, Vec<_>);
        match payload {
            Payload::Message(bytes, input) => {
                bulk = input.iter().copied().map(AtomicU8::new).collect();
                if !bulk.is_empty() {
                    params[2] = Param::Memref(Flow::In, &bulk);
                }
                shared = bytes.iter().copied().map(AtomicU8::new).collect();
                message = bytes;
                params[1] = Param::Memref(Flow::InOut, &shared);
            }
            Payload::Id(id) => {
                (message, shared) = (&mut [], Vec::new());
                [params[1], params[2]] = wire::id_to_values(id).map(|v| Param::Value(Flow::In, v));
            }
        }
        params[0] = Param::Value(Flow::InOut, *header);
        let outcome = self.session.invoke(command, &mut params);
        for (byte, copy) in message.iter_mut().zip(&shared) {
            *byte = copy.swap(0, Relaxed);
        }
        if let Param::Value(_, values) = params[0] {
            *header = values;
        }
        match outcome {
            Ok(()) => Ok(true),
            Err(Failure::Refused(_)) => Ok(false),
            Err(Failure::TargetDead) => Err(Fault::Unreachable),
        }
    }
}
