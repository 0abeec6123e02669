//! Builds DER in memory whose exhaustion is a fault.

use der::asn1::{ObjectIdentifier, UintRef};
use der::{Encode, Header, Length, Tag, TagNumber};
use teasel_descriptor::Fault;

use crate::Result;
use crate::memory::{Bytes, zeroed};

pub const NULL: &[u8] = &[5, 0];

pub fn sequence(fields: &[&[u8]]) -> Result<Bytes> {
    tagged(Tag::Sequence, fields)
}

pub fn set(member: &[u8]) -> Result<Bytes> {
    tagged(Tag::Set, &[member])
}

/// `[number]`, around `content`.
pub fn context(number: u32, content: &[u8]) -> Result<Bytes> {
    let tag = Tag::ContextSpecific {
        constructed: true,
        number: TagNumber(number),
    };
    tagged(tag, &[content])
}

pub fn octets(bytes: &[u8]) -> Result<Bytes> {
    tagged(Tag::OctetString, &[bytes])
}

pub fn bits(bytes: &[u8]) -> Result<Bytes> {
    tagged(Tag::BitString, &[&[0], bytes])
}

pub fn text(parts: &[&[u8]]) -> Result<Bytes> {
    tagged(Tag::Utf8String, parts)
}

/// An INTEGER, from an unsigned big-endian number.
pub fn unsigned(number: &[u8]) -> Result<Bytes> {
    value(&UintRef::new(number).map_err(failed)?)
}

pub const fn oid(dotted: &str) -> ObjectIdentifier {
    ObjectIdentifier::new_unwrap(dotted)
}

/// An identifier, a boolean or a small number.
#[inline(never)]
pub fn value(value: &impl Encode) -> Result<Bytes> {
    let len = value
        .encoded_len()
        .and_then(usize::try_from)
        .map_err(failed)?;
    let mut encoded = zeroed(len)?;
    value.encode_to_slice(&mut encoded).map_err(failed)?;
    Ok(encoded)
}

pub fn tagged(tag: Tag, parts: &[&[u8]]) -> Result<Bytes> {
    let len: usize = parts.iter().map(|part| part.len()).sum();
    let header = value(&Header::new(tag, Length::try_from(len).map_err(failed)?))?;
    let mut encoded = zeroed(header.len() + len)?;
    let bytes = header.iter().chain(parts.iter().copied().flatten());
    encoded
        .iter_mut()
        .zip(bytes)
        .for_each(|(to, from)| *to = *from);
    Ok(encoded)
}

fn failed(_: der::Error) -> Fault {
    Fault::Internal
}
