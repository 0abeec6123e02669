//! Keys, which stay in the keys TA while your TA uses them.

use teasel_descriptor::command::{
    Decrypt, DecryptMessage, Derive, Digest, DigestStart, EncryptMessage, MessageSeal,
    OpenOwnedKey, OpenedOwnedKey, Progress, Provenance, Sign, Step,
};
use teasel_descriptor::{
    Fault, Hash, KeyId, KeyRef, KeyType, Name, Padding, PublicKey, Scheme, SecretRef, Ta, Token,
    wire,
};

use crate::{Bulk, Bytes, Client, Result, Transport, Trust, zeroed};

/// The right to use one key, until it is deleted. It never stands for a later key of the same name.
///
/// Whoever learns its bytes can use the key too, so keep it out of memory that Linux shares.
pub struct Key {
    token: Token,
    key_type: KeyType,
    /// The reply that it came in, which has its public half.
    reply: Bytes,
}

impl Key {
    /// Its random identifier, which no other key has.
    pub fn id(&self) -> KeyId {
        self.token.id
    }

    /// Its algorithm and size.
    pub fn key_type(&self) -> KeyType {
        self.key_type
    }

    /// Its public half. Symmetric keys have none.
    pub fn public(&self) -> Option<PublicKey<'_>> {
        wire::decode::<OpenedOwnedKey>(&self.reply).ok()?.key.public
    }

    /// For a command that is sent with [`Client::call`].
    pub fn token(&self) -> Token {
        self.token
    }
}

impl<T: Transport> Client<T> {
    /// Opens a key.
    pub fn key(&mut self, name: &str, trust: Trust) -> Result<Key> {
        let reply = self.call(Ta::Keys, &OpenOwnedKey(Name::new(name)?), Bulk::None)?;
        let OpenedOwnedKey { key, sender } = wire::decode(&reply)?;
        let origin = key.info.origin;
        trust.check(Provenance { origin, sender })?;
        Ok(Key {
            token: key.token,
            key_type: key.info.key_type,
            reply,
        })
    }

    /// Signs `input`, which is a digest unless the scheme signs whole messages.
    pub fn sign(&mut self, key: &Key, scheme: Scheme, input: &[u8]) -> Result<Bytes> {
        let (digest, bulk) = match scheme.max_message_len() {
            Some(_) => (&[][..], Bulk::In(input)),
            None => (input, Bulk::None),
        };
        let key = KeyRef::Stored(key.token);
        let request = Sign {
            key,
            scheme,
            digest,
        };
        bytes_of(&self.call(Ta::Keys, &request, bulk)?)
    }

    /// Decrypts with an RSA key.
    pub fn decrypt(&mut self, key: &Key, padding: Padding, ciphertext: &[u8]) -> Result<Bytes> {
        let request = Decrypt {
            key: KeyRef::Stored(key.token),
            padding,
            ciphertext,
        };
        bytes_of(&self.call(Ta::Keys, &request, Bulk::None)?)
    }

    /// Agrees on a secret with `peer`, by ECDH or X25519.
    pub fn derive(&mut self, key: &Key, peer: PublicKey) -> Result<Bytes> {
        let key = KeyRef::Stored(key.token);
        bytes_of(&self.call(Ta::Keys, &Derive { key, peer }, Bulk::None)?)
    }

    /// The HMAC of up to 128 KiB.
    pub fn hmac(&mut self, key: &Key, hash: Hash, message: &[u8]) -> Result<Bytes> {
        let key = Some(SecretRef::Stored(key.token));
        let request = Digest {
            step: Step::Start(DigestStart { hash, key }),
            finish: true,
        };
        match wire::decode(&self.call(Ta::Keys, &request, Bulk::In(message))?)? {
            Progress::Finished(mac) => copied(mac),
            Progress::Open(_) => Err(Fault::Malformed.into()),
        }
    }

    /// Encrypts up to 64 KiB in place with AES-GCM, under a nonce that Teasel draws.
    pub fn encrypt_message(
        &mut self,
        key: &Key,
        aad: &[u8],
        text: &mut [u8],
    ) -> Result<MessageSeal> {
        let key = key.token;
        let reply = self.call(Ta::Keys, &EncryptMessage { key, aad }, Bulk::InPlace(text))?;
        Ok(wire::decode(&reply)?)
    }

    /// Decrypts up to 64 KiB of AES-GCM in place. Unless it is authentic, `text` stays as it is.
    pub fn decrypt_message(
        &mut self,
        key: &Key,
        aad: &[u8],
        seal: MessageSeal,
        text: &mut [u8],
    ) -> Result<()> {
        let key = key.token;
        let request = DecryptMessage { key, aad, seal };
        self.call(Ta::Keys, &request, Bulk::InPlace(text)).map(drop)
    }
}

fn bytes_of(reply: &[u8]) -> Result<Bytes> {
    copied(wire::decode(reply)?)
}

fn copied(bytes: &[u8]) -> Result<Bytes> {
    let mut copy = zeroed(bytes.len())?;
    copy.copy_from_slice(bytes);
    Ok(copy)
}
