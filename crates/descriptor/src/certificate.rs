//! Finds the fields of an X.509 certificate that tie it to a key and to its issuer.
//!
//! It reads only the outline, by hand, because the TAs use it and must have no way to panic. Whether
//! a certificate is valid is for its verifier to say.

use crate::{Fault, KeyType, ObjectIdentifier, Parameters, PublicForm, PublicKey, limits};

/// The algorithm of an RSA key that is certified for PSS alone.
pub const RSASSA_PSS: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.1.10");

const INTEGER: u8 = 0x02;
const BIT_STRING: u8 = 0x03;
const OID: u8 = 0x06;
const SEQUENCE: u8 = 0x30;
const VERSION: u8 = 0xa0;

/// A certificate and some of its fields, each as DER.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[expect(missing_docs, reason = "the fields are RFC 5280's own")]
pub struct Certificate<'a> {
    pub der: &'a [u8],
    pub serial_number: &'a [u8],
    pub issuer: &'a [u8],
    pub subject: &'a [u8],
    pub public_key_info: &'a [u8],
}

/// Reads DER elements in turn.
struct Reader<'a>(&'a [u8]);

impl<'a> Certificate<'a> {
    /// Reads one certificate that fills `der`.
    pub fn parse(der: &'a [u8]) -> Result<Self, Fault> {
        let mut reader = Reader(der);
        let certificate = Self::read(&mut reader).filter(|_| reader.0.is_empty());
        certificate.ok_or(Fault::BadCertificate)
    }

    /// Reads certificates that follow one another, ending after the first that is malformed.
    pub fn chain(der: &'a [u8]) -> impl Iterator<Item = Result<Self, Fault>> {
        let mut reader = Reader(der);
        core::iter::from_fn(move || {
            if reader.0.is_empty() {
                return None;
            }
            let next = Self::read(&mut reader);
            if next.is_none() {
                reader.0 = &[];
            }
            Some(next.ok_or(Fault::BadCertificate))
        })
    }

    /// Checks that `chain` is within the limits and starts with a certificate for `key`, and
    /// returns how many certificates it has.
    pub fn check_chain(chain: &'a [u8], key: &PublicKey) -> Result<usize, Fault> {
        let mut count = 0;
        for certificate in Self::chain(chain) {
            if !certificate?.is_for(key) && count == 0 {
                return Err(Fault::WrongCertificate);
            }
            count += 1;
        }
        let fits = count <= limits::CERTIFICATES && chain.len() <= limits::CERTIFICATES_LEN;
        fits.then_some(count).ok_or(Fault::TooLarge)
    }

    /// Whether it certifies `key`.
    pub fn is_for(&self, key: &PublicKey) -> bool {
        self.compare(key).unwrap_or(false)
    }

    fn read(reader: &mut Reader<'a>) -> Option<Self> {
        let (der, mut outer) = reader.take(SEQUENCE)?;
        let (_, mut body) = outer.take(SEQUENCE)?;
        outer.take(SEQUENCE)?;
        outer.take(BIT_STRING)?;
        body.take(VERSION);
        let serial_number = body.take(INTEGER)?.0;
        body.take(SEQUENCE)?;
        let issuer = body.take(SEQUENCE)?.0;
        body.take(SEQUENCE)?;
        Some(Certificate {
            der,
            serial_number,
            issuer,
            subject: body.take(SEQUENCE)?.0,
            public_key_info: body.take(SEQUENCE)?.0,
        })
    }

    fn compare(&self, key: &PublicKey) -> Option<bool> {
        let (_, mut info) = Reader(self.public_key_info).take(SEQUENCE)?;
        let (_, mut algorithm) = info.take(SEQUENCE)?;
        let bits = info.content(BIT_STRING)?.strip_prefix(&[0])?;
        let (oid, id) = (algorithm.content(OID)?, key.key_type().spec().public?.id);
        let is_pss = matches!(key.key_type(), KeyType::Rsa(_)) && is(oid, &RSASSA_PSS);
        if !(is(oid, &id.oid) || is_pss) {
            return None;
        }
        Some(match (key.form(), id.parameters) {
            (PublicForm::Rsa { n, e }, _) => {
                let (_, mut numbers) = Reader(bits).take(SEQUENCE)?;
                let mut next = || {
                    let number = numbers.content(INTEGER)?;
                    Some(number.strip_prefix(&[0]).unwrap_or(number))
                };
                next()? == n && next()? == e
            }
            (PublicForm::Bytes(point), Parameters::Curve(curve)) => {
                let (x, sign) = (point.get(1..=point.len() / 2)?, 2 | point.last()? & 1);
                let is_compressed = bits.split_first() == Some((&sign, x));
                is(algorithm.content(OID)?, &curve) && (bits == point || is_compressed)
            }
            (PublicForm::Bytes(bytes), Parameters::Absent | Parameters::Null) => bits == bytes,
        })
    }
}

#[inline(never)]
fn is(content: &[u8], oid: &ObjectIdentifier) -> bool {
    content == oid.as_bytes()
}

impl<'a> Reader<'a> {
    /// The next element and its content, if it has this tag.
    fn take(&mut self, tag: u8) -> Option<(&'a [u8], Reader<'a>)> {
        let (header, len): (usize, usize) = match *self.0.strip_prefix(&[tag])? {
            [len @ 0..=0x7f, ..] => (2, len.into()),
            [0x81, len, ..] => (3, len.into()),
            [0x82, high, low, ..] => (4, u16::from_be_bytes([high, low]).into()),
            _ => return None,
        };
        let (element, rest) = self.0.split_at_checked(header + len)?;
        self.0 = rest;
        Some((element, Reader(element.get(header..)?)))
    }

    fn content(&mut self, tag: u8) -> Option<&'a [u8]> {
        self.take(tag).map(|(_, content)| content.0)
    }
}
