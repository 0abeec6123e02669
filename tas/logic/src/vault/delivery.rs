//! Secrets from a wrapped file, which the keys TA has opened.

use teasel_descriptor::Fault;
use teasel_descriptor::command::{AcceptSecrets, RelayKey};
use teasel_descriptor::fleet::{Owner, SecretItem};
use teasel_descriptor::limits::{DELIVERY_ITEMS, SECRET_LEN, WRAPPED_LEN};
use teasel_descriptor::wire::Packed;

use super::Vault;
use super::owned::require_unowned;
use super::secrets::check_quotas;
use crate::Result;
use crate::call::{Call, snapshot};
use crate::memory::same;
use crate::platform::Platform;
use crate::relay::End;
use crate::session::Caller;

impl Vault {
    pub(super) fn relay_key(
        &mut self,
        platform: &impl Platform,
        caller: Caller,
        call: &mut Call,
    ) -> Result<()> {
        let RelayKey = call.plain_request()?;
        caller.uid()?;
        let end = match &mut self.relay {
            Some(end) => end,
            none => none.insert(End::new(platform)?),
        };
        call.reply::<RelayKey>(&end.public()?)
    }

    pub(super) fn accept_secrets<P: Platform>(
        &mut self,
        platform: &P,
        caller: Caller,
        call: &Call,
    ) -> Result<()> {
        let AcceptSecrets(relay) = call.request()?;
        caller.uid()?;
        let mut message = snapshot::<P>(call.input()?, WRAPPED_LEN)?;
        let end = self.relay.as_ref().ok_or(Fault::NotAuthentic)?;
        end.open(platform, &relay, &mut message)?;

        let secrets = || Packed(&message).items::<SecretItem>();
        if secrets().count() > DELIVERY_ITEMS {
            return Err(Fault::TooLarge);
        }
        for secret in secrets() {
            self.is_wanted(platform, caller, &secret?)?;
        }
        for secret in secrets() {
            let secret = secret?;
            let ownership = secret.owner.ownership();
            if self.is_wanted(platform, caller, &secret)? {
                (self.store).put(platform, secret.name, ownership, (), secret.value)?;
            }
        }
        Ok(())
    }

    /// Checks that `secret` may be stored, and says whether it has yet to be.
    fn is_wanted(
        &mut self,
        platform: &impl Platform,
        caller: Caller,
        secret: &SecretItem,
    ) -> Result<bool> {
        // A TA's secrets never come this way, where Linux could have written them.
        let (name, Owner::User(ownership)) = (secret.name, secret.owner) else {
            return Err(Fault::Malformed);
        };
        caller.require_owner(ownership.owner)?;
        if secret.value.len() > SECRET_LEN {
            return Err(Fault::TooLarge);
        }
        match (self.store).fetch(platform, Fault::NotFound, |entry| entry.is_named(name)) {
            Ok(old) => {
                // First, so that only those who may read the old value learn whether it is the same.
                caller.require_owner(old.entry.ownership.owner)?;
                require_unowned(&old.entry)?;
                if old.entry.ownership == ownership && same(&old.body, secret.value) {
                    return Ok(false);
                }
                if !secret.replace {
                    return Err(Fault::Exists);
                }
            }
            Err(Fault::NotFound) => {}
            // The name may be in a damaged shard, which matters only if its value must stay.
            Err(Fault::StoreDamaged) if secret.replace => {
                if let Some(old) = self.store.find(platform, name)? {
                    caller.require_owner(old.ownership.owner)?;
                    require_unowned(old)?;
                }
            }
            Err(fault) => return Err(fault),
        }
        let entries = self.store.entries(platform)?;
        check_quotas(entries, name, ownership.owner, secret.value.len()).map(|()| true)
    }
}
