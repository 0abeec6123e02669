//! Written by `cargo xtask bindings` from `bindings.txt`. Do not edit.

use super::*;

pub const OSSL_FUNC_CORE_GET_PARAMS: i32 = 2;
pub const OSSL_FUNC_CORE_GET_LIBCTX: i32 = 4;
pub const OSSL_FUNC_CRYPTO_SECURE_ALLOCATED: i32 = 30;
pub const OSSL_FUNC_BIO_READ_EX: i32 = 42;
pub const OSSL_FUNC_BIO_WRITE_EX: i32 = 43;
pub const OSSL_FUNC_BIO_GETS: i32 = 49;
pub const OSSL_FUNC_PROVIDER_TEARDOWN: i32 = 1024;
pub const OSSL_FUNC_PROVIDER_GETTABLE_PARAMS: i32 = 1025;
pub const OSSL_FUNC_PROVIDER_GET_PARAMS: i32 = 1026;
pub const OSSL_FUNC_PROVIDER_QUERY_OPERATION: i32 = 1027;
pub const OSSL_FUNC_PROVIDER_GET_CAPABILITIES: i32 = 1030;
pub const OSSL_FUNC_ENCODER_NEWCTX: i32 = 1;
pub const OSSL_FUNC_ENCODER_FREECTX: i32 = 2;
pub const OSSL_FUNC_ENCODER_SET_CTX_PARAMS: i32 = 5;
pub const OSSL_FUNC_ENCODER_SETTABLE_CTX_PARAMS: i32 = 6;
pub const OSSL_FUNC_ENCODER_DOES_SELECTION: i32 = 10;
pub const OSSL_FUNC_ENCODER_ENCODE: i32 = 11;
pub const OSSL_FUNC_DECODER_NEWCTX: i32 = 1;
pub const OSSL_FUNC_DECODER_FREECTX: i32 = 2;
pub const OSSL_FUNC_DECODER_DOES_SELECTION: i32 = 10;
pub const OSSL_FUNC_DECODER_DECODE: i32 = 11;
pub const OSSL_FUNC_DECODER_EXPORT_OBJECT: i32 = 20;
pub const OSSL_FUNC_STORE_OPEN: i32 = 1;
pub const OSSL_FUNC_STORE_SETTABLE_CTX_PARAMS: i32 = 3;
pub const OSSL_FUNC_STORE_SET_CTX_PARAMS: i32 = 4;
pub const OSSL_FUNC_STORE_LOAD: i32 = 5;
pub const OSSL_FUNC_STORE_EOF: i32 = 6;
pub const OSSL_FUNC_STORE_CLOSE: i32 = 7;
pub type OSSL_FUNC_core_get_params_fn =
    Option<unsafe extern "C" fn(prov: *const OSSL_CORE_HANDLE, params: *mut OSSL_PARAM) -> c_int>;
pub type OSSL_FUNC_core_get_libctx_fn =
    Option<unsafe extern "C" fn(prov: *const OSSL_CORE_HANDLE) -> *mut OPENSSL_CORE_CTX>;
pub type OSSL_FUNC_CRYPTO_secure_allocated_fn =
    Option<unsafe extern "C" fn(ptr: *const c_void) -> c_int>;
pub type OSSL_FUNC_BIO_read_ex_fn = Option<
    unsafe extern "C" fn(
        bio: *mut OSSL_CORE_BIO,
        data: *mut c_void,
        data_len: usize,
        bytes_read: *mut usize,
    ) -> c_int,
>;
pub type OSSL_FUNC_BIO_write_ex_fn = Option<
    unsafe extern "C" fn(
        bio: *mut OSSL_CORE_BIO,
        data: *const c_void,
        data_len: usize,
        written: *mut usize,
    ) -> c_int,
>;
pub type OSSL_FUNC_BIO_gets_fn =
    Option<unsafe extern "C" fn(bio: *mut OSSL_CORE_BIO, buf: *mut c_char, size: c_int) -> c_int>;
pub type OSSL_FUNC_provider_teardown_fn = Option<unsafe extern "C" fn(provctx: *mut c_void)>;
pub type OSSL_FUNC_provider_gettable_params_fn =
    Option<unsafe extern "C" fn(provctx: *mut c_void) -> *const OSSL_PARAM>;
pub type OSSL_FUNC_provider_get_params_fn =
    Option<unsafe extern "C" fn(provctx: *mut c_void, params: *mut OSSL_PARAM) -> c_int>;
pub type OSSL_FUNC_provider_query_operation_fn = Option<
    unsafe extern "C" fn(
        provctx: *mut c_void,
        operation_id: c_int,
        no_store: *mut c_int,
    ) -> *const OSSL_ALGORITHM,
>;
pub type OSSL_FUNC_provider_get_capabilities_fn = Option<
    unsafe extern "C" fn(
        provctx: *mut c_void,
        capability: *const c_char,
        cb: OSSL_CALLBACK,
        arg: *mut c_void,
    ) -> c_int,
>;
pub type OSSL_FUNC_encoder_newctx_fn =
    Option<unsafe extern "C" fn(provctx: *mut c_void) -> *mut c_void>;
pub type OSSL_FUNC_encoder_freectx_fn = Option<unsafe extern "C" fn(ctx: *mut c_void)>;
pub type OSSL_FUNC_encoder_set_ctx_params_fn =
    Option<unsafe extern "C" fn(ctx: *mut c_void, params: *const OSSL_PARAM) -> c_int>;
pub type OSSL_FUNC_encoder_settable_ctx_params_fn =
    Option<unsafe extern "C" fn(provctx: *mut c_void) -> *const OSSL_PARAM>;
pub type OSSL_FUNC_encoder_does_selection_fn =
    Option<unsafe extern "C" fn(provctx: *mut c_void, selection: c_int) -> c_int>;
pub type OSSL_FUNC_encoder_encode_fn = Option<
    unsafe extern "C" fn(
        ctx: *mut c_void,
        out: *mut OSSL_CORE_BIO,
        obj_raw: *const c_void,
        obj_abstract: *const OSSL_PARAM,
        selection: c_int,
        cb: OSSL_PASSPHRASE_CALLBACK,
        cbarg: *mut c_void,
    ) -> c_int,
>;
pub type OSSL_FUNC_decoder_newctx_fn =
    Option<unsafe extern "C" fn(provctx: *mut c_void) -> *mut c_void>;
pub type OSSL_FUNC_decoder_freectx_fn = Option<unsafe extern "C" fn(ctx: *mut c_void)>;
pub type OSSL_FUNC_decoder_does_selection_fn =
    Option<unsafe extern "C" fn(provctx: *mut c_void, selection: c_int) -> c_int>;
pub type OSSL_FUNC_decoder_decode_fn = Option<
    unsafe extern "C" fn(
        ctx: *mut c_void,
        in_: *mut OSSL_CORE_BIO,
        selection: c_int,
        data_cb: OSSL_CALLBACK,
        data_cbarg: *mut c_void,
        pw_cb: OSSL_PASSPHRASE_CALLBACK,
        pw_cbarg: *mut c_void,
    ) -> c_int,
>;
pub type OSSL_FUNC_decoder_export_object_fn = Option<
    unsafe extern "C" fn(
        ctx: *mut c_void,
        objref: *const c_void,
        objref_sz: usize,
        export_cb: OSSL_CALLBACK,
        export_cbarg: *mut c_void,
    ) -> c_int,
>;
pub type OSSL_FUNC_store_open_fn =
    Option<unsafe extern "C" fn(provctx: *mut c_void, uri: *const c_char) -> *mut c_void>;
pub type OSSL_FUNC_store_settable_ctx_params_fn =
    Option<unsafe extern "C" fn(provctx: *mut c_void) -> *const OSSL_PARAM>;
pub type OSSL_FUNC_store_set_ctx_params_fn =
    Option<unsafe extern "C" fn(loaderctx: *mut c_void, params: *const OSSL_PARAM) -> c_int>;
pub type OSSL_FUNC_store_load_fn = Option<
    unsafe extern "C" fn(
        loaderctx: *mut c_void,
        object_cb: OSSL_CALLBACK,
        object_cbarg: *mut c_void,
        pw_cb: OSSL_PASSPHRASE_CALLBACK,
        pw_cbarg: *mut c_void,
    ) -> c_int,
>;
pub type OSSL_FUNC_store_eof_fn = Option<unsafe extern "C" fn(loaderctx: *mut c_void) -> c_int>;
pub type OSSL_FUNC_store_close_fn = Option<unsafe extern "C" fn(loaderctx: *mut c_void) -> c_int>;
