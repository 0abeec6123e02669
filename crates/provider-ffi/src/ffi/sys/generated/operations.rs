//! Written by `cargo xtask bindings` from `bindings.txt`. Do not edit.

use super::*;

pub const OSSL_FUNC_SIGNATURE_NEWCTX: i32 = 1;
pub const OSSL_FUNC_SIGNATURE_SIGN_INIT: i32 = 2;
pub const OSSL_FUNC_SIGNATURE_SIGN: i32 = 3;
pub const OSSL_FUNC_SIGNATURE_VERIFY_INIT: i32 = 4;
pub const OSSL_FUNC_SIGNATURE_VERIFY: i32 = 5;
pub const OSSL_FUNC_SIGNATURE_VERIFY_RECOVER_INIT: i32 = 6;
pub const OSSL_FUNC_SIGNATURE_VERIFY_RECOVER: i32 = 7;
pub const OSSL_FUNC_SIGNATURE_DIGEST_SIGN_INIT: i32 = 8;
pub const OSSL_FUNC_SIGNATURE_DIGEST_SIGN_UPDATE: i32 = 9;
pub const OSSL_FUNC_SIGNATURE_DIGEST_SIGN_FINAL: i32 = 10;
pub const OSSL_FUNC_SIGNATURE_DIGEST_SIGN: i32 = 11;
pub const OSSL_FUNC_SIGNATURE_DIGEST_VERIFY_INIT: i32 = 12;
pub const OSSL_FUNC_SIGNATURE_DIGEST_VERIFY_UPDATE: i32 = 13;
pub const OSSL_FUNC_SIGNATURE_DIGEST_VERIFY_FINAL: i32 = 14;
pub const OSSL_FUNC_SIGNATURE_DIGEST_VERIFY: i32 = 15;
pub const OSSL_FUNC_SIGNATURE_FREECTX: i32 = 16;
pub const OSSL_FUNC_SIGNATURE_DUPCTX: i32 = 17;
pub const OSSL_FUNC_SIGNATURE_GET_CTX_PARAMS: i32 = 18;
pub const OSSL_FUNC_SIGNATURE_GETTABLE_CTX_PARAMS: i32 = 19;
pub const OSSL_FUNC_SIGNATURE_SET_CTX_PARAMS: i32 = 20;
pub const OSSL_FUNC_SIGNATURE_SETTABLE_CTX_PARAMS: i32 = 21;
pub const OSSL_FUNC_ASYM_CIPHER_NEWCTX: i32 = 1;
pub const OSSL_FUNC_ASYM_CIPHER_ENCRYPT_INIT: i32 = 2;
pub const OSSL_FUNC_ASYM_CIPHER_ENCRYPT: i32 = 3;
pub const OSSL_FUNC_ASYM_CIPHER_DECRYPT_INIT: i32 = 4;
pub const OSSL_FUNC_ASYM_CIPHER_DECRYPT: i32 = 5;
pub const OSSL_FUNC_ASYM_CIPHER_FREECTX: i32 = 6;
pub const OSSL_FUNC_ASYM_CIPHER_DUPCTX: i32 = 7;
pub const OSSL_FUNC_ASYM_CIPHER_GET_CTX_PARAMS: i32 = 8;
pub const OSSL_FUNC_ASYM_CIPHER_GETTABLE_CTX_PARAMS: i32 = 9;
pub const OSSL_FUNC_ASYM_CIPHER_SET_CTX_PARAMS: i32 = 10;
pub const OSSL_FUNC_ASYM_CIPHER_SETTABLE_CTX_PARAMS: i32 = 11;
pub const OSSL_FUNC_KEM_NEWCTX: i32 = 1;
pub const OSSL_FUNC_KEM_ENCAPSULATE_INIT: i32 = 2;
pub const OSSL_FUNC_KEM_ENCAPSULATE: i32 = 3;
pub const OSSL_FUNC_KEM_DECAPSULATE_INIT: i32 = 4;
pub const OSSL_FUNC_KEM_DECAPSULATE: i32 = 5;
pub const OSSL_FUNC_KEM_FREECTX: i32 = 6;
pub const OSSL_FUNC_KEM_SET_CTX_PARAMS: i32 = 10;
pub const OSSL_FUNC_KEM_SETTABLE_CTX_PARAMS: i32 = 11;
pub type OSSL_FUNC_signature_newctx_fn =
    Option<unsafe extern "C" fn(provctx: *mut c_void, propq: *const c_char) -> *mut c_void>;
pub type OSSL_FUNC_signature_sign_init_fn = Option<
    unsafe extern "C" fn(
        ctx: *mut c_void,
        provkey: *mut c_void,
        params: *const OSSL_PARAM,
    ) -> c_int,
>;
pub type OSSL_FUNC_signature_sign_fn = Option<
    unsafe extern "C" fn(
        ctx: *mut c_void,
        sig: *mut c_uchar,
        siglen: *mut usize,
        sigsize: usize,
        tbs: *const c_uchar,
        tbslen: usize,
    ) -> c_int,
>;
pub type OSSL_FUNC_signature_verify_init_fn = Option<
    unsafe extern "C" fn(
        ctx: *mut c_void,
        provkey: *mut c_void,
        params: *const OSSL_PARAM,
    ) -> c_int,
>;
pub type OSSL_FUNC_signature_verify_fn = Option<
    unsafe extern "C" fn(
        ctx: *mut c_void,
        sig: *const c_uchar,
        siglen: usize,
        tbs: *const c_uchar,
        tbslen: usize,
    ) -> c_int,
>;
pub type OSSL_FUNC_signature_verify_recover_init_fn = Option<
    unsafe extern "C" fn(
        ctx: *mut c_void,
        provkey: *mut c_void,
        params: *const OSSL_PARAM,
    ) -> c_int,
>;
pub type OSSL_FUNC_signature_verify_recover_fn = Option<
    unsafe extern "C" fn(
        ctx: *mut c_void,
        rout: *mut c_uchar,
        routlen: *mut usize,
        routsize: usize,
        sig: *const c_uchar,
        siglen: usize,
    ) -> c_int,
>;
pub type OSSL_FUNC_signature_digest_sign_init_fn = Option<
    unsafe extern "C" fn(
        ctx: *mut c_void,
        mdname: *const c_char,
        provkey: *mut c_void,
        params: *const OSSL_PARAM,
    ) -> c_int,
>;
pub type OSSL_FUNC_signature_digest_sign_update_fn =
    Option<unsafe extern "C" fn(ctx: *mut c_void, data: *const c_uchar, datalen: usize) -> c_int>;
pub type OSSL_FUNC_signature_digest_sign_final_fn = Option<
    unsafe extern "C" fn(
        ctx: *mut c_void,
        sig: *mut c_uchar,
        siglen: *mut usize,
        sigsize: usize,
    ) -> c_int,
>;
pub type OSSL_FUNC_signature_digest_sign_fn = Option<
    unsafe extern "C" fn(
        ctx: *mut c_void,
        sigret: *mut c_uchar,
        siglen: *mut usize,
        sigsize: usize,
        tbs: *const c_uchar,
        tbslen: usize,
    ) -> c_int,
>;
pub type OSSL_FUNC_signature_digest_verify_init_fn = Option<
    unsafe extern "C" fn(
        ctx: *mut c_void,
        mdname: *const c_char,
        provkey: *mut c_void,
        params: *const OSSL_PARAM,
    ) -> c_int,
>;
pub type OSSL_FUNC_signature_digest_verify_update_fn =
    Option<unsafe extern "C" fn(ctx: *mut c_void, data: *const c_uchar, datalen: usize) -> c_int>;
pub type OSSL_FUNC_signature_digest_verify_final_fn =
    Option<unsafe extern "C" fn(ctx: *mut c_void, sig: *const c_uchar, siglen: usize) -> c_int>;
pub type OSSL_FUNC_signature_digest_verify_fn = Option<
    unsafe extern "C" fn(
        ctx: *mut c_void,
        sig: *const c_uchar,
        siglen: usize,
        tbs: *const c_uchar,
        tbslen: usize,
    ) -> c_int,
>;
pub type OSSL_FUNC_signature_freectx_fn = Option<unsafe extern "C" fn(ctx: *mut c_void)>;
pub type OSSL_FUNC_signature_dupctx_fn =
    Option<unsafe extern "C" fn(ctx: *mut c_void) -> *mut c_void>;
pub type OSSL_FUNC_signature_get_ctx_params_fn =
    Option<unsafe extern "C" fn(ctx: *mut c_void, params: *mut OSSL_PARAM) -> c_int>;
pub type OSSL_FUNC_signature_gettable_ctx_params_fn =
    Option<unsafe extern "C" fn(ctx: *mut c_void, provctx: *mut c_void) -> *const OSSL_PARAM>;
pub type OSSL_FUNC_signature_set_ctx_params_fn =
    Option<unsafe extern "C" fn(ctx: *mut c_void, params: *const OSSL_PARAM) -> c_int>;
pub type OSSL_FUNC_signature_settable_ctx_params_fn =
    Option<unsafe extern "C" fn(ctx: *mut c_void, provctx: *mut c_void) -> *const OSSL_PARAM>;
pub type OSSL_FUNC_asym_cipher_newctx_fn =
    Option<unsafe extern "C" fn(provctx: *mut c_void) -> *mut c_void>;
pub type OSSL_FUNC_asym_cipher_encrypt_init_fn = Option<
    unsafe extern "C" fn(
        ctx: *mut c_void,
        provkey: *mut c_void,
        params: *const OSSL_PARAM,
    ) -> c_int,
>;
pub type OSSL_FUNC_asym_cipher_encrypt_fn = Option<
    unsafe extern "C" fn(
        ctx: *mut c_void,
        out: *mut c_uchar,
        outlen: *mut usize,
        outsize: usize,
        in_: *const c_uchar,
        inlen: usize,
    ) -> c_int,
>;
pub type OSSL_FUNC_asym_cipher_decrypt_init_fn = Option<
    unsafe extern "C" fn(
        ctx: *mut c_void,
        provkey: *mut c_void,
        params: *const OSSL_PARAM,
    ) -> c_int,
>;
pub type OSSL_FUNC_asym_cipher_decrypt_fn = Option<
    unsafe extern "C" fn(
        ctx: *mut c_void,
        out: *mut c_uchar,
        outlen: *mut usize,
        outsize: usize,
        in_: *const c_uchar,
        inlen: usize,
    ) -> c_int,
>;
pub type OSSL_FUNC_asym_cipher_freectx_fn = Option<unsafe extern "C" fn(ctx: *mut c_void)>;
pub type OSSL_FUNC_asym_cipher_dupctx_fn =
    Option<unsafe extern "C" fn(ctx: *mut c_void) -> *mut c_void>;
pub type OSSL_FUNC_asym_cipher_get_ctx_params_fn =
    Option<unsafe extern "C" fn(ctx: *mut c_void, params: *mut OSSL_PARAM) -> c_int>;
pub type OSSL_FUNC_asym_cipher_gettable_ctx_params_fn =
    Option<unsafe extern "C" fn(ctx: *mut c_void, provctx: *mut c_void) -> *const OSSL_PARAM>;
pub type OSSL_FUNC_asym_cipher_set_ctx_params_fn =
    Option<unsafe extern "C" fn(ctx: *mut c_void, params: *const OSSL_PARAM) -> c_int>;
pub type OSSL_FUNC_asym_cipher_settable_ctx_params_fn =
    Option<unsafe extern "C" fn(ctx: *mut c_void, provctx: *mut c_void) -> *const OSSL_PARAM>;
pub type OSSL_FUNC_kem_newctx_fn =
    Option<unsafe extern "C" fn(provctx: *mut c_void) -> *mut c_void>;
pub type OSSL_FUNC_kem_encapsulate_init_fn = Option<
    unsafe extern "C" fn(
        ctx: *mut c_void,
        provkey: *mut c_void,
        params: *const OSSL_PARAM,
    ) -> c_int,
>;
pub type OSSL_FUNC_kem_encapsulate_fn = Option<
    unsafe extern "C" fn(
        ctx: *mut c_void,
        out: *mut c_uchar,
        outlen: *mut usize,
        secret: *mut c_uchar,
        secretlen: *mut usize,
    ) -> c_int,
>;
pub type OSSL_FUNC_kem_decapsulate_init_fn = Option<
    unsafe extern "C" fn(
        ctx: *mut c_void,
        provkey: *mut c_void,
        params: *const OSSL_PARAM,
    ) -> c_int,
>;
pub type OSSL_FUNC_kem_decapsulate_fn = Option<
    unsafe extern "C" fn(
        ctx: *mut c_void,
        out: *mut c_uchar,
        outlen: *mut usize,
        in_: *const c_uchar,
        inlen: usize,
    ) -> c_int,
>;
pub type OSSL_FUNC_kem_freectx_fn = Option<unsafe extern "C" fn(ctx: *mut c_void)>;
pub type OSSL_FUNC_kem_set_ctx_params_fn =
    Option<unsafe extern "C" fn(ctx: *mut c_void, params: *const OSSL_PARAM) -> c_int>;
pub type OSSL_FUNC_kem_settable_ctx_params_fn =
    Option<unsafe extern "C" fn(ctx: *mut c_void, provctx: *mut c_void) -> *const OSSL_PARAM>;
