//! What a request asks for besides its subject.

use const_oid::{AssociatedOid, ObjectIdentifier};
use der::asn1::{Any, OctetString, PrintableStringRef, SetOfVec};
use der::flagset::FlagSet;
use der::{Encode, Tag};
use x509_cert::attr::Attribute;
use x509_cert::ext::Extension;
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{ExtendedKeyUsage, KeyUsage, KeyUsages, SubjectAltName};
use x509_cert::request::ExtensionReq;

use crate::failure::{Cause, Failure, Result};

const CHALLENGE_PASSWORD: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.9.7");
/// In characters (RFC 2985).
const CHALLENGE_PASSWORD_LEN: usize = 255;

const KEY_USAGES: [(&str, KeyUsages); 9] = [
    ("digitalSignature", KeyUsages::DigitalSignature),
    ("nonRepudiation", KeyUsages::NonRepudiation),
    ("keyEncipherment", KeyUsages::KeyEncipherment),
    ("dataEncipherment", KeyUsages::DataEncipherment),
    ("keyAgreement", KeyUsages::KeyAgreement),
    ("keyCertSign", KeyUsages::KeyCertSign),
    ("cRLSign", KeyUsages::CRLSign),
    ("encipherOnly", KeyUsages::EncipherOnly),
    ("decipherOnly", KeyUsages::DecipherOnly),
];

const PURPOSES: [(&str, &str); 7] = [
    ("serverAuth", "1.3.6.1.5.5.7.3.1"),
    ("clientAuth", "1.3.6.1.5.5.7.3.2"),
    ("codeSigning", "1.3.6.1.5.5.7.3.3"),
    ("emailProtection", "1.3.6.1.5.5.7.3.4"),
    ("timeStamping", "1.3.6.1.5.5.7.3.8"),
    ("OCSPSigning", "1.3.6.1.5.5.7.3.9"),
    ("ipsecIKE", "1.3.6.1.5.5.7.3.17"),
];

pub struct Attributes<'a> {
    pub alternatives: &'a [GeneralName],
    pub key_usages: &'a [KeyUsages],
    pub purposes: &'a [ObjectIdentifier],
    pub challenge_password: Option<&'a [u8]>,
}

impl Attributes<'_> {
    pub(super) fn encode(&self) -> Result<SetOfVec<Attribute>> {
        let mut attributes = SetOfVec::new();
        let extensions = self.extensions()?;
        if !extensions.is_empty() {
            attributes.insert(ExtensionReq(extensions).try_into()?)?;
        }
        if let Some(password) = self.challenge_password {
            attributes.insert(challenge(password)?)?;
        }
        Ok(attributes)
    }

    fn extensions(&self) -> Result<Vec<Extension>> {
        let mut extensions = Vec::new();
        if !self.alternatives.is_empty() {
            extensions.push(extension(&SubjectAltName(self.alternatives.into()), false)?);
        }
        if !self.key_usages.is_empty() {
            let bits = (self.key_usages.iter()).fold(FlagSet::default(), |all, one| all | *one);
            // RFC 5280 recommends that this one be critical.
            extensions.push(extension(&KeyUsage(bits), true)?);
        }
        if !self.purposes.is_empty() {
            extensions.push(extension(&ExtendedKeyUsage(self.purposes.into()), false)?);
        }
        Ok(extensions)
    }
}

pub fn key_usage(text: &str) -> std::result::Result<KeyUsages, String> {
    look_up(&KEY_USAGES, text)
}

/// Parses an extended key usage.
pub fn purpose(text: &str) -> std::result::Result<ObjectIdentifier, String> {
    let named = look_up(&PURPOSES, text);
    ObjectIdentifier::new(named.as_deref().unwrap_or(text.trim())).map_err(|_| {
        format!(
            "{}, or a dotted identifier",
            named.err().unwrap_or_default()
        )
    })
}

fn look_up<T: Copy>(table: &[(&str, T)], text: &str) -> std::result::Result<T, String> {
    let found = table
        .iter()
        .find(|one| one.0.eq_ignore_ascii_case(text.trim()));
    found.map(|one| one.1).ok_or_else(|| {
        let names: Vec<_> = table.iter().map(|one| one.0).collect();
        format!("expected one of {}", names.join(", "))
    })
}

fn extension<T: AssociatedOid + Encode>(value: &T, critical: bool) -> Result<Extension> {
    Ok(Extension {
        extn_id: T::OID,
        critical,
        extn_value: OctetString::new(value.to_der()?)?,
    })
}

fn challenge(password: &[u8]) -> Result<Attribute> {
    let fits = |text: &&str| (1..=CHALLENGE_PASSWORD_LEN).contains(&text.chars().count());
    let Some(text) = str::from_utf8(password).ok().filter(fits) else {
        let message =
            format!("a challenge password has 1 to {CHALLENGE_PASSWORD_LEN} characters, in UTF-8");
        return Err(Failure::new(Cause::BadInput, message));
    };
    // RFC 2985 asks for a PrintableString where one will do, and some SCEP servers read no other.
    let tag = PrintableStringRef::new(text).map_or(Tag::Utf8String, |_| Tag::PrintableString);
    Ok(Attribute {
        oid: CHALLENGE_PASSWORD,
        values: vec![Any::new(tag, password)?].try_into()?,
    })
}
