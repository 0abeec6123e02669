//! Operations that are started, fed and finished, and key agreement.

mod agreement;
mod encryption;
mod input;
mod key;
mod ml_dsa;
mod signature;

use cryptoki_sys::*;
use gp_transport::Digest;
use teasel_frontend::tee;

pub use self::agreement::{ciphertext_len, decapsulate, derive, encapsulate};
use self::encryption::Encryption;
use self::input::Input;
use self::key::Key;
use self::ml_dsa::MlDsa;
use self::signature::Signature;
use crate::error::{Result, require};
use crate::mechanism::{Kind, Mechanism};
use crate::session::Output;

pub struct Operation {
    input: Input,
    work: Work,
}

enum Work {
    /// A digest or HMAC of this length. The input itself comes to it.
    Hash(usize),
    Signature(Signature),
    /// It takes its input itself.
    MlDsa(MlDsa),
    Encrypt(Encryption),
    Decrypt(Encryption),
}

impl Operation {
    pub fn new(function: CK_FLAGS, mechanism: Mechanism, key: CK_OBJECT_HANDLE) -> Result<Self> {
        let kind = mechanism.kind;
        require(kind.functions() & function != 0, CKR_MECHANISM_INVALID)?;
        let key = || Key::find(key, kind, function);
        let (input, work) = match (kind, function) {
            (Kind::Digest(hash), _) => (
                Input::Tee(Digest::new(tee()?, hash)),
                Work::Hash(hash.digest_len()),
            ),
            (Kind::Hmac(hash), _) => {
                let hmac = Digest::hmac(tee()?, hash, key()?.secret()?);
                (Input::Tee(hmac), Work::Hash(hash.digest_len()))
            }
            (Kind::MlDsa, _) => (
                Input::whole(),
                Work::MlDsa(MlDsa::new(function, mechanism.parameters, key()?)?),
            ),
            (_, CKF_SIGN | CKF_VERIFY) => {
                let (signature, input) = Signature::new(mechanism, key()?)?;
                (input, Work::Signature(signature))
            }
            (_, CKF_ENCRYPT) => (
                Input::whole(),
                Work::Encrypt(Encryption::new(mechanism, key()?)),
            ),
            _ => (
                Input::whole(),
                Work::Decrypt(Encryption::new(mechanism, key()?)),
            ),
        };
        Ok(Operation { input, work })
    }

    pub fn update(&mut self, part: &[u8]) -> Result {
        match &mut self.work {
            Work::MlDsa(work) => work.update(part),
            _ => self.input.update(part),
        }
    }

    /// Ends with the input `last`, if the result fits in `room`. Otherwise nothing has changed.
    pub fn finish(&mut self, last: &[u8], room: Option<usize>) -> Result<Output> {
        let input_len = self.input.kept_len() + last.len();
        let (len, is_exact) = match &self.work {
            Work::Hash(len) => (*len, true),
            Work::Signature(signature) => (signature.len()?, true),
            Work::MlDsa(work) => (work.signature_len()?, true),
            Work::Encrypt(encryption) => (encryption.ciphertext_len(input_len)?, true),
            Work::Decrypt(encryption) => encryption.plaintext_len(input_len)?,
        };
        let Some(room) = room.filter(|room| *room >= len || !is_exact) else {
            return Ok(Output::Needs(len));
        };
        let mut input = || self.input.finish(last);
        let output = match &mut self.work {
            Work::Hash(_) => input()?,
            Work::Signature(signature) => signature.sign(&input()?)?.into(),
            Work::MlDsa(work) => work.update(last).and_then(|()| work.sign())?.into(),
            Work::Encrypt(encryption) => encryption.encrypt(input()?)?,
            Work::Decrypt(encryption) => encryption.decrypt(input()?)?,
        };
        Ok(if output.len() > room {
            Output::Needs(output.len())
        } else {
            Output::Data(output)
        })
    }

    pub fn verify(&mut self, last: &[u8], claimed: &[u8]) -> Result {
        let is_valid = match (&mut self.work, &mut self.input) {
            (Work::Hash(len), Input::Tee(hmac)) => {
                require(claimed.len() == *len, CKR_SIGNATURE_LEN_RANGE)?;
                hmac.update(last)?;
                hmac.finish()? == *claimed
            }
            (Work::Signature(signature), input) => {
                require(claimed.len() == signature.len()?, CKR_SIGNATURE_LEN_RANGE)?;
                signature.verify(&input.finish(last)?, claimed)?
            }
            (Work::MlDsa(work), _) => {
                require(
                    claimed.len() == work.signature_len()?,
                    CKR_SIGNATURE_LEN_RANGE,
                )?;
                work.update(last)?;
                work.verify(claimed)?
            }
            _ => false,
        };
        require(is_valid, CKR_SIGNATURE_INVALID)
    }
}
