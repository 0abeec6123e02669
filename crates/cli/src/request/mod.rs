//! PKCS#10 certificate requests.

pub mod attributes;

use std::net::IpAddr;

use const_oid::ObjectIdentifier;
use const_oid::db::{rfc3280, rfc4519};
use der::asn1::{Any, BitString, Ia5String, PrintableStringRef};
use der::{Decode, Encode, Tag};
use gp_transport::descriptor::Parameters;
use gp_transport::{PublicKey, Scheme, StoredKey, ecdsa};
use x509_cert::attr::AttributeTypeAndValue;
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::name::{Name, RdnSequence};
use x509_cert::request::{CertReq, CertReqInfo, Version};
use x509_cert::spki::AlgorithmIdentifierOwned;

pub use self::attributes::Attributes;
use crate::failure::{Cause, Failure, Result};

pub const LABEL: &str = "CERTIFICATE REQUEST";

/// Each attribute's name, identifier, string type and greatest length (RFC 5280).
const ATTRIBUTES: [(&str, ObjectIdentifier, Tag, usize); 12] = [
    ("CN", rfc4519::CN, Tag::Utf8String, 64),
    ("O", rfc4519::O, Tag::Utf8String, 64),
    ("OU", rfc4519::OU, Tag::Utf8String, 64),
    ("C", rfc4519::C, Tag::PrintableString, 2),
    ("ST", rfc4519::ST, Tag::Utf8String, 128),
    ("L", rfc4519::L, Tag::Utf8String, 128),
    ("street", rfc4519::STREET, Tag::Utf8String, 128),
    ("postalCode", rfc4519::POSTAL_CODE, Tag::Utf8String, 40),
    (
        "serialNumber",
        rfc4519::SERIAL_NUMBER,
        Tag::PrintableString,
        64,
    ),
    ("emailAddress", rfc3280::EMAIL_ADDRESS, Tag::Ia5String, 255),
    ("DC", rfc4519::DC, Tag::Ia5String, 63),
    ("UID", rfc4519::UID, Tag::Utf8String, 256),
];

/// A request for `key`, signed by it, as DER.
pub fn build(
    key: &StoredKey,
    public: &PublicKey,
    subject: Name,
    attributes: &Attributes<'_>,
) -> Result<Vec<u8>> {
    let info = CertReqInfo {
        version: Version::V1,
        subject,
        public_key: Decode::from_der(&public.to_der())?,
        attributes: attributes.encode()?,
    };
    let (algorithm, signature) = sign(key, &info.to_der()?)?;
    let request = CertReq {
        info,
        algorithm,
        signature: BitString::from_bytes(&signature)?,
    };
    Ok(request.to_der()?)
}

fn sign(key: &StoredKey, message: &[u8]) -> Result<(AlgorithmIdentifierOwned, Vec<u8>)> {
    let key_type = key.info().key_type;
    let Some(spec) = key_type.spec().signature else {
        let message = format!("a key of type {key_type} cannot sign a certificate request");
        return Err(Failure::new(Cause::BadInput, message));
    };
    let mut signature = match spec.hash {
        Some(hash) => key.sign(spec.scheme, &key.tee().digest(hash, message)?),
        None => key.sign(spec.scheme, message),
    }?;
    if spec.scheme == Scheme::Ecdsa {
        signature = ecdsa::to_der(&signature)?;
    }
    let algorithm = AlgorithmIdentifierOwned {
        oid: spec.id.oid,
        parameters: (spec.id.parameters == Parameters::Null).then(Any::null),
    };
    Ok((algorithm, signature))
}

/// Parses `/O=Acme/CN=gw` or `O=Acme, CN=gw`. Attributes keep the order in which they are written.
pub fn subject(text: &str) -> std::result::Result<Name, String> {
    let (separator, text) = match text.trim().strip_prefix('/') {
        Some(rest) => ('/', rest),
        None => (',', text),
    };
    let mut parts = vec![vec![String::new()]];
    let mut characters = text.chars();
    while let (Some(next), Some(part)) = (characters.next(), parts.last_mut()) {
        match next {
            '=' => part.push(String::new()),
            _ if next == separator => parts.push(vec![String::new()]),
            _ => {
                let literal = if next == '\\' {
                    characters.next()
                } else {
                    Some(next)
                };
                let last = part.len() - 1;
                part[last].push(literal.ok_or("it ends with a backslash")?);
            }
        }
    }
    let mut names = RdnSequence::default();
    for part in parts.iter().filter(|part| *part != &[""]) {
        let [name, value] = &part[..] else {
            return Err(format!(
                "'{}' is not NAME=VALUE; within a value, write \\{separator} and \\=",
                part.join("=")
            ));
        };
        let attribute = vec![attribute(name.trim(), value.trim())?];
        names.push(attribute.try_into().map_err(|error| format!("{error}"))?);
    }
    if names.is_empty() {
        return Err("it is empty".into());
    }
    let name = names.to_der().and_then(|der| Name::from_der(&der));
    name.map_err(|error| error.to_string())
}

fn attribute(name: &str, value: &str) -> std::result::Result<AttributeTypeAndValue, String> {
    let known = ATTRIBUTES
        .iter()
        .find(|one| one.0.eq_ignore_ascii_case(name));
    let Some(&(name, oid, tag, longest)) = known else {
        let names = ATTRIBUTES.map(|one| one.0).join(", ");
        return Err(format!("'{name}' is none of {names}"));
    };
    let shortest = if oid == rfc4519::C { longest } else { 1 };
    if !(shortest..=longest).contains(&value.chars().count()) {
        return Err(format!(
            "{name} takes at least {shortest} and at most {longest} characters"
        ));
    }
    let fits = match tag {
        Tag::PrintableString => PrintableStringRef::new(value).is_ok(),
        Tag::Ia5String => value.is_ascii(),
        _ => true,
    };
    let encoded = Any::new(tag, value.as_bytes()).ok();
    let value = encoded.filter(|_| fits && !value.contains(char::is_control));
    let value = value.ok_or_else(|| format!("{name} holds a character that it may not"))?;
    Ok(AttributeTypeAndValue { oid, value })
}

/// Parses `DNS:name`, `IP:address`, `email:address` or `URI:uri`.
pub fn alternative_name(text: &str) -> std::result::Result<GeneralName, &'static str> {
    let (kind, value) = text.split_once(':').unwrap_or_default();
    let value = value.trim();
    let ascii = || {
        let visible = !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_graphic());
        let text = Ia5String::new(value).ok().filter(|_| visible);
        text.ok_or("expected ASCII without spaces; write international names in their xn-- form")
    };
    match kind.trim().to_ascii_lowercase().as_str() {
        "dns" => ascii().map(GeneralName::DnsName),
        "email" => ascii().map(GeneralName::Rfc822Name),
        "uri" => ascii().map(GeneralName::UniformResourceIdentifier),
        "ip" => value
            .parse::<IpAddr>()
            .map(Into::into)
            .or(Err("expected an IP address")),
        _ => Err("expected DNS:, IP:, email: or URI: before each name"),
    }
}
