//! Opens a PKCS#12 bundle (RFC 7292) that a password protects.

mod mac;

use const_oid::ObjectIdentifier;
use der::asn1::{AnyRef, OctetStringRef};
use der::{Decode, Encode, Sequence, Tagged};
use pkcs8::AlgorithmIdentifierRef;

use self::mac::MacData;
use super::password::{Password, Secret};
use super::{Key, asymmetric, describe, encrypted};
use crate::pkcs7::{self, FIRST, Typed};
use crate::public::distinct;
use crate::{Error, Result, ber};

const DATA: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.7.1");
const ENCRYPTED_DATA: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.7.6");
const KEY_BAG: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.12.10.1.1");
const SHROUDED_BAG: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.12.10.1.2");
const CERT_BAG: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.12.10.1.3");
const X509: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.9.22.1");

/// Each encrypted part costs a derivation. Programs write one.
const ENCRYPTED_PARTS: usize = 16;

#[derive(Sequence)]
struct Pfx<'a> {
    version: u8,
    content: Typed<'a>,
    mac: Option<MacData<'a>>,
}

#[derive(Sequence)]
struct SafeBag<'a> {
    kind: ObjectIdentifier,
    #[asn1(context_specific = "0")]
    value: AnyRef<'a>,
    attributes: Option<AnyRef<'a>>,
}

#[derive(Sequence)]
struct EncryptedContent<'a> {
    kind: ObjectIdentifier,
    scheme: AlgorithmIdentifierRef<'a>,
    ciphertext: AnyRef<'a>,
}

/// What a bundle holds, as DER. A key that has its own encryption is still encrypted.
#[derive(Default)]
struct Contents {
    keys: Vec<(ObjectIdentifier, Secret)>,
    certificates: Vec<Vec<u8>>,
}

/// The one key in `bundle`, with all the certificates.
pub(super) fn private_key(bundle: &[u8], password: Option<&[u8]>) -> Result<Key> {
    open(bundle, password, |contents, password| {
        let key = match &contents.keys[..] {
            [] if contents.certificates.is_empty() => return Err(Error::Missing("private key")),
            [] => return Err(Error::CertificateOnly),
            [(KEY_BAG, der)] => asymmetric::read(der)?,
            [(_, der)] => super::read_decrypted(&encrypted::pkcs8(der, Some(password))?)?,
            several => return Err(Error::SeveralKeys(several.len())),
        };
        Ok(key.with_certificates(Ok(distinct(contents.certificates))))
    })
}

/// The certificates in `bundle`. There may be none.
pub(super) fn certificates(bundle: &[u8], password: Option<&[u8]>) -> Result<Vec<Vec<u8>>> {
    open(bundle, password, |all, _| Ok(distinct(all.certificates)))
}

/// Many bundles have an empty password, which nobody should be asked for.
fn open<T>(
    bundle: &[u8],
    password: Option<&[u8]>,
    take: impl Fn(Contents, &Password<'_>) -> Result<T>,
) -> Result<T> {
    let bundle = ber::to_der(bundle)?;
    let Pfx { content, mac, .. } = Pfx::from_der(&bundle)?;
    if content.kind != DATA {
        return Err(Error::OtherBundle("a signature".into()));
    }
    let parts = octets(content.value)?;
    let bytes = password.unwrap_or_default();
    let forms = [Some(Password::new(bytes)), Password::variant(bytes)];
    for form in forms.iter().flatten() {
        let checked = mac.as_ref().map_or(Ok(()), |mac| mac.check(parts, form));
        match checked.and_then(|()| take(Contents::read(parts, form)?, form)) {
            Err(Error::WrongPassword) => {}
            // Their remedies are for a bare key.
            Err(Error::OtherEncryption(what)) => return Err(Error::OtherBundle(what)),
            Err(Error::CostlyDerivation(what)) => return Err(Error::OtherBundle(what.into())),
            settled => return settled,
        }
    }
    Err(password.map_or(Error::PasswordNeeded, |_| Error::WrongPassword))
}

impl Contents {
    fn read(parts: &[u8], password: &Password<'_>) -> Result<Contents> {
        let parts = ber::to_der(parts)?;
        let parts = Vec::<Typed>::from_der(&parts)?;
        if parts.iter().filter(|part| part.kind != DATA).count() > ENCRYPTED_PARTS {
            let what = format!("more than {ENCRYPTED_PARTS} encrypted parts");
            return Err(Error::OtherBundle(what));
        }
        let mut contents = Contents::default();
        for part in parts {
            let bags = match part.kind {
                DATA => ber::to_der(octets(part.value)?)?,
                ENCRYPTED_DATA => decrypt(part.value, password)?,
                other => return Err(Error::OtherBundle(describe(other))),
            };
            for bag in Vec::<SafeBag>::from_der(&bags)? {
                contents.add(&bag)?;
            }
        }
        Ok(contents)
    }

    fn add(&mut self, bag: &SafeBag<'_>) -> Result<()> {
        match bag.kind {
            KEY_BAG | SHROUDED_BAG => self.keys.push((bag.kind, bag.value.to_der()?.into())),
            CERT_BAG => {
                let Typed { kind, value } = bag.value.decode_as()?;
                if kind == X509 {
                    let certificate = pkcs7::checked(octets(value)?.to_vec())?;
                    self.certificates.push(certificate);
                }
            }
            // Revocation lists, and Java's secret keys.
            _ => {}
        }
        Ok(())
    }
}

/// The bags in PKCS#7's `EncryptedData`.
fn decrypt(data: AnyRef<'_>, password: &Password<'_>) -> Result<Secret> {
    let fields: Vec<AnyRef> = data.decode_as()?;
    let content: EncryptedContent = fields.get(1).ok_or(Error::BAD_DER)?.decode_as()?;
    // Under its implicit tag, the string may still be in pieces.
    let pieces = match content.ciphertext.tag() {
        FIRST => pkcs7::elements(content.ciphertext.value())?,
        _ => vec![content.ciphertext],
    };
    let pieces: Vec<_> = pieces.iter().map(|piece| piece.value()).collect();
    let bags = encrypted::decrypt(content.scheme, &pieces.concat(), Some(password))?;
    // Without a MAC, one wrong password in 256 gets this far.
    let bags = ber::to_der(&bags).ok();
    bags.filter(|bags| Vec::<SafeBag>::from_der(bags).is_ok())
        .ok_or(Error::WrongPassword)
}

fn octets(string: AnyRef<'_>) -> Result<&[u8]> {
    Ok(string.decode_as::<&OctetStringRef>()?.as_bytes())
}
