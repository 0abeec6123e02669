//! Attestation and provisioning. All need a user login, except for a stored key's statement.

use serde::{Deserialize, Serialize};

use super::{SecretInfo, Tag};
use crate::{KeyInfo, Name, Token};

/// Asks for the attestation key's PKCS#10 request, in DER. The key is made on first use.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Enrol<'a> {
    /// An X.509 name in DER, which this and all later requests and statements carry. Root only.
    pub subject: Option<&'a [u8]>,
}

/// Asks for a [statement](crate::fleet), in DER.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Attest<'a> {
    /// A stored key that has a public half, or `None` for the device's provisioning key.
    pub key: Option<Token>,
    pub nonce: &'a [u8],
}

/// Those whose wrapped files a device accepts, as uncompressed P-256 points.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub struct Senders<'a> {
    pub sender: &'a [u8],
    pub spare: Option<&'a [u8]>,
}

/// From now on, accepts wrapped files only from these. Root only, once.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct PinSender<'a> {
    #[serde(borrow)]
    pub senders: Senders<'a>,
    /// What the spare's first handover must exceed. One spare outlives many senders, and its earlier
    /// handovers may name one that has since been stolen.
    pub spare_serial: u64,
}

/// Carries out a [handover](crate::fleet), and replies with those now pinned. Root only.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct HandOver<'a>(pub &'a [u8]);

/// Stores the keys and certificates of the [wrapped file](crate::fleet) that is the input, for root
/// or for the owner of all that it holds, and replies with a [`Delivered`] for each item.
///
/// That uses the file up, so its secrets go to the vault first: see [`ReleaseSecrets`]. If the
/// command is cut short, repeating it stores the rest.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Provision;

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub enum Delivered<'a> {
    Key(#[serde(borrow)] KeyInfo<'a>),
    Secret(#[serde(borrow)] SecretInfo<'a>),
    Certificates {
        #[serde(borrow)]
        name: Name<'a>,
        count: u8,
    },
}

/// Asks the vault for the X25519 public key that it accepts secrets under, until it restarts.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct RelayKey;

/// Checks the input as [`Provision`] would, and stores nothing. The file's secrets go to the start
/// of the output, encrypted to this [`RelayKey`].
///
/// Nothing shows that the key is the vault's. A caller who gave another would learn only what it
/// may read from the vault anyway, so nothing else may ever leave by this way.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct ReleaseSecrets(pub [u8; 32]);

/// What it takes to open released secrets, which are [`SecretItem`](crate::fleet::SecretItem)s.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Relay {
    /// The keys TA's X25519 public key, used only this once.
    pub public: [u8; 32],
    pub nonce: [u8; 12],
    pub tag: Tag,
    /// Bytes of ciphertext.
    pub len: u32,
}

/// Has the vault store the released secrets that are the input, as far as the caller could put them
/// there itself. One that is there already, with the same value and owner, is passed over.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct AcceptSecrets(pub Relay);
