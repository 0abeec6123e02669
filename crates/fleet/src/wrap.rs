use der::Decode;
use hpke::aead::AesGcm256;
use hpke::kdf::HkdfSha256;
use hpke::kem::DhP256HkdfSha256 as P256Kem;
use hpke::{Deserializable, Kem, OpModeS, Serializable};
use serde::Serialize;
use teasel_descriptor::command::NewKey;
use teasel_descriptor::fleet::{Delivery, Envelope, WRAPPED_MAGIC};
use teasel_descriptor::wire::{self, Packed};
use teasel_descriptor::{Curve, Fault, Name, Ownership, PrivateKey, UseBits, Uses, limits};
use x509_cert::spki::SubjectPublicKeyInfoRef;
use zeroize::Zeroizing;

use crate::{Error, Link, Result, Statement, Subject};

/// A key to deliver, with the name and rules that it will have on the device.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Parcel<'a> {
    /// Its name.
    pub name: &'a str,
    /// The key.
    pub key: PrivateKey<'a>,
    /// Its owner and group, by their numbers on the device. At first root and none.
    pub ownership: Ownership,
    /// Its uses. At first `None`, which is all that fit its type.
    pub uses: Option<Uses>,
    /// Keys from the same sender that it may re-encrypt messages for. At first none.
    pub destinations: &'a [String],
}

impl<'a> Parcel<'a> {
    /// A parcel with the default rules.
    pub fn new(name: &'a str, key: PrivateKey<'a>) -> Self {
        Self {
            name,
            key,
            ownership: Ownership {
                owner: 0,
                group: None,
            },
            uses: None,
            destinations: &[],
        }
    }

    /// Refuses here what the device would refuse, perhaps long after.
    fn encode(&self) -> std::result::Result<Zeroizing<Vec<u8>>, Fault> {
        let key_type = self.key.key_type();
        let uses = UseBits::new(self.uses.unwrap_or(key_type.uses()), key_type);
        if !key_type.read_uses(uses)?.contains(Uses::REENCRYPT) && !self.destinations.is_empty() {
            return Err(Fault::BadUses);
        }
        if self.destinations.len() > limits::DESTINATIONS {
            return Err(Fault::TooLarge);
        }
        let mut destinations = Vec::new();
        for name in self.destinations {
            destinations.extend(encode(&Name::new(name)?)?.iter());
        }
        let new = NewKey {
            name: Name::new(self.name)?,
            ownership: self.ownership,
            uses,
            destinations: Packed(&destinations),
        };
        encode(&Delivery { new, key: self.key })
    }
}

impl Statement {
    /// Encrypts `parcel` to the provisioning key that this statement is about.
    ///
    /// With `sender`, a P-256 key, the device learns who wrapped it. A pinned device requires that.
    pub fn wrap(&self, parcel: &Parcel<'_>, sender: Option<PrivateKey<'_>>) -> Result<Vec<u8>> {
        if *self.subject() != Subject::ProvisioningKey {
            return Err(Error::NotProvisioningKey);
        }
        let malformed = Error::Malformed(Link::Statement);
        let recipient = SubjectPublicKeyInfoRef::from_der(self.public_key())
            .ok()
            .and_then(|key| Deserializable::from_bytes(key.subject_public_key.raw_bytes()).ok())
            .ok_or(malformed.clone())?;

        if sender.is_none() && !parcel.destinations.is_empty() {
            return Err(Error::DestinationsNeedSender);
        }
        let sender = sender.map(sender_pair).transpose()?;
        let sender_point = sender.as_ref().map(|(_, public)| public.to_bytes());
        let sender_point = sender_point.as_deref();
        if self
            .sender()
            .is_some_and(|pinned| Some(pinned) != sender_point)
        {
            return Err(Error::WrongSender);
        }

        let (enc, ciphertext) = hpke::single_shot_seal::<AesGcm256, HkdfSha256, P256Kem>(
            &sender.map_or(OpModeS::Base, OpModeS::Auth),
            &recipient,
            WRAPPED_MAGIC,
            &parcel.encode().map_err(Error::Unacceptable)?,
            &[],
        )
        .map_err(|_| malformed)?;
        let envelope = encode(&Envelope {
            sender: sender_point,
            enc: &enc.to_bytes(),
            ciphertext: &ciphertext,
        });
        Ok([&WRAPPED_MAGIC[..], &envelope.map_err(Error::Unacceptable)?].concat())
    }
}

type KeyPair = (<P256Kem as Kem>::PrivateKey, <P256Kem as Kem>::PublicKey);

fn sender_pair(key: PrivateKey<'_>) -> Result<KeyPair> {
    let PrivateKey::Ec {
        curve: Curve::P256,
        scalar,
        ..
    } = key
    else {
        return Err(Error::BadSender);
    };
    let private = Deserializable::from_bytes(scalar).map_err(|_| Error::BadSender)?;
    let public = P256Kem::sk_to_pk(&private);
    Ok((private, public))
}

fn encode(value: &impl Serialize) -> std::result::Result<Zeroizing<Vec<u8>>, Fault> {
    let mut buffer = Zeroizing::new(vec![0; wire::encoded_len(value)?]);
    wire::encode(value, &mut buffer)?;
    Ok(buffer)
}
