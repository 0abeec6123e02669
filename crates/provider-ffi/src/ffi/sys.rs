//! libcrypto's types, constants and functions, under their C names.
//!
//! openssl-sys lacks most of the provider interface. A test checks all this against the headers.

use std::ffi::{c_char, c_int, c_long, c_uint, c_ulong, c_void};

/// A pointer to something that only one side looks into.
pub type Raw = *mut c_void;

/// `OSSL_CALLBACK`
pub type RawCallback = Option<unsafe extern "C" fn(*const Param, Raw) -> c_int>;

/// `OSSL_PARAM`
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Param {
    pub key: *const c_char,
    pub data_type: c_uint,
    pub data: Raw,
    pub data_size: usize,
    pub return_size: usize,
}

/// `OSSL_DISPATCH`
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Dispatch {
    pub(super) function_id: c_int,
    pub(super) function: Option<unsafe extern "C" fn()>,
}

/// `OSSL_ALGORITHM`
#[repr(C)]
pub struct Algorithm {
    pub algorithm_names: *const c_char,
    pub property_definition: *const c_char,
    pub implementation: *const Dispatch,
    pub algorithm_description: *const c_char,
}

/// `ERR_STRING_DATA`
#[repr(C)]
pub struct ErrorString {
    pub error: c_ulong,
    pub string: *const c_char,
}

macro_rules! constants {
    ($($name:ident: $type:ty = $value:literal;)*) => {
        $(pub const $name: $type = $value;)*

        #[cfg(test)]
        pub(super) const CONSTANTS: &[(&str, i64)] = &[$((stringify!($name), $value)),*];
    };
}

constants! {
    OSSL_OP_DIGEST: c_int = 1;
    OSSL_OP_CIPHER: c_int = 2;
    OSSL_OP_MAC: c_int = 3;
    OSSL_OP_RAND: c_int = 5;
    OSSL_OP_KEYMGMT: c_int = 10;
    OSSL_OP_KEYEXCH: c_int = 11;
    OSSL_OP_SIGNATURE: c_int = 12;
    OSSL_OP_ASYM_CIPHER: c_int = 13;
    OSSL_OP_ENCODER: c_int = 20;
    OSSL_OP_DECODER: c_int = 21;
    OSSL_OP_STORE: c_int = 22;

    OSSL_PARAM_INTEGER: c_uint = 1;
    OSSL_PARAM_UNSIGNED_INTEGER: c_uint = 2;
    OSSL_PARAM_UTF8_STRING: c_uint = 4;
    OSSL_PARAM_OCTET_STRING: c_uint = 5;
    OSSL_PARAM_UTF8_PTR: c_uint = 6;
    OSSL_PARAM_OCTET_PTR: c_uint = 7;

    OSSL_KEYMGMT_SELECT_PRIVATE_KEY: c_int = 0x01;
    OSSL_KEYMGMT_SELECT_PUBLIC_KEY: c_int = 0x02;
    OSSL_KEYMGMT_SELECT_KEYPAIR: c_int = 0x03;
    OSSL_KEYMGMT_SELECT_ALL: c_int = 0x87;

    OSSL_OBJECT_NAME: c_int = 1;
    OSSL_OBJECT_PKEY: c_int = 2;
    OSSL_STORE_INFO_PUBKEY: c_int = 3;
    OSSL_STORE_INFO_PKEY: c_int = 4;

    RSA_PKCS1_PADDING: c_int = 1;
    RSA_NO_PADDING: c_int = 3;
    RSA_PKCS1_OAEP_PADDING: c_int = 4;
    RSA_PKCS1_PSS_PADDING: c_int = 6;
    RSA_PKCS1_WITH_TLS_PADDING: c_int = 7;
    RSA_PSS_SALTLEN_DIGEST: c_int = -1;

    TLS1_VERSION: c_int = 0x0301;
    SSL3_VERSION: c_int = 0x0300;
    EVP_RAND_STATE_READY: c_int = 1;
    ERR_LIB_OFFSET: c_int = 23;
    EVP_MAX_MD_SIZE: usize = 64;
}

macro_rules! functions {
    ($(fn $name:ident($($argument:ident: $type:ty),*) $(-> $returns:ty)?;)*) => {
        unsafe extern "C" {
            $(pub fn $name($($argument: $type),*) $(-> $returns)?;)*
        }

        #[cfg(test)]
        pub(super) const FUNCTIONS: &[super::header_check::Prototype] =
            &[$((stringify!($name), &[$(stringify!($type)),*], stringify!($($returns)?))),*];
    };
}

/// What the `*_do_all_provided` functions call for each algorithm.
pub type Visitor = unsafe extern "C" fn(Raw, Raw);

functions! {
    fn OPENSSL_version_minor() -> c_uint;
    fn CRYPTO_secure_allocated(pointer: Raw) -> c_int;
    fn CONF_get1_default_config_file() -> *mut c_char;

    fn ERR_get_next_error_library() -> c_int;
    fn ERR_load_strings_const(strings: *const ErrorString) -> c_int;
    fn ERR_new();
    fn ERR_set_debug(file: *const c_char, line: c_int, function: *const c_char);
    fn ERR_set_mark() -> c_int;
    fn ERR_pop_to_mark() -> c_int;

    fn OSSL_PARAM_locate_const(list: *const Param, key: *const c_char) -> *const Param;
    fn OSSL_PARAM_get_int(param: *const Param, value: *mut c_int) -> c_int;
    fn OSSL_PARAM_set_uint64(param: *mut Param, value: u64) -> c_int;
    fn OSSL_PARAM_set_utf8_ptr(param: *mut Param, value: *const c_char) -> c_int;
    fn OSSL_PARAM_set_utf8_string(param: *mut Param, value: *const c_char) -> c_int;
    fn OSSL_PARAM_set_octet_ptr(param: *mut Param, value: *const u8, len: usize) -> c_int;
    fn OSSL_PARAM_set_octet_string(param: *mut Param, value: *const u8, len: usize) -> c_int;

    fn OSSL_LIB_CTX_new() -> Raw;
    fn OSSL_PROVIDER_load(library: Raw, name: *const c_char) -> Raw;
    fn OSSL_PROVIDER_get0_provider_ctx(provider: Raw) -> Raw;
    fn OSSL_PROVIDER_query_operation(provider: Raw, operation: c_int, no_cache: *mut c_int) -> *const Algorithm;
    fn OSSL_PROVIDER_get_capabilities(provider: Raw, name: *const c_char, callback: RawCallback, argument: Raw) -> c_int;

    fn EVP_MD_do_all_provided(library: Raw, visit: Visitor, argument: Raw);
    fn EVP_CIPHER_do_all_provided(library: Raw, visit: Visitor, argument: Raw);
    fn EVP_MAC_do_all_provided(library: Raw, visit: Visitor, argument: Raw);
    fn EVP_RAND_do_all_provided(library: Raw, visit: Visitor, argument: Raw);
    fn EVP_KEYMGMT_do_all_provided(library: Raw, visit: Visitor, argument: Raw);
    fn EVP_KEYEXCH_do_all_provided(library: Raw, visit: Visitor, argument: Raw);
    fn EVP_SIGNATURE_do_all_provided(library: Raw, visit: Visitor, argument: Raw);
    fn EVP_ASYM_CIPHER_do_all_provided(library: Raw, visit: Visitor, argument: Raw);
    fn OSSL_ENCODER_do_all_provided(library: Raw, visit: Visitor, argument: Raw);
    fn OSSL_DECODER_do_all_provided(library: Raw, visit: Visitor, argument: Raw);

    fn EVP_MD_fetch(library: Raw, name: *const c_char, query: *const c_char) -> Raw;
    fn EVP_MD_free(algorithm: Raw);
    fn EVP_MD_get_size(algorithm: Raw) -> c_int;
    fn EVP_MD_get_type(algorithm: Raw) -> c_int;
    fn EVP_MD_is_a(algorithm: Raw, name: *const c_char) -> c_int;
    fn EVP_MD_CTX_new() -> Raw;
    fn EVP_MD_CTX_free(context: Raw);
    fn EVP_MD_CTX_copy_ex(to: Raw, from: Raw) -> c_int;
    fn EVP_DigestInit_ex2(context: Raw, algorithm: Raw, params: *const Param) -> c_int;
    fn EVP_DigestUpdate(context: Raw, data: *const u8, len: usize) -> c_int;
    fn EVP_DigestFinal_ex(context: Raw, digest: *mut u8, len: *mut c_uint) -> c_int;
    fn OBJ_nid2obj(nid: c_int) -> Raw;
    fn OBJ_get0_data(object: Raw) -> *const u8;
    fn OBJ_length(object: Raw) -> usize;

    fn EVP_KDF_fetch(library: Raw, name: *const c_char, query: *const c_char) -> Raw;
    fn EVP_KDF_free(algorithm: Raw);
    fn EVP_KDF_CTX_new(algorithm: Raw) -> Raw;
    fn EVP_KDF_CTX_free(context: Raw);
    fn EVP_KDF_derive(context: Raw, key: *mut u8, len: usize, params: *const Param) -> c_int;

    fn RAND_priv_bytes_ex(library: Raw, buffer: *mut u8, len: usize, strength: c_uint) -> c_int;
    fn RSA_padding_check_PKCS1_type_2(to: *mut u8, room: c_int, from: *const u8, len: c_int, width: c_int) -> c_int;

    fn d2i_AutoPrivateKey_ex(reuse: *mut Raw, der: *mut *const u8, len: c_long, library: Raw, query: *const c_char) -> Raw;
    fn EVP_PKEY_export(key: Raw, selection: c_int, callback: RawCallback, argument: Raw) -> c_int;
    fn EVP_PKEY_is_a(key: Raw, name: *const c_char) -> c_int;
    fn EVP_PKEY_free(key: Raw);

    fn BIO_new_mem_buf(data: *const u8, len: c_int) -> Raw;
    fn BIO_vfree(bio: Raw);
    fn PEM_read_bio(bio: Raw, label: *mut *mut c_char, headers: *mut *mut c_char, data: *mut *mut u8, len: *mut c_long) -> c_int;
    fn CRYPTO_clear_free(pointer: Raw, len: usize, file: *const c_char, line: c_int);
}

unsafe extern "C" {
    pub fn ERR_set_error(library: c_int, reason: c_int, format: *const c_char, ...);
}
