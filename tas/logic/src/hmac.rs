//! HMAC (RFC 2104) over one digest operation.
//!
//! OP-TEE's own HMAC allocates at its start and its end, and panics the TA if the core's heap is
//! full just then. Any client can fill that heap. A digest allocates only when it is created.

use teasel_descriptor::Hash;

use crate::Result;
use crate::memory::{Bytes, copied, zeroed};
use crate::platform::{DigestOperation, Input};
use crate::primitives::Output;
use crate::slices::Checked;

const INNER_PAD: u8 = 0x36;
const OUTER_PAD: u8 = 0x5c;

/// What turns the inner digest into the HMAC.
pub struct OuterKey(Bytes);

impl OuterKey {
    /// Begins an HMAC in `digest`, which must be fresh. The message then goes to the digest.
    pub fn start(digest: &mut impl DigestOperation, hash: Hash, key: &[u8]) -> Result<OuterKey> {
        let mut block = zeroed(hash.block_len())?;
        match block.get_mut(..key.len()) {
            Some(start) => start.copy_from_slice(key),
            None => digest.finish(Input::Private(key), block.at_mut(..hash.digest_len())?),
        }
        block.iter_mut().for_each(|byte| *byte ^= INNER_PAD);
        digest.update(Input::Private(&block));
        (block.iter_mut()).for_each(|byte| *byte ^= INNER_PAD ^ OUTER_PAD);
        Ok(OuterKey(block))
    }

    /// Feeds `last`, and leaves the digest fresh.
    pub fn finish(self, digest: &mut impl DigestOperation, hash: Hash, last: Input) -> Output {
        let [mut inner, mut outer] = [hash; 2].map(Output::for_hash);
        digest.finish(last, &mut inner);
        digest.update(Input::Private(&self.0));
        digest.finish(Input::Private(&inner), &mut outer);
        outer
    }

    pub fn try_clone(&self) -> Result<OuterKey> {
        copied(&self.0).map(OuterKey)
    }
}
