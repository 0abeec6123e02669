//! Commands of the keys TA that check who is calling, and so need a user or group login.

use serde::{Deserialize, Serialize};

use crate::marker::IdPrefix;
use crate::tags::Tags;
use crate::wire::Packed;
use crate::{KeyId, KeyInfo, KeyType, Name, Ownership, PrivateKey, PublicKey, Token, UseBits};

/// The name and rules of a key about to be stored.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct NewKey<'a> {
    #[serde(borrow)]
    pub name: Name<'a>,
    pub ownership: Ownership,
    /// Not empty, and within what fits the type.
    pub uses: UseBits,
    /// The [`Name`]s of existing AES keys that messages may be re-encrypted for. The record keeps
    /// their identifiers, so a later key of the same name is not a destination.
    #[serde(borrow)]
    pub destinations: Packed<'a>,
}

/// Generates and stores a key. It never replaces one.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct CreateKey<'a> {
    #[serde(borrow)]
    pub new: NewKey<'a>,
    pub key_type: KeyType,
    #[serde(borrow)]
    pub tags: Tags<'a>,
}

/// Stores a key, after checking that its halves agree. It never replaces one.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct ImportKey<'a> {
    #[serde(borrow)]
    pub new: NewKey<'a>,
    #[serde(borrow)]
    pub key: PrivateKey<'a>,
    #[serde(borrow)]
    pub tags: Tags<'a>,
}

/// The access check, which yields the key's token.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub enum OpenKey<'a> {
    ByName(#[serde(borrow)] Name<'a>),
    ById(IdPrefix),
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct OpenedKey<'a> {
    #[serde(borrow)]
    pub info: KeyInfo<'a>,
    #[serde(borrow)]
    pub public: Option<PublicKey<'a>>,
    pub token: Token,
}

/// Lists, as [`KeyInfo`]s in name order, the keys after `after` that this login may use.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct ListKeys<'a> {
    #[serde(borrow)]
    pub after: Option<Name<'a>>,
}

/// As many entries of a listing as fit in a reply.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Page<'a> {
    #[serde(borrow)]
    pub entries: Packed<'a>,
    pub more: bool,
}

/// Deletes a key, for its owner or root. Its tokens stop working.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct DeleteKey<'a>(#[serde(borrow)] pub Which<'a>);

/// The key that is to be changed.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Which<'a> {
    #[serde(borrow)]
    pub name: Name<'a>,
    /// With this, a later key of the same name is not found.
    pub id: Option<KeyId>,
}

impl<'a> From<Name<'a>> for Which<'a> {
    fn from(name: Name<'a>) -> Self {
        Which { name, id: None }
    }
}

/// Sets those of a key's tags that may change, for its owner or root.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct SetTags<'a> {
    #[serde(borrow)]
    pub key: Which<'a>,
    #[serde(borrow)]
    pub tags: Tags<'a>,
}

/// Does the same, and replaces the key's certificates with the input. That is DER certificates one
/// after another, the key's own first, or nothing.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct PutCertificates<'a> {
    #[serde(borrow)]
    pub key: Which<'a>,
    #[serde(borrow)]
    pub tags: Tags<'a>,
}

/// Replies with the length of a key's certificates, and writes them to the output if they fit. It
/// has no input, and needs no login.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct GetCertificates(pub Token);

/// Has the keys or vault TA read its store afresh, writing nothing. An unreadable store is a fault.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct CheckStore;

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct StoreReport {
    /// Readable keys or secrets, of all users.
    pub entries: u32,
    /// Storage objects that could not be read.
    pub damaged: u32,
}
