//! The certificates in a PKCS#7 bundle, which is how EST and SCEP servers and Windows hand them out.

use der::asn1::{AnyRef, ObjectIdentifier};
use der::{Decode, Encode, Sequence, SliceReader, Tag, TagNumber, Tagged};

use crate::shape::Shape;
use crate::{Error, Result, ber};

const SIGNED_DATA: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.7.2");
const ENVELOPED_DATA: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.7.3");

/// The tag `[0]`, around other elements.
pub(crate) const FIRST: Tag = Tag::ContextSpecific {
    constructed: true,
    number: TagNumber(0),
};

/// A value and the identifier of its type, as in PKCS#7's `ContentInfo` and PKCS#12's `CertBag`.
#[derive(Sequence)]
pub(crate) struct Typed<'a> {
    pub(crate) kind: ObjectIdentifier,
    #[asn1(context_specific = "0")]
    pub(crate) value: AnyRef<'a>,
}

/// The certificates that `bundle` carries. Its signatures, if it has any, are not checked.
pub(crate) fn certificates(bundle: &[u8]) -> Result<Vec<Vec<u8>>> {
    let bundle = ber::to_der(bundle)?;
    let Typed { kind, value } = Typed::from_der(&bundle)?;
    match kind {
        SIGNED_DATA => {}
        ENVELOPED_DATA => return Err(Error::Enveloped),
        _ => return Ok(Vec::new()),
    }
    let fields: Vec<AnyRef> = value.decode_as()?;
    let set = fields.iter().find(|field| field.tag() == FIRST);
    let mut found = Vec::new();
    for choice in elements(set.map_or(&[], |set| set.value()))? {
        // The other choices are attribute certificates and the like.
        if choice.tag() == Tag::Sequence {
            found.push(checked(choice.to_der()?)?);
        }
    }
    Ok(found)
}

/// `der`, if it has the outline of a certificate.
pub(crate) fn checked(der: Vec<u8>) -> Result<Vec<u8>> {
    let is_certificate = Shape::of(&der) == Shape::Certificate;
    is_certificate.then_some(der).ok_or(Error::BAD_DER)
}

/// The elements that follow one another in `content`.
pub(crate) fn elements(content: &[u8]) -> Result<Vec<AnyRef<'_>>> {
    let (mut reader, mut all) = (SliceReader::new(content)?, Vec::new());
    while !der::Reader::is_finished(&reader) {
        all.push(AnyRef::decode(&mut reader)?);
    }
    Ok(all)
}
