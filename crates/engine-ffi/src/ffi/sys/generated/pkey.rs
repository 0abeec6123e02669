//! Written by `cargo xtask bindings` from `bindings.txt`. Do not edit.

use super::*;

pub const ASN1_PKEY_DYNAMIC: i32 = 2;
pub const ASN1_PKEY_CTRL_DEFAULT_MD_NID: i32 = 3;
pub const EVP_PKEY_CTRL_DIGESTINIT: i32 = 7;
pub const EVP_PKEY_CTRL_GET_MD: i32 = 13;
pub const EVP_PKEY_CTRL_GET_RSA_PSS_SALTLEN: i32 = 4103;
pub const EVP_PKEY_CTRL_GET_RSA_MGF1_MD: i32 = 4104;
pub const EVP_PKEY_CTRL_GET_RSA_OAEP_MD: i32 = 4107;
pub const EVP_PKEY_CTRL_GET_RSA_OAEP_LABEL: i32 = 4108;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct asn1_pctx_st {
    _unused: [u8; 0],
}
pub type ASN1_PCTX = asn1_pctx_st;
#[repr(C)]
#[derive(Copy, Clone)]
pub struct X509_pubkey_st {
    _unused: [u8; 0],
}
pub type X509_PUBKEY = X509_pubkey_st;
unsafe extern "C" {
    pub fn EVP_PKEY_set_type(pkey: *mut EVP_PKEY, type_: c_int) -> c_int;
    pub fn EVP_PKEY_set1_engine(pkey: *mut EVP_PKEY, e: *mut ENGINE) -> c_int;
    pub fn EVP_PKEY_get0_engine(pkey: *const EVP_PKEY) -> *mut ENGINE;
    pub fn EVP_PKEY_get0(pkey: *const EVP_PKEY) -> *mut c_void;
    pub fn EVP_PKEY_asn1_find(pe: *mut *mut ENGINE, type_: c_int) -> *const EVP_PKEY_ASN1_METHOD;
    pub fn EVP_PKEY_asn1_add0(ameth: *const EVP_PKEY_ASN1_METHOD) -> c_int;
    pub fn EVP_PKEY_asn1_get0_info(
        ppkey_id: *mut c_int,
        pkey_base_id: *mut c_int,
        ppkey_flags: *mut c_int,
        pinfo: *mut *const c_char,
        ppem_str: *mut *const c_char,
        ameth: *const EVP_PKEY_ASN1_METHOD,
    ) -> c_int;
    pub fn EVP_PKEY_asn1_new(
        id: c_int,
        flags: c_int,
        pem_str: *const c_char,
        info: *const c_char,
    ) -> *mut EVP_PKEY_ASN1_METHOD;
    pub fn EVP_PKEY_asn1_copy(dst: *mut EVP_PKEY_ASN1_METHOD, src: *const EVP_PKEY_ASN1_METHOD);
    pub fn EVP_PKEY_asn1_set_public(
        ameth: *mut EVP_PKEY_ASN1_METHOD,
        pub_decode: Option<
            unsafe extern "C" fn(pk: *mut EVP_PKEY, pub_: *mut X509_PUBKEY) -> c_int,
        >,
        pub_encode: Option<
            unsafe extern "C" fn(pub_: *mut X509_PUBKEY, pk: *const EVP_PKEY) -> c_int,
        >,
        pub_cmp: Option<unsafe extern "C" fn(a: *const EVP_PKEY, b: *const EVP_PKEY) -> c_int>,
        pub_print: Option<
            unsafe extern "C" fn(
                out: *mut BIO,
                pkey: *const EVP_PKEY,
                indent: c_int,
                pctx: *mut ASN1_PCTX,
            ) -> c_int,
        >,
        pkey_size: Option<unsafe extern "C" fn(pk: *const EVP_PKEY) -> c_int>,
        pkey_bits: Option<unsafe extern "C" fn(pk: *const EVP_PKEY) -> c_int>,
    );
    pub fn EVP_PKEY_asn1_set_private(
        ameth: *mut EVP_PKEY_ASN1_METHOD,
        priv_decode: Option<
            unsafe extern "C" fn(pk: *mut EVP_PKEY, p8inf: *const PKCS8_PRIV_KEY_INFO) -> c_int,
        >,
        priv_encode: Option<
            unsafe extern "C" fn(p8: *mut PKCS8_PRIV_KEY_INFO, pk: *const EVP_PKEY) -> c_int,
        >,
        priv_print: Option<
            unsafe extern "C" fn(
                out: *mut BIO,
                pkey: *const EVP_PKEY,
                indent: c_int,
                pctx: *mut ASN1_PCTX,
            ) -> c_int,
        >,
    );
    pub fn EVP_PKEY_asn1_set_free(
        ameth: *mut EVP_PKEY_ASN1_METHOD,
        pkey_free: Option<unsafe extern "C" fn(pkey: *mut EVP_PKEY)>,
    );
    pub fn EVP_PKEY_asn1_set_ctrl(
        ameth: *mut EVP_PKEY_ASN1_METHOD,
        pkey_ctrl: Option<
            unsafe extern "C" fn(
                pkey: *mut EVP_PKEY,
                op: c_int,
                arg1: c_long,
                arg2: *mut c_void,
            ) -> c_int,
        >,
    );
    pub fn EVP_PKEY_CTX_set_data(ctx: *mut EVP_PKEY_CTX, data: *mut c_void);
    pub fn EVP_PKEY_CTX_get_data(ctx: *mut EVP_PKEY_CTX) -> *mut c_void;
    pub fn EVP_PKEY_CTX_get0_pkey(ctx: *mut EVP_PKEY_CTX) -> *mut EVP_PKEY;
    pub fn EVP_PKEY_CTX_get0_peerkey(ctx: *mut EVP_PKEY_CTX) -> *mut EVP_PKEY;
    pub fn X509_PUBKEY_free(a: *mut X509_PUBKEY);
    pub fn d2i_X509_PUBKEY(
        a: *mut *mut X509_PUBKEY,
        in_: *mut *const c_uchar,
        len: c_long,
    ) -> *mut X509_PUBKEY;
    pub fn X509_PUBKEY_get0(key: *mut X509_PUBKEY) -> *mut EVP_PKEY;
    pub fn EVP_PKEY_get_attr_by_NID(key: *const EVP_PKEY, nid: c_int, lastpos: c_int) -> c_int;
    pub fn EVP_PKEY_get_attr(key: *const EVP_PKEY, loc: c_int) -> *mut X509_ATTRIBUTE;
    pub fn EVP_PKEY_add1_attr_by_NID(
        key: *mut EVP_PKEY,
        nid: c_int,
        type_: c_int,
        bytes: *const c_uchar,
        len: c_int,
    ) -> c_int;
    pub fn i2d_PKCS8_PRIV_KEY_INFO(a: *mut PKCS8_PRIV_KEY_INFO, out: *mut *mut c_uchar) -> c_int;
    pub fn PKCS8_pkey_set0(
        priv_: *mut PKCS8_PRIV_KEY_INFO,
        aobj: *mut ASN1_OBJECT,
        version: c_int,
        ptype: c_int,
        pval: *mut c_void,
        penc: *mut c_uchar,
        penclen: c_int,
    ) -> c_int;
    pub fn PKCS8_pkey_get0(
        ppkalg: *mut *const ASN1_OBJECT,
        pk: *mut *const c_uchar,
        ppklen: *mut c_int,
        pa: *mut *const X509_ALGOR,
        p8: *const PKCS8_PRIV_KEY_INFO,
    ) -> c_int;
}
