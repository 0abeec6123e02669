//! The digest and cipher TAs, which take raw keys and store nothing.

use teasel_descriptor::command::{CommandId, Random};
use teasel_descriptor::limits::{HMAC_KEY_LEN, RANDOM_LEN};
use teasel_descriptor::{Fault, SecretRef};

use super::{Secret, Secrets, Symmetric};
use crate::call::Call;
use crate::instance::Service;
use crate::memory::zeroed;
use crate::platform::Platform;
use crate::session::Session;
use crate::{Result, SessionId};

pub struct Digests<P: Platform>(Symmetric<P>);

pub struct Ciphers<P: Platform>(Symmetric<P>);

struct RawKeys;

impl<P: Platform> Service<P> for Digests<P> {
    const CHECKS_IDENTITY: bool = false;

    fn needs_entropy(_: CommandId) -> bool {
        false
    }

    fn serve(&mut self, platform: &P, session: &Session, call: &mut Call) -> Result<()> {
        match call.id {
            CommandId::Digest => self.0.digest(platform, &mut RawKeys, session.id, call),
            _ => self.0.streams.manage(platform, session.id, call),
        }
    }

    fn close_session(&mut self, session: SessionId) {
        self.0.streams.close_all(session);
    }

    fn open_streams(&self) -> usize {
        self.0.streams.count()
    }
}

impl<P: Platform> Service<P> for Ciphers<P> {
    const CHECKS_IDENTITY: bool = false;

    fn needs_entropy(command: CommandId) -> bool {
        command == CommandId::Random
    }

    fn serve(&mut self, platform: &P, session: &Session, call: &mut Call) -> Result<()> {
        match call.id {
            CommandId::Cipher => self.0.cipher(platform, &mut RawKeys, call),
            CommandId::Gcm => self.0.gcm(platform, &mut RawKeys, session.id, call),
            CommandId::Random => serve_random(platform, call),
            _ => self.0.streams.manage(platform, session.id, call),
        }
    }

    fn close_session(&mut self, session: SessionId) {
        self.0.streams.close_all(session);
    }

    fn open_streams(&self) -> usize {
        self.0.streams.count()
    }
}

impl<P: Platform> Default for Digests<P> {
    fn default() -> Self {
        Digests(Symmetric::default())
    }
}

impl<P: Platform> Default for Ciphers<P> {
    fn default() -> Self {
        Ciphers(Symmetric::default())
    }
}

impl Secrets for RawKeys {
    fn for_digest<'a>(
        &'a mut self,
        _: &impl Platform,
        key: Option<SecretRef<'a>>,
    ) -> Result<Option<Secret<'a>>> {
        raw_for_digest(key)
    }

    fn for_aes<'a>(&'a mut self, _: &impl Platform, key: SecretRef<'a>) -> Result<Secret<'a>> {
        raw_for_aes(key)
    }
}

pub fn raw_for_digest(key: Option<SecretRef>) -> Result<Option<Secret>> {
    match key.map(raw).transpose()? {
        Some(key) if key.bytes.len() > HMAC_KEY_LEN => Err(Fault::TooLarge),
        key => Ok(key),
    }
}

pub fn raw_for_aes(key: SecretRef) -> Result<Secret> {
    let key = raw(key)?;
    if matches!(key.bytes.len(), 16 | 24 | 32) {
        Ok(key)
    } else {
        Err(Fault::BadKey)
    }
}

fn raw(key: SecretRef) -> Result<Secret> {
    match key {
        SecretRef::Raw(bytes) => Ok(Secret {
            bytes,
            stored: None,
        }),
        SecretRef::Stored(_) => Err(Fault::Unsupported),
    }
}

pub fn serve_random(platform: &impl Platform, call: &mut Call) -> Result<()> {
    let Random(len) = call.plain_request()?;
    if len as usize > RANDOM_LEN {
        return Err(Fault::TooLarge);
    }
    let mut bytes = zeroed(len as usize)?;
    platform.random(&mut bytes);
    call.reply::<Random>(&&bytes[..])
}
