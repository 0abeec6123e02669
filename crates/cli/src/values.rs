//! Values that several commands take or show.

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use gp_transport::descriptor::Name;
use gp_transport::{Fault, KeyInfo, KeyType, Uses, limits};
use serde_json::{Value, json};
use uuid::Uuid;

pub use base16ct::lower::encode_string as hex;

#[derive(Args)]
pub struct KeyName {
    /// The key's name: up to 64 letters, digits, '.', '_' and '-'
    #[arg(value_parser = key_name)]
    pub name: String,
}

#[derive(Args)]
pub struct Usage {
    /// What the key may do, of sign, decrypt (for RSA, OAEP), decrypt-pkcs1, derive, encrypt and
    /// reencrypt [default: all that fit]
    #[arg(long, value_name = "LIST")]
    pub uses: Option<Uses>,
    /// A stored AES key that this AES key may re-encrypt messages for. May be repeated
    #[arg(long = "destination", value_name = "KEY", value_parser = key_name)]
    pub destinations: Vec<String>,
    /// Keep the key when the device is reset. Only root can store such a key
    #[arg(long)]
    pub permanent: bool,
}

#[derive(Clone)]
pub struct Bytes(pub Vec<u8>);

/// Takes `NAME` or `teasel:NAME`.
pub fn key_name(text: &str) -> Result<String, Fault> {
    name(gp_transport::key_name(text).unwrap_or(text))
}

pub fn name(text: &str) -> Result<String, Fault> {
    Name::new(text).map(|name| name.to_string())
}

pub fn uuid(text: &str) -> Result<u128, &'static str> {
    let uuid = Uuid::try_parse(text.trim()).map(|uuid| uuid.as_u128());
    uuid.or(Err(
        "expected a UUID, such as 5b1c0de5-73a4-4c8e-9f21-d06e8a47b3c9",
    ))
}

pub fn uuid_text(uuid: u128) -> String {
    Uuid::from_u128(uuid).to_string()
}

pub fn key_type() -> impl TypedValueParser<Value = KeyType> {
    PossibleValuesParser::new(KeyType::ALL.iter().map(KeyType::to_string)).try_map(|text| {
        let named = |one: &KeyType| one.to_string().eq_ignore_ascii_case(&text);
        KeyType::ALL
            .iter()
            .copied()
            .find(named)
            .ok_or("unknown key type")
    })
}

pub fn bytes(text: &str) -> Result<Bytes, &'static str> {
    let decoded = base16ct::mixed::decode_vec(text.trim());
    decoded
        .map(Bytes)
        .or(Err("expected pairs of hexadecimal digits"))
}

pub fn nonce(text: &str) -> Result<Bytes, String> {
    let (min, max) = (limits::NONCE_MIN_LEN, limits::NONCE_MAX_LEN);
    let nonce = bytes(text)?;
    match nonce.0.len() {
        len if (min..=max).contains(&len) => Ok(nonce),
        len => Err(format!("a nonce has {min} to {max} bytes, not {len}")),
    }
}

/// As in "1 key" and "2 keys".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn key_json(key: &KeyInfo) -> Value {
    json!({
        "name": key.name,
        "id": hex(&key.id),
        "type": key.key_type.to_string(),
        "origin": key.origin.to_string(),
        "owner": key.ownership.owner,
        "group": key.ownership.group,
        "owner_ta": key.owner_ta.map(uuid_text),
        "uses": key.uses.names().collect::<Vec<_>>(),
        "permanent": key.permanent,
        "certificates": key.certificates,
        "label": key.label,
        "object_id": key.object_id.as_deref().map(hex),
    })
}
