//! The commands that the keys TA takes from the worker TA alone.
//!
//! OP-TEE names the calling TA itself, and refuses that kind of login to Linux.

use teasel_descriptor::command::{AdmitKey, CreateKey, LeaseKey, LeasedKey, StoreKey};
use teasel_descriptor::{Fault, Ta, Uses};

use super::Keys;
use crate::Result;
use crate::call::Call;
use crate::platform::Platform;
use crate::session::Caller;

impl<P: Platform> Keys<P> {
    pub(super) fn lease_key(
        &mut self,
        platform: &P,
        caller: Caller,
        call: &mut Call,
    ) -> Result<()> {
        caller.require_ta(Ta::Worker)?;
        let LeaseKey(token) = call.plain_request()?;
        let stored = self.keyring.by_token(platform, &token, Uses::NONE)?;
        let (key, uses) = (stored.body.key, stored.info.uses);
        key.public_half().ok_or(Fault::WrongKeyType)?;
        self.loaded.drivers.check(platform, &key)?;
        self.lessor.list.connect(platform, call.cache_only)?;
        self.lessor.start(token.id);
        call.reply::<LeaseKey>(&LeasedKey { key, uses })
    }

    pub(super) fn admit_key(&mut self, platform: &P, caller: Caller, call: &Call) -> Result<()> {
        caller.require_ta(Ta::Worker)?;
        let AdmitKey { uid, request } = call.plain_request()?;
        self.prepare_to_generate(platform, Caller::User(uid), request)
            .map(drop)
    }

    pub(super) fn store_key(
        &mut self,
        platform: &P,
        caller: Caller,
        call: &mut Call,
    ) -> Result<()> {
        caller.require_ta(Ta::Worker)?;
        let StoreKey {
            uid,
            new,
            key,
            tags,
        } = call.plain_request()?;
        // The name may have been taken, or the quota used up, while the key was generated.
        let key_type = key.key_type();
        let request = CreateKey {
            new,
            key_type,
            tags,
        };
        let admission = self.prepare_to_generate(platform, Caller::User(uid), request)?;
        call.reply::<StoreKey>(&self.keyring.insert(platform, &admission, key)?)
    }
}
