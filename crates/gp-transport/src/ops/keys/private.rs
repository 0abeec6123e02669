use std::fmt;
use std::sync::Arc;

use teasel_descriptor::command::{self, Command};
use teasel_descriptor::{KeyRef, Token, wire};
use zeroize::{Zeroize, Zeroizing};

use crate::pool::Bulk;
use crate::wiped::Wiped;
use crate::{Error, Fault, KeyParts, Login, Padding, PublicKey, Result, Scheme, Ta, Tee};

/// A key whose operations run in the TEE: an ordinary one that this process holds, or a
/// [`StoredKey`](crate::StoredKey). Clones share it.
#[derive(Clone)]
pub struct PrivateKey(Arc<Inner>);

struct Inner {
    tee: Tee,
    material: Material,
    public: Option<PublicKey>,
}

enum Material {
    /// Encoded [`KeyParts`].
    Raw(Wiped),
    Stored {
        name: String,
        token: Token,
    },
}

impl PrivateKey {
    /// An ordinary asymmetric key. It is sent with each call, and our copy is wiped when dropped.
    pub fn raw(tee: &Tee, parts: KeyParts<'_>) -> Result<PrivateKey> {
        let public = PublicKey::from_parts(parts.public_half().ok_or(Fault::WrongKeyType)?)?;
        let mut encoded = Wiped::zeroes(wire::encoded_len(&parts)?);
        wire::encode(&parts, &mut encoded)?;
        Ok(Self::new(tee, Material::Raw(encoded), Some(public)))
    }

    /// Generates an ordinary RSA key in the TEE and brings it out. For one that stays there, use
    /// [`Tee::create_key`].
    pub fn generate_rsa(tee: &Tee, bits: u16) -> Result<PrivateKey> {
        let request = command::GenerateRsa { bits };
        tee.generate(Login::Public, &request, |parts| Self::raw(tee, parts))
    }

    /// The parts of an ordinary key. A stored key has none to give.
    pub fn parts(&self) -> Option<KeyParts<'_>> {
        match &self.0.material {
            Material::Raw(encoded) => wire::decode(encoded).ok(),
            Material::Stored { .. } => None,
        }
    }

    /// The public half; `None` for a stored AES or HMAC key.
    pub fn public_key(&self) -> Option<&PublicKey> {
        self.0.public.as_ref()
    }

    /// The connection that the key works through.
    pub fn tee(&self) -> &Tee {
        &self.0.tee
    }

    /// Signs `input`: a digest, or for Ed25519 and ML-DSA the message.
    pub fn sign(&self, scheme: Scheme, input: &[u8]) -> Result<Vec<u8>> {
        if scheme == Scheme::MlDsa {
            return self.sign_with_context(&[], input);
        }
        let (digest, message) = super::digest_and_message(scheme, input)?;
        self.sign_parts(scheme, digest, message)
    }

    pub(super) fn sign_parts(
        &self,
        scheme: Scheme,
        digest: &[u8],
        message: &[u8],
    ) -> Result<Vec<u8>> {
        let request = command::Sign {
            key: self.reference()?,
            scheme,
            digest,
        };
        self.compute(&request, Bulk::In(message), |bytes| Ok(bytes.to_vec()))
    }

    /// Decrypts with RSA. See [`Padding`] for what each does with bad input.
    pub fn decrypt(&self, padding: Padding<'_>, ciphertext: &[u8]) -> Result<Zeroizing<Vec<u8>>> {
        let request = command::Decrypt {
            key: self.reference()?,
            padding,
            ciphertext,
        };
        self.compute(&request, Bulk::NONE, |bytes| Ok(bytes.to_vec().into()))
    }

    /// Agrees on a secret with `peer`, by ECDH or X25519.
    pub fn derive(&self, peer: &PublicKey) -> Result<Zeroizing<Vec<u8>>> {
        let request = command::Derive {
            key: self.reference()?,
            peer: peer.parts(),
        };
        self.compute(&request, Bulk::NONE, |bytes| Ok(bytes.to_vec().into()))
    }

    pub(super) fn stored(tee: &Tee, name: &str, token: Token, public: Option<PublicKey>) -> Self {
        let name = name.into();
        Self::new(tee, Material::Stored { name, token }, public)
    }

    pub(crate) fn token(&self) -> Result<Token> {
        match &self.0.material {
            Material::Stored { token, .. } => Ok(*token),
            Material::Raw(_) => Err(Fault::WrongKeyType.into()),
        }
    }

    /// Calls the keys TA; a failure names the key.
    pub(crate) fn call<C: Command, T>(
        &self,
        command: &C,
        bulk: Bulk<'_>,
        read: impl FnOnce(C::Reply<'_>) -> Result<T>,
    ) -> Result<T> {
        let outcome = self.0.tee.call(Ta::Keys, command, bulk, read);
        outcome.map_err(|error| self.named_in(error))
    }

    pub(super) fn compute<C: Command, T>(
        &self,
        command: &C,
        bulk: Bulk<'_>,
        read: impl FnOnce(C::Reply<'_>) -> Result<T>,
    ) -> Result<T> {
        let outcome = self.0.tee.compute(command, bulk, read);
        outcome.map_err(|error| self.named_in(error))
    }

    pub(super) fn named_in(&self, error: Error) -> Error {
        match &self.0.material {
            Material::Stored { name, .. } => error.about("key", name),
            Material::Raw(_) => error,
        }
    }

    fn new(tee: &Tee, material: Material, public: Option<PublicKey>) -> PrivateKey {
        PrivateKey(Arc::new(Inner {
            tee: tee.clone(),
            material,
            public,
        }))
    }

    pub(super) fn reference(&self) -> Result<KeyRef<'_>> {
        Ok(match &self.0.material {
            Material::Raw(encoded) => KeyRef::Raw(wire::decode(encoded)?),
            Material::Stored { token, .. } => KeyRef::Stored(*token),
        })
    }
}

impl Drop for Material {
    fn drop(&mut self) {
        if let Material::Stored { token, .. } = self {
            token.proof.zeroize();
        }
    }
}

impl fmt::Debug for PrivateKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key_type = self.public_key().map(PublicKey::key_type);
        f.debug_tuple("PrivateKey").field(&key_type).finish()
    }
}
