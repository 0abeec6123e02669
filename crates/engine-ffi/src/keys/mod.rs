//! Stored keys as `EVP_PKEY`s, and where the operations of every key run.

// A new type of key must fail to compile wherever it needs a decision.
#![deny(
    clippy::match_wildcard_for_single_variants,
    clippy::wildcard_enum_match_arm
)]

mod curve25519;
mod ec;
mod file;
mod link;
mod rsa;

use std::ffi::c_int;
use std::sync::LazyLock;

use gp_transport::KeyType;
use teasel_frontend::{Key, Result, invalid};

use crate::ffi::Engine;
use crate::ffi::keys::{Asn1Method, HmacType, NewKey, PkeyMethod};
use crate::ffi::sys::{EVP_PKEY_ED25519, EVP_PKEY_RSA, EVP_PKEY_RSA_PSS, EVP_PKEY_X25519};

struct Methods {
    hmac: HmacType,
    /// For what a stored key cannot do through the methods of `RSA` and `EC_KEY`.
    pkey: [(c_int, PkeyMethod); 5],
    asn1: [(c_int, Asn1Method); Asn1Method::IDS.len()],
}

static METHODS: LazyLock<Methods> = LazyLock::new(|| {
    let hmac = HmacType::add(c"TEASEL-HMAC");
    Methods {
        hmac,
        pkey: [
            (EVP_PKEY_RSA, PkeyMethod::rsa::<rsa::Operations>()),
            (EVP_PKEY_RSA_PSS, PkeyMethod::rsa_pss::<rsa::Operations>()),
            (
                EVP_PKEY_ED25519,
                PkeyMethod::ed25519::<curve25519::Operations>(),
            ),
            (
                EVP_PKEY_X25519,
                PkeyMethod::x25519::<curve25519::Operations>(),
            ),
            (hmac.id(), hmac.method()),
        ],
        asn1: Asn1Method::IDS.map(|id| (id, Asn1Method::new::<file::Files>(id))),
    }
});

pub fn bind(engine: Engine<'_>) -> Result<()> {
    LazyLock::force(&METHODS);
    engine.set_key_methods(*rsa::METHOD, *ec::METHOD)
}

/// OpenSSL has no fall-back from an engine that a caller names, so all else gets its own method.
pub fn pkey_method(id: c_int) -> Option<PkeyMethod> {
    find(&METHODS.pkey, id).or_else(|| PkeyMethod::builtin(id))
}

pub fn asn1_method(id: c_int) -> Option<Asn1Method> {
    find(&METHODS.asn1, id)
}

pub fn load_private(name: &str) -> Result<NewKey> {
    private_key(Key::open(name)?)
}

pub fn private_key(key: Key) -> Result<NewKey> {
    let stored = key.stored().ok_or_else(|| invalid("not a stored key"))?;
    match stored.info().key_type {
        KeyType::Rsa(_)
        | KeyType::Ec(_)
        | KeyType::Ed25519
        | KeyType::X25519
        | KeyType::MlDsa(_)
        | KeyType::MlKem(_) => {
            let mut pkey = public_half(&stored.info().name, &key)?;
            file::adopt(pkey.unshared(), key)?;
            Ok(pkey)
        }
        KeyType::Hmac => METHODS.hmac.new_key(stored.clone()),
        KeyType::Aes(_) => Err(invalid(format!(
            "{} is an AES key; give its name as the key of a teasel-aes cipher",
            stored.info().name
        ))),
    }
}

pub fn load_public(name: &str) -> Result<NewKey> {
    public_half(name, &Key::open(name)?)
}

fn public_half(name: &str, key: &Key) -> Result<NewKey> {
    if let Some(der) = key.pss_public_key()? {
        return NewKey::from_public_der(&der);
    }
    let public = key.public_key();
    NewKey::public(public.ok_or_else(|| invalid(format!("{name} has no public half")))?)
}

fn find<M: Copy>(methods: &[(c_int, M)], id: c_int) -> Option<M> {
    let (_, method) = methods.iter().find(|(own, _)| *own == id)?;
    Some(*method)
}
