use core::fmt;

use serde::{Deserialize, Serialize};

use crate::{Curve, Fault, Name, UseBits, Uses, limits};

/// A stored key's random identifier. It never changes and is no secret.
pub type KeyId = [u8; 16];

/// The algorithm and size of a key.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
#[non_exhaustive]
pub enum KeyType {
    /// RSA with a modulus of this many bits. Generated keys have the exponent 65537.
    Rsa(u16),
    /// ECDSA and ECDH.
    Ec(Curve),
    /// Ed25519 signatures.
    Ed25519,
    /// X25519 key agreement.
    X25519,
    /// AES with a key of 128, 192 or 256 bits.
    Aes(u16),
    /// HMAC with any digest. Generated keys have 512 bits.
    Hmac,
}

impl KeyType {
    /// Every use that fits the type.
    pub fn uses(self) -> Uses {
        match self {
            KeyType::Rsa(_) => Uses::SIGN | Uses::DECRYPT | Uses::DECRYPT_PKCS1,
            KeyType::Ec(_) => Uses::SIGN | Uses::DERIVE,
            KeyType::Ed25519 | KeyType::Hmac => Uses::SIGN,
            KeyType::X25519 => Uses::DERIVE,
            KeyType::Aes(_) => Uses::ENCRYPT | Uses::DECRYPT | Uses::REENCRYPT,
        }
    }

    /// The uses that `bits` stand for, if a key of this type can be given them and held to them.
    pub fn check_uses(self, bits: UseBits) -> Result<Uses, Fault> {
        let uses = bits.of(self);
        if uses == Uses::NONE || !self.uses().contains(uses) || UseBits::new(uses, self) != bits {
            return Err(Fault::BadUses);
        }
        let is_small = |size| usize::from(size) < limits::RSA_SIGN_ONLY_MIN_BITS;
        let is_guarded = uses.contains(Uses::SIGN) && !uses.contains(Uses::DECRYPT_PKCS1);
        match self {
            KeyType::Rsa(size) if is_guarded && is_small(size) => Err(Fault::TooSmallToOnlySign),
            _ => Ok(uses),
        }
    }
}

/// Prints the name that `teasel key create --type` takes.
impl fmt::Display for KeyType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            KeyType::Rsa(bits) => write!(f, "rsa{bits}"),
            KeyType::Ec(curve) => write!(f, "p{}", curve.bits()),
            KeyType::Ed25519 => f.write_str("ed25519"),
            KeyType::X25519 => f.write_str("x25519"),
            KeyType::Aes(bits) => write!(f, "aes{bits}"),
            KeyType::Hmac => f.write_str("hmac"),
        }
    }
}

/// How a stored key came into the TEE.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
#[non_exhaustive]
pub enum Origin {
    /// Made there; it has never been anywhere else.
    Generated,
    /// Handed over in the clear by Linux.
    Imported,
    /// Delivered encrypted to the device's provisioning key.
    Provisioned,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Origin::Generated => "generated",
            Origin::Imported => "imported",
            Origin::Provisioned => "provisioned",
        })
    }
}

/// Who may reach a key or secret. Root always may.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub struct Ownership {
    /// The uid that may use, list and delete it. Only root names anyone but itself.
    pub owner: u32,
    /// A gid whose members may use and list it.
    pub group: Option<u32>,
}

/// A stored key's record, less its secret and its public half.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[expect(missing_docs, reason = "the fields' types describe them")]
pub struct KeyInfo<'a> {
    #[serde(borrow)]
    pub name: Name<'a>,
    pub id: KeyId,
    pub key_type: KeyType,
    pub origin: Origin,
    pub ownership: Ownership,
    pub uses: UseBits,
}

/// The right to use one stored key, from any session, for as long as the key exists.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Token {
    /// The key.
    pub id: KeyId,
    /// Unguessable, and given only to callers that passed the access check.
    pub proof: [u8; 32],
}

/// A public key. Numbers are big-endian.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[expect(missing_docs, reason = "the fields are the standards' own")]
pub enum PublicKey<'a> {
    /// Neither number has leading zeroes.
    Rsa { n: &'a [u8], e: &'a [u8] },
    /// The point is in uncompressed SEC1 form: 4, x, y.
    Ec { curve: Curve, point: &'a [u8] },
    /// RFC 8032 encoding.
    Ed25519(&'a [u8]),
    /// RFC 7748 encoding.
    X25519(&'a [u8]),
}

/// A key with its secret. Numbers are big-endian.
#[derive(Clone, Copy, Deserialize, Serialize)]
#[expect(missing_docs, reason = "the fields are the standards' own")]
pub enum PrivateKey<'a> {
    /// Numbers may have leading zeroes.
    Rsa {
        n: &'a [u8],
        e: &'a [u8],
        d: &'a [u8],
        crt: Option<RsaCrt<'a>>,
    },
    /// The scalar has field width, and the point is in uncompressed SEC1 form.
    Ec {
        curve: Curve,
        scalar: &'a [u8],
        point: &'a [u8],
    },
    /// RFC 8032 encoding.
    Ed25519 { seed: &'a [u8], public: &'a [u8] },
    /// RFC 7748 encoding.
    X25519 { scalar: &'a [u8], public: &'a [u8] },
    /// 16, 24 or 32 bytes.
    Aes(&'a [u8]),
    /// At least one byte.
    Hmac(&'a [u8]),
}

impl PrivateKey<'_> {
    /// The algorithm and size. A size too large to state is given as `u16::MAX`.
    pub fn key_type(&self) -> KeyType {
        let size = |bits: usize| u16::try_from(bits).unwrap_or(u16::MAX);
        match *self {
            PrivateKey::Rsa { n, .. } => KeyType::Rsa(size(bit_len(n))),
            PrivateKey::Ec { curve, .. } => KeyType::Ec(curve),
            PrivateKey::Ed25519 { .. } => KeyType::Ed25519,
            PrivateKey::X25519 { .. } => KeyType::X25519,
            PrivateKey::Aes(key) => KeyType::Aes(size(key.len().saturating_mul(8))),
            PrivateKey::Hmac(_) => KeyType::Hmac,
        }
    }
}

/// The significant bits in a public big-endian number.
pub fn bit_len(number: &[u8]) -> usize {
    let top = number.iter().position(|&byte| byte != 0);
    top.map_or(0, |at| {
        (number.len() - at).saturating_mul(8) - number[at].leading_zeros() as usize
    })
}

/// The values that speed up a two-prime RSA key.
#[derive(Clone, Copy, Deserialize, Serialize)]
#[expect(missing_docs, reason = "the fields are RFC 8017's own")]
pub struct RsaCrt<'a> {
    pub p: &'a [u8],
    pub q: &'a [u8],
    pub dp: &'a [u8],
    pub dq: &'a [u8],
    pub qinv: &'a [u8],
}

/// The private key that an operation uses.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub enum KeyRef<'a> {
    /// An ordinary key, sent with each call.
    Raw(#[serde(borrow)] PrivateKey<'a>),
    /// A key in the store.
    Stored(Token),
}

/// The symmetric key that an operation uses.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub enum SecretRef<'a> {
    /// An ordinary key, for the digest and cipher TAs.
    Raw(&'a [u8]),
    /// A key in the store, for the keys TA.
    Stored(Token),
}
