//! The vault TA: sealing, and named secrets.

mod delivery;
mod owned;
mod reset;
mod sealing;
mod secrets;

use teasel_descriptor::command::{CheckStore, CommandId, DeviceId, ResetId};
use teasel_descriptor::{Fault, Hash};

use self::sealing::MasterKey;
use crate::call::Call;
use crate::instance::Service;
use crate::platform::Platform;
use crate::primitives::hmac;
use crate::relay::End;
use crate::session::{Caller, ROOT, Session};
use crate::store::Store;
use crate::{Result, SessionId};

/// Bytes of secrets kept in memory: 2,000 short ones, or five of the longest.
const CACHE_LEN: usize = 384 * 1024;

pub struct Vault {
    store: Store<()>,
    master_key: Option<MasterKey>,
    /// What delivered secrets are encrypted to. It is made when it is first asked for.
    relay: Option<End>,
    /// Never stored, so that a power cut withdraws it.
    offered_reset: Option<ResetId>,
}

impl<P: Platform> Service<P> for Vault {
    const CHECKS_IDENTITY: bool = true;

    /// Even reading may have the core create its directory, under a random key.
    fn needs_entropy(_: CommandId) -> bool {
        true
    }

    fn serve(&mut self, platform: &P, session: &Session, call: &mut Call) -> Result<()> {
        self.store.cache_only = call.cache_only;
        match self.attempt(platform, session.caller, call) {
            Err(fault) if self.store.prepare_retry(fault) => {
                self.attempt(platform, session.caller, call)
            }
            outcome => outcome,
        }
    }

    fn close_session(&mut self, _: SessionId) {}

    fn open_streams(&self) -> usize {
        0
    }

    fn forget_storage(&mut self) {
        *self = Vault {
            relay: self.relay.take(),
            ..Vault::default()
        };
    }
}

impl Vault {
    fn attempt(&mut self, platform: &impl Platform, caller: Caller, call: &mut Call) -> Result<()> {
        match self.dispatch(platform, caller, call) {
            Err(Fault::ResetPending) => {
                self.finish_reset(platform)?;
                self.dispatch(platform, caller, call)
            }
            outcome => outcome,
        }
    }

    fn dispatch(
        &mut self,
        platform: &impl Platform,
        caller: Caller,
        call: &mut Call,
    ) -> Result<()> {
        match call.id {
            CommandId::StartSeal => self.start_seal(platform, caller, call),
            CommandId::SealSegment => self.seal_segment(platform, caller, call),
            CommandId::UnsealSegment => self.unseal_segment(platform, caller, call),
            CommandId::PutSecret => self.put_secret(platform, caller, call),
            CommandId::GetSecret => self.get_secret(platform, caller, call),
            CommandId::DeleteSecret => self.delete_secret(platform, caller, call),
            CommandId::ListSecrets => self.list_secrets(platform, caller, call),
            CommandId::PutOwnedSecret => self.put_owned_secret(platform, caller, call),
            CommandId::DeliverSecret => self.deliver_secret(platform, caller, call),
            CommandId::GetOwnedSecret => self.get_owned_secret(platform, caller, call),
            CommandId::DeviceId => device_id(platform, caller, call),
            CommandId::RelayKey => self.relay_key(platform, caller, call),
            CommandId::AcceptSecrets => self.accept_secrets(platform, caller, call),
            CommandId::OfferReset => self.offer_reset(platform, caller, call),
            CommandId::DecideReset => self.decide_reset(platform, call),
            CommandId::CheckStore => {
                let CheckStore = call.plain_request()?;
                caller.require_login()?;
                self.master_key = None;
                call.reply::<CheckStore>(&self.store.check(platform)?)
            }
            _ => Err(Fault::Unsupported),
        }
    }
}

impl Default for Vault {
    fn default() -> Self {
        Vault {
            store: Store::new(CACHE_LEN),
            master_key: None,
            relay: None,
            offered_reset: None,
        }
    }
}

fn device_id(platform: &impl Platform, caller: Caller, call: &mut Call) -> Result<()> {
    let DeviceId = call.plain_request()?;
    caller.require_owner(ROOT)?;
    // Nothing else that is made from this secret starts with this letter.
    let id = hmac(
        platform,
        Hash::Sha256,
        &*platform.unique_secret()?,
        &[b"identifier"],
    )?;
    call.reply::<DeviceId>(id.first_chunk().ok_or(Fault::Internal)?)
}
