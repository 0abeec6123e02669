//! AES-GCM (SP 800-38D) from its two halves, because the aes-gcm crate takes only whole messages.

use aes::Block;
use aes::cipher::{BlockCipherEncrypt, InnerIvInit, StreamCipher, StreamCipherSeek};
use ctr::{Ctr32BE, CtrCore};
use ghash::GHash;
use ghash::universal_hash::UniversalHash;
use subtle::ConstantTimeEq;
use teasel_descriptor::Direction;
use teasel_descriptor::command::Tag;
use teasel_ta_logic::Result;
use teasel_ta_logic::platform::{Data, GcmOperation};

use super::bulk;
use super::cipher::Aes;

#[derive(Clone)]
pub struct Gcm {
    direction: Direction,
    key: Option<Aes>,
    active: Option<Message>,
}

#[derive(Clone)]
struct Message {
    first_counter: Block,
    hash: StreamingHash,
    tag_len: usize,
    aad_len: u64,
    /// `None` until the first update.
    text_len: Option<u64>,
}

impl Gcm {
    pub fn new(direction: Direction) -> Gcm {
        Gcm {
            direction,
            key: None,
            active: None,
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
        keystream(aes, &message.first_counter).apply_keystream(&mut tag);
        tag.into()
    }
}

impl GcmOperation for Gcm {
    fn set_key(&mut self, key: &[u8]) -> Result<()> {
        assert!(self.active.is_none(), "a message is under way");
        self.key = Some(Aes::new(key));
        Ok(())
    }

    fn start(&mut self, nonce: &[u8], tag_len: usize) -> Result<()> {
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
        });
        Ok(())
    }

    fn aad(&mut self, aad: &[u8]) {
        let message = self.active.as_mut().expect("not started");
        assert!(message.text_len.is_none(), "associated data after text");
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
        let mut keystream = keystream(self.key.as_ref().expect("no key"), &message.first_counter);
        // The first block masks the tag.
        keystream.seek(16 + done);
        bulk::transform(data, &mut |piece| {
            if self.direction == Direction::Decrypt {
                message.hash.feed(piece);
            }
            keystream.apply_keystream(piece);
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

fn keystream<'a>(aes: &'a Aes, first_counter: &Block) -> Ctr32BE<&'a Aes> {
    Ctr32BE::from_core(CtrCore::inner_iv_init(aes, first_counter))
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
