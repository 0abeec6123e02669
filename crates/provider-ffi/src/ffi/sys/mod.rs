//! libcrypto under its C names: from `openssl-sys`, and from bindgen where that lacks something.

pub use generated::*;
pub use newer::*;
pub use openssl_sys::*;

mod newer;

#[allow(
    non_camel_case_types,
    non_upper_case_globals,
    unused_imports,
    clippy::type_complexity
)]
mod generated {
    mod core;
    mod keys;
    mod library;
    mod operations;
    mod parameters;
    mod symmetric;

    use std::ffi::{c_char, c_int, c_long, c_uchar, c_uint, c_void};

    use openssl_sys::*;

    pub use self::{core::*, keys::*, library::*, operations::*, parameters::*, symmetric::*};
}

/// A provider's own object. OpenSSL's headers give those no type.
pub type Raw = *mut std::ffi::c_void;
