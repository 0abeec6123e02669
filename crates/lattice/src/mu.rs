//! ML-DSA of a message representative, which FIPS 204 calls mu and lets another module compute.
//!
//! That is how a message of any size is signed. libcrux has no such entry, so this is RustCrypto's.

use ml_dsa::signature::rand_core::{TryCryptoRng, TryRng};
use ml_dsa::{ExpandedSigningKey, MlDsa44, MlDsa65, MlDsa87, MlDsaParams, Signature, VerifyingKey};
use teasel_descriptor::{Fault, MlDsa};

use crate::{Randomness, Result, exactly, write};

/// Writes the signature of `mu` by the key of `seed`.
pub fn sign(
    set: MlDsa,
    seed: &[u8],
    mu: &[u8],
    randomness: &Randomness,
    signature: &mut [u8],
) -> Result<()> {
    let sign = match set {
        MlDsa::MlDsa44 => sign_with::<MlDsa44>,
        MlDsa::MlDsa65 => sign_with::<MlDsa65>,
        MlDsa::MlDsa87 => sign_with::<MlDsa87>,
    };
    sign(seed, mu, randomness, signature)
}

/// Whether `signature` is that of `mu`.
pub fn verify(set: MlDsa, public: &[u8], mu: &[u8], signature: &[u8]) -> Result<bool> {
    let verify = match set {
        MlDsa::MlDsa44 => verify_with::<MlDsa44>,
        MlDsa::MlDsa65 => verify_with::<MlDsa65>,
        MlDsa::MlDsa87 => verify_with::<MlDsa87>,
    };
    verify(public, mu, signature)
}

#[inline(never)]
fn sign_with<P: MlDsaParams>(
    seed: &[u8],
    mu: &[u8],
    randomness: &Randomness,
    signature: &mut [u8],
) -> Result<()> {
    let (mu, key) = (
        exactly(mu)?,
        ExpandedSigningKey::<P>::from_seed(exactly(seed)?),
    );
    let made = key.sign_mu_randomized(mu, &mut Given(randomness));
    write(&made.map_err(|_| Fault::Internal)?.encode(), signature)
}

#[inline(never)]
fn verify_with<P: MlDsaParams>(public: &[u8], mu: &[u8], signature: &[u8]) -> Result<bool> {
    let (mu, key) = (exactly(mu)?, VerifyingKey::<P>::decode(exactly(public)?));
    Ok(Signature::try_from(signature).is_ok_and(|signature| key.verify_mu(mu, &signature)))
}

/// The caller's randomness, as the generator that the crate asks for.
struct Given<'a>(&'a Randomness);

impl TryRng for Given<'_> {
    type Error = Fault;

    fn try_next_u32(&mut self) -> Result<u32> {
        Err(Fault::Internal)
    }

    fn try_next_u64(&mut self) -> Result<u64> {
        Err(Fault::Internal)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<()> {
        write(self.0, bytes)
    }
}

impl TryCryptoRng for Given<'_> {}
