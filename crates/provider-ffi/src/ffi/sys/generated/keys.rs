//! Written by `cargo xtask bindings` from `bindings.txt`. Do not edit.

use super::*;

pub const OSSL_FUNC_KEYMGMT_NEW: i32 = 1;
pub const OSSL_FUNC_KEYMGMT_GEN_INIT: i32 = 2;
pub const OSSL_FUNC_KEYMGMT_GEN_SET_TEMPLATE: i32 = 3;
pub const OSSL_FUNC_KEYMGMT_GEN_SET_PARAMS: i32 = 4;
pub const OSSL_FUNC_KEYMGMT_GEN_SETTABLE_PARAMS: i32 = 5;
pub const OSSL_FUNC_KEYMGMT_GEN: i32 = 6;
pub const OSSL_FUNC_KEYMGMT_GEN_CLEANUP: i32 = 7;
pub const OSSL_FUNC_KEYMGMT_LOAD: i32 = 8;
pub const OSSL_FUNC_KEYMGMT_FREE: i32 = 10;
pub const OSSL_FUNC_KEYMGMT_GET_PARAMS: i32 = 11;
pub const OSSL_FUNC_KEYMGMT_GETTABLE_PARAMS: i32 = 12;
pub const OSSL_FUNC_KEYMGMT_SET_PARAMS: i32 = 13;
pub const OSSL_FUNC_KEYMGMT_SETTABLE_PARAMS: i32 = 14;
pub const OSSL_FUNC_KEYMGMT_QUERY_OPERATION_NAME: i32 = 20;
pub const OSSL_FUNC_KEYMGMT_HAS: i32 = 21;
pub const OSSL_FUNC_KEYMGMT_VALIDATE: i32 = 22;
pub const OSSL_FUNC_KEYMGMT_MATCH: i32 = 23;
pub const OSSL_FUNC_KEYMGMT_IMPORT: i32 = 40;
pub const OSSL_FUNC_KEYMGMT_IMPORT_TYPES: i32 = 41;
pub const OSSL_FUNC_KEYMGMT_EXPORT: i32 = 42;
pub const OSSL_FUNC_KEYMGMT_EXPORT_TYPES: i32 = 43;
pub const OSSL_FUNC_KEYMGMT_DUP: i32 = 44;
pub const OSSL_FUNC_KEYEXCH_NEWCTX: i32 = 1;
pub const OSSL_FUNC_KEYEXCH_INIT: i32 = 2;
pub const OSSL_FUNC_KEYEXCH_DERIVE: i32 = 3;
pub const OSSL_FUNC_KEYEXCH_SET_PEER: i32 = 4;
pub const OSSL_FUNC_KEYEXCH_FREECTX: i32 = 5;
pub const OSSL_FUNC_KEYEXCH_DUPCTX: i32 = 6;
pub const OSSL_FUNC_KEYEXCH_SET_CTX_PARAMS: i32 = 7;
pub const OSSL_FUNC_KEYEXCH_SETTABLE_CTX_PARAMS: i32 = 8;
pub const OSSL_FUNC_KEYEXCH_GET_CTX_PARAMS: i32 = 9;
pub const OSSL_FUNC_KEYEXCH_GETTABLE_CTX_PARAMS: i32 = 10;
pub type OSSL_FUNC_keymgmt_new_fn =
    Option<unsafe extern "C" fn(provctx: *mut c_void) -> *mut c_void>;
pub type OSSL_FUNC_keymgmt_gen_init_fn = Option<
    unsafe extern "C" fn(
        provctx: *mut c_void,
        selection: c_int,
        params: *const OSSL_PARAM,
    ) -> *mut c_void,
>;
pub type OSSL_FUNC_keymgmt_gen_set_template_fn =
    Option<unsafe extern "C" fn(genctx: *mut c_void, templ: *mut c_void) -> c_int>;
pub type OSSL_FUNC_keymgmt_gen_set_params_fn =
    Option<unsafe extern "C" fn(genctx: *mut c_void, params: *const OSSL_PARAM) -> c_int>;
pub type OSSL_FUNC_keymgmt_gen_settable_params_fn =
    Option<unsafe extern "C" fn(genctx: *mut c_void, provctx: *mut c_void) -> *const OSSL_PARAM>;
pub type OSSL_FUNC_keymgmt_gen_fn = Option<
    unsafe extern "C" fn(genctx: *mut c_void, cb: OSSL_CALLBACK, cbarg: *mut c_void) -> *mut c_void,
>;
pub type OSSL_FUNC_keymgmt_gen_cleanup_fn = Option<unsafe extern "C" fn(genctx: *mut c_void)>;
pub type OSSL_FUNC_keymgmt_load_fn =
    Option<unsafe extern "C" fn(reference: *const c_void, reference_sz: usize) -> *mut c_void>;
pub type OSSL_FUNC_keymgmt_free_fn = Option<unsafe extern "C" fn(keydata: *mut c_void)>;
pub type OSSL_FUNC_keymgmt_get_params_fn =
    Option<unsafe extern "C" fn(keydata: *mut c_void, params: *mut OSSL_PARAM) -> c_int>;
pub type OSSL_FUNC_keymgmt_gettable_params_fn =
    Option<unsafe extern "C" fn(provctx: *mut c_void) -> *const OSSL_PARAM>;
pub type OSSL_FUNC_keymgmt_set_params_fn =
    Option<unsafe extern "C" fn(keydata: *mut c_void, params: *const OSSL_PARAM) -> c_int>;
pub type OSSL_FUNC_keymgmt_settable_params_fn =
    Option<unsafe extern "C" fn(provctx: *mut c_void) -> *const OSSL_PARAM>;
pub type OSSL_FUNC_keymgmt_query_operation_name_fn =
    Option<unsafe extern "C" fn(operation_id: c_int) -> *const c_char>;
pub type OSSL_FUNC_keymgmt_has_fn =
    Option<unsafe extern "C" fn(keydata: *const c_void, selection: c_int) -> c_int>;
pub type OSSL_FUNC_keymgmt_validate_fn = Option<
    unsafe extern "C" fn(keydata: *const c_void, selection: c_int, checktype: c_int) -> c_int,
>;
pub type OSSL_FUNC_keymgmt_match_fn = Option<
    unsafe extern "C" fn(
        keydata1: *const c_void,
        keydata2: *const c_void,
        selection: c_int,
    ) -> c_int,
>;
pub type OSSL_FUNC_keymgmt_import_fn = Option<
    unsafe extern "C" fn(
        keydata: *mut c_void,
        selection: c_int,
        params: *const OSSL_PARAM,
    ) -> c_int,
>;
pub type OSSL_FUNC_keymgmt_import_types_fn =
    Option<unsafe extern "C" fn(selection: c_int) -> *const OSSL_PARAM>;
pub type OSSL_FUNC_keymgmt_export_fn = Option<
    unsafe extern "C" fn(
        keydata: *mut c_void,
        selection: c_int,
        param_cb: OSSL_CALLBACK,
        cbarg: *mut c_void,
    ) -> c_int,
>;
pub type OSSL_FUNC_keymgmt_export_types_fn =
    Option<unsafe extern "C" fn(selection: c_int) -> *const OSSL_PARAM>;
pub type OSSL_FUNC_keymgmt_dup_fn =
    Option<unsafe extern "C" fn(keydata_from: *const c_void, selection: c_int) -> *mut c_void>;
pub type OSSL_FUNC_keyexch_newctx_fn =
    Option<unsafe extern "C" fn(provctx: *mut c_void) -> *mut c_void>;
pub type OSSL_FUNC_keyexch_init_fn = Option<
    unsafe extern "C" fn(
        ctx: *mut c_void,
        provkey: *mut c_void,
        params: *const OSSL_PARAM,
    ) -> c_int,
>;
pub type OSSL_FUNC_keyexch_derive_fn = Option<
    unsafe extern "C" fn(
        ctx: *mut c_void,
        secret: *mut c_uchar,
        secretlen: *mut usize,
        outlen: usize,
    ) -> c_int,
>;
pub type OSSL_FUNC_keyexch_set_peer_fn =
    Option<unsafe extern "C" fn(ctx: *mut c_void, provkey: *mut c_void) -> c_int>;
pub type OSSL_FUNC_keyexch_freectx_fn = Option<unsafe extern "C" fn(ctx: *mut c_void)>;
pub type OSSL_FUNC_keyexch_dupctx_fn =
    Option<unsafe extern "C" fn(ctx: *mut c_void) -> *mut c_void>;
pub type OSSL_FUNC_keyexch_set_ctx_params_fn =
    Option<unsafe extern "C" fn(ctx: *mut c_void, params: *const OSSL_PARAM) -> c_int>;
pub type OSSL_FUNC_keyexch_settable_ctx_params_fn =
    Option<unsafe extern "C" fn(ctx: *mut c_void, provctx: *mut c_void) -> *const OSSL_PARAM>;
pub type OSSL_FUNC_keyexch_get_ctx_params_fn =
    Option<unsafe extern "C" fn(ctx: *mut c_void, params: *mut OSSL_PARAM) -> c_int>;
pub type OSSL_FUNC_keyexch_gettable_ctx_params_fn =
    Option<unsafe extern "C" fn(ctx: *mut c_void, provctx: *mut c_void) -> *const OSSL_PARAM>;
