//! The private keys that are loaded in the core.

use teasel_descriptor::{KeyId, KeyRef, PrivateKey, Uses};

use super::keyring::Keyring;
use super::validate;
use crate::memory::{Bytes, encoded, same};
use crate::platform::{Platform, Purpose};
use crate::{Result, SessionId};

/// An RSA key takes over 4 KiB of the core's heap, which may be 64 KiB for everything.
const CAPACITY: usize = 4;

/// The keys used last, the latest first.
pub struct Loaded<P: Platform>([Option<Slot<P>>; CAPACITY]);

/// A private key that the caller has the right to use, and that has not been loaded yet.
pub struct Granted<'a> {
    pub key: PrivateKey<'a>,
    pub uses: Uses,
    source: Source,
}

struct Slot<P: Platform> {
    source: Source,
    purpose: Purpose,
    operation: P::Asymmetric,
}

enum Source {
    Stored(KeyId),
    /// An ordinary key, by its encoding. It stays no longer than the session that sent it.
    Raw(SessionId, Bytes),
}

impl<'a> Granted<'a> {
    /// Finds the key, and checks that a stored one has `uses`.
    pub fn new(
        platform: &impl Platform,
        keyring: &'a mut Keyring,
        session: SessionId,
        key: KeyRef<'a>,
        uses: Uses,
    ) -> Result<Self> {
        Ok(match key {
            KeyRef::Stored(token) => {
                let stored = keyring.by_token(platform, &token, uses)?;
                Granted {
                    key: stored.body.key,
                    uses: stored.info.uses.of(stored.info.key_type),
                    source: Source::Stored(token.id),
                }
            }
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
}

impl<P: Platform> Loaded<P> {
    /// The loaded form of a key whose type fits `purpose`. An ordinary key is checked first.
    pub fn get(
        &mut self,
        platform: &P,
        granted: Granted,
        purpose: Purpose,
    ) -> Result<&mut P::Asymmetric> {
        let Granted { key, source, .. } = granted;
        let is_it = |slot: &Slot<P>| slot.purpose == purpose && slot.source.is(&source);
        let found = self
            .0
            .iter()
            .position(|slot| slot.as_ref().is_some_and(is_it));
        let at = found
            .or_else(|| self.0.iter().position(Option::is_none))
            .unwrap_or(CAPACITY - 1);
        let slot = match self.0[at].take().filter(|_| found.is_some()) {
            Some(slot) => slot,
            None => {
                if matches!(source, Source::Raw(..)) {
                    validate::check_private(&key)?;
                }
                Slot {
                    source,
                    purpose,
                    operation: platform.load_private(&key, purpose)?,
                }
            }
        };
        self.0[..=at].rotate_right(1);
        Ok(&mut self.0[0].insert(slot).operation)
    }

    pub fn close_session(&mut self, session: SessionId) {
        for slot in &mut self.0 {
            slot.take_if(|slot| matches!(slot.source, Source::Raw(sender, _) if sender == session));
        }
    }
}

impl<P: Platform> Default for Loaded<P> {
    fn default() -> Self {
        Loaded([const { None }; CAPACITY])
    }
}

impl Source {
    fn is(&self, other: &Source) -> bool {
        match (self, other) {
            (Source::Stored(id), Source::Stored(other)) => id == other,
            (Source::Raw(_, key), Source::Raw(_, other)) => same(key, other),
            _ => false,
        }
    }
}
