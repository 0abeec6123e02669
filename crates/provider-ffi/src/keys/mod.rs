//! Asymmetric keys, and stored HMAC keys: where they come from and what is done with them.

mod decoder;
mod encoder;
mod exchange;
mod generator;
mod hmac_key;
mod key;
mod kind;
mod management;
mod rsa_cipher;
mod scheme;
mod signature;
mod store;
mod stored;

use std::ffi::c_int;

use crate::error::Result;
use crate::ffi::{Algorithms, sys};

/// The algorithms of each operation.
pub fn offers() -> Result<Vec<(c_int, Algorithms)>> {
    let (mut management, mut signatures) = (management::algorithms()?, signature::algorithms()?);
    hmac_key::add(&mut management, &mut signatures);
    Ok(vec![
        (sys::OSSL_OP_KEYMGMT, management),
        (sys::OSSL_OP_SIGNATURE, signatures),
        (sys::OSSL_OP_ASYM_CIPHER, rsa_cipher::algorithms()?),
        (sys::OSSL_OP_KEYEXCH, exchange::algorithms()),
        (sys::OSSL_OP_DECODER, decoder::algorithms()),
        (sys::OSSL_OP_ENCODER, encoder::algorithms()),
        (sys::OSSL_OP_STORE, store::algorithms()),
    ])
}
