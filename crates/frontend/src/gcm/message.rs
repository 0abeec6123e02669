use gp_transport::{Direction, ErrorKind, Fault, Wiped};
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use crate::cipher::operation_name;
use crate::local::{Block, Nonce};
use crate::usage::record;
use crate::{AesKey, Data, Result, invalid};

/// One GCM message. It moves to the TEE once it is too long to stay local.
pub struct Message {
    key: AesKey,
    direction: Direction,
    place: Place,
}

enum Place {
    Local(Short),
    Remote(Box<gp_transport::Gcm>),
}

#[derive(Clone)]
struct Short {
    nonce: Nonce,
    aad: Wiped,
    ciphertext: Wiped,
}

impl Message {
    pub fn new(key: AesKey, direction: Direction, nonce: &[u8]) -> Result<Message> {
        let place = match (key.local_for(0), nonce.try_into()) {
            (Some(_), Ok(nonce)) => Place::Local(Short {
                nonce,
                aad: Wiped::default(),
                ciphertext: Wiped::default(),
            }),
            _ => Place::Remote(start_remote(&key, direction, nonce)?),
        };
        Ok(Message {
            key,
            direction,
            place,
        })
    }

    pub fn aad(&mut self, aad: &[u8]) -> Result<()> {
        self.make_room(aad.len())?;
        match &mut self.place {
            Place::Remote(gcm) => gcm.aad(aad),
            Place::Local(short) if short.ciphertext.is_empty() => {
                short.aad.append(aad);
                Ok(())
            }
            Place::Local(_) => Err(invalid("GCM's associated data must come before its input")),
        }
    }

    /// Knowing the tag early lets the TEE check it in the same call.
    pub fn update(&mut self, data: Data<'_>, expected_tag: Option<&[u8]>) -> Result<()> {
        self.make_room(data.len())?;
        match &mut self.place {
            Place::Remote(gcm) => {
                if let Some(tag) = expected_tag {
                    gcm.expect_tag(tag)?;
                }
                match data {
                    Data::InPlace(buffer) => gcm.update_in_place(buffer),
                    Data::Apart(input, output) => gcm.update(input, output),
                }
            }
            Place::Local(short) => {
                let (buffer, offset) = (data.into_place(), short.ciphertext.len());
                if self.direction == Direction::Decrypt {
                    short.ciphertext.append(buffer);
                }
                schedule(&self.key).gcm_mask(&short.nonce, offset, buffer);
                if self.direction == Direction::Encrypt {
                    short.ciphertext.append(buffer);
                }
                Ok(())
            }
        }
    }

    pub fn tag(mut self) -> Result<Block> {
        match &mut self.place {
            Place::Local(short) => Ok(short.tag(&self.key)),
            Place::Remote(gcm) => gcm.tag().inspect(|_| self.record()),
        }
    }

    pub fn verify(mut self, tag: &[u8]) -> Result<bool> {
        let verdict = match &mut self.place {
            Place::Local(short) => return Ok(short.tag(&self.key)[..tag.len()].ct_eq(tag).into()),
            Place::Remote(gcm) => gcm.expect_tag(tag).and_then(|()| gcm.verify()),
        };
        match verdict {
            Err(error) if error.kind() != ErrorKind::Refused(Fault::NotAuthentic) => Err(error),
            verdict => {
                self.record();
                Ok(verdict.is_ok())
            }
        }
    }

    pub fn try_clone(&self) -> Result<Message> {
        let place = match &self.place {
            Place::Local(short) => Place::Local(short.clone()),
            Place::Remote(gcm) => Place::Remote(Box::new(gcm.try_clone()?)),
        };
        Ok(Message {
            key: self.key.clone(),
            direction: self.direction,
            place,
        })
    }

    fn record(&self) {
        record(self.key.class, operation_name(self.direction));
    }

    /// Replays the message so far in the TEE, if `more` bytes make it too long to stay local.
    fn make_room(&mut self, more: usize) -> Result<()> {
        let Place::Local(short) = &self.place else {
            return Ok(());
        };
        let len = short.aad.len() + short.ciphertext.len() + more;
        if self.key.local_for(len).is_some() {
            return Ok(());
        }
        let mut gcm = start_remote(&self.key, self.direction, &short.nonce)?;
        gcm.aad(&short.aad)?;
        if !short.ciphertext.is_empty() {
            let mut input = Zeroizing::new(short.ciphertext.to_vec());
            if self.direction == Direction::Encrypt {
                schedule(&self.key).gcm_mask(&short.nonce, 0, &mut input);
            }
            gcm.update_in_place(&mut input)?;
        }
        self.place = Place::Remote(gcm);
        Ok(())
    }
}

impl Short {
    fn tag(&self, key: &AesKey) -> Block {
        schedule(key).gcm_tag(&self.nonce, &self.aad, &self.ciphertext)
    }
}

fn start_remote(
    key: &AesKey,
    direction: Direction,
    nonce: &[u8],
) -> Result<Box<gp_transport::Gcm>> {
    gp_transport::Gcm::new(key.tee, key.secret.clone(), direction, nonce).map(Box::new)
}

fn schedule(key: &AesKey) -> &crate::local::Aes {
    key.local_for(0)
        .expect("a message is local only under a key with a schedule")
}
