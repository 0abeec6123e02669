//! Hides a plaintext from the core.
//!
//! OP-TEE's own RSA and the CAAM's drivers strip a result's leading zeroes one by one, and their
//! count tells whether a plaintext is well padded. So the core gets `c r^e` and finds `m r`, whose
//! zeroes tell nothing.

use crypto_bigint::{Odd, U4096};
use teasel_descriptor::{Fault, PublicKey};

use crate::Result;
use crate::keys::numbers::{narrow, widen};
use crate::memory::{Bytes, zeroed};
use crate::platform::{AsymmetricOperation, Platform};
use crate::slices::Checked;

/// Inverting `r` is slow, so it is squared between uses, and drawn afresh after this many.
const USES: u8 = 32;
/// Even if a modulus has every small factor that fits, one draw in eight has an inverse.
const DRAWS: usize = 256;

/// What blinds the next decryption with one key.
#[derive(Default)]
pub struct Blinding(Option<Factors>);

struct Factors {
    /// `r^e`.
    blind: Bytes,
    /// The inverse of `r`.
    unblind: Bytes,
    uses_left: u8,
}

impl Blinding {
    /// Runs `private`, the loaded key of `n` and `e`, on a checked block.
    pub fn decrypt<P: Platform>(
        &mut self,
        platform: &P,
        (n, e): (&[u8], &[u8]),
        private: &mut P::Asymmetric,
        block: &mut [u8],
    ) -> Result<()> {
        if private.is_hardened() || platform.guarantees().constant_time_rsa {
            return private.rsa(block);
        }
        // They are taken out, so that no failure leaves them to be used again.
        let factors = match self.0.take() {
            Some(factors) => factors,
            None => Factors::draw(platform, n, e)?,
        };
        let mut blinded = product(block, &factors.blind, n)?;
        private.rsa(&mut blinded)?;
        block.set(&product(&blinded, &factors.unblind, n)?)?;
        if factors.uses_left > 1 {
            self.0 = Some(Factors {
                blind: product(&factors.blind, &factors.blind, n)?,
                unblind: product(&factors.unblind, &factors.unblind, n)?,
                uses_left: factors.uses_left - 1,
            });
        }
        Ok(())
    }
}

impl Factors {
    #[inline(never)]
    fn draw(platform: &impl Platform, n: &[u8], e: &[u8]) -> Result<Factors> {
        let modulus = modulus(n)?;
        for _ in 0..DRAWS {
            let mut drawn = zeroed(n.len())?;
            platform.random(&mut drawn);
            let mut r = product(&drawn, &[1], n)?;
            let Some(inverse) = widen(&r)?.invert_odd_mod(&modulus).into_option() else {
                continue;
            };
            platform
                .load_public(&PublicKey::Rsa { n, e })?
                .rsa(&mut r)?;
            return Ok(Factors {
                blind: r,
                unblind: narrow(&inverse, n.len())?,
                uses_left: USES,
            });
        }
        Err(Fault::NoEntropy)
    }
}

/// `left` times `right`, modulo `n` and as wide. The time depends on `n` alone.
#[inline(never)]
fn product(left: &[u8], right: &[u8], n: &[u8]) -> Result<Bytes> {
    let product = widen(left)?.mul_mod_vartime(&*widen(right)?, modulus(n)?.as_nz_ref());
    narrow(&product, n.len())
}

fn modulus(n: &[u8]) -> Result<Odd<U4096>> {
    Odd::new(*widen(n)?).into_option().ok_or(Fault::BadKey)
}
