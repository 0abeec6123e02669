//! Encrypts keys, secrets and certificates for one device.

use der::Decode;
use hpke::aead::AesGcm256;
use hpke::kdf::HkdfSha256;
use hpke::kem::{DhP256HkdfSha256 as P256Kem, MlKem768P256};
use hpke::{Deserializable, OpModeS, Serializable};
use teasel_descriptor::command::NewKey;
use teasel_descriptor::fleet::{Envelope, Header, Kem, WRAPPED_MAGIC, v1};
use teasel_descriptor::{PrivateKey, limits};
use x509_cert::spki::SubjectPublicKeyInfoRef;
use zeroize::Zeroizing;

use crate::content::encode;
use crate::{Contents, Error, Link, Parcel, Result, Sender, Statement, Subject};

const MALFORMED: Error = Error::Malformed(Link::Statement);

impl Statement {
    /// Does as [`wrap_all`](Self::wrap_all) does, for one key and a sender whose key is at hand.
    pub fn wrap(&self, parcel: &Parcel<'_>, sender: Option<PrivateKey<'_>>) -> Result<Vec<u8>> {
        let sender = sender.map(Sender::new).transpose()?;
        self.wrap_all(&Contents::from(*parcel), sender.as_ref())
    }

    /// Encrypts `contents` to the provisioning key that this statement is about.
    ///
    /// With `sender`, the device learns who wrapped them. A pinned device requires that.
    pub fn wrap_all(&self, contents: &Contents<'_>, sender: Option<&Sender>) -> Result<Vec<u8>> {
        if *self.subject() != Subject::ProvisioningKey {
            return Err(Error::NotProvisioningKey);
        }
        if sender.is_none() && contents.keys.iter().any(|it| !it.destinations.is_empty()) {
            return Err(Error::DestinationsNeedSender);
        }
        let point = sender.map(Sender::point);
        let is_pinned =
            point.is_some() && [self.sender(), self.spare()].contains(&point.as_deref());
        if self.sender().is_some() && !is_pinned {
            return Err(Error::WrongSender);
        }
        let key = SubjectPublicKeyInfoRef::from_der(self.public_key()).map_err(|_| MALFORMED)?;
        let curve_half = key.subject_public_key.raw_bytes();
        let Some(kem_key) = self.kem_key() else {
            return version_1(curve_half, contents, sender);
        };
        let recipient = &[kem_key, curve_half].concat();

        let header = Header {
            kem: Kem::MlKem768P256,
            sender: point.as_deref(),
            has_secrets: !contents.secrets.is_empty(),
        };
        let (plaintext, aad) = (contents.encode()?, encode(&[header])?);
        let (enc, ciphertext) =
            seal::<MlKem768P256>(&OpModeS::Base, recipient, WRAPPED_MAGIC, &plaintext, &aad)?;
        let envelope = encode(&[Envelope {
            header,
            enc: &enc,
            ciphertext: &ciphertext,
        }])?;
        let mut file = [&WRAPPED_MAGIC[..], &envelope].concat();
        if let Some(sender) = sender {
            file.extend(sender.sign(&[&file, recipient])?);
        }
        (file.len() <= limits::WRAPPED_LEN)
            .then_some(file)
            .ok_or(Error::TooLarge)
    }
}

/// A fleet is updated over years, and until then this is how its devices take a key.
fn version_1(recipient: &[u8], contents: &Contents, sender: Option<&Sender>) -> Result<Vec<u8>> {
    let parcel = match (
        &contents.keys[..],
        &contents.secrets[..],
        &contents.certificates[..],
    ) {
        ([parcel], [], []) if !parcel.permanent && parcel.owner_ta.is_none() => parcel,
        _ => return Err(Error::OlderDevice),
    };
    let lists = parcel.lists()?;
    let item = parcel.item(&lists)?;
    let new = NewKey {
        name: item.name,
        ownership: parcel.ownership,
        uses: item.uses,
        destinations: item.destinations,
    };
    let mode = match sender {
        Some(sender) => {
            let scalar = Zeroizing::new(sender.private_key().ok_or(Error::OlderDevice)?.to_bytes());
            let private = Deserializable::from_bytes(&scalar).map_err(|_| Error::BadSender)?;
            let public = <P256Kem as hpke::Kem>::sk_to_pk(&private);
            OpModeS::Auth((private, public))
        }
        None => OpModeS::Base,
    };
    let plaintext = encode(&[v1::Delivery { new, key: item.key }])?;
    let (enc, ciphertext) = seal::<P256Kem>(&mode, recipient, v1::MAGIC, &plaintext, &[])?;
    let envelope = encode(&[v1::Envelope {
        sender: sender.map(Sender::point).as_deref(),
        enc: &enc,
        ciphertext: &ciphertext,
    }])?;
    Ok([&v1::MAGIC[..], &envelope].concat())
}

/// HPKE's `enc` and ciphertext.
fn seal<K: hpke::Kem>(
    mode: &OpModeS<K>,
    recipient: &[u8],
    info: &[u8],
    plaintext: &[u8],
    aad: &[u8],
) -> Result<(Vec<u8>, Vec<u8>)> {
    let recipient = Deserializable::from_bytes(recipient).map_err(|_| MALFORMED)?;
    let sealed =
        hpke::single_shot_seal::<AesGcm256, HkdfSha256, K>(mode, &recipient, info, plaintext, aad);
    let (enc, ciphertext) = sealed.map_err(|_| MALFORMED)?;
    Ok((enc.to_bytes().to_vec(), ciphertext))
}
