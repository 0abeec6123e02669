//! Commands of the keys TA that check who is calling, and so need a user or group login.

use serde::{Deserialize, Serialize};

use crate::marker::IdPrefix;
use crate::wire::Packed;
use crate::{KeyInfo, KeyType, Name, Ownership, PrivateKey, PublicKey, Token, UseBits};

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
}

/// Stores a key, after checking that its halves agree. It never replaces one.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct ImportKey<'a> {
    #[serde(borrow)]
    pub new: NewKey<'a>,
    #[serde(borrow)]
    pub key: PrivateKey<'a>,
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
pub struct DeleteKey<'a>(#[serde(borrow)] pub Name<'a>);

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

/// Asks for the attestation key's PKCS#10 request, in DER. The key is made on first use.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Enrol;

/// Asks for a [statement](crate::fleet), in DER.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Attest<'a> {
    /// A stored key that has a public half, or `None` for the device's provisioning key.
    pub key: Option<Token>,
    pub nonce: &'a [u8],
}

/// From now on, accepts wrapped keys only from this uncompressed P-256 point. Root only, once.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct PinSender<'a>(pub &'a [u8]);

/// Imports a [wrapped key](crate::fleet), for root or for the owner that it names.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Provision<'a>(pub &'a [u8]);
