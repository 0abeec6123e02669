//! The pinned sender, and a receipt for every wrapped key ever imported.
//!
//! The ledger and a key cannot be written together. So the receipt goes first, as pending, and
//! counts only if the key then exists: after a power cut the key is there and cannot be replayed,
//! or is absent and can be delivered again.

use serde::{Deserialize, Serialize};
use teasel_descriptor::limits::{DELIVERIES, DELIVERIES_PER_USER};
use teasel_descriptor::{Fault, Hash, Name, Origin};

use super::identity::Identity;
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

/// The start of the SHA-256 of a wrapped key's `enc`, then the importer's uid, big-endian.
type Receipt = [u8; FINGERPRINT_LEN + 4];

#[derive(Default)]
pub struct Ledger {
    /// Empty until the device is pinned.
    pub sender: Bytes,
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
        let stored: Stored = value.decode()?;
        let arrived: &[u8] = match &stored.pending {
            Some((receipt, name)) if is_provisioned(platform, keyring, *name)? => receipt,
            _ => &[],
        };
        let mut receipts = zeroed(stored.receipts.len() + arrived.len())?;
        let (earlier, last) = receipts.cut_mut(stored.receipts.len())?;
        earlier.set(stored.receipts)?;
        last.set(arrived)?;
        Ok(Ledger {
            sender: copied(stored.sender)?,
            receipts,
        })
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
        match Ledger::read(platform, keyring) {
            // Without its ledger the device takes no wrapped key at all, so none can be replayed.
            Err(Fault::StoreDamaged) => Ok(()),
            ledger => ledger?.write(platform, keyring, None),
        }
    }

    /// The receipt for a wrapped key that has not been imported before, if there is room for it.
    pub fn new_receipt(&self, platform: &impl Platform, enc: &[u8], uid: u32) -> Result<Receipt> {
        let digest = hash(platform, Hash::Sha256, &[enc])?;
        let mut receipt = [0; size_of::<Receipt>()];
        receipt[..FINGERPRINT_LEN].set(digest.at(..FINGERPRINT_LEN)?)?;
        receipt[FINGERPRINT_LEN..].copy_from_slice(&uid.to_be_bytes());
        check_new(self.receipts.as_chunks().0, &receipt).map(|()| receipt)
    }

    pub fn write(
        &self,
        platform: &impl Platform,
        keyring: &mut Keyring,
        pending: Option<(Receipt, Name)>,
    ) -> Result<()> {
        let stored = Stored {
            sender: &self.sender,
            receipts: &self.receipts,
            pending,
        };
        keyring.store.write_single(platform, OBJECT, &stored)
    }
}

fn check_new(earlier: &[Receipt], new: &Receipt) -> Result<()> {
    let (fingerprint, importer) = new.split_at(FINGERPRINT_LEN);
    if earlier.iter().any(|old| old.starts_with(fingerprint)) {
        return Err(Fault::Replayed);
    }
    let own = earlier.iter().filter(|old| old.ends_with(importer)).count();
    let is_root = importer == ROOT.to_be_bytes();
    if earlier.len() >= DELIVERIES || (!is_root && own >= DELIVERIES_PER_USER) {
        return Err(Fault::Quota);
    }
    Ok(())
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

    #[test]
    fn a_wrapped_key_is_taken_once_whoever_brings_it() {
        let earlier = [receipt(1, 1000)];
        assert_eq!(check_new(&earlier, &receipt(1, ROOT)), Err(Fault::Replayed));
        assert_eq!(check_new(&earlier, &receipt(2, 1000)), Ok(()));
    }

    #[test]
    fn one_user_cannot_fill_the_ledger() {
        let of = |uid, count| Vec::from_iter((1..=count).map(|number| receipt(number, uid)));
        let full = of(1000, DELIVERIES_PER_USER);
        assert_eq!(check_new(&full[1..], &receipt(0, 1000)), Ok(()));
        assert_eq!(check_new(&full, &receipt(0, 1000)), Err(Fault::Quota));
        assert_eq!(check_new(&full, &receipt(0, 1001)), Ok(()));
        let full = of(ROOT, DELIVERIES);
        assert_eq!(check_new(&full[1..], &receipt(0, ROOT)), Ok(()));
        assert_eq!(check_new(&full, &receipt(0, ROOT)), Err(Fault::Quota));
    }
}
