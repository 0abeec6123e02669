//! Commands of the vault TA. All need a user login, or a group login to get and list secrets.

use serde::{Deserialize, Serialize};

use super::{TaId, Tag};
use crate::{Name, Ownership};

/// Asks for a new [header](crate::sealed) that names the caller as owner.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct StartSeal;

/// A segment's place in its stream. Only the header's owner, or root, may name it.
///
/// The segment is the last exactly if it is shorter than a full one.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Segment<'a> {
    pub header: &'a [u8],
    pub index: u64,
}

/// Encrypts the input to the output.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct SealSegment<'a>(#[serde(borrow)] pub Segment<'a>);

/// Decrypts the input, and writes the output only if it is authentic.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct UnsealSegment<'a> {
    #[serde(borrow)]
    pub segment: Segment<'a>,
    pub tag: Tag,
}

/// Stores the input. The owner or root may replace a value.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct PutSecret<'a> {
    #[serde(borrow)]
    pub name: Name<'a>,
    /// `None` keeps an existing secret's, and gives a new one to the caller alone.
    pub ownership: Option<Ownership>,
    /// Whether the name must be free.
    pub only_new: bool,
}

/// Replies with the value's length, and writes the value to the output if it fits.
///
/// This command has output (parameter 3) without input.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct GetSecret<'a>(#[serde(borrow)] pub Name<'a>);

/// Deletes a secret, for its owner or root.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct DeleteSecret<'a>(#[serde(borrow)] pub Name<'a>);

/// Lists, as [`SecretInfo`]s in name order, the secrets after `after` that this login may read.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct ListSecrets<'a> {
    #[serde(borrow)]
    pub after: Option<Name<'a>>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct SecretInfo<'a> {
    #[serde(borrow)]
    pub name: Name<'a>,
    pub ownership: Ownership,
    pub len: u32,
    /// The TA that alone may read it.
    pub owner_ta: Option<TaId>,
}

/// Asks for a value that differs with the device key, and so says whose backup this device can read.
/// It needs no store. Root only.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct DeviceId;
