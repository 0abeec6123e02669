//! The vault's part in a reset, which is to decide it. `teasel_descriptor::command` has the steps.

use teasel_descriptor::command::{DecideReset, OfferReset, ResetId, ResetOffer};
use teasel_descriptor::{Fault, Hash};

use super::Vault;
use super::sealing::replace_master_key;
use crate::Result;
use crate::call::Call;
use crate::platform::Platform;
use crate::primitives::{Output, hash, hmac, random};
use crate::session::{Caller, ROOT};
use crate::store::Store;

/// The note with the store's lock: the latest reset that was committed.
type Note = Option<ResetId>;

impl Vault {
    pub(super) fn offer_reset(
        &mut self,
        platform: &impl Platform,
        caller: Caller,
        call: &mut Call,
    ) -> Result<()> {
        let OfferReset = call.plain_request()?;
        caller.require_owner(ROOT)?;
        self.store.require_whole(platform)?;
        // An identifier that came again after a reboot would have a verdict already.
        self.store.refresh_randomness(platform)?;
        // Once the lock is in the catalog, one write commits, and no later boot can miss it.
        if self.store.read_lock::<Note>(platform)?.is_none() {
            self.store.write_lock(platform, false, &Note::None)?;
        }
        let id = random(platform);
        let digest = |commit| {
            bytes(hash(
                platform,
                Hash::Sha256,
                &[&verdict(platform, &id, commit)?],
            )?)
        };
        let (commit, abort) = (digest(true)?, digest(false)?);
        self.offered_reset = Some(id);
        call.reply::<OfferReset>(&ResetOffer { id, commit, abort })
    }

    pub(super) fn decide_reset(&mut self, platform: &impl Platform, call: &mut Call) -> Result<()> {
        let DecideReset(id) = call.plain_request()?;
        if (self.offered_reset.take_if(|offered| *offered == id)).is_some() {
            self.master_key = None;
            match self.store.write_lock(platform, true, &Some(id)) {
                // The supplicant has space for a second attempt, and a later call would find no offer.
                Err(Fault::StoreFull) => self.store.write_lock(platform, true, &Some(id)),
                outcome => outcome,
            }?;
            self.finish_reset(platform)?;
        }
        let lock = self.store.read_lock::<Note>(platform)?;
        let is_committed = lock.is_some_and(|(_, latest)| latest == Some(id));
        call.reply::<DecideReset>(&verdict(platform, &id, is_committed)?)
    }

    /// Carries out a reset that has been committed, perhaps before a power cut.
    pub(super) fn finish_reset(&mut self, platform: &impl Platform) -> Result<()> {
        self.master_key = None;
        self.store.past_lock(|store: &mut Store<()>| {
            let lock = store.read_lock::<Note>(platform)?;
            let note = lock.and_then(|(_, note)| note);
            replace_master_key(platform, store)?;
            store.remove_all(platform, &|_| true)?;
            store.write_lock(platform, false, &note)
        })
    }
}

fn verdict(platform: &impl Platform, id: &ResetId, commit: bool) -> Result<[u8; 32]> {
    // No input of the random generator, which uses the same secret, starts with this letter.
    let parts = [b"reset", &id[..], &[commit.into()]];
    bytes(hmac(
        platform,
        Hash::Sha256,
        &*platform.unique_secret()?,
        &parts,
    )?)
}

fn bytes(digest: Output) -> Result<[u8; 32]> {
    digest.first_chunk().copied().ok_or(Fault::Internal)
}
