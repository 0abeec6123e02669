//! What a record says of itself besides its name and rules. Listings include it, so a client can
//! search by it without opening a key.

use core::mem::discriminant;

use serde::{Deserialize, Serialize};

use crate::command::{Provenance, TaId};
use crate::wire::Packed;
use crate::{Fault, limits};

/// One fact. A record has at most one of each [kind](Self::replaces).
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[non_exhaustive]
pub enum Tag<'a> {
    /// The record's body ends with a chain of certificates. Only the TA writes this.
    Certificates {
        /// How many.
        count: u8,
        /// Bytes in all of them.
        len: u32,
    },
    /// PKCS#11's `CKA_LABEL`. Unlike a name, it can change and need not be unique.
    Label(Part, &'a str),
    /// PKCS#11's `CKA_ID`.
    ObjectId(Part, &'a [u8]),
    /// Whether a PKCS#11 caller has destroyed the object that shows the public half.
    PublicHidden(bool),
    /// Bytes in an HMAC key. In a request to generate one, it chooses the length.
    SecretLen(u16),
    /// A reset keeps the key. Only root may store one with this.
    Permanent,
    /// Only this TA can read the secret or use the key. Only root may store one with this.
    OwnerTa(TaId),
    /// Where such a secret came from, and what tells its wrapped file from all others. Only the
    /// vault writes this.
    Source(#[serde(borrow)] Provenance<'a>, Option<[u8; 16]>),
}

/// Which of a key's PKCS#11 objects is meant.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
pub enum Part {
    /// The private or secret key.
    Key,
    /// The public half.
    Public,
    /// The key's own certificate, which is the first of its chain.
    Certificate,
}

/// [`Tag`]s, encoded one after another.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
pub struct Tags<'a>(pub &'a [u8]);

impl Tag<'_> {
    /// Whether both are of one kind, so that a record cannot have both.
    pub fn replaces(&self, other: &Tag) -> bool {
        discriminant(self) == discriminant(other) && self.part() == other.part()
    }

    /// The object that a label or identifier is for.
    pub fn part(&self) -> Option<Part> {
        match *self {
            Tag::Label(part, _) | Tag::ObjectId(part, _) => Some(part),
            Tag::Certificates { .. }
            | Tag::PublicHidden(_)
            | Tag::SecretLen(_)
            | Tag::Permanent
            | Tag::OwnerTa(_)
            | Tag::Source(..) => None,
        }
    }

    /// Whether a key's owner may set it after the key is stored.
    pub fn may_change(&self) -> bool {
        matches!(
            self,
            Tag::Label(..) | Tag::ObjectId(..) | Tag::PublicHidden(_)
        )
    }

    fn fits(&self) -> bool {
        match *self {
            Tag::Label(_, label) => label.len() <= limits::OBJECT_LABEL_LEN,
            Tag::ObjectId(_, id) => id.len() <= limits::OBJECT_ID_LEN,
            Tag::Certificates { .. }
            | Tag::PublicHidden(_)
            | Tag::SecretLen(_)
            | Tag::Permanent
            | Tag::OwnerTa(_)
            | Tag::Source(..) => true,
        }
    }
}

impl<'a> Tags<'a> {
    /// No tags.
    pub const NONE: Tags<'static> = Tags(&[]);

    /// The tags, up to any that this release does not know.
    pub fn iter(self) -> impl Iterator<Item = Tag<'a>> {
        Packed(self.0).items().flatten()
    }

    /// Checks that every tag is known, within its limit, and the only one of its kind.
    pub fn check(self) -> Result<(), Fault> {
        for (at, tag) in Packed(self.0).items::<Tag>().enumerate() {
            let tag = tag?;
            if !tag.fits() {
                return Err(Fault::TooLarge);
            }
            if self.iter().take(at).any(|earlier| tag.replaces(&earlier)) {
                return Err(Fault::Malformed);
            }
        }
        Ok(())
    }

    /// How many certificates there are, and their length in bytes.
    pub fn certificates(self) -> (usize, usize) {
        let found = self.iter().find_map(|tag| {
            let Tag::Certificates { count, len } = tag else {
                return None;
            };
            Some((count.into(), len as usize))
        });
        found.unwrap_or_default()
    }

    /// The label that was chosen for `part`.
    pub fn label(self, part: Part) -> Option<&'a str> {
        self.iter().find_map(|tag| {
            let Tag::Label(whose, label) = tag else {
                return None;
            };
            (whose == part).then_some(label)
        })
    }

    /// The identifier that was chosen for `part`.
    pub fn object_id(self, part: Part) -> Option<&'a [u8]> {
        self.iter().find_map(|tag| {
            let Tag::ObjectId(whose, id) = tag else {
                return None;
            };
            (whose == part).then_some(id)
        })
    }

    /// The length of an HMAC key, if it was noted.
    pub fn secret_len(self) -> Option<usize> {
        self.iter().find_map(|tag| {
            let Tag::SecretLen(len) = tag else {
                return None;
            };
            Some(len.into())
        })
    }

    /// The TA that the record belongs to.
    pub fn owner_ta(self) -> Option<TaId> {
        self.iter().find_map(|tag| {
            let Tag::OwnerTa(ta) = tag else {
                return None;
            };
            Some(ta)
        })
    }

    /// Where a TA's secret came from.
    pub fn provenance(self) -> Option<Provenance<'a>> {
        self.iter().find_map(|tag| {
            let Tag::Source(provenance, _) = tag else {
                return None;
            };
            Some(provenance)
        })
    }

    /// Whether `wanted` is among the tags.
    pub fn has(self, wanted: Tag) -> bool {
        self.iter().any(|tag| tag == wanted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_part_has_one_label_and_unknown_tags_are_refused() {
        let both = Tags(b"\x01\x00\x01a\x01\x01\x01b");
        assert_eq!(both.check(), Ok(()));
        let labels = [Part::Key, Part::Public, Part::Certificate].map(|part| both.label(part));
        assert_eq!(labels, [Some("a"), Some("b"), None]);
        let twice = Tags(b"\x01\x00\x01a\x01\x00\x01b");
        assert_eq!(twice.check(), Err(Fault::Malformed));
        assert_eq!(Tags(b"\x7f").check(), Err(Fault::Malformed));
    }
}
