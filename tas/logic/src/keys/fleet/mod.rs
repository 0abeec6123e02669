//! Attestation and provisioning. `teasel_descriptor::fleet` gives the formats.

mod asn1;
mod certificate;
mod hpke;
mod identity;
mod ledger;

use teasel_descriptor::command::{Attest, Enrol, PinSender, Provision};
use teasel_descriptor::fleet::{Delivery, Envelope, WRAPPED_MAGIC};
use teasel_descriptor::limits::{NONCE_MAX_LEN, NONCE_MIN_LEN};
use teasel_descriptor::tags::Tags;
use teasel_descriptor::{Curve, Fault, Origin, Uses, wire};

use self::certificate::Claims;
use self::identity::Identity;
pub(super) use self::ledger::Ledger;
use super::Keys;
use super::curves::is_point;
use super::validate;
use crate::Result;
use crate::call::Call;
use crate::memory::copied;
use crate::platform::Platform;
use crate::session::{Caller, ROOT};

impl<P: Platform> Keys<P> {
    pub(super) fn enrol(&mut self, platform: &P, caller: Caller, call: &mut Call) -> Result<()> {
        let Enrol = call.plain_request()?;
        caller.uid()?;
        let identity = Identity::load_or_create(platform, &mut self.keyring)?;
        let key = identity.attestation.parts()?;
        self.loaded.drivers.check(platform, &key)?;
        let request = certificate::request(platform, &key)?;
        call.reply::<Enrol>(&&request[..])
    }

    pub(super) fn attest(&mut self, platform: &P, caller: Caller, call: &mut Call) -> Result<()> {
        let Attest { key, nonce } = call.plain_request()?;
        if !(NONCE_MIN_LEN..=NONCE_MAX_LEN).contains(&nonce.len()) {
            return Err(Fault::BadLength);
        }
        // Checked first, so that only a caller with some standing has the device's keys made.
        match &key {
            Some(token) => _ = self.keyring.by_token(platform, token, Uses::NONE)?,
            None => _ = caller.uid()?,
        }
        let identity = Identity::load_or_create(platform, &mut self.keyring)?;
        let (pinned, stored);
        let (subject, claims) = match &key {
            Some(token) => {
                stored = self.keyring.by_token(platform, token, Uses::NONE)?;
                let claims = Claims {
                    nonce,
                    key: Some(stored.info),
                    sender: stored.body.sender.unwrap_or_default(),
                };
                (stored.body.key, claims)
            }
            None => {
                pinned = Ledger::read(platform, &mut self.keyring)?.sender;
                let claims = Claims {
                    nonce,
                    key: None,
                    sender: &pinned,
                };
                (identity.provisioning.parts()?, claims)
            }
        };
        let subject = subject.public_half().ok_or(Fault::WrongKeyType)?;
        let issuer = identity.attestation.parts()?;
        self.loaded.drivers.check(platform, &issuer)?;
        let statement = certificate::statement(platform, &issuer, &subject, &claims)?;
        call.reply::<Attest>(&&statement[..])
    }

    pub(super) fn pin_sender(&mut self, platform: &P, caller: Caller, call: &Call) -> Result<()> {
        let PinSender(point) = call.plain_request()?;
        caller.require_owner(ROOT)?;
        if !is_point(Curve::P256, point)? {
            return Err(Fault::BadKey);
        }
        let mut ledger = Ledger::read(platform, &mut self.keyring)?;
        // Asking again for the same sender is how a script recovers from a power cut.
        if !ledger.sender.is_empty() && *ledger.sender != point {
            return Err(Fault::AlreadyPinned);
        }
        ledger.sender = copied(point)?;
        ledger.write(platform, &mut self.keyring, None)
    }

    pub(super) fn provision(
        &mut self,
        platform: &P,
        caller: Caller,
        call: &mut Call,
    ) -> Result<()> {
        let Provision(wrapped) = call.plain_request()?;
        let uid = caller.uid()?;
        let envelope = envelope(wrapped)?;
        let ledger = Ledger::read(platform, &mut self.keyring)?;
        if !ledger.sender.is_empty() && envelope.sender != Some(&ledger.sender) {
            return Err(Fault::WrongSender);
        }
        let identity = Identity::load(platform, &mut self.keyring)?.ok_or(Fault::NotAuthentic)?;
        let recipient = identity.provisioning.parts()?;
        self.loaded.drivers.check(platform, &recipient)?;
        let plaintext = hpke::open(platform, &recipient, &envelope)?;
        let Delivery { new, key } = wire::decode(&plaintext)?;
        let receipt = ledger.new_receipt(platform, envelope.enc, uid)?;

        let key = validate::normalised(key);
        validate::check_private(&key)?;
        let provenance = (Origin::Provisioned, envelope.sender);
        let admission = self.keyring.admit(
            platform,
            caller,
            (new, Tags::NONE),
            key.key_type(),
            provenance,
        )?;
        validate::check_halves(platform, &key)?;
        ledger.write(platform, &mut self.keyring, Some((receipt, new.name)))?;
        call.reply::<Provision>(&self.keyring.insert(platform, &admission, key)?.info)
    }
}

fn envelope(wrapped: &[u8]) -> Result<Envelope<'_>> {
    let (family, _version) = WRAPPED_MAGIC.split_at(WRAPPED_MAGIC.len() - 1);
    let encoded = match wrapped.strip_prefix(WRAPPED_MAGIC) {
        Some(encoded) => encoded,
        None if wrapped.starts_with(family) => return Err(Fault::StoreVersion),
        None => return Err(Fault::NotAuthentic),
    };
    let envelope = wire::decode(encoded).map_err(|_| Fault::NotAuthentic)?;
    // The lengths are not authenticated, and could be written at more than one width.
    if wire::encoded_len(&envelope)? != encoded.len() {
        return Err(Fault::NotAuthentic);
    }
    Ok(envelope)
}
