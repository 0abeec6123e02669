//! ML-DSA of whole messages.

use libcrux_ml_dsa::{MLDSASignature, MLDSASigningKey, MLDSAVerificationKey, SigningError};
use teasel_descriptor::{Fault, MlDsa};
use zeroize::Zeroizing;

use crate::{Randomness, Result, exactly, write};

const LONGEST_KEY: usize = 4896;

/// A private key in the expanded form of FIPS 204, wiped when dropped.
pub struct SigningKey {
    set: MlDsa,
    bytes: Zeroizing<[u8; LONGEST_KEY]>,
}

/// Evaluates `$body` with `$functions` as libcrux's module for a parameter set. Each has a frame of
/// its own, or every set would take the stack of all three.
macro_rules! with_set {
    ($set:expr, $functions:ident => $body:expr) => {
        match $set {
            MlDsa::MlDsa44 => with_set!(@ ml_dsa_44, $functions, $body),
            MlDsa::MlDsa65 => with_set!(@ ml_dsa_65, $functions, $body),
            MlDsa::MlDsa87 => with_set!(@ ml_dsa_87, $functions, $body),
        }
    };
    (@ $module:ident, $functions:ident, $body:expr) => {{
        use libcrux_ml_dsa::$module::portable as $functions;
        crate::apart(|| $body)
    }};
}

impl SigningKey {
    /// Expands `seed`, and writes the public key.
    pub fn new(set: MlDsa, seed: &[u8], public: &mut [u8]) -> Result<SigningKey> {
        let (seed, mut bytes) = (exactly(seed)?, Zeroizing::new([0; LONGEST_KEY]));
        let private = &mut bytes[..expanded_len(set)];
        with_set!(set, functions => {
            functions::generate_key_pair_mut(seed, exactly(private)?, exactly(public)?);
            Ok(())
        })?;
        Ok(SigningKey { set, bytes })
    }

    /// The expanded form.
    pub fn expanded(&self) -> &[u8] {
        &self.bytes[..expanded_len(self.set)]
    }

    /// Writes the signature of `message` under `context`.
    pub fn sign(
        &self,
        context: &[u8],
        message: &[u8],
        randomness: &Randomness,
        signature: &mut [u8],
    ) -> Result<()> {
        with_set!(self.set, functions => {
            let key = MLDSASigningKey::new(exactly(self.expanded())?);
            match functions::sign(&key, message, context, *randomness) {
                Ok(made) => write(made.as_slice(), signature),
                Err(SigningError::ContextTooLongError) => Err(Fault::BadLength),
                Err(SigningError::RejectionSamplingError) => Err(Fault::Internal),
            }
        })
    }
}

/// Whether `signature` is that of `message` under `context`.
pub fn verify(
    set: MlDsa,
    public: &[u8],
    context: &[u8],
    message: &[u8],
    signature: &[u8],
) -> Result<bool> {
    with_set!(set, functions => {
        let public = MLDSAVerificationKey::new(exactly(public)?);
        let signature = exactly(signature).map(MLDSASignature::new);
        Ok(signature.is_ok_and(|it| functions::verify(&public, message, context, &it).is_ok()))
    })
}

const fn expanded_len(set: MlDsa) -> usize {
    match set {
        MlDsa::MlDsa44 => 2560,
        MlDsa::MlDsa65 => 4032,
        MlDsa::MlDsa87 => LONGEST_KEY,
    }
}
