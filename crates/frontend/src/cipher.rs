use gp_transport::{Direction, Error, Mode};
use zeroize::Zeroizing;

use crate::local::{BLOCK_LEN, Block};
use crate::usage::record;
use crate::{AesKey, Result, invalid};

/// A cipher's input and output.
pub enum Data<'a> {
    /// The output replaces the input.
    InPlace(&'a mut [u8]),
    /// An input, and an output of the same length.
    Apart(&'a [u8], &'a mut [u8]),
}

impl<'a> Data<'a> {
    pub(crate) fn len(&self) -> usize {
        match self {
            Data::InPlace(buffer) => buffer.len(),
            Data::Apart(input, _) => input.len(),
        }
    }

    pub(crate) fn into_place(self) -> &'a mut [u8] {
        match self {
            Data::InPlace(buffer) => buffer,
            Data::Apart(input, output) => {
                output.copy_from_slice(input);
                output
            }
        }
    }

    fn split_at(self, at: usize) -> (Data<'a>, Data<'a>) {
        match self {
            Data::InPlace(buffer) => {
                let (head, tail) = buffer.split_at_mut(at);
                (Data::InPlace(head), Data::InPlace(tail))
            }
            Data::Apart(input, output) => {
                let (head, tail) = output.split_at_mut(at);
                (
                    Data::Apart(&input[..at], head),
                    Data::Apart(&input[at..], tail),
                )
            }
        }
    }
}

/// AES in ECB, CBC or CTR mode, without padding. All its state is here, so it survives `fork`.
#[derive(Clone)]
pub struct Cipher {
    key: AesKey,
    mode: Mode,
    direction: Direction,
    /// Holds the IV for local work too.
    remote: gp_transport::Cipher,
    /// What a local CTR update left of its last block, and how much of that block is used.
    spare: Option<(Zeroizing<Block>, usize)>,
    /// Outlasts `set_iv`, which also follows OpenSSL's copy of the IV within a message.
    failure: Option<Error>,
}

impl Cipher {
    /// A cipher with an IV of zeroes.
    pub fn new(key: AesKey, mode: Mode, direction: Direction) -> Result<Cipher> {
        Ok(Cipher {
            remote: gp_transport::Cipher::new(key.tee, key.secret.clone(), mode, direction)?,
            key,
            mode,
            direction,
            spare: None,
            failure: None,
        })
    }

    /// Starts again with the same key.
    pub fn restart(&mut self, direction: Direction, iv: &[u8; 16]) -> Result<()> {
        if direction != self.direction {
            *self = Cipher::new(self.key.clone(), self.mode, direction)?;
        }
        self.set_iv(iv);
        self.failure = None;
        Ok(())
    }

    /// Sets the IV or counter, and forgets any unused keystream.
    pub fn set_iv(&mut self, iv: &[u8; 16]) {
        self.remote.set_iv(iv);
        self.spare = None;
    }

    /// The IV or counter of the next block.
    pub fn iv(&self) -> [u8; 16] {
        self.remote.iv()
    }

    /// Bytes used of the current CTR block: OpenSSL's `num`.
    pub fn keystream_used(&self) -> usize {
        match &self.spare {
            Some((_, used)) => *used,
            None => self.remote.keystream_used(),
        }
    }

    /// Transforms whole blocks, or in CTR mode any number of bytes. Once that has failed, it fails
    /// until [`restart`](Cipher::restart).
    pub fn update(&mut self, data: Data<'_>) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)?;
        if self.mode != Mode::Ctr && !data.len().is_multiple_of(BLOCK_LEN) {
            return Err(invalid("ECB and CBC take whole blocks of 16 bytes"));
        }
        let outcome = self.transform(data);
        outcome.inspect_err(|error| self.failure = Some(error.clone()))
    }

    fn transform(&mut self, data: Data<'_>) -> Result<()> {
        let len = data.len();
        let data = self.finish_block(data)?;
        if data.len() == 0 {
            return Ok(());
        }
        if let Some(aes) = self.key.local_for(len) {
            let mut iv = self.remote.iv();
            self.spare = aes.apply(self.mode, self.direction, &mut iv, data.into_place());
            self.remote.set_iv(&iv);
            return Ok(());
        }
        self.update_remote(data)?;
        record(self.key.class, operation_name(self.direction));
        Ok(())
    }

    /// Spends leftover keystream, so that either side can take over at a block's edge.
    fn finish_block<'a>(&mut self, data: Data<'a>) -> Result<Data<'a>> {
        let used = self.keystream_used();
        if used == 0 {
            return Ok(data);
        }
        let len = data.len().min(BLOCK_LEN - used);
        let (head, rest) = data.split_at(len);
        match self.spare.take() {
            Some((block, _)) => {
                let pairs = head.into_place().iter_mut().zip(&block[used..]);
                pairs.for_each(|(byte, mask)| *byte ^= mask);
                self.spare = (used + len < BLOCK_LEN).then_some((block, used + len));
            }
            None => self.update_remote(head)?,
        }
        Ok(rest)
    }

    fn update_remote(&mut self, data: Data<'_>) -> Result<()> {
        match data {
            Data::InPlace(buffer) => self.remote.update_in_place(buffer),
            Data::Apart(input, output) => self.remote.update(input, output),
        }
    }
}

pub(crate) fn operation_name(direction: Direction) -> &'static str {
    match direction {
        Direction::Encrypt => "encrypt",
        Direction::Decrypt => "decrypt",
    }
}
