//! Written by `cargo xtask bindings` from `bindings.txt`. Do not edit.

use super::*;

pub const OSSL_STORE_INFO_NAME: i32 = 1;
pub const OSSL_STORE_INFO_PKEY: i32 = 3;
pub const OSSL_STORE_INFO_CERT: i32 = 4;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct ossl_store_info_st {
    _unused: [u8; 0],
}
pub type OSSL_STORE_INFO = ossl_store_info_st;
unsafe extern "C" {
    pub fn OSSL_STORE_INFO_new_NAME(name: *mut c_char) -> *mut OSSL_STORE_INFO;
    pub fn OSSL_STORE_INFO_new_PKEY(pkey: *mut EVP_PKEY) -> *mut OSSL_STORE_INFO;
    pub fn OSSL_STORE_INFO_new_CERT(x509: *mut X509) -> *mut OSSL_STORE_INFO;
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct ossl_store_loader_st {
    _unused: [u8; 0],
}
pub type OSSL_STORE_LOADER = ossl_store_loader_st;
unsafe extern "C" {
    pub fn OSSL_STORE_LOADER_new(e: *mut ENGINE, scheme: *const c_char) -> *mut OSSL_STORE_LOADER;
    pub fn OSSL_STORE_LOADER_get0_engine(loader: *const OSSL_STORE_LOADER) -> *const ENGINE;
}
#[repr(C)]
#[derive(Copy, Clone)]
pub struct ossl_store_loader_ctx_st {
    _unused: [u8; 0],
}
pub type OSSL_STORE_LOADER_CTX = ossl_store_loader_ctx_st;
pub type OSSL_STORE_open_fn = Option<
    unsafe extern "C" fn(
        loader: *const OSSL_STORE_LOADER,
        uri: *const c_char,
        ui_method: *const UI_METHOD,
        ui_data: *mut c_void,
    ) -> *mut OSSL_STORE_LOADER_CTX,
>;
unsafe extern "C" {
    pub fn OSSL_STORE_LOADER_set_open(
        loader: *mut OSSL_STORE_LOADER,
        open_function: OSSL_STORE_open_fn,
    ) -> c_int;
}
pub type OSSL_STORE_expect_fn =
    Option<unsafe extern "C" fn(ctx: *mut OSSL_STORE_LOADER_CTX, expected: c_int) -> c_int>;
unsafe extern "C" {
    pub fn OSSL_STORE_LOADER_set_expect(
        loader: *mut OSSL_STORE_LOADER,
        expect_function: OSSL_STORE_expect_fn,
    ) -> c_int;
}
pub type OSSL_STORE_load_fn = Option<
    unsafe extern "C" fn(
        ctx: *mut OSSL_STORE_LOADER_CTX,
        ui_method: *const UI_METHOD,
        ui_data: *mut c_void,
    ) -> *mut OSSL_STORE_INFO,
>;
unsafe extern "C" {
    pub fn OSSL_STORE_LOADER_set_load(
        loader: *mut OSSL_STORE_LOADER,
        load_function: OSSL_STORE_load_fn,
    ) -> c_int;
}
pub type OSSL_STORE_eof_fn = Option<unsafe extern "C" fn(ctx: *mut OSSL_STORE_LOADER_CTX) -> c_int>;
unsafe extern "C" {
    pub fn OSSL_STORE_LOADER_set_eof(
        loader: *mut OSSL_STORE_LOADER,
        eof_function: OSSL_STORE_eof_fn,
    ) -> c_int;
}
pub type OSSL_STORE_error_fn =
    Option<unsafe extern "C" fn(ctx: *mut OSSL_STORE_LOADER_CTX) -> c_int>;
unsafe extern "C" {
    pub fn OSSL_STORE_LOADER_set_error(
        loader: *mut OSSL_STORE_LOADER,
        error_function: OSSL_STORE_error_fn,
    ) -> c_int;
}
pub type OSSL_STORE_close_fn =
    Option<unsafe extern "C" fn(ctx: *mut OSSL_STORE_LOADER_CTX) -> c_int>;
unsafe extern "C" {
    pub fn OSSL_STORE_LOADER_set_close(
        loader: *mut OSSL_STORE_LOADER,
        close_function: OSSL_STORE_close_fn,
    ) -> c_int;
    pub fn OSSL_STORE_LOADER_free(loader: *mut OSSL_STORE_LOADER);
    pub fn OSSL_STORE_register_loader(loader: *mut OSSL_STORE_LOADER) -> c_int;
    pub fn OSSL_STORE_unregister_loader(scheme: *const c_char) -> *mut OSSL_STORE_LOADER;
}
