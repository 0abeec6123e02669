//! The places in OpenSSL's dispatch tables, each with its number and function type.
//!
//! One declaration serves for the functions that we offer and for those that we call.

#![expect(non_camel_case_types, reason = "the names are OpenSSL's")]

use std::ffi::{c_char, c_int, c_uint};

use super::sys::*;

/// A place in a dispatch table.
pub trait Slot {
    /// The operation whose tables have it; 0 for the core's and the provider's own.
    const OPERATION: c_int;
    /// `OSSL_FUNC_<NAME>`
    const ID: c_int;
    /// `OSSL_FUNC_<name>_fn`, always a function pointer.
    type Function: Copy;
    /// What that function returns.
    type Returns;
}

macro_rules! slots {
    ($($operation:tt { $($id:literal $name:ident($($type:ty),*) -> $returns:ty;)* })*) => {
        $($(
            pub struct $name;

            impl Slot for $name {
                const OPERATION: c_int = $operation;
                const ID: c_int = $id;
                type Function = unsafe extern "C" fn($($type),*) -> $returns;
                type Returns = $returns;
            }
        )*)*

        #[cfg(test)]
        pub(super) const SLOTS: &[(c_int, super::header_check::Prototype)] =
            &[$($(($id, (stringify!($name), &[$(stringify!($type)),*], stringify!($returns))),)*)*];
    };
}

slots! {
    0 {
        2 core_get_params(Raw, *mut Param) -> c_int;
        4 core_get_libctx(Raw) -> Raw;
        30 CRYPTO_secure_allocated(Raw) -> c_int;
        42 BIO_read_ex(Raw, *mut u8, usize, *mut usize) -> c_int;
        43 BIO_write_ex(Raw, *const u8, usize, *mut usize) -> c_int;
        49 BIO_gets(Raw, *mut u8, c_int) -> c_int;
        1024 provider_teardown(Raw) -> ();
        1025 provider_gettable_params(Raw) -> *const Param;
        1026 provider_get_params(Raw, *mut Param) -> c_int;
        1027 provider_query_operation(Raw, c_int, *mut c_int) -> *const Algorithm;
        1030 provider_get_capabilities(Raw, *const c_char, RawCallback, Raw) -> c_int;
    }
    OSSL_OP_DIGEST {
        1 digest_newctx(Raw) -> Raw;
        2 digest_init(Raw, *const Param) -> c_int;
        3 digest_update(Raw, *const u8, usize) -> c_int;
        4 digest_final(Raw, *mut u8, *mut usize, usize) -> c_int;
        6 digest_freectx(Raw) -> ();
        7 digest_dupctx(Raw) -> Raw;
        8 digest_get_params(*mut Param) -> c_int;
        11 digest_gettable_params(Raw) -> *const Param;
    }
    OSSL_OP_CIPHER {
        1 cipher_newctx(Raw) -> Raw;
        2 cipher_encrypt_init(Raw, *const u8, usize, *const u8, usize, *const Param) -> c_int;
        3 cipher_decrypt_init(Raw, *const u8, usize, *const u8, usize, *const Param) -> c_int;
        4 cipher_update(Raw, *mut u8, *mut usize, usize, *const u8, usize) -> c_int;
        5 cipher_final(Raw, *mut u8, *mut usize, usize) -> c_int;
        6 cipher_cipher(Raw, *mut u8, *mut usize, usize, *const u8, usize) -> c_int;
        7 cipher_freectx(Raw) -> ();
        8 cipher_dupctx(Raw) -> Raw;
        9 cipher_get_params(*mut Param) -> c_int;
        10 cipher_get_ctx_params(Raw, *mut Param) -> c_int;
        11 cipher_set_ctx_params(Raw, *const Param) -> c_int;
        12 cipher_gettable_params(Raw) -> *const Param;
        13 cipher_gettable_ctx_params(Raw, Raw) -> *const Param;
        14 cipher_settable_ctx_params(Raw, Raw) -> *const Param;
    }
    OSSL_OP_MAC {
        1 mac_newctx(Raw) -> Raw;
        2 mac_dupctx(Raw) -> Raw;
        3 mac_freectx(Raw) -> ();
        4 mac_init(Raw, *const u8, usize, *const Param) -> c_int;
        5 mac_update(Raw, *const u8, usize) -> c_int;
        6 mac_final(Raw, *mut u8, *mut usize, usize) -> c_int;
        8 mac_get_ctx_params(Raw, *mut Param) -> c_int;
        9 mac_set_ctx_params(Raw, *const Param) -> c_int;
        11 mac_gettable_ctx_params(Raw, Raw) -> *const Param;
        12 mac_settable_ctx_params(Raw, Raw) -> *const Param;
    }
    OSSL_OP_RAND {
        1 rand_newctx(Raw, Raw, Raw) -> Raw;
        2 rand_freectx(Raw) -> ();
        3 rand_instantiate(Raw, c_uint, c_int, Raw, usize, *const Param) -> c_int;
        4 rand_uninstantiate(Raw) -> c_int;
        5 rand_generate(Raw, *mut u8, usize, c_uint, c_int, Raw, usize) -> c_int;
        6 rand_reseed(Raw, c_int, Raw, usize, Raw, usize) -> c_int;
        8 rand_enable_locking(Raw) -> c_int;
        12 rand_gettable_ctx_params(Raw, Raw) -> *const Param;
        15 rand_get_ctx_params(Raw, *mut Param) -> c_int;
        18 rand_get_seed(Raw, *mut *mut u8, c_int, usize, usize, c_int, Raw, usize) -> usize;
        19 rand_clear_seed(Raw, *mut u8, usize) -> ();
    }
    OSSL_OP_KEYMGMT {
        1 keymgmt_new(Raw) -> Raw;
        2 keymgmt_gen_init(Raw, c_int, *const Param) -> Raw;
        3 keymgmt_gen_set_template(Raw, Raw) -> c_int;
        4 keymgmt_gen_set_params(Raw, *const Param) -> c_int;
        5 keymgmt_gen_settable_params(Raw, Raw) -> *const Param;
        6 keymgmt_gen(Raw, RawCallback, Raw) -> Raw;
        7 keymgmt_gen_cleanup(Raw) -> ();
        8 keymgmt_load(*const u8, usize) -> Raw;
        10 keymgmt_free(Raw) -> ();
        11 keymgmt_get_params(Raw, *mut Param) -> c_int;
        12 keymgmt_gettable_params(Raw) -> *const Param;
        13 keymgmt_set_params(Raw, *const Param) -> c_int;
        14 keymgmt_settable_params(Raw) -> *const Param;
        20 keymgmt_query_operation_name(c_int) -> *const c_char;
        21 keymgmt_has(Raw, c_int) -> c_int;
        22 keymgmt_validate(Raw, c_int, c_int) -> c_int;
        23 keymgmt_match(Raw, Raw, c_int) -> c_int;
        40 keymgmt_import(Raw, c_int, *const Param) -> c_int;
        41 keymgmt_import_types(c_int) -> *const Param;
        42 keymgmt_export(Raw, c_int, RawCallback, Raw) -> c_int;
        43 keymgmt_export_types(c_int) -> *const Param;
        44 keymgmt_dup(Raw, c_int) -> Raw;
    }
    OSSL_OP_KEYEXCH {
        1 keyexch_newctx(Raw) -> Raw;
        2 keyexch_init(Raw, Raw, *const Param) -> c_int;
        3 keyexch_derive(Raw, *mut u8, *mut usize, usize) -> c_int;
        4 keyexch_set_peer(Raw, Raw) -> c_int;
        5 keyexch_freectx(Raw) -> ();
        6 keyexch_dupctx(Raw) -> Raw;
        7 keyexch_set_ctx_params(Raw, *const Param) -> c_int;
        8 keyexch_settable_ctx_params(Raw, Raw) -> *const Param;
        9 keyexch_get_ctx_params(Raw, *mut Param) -> c_int;
        10 keyexch_gettable_ctx_params(Raw, Raw) -> *const Param;
    }
    OSSL_OP_SIGNATURE {
        1 signature_newctx(Raw, *const c_char) -> Raw;
        2 signature_sign_init(Raw, Raw, *const Param) -> c_int;
        3 signature_sign(Raw, *mut u8, *mut usize, usize, *const u8, usize) -> c_int;
        4 signature_verify_init(Raw, Raw, *const Param) -> c_int;
        5 signature_verify(Raw, *const u8, usize, *const u8, usize) -> c_int;
        6 signature_verify_recover_init(Raw, Raw, *const Param) -> c_int;
        7 signature_verify_recover(Raw, *mut u8, *mut usize, usize, *const u8, usize) -> c_int;
        8 signature_digest_sign_init(Raw, *const c_char, Raw, *const Param) -> c_int;
        9 signature_digest_sign_update(Raw, *const u8, usize) -> c_int;
        10 signature_digest_sign_final(Raw, *mut u8, *mut usize, usize) -> c_int;
        11 signature_digest_sign(Raw, *mut u8, *mut usize, usize, *const u8, usize) -> c_int;
        12 signature_digest_verify_init(Raw, *const c_char, Raw, *const Param) -> c_int;
        13 signature_digest_verify_update(Raw, *const u8, usize) -> c_int;
        14 signature_digest_verify_final(Raw, *const u8, usize) -> c_int;
        15 signature_digest_verify(Raw, *const u8, usize, *const u8, usize) -> c_int;
        16 signature_freectx(Raw) -> ();
        17 signature_dupctx(Raw) -> Raw;
        18 signature_get_ctx_params(Raw, *mut Param) -> c_int;
        19 signature_gettable_ctx_params(Raw, Raw) -> *const Param;
        20 signature_set_ctx_params(Raw, *const Param) -> c_int;
        21 signature_settable_ctx_params(Raw, Raw) -> *const Param;
    }
    OSSL_OP_ASYM_CIPHER {
        1 asym_cipher_newctx(Raw) -> Raw;
        2 asym_cipher_encrypt_init(Raw, Raw, *const Param) -> c_int;
        3 asym_cipher_encrypt(Raw, *mut u8, *mut usize, usize, *const u8, usize) -> c_int;
        4 asym_cipher_decrypt_init(Raw, Raw, *const Param) -> c_int;
        5 asym_cipher_decrypt(Raw, *mut u8, *mut usize, usize, *const u8, usize) -> c_int;
        6 asym_cipher_freectx(Raw) -> ();
        7 asym_cipher_dupctx(Raw) -> Raw;
        8 asym_cipher_get_ctx_params(Raw, *mut Param) -> c_int;
        9 asym_cipher_gettable_ctx_params(Raw, Raw) -> *const Param;
        10 asym_cipher_set_ctx_params(Raw, *const Param) -> c_int;
        11 asym_cipher_settable_ctx_params(Raw, Raw) -> *const Param;
    }
    OSSL_OP_ENCODER {
        1 encoder_newctx(Raw) -> Raw;
        2 encoder_freectx(Raw) -> ();
        5 encoder_set_ctx_params(Raw, *const Param) -> c_int;
        6 encoder_settable_ctx_params(Raw) -> *const Param;
        10 encoder_does_selection(Raw, c_int) -> c_int;
        11 encoder_encode(Raw, Raw, Raw, *const Param, c_int, Raw, Raw) -> c_int;
    }
    OSSL_OP_DECODER {
        1 decoder_newctx(Raw) -> Raw;
        2 decoder_freectx(Raw) -> ();
        10 decoder_does_selection(Raw, c_int) -> c_int;
        11 decoder_decode(Raw, Raw, c_int, RawCallback, Raw, Raw, Raw) -> c_int;
        20 decoder_export_object(Raw, Raw, usize, RawCallback, Raw) -> c_int;
    }
    OSSL_OP_STORE {
        1 store_open(Raw, *const c_char) -> Raw;
        3 store_settable_ctx_params(Raw) -> *const Param;
        4 store_set_ctx_params(Raw, *const Param) -> c_int;
        5 store_load(Raw, RawCallback, Raw, Raw, Raw) -> c_int;
        6 store_eof(Raw) -> c_int;
        7 store_close(Raw) -> c_int;
    }
}
