//! Follows the store when another takes its place, as when its partition is mounted late.
//!
//! A TA answers from memory, and nothing can interrupt it with news. So it asks Teasel's
//! tee-supplicant, which costs far less than reading an object.

use teasel_descriptor::Fault;
use teasel_descriptor::command::CommandId;

use crate::call::Call;
use crate::instance::Service;
use crate::platform::Platform;
use crate::session::Session;
use crate::{Result, SessionId};

#[derive(Default)]
pub struct Presence {
    /// The supplicant's last answer.
    generation: Option<u32>,
    /// It has been asked since this session was opened, and so since all earlier ones were.
    asked_for: SessionId,
}

impl Presence {
    /// Has `service` carry out `call` on the store that is there now.
    pub fn serve<P: Platform>(
        &mut self,
        platform: &P,
        service: &mut impl Service<P>,
        session: &Session,
        call: &mut Call,
    ) -> Result<()> {
        use CommandId::*;
        let asks_first = match call.id {
            // What is sealed with the key of a store that has gone is lost.
            StartSeal if call.cache_only => return Err(Fault::NotCached),
            _ if call.cache_only => return service.serve(platform, session, call),
            GetSecret | UnsealSegment => session.id > self.asked_for,
            OpenKey | OpenOwnedKey | GetOwnedSecret | AdmitKey | ListKeys | ListSecrets
            | CheckStore | Enrol | Attest | StartSeal | ReleaseSecrets | OfferReset
            | LatestReset | DecideReset | FinishReset => true,
            id => id.changes_store(),
        };
        if asks_first {
            self.catch_up(platform, service)?;
            self.asked_for = self.asked_for.max(session.id);
        }
        let outcome = service.serve(platform, session, call);
        let may_succeed_now = match (outcome, call.id) {
            // The supplicant gives a second attempt the space that it keeps for this.
            (
                Err(Fault::StoreFull),
                DeleteKey | DeleteSecret | OfferReset | PrepareReset | DecideReset | FinishReset,
            ) => true,
            (Err(Fault::NotFound | Fault::KeyGone | Fault::StoreDamaged), _)
            | (Err(Fault::NotAuthentic), UnsealSegment) => {
                !asks_first && self.catch_up(platform, service)?
            }
            _ => false,
        };
        if may_succeed_now {
            service.serve(platform, session, call)
        } else {
            outcome
        }
    }

    /// Makes `service` forget a store that has changed, and says whether it had.
    fn catch_up<P: Platform>(
        &mut self,
        platform: &P,
        service: &mut impl Service<P>,
    ) -> Result<bool> {
        let generation = platform.storage_generation()?;
        let has_changed = generation.is_some() && generation != self.generation;
        if has_changed {
            service.forget_storage();
        }
        self.generation = generation;
        Ok(has_changed)
    }
}
