//! ECB, CBC and CTR. Unlike an engine, a provider buffers and pads for itself.

use gp_transport::{Direction, Mode};
use subtle::{Choice, ConstantTimeEq, ConstantTimeGreater};
use teasel_frontend::{Cipher, Data};
use zeroize::Zeroizing;

use super::keying::{GivenKey, Keying};
use super::tls_cbc::{self, BLOCK_LEN, Records};
use crate::ffi::{InOut, Output, Params, Query, Result, invalid, names};

type Block = [u8; BLOCK_LEN];

#[derive(Clone)]
pub struct BlockCipher {
    keying: Keying,
    mode: Mode,
    direction: Direction,
    cipher: Option<Cipher>,
    first_iv: Block,
    /// The next IV, where OpenSSL can point at it, and where it waits for a key.
    iv: Block,
    padding: bool,
    /// Input short of a block, or when decrypting a whole one that may be the last.
    held: Zeroizing<Block>,
    held_len: usize,
    tls: Records,
}

impl BlockCipher {
    pub fn new(keying: Keying, mode: Mode) -> BlockCipher {
        BlockCipher {
            keying,
            mode,
            direction: Direction::Encrypt,
            cipher: None,
            first_iv: [0; BLOCK_LEN],
            iv: [0; BLOCK_LEN],
            padding: true,
            held: Zeroizing::default(),
            held_len: 0,
            tls: Records::default(),
        }
    }

    pub fn try_clone(&self) -> Result<BlockCipher> {
        Ok(self.clone())
    }

    /// Without an IV, CBC goes back to its first one and CTR carries on from its counter.
    pub fn start(
        &mut self,
        direction: Direction,
        key: GivenKey<'_>,
        iv: Option<&[u8]>,
    ) -> Result<()> {
        self.note_iv();
        (self.direction, self.held_len) = (direction, 0);
        if let Some(iv) = iv.filter(|_| self.mode != Mode::Ecb) {
            self.first_iv = iv
                .try_into()
                .map_err(|_| invalid("an AES IV has 16 bytes"))?;
        }
        if iv.is_some() || self.mode == Mode::Cbc {
            self.iv = self.first_iv;
        }
        if let Some(key) = self.keying.read(key) {
            // A key that fails must not leave the old one in use.
            self.cipher = None;
            self.cipher = Some(Cipher::new(key?, self.mode, direction)?);
        }
        Ok(self
            .cipher
            .iter_mut()
            .try_for_each(|cipher| cipher.restart(direction, &self.iv))?)
    }

    pub fn update(&mut self, mut data: InOut<'_>) -> Result<bool> {
        if self.mode == Mode::Ctr {
            return self.apply(data);
        }
        let cipher = self.cipher.as_mut().ok_or_else(no_key)?;
        if self.tls.in_use() {
            return match self.direction {
                Direction::Encrypt => tls_cbc::seal(cipher, data).map(|()| true),
                Direction::Decrypt => self.tls.open(cipher, data),
            };
        }
        let input = data.input().unwrap_or_default();
        let total = self.held_len + input.len();
        let ready = match self.direction {
            Direction::Decrypt if self.padding => total.saturating_sub(1),
            _ => total,
        };
        let ready = ready - ready % BLOCK_LEN;
        if ready == 0 {
            self.held[self.held_len..total].copy_from_slice(input);
        } else {
            let taken = ready - self.held_len;
            let mut rest = Zeroizing::new([0; BLOCK_LEN]);
            rest[..total - ready].copy_from_slice(&input[taken..]);
            cipher.update(data.data(&self.held[..self.held_len], taken)?)?;
            self.held = rest;
        }
        self.held_len = total - ready;
        data.output.set_len(ready);
        Ok(true)
    }

    /// `EVP_Cipher`: no buffering and no padding.
    pub fn apply(&mut self, mut data: InOut<'_>) -> Result<bool> {
        let len = data.input().map_or(0, <[u8]>::len);
        self.cipher
            .as_mut()
            .ok_or_else(no_key)?
            .update(data.data(&[], len)?)?;
        data.output.set_len(len);
        Ok(true)
    }

    pub fn finish(&mut self, mut output: Output<'_>) -> Result<bool> {
        let cipher = self.cipher.as_mut().ok_or_else(no_key)?;
        let (mut block, mut len) = (self.held.clone(), std::mem::take(&mut self.held_len));
        if self.mode == Mode::Ctr || (!self.padding && len == 0) {
            return output.write(&[]).map(|()| true);
        }
        if self.padding && self.direction == Direction::Encrypt {
            block[len..].fill((BLOCK_LEN - len) as u8);
            len = BLOCK_LEN;
        }
        if len != BLOCK_LEN {
            return Err(invalid(
                "wrong final block length: the input is not whole blocks",
            ));
        }
        cipher.update(Data::InPlace(&mut *block))?;
        if self.padding && self.direction == Direction::Decrypt {
            len =
                unpadded_len(&block).ok_or_else(|| invalid("bad decrypt: the padding is wrong"))?;
        }
        output.write(&block[..len]).map(|()| true)
    }

    pub fn get_params<'a>(&'a mut self, mut query: Query<'a>) -> Result<()> {
        self.note_iv();
        let iv_len = if self.mode == Mode::Ecb { 0 } else { BLOCK_LEN };
        query.integer(names::KEY_LEN, self.keying.key_len())?;
        query.integer(names::IV_LEN, iv_len)?;
        query.integer(names::PADDING, self.padding)?;
        query.integer(names::NUM, self.keystream_used())?;
        query.bytes(names::IV, &self.first_iv[..iv_len])?;
        query.bytes(names::UPDATED_IV, &self.iv[..iv_len])?;
        query.bytes(names::TLS_MAC, self.tls.mac())
    }

    pub fn set_params(&mut self, params: Params<'_>) -> Result<()> {
        if let Some(padding) = params.integer::<i32>(names::PADDING)? {
            self.padding = padding != 0;
        }
        let current = self.keystream_used();
        match (params.integer::<usize>(names::NUM)?, &mut self.cipher) {
            (Some(0), Some(cipher)) => cipher.set_iv(&cipher.iv()),
            (Some(used), _) if used != current => {
                return Err(invalid("the place within a CTR block cannot be set"));
            }
            _ => {}
        }
        self.tls.set_params(params)
    }

    fn keystream_used(&self) -> usize {
        self.cipher.as_ref().map_or(0, Cipher::keystream_used)
    }

    fn note_iv(&mut self) {
        self.iv = self.cipher.as_ref().map_or(self.iv, Cipher::iv);
    }
}

/// The bytes before the PKCS#7 padding. Where the padding is wrong does not show in the time taken.
fn unpadded_len(block: &Block) -> Option<usize> {
    let count = block[BLOCK_LEN - 1];
    let mut good: Choice = count.ct_gt(&0) & !count.ct_gt(&(BLOCK_LEN as u8));
    for (back, byte) in (0..).zip(block.iter().rev()) {
        good &= !count.ct_gt(&back) | byte.ct_eq(&count);
    }
    bool::from(good).then(|| BLOCK_LEN - usize::from(count))
}

fn no_key() -> crate::ffi::Error {
    invalid("the cipher has no key")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_pkcs7_padding_is_removed() {
        assert_eq!(unpadded_len(b"thirteen byte\x03\x03\x03"), Some(13));
        assert_eq!(unpadded_len(&[16; 16]), Some(0));
        for bad in [b"thirteen byte\x02\x03\x03", &[0; 16], &[17; 16]] {
            assert_eq!(unpadded_len(bad), None);
        }
    }
}
