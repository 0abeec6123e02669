//! The device's side of attestation and provisioning.

use std::time::{SystemTime, UNIX_EPOCH};

use teasel_descriptor::command::{self, AcceptSecrets, RelayKey, ReleaseSecrets};
use teasel_descriptor::fleet::Wrapped;

use crate::pool::Bulk;
use crate::{
    Curve, Error, ErrorKind, Fault, Flow, KeyInfo, Login, Param, PublicKey, PublicParts, Result,
    SecretInfo, StoredKey, Ta, Tee, limits,
};

/// What a wrapped file has brought.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
#[non_exhaustive]
pub struct Delivery {
    /// Its keys, less any that an interrupted attempt had stored.
    pub keys: Vec<KeyInfo>,
    /// Its secrets.
    pub secrets: Vec<SecretInfo>,
    /// The name of each key that got certificates, and how many.
    pub certificates: Vec<(String, usize)>,
}

/// Those whose wrapped files a device accepts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Senders {
    /// The one for daily use.
    pub sender: PublicKey,
    /// The one that can replace it, and that it cannot replace.
    pub spare: Option<PublicKey>,
}

impl Tee {
    /// The certificate request, in DER, by which the maker enrols this device's attestation key.
    pub fn enrolment_request(&self) -> Result<Vec<u8>> {
        self.enrol(None)
    }

    /// The same with `subject`, an X.509 name in DER, which later requests and statements also give
    /// as the device's name. Root only.
    pub fn enrolment_request_for(&self, subject: &[u8]) -> Result<Vec<u8>> {
        if subject.len() > limits::SUBJECT_LEN {
            let message = format!("a subject takes up to {} bytes as DER", limits::SUBJECT_LEN);
            return Err(Error::new(ErrorKind::Refused(Fault::TooLarge), message));
        }
        self.enrol(Some(subject))
    }

    fn enrol(&self, subject: Option<&[u8]>) -> Result<Vec<u8>> {
        let request = command::Enrol { subject };
        self.call_as(Login::User, Ta::Keys, &request, Bulk::NONE, |der| {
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

    /// Accepts wrapped files from this P-256 sender alone, until it hands over. Root only, once.
    pub fn pin_sender(&self, sender: &PublicKey) -> Result<()> {
        self.pin_senders(sender, None)
    }

    /// The same, with a `spare` that can take the sender's place. Its handovers count only if their
    /// serial numbers are above the present time, in milliseconds since 1970.
    pub fn pin_senders(&self, sender: &PublicKey, spare: Option<&PublicKey>) -> Result<()> {
        let (sender, spare) = (point(sender)?, spare.map(point).transpose()?);
        if spare == Some(sender) {
            return Err(Error::invalid("the spare is the sender's own key"));
        }
        let now = SystemTime::now().duration_since(UNIX_EPOCH);
        let request = command::PinSender {
            senders: command::Senders { sender, spare },
            spare_serial: now.unwrap_or_default().as_millis() as u64,
        };
        self.call_as(Login::User, Ta::Keys, &request, Bulk::NONE, Ok)
    }

    /// Carries out a [handover](crate::descriptor::fleet) that the sender or the spare has signed,
    /// and tells who is pinned now. Root only.
    pub fn hand_over(&self, file: &[u8]) -> Result<Senders> {
        let curve = Curve::P256;
        let key = |point: &[u8]| PublicKey::from_parts(PublicParts::Ec { curve, point });
        let request = command::HandOver(file);
        self.call_as(Login::User, Ta::Keys, &request, Bulk::NONE, |pinned| {
            Ok(Senders {
                sender: key(pinned.sender)?,
                spare: pinned.spare.map(key).transpose()?,
            })
        })
    }

    /// Stores what a wrapped file holds, which is decrypted only inside the TEE. Each works once.
    ///
    /// If any of it is unacceptable, none is stored. After a power cut or a failure of storage,
    /// calling this again stores the rest.
    pub fn provision(&self, wrapped: &[u8]) -> Result<Delivery> {
        if wrapped.len() > limits::WRAPPED_LEN {
            return Err(Fault::TooLarge.into());
        }
        if Wrapped::parse(wrapped)?.has_secrets() {
            self.relay_secrets(wrapped)?;
        }
        let input = Bulk::In(wrapped);
        self.call_as(Login::User, Ta::Keys, &command::Provision, input, |items| {
            let mut delivery = Delivery::default();
            for item in items.items() {
                match item.map_err(|_| Error::bad_reply())? {
                    command::Delivered::Key(key) => delivery.keys.push(KeyInfo::from_wire(key)),
                    command::Delivered::Secret(secret) => {
                        delivery.secrets.push(SecretInfo::from_wire(secret))
                    }
                    command::Delivered::Certificates { name, count } => {
                        delivery.certificates.push((name.to_string(), count.into()));
                    }
                }
            }
            Ok(delivery)
        })
    }

    /// Carries a file's secrets from the keys TA to the vault, encrypted to a key of the vault's.
    fn relay_secrets(&self, wrapped: &[u8]) -> Result<()> {
        let user = Login::User;
        let vault = self.call_as(user, Ta::Vault, &RelayKey, Bulk::NONE, Ok)?;
        let mut released = vec![0; wrapped.len()];
        let bulk = Bulk::Through(wrapped, &mut released);
        let relay = self.call_as(user, Ta::Keys, &ReleaseSecrets(vault), bulk, Ok)?;
        released.truncate(relay.len as usize);
        let (request, input) = (AcceptSecrets(relay), Bulk::In(&released));
        let outcome = self.call_as(user, Ta::Vault, &request, input, Ok);
        outcome.map_err(|error| match error.kind() {
            kind @ ErrorKind::Refused(Fault::Exists) => error.explained(
                kind,
                "a secret's name is already in use; delete that one, or wrap with --replace",
            ),
            ErrorKind::Refused(Fault::NotAuthentic) => error.explained(
                ErrorKind::TaDied,
                "the vault TA restarted meanwhile, and nothing was stored; try again",
            ),
            _ => error,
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

fn point(key: &PublicKey) -> Result<&[u8]> {
    match key.parts() {
        PublicParts::Ec {
            curve: Curve::P256,
            point,
        } => Ok(point),
        _ => Err(Error::invalid("a sender's key is on the curve P-256")),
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
