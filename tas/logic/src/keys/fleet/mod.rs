//! Attestation and provisioning. `teasel_descriptor::fleet` gives the formats.

mod asn1;
mod certificate;
mod delivery;
mod hpke;
mod identity;
mod ledger;
mod senders;
mod wrapped;

use teasel_descriptor::Fault;
use teasel_descriptor::command::{Attest, Enrol};
use teasel_descriptor::limits::{NONCE_MAX_LEN, NONCE_MIN_LEN};

use self::certificate::Claims;
use self::identity::Identity;
pub(super) use self::ledger::Ledger;
use super::Keys;
use crate::Result;
use crate::call::Call;
use crate::platform::Platform;
use crate::session::{Caller, ROOT};

impl<P: Platform> Keys<P> {
    pub(super) fn enrol(&mut self, platform: &P, caller: Caller, call: &mut Call) -> Result<()> {
        let Enrol { subject } = call.plain_request()?;
        caller.uid()?;
        if let Some(subject) = subject {
            caller.require_owner(ROOT)?;
            certificate::check_name(subject)?;
        }
        let identity = Identity::load_or_create(platform, &mut self.keyring)?;
        let key = identity.attestation.parts()?;
        self.loaded.drivers.check(platform, &key)?;
        if let Some(subject) = subject {
            identity::set_subject(platform, &mut self.keyring, subject)?;
        }
        let subject = identity.subject(platform, &mut self.keyring)?;
        let request = certificate::request(platform, &key, &subject)?;
        call.reply::<Enrol>(&&request[..])
    }

    pub(super) fn attest(&mut self, platform: &P, caller: Caller, call: &mut Call) -> Result<()> {
        let Attest { key, nonce } = call.plain_request()?;
        if !(NONCE_MIN_LEN..=NONCE_MAX_LEN).contains(&nonce.len()) {
            return Err(Fault::BadLength);
        }
        // Checked first, so that only a caller with some standing has the device's keys made.
        match &key {
            Some(token) => _ = self.keyring.look_at(platform, token)?,
            None => _ = caller.uid()?,
        }
        let identity = Identity::load_or_create(platform, &mut self.keyring)?;
        let issuer_name = identity.subject(platform, &mut self.keyring)?;
        let (pin, kem_key, stored);
        let (subject, claims) = match &key {
            Some(token) => {
                stored = self.keyring.look_at(platform, token)?;
                let claims = Claims {
                    nonce,
                    key: Some(stored.info),
                    sender: stored.body.sender.unwrap_or_default(),
                    spare: &[],
                    kem_key: &[],
                };
                (stored.body.key, claims)
            }
            None => {
                pin = Ledger::read(platform, &mut self.keyring)?.pin;
                // Never left out, or Linux could make senders do without it.
                kem_key = identity::kem_key_or_new(platform, &mut self.keyring)?;
                let claims = Claims {
                    nonce,
                    key: None,
                    sender: &pin.sender,
                    spare: &pin.spare,
                    kem_key: identity::encapsulation_key(&kem_key)?,
                };
                (identity.provisioning.parts()?, claims)
            }
        };
        let subject = subject.public_half().ok_or(Fault::WrongKeyType)?;
        let issuer = identity.attestation.parts()?;
        self.loaded.drivers.check(platform, &issuer)?;
        let statement =
            certificate::statement(platform, (&issuer, &issuer_name), &subject, &claims)?;
        call.reply::<Attest>(&&statement[..])
    }
}
