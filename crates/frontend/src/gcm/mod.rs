//! AES-GCM as EVP drives it: key, nonce and tag in any order, and TLS 1.2's whole records.

mod message;

use gp_transport::{Direction, limits};
use zeroize::Zeroize;

use crate::{AesKey, Data, Result, invalid};
use message::Message;

/// Bytes in a full tag.
pub const TAG_LEN: usize = 16;
/// Bytes in the associated data of a TLS 1.2 record.
pub const TLS_AAD_LEN: usize = 13;

const DEFAULT_IV_LEN: usize = 12;
/// The end of a generated nonce, which counts messages and travels in a TLS 1.2 record.
const COUNTER_LEN: usize = 8;
const FIXED_MIN_LEN: usize = 4;

/// An EVP cipher context in GCM mode.
pub struct Gcm {
    parameters: Parameters,
    message: Option<Message>,
}

#[derive(Clone)]
struct Parameters {
    direction: Direction,
    key: Option<AesKey>,
    /// The nonce, or when `generating` the next one.
    iv: Vec<u8>,
    generating: bool,
    /// The nonce of the current message. A finished or failed message takes it away.
    nonce: Option<Vec<u8>>,
    /// Expected when decrypting, made when encrypting.
    tag: Option<([u8; TAG_LEN], usize)>,
    tls_aad: Option<[u8; TLS_AAD_LEN]>,
}

impl Gcm {
    /// A context with no key, and a nonce length of 12.
    pub fn new(direction: Direction) -> Gcm {
        Gcm {
            parameters: Parameters {
                direction,
                key: None,
                iv: vec![0; DEFAULT_IV_LEN],
                generating: false,
                nonce: None,
                tag: None,
                tls_aad: None,
            },
            message: None,
        }
    }

    /// EVP's init. A key or nonce starts a new message; whatever is left out is kept.
    pub fn init(&mut self, direction: Direction, key: Option<AesKey>, iv: Option<&[u8]>) {
        let own = &mut self.parameters;
        if key.is_some() || iv.is_some() || direction != own.direction {
            self.message = None;
        }
        if direction == Direction::Encrypt && iv.is_some() {
            own.tag = None;
        }
        own.direction = direction;
        if let Some(iv) = iv {
            iv.clone_into(&mut own.iv);
            own.nonce = Some(iv.to_vec());
            own.generating &= key.is_some();
        }
        if key.is_some() {
            own.key = key;
        }
    }

    /// Drops the key, so that a failed change of key cannot leave the old one in use.
    pub fn forget_key(&mut self) {
        self.parameters.key = None;
        self.message = None;
    }

    /// The nonce, or for generated nonces the next one.
    pub fn iv(&self) -> &[u8] {
        &self.parameters.iv
    }

    /// Sets the length of the nonces to come.
    pub fn set_iv_len(&mut self, len: usize) -> Result<()> {
        if !(1..=limits::GCM_NONCE_LEN).contains(&len) {
            let most = limits::GCM_NONCE_LEN;
            return Err(invalid(format!("a GCM nonce has 1 to {most} bytes")));
        }
        self.parameters.iv.resize(len, 0);
        Ok(())
    }

    /// Sets the tag that decryption must find.
    pub fn set_tag(&mut self, tag: &[u8]) -> Result<()> {
        if self.parameters.direction == Direction::Encrypt || !(1..=TAG_LEN).contains(&tag.len()) {
            return Err(invalid("only decryption takes a tag, of 1 to 16 bytes"));
        }
        let mut whole = [0; TAG_LEN];
        whole[..tag.len()].copy_from_slice(tag);
        self.parameters.tag = Some((whole, tag.len()));
        Ok(())
    }

    /// Fills `output` with the start of the tag of the message just encrypted.
    pub fn get_tag(&self, output: &mut [u8]) -> Result<()> {
        match (
            self.parameters.direction,
            &self.parameters.tag,
            output.len(),
        ) {
            (Direction::Encrypt, Some((tag, _)), len @ 1..=TAG_LEN) => {
                output.copy_from_slice(&tag[..len]);
                Ok(())
            }
            _ => Err(invalid(
                "only a finished encryption has a tag, of 1 to 16 bytes",
            )),
        }
    }

    /// Starts generating nonces from `whole`, which has the length of a nonce.
    pub fn set_first_iv(&mut self, whole: &[u8]) -> Result<()> {
        if whole.len() != self.iv().len() || whole.len() < COUNTER_LEN {
            return Err(invalid("a generated GCM nonce has at least 8 bytes"));
        }
        whole.clone_into(&mut self.parameters.iv);
        self.parameters.generating = true;
        Ok(())
    }

    /// Starts generating nonces that begin with `fixed`. A sender draws the rest from `random`.
    pub fn set_fixed_iv(
        &mut self,
        fixed: &[u8],
        random: impl FnOnce(&mut [u8]) -> Result<()>,
    ) -> Result<()> {
        let own = &mut self.parameters;
        if fixed.len() < FIXED_MIN_LEN || own.iv.len() < fixed.len() + COUNTER_LEN {
            return Err(invalid(
                "a GCM nonce's fixed part has 4 bytes or more, and leaves 8",
            ));
        }
        let (start, rest) = own.iv.split_at_mut(fixed.len());
        start.copy_from_slice(fixed);
        if own.direction == Direction::Encrypt {
            random(rest)?;
        }
        own.generating = true;
        Ok(())
    }

    /// Starts a message under the next generated nonce, and fills `explicit` with its end.
    pub fn next_iv(&mut self, explicit: &mut [u8]) -> Result<()> {
        explicit.copy_from_slice(self.generated_end(explicit.len())?);
        self.begin_generated();
        let counter = self.parameters.iv.last_chunk_mut::<COUNTER_LEN>();
        let counter = counter.ok_or_else(not_generating)?;
        *counter = u64::from_be_bytes(*counter).wrapping_add(1).to_be_bytes();
        Ok(())
    }

    /// Starts decrypting a message whose nonce ends in `explicit`.
    pub fn set_explicit_iv(&mut self, explicit: &[u8]) -> Result<()> {
        if self.parameters.direction == Direction::Encrypt {
            return Err(invalid("a sender does not choose its generated GCM nonces"));
        }
        self.generated_end(explicit.len())?
            .copy_from_slice(explicit);
        self.begin_generated();
        Ok(())
    }

    /// Announces a TLS 1.2 record, which the next call must pass to [`Gcm::tls_record`].
    pub fn set_tls_aad(&mut self, aad: &[u8]) -> Result<()> {
        let mut aad: [u8; TLS_AAD_LEN] =
            (aad.try_into()).map_err(|_| invalid("a TLS record's header has 13 bytes"))?;
        let overhead = match self.parameters.direction {
            Direction::Encrypt => COUNTER_LEN,
            Direction::Decrypt => COUNTER_LEN + TAG_LEN,
        };
        let [.., high, low] = &mut aad;
        let payload = u16::from_be_bytes([*high, *low]).checked_sub(overhead as u16);
        [*high, *low] = payload.ok_or_else(short_record)?.to_be_bytes();
        self.parameters.tls_aad = Some(aad);
        Ok(())
    }

    /// Whether a TLS 1.2 record has been announced.
    pub fn expects_tls_record(&self) -> bool {
        self.parameters.tls_aad.is_some()
    }

    /// Seals or opens `record`: explicit nonce, payload, tag. Returns the length of the sealed
    /// record or of the opened payload, or `None` for a forged record, whose payload is wiped.
    pub fn tls_record(&mut self, record: &mut [u8]) -> Result<Option<usize>> {
        let aad = self.parameters.tls_aad.take();
        let aad = aad.ok_or_else(|| invalid("no TLS record was announced"))?;
        let record_len = record.len();
        let (explicit, rest) =
            (record.split_first_chunk_mut::<COUNTER_LEN>()).ok_or_else(short_record)?;
        let (payload, tag) = rest
            .split_last_chunk_mut::<TAG_LEN>()
            .ok_or_else(short_record)?;
        if self.parameters.direction == Direction::Encrypt {
            self.next_iv(explicit)?;
            self.whole_message(&aad, payload)?;
            self.get_tag(tag)?;
            return Ok(Some(record_len));
        }
        self.set_explicit_iv(explicit)?;
        self.set_tag(tag)?;
        let authentic = self.whole_message(&aad, payload);
        if !matches!(authentic, Ok(true)) {
            payload.zeroize();
        }
        Ok(authentic?.then_some(payload.len()))
    }

    /// Feeds associated data.
    pub fn aad(&mut self, aad: &[u8]) -> Result<()> {
        self.step(|message| message.aad(aad))
    }

    /// Encrypts or decrypts. Decrypted output is not authentic until [`Gcm::finish`] says so.
    pub fn update(&mut self, data: Data<'_>) -> Result<()> {
        let own = &self.parameters;
        let tag = own.tag.filter(|_| own.direction == Direction::Decrypt);
        let tag = tag.as_ref().map(|(tag, len)| &tag[..*len]);
        self.step(|message| match data.len() {
            0 => Ok(()),
            _ => message.update(data, tag),
        })
    }

    /// Ends the message and spends its nonce. Returns false if a decrypted one is not authentic.
    ///
    /// That is no error: DTLS and TLS 1.3 drop some forged records and carry on.
    pub fn finish(&mut self) -> Result<bool> {
        if self.parameters.direction == Direction::Encrypt {
            self.parameters.tag = Some((self.end_message()?.tag()?, TAG_LEN));
            return Ok(true);
        }
        let (tag, len) = (self.parameters.tag.take())
            .ok_or_else(|| invalid("GCM decryption needs the tag before it ends"))?;
        self.end_message()?.verify(&tag[..len])
    }

    /// An independent context in the same state.
    pub fn try_clone(&self) -> Result<Gcm> {
        Ok(Gcm {
            parameters: self.parameters.clone(),
            message: self.message.as_ref().map(Message::try_clone).transpose()?,
        })
    }

    fn whole_message(&mut self, aad: &[u8], payload: &mut [u8]) -> Result<bool> {
        self.aad(aad)?;
        self.update(Data::InPlace(payload))?;
        self.finish()
    }

    /// A step that fails ends the message: starting it again would reuse the nonce.
    fn step(&mut self, step: impl FnOnce(&mut Message) -> Result<()>) -> Result<()> {
        let mut message = self.take_message()?;
        step(&mut message).inspect_err(|_| self.parameters.nonce = None)?;
        self.message = Some(message);
        Ok(())
    }

    fn end_message(&mut self) -> Result<Message> {
        self.take_message()
            .inspect(|_| self.parameters.nonce = None)
    }

    fn take_message(&mut self) -> Result<Message> {
        let own = &self.parameters;
        match (self.message.take(), &own.key, &own.nonce) {
            (Some(message), ..) => Ok(message),
            (None, Some(key), Some(nonce)) => Message::new(key.clone(), own.direction, nonce),
            (None, None, _) => Err(invalid("GCM has no key")),
            (None, _, None) => Err(invalid("GCM needs a new nonce for each message")),
        }
    }

    fn generated_end(&mut self, len: usize) -> Result<&mut [u8]> {
        let own = &mut self.parameters;
        let start = own.iv.len().checked_sub(len);
        let start = start.filter(|_| own.generating && own.key.is_some());
        Ok(&mut own.iv[start.ok_or_else(not_generating)?..])
    }

    fn begin_generated(&mut self) {
        self.parameters.nonce = Some(self.parameters.iv.clone());
        self.message = None;
    }
}

fn not_generating() -> gp_transport::Error {
    invalid("GCM needs its key and the fixed part of its nonce first")
}

fn short_record() -> gp_transport::Error {
    invalid("the TLS record is too short for its nonce and tag")
}
