use std::ffi::{c_char, c_int, c_ulong, c_void};

use super::*;

unsafe extern "C" {
    pub fn EVP_sha1() -> *const EVP_MD;
    pub fn EVP_sha224() -> *const EVP_MD;
    pub fn EVP_sha256() -> *const EVP_MD;
    pub fn EVP_sha384() -> *const EVP_MD;
    pub fn EVP_sha512() -> *const EVP_MD;
    pub fn EVP_get_digestbyname(name: *const c_char) -> *const EVP_MD;
    pub fn EVP_MD_type(md: *const EVP_MD) -> c_int;
    pub fn EVP_MD_meth_dup(md: *const EVP_MD) -> *mut EVP_MD;
    pub fn EVP_MD_meth_set_app_datasize(md: *mut EVP_MD, len: c_int) -> c_int;
    pub fn EVP_MD_meth_set_init(md: *mut EVP_MD, f: DigestHook) -> c_int;
    pub fn EVP_MD_meth_set_update(md: *mut EVP_MD, f: DigestUpdate) -> c_int;
    pub fn EVP_MD_meth_set_final(
        md: *mut EVP_MD,
        f: unsafe extern "C" fn(*mut EVP_MD_CTX, *mut u8) -> c_int,
    ) -> c_int;
    pub fn EVP_MD_meth_set_copy(
        md: *mut EVP_MD,
        f: unsafe extern "C" fn(*mut EVP_MD_CTX, *const EVP_MD_CTX) -> c_int,
    ) -> c_int;
    pub fn EVP_MD_meth_set_cleanup(md: *mut EVP_MD, f: DigestHook) -> c_int;
    pub fn EVP_MD_meth_set_ctrl(
        md: *mut EVP_MD,
        f: Option<unsafe extern "C" fn(*mut EVP_MD_CTX, c_int, c_int, *mut c_void) -> c_int>,
    ) -> c_int;
    pub fn EVP_MD_CTX_md(ctx: *const EVP_MD_CTX) -> *const EVP_MD;
    pub fn EVP_MD_CTX_md_data(ctx: *const EVP_MD_CTX) -> *mut c_void;
    pub fn EVP_MD_CTX_pkey_ctx(ctx: *const EVP_MD_CTX) -> *mut EVP_PKEY_CTX;
    pub fn EVP_MD_CTX_set_flags(ctx: *mut EVP_MD_CTX, flags: c_int);
    pub fn EVP_MD_CTX_set_update_fn(ctx: *mut EVP_MD_CTX, f: DigestUpdate);

    pub fn EVP_aes_128_ecb() -> *const EVP_CIPHER;
    pub fn EVP_aes_192_ecb() -> *const EVP_CIPHER;
    pub fn EVP_aes_256_ecb() -> *const EVP_CIPHER;
    pub fn EVP_aes_128_cbc() -> *const EVP_CIPHER;
    pub fn EVP_aes_192_cbc() -> *const EVP_CIPHER;
    pub fn EVP_aes_256_cbc() -> *const EVP_CIPHER;
    pub fn EVP_aes_128_ctr() -> *const EVP_CIPHER;
    pub fn EVP_aes_192_ctr() -> *const EVP_CIPHER;
    pub fn EVP_aes_256_ctr() -> *const EVP_CIPHER;
    pub fn EVP_aes_128_gcm() -> *const EVP_CIPHER;
    pub fn EVP_aes_192_gcm() -> *const EVP_CIPHER;
    pub fn EVP_aes_256_gcm() -> *const EVP_CIPHER;
    pub fn EVP_add_cipher(cipher: *const EVP_CIPHER) -> c_int;
    pub fn EVP_get_cipherbyname(name: *const c_char) -> *const EVP_CIPHER;
    pub fn EVP_CIPHER_flags(cipher: *const EVP_CIPHER) -> c_ulong;
    pub fn EVP_CIPHER_block_size(cipher: *const EVP_CIPHER) -> c_int;
    pub fn EVP_CIPHER_key_length(cipher: *const EVP_CIPHER) -> c_int;
    pub fn EVP_CIPHER_iv_length(cipher: *const EVP_CIPHER) -> c_int;
    pub fn EVP_CIPHER_meth_new(nid: c_int, block_len: c_int, key_len: c_int) -> *mut EVP_CIPHER;
    pub fn EVP_CIPHER_meth_set_iv_length(cipher: *mut EVP_CIPHER, len: c_int) -> c_int;
    pub fn EVP_CIPHER_meth_set_flags(cipher: *mut EVP_CIPHER, flags: c_ulong) -> c_int;
    pub fn EVP_CIPHER_meth_set_impl_ctx_size(cipher: *mut EVP_CIPHER, len: c_int) -> c_int;
    pub fn EVP_CIPHER_meth_set_init(cipher: *mut EVP_CIPHER, f: CipherInit) -> c_int;
    pub fn EVP_CIPHER_meth_set_do_cipher(cipher: *mut EVP_CIPHER, f: CipherUpdate) -> c_int;
    pub fn EVP_CIPHER_meth_set_ctrl(cipher: *mut EVP_CIPHER, f: CipherCtrl) -> c_int;
    pub fn EVP_CIPHER_meth_set_cleanup(cipher: *mut EVP_CIPHER, f: CipherCleanup) -> c_int;
    pub fn EVP_CIPHER_CTX_cipher(ctx: *const EVP_CIPHER_CTX) -> *const EVP_CIPHER;
    pub fn EVP_CIPHER_CTX_get_cipher_data(ctx: *const EVP_CIPHER_CTX) -> *mut c_void;
    pub fn EVP_CIPHER_CTX_key_length(ctx: *const EVP_CIPHER_CTX) -> c_int;
    pub fn EVP_CIPHER_CTX_iv_noconst(ctx: *mut EVP_CIPHER_CTX) -> *mut u8;
    pub fn EVP_CIPHER_CTX_set_num(ctx: *mut EVP_CIPHER_CTX, num: c_int);
    pub fn EVP_CIPHER_CTX_encrypting(ctx: *const EVP_CIPHER_CTX) -> c_int;
}
