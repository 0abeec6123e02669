//! The keys TA, which has everything on a stored key, and the worker TA, which shares its arithmetic.

#![deny(
    clippy::wildcard_enum_match_arm,
    clippy::match_wildcard_for_single_variants
)]

mod blobs;
mod curves;
mod fleet;
mod for_workers;
mod keyring;
mod loaded;
mod manage;
mod messages;
mod numbers;
mod openings;
mod operations;
mod owned;
mod post_quantum;
mod quotas;
mod reset;
mod rsa;
mod tags;
mod tokens;
mod validate;
mod worker;

pub use worker::Worker;

use teasel_descriptor::command::CommandId;

pub use self::blobs::is_blob;
pub use self::curves::is_x25519_peer;
use self::keyring::Keyring;
use self::loaded::Loaded;
use self::openings::Openings;
use crate::call::Call;
use crate::instance::Service;
use crate::leases::Lessor;
use crate::platform::Platform;
use crate::session::Session;
use crate::symmetric::{Symmetric, serve_random};
use crate::{Result, SessionId};

pub struct Keys<P: Platform> {
    keyring: Keyring,
    lessor: Lessor<P>,
    loaded: Loaded<P>,
    symmetric: Symmetric<P>,
}

impl<P: Platform> Service<P> for Keys<P> {
    const CHECKS_IDENTITY: bool = true;

    /// Blinding draws on it, and even reading may have the core create its directory.
    fn needs_entropy(_: CommandId) -> bool {
        true
    }

    fn serve(&mut self, platform: &P, session: &Session, call: &mut Call) -> Result<()> {
        self.keyring.store.cache_only = call.cache_only;
        let outcome = match self.dispatch(platform, session, call) {
            Err(fault) if self.keyring.store.prepare_retry(fault) => {
                self.keyring.openings = Openings::default();
                self.unload_keys();
                self.dispatch(platform, session, call)
            }
            outcome => outcome,
        };
        if self.keyring.store.take_reloaded() {
            // So that opening a key brings it back into the cache.
            self.keyring.openings = Openings::default();
            let stored = self.keyring.store.indexed();
            self.lessor
                .end(|id| stored.iter().all(|entry| entry.summary.id != *id));
        }
        outcome
    }

    fn close_session(&mut self, session: SessionId) {
        self.symmetric.streams.close_all(session);
        self.loaded.close_session(session);
    }

    fn open_streams(&self) -> usize {
        self.symmetric.streams.count()
    }

    fn forget_storage(&mut self) {
        self.keyring = Keyring::default();
        self.lessor.end(|_| true);
        self.unload_keys();
    }
}

impl<P: Platform> Keys<P> {
    /// A command that fails for want of memory, on a changed store or on a cold cache is run again,
    /// so each does what can fail in those ways before it has any effect.
    #[expect(
        clippy::wildcard_enum_match_arm,
        reason = "`manage` refuses other TAs' commands"
    )]
    fn dispatch(&mut self, platform: &P, session: &Session, call: &mut Call) -> Result<()> {
        let (id, caller) = (session.id, session.caller);
        match call.id {
            CommandId::Sign
            | CommandId::Verify
            | CommandId::Encrypt
            | CommandId::Decrypt
            | CommandId::Derive
            | CommandId::Encapsulate
            | CommandId::Decapsulate
            | CommandId::GenerateRsa => {
                operations::serve(platform, &mut self.loaded, &mut self.keyring, id, call)
            }

            CommandId::LeaseKey => self.lease_key(platform, caller, call),
            CommandId::AdmitKey => self.admit_key(platform, caller, call),
            CommandId::StoreKey => self.store_key(platform, caller, call),

            CommandId::CreateKey => self.create_key(platform, caller, call),
            CommandId::ImportKey => self.import_key(platform, caller, call),
            CommandId::OpenKey => self.keyring.open(platform, caller, call),
            CommandId::OpenOwnedKey => self.keyring.open_owned(platform, caller, call),
            CommandId::ListKeys => self.list_keys(platform, caller, call),
            CommandId::DeleteKey => self.delete_key(platform, caller, call),
            CommandId::CheckStore => self.check_store(platform, caller, call),
            CommandId::SetTags => self.keyring.serve_set_tags(platform, caller, call),
            CommandId::PutCertificates => {
                self.keyring.serve_put_certificates(platform, caller, call)
            }
            CommandId::GetCertificates => self.keyring.serve_get_certificates(platform, call),

            CommandId::Enrol => self.enrol(platform, caller, call),
            CommandId::Attest => self.attest(platform, caller, call),
            CommandId::PinSender => self.pin_sender(platform, caller, call),
            CommandId::Provision => self.provision(platform, caller, call),
            CommandId::ReleaseSecrets => self.release_secrets(platform, caller, call),
            CommandId::HandOver => self.hand_over(platform, caller, call),

            CommandId::PrepareReset => self.prepare_reset(platform, caller, call),
            CommandId::LatestReset => self.latest_reset(platform, call),
            CommandId::FinishReset => self.finish_reset(platform, call),

            CommandId::EncryptMessage => self.encrypt_message(platform, call),
            CommandId::DecryptMessage => self.decrypt_message(platform, call),
            CommandId::Reencrypt => self.reencrypt(platform, call),

            CommandId::Digest => self.symmetric.digest(platform, &mut self.keyring, id, call),
            CommandId::Cipher => self.symmetric.cipher(platform, &mut self.keyring, call),
            CommandId::Gcm => self.symmetric.gcm(platform, &mut self.keyring, id, call),
            CommandId::Random => serve_random(platform, call),
            _ => self.symmetric.streams.manage(platform, id, call),
        }
    }

    /// Frees the core's copies of keys, other than those of open streams.
    fn unload_keys(&mut self) {
        self.loaded.clear();
        self.symmetric.drop_spares();
    }
}

impl<P: Platform> Default for Keys<P> {
    fn default() -> Self {
        Keys {
            keyring: Keyring::default(),
            lessor: Lessor::default(),
            loaded: Loaded::default(),
            symmetric: Symmetric::default(),
        }
    }
}
