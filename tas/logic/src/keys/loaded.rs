//! The private keys that are loaded in the core.

use teasel_descriptor::{KeyId, KeyRef, PrivateKey, Token, Uses};

use super::blobs::Drivers;
use super::keyring::Keyring;
use super::rsa::Blinding;
use super::validate;
use crate::memory::{Bytes, encoded, same};
use crate::platform::{Platform, Purpose};
use crate::slices::Checked;
use crate::{Result, SessionId, lattice};

/// An RSA key takes over 4 KiB of the core's heap, which may be 64 KiB for everything.
const CAPACITY: usize = 4;

pub struct Loaded<P: Platform> {
    /// The keys used last, the latest first.
    slots: [Option<Slot<P>>; CAPACITY],
    pub drivers: Drivers,
    /// The lattice TA holds those of ML-DSA and ML-KEM.
    pub lattice: lattice::Client<P>,
}

/// A private key that the caller has the right to use, and that has not been loaded yet.
pub struct Granted<'a> {
    pub key: PrivateKey<'a>,
    pub uses: Uses,
    source: Source,
}

/// Where a TA's stored keys come from.
pub trait StoredKeys<P> {
    /// The key that `token` gives the right to, if it has all of `uses`.
    fn grant(&mut self, platform: &P, token: &Token, uses: Uses) -> Result<Granted<'_>>;
}

/// One loaded key.
pub struct Slot<P: Platform> {
    source: Source,
    purpose: Purpose,
    pub operation: P::Asymmetric,
    pub blinding: Blinding,
}

enum Source {
    Stored(KeyId),
    /// A stored key that the keys TA has checked against the core's drivers.
    Leased(KeyId),
    /// An ordinary key, by its encoding. It stays no longer than the session that sent it.
    Raw(SessionId, Bytes),
}

impl<'a> Granted<'a> {
    /// Finds the key, and checks that a stored one has `uses`.
    pub fn new<P: Platform>(
        platform: &P,
        stored: &'a mut impl StoredKeys<P>,
        session: SessionId,
        key: KeyRef<'a>,
        uses: Uses,
    ) -> Result<Self> {
        Ok(match key {
            KeyRef::Stored(token) => stored.grant(platform, &token, uses)?,
            KeyRef::Raw(key) => {
                let key = validate::normalised(key);
                Granted {
                    key,
                    uses: Uses::from_bits(!0),
                    source: Source::Raw(session, encoded(&key)?),
                }
            }
        })
    }

    /// A stored key that the keys TA has handed to a worker.
    pub fn leased(id: KeyId, key: PrivateKey<'a>, uses: Uses) -> Self {
        let source = Source::Leased(id);
        Granted { key, uses, source }
    }
}

impl<P: Platform> StoredKeys<P> for Keyring {
    fn grant(&mut self, platform: &P, token: &Token, uses: Uses) -> Result<Granted<'_>> {
        let stored = self.by_token(platform, token, uses)?;
        Ok(Granted {
            key: stored.body.key,
            uses: stored.info.uses.of(stored.info.key_type),
            source: Source::Stored(token.id),
        })
    }
}

impl<P: Platform> Loaded<P> {
    /// The loaded form of a key whose type fits `purpose`. An ordinary key is checked first.
    pub fn get(
        &mut self,
        platform: &P,
        granted: Granted,
        purpose: Purpose,
    ) -> Result<&mut P::Asymmetric> {
        Ok(&mut self.slot(platform, granted, purpose)?.operation)
    }

    /// Like [`get`](Self::get), with what is kept beside the key.
    pub fn slot(
        &mut self,
        platform: &P,
        granted: Granted,
        purpose: Purpose,
    ) -> Result<&mut Slot<P>> {
        let Granted { key, source, .. } = granted;
        let is_it = |slot: &Slot<P>| slot.purpose == purpose && slot.source.is(&source);
        let found = self
            .slots
            .iter()
            .position(|slot| slot.as_ref().is_some_and(is_it));
        let at = found
            .or_else(|| self.slots.iter().position(Option::is_none))
            .unwrap_or(CAPACITY - 1);
        let slot = match self.slots.at_mut(at)?.take().filter(|_| found.is_some()) {
            Some(slot) => slot,
            None => {
                match source {
                    Source::Raw(..) => validate::check_private(&key)?,
                    Source::Stored(_) => self.drivers.check(platform, &key)?,
                    Source::Leased(_) => {}
                }
                Slot {
                    source,
                    purpose,
                    operation: platform.load_private(&key, purpose)?,
                    blinding: Blinding::default(),
                }
            }
        };
        self.slots.at_mut(..=at)?.rotate_right(1);
        Ok(self.slots[0].insert(slot))
    }

    pub fn clear(&mut self) {
        self.slots.fill_with(|| None);
        self.lattice.disconnect();
    }

    pub fn close_session(&mut self, session: SessionId) {
        for slot in &mut self.slots {
            slot.take_if(|slot| matches!(slot.source, Source::Raw(sender, _) if sender == session));
        }
    }
}

impl<P: Platform> Default for Loaded<P> {
    fn default() -> Self {
        Loaded {
            slots: [const { None }; CAPACITY],
            drivers: Drivers::default(),
            lattice: lattice::Client::default(),
        }
    }
}

impl Source {
    fn is(&self, other: &Source) -> bool {
        match (self, other) {
            (Source::Stored(id), Source::Stored(other))
            | (Source::Leased(id), Source::Leased(other)) => id == other,
            (Source::Raw(_, key), Source::Raw(_, other)) => same(key, other),
            _ => false,
        }
    }
}
