//! Formats that pass between a device and its operator: statements and wrapped keys.
//!
//! # Statements
//!
//! A statement is an X.509 v3 certificate, signed with ECDSA P-256 and SHA-256 by the device's
//! attestation key. Its issuer is the subject of that key's certificate request:
//! `CN=Teasel device <first 16 bytes of SHA-256 of the key's SEC1 point, in lower-case hex>`. Its
//! authority key identifier, which a verifier must not require, is the SHA-1 of that point. It is
//! no CA, its only extended key usage is [`ATTESTATION_PURPOSE`] (critical), and the extension
//! [`CLAIMS_EXTENSION`] holds:
//!
//! ```text
//! Claims ::= SEQUENCE {
//!     version      INTEGER,                -- 2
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
//!     device       Device }                -- absent in version 1
//!
//! Device ::= SEQUENCE {                    -- each is 0 unknown, 1 no, 2 yes
//!     closed             INTEGER,
//!     secureRam          INTEGER,
//!     rollbackProtected  INTEGER,
//!     development        INTEGER }
//! ```
//!
//! For a stored key, `sender` is the one that delivered it, if it proved itself.
//!
//! # Wrapped keys
//!
//! [`WRAPPED_MAGIC`], then an encoded [`Envelope`]. Its ciphertext is an encoded [`Delivery`] under
//! single-shot HPKE (RFC 9180) with DHKEM(P-256, HKDF-SHA256), HKDF-SHA256 and AES-256-GCM, in
//! auth mode if there is a sender and else in base mode. `info` is [`WRAPPED_MAGIC`], and there is
//! no associated data.

use serde::{Deserialize, Serialize};

use crate::PrivateKey;
use crate::command::NewKey;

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
pub const CLAIMS_VERSION: u8 = 2;

/// The first bytes of a wrapped key. The last is the format version.
pub const WRAPPED_MAGIC: &[u8; 9] = b"TEASELWK\x01";

/// The clear part of a wrapped key.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Envelope<'a> {
    /// The sender's uncompressed P-256 point, in auth mode.
    pub sender: Option<&'a [u8]>,
    /// HPKE's encapsulated key.
    pub enc: &'a [u8],
    /// The encrypted [`Delivery`], with its tag.
    pub ciphertext: &'a [u8],
}

/// What a wrapped key holds.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Delivery<'a> {
    /// The name and rules. Destinations must be keys that the same sender provisioned, or Linux
    /// could put a key of its own under such a name.
    #[serde(borrow)]
    pub new: NewKey<'a>,
    /// The key.
    #[serde(borrow)]
    pub key: PrivateKey<'a>,
}
