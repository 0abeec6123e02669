use core::fmt;

use serde::{Deserialize, Serialize};

use crate::tags::Tags;
use crate::{Curve, KeyType, MlDsa, MlKem, Name, UseBits};

/// A stored key's random identifier. It never changes and is no secret.
pub type KeyId = [u8; 16];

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

impl Ownership {
    /// Root alone. What belongs to a TA has this too, since root may list and delete it.
    pub const ROOT: Ownership = Ownership {
        owner: 0,
        group: None,
    };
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
    #[serde(borrow)]
    pub tags: Tags<'a>,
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
    /// FIPS 204 encoding.
    MlDsa { set: MlDsa, bytes: &'a [u8] },
    /// FIPS 203 encoding.
    MlKem { set: MlKem, bytes: &'a [u8] },
}

/// How the `BIT STRING` of a `SubjectPublicKeyInfo` holds a [`PublicKey`].
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[expect(missing_docs, reason = "the fields are the standards' own")]
pub enum PublicForm<'a> {
    /// As a DER sequence of these two numbers.
    Rsa { n: &'a [u8], e: &'a [u8] },
    /// As these bytes.
    Bytes(&'a [u8]),
}

impl<'a> PublicKey<'a> {
    /// The key whose [`form`](Self::form) is `bytes`, if those have the shape that its type has.
    pub fn from_bytes(key_type: KeyType, bytes: &'a [u8]) -> Option<Self> {
        let key = match key_type {
            KeyType::Ec(curve) => {
                let point = bytes.starts_with(&[4]).then_some(bytes)?;
                PublicKey::Ec { curve, point }
            }
            KeyType::Ed25519 => PublicKey::Ed25519(bytes),
            KeyType::X25519 => PublicKey::X25519(bytes),
            KeyType::MlDsa(set) => PublicKey::MlDsa { set, bytes },
            KeyType::MlKem(set) => PublicKey::MlKem { set, bytes },
            KeyType::Rsa(_) | KeyType::Aes(_) | KeyType::Hmac => return None,
        };
        (bytes.len() == key_type.spec().public?.len).then_some(key)
    }

    /// The algorithm and size. A size too large to state is given as `u16::MAX`.
    pub fn key_type(&self) -> KeyType {
        match *self {
            PublicKey::Rsa { n, .. } => KeyType::Rsa(size(bit_len(n))),
            PublicKey::Ec { curve, .. } => KeyType::Ec(curve),
            PublicKey::Ed25519(_) => KeyType::Ed25519,
            PublicKey::X25519(_) => KeyType::X25519,
            PublicKey::MlDsa { set, .. } => KeyType::MlDsa(set),
            PublicKey::MlKem { set, .. } => KeyType::MlKem(set),
        }
    }

    /// The key without its type, for code that treats all types alike.
    pub fn form(&self) -> PublicForm<'a> {
        match *self {
            PublicKey::Rsa { n, e } => PublicForm::Rsa { n, e },
            PublicKey::Ec { point: bytes, .. }
            | PublicKey::Ed25519(bytes)
            | PublicKey::X25519(bytes)
            | PublicKey::MlDsa { bytes, .. }
            | PublicKey::MlKem { bytes, .. } => PublicForm::Bytes(bytes),
        }
    }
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
    /// The seed has 32 bytes.
    MlDsa {
        set: MlDsa,
        seed: &'a [u8],
        public: &'a [u8],
    },
    /// The seed is d and then z, of 32 bytes each.
    MlKem {
        set: MlKem,
        seed: &'a [u8],
        public: &'a [u8],
    },
}

impl<'a> PrivateKey<'a> {
    /// The key of these parts, if its type is one that is kept as a seed.
    pub fn from_seed(key_type: KeyType, seed: &'a [u8], public: &'a [u8]) -> Option<Self> {
        match key_type {
            KeyType::Ed25519 => Some(PrivateKey::Ed25519 { seed, public }),
            KeyType::MlDsa(set) => Some(PrivateKey::MlDsa { set, seed, public }),
            KeyType::MlKem(set) => Some(PrivateKey::MlKem { set, seed, public }),
            KeyType::Rsa(_)
            | KeyType::Ec(_)
            | KeyType::X25519
            | KeyType::Aes(_)
            | KeyType::Hmac => None,
        }
    }

    /// The algorithm and size. A size too large to state is given as `u16::MAX`.
    pub fn key_type(&self) -> KeyType {
        match *self {
            PrivateKey::Rsa { n, .. } => KeyType::Rsa(size(bit_len(n))),
            PrivateKey::Ec { curve, .. } => KeyType::Ec(curve),
            PrivateKey::Ed25519 { .. } => KeyType::Ed25519,
            PrivateKey::X25519 { .. } => KeyType::X25519,
            PrivateKey::Aes(key) => KeyType::Aes(size(key.len().saturating_mul(8))),
            PrivateKey::Hmac(_) => KeyType::Hmac,
            PrivateKey::MlDsa { set, .. } => KeyType::MlDsa(set),
            PrivateKey::MlKem { set, .. } => KeyType::MlKem(set),
        }
    }

    /// The public half. Symmetric keys have none.
    pub fn public_half(&self) -> Option<PublicKey<'a>> {
        match *self {
            PrivateKey::Rsa { n, e, .. } => Some(PublicKey::Rsa { n, e }),
            PrivateKey::Ec { curve, point, .. } => Some(PublicKey::Ec { curve, point }),
            PrivateKey::Ed25519 { public, .. } => Some(PublicKey::Ed25519(public)),
            PrivateKey::X25519 { public, .. } => Some(PublicKey::X25519(public)),
            PrivateKey::MlDsa {
                set, public: bytes, ..
            } => Some(PublicKey::MlDsa { set, bytes }),
            PrivateKey::MlKem {
                set, public: bytes, ..
            } => Some(PublicKey::MlKem { set, bytes }),
            PrivateKey::Aes(_) | PrivateKey::Hmac(_) => None,
        }
    }
}

fn size(bits: usize) -> u16 {
    u16::try_from(bits).unwrap_or(u16::MAX)
}

/// The significant bits in a public big-endian number.
pub fn bit_len(number: &[u8]) -> usize {
    let mut significant = number.iter().skip_while(|&&byte| byte == 0);
    significant.next().map_or(0, |top| {
        (significant.count() + 1).saturating_mul(8) - top.leading_zeros() as usize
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
