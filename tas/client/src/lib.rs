//! Lets your own Trusted Application read the secrets and use the keys that belong to it.
//!
//! ```ignore
//! let mut teasel = Client::new(OpTee::default());
//! let licence = teasel.secret("licence", Trust::Senders(&[FACTORY]))?;
//! ```
//!
//! OP-TEE tells Teasel your TA's UUID, so there is nothing to log in with. Root can put a key or
//! secret of its own under the same name, so every look-up says what it will [`Trust`].
//! `docs/own-ta.md` is the guide.

#![no_std]
#![deny(unsafe_code)]
#![warn(missing_docs)]

extern crate alloc;

mod error;
mod keys;
#[cfg(feature = "optee")]
#[expect(unsafe_code, reason = "the boundary with libutee")]
mod optee;
mod transport;

pub use error::{Error, Result};
pub use keys::Key;
#[cfg(feature = "optee")]
pub use optee::OpTee;
pub use teasel_descriptor as descriptor;
pub use teasel_descriptor::command::MessageSeal;
pub use teasel_descriptor::{Fault, Hash, KeyType, Padding, PublicKey, Scheme};
pub use transport::{Bulk, Transport};

use alloc::vec::Vec;

use teasel_descriptor::command::{
    Command, DecideReset, FinishReset, GetOwnedSecret, LatestReset, OwnedSecret, Provenance,
    ResetState,
};
use teasel_descriptor::{Name, Origin, Ta, wire};
use zeroize::Zeroizing;

/// Bytes on the heap that are wiped when they are dropped.
pub type Bytes = Zeroizing<Vec<u8>>;

/// Your TA's connection to Teasel's.
pub struct Client<T>(T);

/// Where a key or secret must have come from.
#[derive(Clone, Copy, Debug)]
pub enum Trust<'a> {
    /// In a wrapped file that one of these signed. Each is an uncompressed P-256 point.
    Senders(&'a [[u8; 65]]),
    /// From the TEE's own generator. Root can have another made, but never learns either.
    Generated,
    /// From anywhere, so root may know it or have chosen it.
    Anyone,
}

impl<T: Transport> Client<T> {
    /// A client that opens its sessions when it first needs them.
    pub fn new(transport: T) -> Self {
        Client(transport)
    }

    /// Reads a secret of up to 64 KiB, for which your TA's heap must have room.
    pub fn secret(&mut self, name: &str, trust: Trust) -> Result<Bytes> {
        let request = GetOwnedSecret(Name::new(name)?);
        let mut value = Bytes::default();
        // The first call tells the length, and the value may be replaced before the second.
        for _ in 0..3 {
            let reply = self.call(Ta::Vault, &request, Bulk::Out(&mut value))?;
            let OwnedSecret { len, provenance } = wire::decode(&reply)?;
            trust.check(provenance)?;
            if len as usize <= value.len() {
                value.truncate(len as usize);
                return Ok(value);
            }
            value = zeroed(len as usize)?;
        }
        Err(Error::Tee(error::BUSY))
    }

    /// Sends any of [Teasel's commands](descriptor::command), and returns its encoded reply.
    pub fn call<C: Command>(&mut self, ta: Ta, request: &C, mut bulk: Bulk) -> Result<Bytes> {
        match self.call_once(ta, request, bulk.reborrow()) {
            Err(Error::Refused(Fault::ResetPending)) => {
                self.settle_reset()?;
                self.call_once(ta, request, bulk)
            }
            outcome => outcome,
        }
    }

    /// Completes or abandons a reset that a power cut interrupted. Linux may never come to do it.
    fn settle_reset(&mut self) -> Result<()> {
        let latest = self.call_once(Ta::Keys, &LatestReset, Bulk::None)?;
        if let Some(ResetState::Prepared(offer)) = wire::decode(&latest)? {
            let verdict = self.call_once(Ta::Vault, &DecideReset(offer.id), Bulk::None)?;
            self.call_once(Ta::Keys, &FinishReset(wire::decode(&verdict)?), Bulk::None)?;
        }
        Ok(())
    }

    fn call_once<C: Command>(&mut self, ta: Ta, request: &C, bulk: Bulk) -> Result<Bytes> {
        let mut message = zeroed(wire::encoded_len(request)?.max(C::REPLY_CAPACITY))?;
        let len = wire::encode(request, &mut message)?;
        let mut header = [wire::VERSION, len as u32];
        let is_done = (self.0).invoke(ta, C::ID as u32, &mut header, &mut message, bulk)?;
        match header {
            [wire::VERSION, reply_len] if is_done => {
                message.truncate(reply_len as usize);
                Ok(message)
            }
            [wire::VERSION, fault] => {
                Err(Fault::from_number(fault).unwrap_or(Fault::Internal).into())
            }
            _ => Err(Fault::Version.into()),
        }
    }
}

impl Trust<'_> {
    fn check(self, Provenance { origin, sender }: Provenance) -> Result<()> {
        let is_trusted = match self {
            Trust::Senders(senders) => {
                origin == Origin::Provisioned && senders.iter().any(|it| sender == Some(it))
            }
            Trust::Generated => origin == Origin::Generated,
            Trust::Anyone => true,
        };
        is_trusted.then_some(()).ok_or(Error::Untrusted)
    }
}

/// A full heap is an error, where `vec!` would end the TA.
fn zeroed(len: usize) -> Result<Bytes> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(len).or(Err(Fault::NoMemory))?;
    bytes.resize(len, 0);
    Ok(Zeroizing::new(bytes))
}
