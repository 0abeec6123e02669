//! Written by `cargo xtask bindings` from `bindings.txt`. Do not edit.

use super::*;

pub const OSSL_PARAM_INTEGER: i32 = 1;
pub const OSSL_PARAM_UNSIGNED_INTEGER: i32 = 2;
pub const OSSL_PARAM_UTF8_STRING: i32 = 4;
pub const OSSL_PARAM_OCTET_STRING: i32 = 5;
pub const OSSL_PARAM_UTF8_PTR: i32 = 6;
pub const OSSL_PARAM_OCTET_PTR: i32 = 7;
pub const OSSL_OP_DIGEST: i32 = 1;
pub const OSSL_OP_CIPHER: i32 = 2;
pub const OSSL_OP_MAC: i32 = 3;
pub const OSSL_OP_RAND: i32 = 5;
pub const OSSL_OP_KEYMGMT: i32 = 10;
pub const OSSL_OP_KEYEXCH: i32 = 11;
pub const OSSL_OP_SIGNATURE: i32 = 12;
pub const OSSL_OP_ASYM_CIPHER: i32 = 13;
pub const OSSL_OP_KEM: i32 = 14;
pub const OSSL_OP_ENCODER: i32 = 20;
pub const OSSL_OP_DECODER: i32 = 21;
pub const OSSL_OP_STORE: i32 = 22;
pub const OSSL_KEYMGMT_SELECT_KEYPAIR: i32 = 3;
pub const OSSL_KEYMGMT_SELECT_ALL: i32 = 135;
pub const OSSL_OBJECT_NAME: i32 = 1;
pub const OSSL_OBJECT_PKEY: i32 = 2;
pub const OSSL_OBJECT_CERT: i32 = 3;
pub const EVP_RAND_STATE_READY: i32 = 1;
pub const RSA_PSS_SALTLEN_AUTO: i32 = -2;
pub const RSA_PKCS1_WITH_TLS_PADDING: i32 = 7;
pub const OSSL_STORE_INFO_PUBKEY: i32 = 3;
pub const OSSL_STORE_INFO_PKEY: i32 = 4;
pub const OSSL_STORE_INFO_CERT: i32 = 5;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct evp_keymgmt_st {
    _unused: [u8; 0],
}
pub type EVP_KEYMGMT = evp_keymgmt_st;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct evp_rand_st {
    _unused: [u8; 0],
}
pub type EVP_RAND = evp_rand_st;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct evp_keyexch_st {
    _unused: [u8; 0],
}
pub type EVP_KEYEXCH = evp_keyexch_st;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct evp_asym_cipher_st {
    _unused: [u8; 0],
}
pub type EVP_ASYM_CIPHER = evp_asym_cipher_st;
pub type OSSL_DISPATCH = ossl_dispatch_st;
pub type OSSL_ALGORITHM = ossl_algorithm_st;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct ossl_encoder_st {
    _unused: [u8; 0],
}
pub type OSSL_ENCODER = ossl_encoder_st;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct ossl_decoder_st {
    _unused: [u8; 0],
}
pub type OSSL_DECODER = ossl_decoder_st;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct ossl_core_handle_st {
    _unused: [u8; 0],
}
pub type OSSL_CORE_HANDLE = ossl_core_handle_st;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct openssl_core_ctx_st {
    _unused: [u8; 0],
}
pub type OPENSSL_CORE_CTX = openssl_core_ctx_st;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct ossl_core_bio_st {
    _unused: [u8; 0],
}
pub type OSSL_CORE_BIO = ossl_core_bio_st;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct ossl_dispatch_st {
    pub function_id: c_int,
    pub function: Option<unsafe extern "C" fn()>,
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct ossl_algorithm_st {
    pub algorithm_names: *const c_char,
    pub property_definition: *const c_char,
    pub implementation: *const OSSL_DISPATCH,
    pub algorithm_description: *const c_char,
}
pub type OSSL_provider_init_fn = Option<
    unsafe extern "C" fn(
        handle: *const OSSL_CORE_HANDLE,
        in_: *const OSSL_DISPATCH,
        out: *mut *const OSSL_DISPATCH,
        provctx: *mut *mut c_void,
    ) -> c_int,
>;
pub type OSSL_CALLBACK =
    Option<unsafe extern "C" fn(params: *const OSSL_PARAM, arg: *mut c_void) -> c_int>;
unsafe extern "C" {
    pub fn OPENSSL_version_minor() -> c_uint;
    pub fn CRYPTO_clear_free(ptr: *mut c_void, num: usize, file: *const c_char, line: c_int);
    pub fn CRYPTO_secure_allocated(ptr: *const c_void) -> c_int;
    pub fn BIO_vfree(a: *mut BIO);
    pub fn CONF_get1_default_config_file() -> *mut c_char;
    pub fn OSSL_DECODER_do_all_provided(
        libctx: *mut OSSL_LIB_CTX,
        fn_: Option<unsafe extern "C" fn(encoder: *mut OSSL_DECODER, arg: *mut c_void)>,
        arg: *mut c_void,
    );
    pub fn OSSL_ENCODER_do_all_provided(
        libctx: *mut OSSL_LIB_CTX,
        fn_: Option<unsafe extern "C" fn(encoder: *mut OSSL_ENCODER, arg: *mut c_void)>,
        arg: *mut c_void,
    );
    pub fn ERR_load_strings_const(str_: *const ERR_STRING_DATA) -> c_int;
    pub fn ERR_set_mark() -> c_int;
    pub fn ERR_pop_to_mark() -> c_int;
    pub fn OSSL_PARAM_get_int(p: *const OSSL_PARAM, val: *mut c_int) -> c_int;
    pub fn OSSL_PARAM_set_uint64(p: *mut OSSL_PARAM, val: u64) -> c_int;
    pub fn OSSL_PARAM_set_utf8_string(p: *mut OSSL_PARAM, val: *const c_char) -> c_int;
    pub fn OSSL_PARAM_set_octet_string(p: *mut OSSL_PARAM, val: *const c_void, len: usize)
    -> c_int;
    pub fn OSSL_PARAM_set_utf8_ptr(p: *mut OSSL_PARAM, val: *const c_char) -> c_int;
    pub fn OSSL_PARAM_set_octet_ptr(
        p: *mut OSSL_PARAM,
        val: *const c_void,
        used_len: usize,
    ) -> c_int;
    pub fn EVP_MD_is_a(md: *const EVP_MD, name: *const c_char) -> c_int;
    pub fn EVP_DigestInit_ex2(
        ctx: *mut EVP_MD_CTX,
        type_: *const EVP_MD,
        params: *const OSSL_PARAM,
    ) -> c_int;
    pub fn EVP_CIPHER_do_all_provided(
        libctx: *mut OSSL_LIB_CTX,
        fn_: Option<unsafe extern "C" fn(cipher: *mut EVP_CIPHER, arg: *mut c_void)>,
        arg: *mut c_void,
    );
    pub fn EVP_MD_do_all_provided(
        libctx: *mut OSSL_LIB_CTX,
        fn_: Option<unsafe extern "C" fn(md: *mut EVP_MD, arg: *mut c_void)>,
        arg: *mut c_void,
    );
    pub fn EVP_MAC_do_all_provided(
        libctx: *mut OSSL_LIB_CTX,
        fn_: Option<unsafe extern "C" fn(mac: *mut EVP_MAC, arg: *mut c_void)>,
        arg: *mut c_void,
    );
    pub fn EVP_RAND_do_all_provided(
        libctx: *mut OSSL_LIB_CTX,
        fn_: Option<unsafe extern "C" fn(rand: *mut EVP_RAND, arg: *mut c_void)>,
        arg: *mut c_void,
    );
    pub fn d2i_AutoPrivateKey_ex(
        a: *mut *mut EVP_PKEY,
        pp: *mut *const c_uchar,
        length: c_long,
        libctx: *mut OSSL_LIB_CTX,
        propq: *const c_char,
    ) -> *mut EVP_PKEY;
    pub fn EVP_KEYMGMT_fetch(
        ctx: *mut OSSL_LIB_CTX,
        algorithm: *const c_char,
        properties: *const c_char,
    ) -> *mut EVP_KEYMGMT;
    pub fn EVP_KEYMGMT_free(keymgmt: *mut EVP_KEYMGMT);
    pub fn EVP_KEYMGMT_do_all_provided(
        libctx: *mut OSSL_LIB_CTX,
        fn_: Option<unsafe extern "C" fn(keymgmt: *mut EVP_KEYMGMT, arg: *mut c_void)>,
        arg: *mut c_void,
    );
    pub fn EVP_SIGNATURE_do_all_provided(
        libctx: *mut OSSL_LIB_CTX,
        fn_: Option<unsafe extern "C" fn(signature: *mut EVP_SIGNATURE, data: *mut c_void)>,
        data: *mut c_void,
    );
    pub fn EVP_ASYM_CIPHER_do_all_provided(
        libctx: *mut OSSL_LIB_CTX,
        fn_: Option<unsafe extern "C" fn(cipher: *mut EVP_ASYM_CIPHER, arg: *mut c_void)>,
        arg: *mut c_void,
    );
    pub fn EVP_PKEY_export(
        pkey: *const EVP_PKEY,
        selection: c_int,
        export_cb: OSSL_CALLBACK,
        export_cbarg: *mut c_void,
    ) -> c_int;
    pub fn EVP_KEYEXCH_do_all_provided(
        libctx: *mut OSSL_LIB_CTX,
        fn_: Option<unsafe extern "C" fn(keyexch: *mut EVP_KEYEXCH, data: *mut c_void)>,
        data: *mut c_void,
    );
    pub fn d2i_PUBKEY_ex(
        a: *mut *mut EVP_PKEY,
        pp: *mut *const c_uchar,
        length: c_long,
        libctx: *mut OSSL_LIB_CTX,
        propq: *const c_char,
    ) -> *mut EVP_PKEY;
    pub fn PEM_read_bio(
        bp: *mut BIO,
        name: *mut *mut c_char,
        header: *mut *mut c_char,
        data: *mut *mut c_uchar,
        len: *mut c_long,
    ) -> c_int;
    pub fn OSSL_PROVIDER_get_capabilities(
        prov: *const OSSL_PROVIDER,
        capability: *const c_char,
        cb: OSSL_CALLBACK,
        arg: *mut c_void,
    ) -> c_int;
    pub fn OSSL_PROVIDER_query_operation(
        prov: *const OSSL_PROVIDER,
        operation_id: c_int,
        no_cache: *mut c_int,
    ) -> *const OSSL_ALGORITHM;
    pub fn OSSL_PROVIDER_get0_provider_ctx(prov: *const OSSL_PROVIDER) -> *mut c_void;
    pub fn OSSL_PROVIDER_add_builtin(
        arg1: *mut OSSL_LIB_CTX,
        name: *const c_char,
        init_fn: OSSL_provider_init_fn,
    ) -> c_int;
    pub fn RAND_priv_bytes_ex(
        ctx: *mut OSSL_LIB_CTX,
        buf: *mut c_uchar,
        num: usize,
        strength: c_uint,
    ) -> c_int;
}
