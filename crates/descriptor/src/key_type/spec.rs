//! The description of each type of key.

use const_oid::ObjectIdentifier;

use super::{AlgorithmId, KeySpec, KeyType, Parameters, PublicSpec, SignatureSpec};
use crate::limits::{RSA_BITS_STEP, RSA_MAX_BITS, RSA_MIN_BITS};
use crate::{Curve, Hash, MlDsa, MlKem, Scheme, Uses};

/// An [`AlgorithmId`] whose identifiers are parsed when this crate is compiled.
macro_rules! id {
    ($oid:literal, $parameters:ident $(($curve:literal))?) => {
        const {
            AlgorithmId {
                oid: ObjectIdentifier::new_unwrap($oid),
                parameters: Parameters::$parameters$((ObjectIdentifier::new_unwrap($curve)))?,
            }
        }
    };
}

impl KeyType {
    /// The description of the type.
    pub const fn spec(self) -> KeySpec {
        match self {
            KeyType::Rsa(bits) => rsa(bits),
            KeyType::Ec(curve) => ec(curve),
            KeyType::MlDsa(set) => ml_dsa(set),
            KeyType::MlKem(set) => ml_kem(set),
            KeyType::Ed25519 => KeySpec {
                name: ("ed25519", None),
                algorithm: "Ed25519",
                uses: Uses::SIGN,
                can_generate: true,
                secret_len: 32,
                public: Some(PublicSpec {
                    id: id!("1.3.101.112", Absent),
                    len: 32,
                }),
                signature: Some(SignatureSpec {
                    len: 64,
                    scheme: Scheme::Ed25519,
                    hash: None,
                    id: id!("1.3.101.112", Absent),
                }),
                shared_secret_len: None,
                ciphertext_len: None,
            },
            KeyType::X25519 => KeySpec {
                name: ("x25519", None),
                algorithm: "X25519",
                uses: Uses::DERIVE,
                can_generate: true,
                secret_len: 32,
                public: Some(PublicSpec {
                    id: id!("1.3.101.110", Absent),
                    len: 32,
                }),
                signature: None,
                shared_secret_len: Some(32),
                ciphertext_len: None,
            },
            KeyType::Aes(bits) => KeySpec {
                name: ("aes", Some(bits)),
                algorithm: "AES",
                uses: Uses::ENCRYPT.with(Uses::DECRYPT).with(Uses::REENCRYPT),
                can_generate: matches!(bits, 128 | 192 | 256),
                secret_len: bits as usize / 8,
                public: None,
                signature: None,
                shared_secret_len: None,
                ciphertext_len: None,
            },
            KeyType::Hmac => KeySpec {
                name: ("hmac", None),
                algorithm: "HMAC",
                uses: Uses::SIGN,
                can_generate: true,
                secret_len: 64,
                public: None,
                signature: None,
                shared_secret_len: None,
                ciphertext_len: None,
            },
        }
    }
}

const fn rsa(bits: u16) -> KeySpec {
    let size = bits as usize;
    let len = size.div_ceil(8);
    KeySpec {
        name: ("rsa", Some(bits)),
        algorithm: "RSA",
        uses: Uses::RAW_RSA,
        can_generate: matches!(size, RSA_MIN_BITS..=RSA_MAX_BITS)
            && size.is_multiple_of(RSA_BITS_STEP),
        secret_len: len,
        public: Some(PublicSpec {
            id: id!("1.2.840.113549.1.1.1", Null),
            len: 2 * len,
        }),
        signature: Some(SignatureSpec {
            len,
            scheme: Scheme::RsaPkcs1(Hash::Sha256),
            hash: Some(Hash::Sha256),
            id: id!("1.2.840.113549.1.1.11", Null),
        }),
        shared_secret_len: None,
        ciphertext_len: None,
    }
}

const fn ec(curve: Curve) -> KeySpec {
    let (name, key_id, hash, signature_id) = match curve {
        Curve::P256 => (
            "p256",
            id!("1.2.840.10045.2.1", Curve("1.2.840.10045.3.1.7")),
            Hash::Sha256,
            id!("1.2.840.10045.4.3.2", Absent),
        ),
        Curve::P384 => (
            "p384",
            id!("1.2.840.10045.2.1", Curve("1.3.132.0.34")),
            Hash::Sha384,
            id!("1.2.840.10045.4.3.3", Absent),
        ),
        Curve::P521 => (
            "p521",
            id!("1.2.840.10045.2.1", Curve("1.3.132.0.35")),
            Hash::Sha512,
            id!("1.2.840.10045.4.3.4", Absent),
        ),
    };
    let len = curve.field_len();
    KeySpec {
        name: (name, None),
        algorithm: "EC",
        uses: Uses::SIGN.with(Uses::DERIVE),
        can_generate: true,
        secret_len: len,
        public: Some(PublicSpec {
            id: key_id,
            len: 1 + 2 * len,
        }),
        signature: Some(SignatureSpec {
            len: 2 * len,
            scheme: Scheme::Ecdsa,
            hash: Some(hash),
            id: signature_id,
        }),
        shared_secret_len: Some(len),
        ciphertext_len: None,
    }
}

const fn ml_dsa(set: MlDsa) -> KeySpec {
    let (number, id, public_len, len) = match set {
        MlDsa::MlDsa44 => (44, id!("2.16.840.1.101.3.4.3.17", Absent), 1312, 2420),
        MlDsa::MlDsa65 => (65, id!("2.16.840.1.101.3.4.3.18", Absent), 1952, 3309),
        MlDsa::MlDsa87 => (87, id!("2.16.840.1.101.3.4.3.19", Absent), 2592, 4627),
    };
    KeySpec {
        name: ("mldsa", Some(number)),
        algorithm: "ML-DSA",
        uses: Uses::SIGN,
        can_generate: true,
        secret_len: 32,
        public: Some(PublicSpec {
            id,
            len: public_len,
        }),
        signature: Some(SignatureSpec {
            len,
            scheme: Scheme::MlDsa,
            hash: None,
            id,
        }),
        shared_secret_len: None,
        ciphertext_len: None,
    }
}

const fn ml_kem(set: MlKem) -> KeySpec {
    let (number, id, len, ciphertext_len) = match set {
        MlKem::MlKem768 => (768, id!("2.16.840.1.101.3.4.4.2", Absent), 1184, 1088),
        MlKem::MlKem1024 => (1024, id!("2.16.840.1.101.3.4.4.3", Absent), 1568, 1568),
    };
    KeySpec {
        name: ("mlkem", Some(number)),
        algorithm: "ML-KEM",
        uses: Uses::DERIVE,
        can_generate: true,
        secret_len: 64,
        public: Some(PublicSpec { id, len }),
        signature: None,
        shared_secret_len: Some(32),
        ciphertext_len: Some(ciphertext_len),
    }
}
