//! The keys TA's part in a reset. `teasel_descriptor::command` has the steps.

use teasel_descriptor::command::{FinishReset, LatestReset, PrepareReset, ResetState};
use teasel_descriptor::tags::Tag;
use teasel_descriptor::{Fault, Hash};

use super::Keys;
use super::fleet::Ledger;
use super::openings::Openings;
use crate::Result;
use crate::call::Call;
use crate::platform::Platform;
use crate::primitives::hash;
use crate::session::{Caller, ROOT};

impl<P: Platform> Keys<P> {
    pub(super) fn prepare_reset(
        &mut self,
        platform: &P,
        caller: Caller,
        call: &Call,
    ) -> Result<()> {
        let PrepareReset(offer) = call.plain_request()?;
        caller.require_owner(ROOT)?;
        self.keyring.store.require_whole(platform)?;
        Ledger::settle(platform, &mut self.keyring)?;
        (self.keyring.store).write_lock(platform, true, &ResetState::Prepared(offer))
    }

    pub(super) fn latest_reset(&mut self, platform: &P, call: &mut Call) -> Result<()> {
        let LatestReset = call.plain_request()?;
        call.reply::<LatestReset>(&self.reset_state(platform)?)
    }

    pub(super) fn finish_reset(&mut self, platform: &P, call: &Call) -> Result<()> {
        let FinishReset(verdict) = call.plain_request()?;
        let Some(ResetState::Prepared(offer)) = self.reset_state(platform)? else {
            return Ok(());
        };
        let digest = hash(platform, Hash::Sha256, &[&verdict])?;
        let outcome = if *digest == offer.commit {
            self.remove_all_but_permanent_keys(platform)?;
            ResetState::Committed(offer.id)
        } else if *digest == offer.abort {
            ResetState::Aborted
        } else {
            return Err(Fault::NotAuthentic);
        };
        (self.keyring.store).past_lock(|store| store.write_lock(platform, false, &outcome))
    }

    fn reset_state(&mut self, platform: &P) -> Result<Option<ResetState>> {
        let lock = (self.keyring.store).past_lock(|store| store.read_lock(platform))?;
        Ok(lock.map(|(_, state)| state))
    }

    fn remove_all_but_permanent_keys(&mut self, platform: &P) -> Result<()> {
        self.keyring.openings = Openings::default();
        self.lessor.end(|_| true);
        self.unload_keys();
        self.keyring.store.past_lock(|store| {
            let entries = store.entries(platform)?.iter();
            for entry in entries.filter(|entry| !entry.tags().has(Tag::Permanent)) {
                self.symmetric.streams.close_for_key(entry.summary.id);
            }
            store.remove_all(platform, &|record| !record.tags.has(Tag::Permanent))
        })
    }
}
