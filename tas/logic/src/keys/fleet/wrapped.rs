//! Authenticates and decrypts a wrapped file of any version.

use teasel_descriptor::fleet::{Item, Kem, KeyItem, Owner, WRAPPED_MAGIC, Wrapped, v1};
use teasel_descriptor::tags::Tags;
use teasel_descriptor::{Fault, wire};

use super::hpke::{self, Mode, Sealed};
use super::identity::{self, Identity, encapsulation_key, point};
use super::senders::verify;
use crate::Result;
use crate::keys::keyring::Keyring;
use crate::memory::{Bytes, encoded};
use crate::platform::Platform;

/// The file's [`Item`]s. Any sender that it names is then proved.
pub fn open(
    platform: &impl Platform,
    keyring: &mut Keyring,
    identity: &Identity,
    file: &Wrapped,
) -> Result<Bytes> {
    let recipient = identity.provisioning.parts()?;
    match file {
        Wrapped::V2(signed) => {
            let envelope = signed.content;
            let Kem::MlKem768P256 = envelope.header.kem;
            let kem_key = identity::kem_key(platform, keyring)?.ok_or(Fault::NotAuthentic)?;
            if let Some(sender) = envelope.header.sender {
                let parts = [
                    signed.bytes,
                    encapsulation_key(&kem_key)?,
                    point(&recipient)?,
                ];
                verify(platform, sender, &parts, signed.signature)?;
            }
            let halves = (&kem_key.parts()?, &recipient);
            let secret = hpke::decapsulate_hybrid(platform, halves, envelope.enc)?;
            let sealed = Sealed {
                kem: hpke::HYBRID,
                mode: Mode::Base,
                info: WRAPPED_MAGIC,
                aad: &encoded(&envelope.header)?,
                ciphertext: envelope.ciphertext,
            };
            sealed.open(platform, &secret)
        }
        Wrapped::V1(envelope) => {
            let secret = hpke::decapsulate(platform, &recipient, envelope.enc, envelope.sender)?;
            let sealed = Sealed {
                kem: hpke::P256,
                mode: envelope.sender.map_or(Mode::Base, |_| Mode::Auth),
                info: v1::MAGIC,
                aad: &[],
                ciphertext: envelope.ciphertext,
            };
            let plaintext = sealed.open(platform, &secret)?;
            let v1::Delivery { new, key } = wire::decode(&plaintext)?;
            encoded(&Item::Key(KeyItem {
                name: new.name,
                owner: Owner::User(new.ownership),
                uses: new.uses,
                destinations: new.destinations,
                tags: Tags::NONE,
                key,
            }))
        }
    }
}
