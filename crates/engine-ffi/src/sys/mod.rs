//! The parts of OpenSSL 1.1.1's libcrypto that the engine uses, under their C names.
//!
//! `tests/declarations.rs` checks the submodules against the real headers.

#![allow(
    non_camel_case_types,
    non_upper_case_globals,
    clippy::upper_case_acronyms
)]

mod asymmetric;
mod callbacks;
mod constants;
mod library;
mod pkey;
mod structs;
mod symmetric;

pub use asymmetric::*;
pub use callbacks::*;
pub use constants::*;
pub use library::*;
pub use pkey::*;
pub use structs::*;
pub use symmetric::*;

macro_rules! opaque {
    ($($name:ident)*) => {$(
        #[repr(C)]
        pub struct $name {
            _private: [u8; 0],
        }
    )*};
}

opaque! {
    ASN1_OBJECT ASN1_STRING BIGNUM BN_CTX BN_GENCB CRYPTO_EX_DATA EC_GROUP EC_KEY EC_KEY_METHOD
    EC_POINT ECDSA_SIG ENGINE EVP_CIPHER EVP_CIPHER_CTX EVP_MD EVP_MD_CTX EVP_PKEY
    EVP_PKEY_ASN1_METHOD EVP_PKEY_CTX EVP_PKEY_METHOD PKCS8_PRIV_KEY_INFO RSA RSA_METHOD UI_METHOD
    X509_ALGOR X509_ATTRIBUTE X509_PUBKEY BIO ASN1_PCTX
}

/// A C enum.
pub type point_conversion_form_t = std::ffi::c_uint;
