//! ML-DSA and ML-KEM keys in PKCS#8, which holds a seed, an expanded key, or both (RFC 9881).

use der::asn1::{AnyRef, OctetStringRef};
use der::{Decode, Tag, TagNumber, Tagged};
use teasel_descriptor::{KeyType, PrivateKey};
use teasel_lattice::dsa::SigningKey;
use teasel_lattice::kem::DecapsulationKey;

use super::Key;
use crate::{Error, Result};

const SEED: Tag = Tag::ContextSpecific {
    constructed: false,
    number: TagNumber(0),
};

pub(super) fn read(key_type: KeyType, der: &[u8], stated_public: Option<&[u8]>) -> Result<Key> {
    let choice = AnyRef::from_der(der)?;
    let (seed, stated) = match choice.tag() {
        SEED => (choice.value(), None),
        Tag::OctetString => return Err(Error::NoSeed),
        _ => match Vec::<&OctetStringRef>::from_der(der)?[..] {
            [seed, expanded] => (seed.as_bytes(), Some(expanded.as_bytes())),
            _ => return Err(Error::BAD_DER),
        },
    };
    let mut public = vec![0; key_type.spec().public.ok_or(Error::BAD_DER)?.len];
    let is_stated = |expanded: &[u8]| stated.is_none_or(|stated| stated == expanded);
    let agree = match key_type {
        KeyType::MlDsa(set) => {
            SigningKey::new(set, seed, &mut public).map(|key| is_stated(key.expanded()))
        }
        KeyType::MlKem(set) => {
            DecapsulationKey::new(set, seed, &mut public).map(|key| key.with_expanded(is_stated))
        }
        _ => return Err(Error::BAD_DER),
    };
    if !agree.map_err(|_| Error::Damaged("its seed has the wrong length"))? {
        return Err(Error::Damaged(
            "its seed and its expanded key do not belong together",
        ));
    }
    if stated_public.is_some_and(|stated| stated != public) {
        return Err(Error::HalvesDiffer);
    }
    Key::new(PrivateKey::from_seed(key_type, seed, &public).ok_or(Error::BAD_DER)?)
}
