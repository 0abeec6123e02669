use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use teasel_descriptor::command::{self, NewKey, OpenKey, OpenedKey};
use teasel_descriptor::tags::{Part, Tag};
use teasel_descriptor::wire::{self, Packed};
use teasel_descriptor::{Name, Token, UseBits};

use super::tags::{TagList, with_key};
use crate::marker::IdPrefix;
use crate::ops::login::{self, Listed};
use crate::os;
use crate::pool::Bulk;
use crate::{
    Error, Fault, KeyId, KeyParts, KeyType, Login, Origin, Ownership, PrivateKey, PublicKey,
    Result, Ta, Tee, Uses, limits,
};

/// An opened key that lives in the TEE. It dereferences to a [`PrivateKey`].
///
/// Like a loaded key file, it keeps working after fork, after dropping privileges and after the
/// TA restarts. It never comes to stand for another key, even one of the same name.
#[derive(Clone)]
pub struct StoredKey {
    key: PrivateKey,
    info: Arc<KeyInfo>,
}

/// What the store says of a key.
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct KeyInfo {
    /// Unique on the device.
    pub name: String,
    /// Random, and never given to another key.
    pub id: KeyId,
    /// The algorithm and size.
    pub key_type: KeyType,
    /// How it came into the TEE.
    pub origin: Origin,
    /// Who may open it.
    pub ownership: Ownership,
    /// What it may do.
    pub uses: Uses,
    /// Whether a [reset](Tee::reset) keeps it.
    pub permanent: bool,
    /// The UUID of the TA that alone can use it. [`Tag::OwnerTa`] among a new key's tags makes it so.
    pub owner_ta: Option<u128>,
    /// How many [certificates](StoredKey::certificates) are stored with it.
    pub certificates: usize,
    /// Its label in PKCS#11, if one was chosen.
    pub label: Option<String>,
    /// Its identifier in PKCS#11, if one was chosen.
    pub object_id: Option<Vec<u8>>,
    /// All that its record says besides.
    pub tags: TagList,
}

/// Who may use a new key, and for what. These rules never change afterwards.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Rules {
    /// The owner's uid; by default the caller's. Only root names another.
    pub owner: Option<u32>,
    /// A gid whose members may use the key too.
    pub group: Option<u32>,
    /// By default, all that fit the type.
    pub uses: Option<Uses>,
    /// The AES keys that this one may [re-encrypt](StoredKey::reencrypt_message) for.
    pub destinations: Vec<String>,
    /// The tags that it starts with. Some of them [may change](StoredKey::set_tags).
    pub tags: TagList,
}

/// The name in a `teasel:NAME` URI.
///
/// ```
/// assert_eq!(gp_transport::key_name("teasel:gateway"), Some("gateway"));
/// assert_eq!(gp_transport::key_name("gateway.pem"), None);
/// ```
pub fn key_name(uri: &str) -> Option<&str> {
    let (scheme, name) = uri.split_once(':')?;
    scheme.eq_ignore_ascii_case("teasel").then_some(name)
}

impl Tee {
    /// Generates a key in the TEE and stores it, whole or not at all. It never replaces one.
    pub fn create_key(&self, name: &str, key_type: KeyType, rules: &Rules) -> Result<StoredKey> {
        rules.describe(name, key_type, |new| {
            let tags = rules.tags.get();
            let request = command::CreateKey {
                new,
                key_type,
                tags,
            };
            if matches!(key_type, KeyType::Rsa(_)) {
                self.generate(Login::User, &request, |opened| self.stored_key(opened))
            } else {
                self.call_for_key(Login::User, &request)
            }
        })
    }

    /// Stores a key that was made elsewhere, whole or not at all. It never replaces one.
    pub fn import_key(&self, name: &str, key: KeyParts<'_>, rules: &Rules) -> Result<StoredKey> {
        rules.describe(name, key.key_type(), |new| {
            let tags = rules.tags.get();
            self.call_for_key(Login::User, &command::ImportKey { new, key, tags })
        })
    }

    /// Opens a key as its owner, a member of its group, or root. This is the access check.
    pub fn open_key(&self, name: &str) -> Result<StoredKey> {
        let opened = Name::new(name).map_err(Error::from).and_then(|name| {
            login::first_allowed(|login| self.call_for_key(login, &OpenKey::ByName(name)))
        });
        opened.map_err(|error| error.about("key", name))
    }

    /// Opens a key by the [start of its identifier](crate::marker::id_prefix), as key files do.
    pub fn open_key_by_id(&self, id: &IdPrefix) -> Result<StoredKey> {
        login::first_allowed(|login| self.call_for_key(login, &OpenKey::ById(*id))).map_err(
            |error| {
                let hex: String = id.iter().map(|byte| format!("{byte:02x}")).collect();
                error.about("key with id", &hex)
            },
        )
    }

    /// The keys that the caller may open, in name order.
    pub fn list_keys(&self) -> Result<Vec<KeyInfo>> {
        login::list_all(|login, after| {
            let request = command::ListKeys { after };
            self.call_as(login, Ta::Keys, &request, Bulk::NONE, |page| {
                let keys = page
                    .entries
                    .items()
                    .map(|item| item.map(KeyInfo::from_wire));
                Listed::new(page, keys.map(|key| key.map(|key| (key.name.clone(), key))))
            })
        })
    }

    /// Destroys a key for good, as its owner or root.
    pub fn delete_key(&self, name: &str) -> Result<()> {
        self.delete_which(name, None)
    }

    fn delete_which(&self, name: &str, id: Option<KeyId>) -> Result<()> {
        with_key(name, id, |which| {
            let request = command::DeleteKey(which);
            self.call_as(Login::User, Ta::Keys, &request, Bulk::NONE, Ok)
        })
    }

    fn call_for_key<C>(&self, login: Login, request: &C) -> Result<StoredKey>
    where
        C: for<'r> command::Command<Reply<'r> = OpenedKey<'r>>,
    {
        self.call_as(login, Ta::Keys, request, Bulk::NONE, |opened| {
            self.stored_key(opened)
        })
    }

    fn stored_key(&self, opened: OpenedKey<'_>) -> Result<StoredKey> {
        let public = opened.public.map(PublicKey::from_parts).transpose()?;
        Ok(StoredKey {
            key: PrivateKey::stored(self, opened.info.name.as_str(), opened.token, public),
            info: Arc::new(KeyInfo::from_wire(opened.info)),
        })
    }
}

impl StoredKey {
    /// The key's record.
    pub fn info(&self) -> &KeyInfo {
        &self.info
    }

    /// Destroys this key for good, as its owner or root, and never a later one of its name.
    pub fn delete(&self) -> Result<()> {
        self.tee().delete_which(&self.info.name, Some(self.info.id))
    }

    pub(crate) fn token(&self) -> Token {
        self.key.token().expect("a stored key is made from a token")
    }
}

impl Deref for StoredKey {
    type Target = PrivateKey;

    fn deref(&self) -> &PrivateKey {
        &self.key
    }
}

impl From<&StoredKey> for PrivateKey {
    fn from(key: &StoredKey) -> PrivateKey {
        key.key.clone()
    }
}

impl fmt::Debug for StoredKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("StoredKey").field(&self.info).finish()
    }
}

impl KeyInfo {
    pub(crate) fn from_wire(info: teasel_descriptor::KeyInfo<'_>) -> KeyInfo {
        KeyInfo {
            name: info.name.as_str().into(),
            id: info.id,
            key_type: info.key_type,
            origin: info.origin,
            ownership: info.ownership,
            uses: info.uses.of(info.key_type),
            permanent: info.tags.has(Tag::Permanent),
            owner_ta: info.tags.owner_ta().map(u128::from_be_bytes),
            certificates: info.tags.certificates().0,
            label: info.tags.label(Part::Key).map(String::from),
            object_id: info.tags.object_id(Part::Key).map(Vec::from),
            tags: TagList(info.tags.0.to_vec()),
        }
    }
}

impl Rules {
    /// Hands `then` these rules in their wire form; a failure names the key.
    fn describe<T>(
        &self,
        name: &str,
        key_type: KeyType,
        then: impl FnOnce(NewKey<'_>) -> Result<T>,
    ) -> Result<T> {
        let outcome = self.packed_destinations().and_then(|destinations| {
            then(NewKey {
                name: Name::new(name)?,
                ownership: Ownership {
                    owner: self.owner.unwrap_or_else(os::effective_uid),
                    group: self.group,
                },
                uses: UseBits::new(self.uses.unwrap_or(key_type.uses()), key_type),
                destinations: Packed(&destinations),
            })
        });
        outcome.map_err(|error| error.about("key", name))
    }

    fn packed_destinations(&self) -> Result<Vec<u8>> {
        if self.destinations.len() > limits::DESTINATIONS {
            return Err(Fault::TooLarge.into());
        }
        let mut packed = Vec::new();
        for name in &self.destinations {
            let mut encoded = [0; limits::NAME_LEN + 1];
            let len = wire::encode(&Name::new(name)?, &mut encoded)?;
            packed.extend_from_slice(&encoded[..len]);
        }
        Ok(packed)
    }
}
