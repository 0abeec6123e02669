//! Random bytes from the TEE.

use std::ffi::{CStr, c_uint};
use std::sync::LazyLock;

use teasel_frontend::random;

use crate::ffi::{Descriptions, Offers, Params, Query, Result, dispatch, invalid, names, sys};

/// It has no state, so it needs no lock, no parent and no care at `fork`.
struct Random;

/// The name that OpenSSL fetches for `RAND_bytes`, so that a property query can choose us.
const NAME: &CStr = c"CTR-DRBG";
const STRENGTH: c_uint = 256;
const ANSWERS: [(&CStr, c_uint); 3] = [
    (names::RAND_STATE, sys::EVP_RAND_STATE_READY.unsigned_abs()),
    (names::RAND_STRENGTH, STRENGTH),
    (names::RAND_MAX_REQUEST, 1 << 16),
];

pub fn offer(offers: &mut Offers) {
    static GETTABLE: LazyLock<Descriptions> = LazyLock::new(|| {
        Descriptions::new(
            Params::NONE,
            &ANSWERS.map(|(name, _)| (name, sys::OSSL_PARAM_UNSIGNED_INTEGER)),
        )
    });
    LazyLock::force(&GETTABLE);
    let table = dispatch::Random::<Random>::new()
        .rand_newctx(|| Ok(Random))
        .rand_instantiate(check_strength)
        .rand_uninstantiate(|| Ok(()))
        .rand_enable_locking(|| Ok(()))
        .rand_generate(|output, strength| {
            check_strength(strength)?;
            Ok(random(output)?)
        })
        // The TEE seeds itself, and what a program adds is not passed on.
        .rand_reseed(|| Ok(()))
        // One of OpenSSL's own generators may have this one as its parent.
        .rand_get_seed(|bits, least, most| {
            let len = bits.unsigned_abs().div_ceil(8) as usize;
            let mut seed = vec![0; len.max(least).min(most)].into_boxed_slice();
            random(&mut seed)?;
            Ok(seed)
        })
        .rand_gettable_ctx_params(|| Ok(GETTABLE.params()))
        .rand_get_ctx_params(describe);
    offers.add(NAME, "", table);
}

fn describe(mut query: Query<'_>) -> Result<()> {
    ANSWERS
        .into_iter()
        .try_for_each(|(name, value)| query.integer(name, value))
}

fn check_strength(bits: c_uint) -> Result<()> {
    if bits > STRENGTH {
        return Err(invalid(format!(
            "the TEE's generator has {STRENGTH} bits of strength, not {bits}"
        )));
    }
    Ok(())
}
