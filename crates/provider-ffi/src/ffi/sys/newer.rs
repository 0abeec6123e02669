//! `EVP_SKEY` and signatures of messages, as OpenSSL 3.5's `core_dispatch.h` declares them. The
//! headers of 3.0 lack them, and 3.0 ignores these numbers in a table.

#![expect(non_camel_case_types, reason = "the names are OpenSSL's")]

use std::ffi::{c_char, c_int};

use super::{OSSL_CALLBACK, OSSL_PARAM, Raw};

type Params = *const OSSL_PARAM;

pub const OSSL_OP_SKEYMGMT: c_int = 15;
pub const OSSL_SKEYMGMT_SELECT_SECRET_KEY: c_int = 2;

pub const OSSL_FUNC_SKEYMGMT_FREE: c_int = 1;
pub const OSSL_FUNC_SKEYMGMT_IMPORT: c_int = 2;
pub const OSSL_FUNC_SKEYMGMT_EXPORT: c_int = 3;
pub const OSSL_FUNC_SKEYMGMT_GENERATE: c_int = 4;
pub const OSSL_FUNC_SKEYMGMT_GET_KEY_ID: c_int = 5;
pub const OSSL_FUNC_SKEYMGMT_IMP_SETTABLE_PARAMS: c_int = 6;
pub const OSSL_FUNC_SKEYMGMT_GEN_SETTABLE_PARAMS: c_int = 7;
pub const OSSL_FUNC_CIPHER_ENCRYPT_SKEY_INIT: c_int = 19;
pub const OSSL_FUNC_CIPHER_DECRYPT_SKEY_INIT: c_int = 20;
pub const OSSL_FUNC_MAC_INIT_SKEY: c_int = 13;
pub const OSSL_FUNC_SIGNATURE_SIGN_MESSAGE_INIT: c_int = 27;
pub const OSSL_FUNC_SIGNATURE_VERIFY_MESSAGE_INIT: c_int = 30;

pub type OSSL_FUNC_skeymgmt_free_fn = Option<unsafe extern "C" fn(Raw)>;
pub type OSSL_FUNC_skeymgmt_import_fn = Option<unsafe extern "C" fn(Raw, c_int, Params) -> Raw>;
pub type OSSL_FUNC_skeymgmt_export_fn =
    Option<unsafe extern "C" fn(Raw, c_int, OSSL_CALLBACK, Raw) -> c_int>;
pub type OSSL_FUNC_skeymgmt_generate_fn = Option<unsafe extern "C" fn(Raw, Params) -> Raw>;
pub type OSSL_FUNC_skeymgmt_get_key_id_fn = Option<unsafe extern "C" fn(Raw) -> *const c_char>;
pub type OSSL_FUNC_skeymgmt_imp_settable_params_fn = Option<unsafe extern "C" fn(Raw) -> Params>;
pub type OSSL_FUNC_skeymgmt_gen_settable_params_fn = Option<unsafe extern "C" fn(Raw) -> Params>;
pub type OSSL_FUNC_cipher_encrypt_skey_init_fn =
    Option<unsafe extern "C" fn(Raw, Raw, *const u8, usize, Params) -> c_int>;
pub type OSSL_FUNC_cipher_decrypt_skey_init_fn = OSSL_FUNC_cipher_encrypt_skey_init_fn;
pub type OSSL_FUNC_mac_init_skey_fn = Option<unsafe extern "C" fn(Raw, Raw, Params) -> c_int>;
pub type OSSL_FUNC_signature_sign_message_init_fn =
    Option<unsafe extern "C" fn(Raw, Raw, Params) -> c_int>;
pub type OSSL_FUNC_signature_verify_message_init_fn = OSSL_FUNC_signature_sign_message_init_fn;
