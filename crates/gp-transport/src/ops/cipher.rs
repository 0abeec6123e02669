use std::fmt;

use teasel_descriptor::command;
use zeroize::Zeroizing;

use crate::pool::Bulk;
use crate::wiped::Wiped;
use crate::{Direction, Error, Mode, Result, Secret, Ta, Tee};

const BLOCK_LEN: usize = 16;
/// A CTR input this short is copied whole to pad it, which is cheaper than a second call.
const PADDED_TAIL_LEN: usize = 16 * 1024;

/// AES in ECB, CBC or CTR mode, without padding.
///
/// All its state is here, and goes with each call, so it survives fork, cloning and a TA's restart.
///
/// ```no_run
/// use gp_transport::{Cipher, Direction, Mode, Secret, Tee};
///
/// # let (key, iv, mut blocks) = ([0; 32], [0; 16], [0; 64]);
/// let tee = Tee::open()?;
/// let mut cipher = Cipher::new(&tee, Secret::raw(&key), Mode::Cbc, Direction::Encrypt)?;
/// cipher.set_iv(&iv);
/// cipher.update_in_place(&mut blocks)?;
/// # Ok::<(), gp_transport::Error>(())
/// ```
#[derive(Clone)]
pub struct Cipher {
    tee: Tee,
    key: Secret,
    mode: Mode,
    direction: Direction,
    iv: [u8; BLOCK_LEN],
    keystream: Zeroizing<[u8; BLOCK_LEN]>,
    keystream_used: usize,
    /// Set when a call failed midway, so that a retry cannot pass for the message.
    failure: Option<Error>,
}

impl Cipher {
    /// A cipher with an IV of zeroes; call [`set_iv`](Cipher::set_iv) for each message.
    pub fn new(tee: &Tee, key: Secret, mode: Mode, direction: Direction) -> Result<Cipher> {
        key.require_aes()?;
        Ok(Cipher {
            tee: tee.clone(),
            key,
            mode,
            direction,
            iv: [0; BLOCK_LEN],
            keystream: Zeroizing::default(),
            keystream_used: 0,
            failure: None,
        })
    }

    /// Starts a message with this IV or counter block.
    pub fn set_iv(&mut self, iv: &[u8; 16]) {
        self.iv = *iv;
        self.keystream_used = 0;
        self.failure = None;
    }

    /// The IV or counter of the next whole block.
    pub fn iv(&self) -> [u8; 16] {
        self.iv
    }

    /// In CTR mode, how many bytes of the current block are used up; 0 between blocks.
    pub fn keystream_used(&self) -> usize {
        self.keystream_used
    }

    /// Processes `input`, of any size, into the start of `output`. ECB and CBC take whole blocks.
    /// After a failure the output is incomplete, and every update fails until
    /// [`set_iv`](Cipher::set_iv) starts a message.
    pub fn update(&mut self, input: &[u8], output: &mut [u8]) -> Result<()> {
        self.process(Bulk::through(input, output)?)
    }

    /// Like [`update`](Cipher::update), with the output replacing the input.
    pub fn update_in_place(&mut self, buffer: &mut [u8]) -> Result<()> {
        self.process(Bulk::InPlace(buffer))
    }

    fn process(&mut self, data: Bulk<'_>) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)?;
        if self.mode != Mode::Ctr && !data.len().is_multiple_of(BLOCK_LEN) {
            return Err(Error::invalid(format!(
                "ECB and CBC take whole blocks of 16 bytes, not {} bytes",
                data.len()
            )));
        }
        let outcome = self.transform(data);
        outcome.inspect_err(|error| self.failure = Some(error.clone()))
    }

    fn transform(&mut self, mut data: Bulk<'_>) -> Result<()> {
        if self.keystream_used != 0 {
            self.spend_keystream(data.take_front(BLOCK_LEN - self.keystream_used));
        }
        let partial = data.len() % BLOCK_LEN;
        if partial == 0 {
            return self.process_blocks(data);
        }
        let body_len = if data.len() > PADDED_TAIL_LEN {
            data.len() - partial
        } else {
            0
        };
        self.process_blocks(data.take_front(body_len))?;

        // Zeroes after the data come back as the keystream for the next call.
        let len = data.len();
        let mut padded = Wiped::zeroes(len.next_multiple_of(BLOCK_LEN));
        padded[..len].copy_from_slice(data.input());
        self.process_blocks(Bulk::InPlace(&mut padded))?;
        data.output().copy_from_slice(&padded[..len]);
        self.keystream[partial..].copy_from_slice(&padded[len..]);
        self.keystream_used = partial;
        Ok(())
    }

    fn spend_keystream(&mut self, mut data: Bulk<'_>) {
        for at in 0..data.len() {
            data.output()[at] = data.input()[at] ^ self.keystream[self.keystream_used + at];
        }
        self.keystream_used = (self.keystream_used + data.len()) % BLOCK_LEN;
    }

    fn process_blocks(&mut self, mut data: Bulk<'_>) -> Result<()> {
        while !data.is_empty() {
            let mut chunk = data.take_front(self.tee.chunk_len()?);
            let last_input = last_block(chunk.input());
            let request = command::Cipher {
                key: self.key.reference(),
                mode: self.mode,
                direction: self.direction,
                iv: self.iv,
            };
            let sent = (self.tee).call(self.key.ta(Ta::Cipher), &request, chunk.reborrow(), Ok);
            sent.map_err(|error| self.key.named_in(error))?;
            self.iv = match (self.mode, self.direction) {
                (Mode::Cbc, Direction::Encrypt) => last_block(chunk.output()),
                (Mode::Cbc, Direction::Decrypt) => last_input,
                (Mode::Ctr, _) => {
                    let blocks = (chunk.len() / BLOCK_LEN) as u128;
                    u128::from_be_bytes(self.iv)
                        .wrapping_add(blocks)
                        .to_be_bytes()
                }
                _ => self.iv,
            };
        }
        Ok(())
    }
}

fn last_block(blocks: &[u8]) -> [u8; BLOCK_LEN] {
    blocks.last_chunk().copied().unwrap_or_default()
}

impl fmt::Debug for Cipher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_tuple("Cipher")
            .field(&self.mode)
            .field(&self.direction))
        .finish()
    }
}
