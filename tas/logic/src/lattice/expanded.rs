//! The keys that were used last, in expanded form. Expanding one costs as much as using it.

use teasel_descriptor::{Fault, KeyType};
use teasel_lattice::dsa::SigningKey;
use teasel_lattice::kem::DecapsulationKey;

use super::{DSA_STACK, wiped};
use crate::memory::{Bytes, copied, same, zeroed};
use crate::slices::Checked;
use crate::{Result, SessionId};

const CAPACITY: usize = 8;

/// The places are on the heap and never move, so that no copy of a key is left behind.
#[derive(Default)]
pub struct Expanded {
    places: alloc::vec::Vec<Option<Place>>,
    clock: u64,
}

struct Place {
    key_type: KeyType,
    seed: Bytes,
    key: Key,
    /// The key stays no longer than the session that used it last.
    session: SessionId,
    last_use: u64,
}

#[expect(
    clippy::large_enum_variant,
    reason = "each has a place of the full size"
)]
pub enum Key {
    Dsa(SigningKey),
    Kem(DecapsulationKey),
}

impl Key {
    /// The key of `seed`, and its public half.
    pub fn new(key_type: KeyType, seed: &[u8]) -> Result<(Key, Bytes)> {
        let mut public = zeroed(key_type.spec().public.ok_or(Fault::WrongKeyType)?.len)?;
        let key = match key_type {
            KeyType::MlDsa(set) => Key::Dsa(SigningKey::new(set, seed, &mut public)?),
            KeyType::MlKem(set) => Key::Kem(DecapsulationKey::new(set, seed, &mut public)?),
            _ => return Err(Fault::WrongKeyType),
        };
        Ok((key, public))
    }
}

impl Expanded {
    pub fn get(&mut self, session: SessionId, key_type: KeyType, seed: &[u8]) -> Result<&Key> {
        let is_it = |place: &Place| place.key_type == key_type && same(&place.seed, seed);
        let at = match self
            .places
            .iter()
            .position(|it| it.as_ref().is_some_and(is_it))
        {
            Some(at) => at,
            None => wiped::<DSA_STACK, _>(|| self.add(session, key_type, seed))?,
        };
        self.clock += 1;
        let place = self.places.at_mut(at)?.as_mut().ok_or(Fault::Internal)?;
        (place.session, place.last_use) = (session, self.clock);
        Ok(&place.key)
    }

    pub fn close_session(&mut self, session: SessionId) {
        for place in &mut self.places {
            if place.as_ref().is_some_and(|it| it.session == session) {
                *place = None;
            }
        }
    }

    fn add(&mut self, session: SessionId, key_type: KeyType, seed: &[u8]) -> Result<usize> {
        if self.places.is_empty() {
            self.places
                .try_reserve_exact(CAPACITY)
                .map_err(|_| Fault::NoMemory)?;
            for _ in 0..CAPACITY {
                crate::memory::push(&mut self.places, None)?;
            }
        }
        let places = self.places.iter_mut().enumerate();
        let oldest = places.min_by_key(|(_, it)| it.as_ref().map(|place| place.last_use));
        let (at, place) = oldest.ok_or(Fault::Internal)?;
        let (key, seed) = (Key::new(key_type, seed)?.0, copied(seed)?);
        *place = Some(Place {
            key_type,
            seed,
            key,
            session,
            last_use: 0,
        });
        Ok(at)
    }
}
