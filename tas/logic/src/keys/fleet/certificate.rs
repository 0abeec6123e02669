//! The only two things that the attestation key signs. The caller chooses no more of either than
//! a nonce, inside an octet string, and root the device's name, inside a sequence.

use der::asn1::ObjectIdentifier;
use der::{Tag, TagNumber};
use teasel_descriptor::fleet::{ATTESTATION_PURPOSE, CLAIMS_EXTENSION, CLAIMS_VERSION};
use teasel_descriptor::limits::SUBJECT_LEN;
use teasel_descriptor::{
    Fault, Hash, KeyInfo, Origin, Parameters, PrivateKey, PublicForm, PublicKey, RELEASE, Uses,
};

use super::asn1::{NULL, bits, context, octets, oid, sequence, set, tagged, text, unsigned, value};
use super::identity::point;
use crate::memory::Bytes;
use crate::platform::{AsymmetricOperation, Platform, Purpose};
use crate::primitives::{Output, hash, random};
use crate::{Result, entropy};

const COMMON_NAME: ObjectIdentifier = oid("2.5.4.3");
const SUBJECT_KEY_ID: ObjectIdentifier = oid("2.5.29.14");
const KEY_USAGE: ObjectIdentifier = oid("2.5.29.15");
const BASIC_CONSTRAINTS: ObjectIdentifier = oid("2.5.29.19");
const AUTHORITY_KEY_ID: ObjectIdentifier = oid("2.5.29.35");
const EXTENDED_KEY_USAGE: ObjectIdentifier = oid("2.5.29.37");
const EXTENSION_REQUEST: ObjectIdentifier = oid("1.2.840.113549.1.9.14");
const ECDSA_WITH_SHA256: ObjectIdentifier = oid("1.2.840.10045.4.3.2");
const PURPOSE: ObjectIdentifier = oid(ATTESTATION_PURPOSE);
const CLAIMS: ObjectIdentifier = oid(CLAIMS_EXTENSION);

/// A bit string with only keyCertSign.
const SIGNS_CERTIFICATES: &[u8] = &[3, 2, 2, 4];
const X509_V3: u8 = 2;
/// The first field of an authority key identifier.
const KEY_ID_FIELD: Tag = Tag::ContextSpecific {
    constructed: false,
    number: TagNumber(0),
};

pub struct Claims<'a> {
    pub nonce: &'a [u8],
    /// `None` for the provisioning key.
    pub key: Option<KeyInfo<'a>>,
    pub sender: &'a [u8],
    pub spare: &'a [u8],
    pub kem_key: &'a [u8],
}

/// A PKCS#10 request for an authority that can issue statements and no further authority.
pub fn request(platform: &impl Platform, key: &PrivateKey, subject: &[u8]) -> Result<Bytes> {
    let extensions = sequence(&[
        &critical(
            BASIC_CONSTRAINTS,
            &sequence(&[&value(&true)?, &value(&0u8)?])?,
        )?,
        &critical(KEY_USAGE, SIGNS_CERTIFICATES)?,
        &only_for_attestation()?,
        &non_critical(SUBJECT_KEY_ID, &octets(&key_id(platform, key)?)?)?,
    ])?;
    let info = sequence(&[
        &value(&0u8)?,
        subject,
        &public_key_info(&key.public_half().ok_or(Fault::Internal)?)?,
        &context(
            0,
            &sequence(&[&value(&EXTENSION_REQUEST)?, &set(&extensions)?])?,
        )?,
    ])?;
    signed(platform, key, &info)
}

/// A certificate for `subject` that states `claims`.
pub fn statement<P: Platform>(
    platform: &P,
    (issuer, issuer_name): (&PrivateKey, &[u8]),
    subject: &PublicKey,
    claims: &Claims,
) -> Result<Bytes> {
    // The TEE has no clock to trust; the nonce is what makes a statement fresh.
    let always = sequence(&[
        &tagged(Tag::UtcTime, &[b"700101000000Z"])?,
        &tagged(Tag::GeneralizedTime, &[b"99991231235959Z"])?,
    ])?;
    let authority = tagged(KEY_ID_FIELD, &[&key_id(platform, issuer)?])?;
    let extensions = sequence(&[
        &critical(BASIC_CONSTRAINTS, &sequence(&[])?)?,
        &only_for_attestation()?,
        &non_critical(AUTHORITY_KEY_ID, &sequence(&[&authority])?)?,
        &non_critical(CLAIMS, &claims.encode(platform)?)?,
    ])?;
    let body = sequence(&[
        &context(0, &value(&X509_V3)?)?,
        &unsigned(&random::<16>(platform))?,
        &signature_algorithm()?,
        issuer_name,
        &always,
        // Not the key's name, which a careless TLS client could take for a host's.
        &name(&[b"Teasel statement"])?,
        &public_key_info(subject)?,
        &context(3, &extensions)?,
    ])?;
    signed(platform, issuer, &body)
}

impl Claims<'_> {
    fn encode<P: Platform>(&self, platform: &P) -> Result<Bytes> {
        let key = self.key.as_ref();
        let origin: u8 = match key.map_or(Origin::Generated, |key| key.origin) {
            Origin::Generated => 0,
            Origin::Imported => 1,
            Origin::Provisioned => 2,
            _ => return Err(Fault::Unsupported),
        };
        sequence(&[
            &value(&CLAIMS_VERSION)?,
            &octets(self.nonce)?,
            &value(&u8::from(key.is_none()))?,
            &text(&[key.map_or("", |key| key.name.as_str()).as_bytes()])?,
            &octets(key.map_or(&[], |key| &key.id))?,
            &value(&origin)?,
            &value(&key.map_or(Uses::DERIVE.bits(), |key| key.uses.bits()))?,
            &text(&[RELEASE.as_bytes()])?,
            &value(&P::SOFTWARE)?,
            &octets(self.sender)?,
            &octets(platform.measurement().as_ref().map_or(&[], |digest| digest))?,
            &device(platform)?,
            &octets(self.spare)?,
            &octets(self.kem_key)?,
        ])
    }
}

fn device(platform: &impl Platform) -> Result<Bytes> {
    let mut state = platform.device_state()?;
    // This also gives away firmware that tells nothing, and the emulator's shim.
    if platform.has_public_device_key()? {
        state.development = Some(true);
    }
    let answer = |fact: Option<bool>| value(&fact.map_or(0, |yes| 1 + u8::from(yes)));
    sequence(&[
        &answer(state.closed)?,
        &answer(state.secure_ram)?,
        &answer(state.rollback_protected)?,
        &answer(state.development)?,
    ])
}

fn signed(platform: &impl Platform, key: &PrivateKey, body: &[u8]) -> Result<Bytes> {
    let mut fixed = [0; 64];
    let digest = hash(platform, Hash::Sha256, &[body])?;
    entropy::bind_nonce(platform, &digest)?;
    platform
        .load_private(key, Purpose::Sign)?
        .sign(&digest, &mut fixed)?;
    let (r, s) = fixed.split_at(32);
    let signature = sequence(&[&unsigned(r)?, &unsigned(s)?])?;
    sequence(&[body, &signature_algorithm()?, &bits(&signature)?])
}

fn signature_algorithm() -> Result<Bytes> {
    sequence(&[&value(&ECDSA_WITH_SHA256)?])
}

/// Checks that `name` is one sequence, so that it cannot stand for the fields after it.
pub fn check_name(name: &[u8]) -> Result<()> {
    let (len, content) = match name {
        _ if name.len() > SUBJECT_LEN => return Err(Fault::TooLarge),
        [0x30, len @ 1..=0x7f, content @ ..] | [0x30, 0x81, len @ 0x80..=0xff, content @ ..] => {
            (u16::from(*len), content)
        }
        [0x30, 0x82, high @ 1..=0xff, low, content @ ..] => {
            (u16::from_be_bytes([*high, *low]), content)
        }
        _ => return Err(Fault::Malformed),
    };
    (usize::from(len) == content.len())
        .then_some(())
        .ok_or(Fault::Malformed)
}

/// The name of a device that has been given none.
pub fn device_name(platform: &impl Platform, key: &PrivateKey) -> Result<Bytes> {
    let digest = hash(platform, Hash::Sha256, &[point(key)?])?;
    let digit = |nibble: u8| b"0123456789abcdef"[usize::from(nibble & 15)];
    let mut digits = [[0; 2]; 16];
    for (pair, &byte) in digits.iter_mut().zip(digest.iter()) {
        *pair = [digit(byte >> 4), digit(byte)];
    }
    name(&[b"Teasel device ", digits.as_flattened()])
}

/// The first method of RFC 5280, 4.2.1.2, which is OpenSSL's `subjectKeyIdentifier = hash`.
fn key_id(platform: &impl Platform, key: &PrivateKey) -> Result<Output> {
    hash(platform, Hash::Sha1, &[point(key)?])
}

fn name(common_name: &[&[u8]]) -> Result<Bytes> {
    sequence(&[&set(&sequence(&[
        &value(&COMMON_NAME)?,
        &text(common_name)?,
    ])?)?])
}

fn only_for_attestation() -> Result<Bytes> {
    critical(EXTENDED_KEY_USAGE, &sequence(&[&value(&PURPOSE)?])?)
}

fn critical(id: ObjectIdentifier, content: &[u8]) -> Result<Bytes> {
    sequence(&[&value(&id)?, &value(&true)?, &octets(content)?])
}

fn non_critical(id: ObjectIdentifier, content: &[u8]) -> Result<Bytes> {
    sequence(&[&value(&id)?, &octets(content)?])
}

fn public_key_info(key: &PublicKey) -> Result<Bytes> {
    let id = key.key_type().spec().public.ok_or(Fault::Internal)?.id;
    let algorithm = match id.parameters {
        Parameters::Absent => sequence(&[&value(&id.oid)?]),
        Parameters::Null => sequence(&[&value(&id.oid)?, NULL]),
        Parameters::Curve(curve) => sequence(&[&value(&id.oid)?, &value(&curve)?]),
    };
    let key = match key.form() {
        PublicForm::Rsa { n, e } => bits(&sequence(&[&unsigned(n)?, &unsigned(e)?])?),
        PublicForm::Bytes(bytes) => bits(bytes),
    };
    sequence(&[&algorithm?, &key?])
}
