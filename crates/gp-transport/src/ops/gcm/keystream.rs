//! GCM's encryption without its tag, which is CTR with a counter that wraps at 32 bits.

use zeroize::Zeroizing;

use crate::pool::Bulk;
use crate::wiped::Wiped;
use crate::{Cipher, Direction, Gcm, Mode, Result, Secret, Tee};

const BLOCK_LEN: usize = 16;
/// A nonce of this length starts each counter block as it is. Any other is hashed under the key.
const PLAIN_NONCE_LEN: usize = 12;

#[derive(Clone)]
pub(super) struct Keystream {
    cipher: Cipher,
    /// The counter block of the message's first 16 bytes.
    first: Zeroizing<[u8; BLOCK_LEN]>,
}

impl Keystream {
    pub fn new(tee: &Tee, key: &Secret, nonce: &[u8]) -> Result<Keystream> {
        let cipher = |mode, direction| Cipher::new(tee, key.clone(), mode, direction);
        let mut first = Zeroizing::new([0; BLOCK_LEN]);
        if nonce.len() == PLAIN_NONCE_LEN {
            first[..PLAIN_NONCE_LEN].copy_from_slice(nonce);
            first[BLOCK_LEN - 1] = 2;
        } else {
            // A message of zeroes encrypts to its encrypted counter blocks.
            Gcm::new(tee, key.clone(), Direction::Encrypt, nonce)?.update_in_place(&mut *first)?;
            cipher(Mode::Ecb, Direction::Decrypt)?.update_in_place(&mut *first)?;
        }
        Ok(Keystream {
            cipher: cipher(Mode::Ctr, Direction::Encrypt)?,
            first,
        })
    }

    /// Has the TEE encrypt or decrypt `data`, which lies `offset` bytes into the message.
    pub fn apply(&mut self, offset: usize, mut data: Bulk<'_>) -> Result<()> {
        let (lead, len) = (offset % BLOCK_LEN, data.len());
        let mut text = Wiped::zeroes((lead + len).next_multiple_of(BLOCK_LEN));
        text[lead..][..len].copy_from_slice(data.input());

        let first = u128::from_be_bytes(*self.first);
        let count = (first as u32).wrapping_add((offset / BLOCK_LEN) as u32);
        let until_wrap = (u64::from(u32::MAX - count) + 1) * BLOCK_LEN as u64;
        let until_wrap = until_wrap.min(text.len() as u64) as usize;
        let (before_wrap, after_wrap) = text.split_at_mut(until_wrap);
        for (count, blocks) in [(count, before_wrap), (0, after_wrap)] {
            let counter = (first >> 32 << 32) | u128::from(count);
            self.cipher.set_iv(&counter.to_be_bytes());
            self.cipher.update_in_place(blocks)?;
        }
        data.output().copy_from_slice(&text[lead..][..len]);
        Ok(())
    }
}
