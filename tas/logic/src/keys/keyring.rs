//! Stored keys: their records, their tokens, and the rules for adding one.

use serde::{Deserialize, Serialize};
use teasel_descriptor::command::{NewKey, OpenKey, OpenedKey};
use teasel_descriptor::limits::{DESTINATIONS, TA_RSA_MIN_BITS};
use teasel_descriptor::tags::Tags;
use teasel_descriptor::{
    Fault, KeyId, KeyInfo, KeyType, Name, Origin, Ownership, PrivateKey, SecretRef, Token, UseBits,
    Uses, wire,
};

use super::openings::{Opening, Openings};
use super::quotas::Usage;
use super::{tags, tokens, validate};
use crate::Result;
use crate::call::Call;
use crate::memory::{Bytes, encoded, same, zeroed};
use crate::platform::Platform;
use crate::primitives::random;
use crate::session::Caller;
use crate::slices::Checked;
use crate::store::{Cached, Entry, Store};
use crate::symmetric::{Secret, Secrets, StoredAs, raw_for_aes, raw_for_digest};

/// Bytes of records kept in memory: about 60 RSA-2048 keys, or 280 P-256 keys.
const CACHE_LEN: usize = 96 * 1024;
const ID_LEN: usize = size_of::<KeyId>();

pub struct Keyring {
    pub store: Store<Summary>,
    pub openings: Openings,
}

/// What the index keeps of a key. Stored: see docs/internals/formats.md.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Summary {
    pub id: KeyId,
    key_type: KeyType,
    origin: Origin,
    uses: UseBits,
}

/// The rest of a key's record. Stored: see docs/internals/formats.md.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Body<'a> {
    pub proof: [u8; 32],
    #[serde(borrow)]
    pub key: PrivateKey<'a>,
    /// The identifiers of the keys that messages may be re-encrypted for, one after another.
    destinations: &'a [u8],
    /// The point of the sender that delivered a provisioned key, if it proved itself.
    pub sender: Option<&'a [u8]>,
}

pub struct StoredKey<'a> {
    pub info: KeyInfo<'a>,
    pub body: Body<'a>,
    /// As DER, one after another. They follow the body in the record.
    pub certificates: &'a [u8],
}

/// A key about to be stored, whose name and rules have been accepted.
pub struct Admission<'a> {
    new: NewKey<'a>,
    tags: Tags<'a>,
    origin: Origin,
    sender: Option<&'a [u8]>,
    destinations: Bytes,
}

impl Keyring {
    /// The key that `token` gives the right to, if it has all of `uses`.
    pub fn by_token(
        &mut self,
        platform: &impl Platform,
        token: &Token,
        uses: Uses,
    ) -> Result<StoredKey<'_>> {
        let key = self.by_id(platform, &token.id)?;
        tokens::check(key.body.proof, token)?;
        require_uses(key.info.key_type, key.info.uses, uses)?;
        Ok(key)
    }

    /// The key that has `id`. The caller checks access.
    pub fn by_id(&mut self, platform: &impl Platform, id: &KeyId) -> Result<StoredKey<'_>> {
        let is_it = |entry: &Entry<Summary>| entry.summary.id == *id;
        StoredKey::parse(self.store.fetch(platform, Fault::KeyGone, is_it)?)
    }

    /// Checks that `caller` may use a key, and replies with its token.
    pub fn open(
        &mut self,
        platform: &impl Platform,
        caller: Caller,
        call: &mut Call,
    ) -> Result<()> {
        let request = call.plain_request()?;
        caller.require_login()?;
        let is_it = |entry: &Entry<Summary>| match request {
            OpenKey::ByName(name) => entry.is_named(name),
            OpenKey::ById(prefix) => entry.summary.id.first_chunk() == Some(&prefix),
        };
        let indexed = match request {
            OpenKey::ByName(name) => self.store.find_indexed(name),
            OpenKey::ById(_) => self.store.indexed().iter().find(|entry| is_it(entry)),
        };
        if let Some(entry) = indexed
            && let Some(opening) = self.openings.get(&entry.summary.id)
        {
            return call.reply::<OpenKey>(&opened(info(entry)?, opening, caller)?);
        }
        let key = StoredKey::parse(self.store.fetch(platform, Fault::NotFound, is_it)?)?;
        let opening = key.body.opening();
        // Without it, the next opening is only slower.
        let _ = self.openings.keep(key.info.id, &opening);
        call.reply::<OpenKey>(&opened(key.info, opening, caller)?)
    }

    /// The key that `is_it` picks. The caller checks access.
    pub fn fetch(
        &mut self,
        platform: &impl Platform,
        is_it: impl Fn(&Entry<Summary>) -> bool,
    ) -> Result<StoredKey<'_>> {
        StoredKey::parse(self.store.fetch(platform, Fault::NotFound, is_it)?)
    }

    /// Checks all that can be known before the key itself, which may be slow to make.
    pub fn admit<'a>(
        &mut self,
        platform: &impl Platform,
        caller: Caller,
        (new, tags): (NewKey<'a>, Tags<'a>),
        key_type: KeyType,
        (origin, sender): (Origin, Option<&'a [u8]>),
    ) -> Result<Admission<'a>> {
        let owner = new.ownership.owner;
        caller.require_owner(owner)?;
        let uses = key_type.read_uses(new.uses)?;
        tags::check_new(tags, key_type)?;
        tags::check_rights(tags, caller, new.ownership)?;
        let is_weak = matches!(key_type, KeyType::Rsa(..TA_RSA_MIN_BITS));
        if is_weak && origin == Origin::Generated && tags.owner_ta().is_some() {
            return Err(Fault::Guessable);
        }
        if self.store.find(platform, new.name)?.is_some() {
            return Err(Fault::Exists);
        }
        Usage::of_key(tags).require_room(self.store.entries(platform)?, owner)?;

        let count = new.destinations.items::<Name>().count();
        if count > DESTINATIONS {
            return Err(Fault::TooLarge);
        }
        if count > 0 && !uses.contains(Uses::REENCRYPT) {
            return Err(Fault::BadUses);
        }
        let mut destinations = zeroed(count * ID_LEN)?;
        for (name, id) in new
            .destinations
            .items()
            .zip(destinations.chunks_mut(ID_LEN))
        {
            let name = name?;
            let StoredKey { info, body, .. } =
                match self.fetch(platform, |entry| entry.is_named(name)) {
                    Err(Fault::NotFound) => return Err(Fault::BadDestination),
                    found => found?,
                };
            // Linux could otherwise put a key of its own under the name that a sender chose.
            let is_trusted =
                origin != Origin::Provisioned || (sender.is_some() && body.sender == sender);
            if !matches!(info.key_type, KeyType::Aes(_)) || !is_trusted {
                return Err(Fault::BadDestination);
            }
            id.set(&info.id)?;
        }
        Ok(Admission {
            new,
            tags,
            origin,
            sender,
            destinations,
        })
    }

    /// Stores a key that was generated or fully checked. Nothing fails once it is written, since a
    /// retry would find the name taken.
    pub fn insert<'a>(
        &mut self,
        platform: &impl Platform,
        admission: &Admission<'a>,
        key: PrivateKey<'a>,
    ) -> Result<OpenedKey<'a>> {
        let Admission {
            new,
            tags,
            origin,
            sender,
            ref destinations,
        } = *admission;
        if let (PrivateKey::Hmac(secret), Some(len)) = (key, tags.secret_len())
            && secret.len() != len
        {
            return Err(Fault::BadLength);
        }
        self.store.refresh_randomness(platform)?;
        let summary = Summary {
            id: random(platform),
            key_type: key.key_type(),
            origin,
            uses: new.uses,
        };
        let proof = random(platform);
        let body = Body {
            proof,
            key,
            destinations,
            sender,
        };
        let encoded = encoded(&body)?;
        (self.store).put_tagged(platform, new.name, new.ownership, summary, tags, &encoded)?;
        let _ = self.openings.keep(summary.id, &body.opening());
        let info = summary.describe(new.name, new.ownership, tags);
        Ok(OpenedKey {
            info,
            public: key.public_half(),
            token: tokens::for_linux(&info, proof, None),
        })
    }

    /// Checks and stores a key that came from outside.
    pub fn import<'a>(
        &mut self,
        platform: &impl Platform,
        caller: Caller,
        new: (NewKey<'a>, Tags<'a>),
        key: PrivateKey<'a>,
    ) -> Result<OpenedKey<'a>> {
        let provenance = (Origin::Imported, None);
        let key = validate::normalised(key);
        validate::check_private(&key)?;
        let admission = self.admit(platform, caller, new, key.key_type(), provenance)?;
        validate::check_halves(platform, &key)?;
        self.insert(platform, &admission, key)
    }
}

impl Default for Keyring {
    fn default() -> Self {
        Keyring {
            store: Store::new(CACHE_LEN),
            openings: Openings::default(),
        }
    }
}

impl Secrets for Keyring {
    fn for_digest<'a>(
        &'a mut self,
        platform: &impl Platform,
        key: Option<SecretRef<'a>>,
    ) -> Result<Option<Secret<'a>>> {
        let Some(SecretRef::Stored(token)) = key else {
            return raw_for_digest(key);
        };
        let key = self.by_token(platform, &token, Uses::SIGN)?;
        let PrivateKey::Hmac(bytes) = key.body.key else {
            return Err(Fault::WrongKeyType);
        };
        Ok(Some(key.secret(&token, bytes)))
    }

    fn for_aes<'a>(
        &'a mut self,
        platform: &impl Platform,
        key: SecretRef<'a>,
    ) -> Result<Secret<'a>> {
        let SecretRef::Stored(token) = key else {
            return raw_for_aes(key);
        };
        let key = self.by_token(platform, &token, Uses::ENCRYPT | Uses::DECRYPT)?;
        Ok(key.secret(&token, key.aes()?))
    }
}

impl<'a> StoredKey<'a> {
    pub fn aes(&self) -> Result<&'a [u8]> {
        let PrivateKey::Aes(bytes) = self.body.key else {
            return Err(Fault::WrongKeyType);
        };
        Ok(bytes)
    }

    pub fn has_destination(&self, id: &KeyId) -> bool {
        self.body
            .destinations
            .chunks(ID_LEN)
            .any(|allowed| allowed == id)
    }

    fn parse(record: &'a Cached<Summary>) -> Result<Self> {
        let (_, certificates_len) = record.entry.tags().certificates();
        let body_len = record.body.len().saturating_sub(certificates_len);
        let (body, certificates) = record.body.cut(body_len)?;
        Ok(StoredKey {
            info: info(&record.entry)?,
            body: wire::decode(body).map_err(|_| Fault::StoreVersion)?,
            certificates,
        })
    }

    fn secret(&self, token: &Token, bytes: &'a [u8]) -> Secret<'a> {
        let Ownership { owner, group } = self.info.ownership;
        let group = group.filter(|_| !same(&self.body.proof, &token.proof));
        Secret {
            bytes,
            stored: Some(StoredAs {
                id: self.info.id,
                account: group.map_or(Caller::User(owner), Caller::Group),
            }),
        }
    }
}

impl<'a> Body<'a> {
    fn opening(&self) -> Opening<'a> {
        Opening {
            proof: self.proof,
            public: self.key.public_half(),
        }
    }
}

impl Summary {
    pub fn of(info: &KeyInfo) -> Summary {
        Summary {
            id: info.id,
            key_type: info.key_type,
            origin: info.origin,
            uses: info.uses,
        }
    }

    fn describe<'a>(self, name: Name<'a>, ownership: Ownership, tags: Tags<'a>) -> KeyInfo<'a> {
        KeyInfo {
            name,
            id: self.id,
            key_type: self.key_type,
            origin: self.origin,
            ownership,
            uses: self.uses,
            tags,
        }
    }
}

pub fn info(entry: &Entry<Summary>) -> Result<KeyInfo<'_>> {
    Ok(entry
        .summary
        .describe(entry.name()?, entry.ownership, entry.tags()))
}

/// The uses that a key is `allowed`, if all that are `wanted` are among them.
pub fn require_uses(key_type: KeyType, allowed: UseBits, wanted: Uses) -> Result<Uses> {
    // A use that no key of this type can have is the caller's slip, not a matter of policy.
    if !key_type.uses().contains(wanted) {
        return Err(Fault::WrongKeyType);
    }
    Some(allowed.of(key_type))
        .filter(|allowed| allowed.contains(wanted))
        .ok_or(Fault::UseDenied)
}

/// What `caller` is told of a key, if it passes the access check.
fn opened<'a>(info: KeyInfo<'a>, opening: Opening<'a>, caller: Caller) -> Result<OpenedKey<'a>> {
    caller.require_access(info.ownership)?;

    Ok(OpenedKey {
        info,
        public: opening.public,
        token: tokens::for_linux(&info, opening.proof, Some(caller)),
    })
}
