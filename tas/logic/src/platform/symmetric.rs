//! Digest and cipher operations. Any of them may be dropped in any state.

use teasel_descriptor::command::Tag;

use super::{Data, Input};
use crate::Result;

/// A digest in progress.
pub trait DigestOperation: Sized {
    /// Feeds it.
    fn update(&mut self, input: Input);

    /// Feeds it `last`, writes the digest and starts afresh.
    ///
    /// # Panics
    ///
    /// Unless `digest` has the digest's length.
    fn finish(&mut self, last: Input, digest: &mut [u8]);

    /// Allocates a second one in the same state.
    fn try_clone(&self) -> Result<Self>;
}

/// AES in one mode and direction.
pub trait CipherOperation {
    /// Sets or replaces the key. Panics unless it has 16, 24 or 32 bytes.
    fn set_key(&mut self, key: &[u8]) -> Result<()>;

    /// Transforms one whole message.
    ///
    /// # Panics
    ///
    /// Without a key; unless `iv` is empty for ECB and 16 bytes otherwise; unless the data is whole
    /// blocks for ECB and CBC.
    fn run(&mut self, iv: &[u8], data: Data);
}

/// AES-GCM in one direction. It is active from `start` to the tag, and keeps its key afterwards.
pub trait GcmOperation: Sized {
    /// Sets or replaces the key. Panics if active, or unless it has 16, 24 or 32 bytes.
    fn set_key(&mut self, key: &[u8]) -> Result<()>;

    /// Begins a message.
    ///
    /// # Panics
    ///
    /// Without a key; if active; if the nonce is empty; unless `tag_len` is 12 to 16 bytes.
    fn start(&mut self, nonce: &[u8], tag_len: usize) -> Result<()>;

    /// Feeds associated data. Panics unless active, or after `update`, even an empty one.
    fn aad(&mut self, aad: &[u8]);

    /// Transforms any number of bytes. Panics unless active.
    fn update(&mut self, data: Data);

    /// Transforms `last` and ends an encryption.
    ///
    /// # Panics
    ///
    /// Unless active, encrypting, and started with a `tag_len` of 16.
    fn make_tag(&mut self, last: Data) -> Tag;

    /// Transforms `last`, whatever the verdict, and ends a decryption.
    ///
    /// # Panics
    ///
    /// Unless active, decrypting, and started with the length of `tag`.
    fn check_tag(&mut self, last: Data, tag: &[u8]) -> bool;

    /// Allocates a second one in the same state. Panics unless active.
    fn try_clone(&self) -> Result<Self>;
}
