//! Random bytes from the TEE.

use std::ffi::{CStr, c_int, c_uint};
use std::sync::LazyLock;

use teasel_frontend::random;

use crate::error::{Result, invalid};
use crate::ffi::entry::{Handle, Opaque, entry, frees};
use crate::ffi::{Algorithms, Descriptions, Functions, Loan, Params, Query, names, sys};

/// It has no state, so it needs no lock, no parent and no care at `fork`.
struct Random;

impl Handle for Random {}

/// The name that OpenSSL fetches for `RAND_bytes`, so that a property query can choose us.
const NAME: &CStr = c"CTR-DRBG";
const STRENGTH: c_uint = 256;
const ANSWERS: [(&CStr, c_uint); 3] = [
    (names::RAND_STATE, sys::EVP_RAND_STATE_READY.unsigned_abs()),
    (names::RAND_STRENGTH, STRENGTH),
    (names::RAND_MAX_REQUEST, 1 << 16),
];

pub fn algorithms() -> Algorithms {
    static GETTABLE: LazyLock<Descriptions> = LazyLock::new(|| {
        Descriptions::new(
            Params::NONE,
            &ANSWERS.map(|(name, _)| (name, sys::OSSL_PARAM_UNSIGNED_INTEGER)),
        )
    });
    let functions = [
        entry!(rand_newctx, |_: Opaque, _: Opaque, _: Opaque| Ok(Random)),
        frees!(rand_freectx, Random),
        entry!(
            rand_instantiate,
            |_: Opaque, strength: c_uint, _: c_int, _: Opaque, _: usize, _: Params| {
                check_strength(strength)
            }
        ),
        entry!(rand_uninstantiate, |_: Opaque| Ok(())),
        entry!(rand_enable_locking, |_: Opaque| Ok(())),
        entry!(rand_generate, |_: Opaque,
                               output: Fill,
                               strength: c_uint,
                               _: c_int,
                               _: Opaque,
                               _: usize| {
            check_strength(strength)?;
            Ok(random(output)?)
        }),
        // The TEE seeds itself, and what a program adds is not passed on.
        entry!(rand_reseed, |_: Opaque,
                             _: c_int,
                             _: Opaque,
                             _: usize,
                             _: Opaque,
                             _: usize| Ok(())),
        // One of OpenSSL's own generators may have this one as its parent.
        entry!(rand_get_seed, |_: Opaque,
                               seed: Loan,
                               bits: c_int,
                               least: usize,
                               most: usize,
                               _: c_int,
                               _: Opaque,
                               _: usize| {
            let len = bits.unsigned_abs().div_ceil(8) as usize;
            let mut bytes = vec![0; len.max(least).min(most)].into_boxed_slice();
            random(&mut bytes)?;
            Ok(seed.lend(bytes))
        }),
        entry!(rand_clear_seed, |_: Opaque, _seed: Repaid| Ok(())),
        entry!(rand_gettable_ctx_params, |_: Opaque, _: Opaque| Ok(
            GETTABLE.params()
        )),
        entry!(rand_get_ctx_params, |_: Opaque, query: Query| describe(
            query
        )),
    ];
    let mut algorithms = Algorithms::default();
    algorithms.add(NAME, "", Functions::new(&[&functions]));
    algorithms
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
