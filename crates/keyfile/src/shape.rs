//! Tells what a DER document is from its outline, since PEM labels are often wrong.

use der::Tag::{
    BitString, GeneralizedTime, Integer, ObjectIdentifier, OctetString, Sequence, UtcTime,
};
use der::asn1::AnyRef;
use der::{Decode, Tag, Tagged};

use crate::pkcs7::FIRST;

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
    Certificate,
    Request,
    RevocationList,
    Pkcs7,
    /// Not DER at all, though it comes as PEM.
    OpenSsh,
    /// Valid, but no key: EC parameters, for one.
    Other,
    Invalid,
}

impl Shape {
    pub(crate) fn of(der: &[u8]) -> Shape {
        if der.starts_with(b"openssh-key-v1\0") {
            return Shape::OpenSsh;
        }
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
            [Sequence, Sequence, BitString] => Shape::of_signed(fields[0]),
            [ObjectIdentifier, FIRST] => Shape::Pkcs7,
            _ => Shape::Other,
        }
    }

    fn of_signed(body: AnyRef<'_>) -> Shape {
        let Ok(fields) = body.decode_as::<Vec<AnyRef>>() else {
            return Shape::Invalid;
        };
        let tags: Vec<Tag> = fields.iter().map(Tagged::tag).collect();
        match tags.strip_prefix(&[FIRST]).unwrap_or(&tags) {
            [
                Integer,
                Sequence,
                Sequence,
                Sequence,
                Sequence,
                Sequence,
                ..,
            ] => Shape::Certificate,
            [Integer, Sequence, Sequence] | [Integer, Sequence, Sequence, FIRST] => Shape::Request,
            [Integer, Sequence, Sequence, UtcTime | GeneralizedTime, ..]
            | [Sequence, Sequence, UtcTime | GeneralizedTime, ..] => Shape::RevocationList,
            // A certificate's version, before fields that are not a certificate's.
            _ if tags.starts_with(&[FIRST]) => Shape::Invalid,
            _ => Shape::Other,
        }
    }
}
