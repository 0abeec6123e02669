use std::ffi::{c_char, c_int, c_long, c_ulong, c_void};

use super::*;

unsafe extern "C" {
    pub fn OpenSSL_version_num() -> c_ulong;
    pub fn CONF_get1_default_config_file() -> *mut c_char;
    pub fn CRYPTO_malloc(len: usize, file: *const c_char, line: c_int) -> *mut c_void;
    pub fn CRYPTO_free(pointer: *mut c_void, file: *const c_char, line: c_int);
    pub fn CRYPTO_get_ex_new_index(
        class: c_int,
        argl: c_long,
        argp: *mut c_void,
        new: Option<
            unsafe extern "C" fn(
                *mut c_void,
                *mut c_void,
                *mut CRYPTO_EX_DATA,
                c_int,
                c_long,
                *mut c_void,
            ),
        >,
        dup: unsafe extern "C" fn(
            *mut CRYPTO_EX_DATA,
            *const CRYPTO_EX_DATA,
            *mut c_void,
            c_int,
            c_long,
            *mut c_void,
        ) -> c_int,
        free: unsafe extern "C" fn(
            *mut c_void,
            *mut c_void,
            *mut CRYPTO_EX_DATA,
            c_int,
            c_long,
            *mut c_void,
        ),
    ) -> c_int;
    pub fn CRYPTO_get_ex_data(data: *const CRYPTO_EX_DATA, index: c_int) -> *mut c_void;

    pub fn ERR_get_next_error_library() -> c_int;
    pub fn ERR_load_strings_const(strings: *const ERR_STRING_DATA) -> c_int;
    pub fn ERR_put_error(lib: c_int, func: c_int, reason: c_int, file: *const c_char, line: c_int);
    pub fn ERR_add_error_data(count: c_int, ...);

    pub fn OBJ_new_nid(count: c_int) -> c_int;
    pub fn OBJ_add_object(object: *const ASN1_OBJECT) -> c_int;
    pub fn OBJ_nid2obj(nid: c_int) -> *mut ASN1_OBJECT;
    pub fn OBJ_nid2sn(nid: c_int) -> *const c_char;
    pub fn ASN1_OBJECT_create(
        nid: c_int,
        oid: *mut u8,
        len: c_int,
        short: *const c_char,
        long: *const c_char,
    ) -> *mut ASN1_OBJECT;
    pub fn ASN1_OBJECT_free(object: *mut ASN1_OBJECT);
    pub fn ASN1_STRING_get0_data(string: *const ASN1_STRING) -> *const u8;
    pub fn ASN1_STRING_length(string: *const ASN1_STRING) -> c_int;
    pub fn X509_ATTRIBUTE_get0_data(
        attribute: *mut X509_ATTRIBUTE,
        at: c_int,
        kind: c_int,
        data: *mut c_void,
    ) -> *mut c_void;

    pub fn ENGINE_get_static_state() -> *mut c_void;
    pub fn ENGINE_init(e: *mut ENGINE) -> c_int;
    pub fn ENGINE_finish(e: *mut ENGINE) -> c_int;
    pub fn ENGINE_set_id(e: *mut ENGINE, id: *const c_char) -> c_int;
    pub fn ENGINE_set_name(e: *mut ENGINE, name: *const c_char) -> c_int;
    pub fn ENGINE_set_flags(e: *mut ENGINE, flags: c_int) -> c_int;
    pub fn ENGINE_set_init_function(e: *mut ENGINE, f: EngineHook) -> c_int;
    pub fn ENGINE_set_destroy_function(e: *mut ENGINE, f: EngineHook) -> c_int;
    pub fn ENGINE_set_ctrl_function(e: *mut ENGINE, f: EngineCtrl) -> c_int;
    pub fn ENGINE_set_cmd_defns(e: *mut ENGINE, commands: *const ENGINE_CMD_DEFN) -> c_int;
    pub fn ENGINE_set_load_privkey_function(e: *mut ENGINE, f: KeyLoader) -> c_int;
    pub fn ENGINE_set_load_pubkey_function(e: *mut ENGINE, f: KeyLoader) -> c_int;
    pub fn ENGINE_set_RSA(e: *mut ENGINE, method: *const RSA_METHOD) -> c_int;
    pub fn ENGINE_set_EC(e: *mut ENGINE, method: *const EC_KEY_METHOD) -> c_int;
    pub fn ENGINE_set_RAND(e: *mut ENGINE, method: *const RAND_METHOD) -> c_int;
    pub fn ENGINE_get_RAND(e: *const ENGINE) -> *const RAND_METHOD;
    pub fn ENGINE_set_default_RAND(e: *mut ENGINE) -> c_int;
    pub fn ENGINE_unregister_RAND(e: *mut ENGINE);
    pub fn ENGINE_set_digests(
        e: *mut ENGINE,
        f: unsafe extern "C" fn(*mut ENGINE, *mut *const EVP_MD, *mut *const c_int, c_int) -> c_int,
    ) -> c_int;
    pub fn ENGINE_set_default_ciphers(e: *mut ENGINE) -> c_int;
    pub fn ENGINE_set_ciphers(
        e: *mut ENGINE,
        f: unsafe extern "C" fn(
            *mut ENGINE,
            *mut *const EVP_CIPHER,
            *mut *const c_int,
            c_int,
        ) -> c_int,
    ) -> c_int;
    pub fn ENGINE_set_pkey_meths(
        e: *mut ENGINE,
        f: unsafe extern "C" fn(
            *mut ENGINE,
            *mut *mut EVP_PKEY_METHOD,
            *mut *const c_int,
            c_int,
        ) -> c_int,
    ) -> c_int;
    pub fn ENGINE_set_pkey_asn1_meths(
        e: *mut ENGINE,
        f: unsafe extern "C" fn(
            *mut ENGINE,
            *mut *mut EVP_PKEY_ASN1_METHOD,
            *mut *const c_int,
            c_int,
        ) -> c_int,
    ) -> c_int;

    pub fn RAND_OpenSSL() -> *mut RAND_METHOD;
    pub fn RAND_set_rand_method(method: *const RAND_METHOD) -> c_int;
    pub fn RAND_bytes(buffer: *mut u8, len: c_int) -> c_int;
}
