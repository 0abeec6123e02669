//! What is particular to ML-DSA and ML-KEM: contexts, long messages and encapsulation.

use std::io;

use shake::{ExtendableOutput, Shake256, Update};
use teasel_descriptor::command;
use zeroize::Zeroizing;

use crate::pool::Bulk;
use crate::{Error, Fault, PrivateKey, PublicKey, PublicParts, Result, Scheme, Tee, limits};

/// Computes the representative of an ML-DSA message, which FIPS 204 calls mu, from input of any
/// size. [`Scheme::MlDsaMu`] signs it, and the signature is that of the message.
///
/// ```no_run
/// use gp_transport::{MlDsaHasher, Scheme, Tee};
///
/// let key = Tee::open()?.open_key("gateway")?;
/// let mut hasher = MlDsaHasher::new(key.public_key().unwrap(), b"firmware")?;
/// std::io::copy(&mut std::fs::File::open("firmware.img")?, &mut hasher)?;
/// let signature = key.sign(Scheme::MlDsaMu, &hasher.finish())?;
/// # Ok::<(), gp_transport::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct MlDsaHasher(Shake256);

impl MlDsaHasher {
    /// Starts a message for `key`, under a context of up to 255 bytes.
    pub fn new(key: &PublicKey, context: &[u8]) -> Result<MlDsaHasher> {
        let PublicParts::MlDsa { bytes, .. } = key.parts() else {
            return Err(Fault::WrongKeyType.into());
        };
        let mut key_hash = [0; 64];
        Shake256::digest_xof(bytes, &mut key_hash);
        let prefix = [0, context_len(context)?];
        Ok(MlDsaHasher(
            Shake256::default()
                .chain(key_hash)
                .chain(prefix)
                .chain(context),
        ))
    }

    /// Adds a part of the message.
    pub fn update(&mut self, part: &[u8]) {
        self.0.update(part);
    }

    /// The representative.
    pub fn finish(self) -> [u8; limits::ML_DSA_MU_LEN] {
        let mut mu = [0; limits::ML_DSA_MU_LEN];
        self.0.finalize_xof_into(&mut mu);
        mu
    }
}

impl io::Write for MlDsaHasher {
    fn write(&mut self, part: &[u8]) -> io::Result<usize> {
        self.update(part);
        Ok(part.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl PrivateKey {
    /// Signs a message of any size with ML-DSA, under a context of up to 255 bytes. It is hedged.
    pub fn sign_with_context(&self, context: &[u8], message: &[u8]) -> Result<Vec<u8>> {
        let public = self.public_key().ok_or(Fault::WrongKeyType)?;
        in_request(public, context, message, |scheme, digest, message| {
            self.sign_parts(scheme, digest, message)
        })
    }

    /// The secret in an ML-KEM ciphertext. One that was changed gives an unrelated secret.
    pub fn decapsulate(&self, ciphertext: &[u8]) -> Result<Zeroizing<Vec<u8>>> {
        let key = self.reference()?;
        let request = command::Decapsulate { key, ciphertext };
        self.compute(&request, Bulk::NONE, |bytes| Ok(bytes.to_vec().into()))
    }
}

impl PublicKey {
    /// Checks, in the TEE, what [`PrivateKey::sign_with_context`] made.
    pub fn verify_with_context(
        &self,
        tee: &Tee,
        context: &[u8],
        message: &[u8],
        signature: &[u8],
    ) -> Result<bool> {
        in_request(self, context, message, |scheme, digest, message| {
            self.verify_parts(tee, scheme, digest, message, signature)
        })
    }

    /// Makes an ML-KEM ciphertext in the TEE, and returns it with the secret that it holds.
    pub fn encapsulate(&self, tee: &Tee) -> Result<(Vec<u8>, Zeroizing<Vec<u8>>)> {
        tee.compute(&command::Encapsulate(self.parts()), Bulk::NONE, |made| {
            Ok((made.ciphertext.to_vec(), made.secret.to_vec().into()))
        })
    }
}

/// Hands `send` the scheme, digest and bulk input of a request. A long message stays here.
fn in_request<T>(
    key: &PublicKey,
    context: &[u8],
    message: &[u8],
    send: impl FnOnce(Scheme, &[u8], &[u8]) -> Result<T>,
) -> Result<T> {
    context_len(context)?;
    if message.len() <= limits::ML_DSA_WHOLE_LEN {
        return send(Scheme::MlDsa, context, message);
    }
    let mut hasher = MlDsaHasher::new(key, context)?;
    hasher.update(message);
    send(Scheme::MlDsaMu, &hasher.finish(), &[])
}

fn context_len(context: &[u8]) -> Result<u8> {
    u8::try_from(context.len()).map_err(|_| Error::invalid("an ML-DSA context has up to 255 bytes"))
}
