//! Takes a customer's keys and secrets off the device.

use teasel_descriptor::command::{LatestReset, OfferReset, PrepareReset, ResetState};

use crate::pool::Bulk;
use crate::{Fault, Login, Result, Ta, Tee};

/// The vault withdraws its offer if it restarts, or if another reset begins.
const ATTEMPTS: usize = 3;

impl Tee {
    /// Destroys every secret, the key of all sealed data, and every key that is not permanent.
    ///
    /// The device keeps its identity, its pinned senders and its memory of wrapped files. Root only.
    /// After a failure or a power cut, programs find either all of this done or none of it.
    pub fn reset(&self) -> Result<()> {
        let (root, none) = (Login::User, || Bulk::NONE);
        for _ in 0..ATTEMPTS {
            let offer = self.call_as(root, Ta::Vault, &OfferReset, none(), Ok)?;
            self.call_as(root, Ta::Keys, &PrepareReset(offer), none(), Ok)?;
            self.settle_reset()?;
            let latest = self.call_as(root, Ta::Keys, &LatestReset, none(), Ok)?;
            if matches!(latest, Some(ResetState::Committed(id)) if id == offer.id) {
                return Ok(());
            }
        }
        Err(Fault::ResetPending.into())
    }
}
