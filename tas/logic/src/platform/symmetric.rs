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
    /// Sets or replaces the key.
    ///
    /// # Panics
    ///
    /// Unless it has 16, 24 or 32 bytes, and is as long as any key that it replaces: the CAAM's
    /// driver keeps an operation's first key length.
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
    /// Sets or replaces the key. Panics if active, and as [`CipherOperation::set_key`] does.
    fn set_key(&mut self, key: &[u8]) -> Result<()>;

    /// Begins a message with up to `aad_len` bytes of associated data, or with any amount. A core
    /// that cannot take so much fails with `GcmTooLong`.
    ///
    /// # Panics
    ///
    /// Without a key; if active; if the nonce is empty; unless `tag_len` is 12 to 16 bytes.
    fn start(&mut self, nonce: &[u8], tag_len: usize, aad_len: Option<usize>) -> Result<()>;

    /// Feeds associated data.
    ///
    /// # Panics
    ///
    /// Unless active; after `update`, even an empty one; past the length given to `start`.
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
