//! Tells what a DER document is from its outline, since PEM labels are often wrong.

use der::Tag::{BitString, Integer, OctetString, Sequence};
use der::asn1::AnyRef;
use der::{Decode, Tag, Tagged};

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Shape {
    Pkcs8,
    EncryptedPkcs8,
    Pkcs1,
    Sec1,
    Dsa,
    Pkcs12,
    PublicKey,
    RsaPublicKey,
    /// A certificate, request or revocation list.
    Signed,
    /// Valid, but no key: EC parameters, for one.
    Other,
    Invalid,
}

impl Shape {
    pub(crate) fn of(der: &[u8]) -> Shape {
        let Ok(fields) = Vec::<AnyRef>::from_der(der) else {
            return AnyRef::from_der(der).map_or(Shape::Invalid, |_| Shape::Other);
        };
        let tags: Vec<Tag> = fields.iter().map(Tagged::tag).collect();
        match tags[..] {
            // Explicit curve parameters start as PKCS#12 does, but go on for longer.
            [Integer, Sequence] | [Integer, Sequence, Sequence] => Shape::Pkcs12,
            [Integer, Sequence, OctetString, ..] => Shape::Pkcs8,
            [Integer, OctetString, ..] => Shape::Sec1,
            [Integer, Integer] => Shape::RsaPublicKey,
            [Integer, Integer, _, _, _, _] => Shape::Dsa,
            [Integer, Integer, _, _, _, _, _, _, _, ..] => Shape::Pkcs1,
            [Sequence, OctetString] => Shape::EncryptedPkcs8,
            [Sequence, BitString] => Shape::PublicKey,
            [Sequence, Sequence, BitString] => Shape::Signed,
            _ => Shape::Other,
        }
    }
}
