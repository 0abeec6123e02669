//! How PKCS#11 names each type of key, and gives its numbers.

#![deny(
    clippy::wildcard_enum_match_arm,
    clippy::match_wildcard_for_single_variants
)]

use cryptoki_sys::*;
use der::asn1::{AnyRef, OctetStringRef};
use der::{Decode, Encode, Tag};
use gp_transport::descriptor::{ObjectIdentifier, Parameters, PublicForm};
use gp_transport::{KeyType, MlDsa, MlKem, PublicKey};

use crate::Bytes;
use crate::error::{Error, Result};
use crate::template::Template;

/// Other `CKA_EC_PARAMS` for the 25519 curves: the standard's names, and the identifiers from GnuPG
/// that OpenSC sends.
const ALIASES: [(&[u8], KeyType); 4] = [
    (b"\x13\x0cedwards25519", KeyType::Ed25519),
    (b"\x13\x0acurve25519", KeyType::X25519),
    (
        b"\x06\x09\x2b\x06\x01\x04\x01\xda\x47\x0f\x01",
        KeyType::Ed25519,
    ),
    (
        b"\x06\x0a\x2b\x06\x01\x04\x01\x97\x55\x01\x05\x01",
        KeyType::X25519,
    ),
];

/// What marks a seed that stands alone in PKCS#8.
const SEED: Tag = Tag::ContextSpecific {
    constructed: false,
    number: der::TagNumber(0),
};

/// The value of `CKA_KEY_TYPE`.
pub fn code(key_type: KeyType) -> CK_KEY_TYPE {
    match key_type {
        KeyType::Rsa(_) => CKK_RSA,
        KeyType::Ec(_) => CKK_EC,
        KeyType::Ed25519 => CKK_EC_EDWARDS,
        KeyType::X25519 => CKK_EC_MONTGOMERY,
        KeyType::Aes(_) => CKK_AES,
        KeyType::Hmac => CKK_GENERIC_SECRET,
        KeyType::MlDsa(_) => CKK_ML_DSA,
        KeyType::MlKem(_) => CKK_ML_KEM,
    }
}

/// Whether the use `derive` stands for `CKA_DECAPSULATE`, and not for `CKA_DERIVE`.
pub fn is_encapsulating(key_type: KeyType) -> bool {
    key_type.spec().ciphertext_len.is_some()
}

/// The attribute and value that tell a type from the others of its code, unless its size does.
pub fn parameters(key_type: KeyType) -> Option<(CK_ATTRIBUTE_TYPE, Vec<u8>)> {
    let id = key_type.spec().public?.id;
    let named = |curve: ObjectIdentifier| Some((CKA_EC_PARAMS, curve.to_der().ok()?));
    let set = |number: CK_ULONG| Some((CKA_PARAMETER_SET, number.to_ne_bytes().into()));
    match (key_type, id.parameters) {
        (KeyType::MlDsa(MlDsa::MlDsa44), _) => set(CKP_ML_DSA_44),
        (KeyType::MlDsa(MlDsa::MlDsa65), _) => set(CKP_ML_DSA_65),
        (KeyType::MlDsa(MlDsa::MlDsa87), _) => set(CKP_ML_DSA_87),
        (KeyType::MlKem(MlKem::MlKem768), _) => set(CKP_ML_KEM_768),
        (KeyType::MlKem(MlKem::MlKem1024), _) => set(CKP_ML_KEM_1024),
        (_, Parameters::Curve(curve)) => named(curve),
        (KeyType::Ed25519 | KeyType::X25519, _) => named(id.oid),
        (KeyType::Rsa(_) | KeyType::Ec(_) | KeyType::Aes(_) | KeyType::Hmac, _) => None,
    }
}

/// The type of a key pair other than RSA, from its code and the parameters in `template`.
pub fn of_pair(wanted: CK_KEY_TYPE, template: &Template) -> Result<KeyType> {
    let has_set = matches!(wanted, CKK_ML_DSA | CKK_ML_KEM);
    let given = template.required(if has_set {
        CKA_PARAMETER_SET
    } else {
        CKA_EC_PARAMS
    })?;
    let is_it = |one: &KeyType| {
        ALIASES.contains(&(given, *one)) || parameters(*one).is_some_and(|(_, own)| own == given)
    };
    let mut types = KeyType::ALL.iter().copied();
    let found = types.find(|one| code(*one) == wanted && is_it(one));
    found.ok_or_else(|| {
        if has_set {
            return CKR_PARAMETER_SET_NOT_SUPPORTED.into();
        }
        let cause = "Teasel takes the named curves P-256, P-384, P-521, Ed25519 and X25519";
        Error::new(CKR_CURVE_NOT_SUPPORTED, cause)
    })
}

/// The type of a secret key of `len` bytes.
pub fn of_secret(wanted: CK_KEY_TYPE, len: usize) -> Result<KeyType> {
    match (wanted, len) {
        (CKK_AES, 16 | 24 | 32) => Ok(KeyType::Aes(8 * len as u16)),
        (CKK_GENERIC_SECRET | CKK_SHA_1_HMAC, 1..=gp_transport::limits::HMAC_KEY_LEN)
        | (CKK_SHA256_HMAC..=CKK_SHA224_HMAC, 1..=gp_transport::limits::HMAC_KEY_LEN) => {
            Ok(KeyType::Hmac)
        }
        _ => Err(Error::new(
            CKR_ATTRIBUTE_VALUE_INVALID,
            "a secret key is AES of 16, 24 or 32 bytes, or HMAC of up to 1024",
        )),
    }
}

/// An attribute that holds a part of `key`.
pub fn public_value(key: &PublicKey, attribute: CK_ATTRIBUTE_TYPE) -> Result<Vec<u8>> {
    Ok(match (attribute, key.parts().form()) {
        (CKA_PUBLIC_KEY_INFO, _) => key.to_der(),
        (CKA_MODULUS, PublicForm::Rsa { n, .. }) => n.to_vec(),
        (CKA_PUBLIC_EXPONENT, PublicForm::Rsa { e, .. }) => e.to_vec(),
        (CKA_VALUE, PublicForm::Bytes(bytes)) => bytes.to_vec(),
        (CKA_EC_POINT, PublicForm::Bytes(point)) => OctetStringRef::new(point)?.to_der()?,
        _ => return Err(CKR_ATTRIBUTE_TYPE_INVALID.into()),
    })
}

/// The attributes that [`public_value`] has for a type.
pub fn public_attributes(key_type: KeyType) -> &'static [CK_ATTRIBUTE_TYPE] {
    match key_type {
        KeyType::Rsa(_) => &[CKA_PUBLIC_KEY_INFO, CKA_MODULUS, CKA_PUBLIC_EXPONENT],
        KeyType::Ec(_) | KeyType::Ed25519 | KeyType::X25519 => &[CKA_PUBLIC_KEY_INFO, CKA_EC_POINT],
        KeyType::MlDsa(_) | KeyType::MlKem(_) => &[CKA_PUBLIC_KEY_INFO, CKA_VALUE],
        KeyType::Aes(_) | KeyType::Hmac => &[],
    }
}

/// The public key that `template` gives.
pub fn public_key(template: &Template) -> Result<PublicKey> {
    let key = match template.required_number(CKA_KEY_TYPE)? {
        CKK_RSA => PublicKey::rsa(
            template.required(CKA_MODULUS)?,
            template.required(CKA_PUBLIC_EXPONENT)?,
        ),
        code @ (CKK_ML_DSA | CKK_ML_KEM) => {
            PublicKey::from_bytes(of_pair(code, template)?, template.required(CKA_VALUE)?)
        }
        other => point(of_pair(other, template)?, template.required(CKA_EC_POINT)?),
    };
    key.map_err(|error| Error::new(CKR_ATTRIBUTE_VALUE_INVALID, error))
}

/// Reads a point, which callers give bare or in an `OCTET STRING`. The two differ in length.
pub fn point(key_type: KeyType, bytes: &[u8]) -> gp_transport::Result<PublicKey> {
    PublicKey::from_bytes(key_type, bytes).or_else(|error| {
        let inner = <&OctetStringRef>::from_der(bytes).map_err(|_| error)?;
        PublicKey::from_bytes(key_type, inner.as_bytes())
    })
}

/// The private key that `template` gives, for a type other than RSA. It has no public half there,
/// so it goes through the reader of key files, which works that out.
pub fn private_key(key_type: KeyType, template: &Template) -> Result<teasel_keyfile::import::Key> {
    let id = key_type.spec().public.ok_or(CKR_TEMPLATE_INCONSISTENT)?.id;
    let field = |attribute| element(Tag::OctetString, &[template.required(attribute)?]);
    let secret = match (code(key_type), template.bytes(CKA_VALUE)) {
        (CKK_ML_DSA | CKK_ML_KEM, None) => element(SEED, &[template.required(CKA_SEED)?])?,
        (CKK_ML_DSA | CKK_ML_KEM, Some(_)) => {
            element(Tag::Sequence, &[&field(CKA_SEED)?, &field(CKA_VALUE)?])?
        }
        _ => field(CKA_VALUE)?,
    };
    let (parameter, inner) = match id.parameters {
        Parameters::Curve(curve) => (
            curve.to_der()?,
            element(Tag::Sequence, &[b"\x02\x01\x01", &secret])?,
        ),
        Parameters::Absent | Parameters::Null => (Vec::new(), secret),
    };
    let algorithm = element(Tag::Sequence, &[&id.oid.to_der()?, &parameter])?;
    let inner = element(Tag::OctetString, &[&inner])?;
    let pkcs8 = element(Tag::Sequence, &[b"\x02\x01\0", &algorithm, &inner])?;
    let key = teasel_keyfile::import::private_key(&pkcs8, None);
    key.map_err(|error| Error::new(CKR_ATTRIBUTE_VALUE_INVALID, error))
}

/// DER that is wiped when dropped.
fn element(tag: Tag, parts: &[&[u8]]) -> Result<Bytes> {
    let content = Bytes::new(parts.concat());
    Ok(AnyRef::new(tag, &content)?.to_der()?.into())
}
