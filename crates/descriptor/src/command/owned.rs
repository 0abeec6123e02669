//! Keys and secrets that belong to a TA other than Teasel's, which the TEE names by its UUID.
//!
//! Root stores, lists and deletes them, so it can put its own in their place. That is why the TA
//! is always told where one came from.

use serde::{Deserialize, Serialize};

use super::OpenedKey;
use crate::{Name, Origin};

/// A TA's UUID, in the order in which it is written.
pub type TaId = [u8; 16];

/// Where a key or secret came from.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub struct Provenance<'a> {
    pub origin: Origin,
    /// The uncompressed P-256 point of the sender that signed its wrapped file.
    pub sender: Option<&'a [u8]>,
}

/// Root stores a secret for `ta`. It replaces only a secret of that same TA.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct PutOwnedSecret<'a> {
    #[serde(borrow)]
    pub name: Name<'a>,
    pub ta: TaId,
    /// Has the vault draw this many random bytes. Otherwise the value is the input.
    pub generate: Option<u32>,
    /// Whether the name must be free.
    pub only_new: bool,
}

/// The keys TA has the vault store the input, which came in a wrapped file. It is refused to Linux.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct DeliverSecret<'a> {
    #[serde(borrow)]
    pub name: Name<'a>,
    pub ta: TaId,
    pub sender: Option<&'a [u8]>,
    /// Tells the file from every other, so that a delivery which was cut short can be repeated.
    pub file: [u8; 16],
    pub replace: bool,
    /// Whether to store nothing, and only say if it could be stored.
    pub check_only: bool,
}

/// A TA reads a secret of its own. The value goes to the output (parameter 3) if it fits.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct GetOwnedSecret<'a>(#[serde(borrow)] pub Name<'a>);

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct OwnedSecret<'a> {
    pub len: u32,
    #[serde(borrow)]
    pub provenance: Provenance<'a>,
}

/// A TA opens a key of its own. No other command gives out a token that can use such a key.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct OpenOwnedKey<'a>(#[serde(borrow)] pub Name<'a>);

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct OpenedOwnedKey<'a> {
    #[serde(borrow)]
    pub key: OpenedKey<'a>,
    /// As in [`Provenance`].
    pub sender: Option<&'a [u8]>,
}
