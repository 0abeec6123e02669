//! Each type of key, once. Names, identifiers and sizes elsewhere come from [`KeyType::spec`].

mod spec;

use core::fmt;

use const_oid::ObjectIdentifier;
use serde::{Deserialize, Serialize};

use crate::limits::{RSA_MAX_BITS, RSA_SIGN_ONLY_MIN_BITS};
use crate::{Curve, Fault, Hash, MlDsa, MlKem, Scheme, UseBits, Uses};

/// The algorithm and size of a key.
///
/// Later releases may add types. To compile with those, end a `match` with a wildcard.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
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
    /// ML-DSA signatures (FIPS 204).
    MlDsa(MlDsa),
    /// ML-KEM key encapsulation (FIPS 203). Its use is `derive`.
    MlKem(MlKem),
}

/// What all keys of one [`KeyType`] have in common.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct KeySpec {
    /// The name that `teasel key create --type` takes, and any number that ends it.
    name: (&'static str, Option<u16>),
    /// The algorithm's name in its standard, without any size.
    pub algorithm: &'static str,
    /// Every use that fits.
    pub uses: Uses,
    /// Whether the TEE makes keys of this size.
    pub can_generate: bool,
    /// Bytes in the secret of a generated key: its seed, scalar or private exponent, or all of it.
    pub secret_len: usize,
    /// The public half. Symmetric keys have none.
    pub public: Option<PublicSpec>,
    /// The signatures that the public half checks, if there are any.
    pub signature: Option<SignatureSpec>,
    /// Bytes in the secret that two parties agree on, if the key serves for that.
    pub shared_secret_len: Option<usize>,
    /// Bytes in the ciphertext that carries that secret, if it is encapsulated.
    pub ciphertext_len: Option<usize>,
}

/// The public half of a type of key.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PublicSpec {
    /// What names the type in a `SubjectPublicKeyInfo`, and in PKCS#8.
    pub id: AlgorithmId,
    /// Bytes in the key. For RSA it is the most that the modulus and exponent have together.
    pub len: usize,
}

/// The signatures of a type of key.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SignatureSpec {
    /// Bytes in a signature of any scheme, as the TEE gives it.
    pub len: usize,
    /// The scheme to sign with where the caller chooses none, as for a certificate request.
    pub scheme: Scheme,
    /// The digest whose result that scheme signs. Without one, it signs the message.
    pub hash: Option<Hash>,
    /// What names that scheme and digest in X.509.
    pub id: AlgorithmId,
}

/// An X.509 `AlgorithmIdentifier`.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[expect(missing_docs, reason = "the fields are RFC 5280's own")]
pub struct AlgorithmId {
    pub oid: ObjectIdentifier,
    pub parameters: Parameters,
}

/// What follows the identifier in an [`AlgorithmId`].
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Parameters {
    /// Nothing.
    Absent,
    /// ASN.1's `NULL`.
    Null,
    /// The identifier of a curve.
    Curve(ObjectIdentifier),
}

impl KeyType {
    /// The types that `teasel key create` offers. They include the largest of each algorithm, so
    /// the room for replies is derived from them.
    pub const ALL: &'static [KeyType] = &[
        KeyType::Rsa(2048),
        KeyType::Rsa(3072),
        KeyType::Rsa(RSA_MAX_BITS as u16),
        KeyType::Ec(Curve::P256),
        KeyType::Ec(Curve::P384),
        KeyType::Ec(Curve::P521),
        KeyType::Ed25519,
        KeyType::X25519,
        KeyType::MlDsa(MlDsa::MlDsa44),
        KeyType::MlDsa(MlDsa::MlDsa65),
        KeyType::MlDsa(MlDsa::MlDsa87),
        KeyType::MlKem(MlKem::MlKem768),
        KeyType::MlKem(MlKem::MlKem1024),
        KeyType::Aes(128),
        KeyType::Aes(192),
        KeyType::Aes(256),
        KeyType::Hmac,
    ];

    /// The type that an `AlgorithmIdentifier` names, given its parameter if that is an identifier.
    /// It does not tell an RSA key's size, so that is the first in [`ALL`](Self::ALL).
    pub fn from_oid(oid: ObjectIdentifier, parameter: Option<ObjectIdentifier>) -> Option<KeyType> {
        let is_named = |id: AlgorithmId| match id.parameters {
            Parameters::Absent | Parameters::Null => id.oid == oid,
            Parameters::Curve(curve) => id.oid == oid && parameter == Some(curve),
        };
        let mut types = KeyType::ALL.iter().copied();
        types.find(|one| one.spec().public.is_some_and(|public| is_named(public.id)))
    }

    /// The algorithms whose keys have a public half, as a list for messages.
    pub fn asymmetric_algorithms() -> impl fmt::Display {
        struct List;
        impl fmt::Display for List {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let names = KeyType::ALL
                    .chunk_by(|one, next| one.spec().algorithm == next.spec().algorithm)
                    .filter_map(|sizes| sizes.first().map(|one| one.spec()))
                    .filter_map(|spec| spec.public.map(|_| spec.algorithm));
                let (mut names, mut separator) = (names.peekable(), "");
                while let Some(name) = names.next() {
                    let is_last = names.peek().is_none();
                    write!(f, "{}{name}", if is_last { " and " } else { separator })?;
                    separator = ", ";
                }
                Ok(())
            }
        }
        List
    }

    /// Every use that fits the type.
    pub fn uses(self) -> Uses {
        self.spec().uses
    }

    /// The uses that `bits` stand for, if a key of this type can be given them and held to them.
    pub fn read_uses(self, bits: UseBits) -> Result<Uses, Fault> {
        let uses = bits.of(self);
        if UseBits::new(uses, self) != bits {
            return Err(Fault::BadUses);
        }
        self.check_uses(uses).map(|()| uses)
    }

    /// Whether a key of this type can be given `uses` and held to them.
    pub fn check_uses(self, uses: Uses) -> Result<(), Fault> {
        if uses == Uses::NONE || !self.uses().contains(uses) {
            return Err(Fault::BadUses);
        }
        if let KeyType::Rsa(size) = self
            && usize::from(size) < RSA_SIGN_ONLY_MIN_BITS
            && uses.contains(Uses::SIGN)
            && !uses.contains(Uses::DECRYPT_PKCS1)
        {
            return Err(Fault::TooSmallToOnlySign);
        }
        Ok(())
    }
}

/// Prints the name that `teasel key create --type` takes.
impl fmt::Display for KeyType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.spec().name {
            (name, Some(bits)) => write!(f, "{name}{bits}"),
            (name, None) => f.write_str(name),
        }
    }
}

#[cfg(test)]
mod tests {
    extern crate std;

    use std::string::ToString;
    use std::{format, vec};

    use super::*;
    use crate::{PublicForm, PublicKey, wire};

    /// The compiler cannot tell that `ALL` lacks a type, but the decoder knows every variant.
    #[test]
    fn every_type_is_listed() {
        for variant in 0..0x80 {
            let with_parameter = (0..0x80).map(|parameter| vec![variant, parameter]);
            for encoded in with_parameter.chain([vec![variant]]) {
                let Ok(key_type) = wire::decode::<KeyType>(&encoded) else {
                    continue;
                };
                let is_it = |one: &KeyType| one.spec().name.0 == key_type.spec().name.0;
                assert!(KeyType::ALL.iter().any(is_it), "{key_type} is not in ALL");
            }
        }
    }

    #[test]
    fn each_description_agrees_with_itself() {
        for &key_type in KeyType::ALL {
            let spec = key_type.spec();
            assert!(spec.can_generate, "{key_type}");
            if let Some(signature) = spec.signature {
                assert!(spec.uses.contains(Uses::SIGN), "{key_type}");
                assert!(signature.scheme.fits(key_type), "{key_type}");
                let signs_messages = signature.scheme.max_message_len().is_some();
                assert_eq!(signature.hash.is_none(), signs_messages, "{key_type}");
            }
            let derives = spec.uses.contains(Uses::DERIVE);
            assert!(!derives || spec.shared_secret_len.is_some(), "{key_type}");
        }
    }

    #[test]
    fn identifiers_and_bytes_lead_back_to_their_type() {
        for &key_type in KeyType::ALL {
            let Some(PublicSpec { id, len }) = key_type.spec().public else {
                continue;
            };
            let parameter = match id.parameters {
                Parameters::Curve(curve) => Some(curve),
                Parameters::Absent | Parameters::Null => None,
            };
            let found = KeyType::from_oid(id.oid, parameter);
            if let KeyType::Rsa(_) = key_type {
                assert_eq!(found, Some(KeyType::Rsa(2048)));
                continue;
            }
            assert_eq!(found, Some(key_type));
            let bytes = vec![4; len];
            let key = PublicKey::from_bytes(key_type, &bytes).unwrap();
            assert_eq!(key.key_type(), key_type);
            assert_eq!(key.form(), PublicForm::Bytes(&bytes));
            assert_eq!(PublicKey::from_bytes(key_type, &bytes[1..]), None);
        }
    }

    #[test]
    fn messages_name_every_algorithm() {
        for key_type in KeyType::ALL {
            let spec = key_type.spec();
            let start = format!(" {} for ", spec.uses);
            let is_it = |part: &str| part.starts_with(&start) && part.contains(spec.algorithm);
            let mut parts = Fault::BadUses.text().split([':', ';']);
            assert!(parts.any(is_it), "BadUses does not describe {key_type}");
        }
        let list = KeyType::asymmetric_algorithms().to_string();
        assert_eq!(list, "RSA, EC, Ed25519, X25519, ML-DSA and ML-KEM");
    }
}
