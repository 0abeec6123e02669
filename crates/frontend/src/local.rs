//! The work on inputs that `LOCAL_BELOW` keeps in this process.

use aes::cipher::consts::U16;
use aes::cipher::{
    Array, BlockCipherDecrypt, BlockCipherEncrypt, BlockModeDecrypt, BlockModeEncrypt, InnerIvInit,
    IvState, KeyInit, StreamCipher, StreamCipherSeek,
};
use ghash::GHash;
use ghash::universal_hash::UniversalHash;
use gp_transport::{Direction, Hash, Mode};
use sha2::Digest;
use zeroize::Zeroizing;

use crate::{Result, invalid};

pub const BLOCK_LEN: usize = 16;
pub type Block = [u8; BLOCK_LEN];
/// The only nonce length that local GCM takes, and the one that protocols use.
pub type Nonce = [u8; 12];

pub fn digest(hash: Hash, data: &[u8], output: &mut [u8]) -> Result<()> {
    match hash {
        Hash::Sha1 => output.copy_from_slice(&sha1::Sha1::digest(data)),
        Hash::Sha224 => output.copy_from_slice(&sha2::Sha224::digest(data)),
        Hash::Sha256 => output.copy_from_slice(&sha2::Sha256::digest(data)),
        Hash::Sha384 => output.copy_from_slice(&sha2::Sha384::digest(data)),
        Hash::Sha512 => output.copy_from_slice(&sha2::Sha512::digest(data)),
        _ => return Err(invalid(format!("{hash:?} cannot be computed locally"))),
    }
    Ok(())
}

/// An AES key schedule.
pub enum Aes {
    Bits128(Box<aes::Aes128>),
    Bits192(Box<aes::Aes192>),
    Bits256(Box<aes::Aes256>),
}

macro_rules! with_schedule {
    ($aes:expr, $schedule:ident => $body:expr) => {
        match $aes {
            Aes::Bits128($schedule) => $body,
            Aes::Bits192($schedule) => $body,
            Aes::Bits256($schedule) => $body,
        }
    };
}

impl Aes {
    pub fn new(key: &[u8]) -> Result<Aes> {
        match key.len() {
            16 => KeyInit::new_from_slice(key).map(Box::new).map(Aes::Bits128),
            24 => KeyInit::new_from_slice(key).map(Box::new).map(Aes::Bits192),
            _ => KeyInit::new_from_slice(key).map(Box::new).map(Aes::Bits256),
        }
        .map_err(|_| invalid("an AES key has 16, 24 or 32 bytes"))
    }

    /// Transforms `data` and advances `iv`. If CTR ends inside a block, returns that block's
    /// keystream and the number of its bytes that are used.
    pub fn apply(
        &self,
        mode: Mode,
        direction: Direction,
        iv: &mut Block,
        data: &mut [u8],
    ) -> Option<(Zeroizing<Block>, usize)> {
        if mode != Mode::Ctr {
            let chain = (mode == Mode::Cbc).then_some(iv);
            with_schedule!(self, aes => apply_blocks(&**aes, direction, chain, data));
            return None;
        }
        let used = data.len() % BLOCK_LEN;
        let mut spare = Zeroizing::new([0; BLOCK_LEN]);
        with_schedule!(self, aes => {
            let core = ctr::CtrCore::inner_iv_init(&**aes, (&*iv).into());
            let mut stream = ctr::Ctr128BE::from_core(core);
            stream.apply_keystream(data);
            if used > 0 {
                stream.apply_keystream(&mut spare[used..]);
            }
        });
        let blocks = data.len().div_ceil(BLOCK_LEN) as u128;
        *iv = u128::from_be_bytes(*iv).wrapping_add(blocks).to_be_bytes();
        (used > 0).then_some((spare, used))
    }

    /// Applies GCM's keystream to `data`, which lies `offset` bytes into the message.
    pub fn gcm_mask(&self, nonce: &Nonce, offset: usize, data: &mut [u8]) {
        with_schedule!(self, aes => {
            let core = ctr::CtrCore::inner_iv_init(&**aes, &gcm_counter(nonce, 2).into());
            let mut stream = ctr::Ctr32BE::from_core(core);
            stream.seek(offset);
            stream.apply_keystream(data);
        });
    }

    /// GCM's tag. EVP wants output before the message ends, which whole-message crates cannot give.
    pub fn gcm_tag(&self, nonce: &Nonce, aad: &[u8], ciphertext: &[u8]) -> Block {
        let mut blocks = Zeroizing::new([[0; BLOCK_LEN], gcm_counter(nonce, 1)]);
        self.apply(
            Mode::Ecb,
            Direction::Encrypt,
            &mut [0; BLOCK_LEN],
            blocks.as_flattened_mut(),
        );
        let [hash_key, mask] = &*blocks;
        let bits = |part: &[u8]| (part.len() as u64 * 8).to_be_bytes();
        let mut ghash = GHash::new(hash_key.into());
        ghash.update_padded(aad);
        ghash.update_padded(ciphertext);
        ghash.update_padded([bits(aad), bits(ciphertext)].as_flattened());
        let sum = ghash.finalize();
        std::array::from_fn(|at| sum[at] ^ mask[at])
    }
}

fn gcm_counter(nonce: &Nonce, count: u8) -> Block {
    let mut block = [0; BLOCK_LEN];
    block[..nonce.len()].copy_from_slice(nonce);
    block[BLOCK_LEN - 1] = count;
    block
}

fn apply_blocks<C>(aes: &C, direction: Direction, chain: Option<&mut Block>, data: &mut [u8])
where
    C: BlockCipherEncrypt<BlockSize = U16> + BlockCipherDecrypt,
{
    let (blocks, _) = Array::slice_as_chunks_mut(data);
    match (direction, chain) {
        (Direction::Encrypt, None) => aes.encrypt_blocks(blocks),
        (Direction::Decrypt, None) => aes.decrypt_blocks(blocks),
        (Direction::Encrypt, Some(iv)) => {
            let mut cbc = cbc::Encryptor::inner_iv_init(aes, (&*iv).into());
            cbc.encrypt_blocks(blocks);
            *iv = cbc.iv_state().into();
        }
        (Direction::Decrypt, Some(iv)) => {
            let mut cbc = cbc::Decryptor::inner_iv_init(aes, (&*iv).into());
            cbc.decrypt_blocks(blocks);
            *iv = cbc.iv_state().into();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn block(number: u128) -> Block {
        number.to_be_bytes()
    }

    /// The key and first plaintext block of NIST SP 800-38A, appendix F.
    const KEY: u128 = 0x2b7e151628aed2a6abf7158809cf4f3c;
    const PLAIN: u128 = 0x6bc1bee22e409f96e93d7e117393172a;

    #[test]
    fn cbc_gives_the_published_answer_and_chains() -> Result<()> {
        let (mut iv, mut data) = (block(0x000102030405060708090a0b0c0d0e0f), block(PLAIN));
        Aes::new(&block(KEY))?.apply(Mode::Cbc, Direction::Encrypt, &mut iv, &mut data);
        assert_eq!(data, block(0x7649abac8119b246cee98e9b12e9197d));
        assert_eq!(iv, data);
        Ok(())
    }

    #[test]
    fn ctr_hands_back_the_rest_of_its_block() -> Result<()> {
        let (mut iv, mut data) = (block(0xf0f1f2f3f4f5f6f7f8f9fafbfcfdfeff), block(PLAIN));
        let aes = Aes::new(&block(KEY))?;
        let spare = aes.apply(Mode::Ctr, Direction::Encrypt, &mut iv, &mut data[..5]);
        let (keystream, used) = spare.expect("five bytes end inside a block");
        (used..16).for_each(|at| data[at] ^= keystream[at]);
        assert_eq!(data, block(0x874d6191b620e3261bef6864990db6ce));
        assert_eq!(iv, block(0xf0f1f2f3f4f5f6f7f8f9fafbfcfdff00));
        Ok(())
    }

    #[test]
    fn gcm_in_two_pieces_gives_test_case_2_of_its_specification() -> Result<()> {
        let (aes, mut data) = (Aes::new(&[0; 16])?, [0; 16]);
        aes.gcm_mask(&[0; 12], 0, &mut data[..3]);
        aes.gcm_mask(&[0; 12], 3, &mut data[3..]);
        assert_eq!(data, block(0x0388dace60b6a392f328c2b971b2fe78));
        let tag = aes.gcm_tag(&[0; 12], &[], &data);
        assert_eq!(tag, block(0xab6e47d42cec13bdf53a67b21257bddf));
        Ok(())
    }
}
