//! Written by `cargo xtask bindings` from `bindings.txt`. Do not edit.

use super::*;

pub const OSSL_FUNC_DIGEST_NEWCTX: i32 = 1;
pub const OSSL_FUNC_DIGEST_INIT: i32 = 2;
pub const OSSL_FUNC_DIGEST_UPDATE: i32 = 3;
pub const OSSL_FUNC_DIGEST_FINAL: i32 = 4;
pub const OSSL_FUNC_DIGEST_FREECTX: i32 = 6;
pub const OSSL_FUNC_DIGEST_DUPCTX: i32 = 7;
pub const OSSL_FUNC_DIGEST_GET_PARAMS: i32 = 8;
pub const OSSL_FUNC_DIGEST_GETTABLE_PARAMS: i32 = 11;
pub const OSSL_FUNC_CIPHER_NEWCTX: i32 = 1;
pub const OSSL_FUNC_CIPHER_ENCRYPT_INIT: i32 = 2;
pub const OSSL_FUNC_CIPHER_DECRYPT_INIT: i32 = 3;
pub const OSSL_FUNC_CIPHER_UPDATE: i32 = 4;
pub const OSSL_FUNC_CIPHER_FINAL: i32 = 5;
pub const OSSL_FUNC_CIPHER_CIPHER: i32 = 6;
pub const OSSL_FUNC_CIPHER_FREECTX: i32 = 7;
pub const OSSL_FUNC_CIPHER_DUPCTX: i32 = 8;
pub const OSSL_FUNC_CIPHER_GET_PARAMS: i32 = 9;
pub const OSSL_FUNC_CIPHER_GET_CTX_PARAMS: i32 = 10;
pub const OSSL_FUNC_CIPHER_SET_CTX_PARAMS: i32 = 11;
pub const OSSL_FUNC_CIPHER_GETTABLE_PARAMS: i32 = 12;
pub const OSSL_FUNC_CIPHER_GETTABLE_CTX_PARAMS: i32 = 13;
pub const OSSL_FUNC_CIPHER_SETTABLE_CTX_PARAMS: i32 = 14;
pub const OSSL_FUNC_MAC_NEWCTX: i32 = 1;
pub const OSSL_FUNC_MAC_DUPCTX: i32 = 2;
pub const OSSL_FUNC_MAC_FREECTX: i32 = 3;
pub const OSSL_FUNC_MAC_INIT: i32 = 4;
pub const OSSL_FUNC_MAC_UPDATE: i32 = 5;
pub const OSSL_FUNC_MAC_FINAL: i32 = 6;
pub const OSSL_FUNC_MAC_GET_CTX_PARAMS: i32 = 8;
pub const OSSL_FUNC_MAC_SET_CTX_PARAMS: i32 = 9;
pub const OSSL_FUNC_MAC_GETTABLE_CTX_PARAMS: i32 = 11;
pub const OSSL_FUNC_MAC_SETTABLE_CTX_PARAMS: i32 = 12;
pub const OSSL_FUNC_RAND_NEWCTX: i32 = 1;
pub const OSSL_FUNC_RAND_FREECTX: i32 = 2;
pub const OSSL_FUNC_RAND_INSTANTIATE: i32 = 3;
pub const OSSL_FUNC_RAND_UNINSTANTIATE: i32 = 4;
pub const OSSL_FUNC_RAND_GENERATE: i32 = 5;
pub const OSSL_FUNC_RAND_RESEED: i32 = 6;
pub const OSSL_FUNC_RAND_ENABLE_LOCKING: i32 = 8;
pub const OSSL_FUNC_RAND_GETTABLE_CTX_PARAMS: i32 = 12;
pub const OSSL_FUNC_RAND_GET_CTX_PARAMS: i32 = 15;
pub const OSSL_FUNC_RAND_GET_SEED: i32 = 18;
pub const OSSL_FUNC_RAND_CLEAR_SEED: i32 = 19;
pub type OSSL_FUNC_digest_newctx_fn =
    Option<unsafe extern "C" fn(provctx: *mut c_void) -> *mut c_void>;
pub type OSSL_FUNC_digest_init_fn =
    Option<unsafe extern "C" fn(dctx: *mut c_void, params: *const OSSL_PARAM) -> c_int>;
pub type OSSL_FUNC_digest_update_fn =
    Option<unsafe extern "C" fn(dctx: *mut c_void, in_: *const c_uchar, inl: usize) -> c_int>;
pub type OSSL_FUNC_digest_final_fn = Option<
    unsafe extern "C" fn(
        dctx: *mut c_void,
        out: *mut c_uchar,
        outl: *mut usize,
        outsz: usize,
    ) -> c_int,
>;
pub type OSSL_FUNC_digest_freectx_fn = Option<unsafe extern "C" fn(dctx: *mut c_void)>;
pub type OSSL_FUNC_digest_dupctx_fn =
    Option<unsafe extern "C" fn(dctx: *mut c_void) -> *mut c_void>;
pub type OSSL_FUNC_digest_get_params_fn =
    Option<unsafe extern "C" fn(params: *mut OSSL_PARAM) -> c_int>;
pub type OSSL_FUNC_digest_gettable_params_fn =
    Option<unsafe extern "C" fn(provctx: *mut c_void) -> *const OSSL_PARAM>;
pub type OSSL_FUNC_cipher_newctx_fn =
    Option<unsafe extern "C" fn(provctx: *mut c_void) -> *mut c_void>;
pub type OSSL_FUNC_cipher_encrypt_init_fn = Option<
    unsafe extern "C" fn(
        cctx: *mut c_void,
        key: *const c_uchar,
        keylen: usize,
        iv: *const c_uchar,
        ivlen: usize,
        params: *const OSSL_PARAM,
    ) -> c_int,
>;
pub type OSSL_FUNC_cipher_decrypt_init_fn = Option<
    unsafe extern "C" fn(
        cctx: *mut c_void,
        key: *const c_uchar,
        keylen: usize,
        iv: *const c_uchar,
        ivlen: usize,
        params: *const OSSL_PARAM,
    ) -> c_int,
>;
pub type OSSL_FUNC_cipher_update_fn = Option<
    unsafe extern "C" fn(
        cctx: *mut c_void,
        out: *mut c_uchar,
        outl: *mut usize,
        outsize: usize,
        in_: *const c_uchar,
        inl: usize,
    ) -> c_int,
>;
pub type OSSL_FUNC_cipher_final_fn = Option<
    unsafe extern "C" fn(
        cctx: *mut c_void,
        out: *mut c_uchar,
        outl: *mut usize,
        outsize: usize,
    ) -> c_int,
>;
pub type OSSL_FUNC_cipher_cipher_fn = Option<
    unsafe extern "C" fn(
        cctx: *mut c_void,
        out: *mut c_uchar,
        outl: *mut usize,
        outsize: usize,
        in_: *const c_uchar,
        inl: usize,
    ) -> c_int,
>;
pub type OSSL_FUNC_cipher_freectx_fn = Option<unsafe extern "C" fn(cctx: *mut c_void)>;
pub type OSSL_FUNC_cipher_dupctx_fn =
    Option<unsafe extern "C" fn(cctx: *mut c_void) -> *mut c_void>;
pub type OSSL_FUNC_cipher_get_params_fn =
    Option<unsafe extern "C" fn(params: *mut OSSL_PARAM) -> c_int>;
pub type OSSL_FUNC_cipher_get_ctx_params_fn =
    Option<unsafe extern "C" fn(cctx: *mut c_void, params: *mut OSSL_PARAM) -> c_int>;
pub type OSSL_FUNC_cipher_set_ctx_params_fn =
    Option<unsafe extern "C" fn(cctx: *mut c_void, params: *const OSSL_PARAM) -> c_int>;
pub type OSSL_FUNC_cipher_gettable_params_fn =
    Option<unsafe extern "C" fn(provctx: *mut c_void) -> *const OSSL_PARAM>;
pub type OSSL_FUNC_cipher_settable_ctx_params_fn =
    Option<unsafe extern "C" fn(cctx: *mut c_void, provctx: *mut c_void) -> *const OSSL_PARAM>;
pub type OSSL_FUNC_cipher_gettable_ctx_params_fn =
    Option<unsafe extern "C" fn(cctx: *mut c_void, provctx: *mut c_void) -> *const OSSL_PARAM>;
pub type OSSL_FUNC_mac_newctx_fn =
    Option<unsafe extern "C" fn(provctx: *mut c_void) -> *mut c_void>;
pub type OSSL_FUNC_mac_dupctx_fn = Option<unsafe extern "C" fn(src: *mut c_void) -> *mut c_void>;
pub type OSSL_FUNC_mac_freectx_fn = Option<unsafe extern "C" fn(mctx: *mut c_void)>;
pub type OSSL_FUNC_mac_init_fn = Option<
    unsafe extern "C" fn(
        mctx: *mut c_void,
        key: *const c_uchar,
        keylen: usize,
        params: *const OSSL_PARAM,
    ) -> c_int,
>;
pub type OSSL_FUNC_mac_update_fn =
    Option<unsafe extern "C" fn(mctx: *mut c_void, in_: *const c_uchar, inl: usize) -> c_int>;
pub type OSSL_FUNC_mac_final_fn = Option<
    unsafe extern "C" fn(
        mctx: *mut c_void,
        out: *mut c_uchar,
        outl: *mut usize,
        outsize: usize,
    ) -> c_int,
>;
pub type OSSL_FUNC_mac_gettable_ctx_params_fn =
    Option<unsafe extern "C" fn(mctx: *mut c_void, provctx: *mut c_void) -> *const OSSL_PARAM>;
pub type OSSL_FUNC_mac_settable_ctx_params_fn =
    Option<unsafe extern "C" fn(mctx: *mut c_void, provctx: *mut c_void) -> *const OSSL_PARAM>;
pub type OSSL_FUNC_mac_get_ctx_params_fn =
    Option<unsafe extern "C" fn(mctx: *mut c_void, params: *mut OSSL_PARAM) -> c_int>;
pub type OSSL_FUNC_mac_set_ctx_params_fn =
    Option<unsafe extern "C" fn(mctx: *mut c_void, params: *const OSSL_PARAM) -> c_int>;
pub type OSSL_FUNC_rand_newctx_fn = Option<
    unsafe extern "C" fn(
        provctx: *mut c_void,
        parent: *mut c_void,
        parent_calls: *const OSSL_DISPATCH,
    ) -> *mut c_void,
>;
pub type OSSL_FUNC_rand_freectx_fn = Option<unsafe extern "C" fn(vctx: *mut c_void)>;
pub type OSSL_FUNC_rand_instantiate_fn = Option<
    unsafe extern "C" fn(
        vdrbg: *mut c_void,
        strength: c_uint,
        prediction_resistance: c_int,
        pstr: *const c_uchar,
        pstr_len: usize,
        params: *const OSSL_PARAM,
    ) -> c_int,
>;
pub type OSSL_FUNC_rand_uninstantiate_fn =
    Option<unsafe extern "C" fn(vdrbg: *mut c_void) -> c_int>;
pub type OSSL_FUNC_rand_generate_fn = Option<
    unsafe extern "C" fn(
        vctx: *mut c_void,
        out: *mut c_uchar,
        outlen: usize,
        strength: c_uint,
        prediction_resistance: c_int,
        addin: *const c_uchar,
        addin_len: usize,
    ) -> c_int,
>;
pub type OSSL_FUNC_rand_reseed_fn = Option<
    unsafe extern "C" fn(
        vctx: *mut c_void,
        prediction_resistance: c_int,
        ent: *const c_uchar,
        ent_len: usize,
        addin: *const c_uchar,
        addin_len: usize,
    ) -> c_int,
>;
pub type OSSL_FUNC_rand_enable_locking_fn =
    Option<unsafe extern "C" fn(vctx: *mut c_void) -> c_int>;
pub type OSSL_FUNC_rand_gettable_ctx_params_fn =
    Option<unsafe extern "C" fn(vctx: *mut c_void, provctx: *mut c_void) -> *const OSSL_PARAM>;
pub type OSSL_FUNC_rand_get_ctx_params_fn =
    Option<unsafe extern "C" fn(vctx: *mut c_void, params: *mut OSSL_PARAM) -> c_int>;
pub type OSSL_FUNC_rand_get_seed_fn = Option<
    unsafe extern "C" fn(
        vctx: *mut c_void,
        buffer: *mut *mut c_uchar,
        entropy: c_int,
        min_len: usize,
        max_len: usize,
        prediction_resistance: c_int,
        adin: *const c_uchar,
        adin_len: usize,
    ) -> usize,
>;
pub type OSSL_FUNC_rand_clear_seed_fn =
    Option<unsafe extern "C" fn(vctx: *mut c_void, buffer: *mut c_uchar, b_len: usize)>;
