//! Keys that belong to another TA, and the way of its secrets to the vault.

use teasel_descriptor::command::{DeliverSecret, OpenOwnedKey, OpenedKey, OpenedOwnedKey};
use teasel_descriptor::{Fault, Ta, Token};

use super::keyring::Keyring;
use crate::Result;
use crate::call::Call;
use crate::peer::Peer;
use crate::platform::Platform;
use crate::session::Caller;

impl Keyring {
    pub(super) fn open_owned(
        &mut self,
        platform: &impl Platform,
        caller: Caller,
        call: &mut Call,
    ) -> Result<()> {
        let ta = caller.other_ta()?;
        let OpenOwnedKey(name) = call.plain_request()?;
        let stored = self.fetch(platform, |entry| entry.is_named(name))?;
        let (info, body) = (stored.info, stored.body);
        if info.tags.owner_ta() != Some(ta) {
            return Err(Fault::Denied);
        }
        let key = OpenedKey {
            info,
            public: body.key.public_half(),
            token: Token {
                id: info.id,
                proof: body.proof,
            },
        };
        let sender = body.sender;
        call.reply::<OpenOwnedKey>(&OpenedOwnedKey { key, sender })
    }
}

/// Hands a TA's secret straight to the vault. Linux could read what went by way of the relay.
///
/// Vendor firmware allows this call too. There the two TAs share one lock, which the keys TA holds
/// already, so it never waits for the vault, and gives up its page tables as the vault starts.
pub fn deliver_secret<P: Platform>(
    platform: &P,
    request: &DeliverSecret,
    value: &[u8],
) -> Result<()> {
    let mut vault = Peer::<P>::new(Ta::Vault);
    let outcome =
        (vault.connect(platform, false)).and_then(|()| vault.call_with(request, value, false));
    outcome.map(drop).map_err(|fault| {
        if fault == Fault::Unreachable {
            Fault::VaultUnreachable
        } else {
            fault
        }
    })
}
