//! Written by `cargo xtask bindings` from `bindings.txt`. Do not edit.

use super::*;

#[repr(C)]
#[derive(Copy, Clone)]
pub struct evp_pkey_method_st {
    _unused: [u8; 0],
}
pub type EVP_PKEY_METHOD = evp_pkey_method_st;
unsafe extern "C" {
    pub fn EVP_PKEY_meth_find(type_: c_int) -> *const EVP_PKEY_METHOD;
    pub fn EVP_PKEY_meth_new(id: c_int, flags: c_int) -> *mut EVP_PKEY_METHOD;
    pub fn EVP_PKEY_meth_get0_info(
        ppkey_id: *mut c_int,
        pflags: *mut c_int,
        meth: *const EVP_PKEY_METHOD,
    );
    pub fn EVP_PKEY_meth_copy(dst: *mut EVP_PKEY_METHOD, src: *const EVP_PKEY_METHOD);
    pub fn EVP_PKEY_meth_set_init(
        pmeth: *mut EVP_PKEY_METHOD,
        init: Option<unsafe extern "C" fn(ctx: *mut EVP_PKEY_CTX) -> c_int>,
    );
    pub fn EVP_PKEY_meth_set_copy(
        pmeth: *mut EVP_PKEY_METHOD,
        copy: Option<unsafe extern "C" fn(dst: *mut EVP_PKEY_CTX, src: *mut EVP_PKEY_CTX) -> c_int>,
    );
    pub fn EVP_PKEY_meth_set_cleanup(
        pmeth: *mut EVP_PKEY_METHOD,
        cleanup: Option<unsafe extern "C" fn(ctx: *mut EVP_PKEY_CTX)>,
    );
    pub fn EVP_PKEY_meth_set_sign(
        pmeth: *mut EVP_PKEY_METHOD,
        sign_init: Option<unsafe extern "C" fn(ctx: *mut EVP_PKEY_CTX) -> c_int>,
        sign: Option<
            unsafe extern "C" fn(
                ctx: *mut EVP_PKEY_CTX,
                sig: *mut c_uchar,
                siglen: *mut usize,
                tbs: *const c_uchar,
                tbslen: usize,
            ) -> c_int,
        >,
    );
    pub fn EVP_PKEY_meth_set_signctx(
        pmeth: *mut EVP_PKEY_METHOD,
        signctx_init: Option<
            unsafe extern "C" fn(ctx: *mut EVP_PKEY_CTX, mctx: *mut EVP_MD_CTX) -> c_int,
        >,
        signctx: Option<
            unsafe extern "C" fn(
                ctx: *mut EVP_PKEY_CTX,
                sig: *mut c_uchar,
                siglen: *mut usize,
                mctx: *mut EVP_MD_CTX,
            ) -> c_int,
        >,
    );
    pub fn EVP_PKEY_meth_set_decrypt(
        pmeth: *mut EVP_PKEY_METHOD,
        decrypt_init: Option<unsafe extern "C" fn(ctx: *mut EVP_PKEY_CTX) -> c_int>,
        decrypt: Option<
            unsafe extern "C" fn(
                ctx: *mut EVP_PKEY_CTX,
                out: *mut c_uchar,
                outlen: *mut usize,
                in_: *const c_uchar,
                inlen: usize,
            ) -> c_int,
        >,
    );
    pub fn EVP_PKEY_meth_set_derive(
        pmeth: *mut EVP_PKEY_METHOD,
        derive_init: Option<unsafe extern "C" fn(ctx: *mut EVP_PKEY_CTX) -> c_int>,
        derive: Option<
            unsafe extern "C" fn(
                ctx: *mut EVP_PKEY_CTX,
                key: *mut c_uchar,
                keylen: *mut usize,
            ) -> c_int,
        >,
    );
    pub fn EVP_PKEY_meth_set_ctrl(
        pmeth: *mut EVP_PKEY_METHOD,
        ctrl: Option<
            unsafe extern "C" fn(
                ctx: *mut EVP_PKEY_CTX,
                type_: c_int,
                p1: c_int,
                p2: *mut c_void,
            ) -> c_int,
        >,
        ctrl_str: Option<
            unsafe extern "C" fn(
                ctx: *mut EVP_PKEY_CTX,
                type_: *const c_char,
                value: *const c_char,
            ) -> c_int,
        >,
    );
    pub fn EVP_PKEY_meth_set_digestsign(
        pmeth: *mut EVP_PKEY_METHOD,
        digestsign: Option<
            unsafe extern "C" fn(
                ctx: *mut EVP_MD_CTX,
                sig: *mut c_uchar,
                siglen: *mut usize,
                tbs: *const c_uchar,
                tbslen: usize,
            ) -> c_int,
        >,
    );
    pub fn EVP_PKEY_meth_set_digestverify(
        pmeth: *mut EVP_PKEY_METHOD,
        digestverify: Option<
            unsafe extern "C" fn(
                ctx: *mut EVP_MD_CTX,
                sig: *const c_uchar,
                siglen: usize,
                tbs: *const c_uchar,
                tbslen: usize,
            ) -> c_int,
        >,
    );
    pub fn EVP_PKEY_meth_get_sign(
        pmeth: *const EVP_PKEY_METHOD,
        psign_init: *mut Option<unsafe extern "C" fn(ctx: *mut EVP_PKEY_CTX) -> c_int>,
        psign: *mut Option<
            unsafe extern "C" fn(
                ctx: *mut EVP_PKEY_CTX,
                sig: *mut c_uchar,
                siglen: *mut usize,
                tbs: *const c_uchar,
                tbslen: usize,
            ) -> c_int,
        >,
    );
    pub fn EVP_PKEY_meth_get_decrypt(
        pmeth: *const EVP_PKEY_METHOD,
        pdecrypt_init: *mut Option<unsafe extern "C" fn(ctx: *mut EVP_PKEY_CTX) -> c_int>,
        pdecrypt: *mut Option<
            unsafe extern "C" fn(
                ctx: *mut EVP_PKEY_CTX,
                out: *mut c_uchar,
                outlen: *mut usize,
                in_: *const c_uchar,
                inlen: usize,
            ) -> c_int,
        >,
    );
    pub fn EVP_PKEY_meth_get_derive(
        pmeth: *const EVP_PKEY_METHOD,
        pderive_init: *mut Option<unsafe extern "C" fn(ctx: *mut EVP_PKEY_CTX) -> c_int>,
        pderive: *mut Option<
            unsafe extern "C" fn(
                ctx: *mut EVP_PKEY_CTX,
                key: *mut c_uchar,
                keylen: *mut usize,
            ) -> c_int,
        >,
    );
    pub fn EVP_PKEY_meth_get_digestsign(
        pmeth: *mut EVP_PKEY_METHOD,
        digestsign: *mut Option<
            unsafe extern "C" fn(
                ctx: *mut EVP_MD_CTX,
                sig: *mut c_uchar,
                siglen: *mut usize,
                tbs: *const c_uchar,
                tbslen: usize,
            ) -> c_int,
        >,
    );
    pub fn EVP_PKEY_meth_get_digestverify(
        pmeth: *mut EVP_PKEY_METHOD,
        digestverify: *mut Option<
            unsafe extern "C" fn(
                ctx: *mut EVP_MD_CTX,
                sig: *const c_uchar,
                siglen: usize,
                tbs: *const c_uchar,
                tbslen: usize,
            ) -> c_int,
        >,
    );
}
