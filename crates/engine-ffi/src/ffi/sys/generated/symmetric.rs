//! Written by `cargo xtask bindings` from `bindings.txt`. Do not edit.

use super::*;

pub const EVP_MD_CTX_FLAG_NO_INIT: i32 = 256;
pub const EVP_CIPH_ECB_MODE: i32 = 1;
pub const EVP_CIPH_CBC_MODE: i32 = 2;
pub const EVP_CIPH_CTR_MODE: i32 = 5;
pub const EVP_CIPH_GCM_MODE: i32 = 6;
pub const EVP_CIPH_CUSTOM_IV: i32 = 16;
pub const EVP_CIPH_ALWAYS_CALL_INIT: i32 = 32;
pub const EVP_CIPH_CTRL_INIT: i32 = 64;
pub const EVP_CIPH_CUSTOM_COPY: i32 = 1024;
pub const EVP_CIPH_CUSTOM_IV_LENGTH: i32 = 2048;
pub const EVP_CIPH_FLAG_DEFAULT_ASN1: i32 = 4096;
pub const EVP_CIPH_FLAG_CUSTOM_CIPHER: i32 = 1048576;
pub const EVP_CIPH_FLAG_AEAD_CIPHER: i32 = 2097152;
pub const EVP_CTRL_INIT: i32 = 0;
pub const EVP_CTRL_COPY: i32 = 8;
pub const EVP_CTRL_AEAD_SET_IVLEN: i32 = 9;
pub const EVP_CTRL_AEAD_GET_TAG: i32 = 16;
pub const EVP_CTRL_AEAD_SET_TAG: i32 = 17;
pub const EVP_CTRL_GCM_SET_IV_FIXED: i32 = 18;
pub const EVP_CTRL_GCM_IV_GEN: i32 = 19;
pub const EVP_CTRL_AEAD_TLS1_AAD: i32 = 22;
pub const EVP_CTRL_GCM_SET_IV_INV: i32 = 24;
pub const EVP_CTRL_GET_IVLEN: i32 = 37;
unsafe extern "C" {
    pub fn EVP_MD_meth_dup(md: *const EVP_MD) -> *mut EVP_MD;
    pub fn EVP_MD_meth_set_app_datasize(md: *mut EVP_MD, datasize: c_int) -> c_int;
    pub fn EVP_MD_meth_set_init(
        md: *mut EVP_MD,
        init: Option<unsafe extern "C" fn(ctx: *mut EVP_MD_CTX) -> c_int>,
    ) -> c_int;
    pub fn EVP_MD_meth_set_update(
        md: *mut EVP_MD,
        update: Option<
            unsafe extern "C" fn(ctx: *mut EVP_MD_CTX, data: *const c_void, count: usize) -> c_int,
        >,
    ) -> c_int;
    pub fn EVP_MD_meth_set_final(
        md: *mut EVP_MD,
        final_: Option<unsafe extern "C" fn(ctx: *mut EVP_MD_CTX, md: *mut c_uchar) -> c_int>,
    ) -> c_int;
    pub fn EVP_MD_meth_set_copy(
        md: *mut EVP_MD,
        copy: Option<unsafe extern "C" fn(to: *mut EVP_MD_CTX, from: *const EVP_MD_CTX) -> c_int>,
    ) -> c_int;
    pub fn EVP_MD_meth_set_cleanup(
        md: *mut EVP_MD,
        cleanup: Option<unsafe extern "C" fn(ctx: *mut EVP_MD_CTX) -> c_int>,
    ) -> c_int;
    pub fn EVP_MD_meth_set_ctrl(
        md: *mut EVP_MD,
        ctrl: Option<
            unsafe extern "C" fn(
                ctx: *mut EVP_MD_CTX,
                cmd: c_int,
                p1: c_int,
                p2: *mut c_void,
            ) -> c_int,
        >,
    ) -> c_int;
    pub fn EVP_CIPHER_meth_new(
        cipher_type: c_int,
        block_size: c_int,
        key_len: c_int,
    ) -> *mut EVP_CIPHER;
    pub fn EVP_CIPHER_meth_set_iv_length(cipher: *mut EVP_CIPHER, iv_len: c_int) -> c_int;
    pub fn EVP_CIPHER_meth_set_flags(cipher: *mut EVP_CIPHER, flags: c_ulong) -> c_int;
    pub fn EVP_CIPHER_meth_set_impl_ctx_size(cipher: *mut EVP_CIPHER, ctx_size: c_int) -> c_int;
    pub fn EVP_CIPHER_meth_set_init(
        cipher: *mut EVP_CIPHER,
        init: Option<
            unsafe extern "C" fn(
                ctx: *mut EVP_CIPHER_CTX,
                key: *const c_uchar,
                iv: *const c_uchar,
                enc: c_int,
            ) -> c_int,
        >,
    ) -> c_int;
    pub fn EVP_CIPHER_meth_set_do_cipher(
        cipher: *mut EVP_CIPHER,
        do_cipher: Option<
            unsafe extern "C" fn(
                ctx: *mut EVP_CIPHER_CTX,
                out: *mut c_uchar,
                in_: *const c_uchar,
                inl: usize,
            ) -> c_int,
        >,
    ) -> c_int;
    pub fn EVP_CIPHER_meth_set_cleanup(
        cipher: *mut EVP_CIPHER,
        cleanup: Option<unsafe extern "C" fn(arg1: *mut EVP_CIPHER_CTX) -> c_int>,
    ) -> c_int;
    pub fn EVP_CIPHER_meth_set_ctrl(
        cipher: *mut EVP_CIPHER,
        ctrl: Option<
            unsafe extern "C" fn(
                arg1: *mut EVP_CIPHER_CTX,
                type_: c_int,
                arg: c_int,
                ptr: *mut c_void,
            ) -> c_int,
        >,
    ) -> c_int;
    pub fn EVP_MD_CTX_set_update_fn(
        ctx: *mut EVP_MD_CTX,
        update: Option<
            unsafe extern "C" fn(ctx: *mut EVP_MD_CTX, data: *const c_void, count: usize) -> c_int,
        >,
    );
    pub fn EVP_MD_CTX_pkey_ctx(ctx: *const EVP_MD_CTX) -> *mut EVP_PKEY_CTX;
    pub fn EVP_MD_CTX_md_data(ctx: *const EVP_MD_CTX) -> *mut c_void;
    pub fn EVP_CIPHER_CTX_encrypting(ctx: *const EVP_CIPHER_CTX) -> c_int;
    pub fn EVP_CIPHER_CTX_iv_noconst(ctx: *mut EVP_CIPHER_CTX) -> *mut c_uchar;
    pub fn EVP_CIPHER_CTX_set_num(ctx: *mut EVP_CIPHER_CTX, num: c_int);
    pub fn EVP_CIPHER_CTX_get_cipher_data(ctx: *const EVP_CIPHER_CTX) -> *mut c_void;
    pub fn EVP_MD_CTX_set_flags(ctx: *mut EVP_MD_CTX, flags: c_int);
    pub fn EVP_add_cipher(cipher: *const EVP_CIPHER) -> c_int;
}
