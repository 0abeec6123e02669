//! The commands that check who is calling.

use teasel_descriptor::command::{CheckStore, CreateKey, DeleteKey, ImportKey, ListKeys};
use teasel_descriptor::{Fault, KeyType, Origin, PrivateKey, wire};

use super::fleet::Ledger;
use super::keyring::Admission;
use super::{Keys, keyring, post_quantum, tags, validate};
use crate::call::Call;
use crate::memory::zeroed;
use crate::platform::Platform;
use crate::session::Caller;
use crate::{OwnedKey, Result};

impl<P: Platform> Keys<P> {
    pub(super) fn create_key(
        &mut self,
        platform: &P,
        caller: Caller,
        call: &mut Call,
    ) -> Result<()> {
        let request = call.plain_request()?;
        let admission = self.prepare_to_generate(platform, caller, request)?;
        let key = generate(platform, &request)?;
        call.reply::<CreateKey>(&self.keyring.insert(platform, &admission, key.parts()?)?)
    }

    /// Checks a request, and renews the random generator that its key is to come from.
    pub(super) fn prepare_to_generate<'a>(
        &mut self,
        platform: &P,
        caller: Caller,
        request: CreateKey<'a>,
    ) -> Result<Admission<'a>> {
        let (new, key_type) = ((request.new, request.tags), request.key_type);
        validate::check_type(key_type)?;
        tags::secret_len(request.tags, key_type)?;
        let admission =
            self.keyring
                .admit(platform, caller, new, key_type, (Origin::Generated, None))?;
        self.keyring.store.refresh_randomness(platform)?;
        Ok(admission)
    }

    pub(super) fn import_key(
        &mut self,
        platform: &P,
        caller: Caller,
        call: &mut Call,
    ) -> Result<()> {
        let ImportKey { new, key, tags } = call.plain_request()?;
        call.reply::<ImportKey>(&self.keyring.import(platform, caller, (new, tags), key)?)
    }

    pub(super) fn list_keys(
        &mut self,
        platform: &P,
        caller: Caller,
        call: &mut Call,
    ) -> Result<()> {
        let ListKeys { after } = call.plain_request()?;
        self.keyring
            .store
            .list::<ListKeys>(platform, caller, after, call, |entry, room| {
                wire::encode(&keyring::info(entry)?, room)
            })
    }

    pub(super) fn delete_key(&mut self, platform: &P, caller: Caller, call: &Call) -> Result<()> {
        let DeleteKey(which) = call.plain_request()?;
        let name = which.name;
        caller.uid()?;
        if let Some(entry) = self.keyring.store.find(platform, name)? {
            if !tags::is_meant(entry, which) {
                return Err(Fault::NotFound);
            }
            caller.require_owner(entry.ownership.owner)?;
            let id = entry.summary.id;
            self.symmetric.streams.close_for_key(id);
            self.lessor.end(|leased| *leased == id);
            self.keyring.openings.remove(&id);
            Ledger::prepare_to_delete(platform, &mut self.keyring, name)?;
        }
        self.keyring.store.remove(platform, name, |entry| {
            caller.require_owner(entry.ownership.owner)
        })?;
        self.unload_keys();
        Ok(())
    }

    pub(super) fn check_store(
        &mut self,
        platform: &P,
        caller: Caller,
        call: &mut Call,
    ) -> Result<()> {
        let CheckStore = call.plain_request()?;
        caller.require_login()?;
        call.reply::<CheckStore>(&self.keyring.store.check(platform)?)
    }
}

pub fn generate(platform: &impl Platform, request: &CreateKey) -> Result<OwnedKey> {
    let key_type = request.key_type;
    let random = || {
        zeroed(tags::secret_len(request.tags, key_type)?).map(|mut bytes| {
            platform.random(&mut bytes);
            bytes
        })
    };
    match key_type {
        KeyType::Aes(_) => OwnedKey::new(&PrivateKey::Aes(&random()?)),
        KeyType::Hmac => OwnedKey::new(&PrivateKey::Hmac(&random()?)),
        KeyType::MlDsa(_) | KeyType::MlKem(_) => post_quantum::generate(platform, key_type),
        KeyType::Rsa(_) | KeyType::Ec(_) | KeyType::Ed25519 | KeyType::X25519 => {
            platform.generate(key_type)
        }
    }
}
