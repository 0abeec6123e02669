//! The device's side of attestation and provisioning.

use teasel_descriptor::command;

use crate::pool::Bulk;
use crate::{
    Curve, Error, KeyInfo, Login, PublicKey, PublicParts, Result, StoredKey, Ta, Tee, limits,
};

impl Tee {
    /// The certificate request, in DER, by which the maker enrols this device's attestation key.
    pub fn enrolment_request(&self) -> Result<Vec<u8>> {
        self.call_as(Login::User, Ta::Keys, &command::Enrol, Bulk::NONE, |der| {
            Ok(der.to_vec())
        })
    }

    /// A [statement](crate::descriptor::fleet), in DER, for the key that senders wrap keys to.
    pub fn attest_provisioning_key(&self, nonce: &[u8]) -> Result<Vec<u8>> {
        let request = command::Attest {
            key: None,
            nonce: checked(nonce)?,
        };
        self.call_as(Login::User, Ta::Keys, &request, Bulk::NONE, |der| {
            Ok(der.to_vec())
        })
    }

    /// Accepts wrapped keys from this P-256 sender alone, for good. Root only.
    pub fn pin_sender(&self, sender: &PublicKey) -> Result<()> {
        let PublicParts::Ec {
            curve: Curve::P256,
            point,
        } = sender.parts()
        else {
            return Err(Error::invalid("a sender's key is on the curve P-256"));
        };
        self.call_as(
            Login::User,
            Ta::Keys,
            &command::PinSender(point),
            Bulk::NONE,
            Ok,
        )
    }

    /// Imports a wrapped key, which is decrypted only inside the TEE. Each works once.
    pub fn provision(&self, wrapped: &[u8]) -> Result<KeyInfo> {
        let request = command::Provision(wrapped);
        self.call_as(Login::User, Ta::Keys, &request, Bulk::NONE, |info| {
            Ok(KeyInfo::from_wire(info))
        })
    }
}

impl StoredKey {
    /// A [statement](crate::descriptor::fleet), in DER, of this key's origin and uses.
    pub fn attest(&self, nonce: &[u8]) -> Result<Vec<u8>> {
        let request = command::Attest {
            key: Some(self.token()),
            nonce: checked(nonce)?,
        };
        self.call(&request, Bulk::NONE, |der| Ok(der.to_vec()))
    }
}

fn checked(nonce: &[u8]) -> Result<&[u8]> {
    let (least, most) = (limits::NONCE_MIN_LEN, limits::NONCE_MAX_LEN);
    if (least..=most).contains(&nonce.len()) {
        return Ok(nonce);
    }
    Err(Error::invalid(format!(
        "a nonce has {least} to {most} bytes"
    )))
}
