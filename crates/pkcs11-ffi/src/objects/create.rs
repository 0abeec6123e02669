//! New objects. A key for the token becomes an ordinary stored key.

use std::sync::Arc;

use cryptoki_sys::*;
use gp_transport::descriptor::Name;
use gp_transport::descriptor::tags::{Part, Tag};
use gp_transport::{ErrorKind, Fault, KeyParts, KeyType, RsaCrt, Rules, StoredKey, TagList, Uses};
use teasel_frontend::tee;

use super::handles::{self, handle_of};
use super::{Object, Record, Temporary, Value, certificates, search};
use crate::error::{Error, Result, require};
use crate::session::Session;
use crate::template::Template;
use crate::{Bytes, key_type};

/// Each attribute that allows something, and the uses that it stands for.
const USES: [(CK_ATTRIBUTE_TYPE, Uses); 5] = [
    (CKA_SIGN, Uses::SIGN),
    (CKA_DECRYPT, Uses::DECRYPT.with(Uses::DECRYPT_PKCS1)),
    (CKA_ENCRYPT, Uses::ENCRYPT),
    (CKA_DERIVE, Uses::DERIVE),
    (CKA_DECAPSULATE, Uses::DERIVE),
];

type Handle = CK_OBJECT_HANDLE;

pub fn create(session: &Session, template: &Template) -> Result<Handle> {
    let class = template.required_number(CKA_CLASS)?;
    match class {
        CKO_SECRET_KEY => {
            template.required(CKA_KEY_TYPE)?;
            return keep_secret(session, template, template.required(CKA_VALUE)?);
        }
        CKO_PUBLIC_KEY if !template.is_for_token()? => {
            let value = Value::Public(key_type::public_key(template)?);
            return temporary(session, template, value);
        }
        _ => require_token(session, template)?,
    }
    handle_of(&match class {
        CKO_PRIVATE_KEY => Object::Key(import_private(template)?),
        CKO_PUBLIC_KEY => Object::Public(show_public(template)?),
        CKO_CERTIFICATE => certificates::add(template)?,
        CKO_DATA => {
            let name = template.label()?.ok_or(CKR_TEMPLATE_INCOMPLETE)?;
            tee()?.create_secret(name, template.bytes(CKA_VALUE).unwrap_or_default(), None)?;
            Object::Data(name.into())
        }
        _ => return Err(CKR_ATTRIBUTE_VALUE_INVALID.into()),
    })
}

/// Returns the handles of the public and the private key.
pub fn generate_pair(
    session: &Session,
    code: CK_KEY_TYPE,
    public: &Template,
    private: &Template,
) -> Result<[Handle; 2]> {
    require_token(session, private)?;
    public.check_restrictions()?;
    for (template, class) in [(public, CKO_PUBLIC_KEY), (private, CKO_PRIVATE_KEY)] {
        template.expect(CKA_CLASS, class)?;
        template.expect(CKA_KEY_TYPE, code)?;
    }
    let key_type = match code {
        CKK_RSA => rsa_size(public)?,
        _ => key_type::of_pair(code, public)?,
    };
    // Some callers name only one half.
    let names = public
        .0
        .iter()
        .filter(|(it, _)| [CKA_LABEL, CKA_ID].contains(it));
    let private = Template(names.chain(&private.0).copied().collect());
    let mut tags = public.tags(Part::Public)?;
    let shared = private.tags(Part::Public)?;
    tags.retain(|tag| !shared.contains(tag));
    let record = generate(&private, key_type, tags)?;
    Ok([
        handle_of(&Object::Public(Arc::clone(&record)))?,
        handle_of(&Object::Key(record))?,
    ])
}

pub fn generate_secret(
    session: &Session,
    code: CK_KEY_TYPE,
    template: &Template,
) -> Result<Handle> {
    template.expect(CKA_CLASS, CKO_SECRET_KEY)?;
    let len = template.required_number(CKA_VALUE_LEN)? as usize;
    let key_type = key_type::of_secret(template.number(CKA_KEY_TYPE)?.unwrap_or(code), len)?;
    require(key_type::code(key_type) == code, CKR_TEMPLATE_INCONSISTENT)?;
    if !template.is_for_token()? {
        let mut bytes = Bytes::new(vec![0; len]);
        teasel_frontend::random(&mut bytes)?;
        return temporary(session, template, secret(template, key_type, bytes)?);
    }
    require_token(session, template)?;
    let record = generate(template, key_type, length_tag(key_type, len));
    let record = record.map_err(|error| error.recoded(CKR_DATA_LEN_RANGE, CKR_KEY_SIZE_RANGE))?;
    handle_of(&Object::Key(record))
}

/// Makes a secret key of `bytes`, which the caller gave or a peer agreed on.
pub fn keep_secret(session: &Session, template: &Template, bytes: &[u8]) -> Result<Handle> {
    template.expect(CKA_CLASS, CKO_SECRET_KEY)?;
    let code = template.number(CKA_KEY_TYPE)?.unwrap_or(CKK_GENERIC_SECRET);
    let key_type = key_type::of_secret(code, bytes.len())?;
    if !template.is_for_token()? {
        return temporary(
            session,
            template,
            secret(template, key_type, bytes.to_vec().into())?,
        );
    }
    require_token(session, template)?;
    let parts = if code == CKK_AES {
        KeyParts::Aes(bytes)
    } else {
        KeyParts::Hmac(bytes)
    };
    handle_of(&Object::Key(import(
        template,
        parts,
        length_tag(key_type, bytes.len()),
    )?))
}

fn require_token(session: &Session, template: &Template) -> Result {
    if !template.is_for_token()? {
        let cause = "only public and secret keys can be session objects; set CKA_TOKEN";
        return Err(Error::new(CKR_TEMPLATE_INCONSISTENT, cause));
    }
    session.require_writable()?;
    template.check_restrictions()
}

fn temporary(session: &Session, template: &Template, value: Value) -> Result<Handle> {
    template.check_restrictions()?;
    handle_of(&Object::Temporary(Arc::new(Temporary {
        session: session.handle,
        label: template.label()?.unwrap_or_default().into(),
        id: template.id()?.unwrap_or_default().into(),
        value,
    })))
}

fn secret(template: &Template, key_type: KeyType, bytes: Bytes) -> Result<Value> {
    Ok(Value::Secret {
        key_type,
        bytes,
        uses: uses(template, key_type)?,
        sensitive: template.flag(CKA_SENSITIVE)?.unwrap_or(false),
        extractable: template.flag(CKA_EXTRACTABLE)?.unwrap_or(true),
    })
}

fn rsa_size(template: &Template) -> Result<KeyType> {
    let bits = template.required_number(CKA_MODULUS_BITS)?;
    let key_type = KeyType::Rsa(bits.try_into().unwrap_or(0));
    require(key_type.spec().can_generate, CKR_KEY_SIZE_RANGE)?;
    let exponent = template.bytes(CKA_PUBLIC_EXPONENT).unwrap_or(&[1, 0, 1]);
    if !exponent
        .iter()
        .skip_while(|byte| **byte == 0)
        .eq(&[1, 0, 1])
    {
        let cause = "the TEE generates RSA keys with the exponent 65537";
        return Err(Error::new(CKR_ATTRIBUTE_VALUE_INVALID, cause));
    }
    Ok(key_type)
}

fn length_tag(key_type: KeyType, len: usize) -> Vec<Tag<'static>> {
    Vec::from_iter((key_type == KeyType::Hmac).then_some(Tag::SecretLen(len as u16)))
}

fn generate<'a>(
    template: &Template<'a>,
    key_type: KeyType,
    tags: Vec<Tag<'a>>,
) -> Result<Arc<Record>> {
    // The caller may be counting on a backup that it could never make.
    if template.flag(CKA_EXTRACTABLE)? == Some(true) {
        let cause = "a stored key never leaves the TEE, so CKA_EXTRACTABLE cannot be true";
        return Err(Error::new(CKR_ATTRIBUTE_VALUE_INVALID, cause));
    }
    store(template, key_type, tags, |name, rules| {
        tee()?.create_key(name, key_type, rules)
    })
}

fn import<'a>(template: &Template<'a>, key: KeyParts, tags: Vec<Tag<'a>>) -> Result<Arc<Record>> {
    store(template, key.key_type(), tags, |name, rules| {
        tee()?.import_key(name, key, rules)
    })
}

fn import_private(template: &Template) -> Result<Arc<Record>> {
    let code = template.required_number(CKA_KEY_TYPE)?;
    if code != CKK_RSA {
        let key = key_type::private_key(key_type::of_pair(code, template)?, template)?;
        return import(template, key.parts(), Vec::new());
    }
    let factors = || {
        Some(RsaCrt {
            p: template.bytes(CKA_PRIME_1)?,
            q: template.bytes(CKA_PRIME_2)?,
            dp: template.bytes(CKA_EXPONENT_1)?,
            dq: template.bytes(CKA_EXPONENT_2)?,
            qinv: template.bytes(CKA_COEFFICIENT)?,
        })
    };
    let key = KeyParts::Rsa {
        n: template.required(CKA_MODULUS)?,
        e: template.required(CKA_PUBLIC_EXPONENT)?,
        d: template.required(CKA_PRIVATE_EXPONENT)?,
        crt: factors(),
    };
    import(template, key, Vec::new())
}

/// A stored key has its public half already, so this only names it.
fn show_public(template: &Template) -> Result<Arc<Record>> {
    let key = key_type::public_key(template)?;
    let record = owner_of(template, key.key_type(), |own| *own == key)?.ok_or_else(|| {
        let cause = "a public key is stored only with its private key, which comes first";
        Error::new(CKR_TEMPLATE_INCONSISTENT, cause)
    })?;
    let tags = template.tags(Part::Public)?.into_iter();
    record
        .key()?
        .set_tags(&TagList::new(tags.chain([Tag::PublicHidden(false)]))?)?;
    handles::refresh(&record)
}

/// The stored key whose public half `is_it` picks. Those named as in `template` are tried first.
pub(super) fn owner_of(
    template: &Template,
    key_type: KeyType,
    is_it: impl Fn(&gp_transport::PublicKey) -> bool,
) -> Result<Option<Arc<Record>>> {
    let (id, label, mut records) = (template.id()?, template.label()?, search::records()?);
    records.retain(|record| record.info.key_type == key_type);
    records.sort_by_key(|it| {
        (
            id != Some(it.id(Part::Key)),
            label != Some(it.label(Part::Key)),
        )
    });
    for record in records {
        if is_it(record.public_key()?) {
            return Ok(Some(record));
        }
    }
    Ok(None)
}

/// Has `make` store a key. Its name is its label if that is a free name, and else resembles it.
fn store<'a>(
    template: &Template<'a>,
    key_type: KeyType,
    mut tags: Vec<Tag<'a>>,
    make: impl Fn(&str, &Rules) -> gp_transport::Result<StoredKey>,
) -> Result<Arc<Record>> {
    let label = template.label()?.unwrap_or_default();
    tags.extend(template.id()?.map(|id| Tag::ObjectId(Part::Key, id)));
    let mut rules = Rules::default();
    let uses = uses(template, key_type)?;
    if uses.contains(Uses::ENCRYPT) && !uses.contains(Uses::DECRYPT) {
        let cause = "whoever chooses GCM's nonce can decrypt, so CKA_ENCRYPT needs CKA_DECRYPT";
        return Err(Error::new(CKR_TEMPLATE_INCONSISTENT, cause));
    }
    rules.uses = Some(uses);
    rules.tags = TagList::new(tags.clone())?;
    if Name::new(label).is_ok() {
        match make(label, &rules) {
            Err(error) if error.kind() == ErrorKind::Refused(Fault::Exists) => {}
            outcome => return Ok(Record::opened(outcome?)),
        }
    }
    tags.extend((!label.is_empty()).then_some(Tag::Label(Part::Key, label)));
    rules.tags = TagList::new(tags)?;
    Ok(Record::opened(make(&unique_name(label)?, &rules)?))
}

fn unique_name(label: &str) -> Result<String> {
    let words = label.split(|it: char| !it.is_ascii_alphanumeric());
    let stem = words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-");
    let stem = if stem.is_empty() { "key" } else { &stem };
    let mut suffix = [0; 4];
    tee()?.random(&mut suffix)?;
    Ok(format!("{stem:.48}-{:08x}", u32::from_ne_bytes(suffix)))
}

/// The uses that the template asks for or, if it asks for none that fit, all that it does not rule out.
fn uses(template: &Template, key_type: KeyType) -> Result<Uses> {
    let (mut wanted, mut open) = (Uses::NONE, Uses::NONE);
    let other = if key_type::is_encapsulating(key_type) {
        CKA_DERIVE
    } else {
        CKA_DECAPSULATE
    };
    for (attribute, uses) in USES.into_iter().filter(|(it, _)| *it != other) {
        let fitting = Uses::from_bits(uses.bits() & key_type.uses().bits());
        match template.flag(attribute)? {
            Some(true) => wanted = wanted | fitting,
            None => open = open | fitting,
            Some(false) => {}
        }
    }
    Ok(if wanted == Uses::NONE { open } else { wanted })
}
