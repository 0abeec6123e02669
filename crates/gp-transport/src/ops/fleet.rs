//! The device's side of attestation and provisioning.

use teasel_descriptor::command;

use crate::pool::Bulk;
use crate::{
    Curve, Error, Flow, KeyInfo, Login, Param, PublicKey, PublicParts, Result, StoredKey, Ta, Tee,
    limits,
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
        self.prepare_attestation_service();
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

    /// OP-TEE's attestation service generates an RSA key when it is first used. Asking for that key
    /// from here keeps the keys TA free meanwhile. After any failure, the keys TA asks as usual.
    fn prepare_attestation_service(&self) {
        const SERVICE: u128 = 0x39800861_182a_4720_9b67_2bcd622bc0b5;
        const GET_PUBLIC_KEY: u32 = 0;
        let ask = || {
            // It has the keys TA seed the core's random generator.
            self.call(Ta::Keys, &command::Random(0), Bulk::NONE, |_| Ok(()))?;
            let mut session = self.open_session(SERVICE, Login::Public, &mut Param::none())?;
            let (mut e, mut n) = ([0; 8], [0; limits::RSA_MAX_BITS / 8]);
            let mut params = [
                Param::Output(&mut e, 0),
                Param::Output(&mut n, 0),
                Param::Value(Flow::Out, [0; 2]),
                Param::None,
            ];
            let mut transfer = self.config().transfer.transfer();
            transfer.invoke(&mut session, GET_PUBLIC_KEY, &mut params)
        };
        // Without workers, the service would hold the lock that the keys TA needs all the same.
        // And on a device that refuses new keys, the service must make none.
        let status = self.status(Ta::Keys);
        if status.is_ok_and(|it| it.workers && it.device.missing_step().is_none()) {
            let _ = ask();
        }
    }
}

impl StoredKey {
    /// A [statement](crate::descriptor::fleet), in DER, of this key's origin and uses.
    pub fn attest(&self, nonce: &[u8]) -> Result<Vec<u8>> {
        let request = command::Attest {
            key: Some(self.token()),
            nonce: checked(nonce)?,
        };
        self.tee().prepare_attestation_service();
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
