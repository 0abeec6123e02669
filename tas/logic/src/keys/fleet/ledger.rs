//! The pinned senders, and a receipt for every wrapped key and file ever imported.
//!
//! The ledger and a key cannot be written together. So the receipt goes first, as pending, and
//! counts only if the key then exists: after a power cut the key is there and cannot be replayed,
//! or is absent and can be delivered again.

use serde::{Deserialize, Serialize};
use teasel_descriptor::limits::{DELIVERIES, DELIVERIES_PER_USER};
use teasel_descriptor::{Fault, Hash, Name, Origin};

use super::identity::Identity;
use super::senders::{Pin, Serials};
use crate::Result;
use crate::keys::keyring::{self, Keyring};
use crate::memory::{Bytes, copied, zeroed};
use crate::platform::Platform;
use crate::primitives::hash;
use crate::session::ROOT;
use crate::slices::Checked;
use crate::store::Single;

const OBJECT: Single = Single(1);
const FINGERPRINT_LEN: usize = 16;

/// The start of a SHA-256, then the importer's uid, big-endian.
pub type Receipt = [u8; FINGERPRINT_LEN + 4];

#[derive(Default)]
pub struct Ledger {
    pub pin: Pin,
    receipts: Bytes,
}

/// Stored: see docs/internals/formats.md.
#[derive(Deserialize, Serialize)]
struct Stored<'a> {
    sender: &'a [u8],
    receipts: &'a [u8],
    #[serde(borrow)]
    pending: Option<(Receipt, Name<'a>)>,
}

/// What follows that, once there has been a spare or a handover. Until then a device can go back
/// to a release that knows of neither.
#[derive(Default, Deserialize, PartialEq, Serialize)]
struct Succession<'a> {
    spare: &'a [u8],
    serials: Serials,
}

impl Ledger {
    /// Reads the ledger, with a pending receipt counted or dropped.
    pub fn read(platform: &impl Platform, keyring: &mut Keyring) -> Result<Ledger> {
        let Some(value) = keyring.store.read_single(platform, OBJECT)? else {
            // It is written before the identity, so destroying it cannot unpin an enrolled device.
            return match Identity::load(platform, keyring)? {
                Some(_) => Err(Fault::StoreDamaged),
                None => Ok(Ledger::default()),
            };
        };
        let (stored, succession): (Stored, Succession) =
            (value.decode()).or_else(|_| Ok((value.decode()?, Succession::default())))?;
        let mut ledger = Ledger {
            pin: Pin {
                sender: copied(stored.sender)?,
                spare: copied(succession.spare)?,
                serials: succession.serials,
            },
            receipts: copied(stored.receipts)?,
        };
        if let Some((receipt, name)) = stored.pending
            // Its key may be in a shard that Linux hides for now.
            && (is_provisioned(platform, keyring, name)? || keyring.store.has_damage())
        {
            ledger.add(&receipt)?;
        }
        Ok(ledger)
    }

    /// Settles the pending receipt while the key `name`, which it may depend on, still exists.
    pub fn prepare_to_delete(
        platform: &impl Platform,
        keyring: &mut Keyring,
        name: Name,
    ) -> Result<()> {
        if !is_provisioned(platform, keyring, name)? {
            return Ok(());
        }
        Ledger::settle(platform, keyring)
    }

    /// Counts or drops the pending receipt for good.
    pub fn settle(platform: &impl Platform, keyring: &mut Keyring) -> Result<()> {
        match Ledger::read(platform, keyring) {
            // Without its ledger the device takes no wrapped key at all, so none can be replayed.
            Err(Fault::StoreDamaged) => Ok(()),
            Ok(ledger) if ledger.receipts.is_empty() => Ok(()),
            ledger => ledger?.write(platform, keyring, None),
        }
    }

    /// Whether anyone has imported what `receipt` is for.
    pub fn has(&self, receipt: &Receipt) -> bool {
        let (fingerprint, _) = receipt.split_at(FINGERPRINT_LEN);
        self.all().iter().any(|old| old.starts_with(fingerprint))
    }

    /// Checks that `uid` may add `count` receipts.
    pub fn require_room(&self, uid: u32, count: usize) -> Result<()> {
        let is_own = |old: &&Receipt| old.ends_with(&uid.to_be_bytes());
        let own = self.all().iter().filter(is_own).count();
        let fits_user = uid == ROOT || own + count <= DELIVERIES_PER_USER;
        (fits_user && self.all().len() + count <= DELIVERIES)
            .then_some(())
            .ok_or(Fault::Quota)
    }

    /// Adds a receipt, which the next [`write`](Self::write) stores.
    pub fn add(&mut self, receipt: &Receipt) -> Result<()> {
        let mut receipts = zeroed(self.receipts.len() + receipt.len())?;
        let (earlier, last) = receipts.cut_mut(self.receipts.len())?;
        earlier.set(&self.receipts)?;
        last.set(receipt)?;
        self.receipts = receipts;
        Ok(())
    }

    pub fn write(
        &self,
        platform: &impl Platform,
        keyring: &mut Keyring,
        pending: Option<(Receipt, Name)>,
    ) -> Result<()> {
        let stored = Stored {
            sender: &self.pin.sender,
            receipts: &self.receipts,
            pending,
        };
        let succession = Succession {
            spare: &self.pin.spare,
            serials: self.pin.serials,
        };
        if succession == Succession::default() {
            keyring.store.write_single(platform, OBJECT, &stored)
        } else {
            (keyring.store).write_single(platform, OBJECT, &(stored, succession))
        }
    }

    fn all(&self) -> &[Receipt] {
        self.receipts.as_chunks().0
    }
}

/// The receipt for the wrapped file that has this `enc`, or for the item at `place` in it.
pub fn receipt(
    platform: &impl Platform,
    enc: &[u8],
    place: Option<u8>,
    uid: u32,
) -> Result<Receipt> {
    let digest = hash(platform, Hash::Sha256, &[enc, place.as_slice()])?;
    let mut receipt = [0; FINGERPRINT_LEN + 4];
    receipt[..FINGERPRINT_LEN].set(digest.at(..FINGERPRINT_LEN)?)?;
    receipt[FINGERPRINT_LEN..].copy_from_slice(&uid.to_be_bytes());
    Ok(receipt)
}

fn is_provisioned(platform: &impl Platform, keyring: &mut Keyring, name: Name) -> Result<bool> {
    let info = keyring.store.find(platform, name)?.map(keyring::info);
    Ok(info
        .transpose()?
        .is_some_and(|info| info.origin == Origin::Provisioned))
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;

    fn receipt(number: usize, uid: u32) -> Receipt {
        let bytes = [&(number as u128).to_be_bytes()[..], &uid.to_be_bytes()].concat();
        bytes.try_into().unwrap()
    }

    fn of(uid: u32, count: usize) -> Ledger {
        let receipts = (1..=count).flat_map(|number| receipt(number, uid));
        Ledger {
            pin: Pin::default(),
            receipts: Vec::from_iter(receipts).into(),
        }
    }

    #[test]
    fn a_wrapped_key_is_taken_once_whoever_brings_it() {
        assert!(of(1000, 1).has(&receipt(1, ROOT)));
        assert!(!of(1000, 1).has(&receipt(2, 1000)));
    }

    #[test]
    fn one_user_cannot_fill_the_ledger() {
        let nearly_full = of(1000, DELIVERIES_PER_USER - 1);
        assert_eq!(nearly_full.require_room(1000, 1), Ok(()));
        assert_eq!(nearly_full.require_room(1000, 2), Err(Fault::Quota));
        assert_eq!(nearly_full.require_room(1001, 2), Ok(()));
        let nearly_full = of(ROOT, DELIVERIES - 1);
        assert_eq!(nearly_full.require_room(ROOT, 1), Ok(()));
        assert_eq!(nearly_full.require_room(ROOT, 2), Err(Fault::Quota));
    }
}
