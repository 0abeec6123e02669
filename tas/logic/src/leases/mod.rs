//! The leases TA: the list of stored keys that workers may go on using.
//!
//! A worker must learn at once that its key was deleted, but must not wait for the keys TA, which
//! may be writing to storage. So it asks this TA, which holds no secret and never waits. The list
//! only saves time: a worker whose key is not on it asks the keys TA again.

mod clients;

pub use clients::{Lessor, List};

use alloc::vec::Vec;

use teasel_descriptor::command::{CheckLease, CommandId, EndLease, StartLease};
use teasel_descriptor::{Fault, KeyId, Ta};

use crate::call::Call;
use crate::instance::Service;
use crate::memory::push;
use crate::platform::Platform;
use crate::session::Session;
use crate::{Result, SessionId};

/// Most keys on lease at once.
const CAPACITY: usize = 256;

#[derive(Default)]
pub struct Leases {
    /// The keys TA's session. Its leases end with it, so also when that TA dies.
    lessor: Option<SessionId>,
    ids: Vec<KeyId>,
}

impl<P: Platform> Service<P> for Leases {
    const CHECKS_IDENTITY: bool = true;
    const TAKES_IDS: bool = true;
    /// Linux only asks for its status.
    const LINUX_SESSIONS: Option<usize> = Some(32);

    fn needs_entropy(_: CommandId) -> bool {
        false
    }

    fn serve(&mut self, _: &P, session: &Session, call: &mut Call) -> Result<()> {
        match call.id {
            CommandId::CheckLease => {
                session.caller.require_ta(Ta::Worker)?;
                let CheckLease(id) = call.plain_request()?;
                self.ids.contains(&id).then_some(()).ok_or(Fault::KeyGone)
            }
            CommandId::StartLease => {
                session.caller.require_ta(Ta::Keys)?;
                let StartLease(id) = call.plain_request()?;
                self.start(session.id, id)
            }
            CommandId::EndLease => {
                session.caller.require_ta(Ta::Keys)?;
                let EndLease(id) = call.plain_request()?;
                self.ids.retain(|leased| *leased != id);
                Ok(())
            }
            _ => Err(Fault::Unsupported),
        }
    }

    fn close_session(&mut self, session: SessionId) {
        if self.lessor == Some(session) {
            *self = Leases::default();
        }
    }

    fn open_streams(&self) -> usize {
        0
    }
}

impl Leases {
    fn start(&mut self, session: SessionId, id: KeyId) -> Result<()> {
        if self.lessor.replace(session) != Some(session) {
            self.ids.clear();
        }
        if self.ids.contains(&id) {
            return Ok(());
        }
        if self.ids.len() >= CAPACITY {
            return Err(Fault::Quota);
        }
        push(&mut self.ids, id)
    }
}
