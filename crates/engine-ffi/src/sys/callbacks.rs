use std::ffi::{c_char, c_int, c_long, c_uint, c_void};

use super::*;

pub type EngineHook = unsafe extern "C" fn(*mut ENGINE) -> c_int;
pub type EngineCtrl = unsafe extern "C" fn(
    *mut ENGINE,
    c_int,
    c_long,
    *mut c_void,
    Option<unsafe extern "C" fn()>,
) -> c_int;
pub type KeyLoader =
    unsafe extern "C" fn(*mut ENGINE, *const c_char, *mut UI_METHOD, *mut c_void) -> *mut EVP_PKEY;
pub type DigestHook = unsafe extern "C" fn(*mut EVP_MD_CTX) -> c_int;
pub type DigestUpdate = unsafe extern "C" fn(*mut EVP_MD_CTX, *const c_void, usize) -> c_int;
pub type CipherInit =
    unsafe extern "C" fn(*mut EVP_CIPHER_CTX, *const u8, *const u8, c_int) -> c_int;
pub type CipherUpdate =
    unsafe extern "C" fn(*mut EVP_CIPHER_CTX, *mut u8, *const u8, usize) -> c_int;
pub type CipherCtrl = unsafe extern "C" fn(*mut EVP_CIPHER_CTX, c_int, c_int, *mut c_void) -> c_int;
pub type CipherCleanup = unsafe extern "C" fn(*mut EVP_CIPHER_CTX) -> c_int;
pub type RsaOperation = unsafe extern "C" fn(c_int, *const u8, *mut u8, *mut RSA, c_int) -> c_int;
pub type EcdsaSign = unsafe extern "C" fn(
    c_int,
    *const u8,
    c_int,
    *mut u8,
    *mut c_uint,
    *const BIGNUM,
    *const BIGNUM,
    *mut EC_KEY,
) -> c_int;
pub type EcdsaSetup =
    unsafe extern "C" fn(*mut EC_KEY, *mut BN_CTX, *mut *mut BIGNUM, *mut *mut BIGNUM) -> c_int;
pub type EcdsaSignSig = unsafe extern "C" fn(
    *const u8,
    c_int,
    *const BIGNUM,
    *const BIGNUM,
    *mut EC_KEY,
) -> *mut ECDSA_SIG;
pub type EcdsaVerify =
    unsafe extern "C" fn(c_int, *const u8, c_int, *const u8, c_int, *mut EC_KEY) -> c_int;
pub type EcdsaVerifySig =
    unsafe extern "C" fn(*const u8, c_int, *const ECDSA_SIG, *mut EC_KEY) -> c_int;
pub type Ecdh =
    unsafe extern "C" fn(*mut *mut u8, *mut usize, *const EC_POINT, *const EC_KEY) -> c_int;
pub type PkeyHook = unsafe extern "C" fn(*mut EVP_PKEY_CTX) -> c_int;
pub type PkeyCopy = unsafe extern "C" fn(*mut EVP_PKEY_CTX, *mut EVP_PKEY_CTX) -> c_int;
pub type PkeyKeygen = unsafe extern "C" fn(*mut EVP_PKEY_CTX, *mut EVP_PKEY) -> c_int;
pub type PkeyCleanup = unsafe extern "C" fn(*mut EVP_PKEY_CTX);
pub type PkeyOperation =
    unsafe extern "C" fn(*mut EVP_PKEY_CTX, *mut u8, *mut usize, *const u8, usize) -> c_int;
pub type PkeyDerive = unsafe extern "C" fn(*mut EVP_PKEY_CTX, *mut u8, *mut usize) -> c_int;
pub type PkeyCtrl = unsafe extern "C" fn(*mut EVP_PKEY_CTX, c_int, c_int, *mut c_void) -> c_int;
pub type PkeyCtrlStr =
    unsafe extern "C" fn(*mut EVP_PKEY_CTX, *const c_char, *const c_char) -> c_int;
pub type SignCtxInit = unsafe extern "C" fn(*mut EVP_PKEY_CTX, *mut EVP_MD_CTX) -> c_int;
pub type SignCtx =
    unsafe extern "C" fn(*mut EVP_PKEY_CTX, *mut u8, *mut usize, *mut EVP_MD_CTX) -> c_int;
pub type DigestSign =
    unsafe extern "C" fn(*mut EVP_MD_CTX, *mut u8, *mut usize, *const u8, usize) -> c_int;
pub type DigestVerify =
    unsafe extern "C" fn(*mut EVP_MD_CTX, *const u8, usize, *const u8, usize) -> c_int;
pub type Pkcs8Decode = unsafe extern "C" fn(*mut EVP_PKEY, *const PKCS8_PRIV_KEY_INFO) -> c_int;
pub type Asn1Ctrl = unsafe extern "C" fn(*mut EVP_PKEY, c_int, c_long, *mut c_void) -> c_int;
