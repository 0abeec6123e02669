//! The OpenSSL 1.1.1 engine `teasel`.
//!
//! Every callback converts its arguments and calls `teasel-frontend` inside `error::guard`.
//! Unless a comment says more, callbacks rely on OpenSSL's contract for them: objects are live,
//! buffers have the stated lengths, and a context is used by one thread at a time.
//!
//! Methods are built once and never freed. The library is never unloaded either, so keys and
//! contexts may outlive the `ENGINE` that made them.

mod api;
mod boundary;
mod cipher;
mod configured;
mod control;
mod digest;
mod error;
mod keys;
mod offer;
mod rand;
mod slot;
mod sys;

use std::ffi::{c_char, c_int, c_ulong};

use teasel_frontend::settings;

use crate::error::{check, guard};
use crate::sys::*;

/// OpenSSL 1.1.1, without the patch letter and status.
const OPENSSL_SERIES: c_ulong = 0x10101;

/// Tells OpenSSL's dynamic loader which version of its interface this engine has.
#[unsafe(no_mangle)]
pub extern "C" fn v_check(loader_version: c_ulong) -> c_ulong {
    if loader_version >= OSSL_DYNAMIC_VERSION {
        OSSL_DYNAMIC_VERSION
    } else {
        0
    }
}

/// Makes `engine` into Teasel's. Any id will do, since OpenSSL may pass a path or none.
///
/// # Safety
/// Only OpenSSL's dynamic loader may call this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bind_engine(
    engine: *mut ENGINE,
    _id: *const c_char,
    loader: *const dynamic_fns,
) -> c_int {
    // SAFETY: the loader passes its own description, in every version of OpenSSL.
    let is_our_libcrypto = unsafe {
        (*loader).static_state == ENGINE_get_static_state()
            && OpenSSL_version_num() >> 12 == OPENSSL_SERIES
    };
    if !is_our_libcrypto {
        // The loader's error queue is out of reach; it reports that binding failed.
        return 0;
    }
    guard(0, || {
        settings::read_environment();
        cipher::add_stored_key_ciphers();
        // SAFETY: `engine` is live, and all that it is given lasts for the life of the process.
        let outcomes = unsafe {
            [
                ENGINE_set_id(engine, c"teasel".as_ptr()),
                ENGINE_set_name(engine, c"Teasel: cryptography and keys in OP-TEE".as_ptr()),
                ENGINE_set_flags(engine, ENGINE_FLAGS_NO_REGISTER_ALL),
                ENGINE_set_init_function(engine, init),
                ENGINE_set_destroy_function(engine, destroy),
                ENGINE_set_ctrl_function(engine, control::ctrl),
                ENGINE_set_cmd_defns(engine, control::definitions()),
                ENGINE_set_digests(engine, digest::select),
                ENGINE_set_ciphers(engine, cipher::select),
                ENGINE_set_RAND(engine, offer::generator()),
                ENGINE_set_RSA(engine, keys::rsa::method()),
                ENGINE_set_EC(engine, keys::ec::method()),
                ENGINE_set_pkey_meths(engine, keys::evp::select),
                ENGINE_set_pkey_asn1_meths(engine, keys::asn1::select),
                ENGINE_set_load_privkey_function(engine, keys::load_private),
                ENGINE_set_load_pubkey_function(engine, keys::load_public),
            ]
        };
        outcomes.into_iter().try_for_each(check)?;
        Ok(1)
    })
}

extern "C" fn init(_: *mut ENGINE) -> c_int {
    guard(1, || {
        settings::connect_early();
        Ok(1)
    })
}

extern "C" fn destroy(_: *mut ENGINE) -> c_int {
    guard(1, || {
        control::unregister_all_buffers();
        settings::close_sessions();
        Ok(1)
    })
}
