//! Signatures by key pairs.

use cryptoki_sys::*;
use gp_transport::{ErrorKind, Fault, Padding, Scheme, limits};

use super::{Input, Key};
use crate::error::{Result, require};
use crate::mechanism::{Kind, Mechanism, Parameters};

pub struct Signature {
    key: Key,
    /// Without one, it is raw RSA.
    scheme: Option<Scheme>,
}

impl Signature {
    pub fn new(mechanism: Mechanism, key: Key) -> Result<(Signature, Input)> {
        let (scheme, hash) = match (mechanism.kind, mechanism.parameters) {
            (Kind::RsaPkcs1(hash), _) => (
                Some(hash.map_or(Scheme::RsaPkcs1Bare, Scheme::RsaPkcs1)),
                hash,
            ),
            (
                Kind::RsaPss(own),
                Parameters::Pss {
                    hash,
                    mgf,
                    salt_len,
                },
            ) => {
                let fits = hash.digest_len() + usize::from(salt_len) + 2 <= key.modulus_len()?;
                require(
                    fits && own.is_none_or(|own| own == hash),
                    CKR_MECHANISM_PARAM_INVALID,
                )?;
                let salt_len = Some(salt_len);
                (
                    Some(Scheme::RsaPss {
                        hash,
                        mgf,
                        salt_len,
                    }),
                    own,
                )
            }
            (Kind::RsaRaw, _) => (None, None),
            (Kind::Ecdsa(hash), _) => (Some(Scheme::Ecdsa), hash),
            (Kind::Eddsa, _) => (Some(Scheme::Ed25519), None),
            _ => return Err(CKR_MECHANISM_INVALID.into()),
        };
        Ok((Signature { key, scheme }, Input::hashed(hash)?))
    }

    pub fn len(&self) -> Result<usize> {
        self.key.signature_len()
    }

    pub fn sign(&self, input: &[u8]) -> Result<Vec<u8>> {
        let Some(scheme) = self.scheme else {
            let block = self.key.widened(input)?;
            return self.key.with_private(|key| key.sign_block(&block));
        };
        self.key
            .with_private(|key| key.sign(scheme, significant(scheme, input)))
    }

    pub fn verify(&self, input: &[u8], signature: &[u8]) -> Result<bool> {
        let key = self.key.public()?;
        let Some(scheme) = self.scheme else {
            return match teasel_frontend::encrypt(key, Padding::Raw, signature) {
                Err(error) if error.kind() == ErrorKind::Refused(Fault::OutOfRange) => Ok(false),
                block => Ok(block? == *self.key.widened(input)?),
            };
        };
        Ok(teasel_frontend::verify(
            key,
            scheme,
            significant(scheme, input),
            signature,
        )?)
    }
}

/// ECDSA takes input of any length, and uses only its start.
fn significant(scheme: Scheme, input: &[u8]) -> &[u8] {
    match scheme {
        Scheme::Ecdsa => input.get(..limits::ECDSA_DIGEST_LEN).unwrap_or(input),
        _ => input,
    }
}
