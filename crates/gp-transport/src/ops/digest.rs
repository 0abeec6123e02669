use std::ops::Deref;
use std::{fmt, io, mem};

use teasel_descriptor::SecretRef;
use teasel_descriptor::command::{self, DigestStart, Progress, Step, StreamId};

use crate::pool::Bulk;
use crate::pool::Stream;
use crate::wiped::{Wiped, wipe};
use crate::{Error, Hash, Result, Secret, Ta, Tee, limits};

/// Input up to this size stays here until the end: it costs one call, and survives fork and copy.
const BUFFER_LEN: usize = 64 * 1024;

/// A digest or HMAC in progress. It is also an [`io::Write`].
///
/// ```no_run
/// use gp_transport::{Digest, Hash, Tee};
///
/// let mut digest = Digest::new(&Tee::open()?, Hash::Sha256);
/// std::io::copy(&mut std::fs::File::open("firmware.img")?, &mut digest)?;
/// println!("{:x}", digest.finish()?);
/// # Ok::<(), gp_transport::Error>(())
/// ```
pub struct Digest {
    tee: Tee,
    hash: Hash,
    key: Option<Secret>,
    pending: Wiped,
    stream: Option<Stream>,
    /// Set when input was lost, so that no digest of the rest can pass for the whole.
    failure: Option<Error>,
}

/// A finished digest or HMAC, wiped when dropped. It compares in constant time.
#[derive(Clone)]
pub struct Output {
    bytes: [u8; 64],
    len: usize,
}

impl Tee {
    /// The digest of `input`, which goes zero-copy if it lies in shared memory.
    pub fn digest(&self, hash: Hash, input: &[u8]) -> Result<Output> {
        Digest::new(self, hash).finish_with(input)
    }
}

impl Digest {
    /// Starts a digest. The TEE is not called yet.
    pub fn new(tee: &Tee, hash: Hash) -> Digest {
        Digest {
            tee: tee.clone(),
            hash,
            key: None,
            pending: Wiped::default(),
            stream: None,
            failure: None,
        }
    }

    /// Starts an HMAC. The TEE is not called yet.
    pub fn hmac(tee: &Tee, hash: Hash, key: Secret) -> Digest {
        Digest {
            key: Some(key),
            ..Digest::new(tee, hash)
        }
    }

    /// The algorithm.
    pub fn hash(&self) -> Hash {
        self.hash
    }

    /// Adds input, of any size. After a failure, every step fails until [`reset`](Digest::reset).
    pub fn update(&mut self, input: &[u8]) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)?;
        self.absorb(input).inspect_err(|error| self.fail(error))
    }

    /// Gives the result, and starts afresh with the same algorithm and key.
    pub fn finish(&mut self) -> Result<Output> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let pending = mem::take(&mut self.pending);
        let output = self.finish_with(&pending);
        self.stream = None;
        output.inspect_err(|error| self.fail(error))
    }

    /// Forgets all input.
    pub fn reset(&mut self) {
        self.pending.clear();
        self.stream = None;
        self.failure = None;
    }

    /// A copy that carries on by itself. Past 64 KiB of input this opens another stream.
    pub fn try_clone(&self) -> Result<Digest> {
        Ok(Digest {
            tee: self.tee.clone(),
            hash: self.hash,
            key: self.key.clone(),
            pending: self.pending.clone(),
            stream: self.stream.as_ref().map(Stream::try_clone).transpose()?,
            failure: self.failure.clone(),
        })
    }

    fn fail(&mut self, error: &Error) {
        self.reset();
        self.failure = Some(error.clone());
    }

    fn absorb(&mut self, input: &[u8]) -> Result<()> {
        if self.pending.len() + input.len() > BUFFER_LEN {
            let mut pending = mem::take(&mut self.pending);
            self.feed(&pending)?;
            pending.clear();
            self.pending = pending;
        }
        if input.len() > BUFFER_LEN {
            return self.feed(input);
        }
        self.pending.append(input);
        Ok(())
    }

    fn feed(&mut self, input: &[u8]) -> Result<()> {
        let mut chunks = input.chunks(self.tee.chunk_len()?);
        chunks.try_for_each(|chunk| self.step(chunk, false).map(drop))
    }

    fn finish_with(&mut self, input: &[u8]) -> Result<Output> {
        let chunk_len = self.tee.chunk_len()?;
        let (body, last) = input.split_at(input.len().saturating_sub(1) / chunk_len * chunk_len);
        self.feed(body)?;
        match self.step(last, true)? {
            Some(output) if output.len == self.hash.digest_len() => Ok(output),
            _ => Err(Error::bad_reply()),
        }
    }

    fn step(&mut self, input: &[u8], finish: bool) -> Result<Option<Output>> {
        self.shorten_key()?;
        let key = self.key.as_ref();
        let ta = key.map_or(Ta::Digest, |key| key.ta(Ta::Digest));
        let start = DigestStart {
            hash: self.hash,
            key: key.map(Secret::reference),
        };
        let outcome = if self.stream.is_none() && finish {
            let step = Step::Start(start);
            let request = command::Digest { step, finish };
            let reply = self.tee.call(ta, &request, Bulk::In(input), read_progress);
            reply.map(|(_, output)| output)
        } else {
            let stream = (self.stream).get_or_insert_with(|| Stream::new(&self.tee, ta));
            let step = stream.step(start);
            stream.call(
                &command::Digest { step, finish },
                Bulk::In(input),
                read_progress,
            )
        };
        outcome.map_err(|error| match key {
            Some(key) => key.named_in(error),
            None => error,
        })
    }

    /// HMAC hashes a long key anyway, and the digest fits in a request.
    fn shorten_key(&mut self) -> Result<()> {
        if let Some(SecretRef::Raw(key)) = self.key.as_ref().map(Secret::reference)
            && key.len() > limits::HMAC_KEY_LEN
        {
            self.key = Some(Secret::raw(&self.tee.digest(self.hash, key)?));
        }
        Ok(())
    }
}

fn read_progress(progress: Progress<'_>) -> Result<(Option<StreamId>, Option<Output>)> {
    match progress {
        Progress::Open(id) => Ok((Some(id), None)),
        Progress::Finished(digest) => {
            let mut output = Output {
                bytes: [0; 64],
                len: digest.len(),
            };
            let room = output.bytes.get_mut(..digest.len());
            room.ok_or_else(Error::bad_reply)?.copy_from_slice(digest);
            Ok((None, Some(output)))
        }
    }
}

impl io::Write for Digest {
    fn write(&mut self, input: &[u8]) -> io::Result<usize> {
        self.update(input)?;
        Ok(input.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Digest").field(&self.hash).finish()
    }
}

impl Deref for Output {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}

impl AsRef<[u8]> for Output {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl<T: AsRef<[u8]> + ?Sized> PartialEq<T> for Output {
    fn eq(&self, other: &T) -> bool {
        subtle::ConstantTimeEq::ct_eq(&**self, other.as_ref()).into()
    }
}

impl Eq for Output {}

impl fmt::LowerHex for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl fmt::Debug for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:x}")
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        wipe(&mut self.bytes);
    }
}
