//! The `Cipher` and `Gcm` commands.

use teasel_descriptor::command::{Cipher, Gcm, GcmEnd, GcmReply, GcmStart, Step};
use teasel_descriptor::limits::{AAD_LEN, GCM_NONCE_LEN};
use teasel_descriptor::{Direction, Fault, Mode};

use super::gcm_room::GcmRoom;
use super::spares::Keyed;
use super::streams::{GcmMessage, State};
use super::{Secrets, Symmetric};
use crate::call::Call;
use crate::platform::{CipherOperation, GcmOperation, Platform};
use crate::{Result, SessionId};

const BLOCK_LEN: usize = 16;

impl<P: Platform> Symmetric<P> {
    pub fn cipher(&mut self, platform: &P, secrets: &mut impl Secrets, call: &Call) -> Result<()> {
        let Cipher {
            key,
            mode,
            direction,
            iv,
        } = call.request()?;
        let data = call.transform()?;
        let key = secrets.for_aes(platform, key)?.bytes;
        if mode != Mode::Ctr && data.input.len() % BLOCK_LEN != 0 {
            return Err(Fault::BadLength);
        }
        let allocate = || platform.cipher(mode, direction).map(Keyed::new);
        let kind = (mode, direction, key.len());
        let mut cipher = self.ciphers.take(kind, allocate)?;
        cipher.ensure_key(key, |cipher| cipher.set_key(key))?;
        cipher
            .operation
            .run(if mode == Mode::Ecb { &[] } else { &iv }, data.into());
        self.ciphers.keep(kind, cipher);
        Ok(())
    }

    pub fn gcm(
        &mut self,
        platform: &P,
        secrets: &mut impl Secrets,
        session: SessionId,
        call: &mut Call,
    ) -> Result<()> {
        let Gcm { step, aad, end } = call.request()?;
        let (place, state) = match step {
            Step::Start(start) => {
                let key = secrets.for_aes(platform, start.key)?;
                let stays_open = matches!(end, GcmEnd::More);
                let place = stays_open
                    .then(|| self.streams.admit(platform, session, key.stored))
                    .transpose()?;
                (place, self.start_gcm(platform, key.bytes, &start)?)
            }
            Step::Continue(id) => {
                let (place, state) = self.streams.take(session, id)?;
                (Some(place), state)
            }
        };
        let State::Gcm(mut message, mut gcm) = state else {
            return Err(Fault::NoStream);
        };
        let data = call.transform()?;
        if aad.len() > AAD_LEN {
            return Err(Fault::TooLarge);
        }
        if !aad.is_empty() && message.has_input {
            return Err(Fault::NoStream);
        }
        message.room.take(aad.len(), data.input.len())?;
        if !aad.is_empty() {
            gcm.operation.aad(aad);
        }
        let reply = match (end, message.direction, place) {
            (GcmEnd::More, _, Some(place)) => {
                if !data.input.is_empty() {
                    gcm.operation.update(data.into());
                    message.has_input = true;
                }
                let id = self.streams.put(place, State::Gcm(message, gcm))?;
                return call.reply::<Gcm>(&GcmReply::Open(id));
            }
            (GcmEnd::MakeTag, Direction::Encrypt, _) => {
                GcmReply::Tag(gcm.operation.make_tag(data.into()))
            }
            (GcmEnd::CheckTag(tag), Direction::Decrypt, _) => {
                if tag.len() != message.tag_len {
                    return Err(Fault::BadLength);
                }
                GcmReply::Authentic(gcm.operation.check_tag(data.into(), tag))
            }
            _ => return Err(Fault::NoStream),
        };
        self.gcms.keep((message.direction, message.key_len), gcm);
        call.reply::<Gcm>(&reply)
    }

    fn start_gcm(&mut self, platform: &P, key: &[u8], start: &GcmStart) -> Result<State<P>> {
        let (direction, tag_len) = (start.direction, usize::from(start.tag_len));
        let shortest_tag = if direction == Direction::Encrypt {
            16
        } else {
            12
        };
        if start.nonce.len() > GCM_NONCE_LEN {
            return Err(Fault::TooLarge);
        }
        if start.nonce.is_empty() || !(shortest_tag..=16).contains(&tag_len) {
            return Err(Fault::BadLength);
        }
        let until_wrap = self.counter.room(platform, direction, key, start.nonce)?;
        let allocate = || platform.gcm(direction).map(Keyed::new);
        let mut gcm = self.gcms.take((direction, key.len()), allocate)?;
        gcm.ensure_key(key, |gcm| gcm.set_key(key))?;
        let aad_len = start.aad_len.map(|len| len as usize);
        gcm.operation.start(start.nonce, tag_len, aad_len)?;
        Ok(State::Gcm(
            GcmMessage {
                direction,
                key_len: key.len(),
                tag_len,
                has_input: false,
                room: GcmRoom::new(platform.guarantees(), start.aad_len, until_wrap),
            },
            gcm,
        ))
    }
}
