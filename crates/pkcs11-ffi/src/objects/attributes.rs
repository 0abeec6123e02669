//! The value of each attribute of each object.

use cryptoki_sys::*;
use gp_transport::descriptor::certificate::Certificate;
use gp_transport::descriptor::tags::Part;
use gp_transport::{KeyType, Origin, PublicKey, Uses};
use teasel_frontend::tee;

use super::{Object, Record, Temporary, Value};
use crate::error::Result;
use crate::{Bytes, key_type, mechanism};

type Attribute = CK_ATTRIBUTE_TYPE;

impl Object {
    pub fn attribute(&self, attribute: Attribute) -> Result<Bytes> {
        let value = match (attribute, self) {
            (CKA_TOKEN, _) => flag(!matches!(self, Object::Temporary(_))),
            (CKA_MODIFIABLE | CKA_DESTROYABLE, _) => flag(true),
            // A private object is one that needs a login.
            (CKA_PRIVATE | CKA_COPYABLE, _) => flag(false),
            (_, Object::Key(record)) => stored_key(record, attribute),
            (_, Object::Public(record)) => stored_public(record, attribute),
            (_, Object::Certificate(record, at)) => certificate(record, *at, attribute),
            (CKA_VALUE, Object::Data(name)) => return Ok(tee()?.get_secret(name)?),
            (_, Object::Data(name)) => data(name, attribute),
            (_, Object::Temporary(object)) => temporary(object, attribute),
        };
        value.map(Bytes::new)
    }
}

fn stored_key(record: &Record, attribute: Attribute) -> Result<Vec<u8>> {
    let (key_type, uses) = (record.info.key_type, record.info.uses);
    let is_local = record.info.origin == Origin::Generated;
    match (attribute, key_type) {
        (CKA_SENSITIVE, _) => flag(true),
        (CKA_EXTRACTABLE, _) => flag(false),
        // A key from outside has been outside.
        (CKA_ALWAYS_SENSITIVE | CKA_NEVER_EXTRACTABLE, _) => flag(is_local),
        (CKA_PRIVATE_EXPONENT..=CKA_COEFFICIENT, KeyType::Rsa(_)) => {
            Err(CKR_ATTRIBUTE_SENSITIVE.into())
        }
        (CKA_VALUE, KeyType::Rsa(_)) => unknown(),
        (CKA_VALUE, _) | (CKA_SEED, KeyType::MlDsa(_) | KeyType::MlKem(_)) => {
            Err(CKR_ATTRIBUTE_SENSITIVE.into())
        }
        (CKA_VALUE_LEN, KeyType::Aes(_) | KeyType::Hmac) => {
            let is_usual = is_local || key_type != KeyType::Hmac;
            let usual = is_usual.then_some(key_type.spec().secret_len);
            let len = record.info.tags.get().secret_len().or(usual);
            len.map_or_else(unknown, |len| number(len as CK_ULONG))
        }
        // The module's one way to encrypt needs both uses.
        (CKA_ENCRYPT, KeyType::Aes(_)) => flag(uses.contains(Uses::ENCRYPT | Uses::DECRYPT)),
        _ => secret(key_type, uses, attribute)
            .unwrap_or_else(|| stored(record, Part::Key, attribute)),
    }
}

fn stored_public(record: &Record, attribute: Attribute) -> Result<Vec<u8>> {
    public(record.info.key_type, record.info.uses, attribute)
        .unwrap_or_else(|| stored(record, Part::Public, attribute))
}

/// What both halves of a stored key have.
fn stored(record: &Record, part: Part, attribute: Attribute) -> Result<Vec<u8>> {
    let is_local = record.info.origin == Origin::Generated;
    match attribute {
        CKA_LABEL => Ok(record.label(part).into()),
        CKA_ID => Ok(record.id(part).into()),
        CKA_LOCAL => flag(is_local),
        CKA_KEY_GEN_MECHANISM => {
            let generator = mechanism::generator(record.info.key_type).filter(|_| is_local);
            number(generator.unwrap_or(CK_UNAVAILABLE_INFORMATION))
        }
        CKA_SUBJECT if record.info.certificates > 0 => certificate(record, 0, attribute),
        _ => any_key(record.info.key_type, attribute, || record.public_key()),
    }
}

/// What a private or secret key has, wherever it is.
fn secret(key_type: KeyType, uses: Uses, attribute: Attribute) -> Option<Result<Vec<u8>>> {
    let is_pair = key_type.spec().public.is_some();
    Some(match attribute {
        CKA_CLASS => number(if is_pair {
            CKO_PRIVATE_KEY
        } else {
            CKO_SECRET_KEY
        }),
        CKA_SIGN => flag(uses.contains(Uses::SIGN)),
        CKA_DECRYPT => flag(decrypts(uses)),
        CKA_DERIVE => flag(uses.contains(Uses::DERIVE) && !key_type::is_encapsulating(key_type)),
        CKA_DECAPSULATE if is_pair => flag(key_type::is_encapsulating(key_type)),
        CKA_VERIFY if !is_pair => flag(uses.contains(Uses::SIGN)),
        CKA_ENCRYPT if !is_pair => flag(uses.contains(Uses::ENCRYPT)),
        CKA_WRAP | CKA_TRUSTED if !is_pair => flag(false),
        CKA_SIGN_RECOVER | CKA_ALWAYS_AUTHENTICATE if is_pair => flag(false),
        CKA_UNWRAP | CKA_WRAP_WITH_TRUSTED => flag(false),
        CKA_ALLOWED_MECHANISMS => Ok(mechanism::allowed(key_type, uses)
            .flat_map(CK_ULONG::to_ne_bytes)
            .collect()),
        _ => return None,
    })
}

/// What a public key has, if its private key has `uses`.
fn public(key_type: KeyType, uses: Uses, attribute: Attribute) -> Option<Result<Vec<u8>>> {
    Some(match attribute {
        CKA_CLASS => number(CKO_PUBLIC_KEY),
        CKA_VERIFY => flag(uses.contains(Uses::SIGN)),
        CKA_ENCRYPT => flag(decrypts(uses)),
        CKA_ENCAPSULATE => flag(key_type::is_encapsulating(key_type)),
        CKA_DERIVE | CKA_VERIFY_RECOVER | CKA_WRAP | CKA_TRUSTED => flag(false),
        _ => return None,
    })
}

fn any_key<'a>(
    key_type: KeyType,
    attribute: Attribute,
    public_key: impl FnOnce() -> Result<&'a PublicKey>,
) -> Result<Vec<u8>> {
    match (attribute, key_type, key_type::parameters(key_type)) {
        (CKA_KEY_TYPE, ..) => number(key_type::code(key_type)),
        (CKA_START_DATE | CKA_END_DATE, ..) => Ok(Vec::new()),
        (CKA_SUBJECT, ..) if key_type.spec().public.is_some() => Ok(Vec::new()),
        (CKA_MODULUS_BITS, KeyType::Rsa(bits), _) => number(bits.into()),
        (_, _, Some((holder, parameters))) if holder == attribute => Ok(parameters),
        _ if key_type::public_attributes(key_type).contains(&attribute) => {
            key_type::public_value(public_key()?, attribute)
        }
        _ => unknown(),
    }
}

fn certificate(record: &Record, at: usize, attribute: Attribute) -> Result<Vec<u8>> {
    let field = |pick: fn(Certificate<'_>) -> &[u8]| {
        let der = record.chain()?.get(at).ok_or(CKR_OBJECT_HANDLE_INVALID)?;
        Ok(pick(Certificate::parse(der)?).to_vec())
    };
    match (attribute, at) {
        (CKA_CLASS, _) => number(CKO_CERTIFICATE),
        (CKA_CERTIFICATE_TYPE, _) => number(CKC_X_509),
        (CKA_TRUSTED, _) => flag(false),
        (CKA_CERTIFICATE_CATEGORY, 0) => number(CK_CERTIFICATE_CATEGORY_TOKEN_USER),
        (CKA_CERTIFICATE_CATEGORY, _) => number(CK_CERTIFICATE_CATEGORY_AUTHORITY),
        (CKA_LABEL, 0) => Ok(record.label(Part::Certificate).into()),
        (CKA_ID, 0) => Ok(record.id(Part::Certificate).into()),
        // An issuer is found by its subject. With the key's ID, it would pass for the key's own.
        (CKA_LABEL | CKA_ID | CKA_START_DATE | CKA_END_DATE | CKA_URL, _) => Ok(Vec::new()),
        (CKA_VALUE, _) => field(|it| it.der),
        (CKA_SUBJECT, _) => field(|it| it.subject),
        (CKA_ISSUER, _) => field(|it| it.issuer),
        (CKA_SERIAL_NUMBER, _) => field(|it| it.serial_number),
        (CKA_PUBLIC_KEY_INFO, _) => field(|it| it.public_key_info),
        _ => unknown(),
    }
}

fn data(name: &str, attribute: Attribute) -> Result<Vec<u8>> {
    match attribute {
        CKA_CLASS => number(CKO_DATA),
        CKA_LABEL => Ok(name.into()),
        CKA_APPLICATION => Ok(b"teasel".into()),
        CKA_OBJECT_ID => Ok(Vec::new()),
        _ => unknown(),
    }
}

fn temporary(object: &Temporary, attribute: Attribute) -> Result<Vec<u8>> {
    match (attribute, &object.value) {
        (CKA_LABEL, _) => Ok(object.label.clone().into()),
        (CKA_ID, _) => Ok(object.id.clone()),
        (CKA_LOCAL, _) => flag(false),
        (CKA_KEY_GEN_MECHANISM, _) => number(CK_UNAVAILABLE_INFORMATION),
        (_, Value::Public(key)) => public(key.key_type(), key.key_type().uses(), attribute)
            .unwrap_or_else(|| any_key(key.key_type(), attribute, || Ok(key))),
        (
            _,
            &Value::Secret {
                key_type,
                ref bytes,
                uses,
                sensitive,
                extractable,
            },
        ) => match attribute {
            CKA_SENSITIVE => flag(sensitive),
            CKA_EXTRACTABLE => flag(extractable),
            // It lies in Linux's memory.
            CKA_ALWAYS_SENSITIVE | CKA_NEVER_EXTRACTABLE => flag(false),
            CKA_VALUE if sensitive || !extractable => Err(CKR_ATTRIBUTE_SENSITIVE.into()),
            CKA_VALUE => Ok(bytes.to_vec()),
            CKA_VALUE_LEN => number(bytes.len() as CK_ULONG),
            _ => secret(key_type, uses, attribute).unwrap_or_else(|| {
                any_key(key_type, attribute, || {
                    Err(CKR_ATTRIBUTE_TYPE_INVALID.into())
                })
            }),
        },
    }
}

fn decrypts(uses: Uses) -> bool {
    uses.contains(Uses::DECRYPT) || uses.contains(Uses::DECRYPT_PKCS1)
}

fn flag(value: bool) -> Result<Vec<u8>> {
    Ok(vec![value.into()])
}

fn number(value: CK_ULONG) -> Result<Vec<u8>> {
    Ok(value.to_ne_bytes().into())
}

fn unknown() -> Result<Vec<u8>> {
    Err(CKR_ATTRIBUTE_TYPE_INVALID.into())
}
