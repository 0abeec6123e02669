//! Digests, HMAC and AES on bulk data, which goes to the core straight from shared memory.
//!
//! The digest and cipher TAs run these commands with raw keys, and the keys TA with stored ones. It
//! takes raw keys too, for clients that find no room for an instance of their own.

mod aes;
mod gcm_counter;
mod gcm_room;
mod hashing;
mod services;
mod spares;
mod streams;

pub use services::{Ciphers, Digests, raw_for_aes, raw_for_digest, serve_random};

use teasel_descriptor::{Direction, Hash, KeyId, Mode, SecretRef};

use self::gcm_counter::Counter;
use self::spares::{Keyed, Spares};
use self::streams::Streams;
use crate::Result;
use crate::platform::Platform;
use crate::session::Caller;

/// An instance's open streams, and its operations that wait to be used again.
pub struct Symmetric<P: Platform> {
    pub streams: Streams<P>,
    digests: Spares<Hash, P::Digest>,
    /// The number is the length of the key, which an operation cannot change.
    ciphers: Spares<(Mode, Direction, usize), Keyed<P::Cipher>>,
    gcms: Spares<(Direction, usize), Keyed<P::Gcm>>,
    counter: Counter,
}

/// Where a TA's symmetric keys come from.
pub trait Secrets {
    /// The key of an HMAC, or none for a plain digest.
    fn for_digest<'a>(
        &'a mut self,
        platform: &impl Platform,
        key: Option<SecretRef<'a>>,
    ) -> Result<Option<Secret<'a>>>;

    /// A key of 16, 24 or 32 bytes that may be used with an IV of the caller's choice.
    fn for_aes<'a>(
        &'a mut self,
        platform: &impl Platform,
        key: SecretRef<'a>,
    ) -> Result<Secret<'a>>;
}

#[derive(Clone, Copy)]
pub struct Secret<'a> {
    pub bytes: &'a [u8],
    pub stored: Option<StoredAs>,
}

/// What a stream remembers of a stored key: it ends with the key, and counts against an account.
#[derive(Clone, Copy)]
pub struct StoredAs {
    pub id: KeyId,
    /// The key's owner, or its group if the key was opened through that.
    pub account: Caller,
}

impl<P: Platform> Symmetric<P> {
    /// Frees the operations that are not in use, and with them their copies of keys.
    pub fn drop_spares(&mut self) {
        *self = Symmetric {
            streams: core::mem::take(&mut self.streams),
            ..Self::default()
        };
    }
}

impl<P: Platform> Default for Symmetric<P> {
    fn default() -> Self {
        Symmetric {
            streams: Streams::default(),
            digests: Spares::default(),
            ciphers: Spares::default(),
            gcms: Spares::default(),
            counter: Counter::default(),
        }
    }
}
