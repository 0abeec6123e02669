mod keystream;

use std::fmt;

use subtle::ConstantTimeEq;
use teasel_descriptor::command::{self, GcmEnd, GcmReply, GcmStart, Step, Tag};

use self::keystream::Keystream;
use crate::pool::Bulk;
use crate::pool::Stream;
use crate::wiped::Wiped;
use crate::{Direction, Error, Fault, Result, Secret, Ta, Tee, limits};

/// A message up to this size is remembered, so that it holds nothing in the TEE between calls.
const REPLAY_LEN: usize = 64 * 1024;
const TAG_LEN: usize = 16;
/// The Internal Core API checks no shorter tag.
const SHORTEST_CHECKED_TAG: usize = 12;

/// One AES-GCM message: associated data, then data, then the tag.
///
/// A short message given in one piece costs one call, as a TLS record does. Decryption releases
/// plaintext before [`verify`](Gcm::verify) has passed it;
/// [`StoredKey::decrypt_message`](crate::StoredKey::decrypt_message) does not.
pub struct Gcm {
    message: Message,
    stream: Option<Stream>,
}

#[derive(Clone)]
struct Message {
    tee: Tee,
    key: Secret,
    direction: Direction,
    nonce: Vec<u8>,
    expected_tag: Option<Vec<u8>>,
    /// All that was fed while `replayable`; afterwards, only what is not yet sent.
    aad: Wiped,
    input: Wiped,
    replayable: bool,
    has_input: bool,
    /// For the pieces of a short message.
    keystream: Option<Keystream>,
    /// The tag length that the stream began with.
    stream_tag_len: usize,
    /// How the message would end if nothing more came.
    ending: Option<GcmReply>,
    /// Why no further step is possible.
    closed: Option<Error>,
}

impl Gcm {
    /// Starts a message. Never encrypt twice with one key and nonce. The TEE is not called yet.
    pub fn new(tee: &Tee, key: Secret, direction: Direction, nonce: &[u8]) -> Result<Gcm> {
        key.require_aes()?;
        if !(1..=limits::GCM_NONCE_LEN).contains(&nonce.len()) {
            let most = limits::GCM_NONCE_LEN;
            return Err(Error::invalid(format!("a GCM nonce has 1 to {most} bytes")));
        }
        let message = Message {
            tee: tee.clone(),
            key,
            direction,
            nonce: nonce.to_vec(),
            expected_tag: None,
            aad: Wiped::default(),
            input: Wiped::default(),
            replayable: true,
            has_input: false,
            keystream: None,
            stream_tag_len: TAG_LEN,
            ending: None,
            closed: None,
        };
        Ok(Gcm {
            message,
            stream: None,
        })
    }

    /// Adds associated data, which must all come before the first data.
    pub fn aad(&mut self, aad: &[u8]) -> Result<()> {
        self.step(|this| {
            if this.message.has_input && !aad.is_empty() {
                return Err(Error::invalid("associated data must come before the data"));
            }
            for part in aad.chunks(REPLAY_LEN) {
                this.message.aad.append(part);
                if this.message.aad.len() > REPLAY_LEN {
                    this.flush()?;
                }
            }
            Ok(())
        })
    }

    /// Gives the tag that [`verify`](Gcm::verify) checks. Before the data, that saves a call.
    ///
    /// In a message of over 64 KiB, a tag has at least 12 bytes, and 16 if it comes after the data.
    pub fn expect_tag(&mut self, tag: &[u8]) -> Result<()> {
        self.require(Direction::Decrypt)?;
        if !(1..=TAG_LEN).contains(&tag.len()) {
            return Err(Error::invalid("a GCM tag has 1 to 16 bytes"));
        }
        if self.message.expected_tag.as_deref() != Some(tag) {
            self.message.expected_tag = Some(tag.to_vec());
            self.message.ending = None;
        }
        Ok(())
    }

    /// Processes `input` into the start of `output`. [`limits::STOCK_GCM_LEN`] fits any firmware.
    pub fn update(&mut self, input: &[u8], output: &mut [u8]) -> Result<()> {
        self.step(|this| this.process(Bulk::through(input, output)?))
    }

    /// Like [`update`](Gcm::update), with the output replacing the input.
    pub fn update_in_place(&mut self, buffer: &mut [u8]) -> Result<()> {
        self.step(|this| this.process(Bulk::InPlace(buffer)))
    }

    /// Ends an encryption.
    pub fn tag(&mut self) -> Result<[u8; 16]> {
        self.require(Direction::Encrypt)?;
        self.end(|this| match this.ending()? {
            GcmReply::Tag(tag) => Ok(tag),
            _ => Err(Error::bad_reply()),
        })
    }

    /// Ends a decryption. If it fails, discard all the output.
    pub fn verify(&mut self) -> Result<()> {
        self.require(Direction::Decrypt)?;
        let Some(expected) = self.message.expected_tag.clone() else {
            return Err(Error::invalid("no GCM tag was given to check"));
        };
        self.end(|this| {
            let is_authentic = if expected.len() < SHORTEST_CHECKED_TAG {
                this.tag_by_encrypting()?[..expected.len()]
                    .ct_eq(&expected)
                    .into()
            } else {
                matches!(this.ending()?, GcmReply::Authentic(true))
            };
            is_authentic
                .then_some(())
                .ok_or_else(|| Fault::NotAuthentic.into())
        })
    }

    /// A copy that carries on by itself.
    pub fn try_clone(&self) -> Result<Gcm> {
        Ok(Gcm {
            message: self.message.clone(),
            stream: self.stream.as_ref().map(Stream::try_clone).transpose()?,
        })
    }

    fn require(&self, direction: Direction) -> Result<()> {
        if self.message.direction == direction {
            return Ok(());
        }
        Err(Error::invalid(
            "only encryption makes a tag, and only decryption checks one",
        ))
    }

    /// Runs `work`. A failure closes the message, so that no tag can cover just a part of it.
    fn step<T>(&mut self, work: impl FnOnce(&mut Gcm) -> Result<T>) -> Result<T> {
        self.message.closed.clone().map_or(Ok(()), Err)?;
        work(self).inspect_err(|error| self.close(error.clone()))
    }

    fn end<T>(&mut self, work: impl FnOnce(&mut Gcm) -> Result<T>) -> Result<T> {
        let value = self.step(work)?;
        self.close(Error::invalid("the GCM message has ended"));
        Ok(value)
    }

    fn close(&mut self, reason: Error) {
        self.message.forget();
        self.message.closed = Some(reason);
        self.stream = None;
    }

    fn process(&mut self, data: Bulk<'_>) -> Result<()> {
        if data.is_empty() {
            return Ok(());
        }
        let message = &mut self.message;
        let is_first = !std::mem::replace(&mut message.has_input, true);
        let stays_short = message.replayable && message.input.len() + data.len() <= REPLAY_LEN;
        message.ending = None;
        if !stays_short {
            self.flush()?;
            return self.message.feed(&mut self.stream, data);
        }
        let offset = message.input.len();
        message.input.append(data.input());
        if !is_first || message.aad.len() > limits::AAD_LEN {
            // The tag will come from running the whole message again.
            return message.keystream()?.apply(offset, data);
        }
        let ending = message.whole(data)?;
        let was_a_guess = message.direction == Direction::Decrypt && message.checked().is_none();
        message.ending = Some(ending).filter(|_| !was_a_guess);
        Ok(())
    }

    /// Hands all that is remembered to the stream.
    fn flush(&mut self) -> Result<()> {
        let message = &mut self.message;
        if message.replayable {
            message.stream_tag_len = message.checked().map_or(TAG_LEN, <[u8]>::len);
        }
        for aad in message.aad.chunks(limits::AAD_LEN) {
            message.send(&mut self.stream, aad, Bulk::NONE, GcmEnd::More)?;
        }
        let mut input = std::mem::take(&mut message.input);
        message.forget();
        message.feed(&mut self.stream, Bulk::InPlace(&mut input))
    }

    fn ending(&mut self) -> Result<GcmReply> {
        let message = &self.message;
        if let Some(ending) = message.ending {
            return Ok(ending);
        }
        if message.replayable && message.aad.len() <= limits::AAD_LEN {
            return message.whole(Bulk::InPlace(&mut message.input.clone()));
        }
        if (message.checked()).is_some_and(|tag| tag.len() != message.stream_tag_len) {
            message.require_replayable()?;
        }
        self.flush()?;
        let end = self.message.end();
        self.message.send(&mut self.stream, &[], Bulk::NONE, end)
    }

    /// The full tag of a decrypted message, found by encrypting its plaintext again.
    fn tag_by_encrypting(&self) -> Result<Tag> {
        let message = &self.message;
        message.require_replayable()?;
        let start =
            |direction| Gcm::new(&message.tee, message.key.clone(), direction, &message.nonce);
        let mut data = message.input.clone();
        start(Direction::Decrypt)?.update_in_place(&mut data)?;
        let mut again = start(Direction::Encrypt)?;
        again.aad(&message.aad)?;
        again.update_in_place(&mut data)?;
        again.tag()
    }
}

impl Message {
    /// The expected tag, if it is one that the TA can check.
    fn checked(&self) -> Option<&[u8]> {
        (self.expected_tag.as_deref()).filter(|tag| tag.len() >= SHORTEST_CHECKED_TAG)
    }

    fn end(&self) -> GcmEnd<'_> {
        match self.direction {
            Direction::Encrypt => GcmEnd::MakeTag,
            Direction::Decrypt => GcmEnd::CheckTag(self.checked().unwrap_or(&[0; TAG_LEN])),
        }
    }

    fn start(&self, tag_len: usize) -> GcmStart<'_> {
        GcmStart {
            key: self.key.reference(),
            direction: self.direction,
            nonce: &self.nonce,
            tag_len: tag_len as u8,
            // Only more than can be remembered is sent before it is complete.
            aad_len: (self.aad.len() <= REPLAY_LEN).then_some(self.aad.len() as u32),
        }
    }

    /// Runs the message from start to end in one call.
    fn whole(&self, data: Bulk<'_>) -> Result<GcmReply> {
        let request = command::Gcm {
            step: Step::Start(self.start(self.checked().map_or(TAG_LEN, <[u8]>::len))),
            aad: &self.aad,
            end: self.end(),
        };
        let reply = self.tee.call(self.key.ta(Ta::Cipher), &request, data, Ok);
        reply.map_err(|error| self.key.named_in(error))
    }

    fn keystream(&mut self) -> Result<&mut Keystream> {
        let start = || Keystream::new(&self.tee, &self.key, &self.nonce);
        let keystream = self.keystream.take().map_or_else(start, Ok)?;
        Ok(self.keystream.insert(keystream))
    }

    fn feed(&self, stream: &mut Option<Stream>, mut data: Bulk<'_>) -> Result<()> {
        while !data.is_empty() {
            let chunk = data.take_front(self.tee.chunk_len()?);
            self.send(stream, &[], chunk, GcmEnd::More)?;
        }
        Ok(())
    }

    fn send(
        &self,
        stream: &mut Option<Stream>,
        aad: &[u8],
        data: Bulk<'_>,
        end: GcmEnd<'_>,
    ) -> Result<GcmReply> {
        let stream = stream.get_or_insert_with(|| Stream::new(&self.tee, self.key.ta(Ta::Cipher)));
        let step = stream.step(self.start(self.stream_tag_len));
        let reply = stream.call(&command::Gcm { step, aad, end }, data, |reply| {
            match (reply, end) {
                (GcmReply::Open(id), GcmEnd::More) => Ok((Some(id), reply)),
                (GcmReply::Open(_), _) | (_, GcmEnd::More) => Err(Error::bad_reply()),
                _ => Ok((None, reply)),
            }
        });
        reply.map_err(|error| self.key.named_in(error))
    }

    /// Drops what is remembered; from here on the stream is all there is.
    fn forget(&mut self) {
        self.replayable = false;
        (self.aad, self.input, self.keystream) = Default::default();
    }

    fn require_replayable(&self) -> Result<()> {
        self.replayable.then_some(()).ok_or_else(|| {
            Error::invalid(
                "in a GCM message of over 64 KiB the tag has at least 12 bytes, \
                 and 16 unless it is given before the data",
            )
        })
    }
}

impl fmt::Debug for Gcm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Gcm").field(&self.message.direction).finish()
    }
}
