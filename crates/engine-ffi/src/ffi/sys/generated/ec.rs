//! Written by `cargo xtask bindings` from `bindings.txt`. Do not edit.

use super::*;

#[repr(C)]
#[derive(Copy, Clone)]
pub struct ec_key_method_st {
    _unused: [u8; 0],
}
pub type EC_KEY_METHOD = ec_key_method_st;
unsafe extern "C" {
    pub fn EC_KEY_set_ex_data(key: *mut EC_KEY, idx: c_int, arg: *mut c_void) -> c_int;
    pub fn EC_KEY_get_ex_data(key: *const EC_KEY, idx: c_int) -> *mut c_void;
    pub fn EC_KEY_oct2key(
        key: *mut EC_KEY,
        buf: *const c_uchar,
        len: usize,
        ctx: *mut BN_CTX,
    ) -> c_int;
    pub fn EC_KEY_OpenSSL() -> *const EC_KEY_METHOD;
    pub fn EC_KEY_set_method(key: *mut EC_KEY, meth: *const EC_KEY_METHOD) -> c_int;
    pub fn ECDSA_SIG_get0_r(sig: *const ECDSA_SIG) -> *const BIGNUM;
    pub fn ECDSA_SIG_get0_s(sig: *const ECDSA_SIG) -> *const BIGNUM;
    pub fn EC_KEY_METHOD_new(meth: *const EC_KEY_METHOD) -> *mut EC_KEY_METHOD;
    pub fn EC_KEY_METHOD_set_compute_key(
        meth: *mut EC_KEY_METHOD,
        ckey: Option<
            unsafe extern "C" fn(
                psec: *mut *mut c_uchar,
                pseclen: *mut usize,
                pub_key: *const EC_POINT,
                ecdh: *const EC_KEY,
            ) -> c_int,
        >,
    );
    pub fn EC_KEY_METHOD_set_sign(
        meth: *mut EC_KEY_METHOD,
        sign: Option<
            unsafe extern "C" fn(
                type_: c_int,
                dgst: *const c_uchar,
                dlen: c_int,
                sig: *mut c_uchar,
                siglen: *mut c_uint,
                kinv: *const BIGNUM,
                r: *const BIGNUM,
                eckey: *mut EC_KEY,
            ) -> c_int,
        >,
        sign_setup: Option<
            unsafe extern "C" fn(
                eckey: *mut EC_KEY,
                ctx_in: *mut BN_CTX,
                kinvp: *mut *mut BIGNUM,
                rp: *mut *mut BIGNUM,
            ) -> c_int,
        >,
        sign_sig: Option<
            unsafe extern "C" fn(
                dgst: *const c_uchar,
                dgst_len: c_int,
                in_kinv: *const BIGNUM,
                in_r: *const BIGNUM,
                eckey: *mut EC_KEY,
            ) -> *mut ECDSA_SIG,
        >,
    );
    pub fn EC_KEY_METHOD_set_verify(
        meth: *mut EC_KEY_METHOD,
        verify: Option<
            unsafe extern "C" fn(
                type_: c_int,
                dgst: *const c_uchar,
                dgst_len: c_int,
                sigbuf: *const c_uchar,
                sig_len: c_int,
                eckey: *mut EC_KEY,
            ) -> c_int,
        >,
        verify_sig: Option<
            unsafe extern "C" fn(
                dgst: *const c_uchar,
                dgst_len: c_int,
                sig: *const ECDSA_SIG,
                eckey: *mut EC_KEY,
            ) -> c_int,
        >,
    );
    pub fn EC_KEY_METHOD_get_compute_key(
        meth: *const EC_KEY_METHOD,
        pck: *mut Option<
            unsafe extern "C" fn(
                psec: *mut *mut c_uchar,
                pseclen: *mut usize,
                pub_key: *const EC_POINT,
                ecdh: *const EC_KEY,
            ) -> c_int,
        >,
    );
    pub fn EC_KEY_METHOD_get_sign(
        meth: *const EC_KEY_METHOD,
        psign: *mut Option<
            unsafe extern "C" fn(
                type_: c_int,
                dgst: *const c_uchar,
                dlen: c_int,
                sig: *mut c_uchar,
                siglen: *mut c_uint,
                kinv: *const BIGNUM,
                r: *const BIGNUM,
                eckey: *mut EC_KEY,
            ) -> c_int,
        >,
        psign_setup: *mut Option<
            unsafe extern "C" fn(
                eckey: *mut EC_KEY,
                ctx_in: *mut BN_CTX,
                kinvp: *mut *mut BIGNUM,
                rp: *mut *mut BIGNUM,
            ) -> c_int,
        >,
        psign_sig: *mut Option<
            unsafe extern "C" fn(
                dgst: *const c_uchar,
                dgst_len: c_int,
                in_kinv: *const BIGNUM,
                in_r: *const BIGNUM,
                eckey: *mut EC_KEY,
            ) -> *mut ECDSA_SIG,
        >,
    );
    pub fn EC_KEY_METHOD_get_verify(
        meth: *const EC_KEY_METHOD,
        pverify: *mut Option<
            unsafe extern "C" fn(
                type_: c_int,
                dgst: *const c_uchar,
                dgst_len: c_int,
                sigbuf: *const c_uchar,
                sig_len: c_int,
                eckey: *mut EC_KEY,
            ) -> c_int,
        >,
        pverify_sig: *mut Option<
            unsafe extern "C" fn(
                dgst: *const c_uchar,
                dgst_len: c_int,
                sig: *const ECDSA_SIG,
                eckey: *mut EC_KEY,
            ) -> c_int,
        >,
    );
}
