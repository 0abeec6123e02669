//! One-shot cryptography on the TA's own memory.

use core::ops::{Deref, DerefMut};

use teasel_descriptor::command::Tag;
use teasel_descriptor::{Direction, Fault, Hash};
use zeroize::Zeroizing;

use crate::Result;
use crate::hmac::OuterKey;
use crate::platform::{Data, DigestOperation, GcmOperation, Input, Platform};

const DIGEST_LEN: usize = Hash::Sha512.digest_len();

/// A digest or MAC, wiped when dropped.
pub struct Output {
    bytes: Zeroizing<[u8; DIGEST_LEN]>,
    len: usize,
}

/// What one AES-GCM message is made with.
pub struct Aead<'a> {
    /// 16, 24 or 32 bytes.
    pub key: &'a [u8],
    pub nonce: &'a [u8; 12],
    pub aad: &'a [u8],
}

/// The digest of `parts`, one after another.
pub fn hash(platform: &impl Platform, algorithm: Hash, parts: &[&[u8]]) -> Result<Output> {
    let mut operation = platform.digest(algorithm)?;
    for part in parts {
        operation.update(Input::Private(part));
    }
    let mut digest = Output::for_hash(algorithm);
    operation.finish(Input::Private(&[]), &mut digest);
    Ok(digest)
}

/// The HMAC of `parts`, under a key of any length.
pub fn hmac(
    platform: &impl Platform,
    algorithm: Hash,
    key: &[u8],
    parts: &[&[u8]],
) -> Result<Output> {
    let mut operation = platform.digest(algorithm)?;
    let outer = OuterKey::start(&mut operation, algorithm, key)?;
    for part in parts {
        operation.update(Input::Private(part));
    }
    Ok(outer.finish(&mut operation, algorithm, Input::Private(&[])))
}

/// `N` random bytes.
pub fn random<const N: usize>(platform: &impl Platform) -> [u8; N] {
    let mut bytes = [0; N];
    platform.random(&mut bytes);
    bytes
}

impl Aead<'_> {
    /// Encrypts `message` in place.
    pub fn seal(&self, platform: &impl Platform, message: &mut [u8]) -> Result<Tag> {
        Ok(self
            .start(platform, Direction::Encrypt)?
            .make_tag(Data::Private(message)))
    }

    /// Decrypts `message` in place. After a fault it must not be used.
    pub fn open(&self, platform: &impl Platform, message: &mut [u8], tag: &Tag) -> Result<()> {
        let mut operation = self.start(platform, Direction::Decrypt)?;
        if operation.check_tag(Data::Private(message), tag) {
            Ok(())
        } else {
            Err(Fault::NotAuthentic)
        }
    }

    fn start<P: Platform>(&self, platform: &P, direction: Direction) -> Result<P::Gcm> {
        let mut operation = platform.gcm(direction)?;
        operation.set_key(self.key)?;
        operation.start(self.nonce, size_of::<Tag>(), Some(self.aad.len()))?;
        operation.aad(self.aad);
        Ok(operation)
    }
}

impl Output {
    /// Room for a digest.
    pub fn for_hash(algorithm: Hash) -> Self {
        Output {
            bytes: Zeroizing::new([0; DIGEST_LEN]),
            len: algorithm.digest_len(),
        }
    }
}

impl Deref for Output {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[..self.len.min(DIGEST_LEN)]
    }
}

impl DerefMut for Output {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[..self.len.min(DIGEST_LEN)]
    }
}
