//! AES-GCM (SP 800-38D) from its two halves, because the aes-gcm crate takes only whole messages.

use aes::Block;
use aes::cipher::consts::U16;
use aes::cipher::{
    BlockCipherEncrypt, InnerIvInit, StreamCipher, StreamCipherCoreWrapper, StreamCipherSeek,
};
use ctr::{CtrCore, CtrFlavor, flavors};
use ghash::GHash;
use ghash::universal_hash::UniversalHash;
use subtle::ConstantTimeEq;
use teasel_descriptor::Direction;
use teasel_descriptor::command::Tag;
use teasel_ta_logic::Result;
use teasel_ta_logic::platform::{Data, GcmOperation};

use super::bulk;
use super::caam::{AadBuffer, KeyBuffer};
use super::cipher::Aes;
use crate::Firmware;

#[derive(Clone)]
pub struct Gcm {
    direction: Direction,
    key: Option<Aes>,
    active: Option<Message>,
    caam: Option<KeyBuffer>,
    /// Whether the counter has 128 bits, as it should not.
    carries: bool,
}

#[derive(Clone)]
struct Message {
    first_counter: Block,
    hash: StreamingHash,
    tag_len: usize,
    aad_len: u64,
    /// `None` until the first update.
    text_len: Option<u64>,
    caam: Option<AadBuffer>,
}

impl Gcm {
    pub fn new(direction: Direction, firmware: Firmware) -> Gcm {
        Gcm {
            direction,
            key: None,
            active: None,
            caam: (firmware == Firmware::Caam).then(KeyBuffer::default),
            carries: firmware == Firmware::Old,
        }
    }

    fn finish(&mut self, direction: Direction, last: Data, tag_len: usize) -> Tag {
        assert_eq!(self.direction, direction);
        self.update(last);
        let message = self.active.take().expect("not started");
        assert_eq!(message.tag_len, tag_len);
        let text_len = message.text_len.unwrap_or(0);
        let mut tag = message.hash.finish(message.aad_len, text_len);
        let aes = self.key.as_ref().expect("no key");
        apply_keystream::<flavors::Ctr32BE>(aes, &message.first_counter, 0, &mut tag);
        tag.into()
    }
}

impl GcmOperation for Gcm {
    fn set_key(&mut self, key: &[u8]) -> Result<()> {
        assert!(self.active.is_none(), "a message is under way");
        self.key = Some(Aes::through(self.caam.as_mut(), key));
        Ok(())
    }

    fn start(&mut self, nonce: &[u8], tag_len: usize, aad_len: Option<usize>) -> Result<()> {
        assert!(self.active.is_none(), "a message is under way");
        assert!(!nonce.is_empty() && (12..=16).contains(&tag_len));
        let hash = StreamingHash::new(self.key.as_ref().expect("no key"));
        let first_counter = if nonce.len() == 12 {
            let mut counter = Block::from(1u128.to_be_bytes());
            counter[..12].copy_from_slice(nonce);
            counter
        } else {
            let mut hash = hash.clone();
            hash.feed(nonce);
            hash.finish(0, nonce.len() as u64)
        };
        self.active = Some(Message {
            first_counter,
            hash,
            tag_len,
            aad_len: 0,
            text_len: None,
            caam: (self.caam.as_ref().map(|_| AadBuffer::new(aad_len))).transpose()?,
        });
        Ok(())
    }

    fn aad(&mut self, aad: &[u8]) {
        let message = self.active.as_mut().expect("not started");
        assert!(message.text_len.is_none(), "associated data after text");
        let aad = message.caam.as_mut().map_or(aad, |buffer| buffer.keep(aad));
        message.hash.feed(aad);
        message.aad_len += aad.len() as u64;
    }

    fn update(&mut self, data: Data) {
        let message = self.active.as_mut().expect("not started");
        let done = message.text_len.unwrap_or_else(|| {
            message.hash.pad();
            0
        });
        message.text_len = Some(done + data.size() as u64);
        let aes = self.key.as_ref().expect("no key");
        let apply = match self.carries {
            true => apply_keystream::<flavors::Ctr128BE>,
            false => apply_keystream::<flavors::Ctr32BE>,
        };
        // The first block masks the tag.
        let mut at = 16 + done;
        bulk::transform(data, &mut |piece| {
            if self.direction == Direction::Decrypt {
                message.hash.feed(piece);
            }
            apply(aes, &message.first_counter, at, piece);
            at += piece.len() as u64;
            if self.direction == Direction::Encrypt {
                message.hash.feed(piece);
            }
        });
    }

    fn make_tag(&mut self, last: Data) -> Tag {
        self.finish(Direction::Encrypt, last, 16)
    }

    fn check_tag(&mut self, last: Data, tag: &[u8]) -> bool {
        let right = self.finish(Direction::Decrypt, last, tag.len());
        right[..tag.len()].ct_eq(tag).into()
    }

    fn try_clone(&self) -> Result<Gcm> {
        assert!(self.active.is_some(), "not started");
        Ok(self.clone())
    }
}

fn apply_keystream<F: CtrFlavor<U16>>(aes: &Aes, first_counter: &Block, at: u64, text: &mut [u8]) {
    let core = CtrCore::<_, F>::inner_iv_init(aes, first_counter);
    let mut keystream = StreamCipherCoreWrapper::from_core(core);
    keystream.seek(at);
    keystream.apply_keystream(text);
}

/// GHASH over pieces of any length.
#[derive(Clone)]
struct StreamingHash {
    ghash: GHash,
    partial: Block,
    partial_len: usize,
}

impl StreamingHash {
    fn new(aes: &Aes) -> StreamingHash {
        let mut key = Block::default();
        aes.encrypt_block(&mut key);
        StreamingHash {
            ghash: GHash::new(&key),
            partial: Block::default(),
            partial_len: 0,
        }
    }

    fn feed(&mut self, bytes: &[u8]) {
        let (head, rest) = bytes.split_at(bytes.len().min(16 - self.partial_len));
        self.partial[self.partial_len..][..head.len()].copy_from_slice(head);
        self.partial_len += head.len();
        if self.partial_len == 16 {
            self.pad();
            let (blocks, tail) = Block::slice_as_chunks(rest);
            self.ghash.update(blocks);
            self.partial[..tail.len()].copy_from_slice(tail);
            self.partial_len = tail.len();
        }
    }

    fn pad(&mut self) {
        self.ghash.update_padded(&self.partial[..self.partial_len]);
        self.partial_len = 0;
    }

    fn finish(mut self, aad_len: u64, text_len: u64) -> Block {
        self.pad();
        let bit_lengths = (u128::from(aad_len) << 64 | u128::from(text_len)) * 8;
        self.ghash.update(&[bit_lengths.to_be_bytes().into()]);
        self.ghash.finalize()
    }
}
