//! AES in ECB, CBC and CTR.

use aes::cipher::consts::U16;
use aes::cipher::{
    BlockCipherDecClosure, BlockCipherDecrypt, BlockCipherEncClosure, BlockCipherEncrypt,
    BlockModeDecrypt, BlockModeEncrypt, BlockSizeUser, InnerIvInit, KeyInit, StreamCipher,
};
use aes::{Aes128, Aes192, Aes256, Block};
use ctr::{Ctr128BE, CtrCore};
use teasel_descriptor::{Direction, Fault, Mode};
use teasel_ta_logic::Result;
use teasel_ta_logic::platform::{CipherOperation, Data};

use super::bulk;
use super::caam::KeyBuffer;

pub struct Cipher {
    run: fn(&Aes, &[u8], Data),
    key: Option<Aes>,
    caam: Option<KeyBuffer>,
}

/// AES with a key of any size.
#[derive(Clone)]
pub enum Aes {
    Bits128(Box<Aes128>),
    Bits192(Box<Aes192>),
    Bits256(Box<Aes256>),
}

impl Cipher {
    pub fn new(mode: Mode, direction: Direction, is_caam: bool) -> Result<Cipher> {
        let run: fn(&Aes, &[u8], Data) = match (mode, direction) {
            (Mode::Ecb, Direction::Encrypt) => |aes, iv, data| {
                assert!(iv.is_empty(), "ECB takes no IV");
                whole_blocks(data, |blocks| aes.encrypt_blocks(blocks));
            },
            (Mode::Ecb, Direction::Decrypt) => |aes, iv, data| {
                assert!(iv.is_empty(), "ECB takes no IV");
                whole_blocks(data, |blocks| aes.decrypt_blocks(blocks));
            },
            (Mode::Cbc, Direction::Encrypt) => |aes, iv, data| {
                let mut cbc = cbc::Encryptor::inner_iv_init(aes, block(iv));
                whole_blocks(data, |blocks| cbc.encrypt_blocks(blocks));
            },
            (Mode::Cbc, Direction::Decrypt) => |aes, iv, data| {
                let mut cbc = cbc::Decryptor::inner_iv_init(aes, block(iv));
                whole_blocks(data, |blocks| cbc.decrypt_blocks(blocks));
            },
            (Mode::Ctr, _) => |aes, iv, data| {
                let mut ctr = Ctr128BE::from_core(CtrCore::inner_iv_init(aes, block(iv)));
                bulk::transform(data, &mut |piece| ctr.apply_keystream(piece));
            },
            _ => return Err(Fault::Unsupported),
        };
        Ok(Cipher {
            run,
            key: None,
            caam: is_caam.then(KeyBuffer::default),
        })
    }
}

impl CipherOperation for Cipher {
    fn set_key(&mut self, key: &[u8]) -> Result<()> {
        self.key = Some(Aes::through(self.caam.as_mut(), key));
        Ok(())
    }

    fn run(&mut self, iv: &[u8], data: Data) {
        (self.run)(self.key.as_ref().expect("no key"), iv, data);
    }
}

impl Aes {
    /// With `key`, or with what a CAAM's buffer keeps of it.
    pub fn through(buffer: Option<&mut KeyBuffer>, key: &[u8]) -> Aes {
        buffer.map_or_else(|| Aes::new(key), |buffer| Aes::new(&buffer.fit(key)))
    }

    fn new(key: &[u8]) -> Aes {
        match key.len() {
            16 => Aes128::new_from_slice(key).map(|aes| Aes::Bits128(aes.into())),
            24 => Aes192::new_from_slice(key).map(|aes| Aes::Bits192(aes.into())),
            _ => Aes256::new_from_slice(key).map(|aes| Aes::Bits256(aes.into())),
        }
        .expect("bad AES key length")
    }
}

impl BlockSizeUser for Aes {
    type BlockSize = U16;
}

impl BlockCipherEncrypt for Aes {
    fn encrypt_with_backend(&self, work: impl BlockCipherEncClosure<BlockSize = U16>) {
        match self {
            Aes::Bits128(aes) => aes.encrypt_with_backend(work),
            Aes::Bits192(aes) => aes.encrypt_with_backend(work),
            Aes::Bits256(aes) => aes.encrypt_with_backend(work),
        }
    }
}

impl BlockCipherDecrypt for Aes {
    fn decrypt_with_backend(&self, work: impl BlockCipherDecClosure<BlockSize = U16>) {
        match self {
            Aes::Bits128(aes) => aes.decrypt_with_backend(work),
            Aes::Bits192(aes) => aes.decrypt_with_backend(work),
            Aes::Bits256(aes) => aes.decrypt_with_backend(work),
        }
    }
}

fn block(iv: &[u8]) -> &Block {
    iv.try_into().expect("bad IV length")
}

fn whole_blocks(data: Data, mut change: impl FnMut(&mut [Block])) {
    bulk::transform(data, &mut |piece| {
        let (blocks, rest) = Block::slice_as_chunks_mut(piece);
        assert!(rest.is_empty(), "partial block");
        change(blocks);
    });
}
