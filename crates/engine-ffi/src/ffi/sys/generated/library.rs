//! Written by `cargo xtask bindings` from `bindings.txt`. Do not edit.

use super::*;

pub const CRYPTO_EX_INDEX_EC_KEY: i32 = 8;
pub const CRYPTO_EX_INDEX_RSA: i32 = 9;
pub const V_ASN1_UNDEF: i32 = -1;
pub type RAND_METHOD = rand_meth_st;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct ui_method_st {
    _unused: [u8; 0],
}
pub type UI_METHOD = ui_method_st;
unsafe extern "C" {
    pub fn CRYPTO_get_ex_data(ad: *const CRYPTO_EX_DATA, idx: c_int) -> *mut c_void;
    pub fn ASN1_OBJECT_create(
        nid: c_int,
        data: *mut c_uchar,
        len: c_int,
        sn: *const c_char,
        ln: *const c_char,
    ) -> *mut ASN1_OBJECT;
    pub fn OBJ_new_nid(num: c_int) -> c_int;
    pub fn OBJ_add_object(obj: *const ASN1_OBJECT) -> c_int;
    pub fn CONF_get1_default_config_file() -> *mut c_char;
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct rand_meth_st {
    pub seed: Option<unsafe extern "C" fn(buf: *const c_void, num: c_int) -> c_int>,
    pub bytes: Option<unsafe extern "C" fn(buf: *mut c_uchar, num: c_int) -> c_int>,
    pub cleanup: Option<unsafe extern "C" fn()>,
    pub add: Option<unsafe extern "C" fn(buf: *const c_void, num: c_int, randomness: f64) -> c_int>,
    pub pseudorand: Option<unsafe extern "C" fn(buf: *mut c_uchar, num: c_int) -> c_int>,
    pub status: Option<unsafe extern "C" fn() -> c_int>,
}
unsafe extern "C" {
    pub fn RAND_set_rand_method(meth: *const RAND_METHOD) -> c_int;
    pub fn RAND_OpenSSL() -> *mut RAND_METHOD;
    pub fn ERR_add_error_data(num: c_int, ...);
    pub fn ERR_load_strings_const(str_: *const ERR_STRING_DATA) -> c_int;
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct ENGINE_CMD_DEFN_st {
    pub cmd_num: c_uint,
    pub cmd_name: *const c_char,
    pub cmd_desc: *const c_char,
    pub cmd_flags: c_uint,
}
pub type ENGINE_CMD_DEFN = ENGINE_CMD_DEFN_st;
pub type ENGINE_GEN_INT_FUNC_PTR = Option<unsafe extern "C" fn(arg1: *mut ENGINE) -> c_int>;
pub type ENGINE_CTRL_FUNC_PTR = Option<
    unsafe extern "C" fn(
        arg1: *mut ENGINE,
        arg2: c_int,
        arg3: c_long,
        arg4: *mut c_void,
        f: Option<unsafe extern "C" fn()>,
    ) -> c_int,
>;
pub type ENGINE_LOAD_KEY_PTR = Option<
    unsafe extern "C" fn(
        arg1: *mut ENGINE,
        arg2: *const c_char,
        ui_method: *mut UI_METHOD,
        callback_data: *mut c_void,
    ) -> *mut EVP_PKEY,
>;
pub type ENGINE_CIPHERS_PTR = Option<
    unsafe extern "C" fn(
        arg1: *mut ENGINE,
        arg2: *mut *const EVP_CIPHER,
        arg3: *mut *const c_int,
        arg4: c_int,
    ) -> c_int,
>;
pub type ENGINE_DIGESTS_PTR = Option<
    unsafe extern "C" fn(
        arg1: *mut ENGINE,
        arg2: *mut *const EVP_MD,
        arg3: *mut *const c_int,
        arg4: c_int,
    ) -> c_int,
>;
pub type ENGINE_PKEY_METHS_PTR = Option<
    unsafe extern "C" fn(
        arg1: *mut ENGINE,
        arg2: *mut *mut EVP_PKEY_METHOD,
        arg3: *mut *const c_int,
        arg4: c_int,
    ) -> c_int,
>;
pub type ENGINE_PKEY_ASN1_METHS_PTR = Option<
    unsafe extern "C" fn(
        arg1: *mut ENGINE,
        arg2: *mut *mut EVP_PKEY_ASN1_METHOD,
        arg3: *mut *const c_int,
        arg4: c_int,
    ) -> c_int,
>;
unsafe extern "C" {
    pub fn ENGINE_unregister_RAND(e: *mut ENGINE);
    pub fn ENGINE_set_id(e: *mut ENGINE, id: *const c_char) -> c_int;
    pub fn ENGINE_set_name(e: *mut ENGINE, name: *const c_char) -> c_int;
    pub fn ENGINE_set_RSA(e: *mut ENGINE, rsa_meth: *const RSA_METHOD) -> c_int;
    pub fn ENGINE_set_EC(e: *mut ENGINE, ecdsa_meth: *const EC_KEY_METHOD) -> c_int;
    pub fn ENGINE_set_RAND(e: *mut ENGINE, rand_meth: *const RAND_METHOD) -> c_int;
    pub fn ENGINE_set_destroy_function(e: *mut ENGINE, destroy_f: ENGINE_GEN_INT_FUNC_PTR)
    -> c_int;
    pub fn ENGINE_set_init_function(e: *mut ENGINE, init_f: ENGINE_GEN_INT_FUNC_PTR) -> c_int;
    pub fn ENGINE_set_ctrl_function(e: *mut ENGINE, ctrl_f: ENGINE_CTRL_FUNC_PTR) -> c_int;
    pub fn ENGINE_set_load_privkey_function(
        e: *mut ENGINE,
        loadpriv_f: ENGINE_LOAD_KEY_PTR,
    ) -> c_int;
    pub fn ENGINE_set_load_pubkey_function(e: *mut ENGINE, loadpub_f: ENGINE_LOAD_KEY_PTR)
    -> c_int;
    pub fn ENGINE_set_ciphers(e: *mut ENGINE, f: ENGINE_CIPHERS_PTR) -> c_int;
    pub fn ENGINE_set_digests(e: *mut ENGINE, f: ENGINE_DIGESTS_PTR) -> c_int;
    pub fn ENGINE_set_pkey_meths(e: *mut ENGINE, f: ENGINE_PKEY_METHS_PTR) -> c_int;
    pub fn ENGINE_set_pkey_asn1_meths(e: *mut ENGINE, f: ENGINE_PKEY_ASN1_METHS_PTR) -> c_int;
    pub fn ENGINE_set_flags(e: *mut ENGINE, flags: c_int) -> c_int;
    pub fn ENGINE_set_cmd_defns(e: *mut ENGINE, defns: *const ENGINE_CMD_DEFN) -> c_int;
    pub fn ENGINE_get_RAND(e: *const ENGINE) -> *const RAND_METHOD;
    pub fn ENGINE_init(e: *mut ENGINE) -> c_int;
    pub fn ENGINE_finish(e: *mut ENGINE) -> c_int;
    pub fn ENGINE_set_default_RAND(e: *mut ENGINE) -> c_int;
    pub fn ENGINE_set_default_ciphers(e: *mut ENGINE) -> c_int;
}
pub type dyn_MEM_malloc_fn =
    Option<unsafe extern "C" fn(arg1: usize, arg2: *const c_char, arg3: c_int) -> *mut c_void>;
pub type dyn_MEM_realloc_fn = Option<
    unsafe extern "C" fn(
        arg1: *mut c_void,
        arg2: usize,
        arg3: *const c_char,
        arg4: c_int,
    ) -> *mut c_void,
>;
pub type dyn_MEM_free_fn =
    Option<unsafe extern "C" fn(arg1: *mut c_void, arg2: *const c_char, arg3: c_int)>;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct st_dynamic_MEM_fns {
    pub malloc_fn: dyn_MEM_malloc_fn,
    pub realloc_fn: dyn_MEM_realloc_fn,
    pub free_fn: dyn_MEM_free_fn,
}
pub type dynamic_MEM_fns = st_dynamic_MEM_fns;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct st_dynamic_fns {
    pub static_state: *mut c_void,
    pub mem_fns: dynamic_MEM_fns,
}
pub type dynamic_fns = st_dynamic_fns;
unsafe extern "C" {
    pub fn ENGINE_get_static_state() -> *mut c_void;
}
pub const ENGINE_CMD_FLAG_STRING: c_uint = 2;
pub const ENGINE_CMD_FLAG_INTERNAL: c_uint = 8;
pub const ENGINE_FLAGS_NO_REGISTER_ALL: c_int = 8;
pub const OSSL_DYNAMIC_VERSION: c_ulong = 196608;
