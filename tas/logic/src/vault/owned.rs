//! Secrets that belong to another TA.

use teasel_descriptor::command::{
    DeliverSecret, GetOwnedSecret, OwnedSecret, Provenance, PutOwnedSecret, TaId,
};
use teasel_descriptor::limits::{SECRET_LEN, TA_SECRET_MIN_LEN, TA_SECRETS};
use teasel_descriptor::tags::{Tag, Tags};
use teasel_descriptor::{Fault, Name, Origin, Ownership, Ta};

use super::Vault;
use super::secrets::check_quotas;
use crate::Result;
use crate::call::{Call, snapshot};
use crate::memory::{encoded, zeroed};
use crate::platform::Platform;
use crate::session::{Caller, ROOT};
use crate::store::Entry;

impl Vault {
    pub(super) fn put_owned_secret<P: Platform>(
        &mut self,
        platform: &P,
        caller: Caller,
        call: &Call,
    ) -> Result<()> {
        let PutOwnedSecret {
            name,
            ta,
            generate,
            only_new,
        } = call.request()?;
        caller.require_owner(ROOT)?;
        let input = call.input()?;
        let (origin, mut value) = match generate.map(|len| len as usize) {
            None => (Origin::Imported, snapshot::<P>(input, SECRET_LEN)?),
            Some(_) if !input.is_empty() => return Err(Fault::Malformed),
            Some(len @ TA_SECRET_MIN_LEN..=SECRET_LEN) => (Origin::Generated, zeroed(len)?),
            Some(..TA_SECRET_MIN_LEN) => return Err(Fault::Guessable),
            Some(_) => return Err(Fault::BadLength),
        };
        self.admit(platform, (name, ta), value.len(), !only_new)?;
        if origin == Origin::Generated {
            self.store.refresh_randomness(platform)?;
            platform.random(&mut value);
        }
        let provenance = Provenance {
            origin,
            sender: None,
        };
        self.keep(platform, (name, ta), Tag::Source(provenance, None), &value)
    }

    pub(super) fn deliver_secret<P: Platform>(
        &mut self,
        platform: &P,
        caller: Caller,
        call: &Call,
    ) -> Result<()> {
        caller.require_ta(Ta::Keys)?;
        let request: DeliverSecret = call.request()?;
        let (name, ta, value) = (request.name, request.ta, call.input()?);
        let provenance = Provenance {
            origin: Origin::Provisioned,
            sender: request.sender,
        };
        let source = Tag::Source(provenance, Some(request.file));
        // Comparing values instead would let root test its guesses.
        let old = self.store.find(platform, name)?;
        if old.is_some_and(|old| old.tags().has(source)) {
            return Ok(());
        }
        let value = snapshot::<P>(value, SECRET_LEN)?;
        self.admit(platform, (name, ta), value.len(), request.replace)?;
        if request.check_only {
            return Ok(());
        }
        self.keep(platform, (name, ta), source, &value)
    }

    pub(super) fn get_owned_secret<P: Platform>(
        &mut self,
        platform: &P,
        caller: Caller,
        call: &mut Call,
    ) -> Result<()> {
        let ta = caller.other_ta()?;
        let GetOwnedSecret(name) = call.request()?;
        let output = call.output()?;
        let secret = (self.store).fetch(platform, Fault::NotFound, |entry| entry.is_named(name))?;
        let tags = secret.entry.tags();
        if tags.owner_ta() != Some(ta) {
            return Err(Fault::Denied);
        }
        let provenance = tags.provenance().ok_or(Fault::StoreVersion)?;
        if let Some(room) = output.get(..secret.body.len()) {
            P::copy_out(&secret.body, room);
        }
        let len = secret.entry.body_len;
        call.reply::<GetOwnedSecret>(&OwnedSecret { len, provenance })
    }

    /// Checks that `ta` may have a secret of this name and length.
    fn admit(
        &mut self,
        platform: &impl Platform,
        (name, ta): (Name, TaId),
        len: usize,
        replace: bool,
    ) -> Result<()> {
        match self.store.find(platform, name)? {
            Some(old) if replace && old.tags().owner_ta() == Some(ta) => {}
            Some(_) => return Err(Fault::Exists),
            None if replace => {}
            // Unlike `find`, this does not call a name free that a damaged shard may hold.
            None => match self.store.fetch(platform, Fault::NotFound, |_| false) {
                Ok(_) | Err(Fault::NotFound) => {}
                Err(fault) => return Err(fault),
            },
        }
        let entries = self.store.entries(platform)?;
        let is_other = |entry: &&Entry<()>| is_owned(entry) && !entry.is_named(name);
        if entries.iter().filter(is_other).count() >= TA_SECRETS {
            return Err(Fault::Quota);
        }
        check_quotas(entries, name, ROOT, len)
    }

    fn keep(
        &mut self,
        platform: &impl Platform,
        (name, ta): (Name, TaId),
        source: Tag,
        value: &[u8],
    ) -> Result<()> {
        let tags = encoded(&(Tag::OwnerTa(ta), source))?;
        (self.store).put_tagged(platform, name, Ownership::ROOT, (), Tags(&tags), value)
    }
}

/// Refuses a secret that Linux may neither read, compare nor replace with one of its own.
pub fn require_unowned(entry: &Entry<()>) -> Result<()> {
    (!is_owned(entry)).then_some(()).ok_or(Fault::OwnedByTa)
}

fn is_owned(entry: &Entry<()>) -> bool {
    entry.tags().owner_ta().is_some()
}
