//! The calling side of the protocol, for a TA that is another's client.

use teasel_descriptor::command::{Command, CommandId};
use teasel_descriptor::{Fault, KeyId, Ta, wire};

use crate::Result;
use crate::memory::{Bytes, zeroed};
use crate::platform::{Link, Payload, Platform};
use crate::primitives::random;

/// Another TA, and the session with it if there is one.
pub struct Peer<P: Platform> {
    ta: Ta,
    link: Option<P::Link>,
}

impl<P: Platform> Peer<P> {
    pub fn new(ta: Ta) -> Self {
        Peer { ta, link: None }
    }

    /// Opens a session if there is none. That may load the TA, and so needs storage.
    pub fn connect(&mut self, platform: &P, cache_only: bool) -> Result<()> {
        if self.link.is_some() {
            return Ok(());
        }
        if cache_only {
            return Err(Fault::NotCached);
        }
        if !matches!(self.ta, Ta::Lattice | Ta::Vault) && !platform.allows_workers() {
            return Err(Fault::Unsupported);
        }
        self.link = Some(platform.connect(self.ta, &random(platform))?);
        Ok(())
    }

    pub fn disconnect(&mut self) {
        self.link = None;
    }

    /// Sends `request`, and returns the encoded reply.
    pub fn call<C: Command>(&mut self, request: &C, cache_only: bool) -> Result<Bytes> {
        self.call_with(request, &[], cache_only)
    }

    /// The same, with bulk input.
    pub fn call_with<C: Command>(
        &mut self,
        request: &C,
        input: &[u8],
        cache_only: bool,
    ) -> Result<Bytes> {
        let mut message = zeroed(wire::encoded_len(request)?.max(C::REPLY_CAPACITY))?;
        let len = wire::encode(request, &mut message)? as u32;
        let flags = if cache_only { wire::CACHE_ONLY } else { 0 };
        let reply_len = self.invoke(C::ID, len | flags, Payload::Message(&mut message, input))?;
        message.truncate(reply_len as usize);
        Ok(message)
    }

    /// Sends a command whose request is `id` alone, and that has no reply.
    pub fn call_about(&mut self, command: CommandId, id: KeyId) -> Result<()> {
        let len = id.len() as u32 | wire::CACHE_ONLY;
        self.invoke(command, len, Payload::Id(id)).map(drop)
    }

    fn invoke(&mut self, command: CommandId, len: u32, payload: Payload) -> Result<u32> {
        let link = self.link.as_ref().ok_or(Fault::Unreachable)?;
        let mut header = [wire::VERSION, len];
        match (link.invoke(command as u32, &mut header, payload), header) {
            (Ok(true), [wire::VERSION, reply_len]) => Ok(reply_len),
            (Ok(false), [wire::VERSION, fault]) => {
                Err(Fault::from_number(fault).unwrap_or(Fault::Internal))
            }
            (Ok(_), _) => Err(Fault::Version),
            (Err(fault), _) => {
                self.link.take_if(|_| fault == Fault::Unreachable);
                Err(fault)
            }
        }
    }
}
