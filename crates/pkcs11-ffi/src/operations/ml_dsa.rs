//! ML-DSA, whose message may have any size.

use cryptoki_sys::*;
use gp_transport::{MlDsaHasher, Scheme, limits};
use teasel_frontend::tee;

use super::Key;
use crate::error::{Result, require};
use crate::mechanism::Parameters;

pub struct MlDsa {
    key: Key,
    context: Vec<u8>,
    /// The message, while it is short enough to go to the TEE whole.
    kept: Vec<u8>,
    hasher: Option<Box<MlDsaHasher>>,
}

impl MlDsa {
    pub fn new(function: CK_FLAGS, parameters: Parameters, key: Key) -> Result<MlDsa> {
        let (context, is_hedged) = match parameters {
            Parameters::Context { context, is_hedged } => (context, is_hedged),
            _ => (Vec::new(), true),
        };
        require(
            is_hedged || function == CKF_VERIFY,
            CKR_MECHANISM_PARAM_INVALID,
        )?;
        Ok(MlDsa {
            key,
            context,
            kept: Vec::new(),
            hasher: None,
        })
    }

    pub fn signature_len(&self) -> Result<usize> {
        self.key.signature_len()
    }

    pub fn update(&mut self, part: &[u8]) -> Result {
        match &mut self.hasher {
            Some(hasher) => hasher.update(part),
            None if part.len() <= limits::ML_DSA_WHOLE_LEN - self.kept.len() => {
                self.kept.extend(part)
            }
            None => {
                let hasher = MlDsaHasher::new(self.key.public()?, &self.context)?;
                let hasher = self.hasher.insert(Box::new(hasher));
                hasher.update(&self.kept);
                hasher.update(part);
            }
        }
        Ok(())
    }

    pub fn sign(&mut self) -> Result<Vec<u8>> {
        self.key.with_private(|key| match self.hasher.take() {
            Some(hasher) => key.sign(Scheme::MlDsaMu, &hasher.finish()),
            None => key.sign_with_context(&self.context, &self.kept),
        })
    }

    pub fn verify(&mut self, signature: &[u8]) -> Result<bool> {
        let (key, tee) = (self.key.public()?, tee()?);
        Ok(match self.hasher.take() {
            Some(hasher) => key.verify(tee, Scheme::MlDsaMu, &hasher.finish(), signature),
            None => key.verify_with_context(tee, &self.context, &self.kept, signature),
        }?)
    }
}
