//! The key-value store.

use teasel_descriptor::command::{DeleteSecret, GetSecret, ListSecrets, PutSecret, SecretInfo};
use teasel_descriptor::limits::{
    SECRET_BYTES, SECRET_BYTES_PER_OWNER, SECRET_LEN, SECRETS, SECRETS_PER_OWNER,
};
use teasel_descriptor::{Fault, Name, Ownership, wire};

use super::Vault;
use super::owned::require_unowned;
use crate::Result;
use crate::call::{Call, snapshot};
use crate::platform::Platform;
use crate::session::{Caller, ROOT};
use crate::store::Entry;

impl Vault {
    pub(super) fn put_secret<P: Platform>(
        &mut self,
        platform: &P,
        caller: Caller,
        call: &Call,
    ) -> Result<()> {
        let PutSecret {
            name,
            ownership,
            only_new,
        } = call.request()?;
        let callers_own = Ownership {
            owner: caller.uid()?,
            group: None,
        };
        let value = snapshot::<P>(call.input()?, SECRET_LEN)?;
        if only_new {
            // Unlike `find`, this does not call a name free that a damaged shard may hold.
            match self
                .store
                .fetch(platform, Fault::NotFound, |entry| entry.is_named(name))
            {
                Ok(_) => return Err(Fault::Exists),
                Err(Fault::NotFound) => {}
                Err(fault) => return Err(fault),
            }
        }
        let old = self.store.find(platform, name)?;
        let current = old.map_or(callers_own, |old| old.ownership);
        caller.require_owner(current.owner)?;
        old.map(require_unowned).transpose()?;
        // Whoever took the name first would otherwise be handed root's secret.
        if ownership.is_none() && current.owner != callers_own.owner {
            return Err(Fault::Exists);
        }
        let ownership = ownership.unwrap_or(current);
        caller.require_owner(ownership.owner)?;
        check_quotas(
            self.store.entries(platform)?,
            name,
            ownership.owner,
            value.len(),
        )?;
        self.store.put(platform, name, ownership, (), &value)
    }

    pub(super) fn get_secret<P: Platform>(
        &mut self,
        platform: &P,
        caller: Caller,
        call: &mut Call,
    ) -> Result<()> {
        let GetSecret(name) = call.request()?;
        let output = call.output()?;
        caller.require_login()?;
        let secret = self
            .store
            .fetch(platform, Fault::NotFound, |entry| entry.is_named(name))?;
        caller.require_access(secret.entry.ownership)?;
        require_unowned(&secret.entry)?;
        if let Some(room) = output.get(..secret.body.len()) {
            P::copy_out(&secret.body, room);
        }
        call.reply::<GetSecret>(&secret.entry.body_len)
    }

    pub(super) fn delete_secret(
        &mut self,
        platform: &impl Platform,
        caller: Caller,
        call: &Call,
    ) -> Result<()> {
        let DeleteSecret(name) = call.plain_request()?;
        caller.uid()?;
        self.store.remove(platform, name, |entry| {
            caller.require_owner(entry.ownership.owner)
        })
    }

    pub(super) fn list_secrets(
        &mut self,
        platform: &impl Platform,
        caller: Caller,
        call: &mut Call,
    ) -> Result<()> {
        let ListSecrets { after } = call.plain_request()?;
        self.store
            .list::<ListSecrets>(platform, caller, after, call, |entry, room| {
                wire::encode(
                    &SecretInfo {
                        name: entry.name()?,
                        ownership: entry.ownership,
                        len: entry.body_len,
                        owner_ta: entry.tags().owner_ta(),
                    },
                    room,
                )
            })
    }
}

/// Checks that `owner` may keep `len` bytes under `name`, in place of whatever is there.
pub fn check_quotas(entries: &[Entry<()>], name: Name, owner: u32, len: usize) -> Result<()> {
    let fits = |whose: Option<u32>, most_secrets: usize, most_bytes: usize| {
        let others = entries.iter().filter(|entry| !entry.is_named(name));
        let counted =
            others.filter(|entry| whose.is_none_or(|owner| entry.ownership.owner == owner));
        let (secrets, bytes) = counted.fold((1, len), |(secrets, bytes), entry| {
            (secrets + 1, bytes + entry.body_len as usize)
        });
        secrets <= most_secrets && bytes <= most_bytes
    };
    let fits_owner = owner == ROOT || fits(Some(owner), SECRETS_PER_OWNER, SECRET_BYTES_PER_OWNER);
    if fits_owner && fits(None, SECRETS, SECRET_BYTES) {
        Ok(())
    } else {
        Err(Fault::Quota)
    }
}
