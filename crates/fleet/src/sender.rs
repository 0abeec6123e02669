//! The key that marks wrapped files as an operator's own, and hands devices over to another.

use p256::ecdsa::signature::hazmat::{PrehashSigner, PrehashVerifier};
use p256::ecdsa::{Signature, SigningKey, VerifyingKey};
use sha2::{Digest, Sha256};
use teasel_descriptor::fleet::{HANDOVER_MAGIC, Handover, SIGNATURE_LEN};
use teasel_descriptor::{Curve, PrivateKey};

use crate::content::encode;
use crate::{Error, Result};

/// A P-256 key, which may be kept elsewhere, as in an HSM.
pub struct Sender<'a> {
    public: VerifyingKey,
    private: Private<'a>,
}

/// Signs a SHA-256 digest with ECDSA, giving `r` then `s`, or says why it cannot.
pub type SignDigest<'a> = dyn Fn(&[u8; 32]) -> std::result::Result<Vec<u8>, String> + 'a;

enum Private<'a> {
    Here(SigningKey),
    Elsewhere(Box<SignDigest<'a>>),
}

impl<'a> Sender<'a> {
    /// A sender whose private key is at hand.
    pub fn new(key: PrivateKey<'_>) -> Result<Self> {
        let PrivateKey::Ec {
            curve: Curve::P256,
            scalar,
            ..
        } = key
        else {
            return Err(Error::BadSender);
        };
        let key = SigningKey::from_slice(scalar).map_err(|_| Error::BadSender)?;
        Ok(Sender {
            public: *key.verifying_key(),
            private: Private::Here(key),
        })
    }

    /// A sender with this SEC1 `point`, for which `sign` signs. Each signature is checked.
    pub fn elsewhere(point: &[u8], sign: Box<SignDigest<'a>>) -> Result<Self> {
        Ok(Sender {
            public: VerifyingKey::from_sec1_bytes(point).map_err(|_| Error::BadSender)?,
            private: Private::Elsewhere(sign),
        })
    }

    /// Its uncompressed SEC1 point.
    pub fn point(&self) -> Vec<u8> {
        self.public.to_sec1_point(false).as_bytes().to_vec()
    }

    /// The file that pins to `sender` every device that has this key as its sender or its spare.
    ///
    /// The keys are uncompressed P-256 points. Without `spare`, a device keeps the one that it has.
    /// `serial` must be higher than that of every earlier handover, as the time is.
    pub fn hand_over(&self, sender: &[u8], spare: Option<&[u8]>, serial: u64) -> Result<Vec<u8>> {
        let is_point = |it: &[u8]| it.len() == 65 && VerifyingKey::from_sec1_bytes(it).is_ok();
        if !is_point(sender) || !spare.is_none_or(is_point) {
            return Err(Error::BadSender);
        }
        if spare == Some(sender) {
            return Err(Error::SpareIsSender);
        }
        let handover = encode(&[Handover {
            signer: &self.point(),
            serial,
            sender,
            spare,
        }])?;
        let signature = self.sign(&[HANDOVER_MAGIC, &handover])?;
        Ok([&HANDOVER_MAGIC[..], &handover, &signature].concat())
    }

    pub(crate) fn sign(&self, parts: &[&[u8]]) -> Result<[u8; SIGNATURE_LEN]> {
        let hasher = parts.iter().fold(Sha256::new(), Digest::chain_update);
        let digest: [u8; 32] = hasher.finalize().into();
        let signature: Option<Signature> = match &self.private {
            Private::Here(key) => key.sign_prehash(&digest).ok(),
            Private::Elsewhere(sign) => {
                Signature::from_slice(&sign(&digest).map_err(Error::Signing)?).ok()
            }
        };
        let signature = signature.filter(|it| self.public.verify_prehash(&digest, it).is_ok());
        let wrong = || Error::Signing("its signature does not fit its public key".into());
        Ok(signature.ok_or_else(wrong)?.to_bytes().into())
    }

    pub(crate) fn private_key(&self) -> Option<&SigningKey> {
        match &self.private {
            Private::Here(key) => Some(key),
            Private::Elsewhere(_) => None,
        }
    }
}
