//! ECDSA nonces that stay secret and distinct when the random generator fails to be.

use sha2::{Digest, Sha256};

/// Replaces `drawn`, which is random, by a hash of itself, the private key and the digest.
pub fn hedge(drawn: &mut [u8], private: &[u8], digest: &[u8]) {
    // Only the digest's length varies within a curve, and the counter's place is last.
    let common = Sha256::new_with_prefix(private)
        .chain_update(&*drawn)
        .chain_update(digest);
    for (counter, chunk) in (0u8..).zip(drawn.chunks_mut(Sha256::output_size())) {
        let block = common.clone().chain_update([counter]).finalize();
        chunk.copy_from_slice(&block[..chunk.len()]);
    }
}
