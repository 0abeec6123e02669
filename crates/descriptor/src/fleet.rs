//! Formats that pass between a device and its operator: statements, wrapped files and handovers.
//!
//! # Statements
//!
//! A statement is an X.509 v3 certificate, signed with ECDSA P-256 and SHA-256 by the device's
//! attestation key. Its issuer is the subject of that key's certificate request, by default
//! `CN=Teasel device <first 16 bytes of SHA-256 of the key's SEC1 point, in lower-case hex>`. Its
//! authority key identifier is the SHA-1 of that point. A verifier must require neither, since a CA
//! may certify the key under another name: the signature alone ties a statement to its device. It is
//! no CA, its only extended key usage is [`ATTESTATION_PURPOSE`] (critical), and the extension
//! [`CLAIMS_EXTENSION`] holds:
//!
//! ```text
//! Claims ::= SEQUENCE {
//!     version      INTEGER,                -- 3
//!     nonce        OCTET STRING,
//!     role         INTEGER,                -- 0 a stored key, 1 the provisioning key
//!     name         UTF8String,             -- empty for the provisioning key
//!     id           OCTET STRING,           -- likewise
//!     origin       INTEGER,                -- 0 generated, 1 imported, 2 provisioned
//!     uses         INTEGER,                -- `UseBits`
//!     release      UTF8String,             -- the keys TA's
//!     software     BOOLEAN,                -- true on a backend that protects nothing
//!     sender       OCTET STRING,           -- the pinned sender's SEC1 point, or empty
//!     measurement  OCTET STRING,           -- SHA-256 of the TA from OP-TEE, or empty
//!     device       Device,                 -- absent in version 1
//!     spare        OCTET STRING,           -- the spare sender's point, or empty; since version 3
//!     kemKey       OCTET STRING }          -- the provisioning key's ML-KEM-768 half; likewise
//!
//! Device ::= SEQUENCE {                    -- each is 0 unknown, 1 no, 2 yes
//!     closed             INTEGER,
//!     secureRam          INTEGER,
//!     rollbackProtected  INTEGER,
//!     development        INTEGER }
//! ```
//!
//! For a stored key, `sender` is the one that delivered it, if it proved itself, and the last two
//! fields are empty.
//!
//! # Wrapped files
//!
//! [`WRAPPED_MAGIC`], an encoded [`Envelope`], and a signature if that names a sender. The
//! ciphertext is [`Item`]s, encoded one after another, under single-shot HPKE (RFC 9180) in base
//! mode with the header's [`Kem`], HKDF-SHA256 and AES-256-GCM. `info` is [`WRAPPED_MAGIC`]. The
//! associated data is the encoded [`Header`], so no sender can sign another's ciphertext.
//!
//! The signature is ECDSA P-256 with SHA-256, as `r` and `s` of 32 bytes each. It covers all of the
//! file before it, followed by the recipient's public key as the KEM serialises it.
//!
//! A device whose statements are older than version 3 opens only [version 1](v1).
//!
//! # Handovers
//!
//! [`HANDOVER_MAGIC`], an encoded [`Handover`], and such a signature over both.

use core::mem::discriminant;

use serde::{Deserialize, Serialize};

use crate::command::TaId;
use crate::tags::Tags;
use crate::wire::{self, Packed};
use crate::{Fault, Name, Ownership, PrivateKey, UseBits};

/// The key purpose of statements and of the certificates above them.
///
/// Teasel's identifiers lie under a GUID in 1.2.840.113556.1.8000.2554, an arc that needs no
/// registration and, unlike 2.25, has no component too large for common parsers.
pub const ATTESTATION_PURPOSE: &str =
    "1.2.840.113556.1.8000.2554.32421.57603.54441.18113.35698.15744666.6036326.1";
/// The extension that holds a statement's claims.
pub const CLAIMS_EXTENSION: &str =
    "1.2.840.113556.1.8000.2554.32421.57603.54441.18113.35698.15744666.6036326.2";
/// The version of the claims that this release writes.
pub const CLAIMS_VERSION: u8 = 3;

/// The first bytes of a wrapped file. The last is the format version.
pub const WRAPPED_MAGIC: &[u8; 9] = b"TEASELWK\x02";
/// The first bytes of a handover. The last is the format version.
pub const HANDOVER_MAGIC: &[u8; 9] = b"TEASELHO\x01";
/// Bytes in a sender's signature.
pub const SIGNATURE_LEN: usize = 64;

/// A wrapped file of any version, taken apart but not yet authenticated.
#[derive(Clone, Copy, Debug)]
pub enum Wrapped<'a> {
    /// One key.
    V1(v1::Envelope<'a>),
    /// Keys, secrets and certificates.
    V2(Signed<'a, Envelope<'a>>),
}

/// The content of a file that may end with a signature.
#[derive(Clone, Copy, Debug)]
pub struct Signed<'a, T> {
    /// What it says.
    pub content: T,
    /// All of the file before the signature.
    pub bytes: &'a [u8],
    /// Empty if it names no signer.
    pub signature: &'a [u8],
}

/// The clear part of a wrapped file.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Envelope<'a> {
    /// How to open it.
    #[serde(borrow)]
    pub header: Header<'a>,
    /// HPKE's encapsulated key, of whatever length the KEM gives it.
    pub enc: &'a [u8],
    /// The encrypted [`Item`]s, with their tag.
    pub ciphertext: &'a [u8],
}

/// What a device must know of a wrapped file before it opens it.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Header<'a> {
    /// Which of the device's keys it is for.
    pub kem: Kem,
    /// The uncompressed P-256 point of the sender that signed it.
    pub sender: Option<&'a [u8]>,
    /// Whether any item is for the vault.
    pub has_secrets: bool,
}

/// HPKE's key encapsulation.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub enum Kem {
    /// MLKEM768-P256 of draft-ietf-hpke-pq, whose identifier is 0x0050. The public key is the
    /// statement's `kemKey` followed by its point.
    MlKem768P256,
}

/// One thing that a wrapped file delivers.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub enum Item<'a> {
    /// A new key.
    Key(#[serde(borrow)] KeyItem<'a>),
    /// A secret.
    Secret(#[serde(borrow)] SecretItem<'a>),
    /// The certificates of a stored key, or of one that comes earlier in the file.
    Certificates {
        /// The key.
        #[serde(borrow)]
        name: Name<'a>,
        /// As DER, one after another, the key's own first.
        chain: &'a [u8],
    },
}

/// A key, with its name and rules.
#[derive(Clone, Copy, Deserialize, Serialize)]
#[expect(missing_docs, reason = "the fields' types describe them")]
pub struct KeyItem<'a> {
    #[serde(borrow)]
    pub name: Name<'a>,
    pub owner: Owner,
    pub uses: UseBits,
    /// The names of stored keys that the same sender provisioned. With any other, Linux could put a
    /// key of its own under such a name.
    #[serde(borrow)]
    pub destinations: Packed<'a>,
    #[serde(borrow)]
    pub tags: Tags<'a>,
    #[serde(borrow)]
    pub key: PrivateKey<'a>,
}

/// A secret, with its name and rules.
#[derive(Clone, Copy, Deserialize, Serialize)]
#[expect(missing_docs, reason = "the fields' types describe them")]
pub struct SecretItem<'a> {
    #[serde(borrow)]
    pub name: Name<'a>,
    pub owner: Owner,
    /// Whether it may take the place of another value.
    pub replace: bool,
    pub value: &'a [u8],
}

/// Whom a delivered key or secret belongs to.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub enum Owner {
    /// A user of Linux.
    User(Ownership),
    /// A TA. A key also has it among its tags. A device takes such an item only from root.
    Ta(TaId),
}

impl Owner {
    /// Who may list and delete the item.
    pub fn ownership(self) -> Ownership {
        match self {
            Owner::User(ownership) => ownership,
            Owner::Ta(_) => Ownership::ROOT,
        }
    }

    /// The TA, if it is one.
    pub fn ta(self) -> Option<TaId> {
        match self {
            Owner::User(_) => None,
            Owner::Ta(ta) => Some(ta),
        }
    }
}

/// The order to pin a device to another sender. Each key is an uncompressed P-256 point.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Handover<'a> {
    /// The pinned sender, or the spare.
    pub signer: &'a [u8],
    /// Higher than that of every earlier handover, so that none can be played again.
    pub serial: u64,
    /// The new sender.
    pub sender: &'a [u8],
    /// The new spare. `None` keeps the present one, unless that is the new sender.
    pub spare: Option<&'a [u8]>,
}

/// Version 1 of wrapped files: [`MAGIC`](v1::MAGIC), then an encoded [`Envelope`](v1::Envelope).
///
/// Its ciphertext is an encoded [`Delivery`](v1::Delivery) under HPKE with DHKEM(P-256), in auth
/// mode if there is a sender. `info` is the magic, and there is no associated data.
pub mod v1 {
    use serde::{Deserialize, Serialize};

    use crate::PrivateKey;
    use crate::command::NewKey;

    /// The first bytes.
    pub const MAGIC: &[u8; 9] = b"TEASELWK\x01";

    /// The clear part.
    #[derive(Clone, Copy, Debug, Deserialize, Serialize)]
    pub struct Envelope<'a> {
        /// The sender's uncompressed P-256 point, in auth mode.
        pub sender: Option<&'a [u8]>,
        /// HPKE's encapsulated key.
        pub enc: &'a [u8],
        /// The encrypted [`Delivery`], with its tag.
        pub ciphertext: &'a [u8],
    }

    /// What it holds.
    #[derive(Clone, Copy, Deserialize, Serialize)]
    pub struct Delivery<'a> {
        /// The name and rules.
        #[serde(borrow)]
        pub new: NewKey<'a>,
        /// The key.
        #[serde(borrow)]
        pub key: PrivateKey<'a>,
    }
}

impl<'a> Wrapped<'a> {
    /// Fails with `StoreVersion` for a later format, and with `NotAuthentic` for anything else.
    pub fn parse(file: &'a [u8]) -> Result<Self, Fault> {
        if file.starts_with(v1::MAGIC) {
            let whole = Signed::parse(file, v1::MAGIC, |_| false)?;
            return Ok(Wrapped::V1(whole.content));
        }
        if let Some([kem, ..]) = file.strip_prefix(WRAPPED_MAGIC) {
            wire::decode::<Kem>(&[*kem]).map_err(|_| Fault::StoreVersion)?;
        }
        let is_signed = |envelope: &Envelope| envelope.header.sender.is_some();
        Signed::parse(file, WRAPPED_MAGIC, is_signed).map(Wrapped::V2)
    }

    /// The point of the sender that it claims to come from.
    pub fn sender(&self) -> Option<&'a [u8]> {
        match self {
            Wrapped::V1(envelope) => envelope.sender,
            Wrapped::V2(signed) => signed.content.header.sender,
        }
    }

    /// HPKE's encapsulated key, which no two files share.
    pub fn enc(&self) -> &'a [u8] {
        match self {
            Wrapped::V1(envelope) => envelope.enc,
            Wrapped::V2(signed) => signed.content.enc,
        }
    }

    /// Whether any item is for the vault.
    pub fn has_secrets(&self) -> bool {
        matches!(self, Wrapped::V2(signed) if signed.content.header.has_secrets)
    }
}

impl<'a> Item<'a> {
    /// The name of the key or secret.
    pub fn name(&self) -> Name<'a> {
        match *self {
            Item::Key(KeyItem { name, .. })
            | Item::Secret(SecretItem { name, .. })
            | Item::Certificates { name, .. } => name,
        }
    }

    /// Whether one file cannot hold both.
    pub fn clashes_with(&self, other: &Item) -> bool {
        discriminant(self) == discriminant(other) && self.name() == other.name()
    }
}

impl<'a> Handover<'a> {
    /// Fails as [`Wrapped::parse`] does.
    pub fn parse(file: &'a [u8]) -> Result<Signed<'a, Self>, Fault> {
        Signed::parse(file, HANDOVER_MAGIC, |_| true)
    }
}

/// Whether `file` is of the kind that starts with `magic`, in any version.
pub fn is_kind(file: &[u8], magic: &[u8; 9]) -> bool {
    let [kind @ .., _version] = magic;
    file.starts_with(kind)
}

impl<'a, T: Deserialize<'a> + Serialize> Signed<'a, T> {
    fn parse(
        file: &'a [u8],
        magic: &[u8; 9],
        is_signed: impl FnOnce(&T) -> bool,
    ) -> Result<Self, Fault> {
        let encoded = match file.strip_prefix(magic) {
            Some(encoded) => encoded,
            None if is_kind(file, magic) && file.len() > magic.len() => {
                return Err(Fault::StoreVersion);
            }
            None => return Err(Fault::NotAuthentic),
        };
        let (content, signature) =
            postcard::take_from_bytes(encoded).map_err(|_| Fault::NotAuthentic)?;
        let signature_len = if is_signed(&content) {
            SIGNATURE_LEN
        } else {
            0
        };
        // Without a signature the lengths are not authenticated, and have more than one spelling.
        let len = magic.len() + wire::encoded_len(&content)?;
        match file.split_at_checked(len) {
            Some((bytes, rest)) if [rest.len(), signature.len()] == [signature_len; 2] => {
                Ok(Signed {
                    content,
                    bytes,
                    signature,
                })
            }
            _ => Err(Fault::NotAuthentic),
        }
    }
}
