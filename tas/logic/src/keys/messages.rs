//! Whole AES-GCM messages under stored keys. They are copied in, so that the client can neither
//! change them midway nor see a byte before the verdict.

use teasel_descriptor::command::{DecryptMessage, EncryptMessage, MessageSeal, Reencrypt};
use teasel_descriptor::limits::{AAD_LEN, WHOLE_MESSAGE_LEN};
use teasel_descriptor::{Fault, Hash, Uses};

use super::Keys;
use super::keyring::StoredKey;
use crate::Result;
use crate::call::{Call, snapshot};
use crate::platform::Platform;
use crate::primitives::{Aead, hmac, random};

impl<P: Platform> Keys<P> {
    pub(super) fn encrypt_message(&mut self, platform: &P, call: &mut Call) -> Result<()> {
        let EncryptMessage { key, aad } = call.request()?;
        let data = call.transform()?;
        let key = self.keyring.by_token(platform, &key, Uses::ENCRYPT)?;
        let mut text = snapshot::<P>(data.input, WHOLE_MESSAGE_LEN)?;
        let seal = encrypt(platform, &key, aad, &mut text)?;
        P::copy_out(&text, data.output);
        call.reply::<EncryptMessage>(&seal)
    }

    pub(super) fn decrypt_message(&mut self, platform: &P, call: &Call) -> Result<()> {
        let request: DecryptMessage = call.request()?;
        let data = call.transform()?;
        let key = self
            .keyring
            .by_token(platform, &request.key, Uses::DECRYPT)?;
        let mut text = snapshot::<P>(data.input, WHOLE_MESSAGE_LEN)?;
        decrypt(platform, &key, &request, &mut text)?;
        P::copy_out(&text, data.output);
        Ok(())
    }

    pub(super) fn reencrypt(&mut self, platform: &P, call: &mut Call) -> Result<()> {
        let Reencrypt {
            source,
            destination,
        } = call.request()?;
        let data = call.transform()?;
        let key = self
            .keyring
            .by_token(platform, &source.key, Uses::REENCRYPT)?;
        if !key.has_destination(&destination.id) {
            return Err(Fault::BadDestination);
        }
        let mut text = snapshot::<P>(data.input, WHOLE_MESSAGE_LEN)?;
        decrypt(platform, &key, &source, &mut text)?;
        let key = self
            .keyring
            .by_token(platform, &destination, Uses::ENCRYPT)?;
        let seal = encrypt(platform, &key, source.aad, &mut text)?;
        P::copy_out(&text, data.output);
        call.reply::<Reencrypt>(&seal)
    }
}

fn encrypt(
    platform: &impl Platform,
    key: &StoredKey,
    aad: &[u8],
    text: &mut [u8],
) -> Result<MessageSeal> {
    // Even a generator that repeats itself must not give two messages one nonce.
    let (fresh, aad_len) = (random::<16>(platform), (aad.len() as u32).to_be_bytes());
    let mac = hmac(
        platform,
        Hash::Sha256,
        key.aes()?,
        &[&fresh, &aad_len, aad, text],
    )?;
    let nonce = *mac.first_chunk().ok_or(Fault::Internal)?;
    let tag = aead(key, &nonce, aad)?.seal(platform, text)?;
    Ok(MessageSeal { nonce, tag })
}

fn decrypt(
    platform: &impl Platform,
    key: &StoredKey,
    request: &DecryptMessage,
    text: &mut [u8],
) -> Result<()> {
    aead(key, &request.seal.nonce, request.aad)?.open(platform, text, &request.seal.tag)
}

fn aead<'a>(key: &StoredKey<'a>, nonce: &'a [u8; 12], aad: &'a [u8]) -> Result<Aead<'a>> {
    if aad.len() > AAD_LEN {
        return Err(Fault::TooLarge);
    }
    Ok(Aead {
        key: key.aes()?,
        nonce,
        aad,
    })
}
