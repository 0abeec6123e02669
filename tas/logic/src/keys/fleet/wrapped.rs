//! Authenticates and decrypts a wrapped file of any version.

use teasel_descriptor::fleet::{Item, Kem, KeyItem, Owner, WRAPPED_MAGIC, Wrapped, v1};
use teasel_descriptor::tags::Tags;
use teasel_descriptor::wire;

use super::hpke::{self, Mode, Sealed};
use super::identity::{Identity, point};
use super::senders::verify;
use crate::Result;
use crate::memory::{Bytes, encoded};
use crate::platform::Platform;

/// The file's [`Item`]s. Any sender that it names is then proved.
pub fn open(platform: &impl Platform, identity: &Identity, file: &Wrapped) -> Result<Bytes> {
    let recipient = identity.provisioning.parts()?;
    match file {
        Wrapped::V2(signed) => {
            let envelope = signed.content;
            let (kem, public) = match envelope.header.kem {
                Kem::P256 => (hpke::P256, point(&recipient)?),
            };
            if let Some(sender) = envelope.header.sender {
                verify(platform, sender, &[signed.bytes, public], signed.signature)?;
            }
            let secret = match envelope.header.kem {
                Kem::P256 => hpke::decapsulate(platform, &recipient, envelope.enc, None)?,
            };
            let sealed = Sealed {
                kem,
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
