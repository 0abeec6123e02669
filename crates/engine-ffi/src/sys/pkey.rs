use std::ffi::{c_char, c_int, c_long, c_void};

use super::*;

unsafe extern "C" {
    pub fn EVP_PKEY_new() -> *mut EVP_PKEY;
    pub fn EVP_PKEY_free(key: *mut EVP_PKEY);
    pub fn EVP_PKEY_id(key: *const EVP_PKEY) -> c_int;
    pub fn EVP_PKEY_get0(key: *const EVP_PKEY) -> *mut c_void;
    pub fn EVP_PKEY_set1_RSA(key: *mut EVP_PKEY, rsa: *mut RSA) -> c_int;
    pub fn EVP_PKEY_set1_EC_KEY(key: *mut EVP_PKEY, ec: *mut EC_KEY) -> c_int;
    pub fn EVP_PKEY_get0_engine(key: *const EVP_PKEY) -> *mut ENGINE;
    pub fn EVP_PKEY_set1_engine(key: *mut EVP_PKEY, e: *mut ENGINE) -> c_int;
    pub fn EVP_PKEY_new_raw_public_key(
        id: c_int,
        e: *mut ENGINE,
        bytes: *const u8,
        len: usize,
    ) -> *mut EVP_PKEY;
    pub fn EVP_PKEY_new_raw_private_key(
        id: c_int,
        e: *mut ENGINE,
        bytes: *const u8,
        len: usize,
    ) -> *mut EVP_PKEY;
    pub fn EVP_PKEY_get_raw_public_key(
        key: *const EVP_PKEY,
        bytes: *mut u8,
        len: *mut usize,
    ) -> c_int;
    pub fn EVP_PKEY_get_raw_private_key(
        key: *const EVP_PKEY,
        bytes: *mut u8,
        len: *mut usize,
    ) -> c_int;
    pub fn EVP_PKEY_add1_attr_by_NID(
        key: *mut EVP_PKEY,
        nid: c_int,
        kind: c_int,
        bytes: *const u8,
        len: c_int,
    ) -> c_int;
    pub fn EVP_PKEY_get_attr_by_NID(key: *const EVP_PKEY, nid: c_int, after: c_int) -> c_int;
    pub fn EVP_PKEY_get_attr(key: *const EVP_PKEY, at: c_int) -> *mut X509_ATTRIBUTE;
    pub fn EVP_PKEY_CTX_ctrl(
        ctx: *mut EVP_PKEY_CTX,
        id: c_int,
        operation: c_int,
        command: c_int,
        number: c_int,
        pointer: *mut c_void,
    ) -> c_int;
    pub fn EVP_PKEY_CTX_get0_pkey(ctx: *mut EVP_PKEY_CTX) -> *mut EVP_PKEY;
    pub fn EVP_PKEY_CTX_get0_peerkey(ctx: *mut EVP_PKEY_CTX) -> *mut EVP_PKEY;
    pub fn EVP_PKEY_CTX_get_data(ctx: *mut EVP_PKEY_CTX) -> *mut c_void;
    pub fn EVP_PKEY_CTX_set_data(ctx: *mut EVP_PKEY_CTX, data: *mut c_void);

    pub fn EVP_PKEY_meth_find(id: c_int) -> *const EVP_PKEY_METHOD;
    pub fn EVP_PKEY_meth_new(id: c_int, flags: c_int) -> *mut EVP_PKEY_METHOD;
    pub fn EVP_PKEY_meth_copy(to: *mut EVP_PKEY_METHOD, from: *const EVP_PKEY_METHOD);
    pub fn EVP_PKEY_meth_get0_info(
        id: *mut c_int,
        flags: *mut c_int,
        method: *const EVP_PKEY_METHOD,
    );
    pub fn EVP_PKEY_meth_get_init(method: *const EVP_PKEY_METHOD, f: *mut Option<PkeyHook>);
    pub fn EVP_PKEY_meth_set_init(method: *mut EVP_PKEY_METHOD, f: PkeyHook);
    pub fn EVP_PKEY_meth_get_keygen(
        method: *const EVP_PKEY_METHOD,
        init: *mut Option<PkeyHook>,
        f: *mut Option<PkeyKeygen>,
    );
    pub fn EVP_PKEY_meth_set_keygen(
        method: *mut EVP_PKEY_METHOD,
        init: Option<PkeyHook>,
        f: PkeyKeygen,
    );
    pub fn EVP_PKEY_meth_get_copy(method: *const EVP_PKEY_METHOD, f: *mut Option<PkeyCopy>);
    pub fn EVP_PKEY_meth_set_copy(method: *mut EVP_PKEY_METHOD, f: PkeyCopy);
    pub fn EVP_PKEY_meth_get_cleanup(method: *const EVP_PKEY_METHOD, f: *mut Option<PkeyCleanup>);
    pub fn EVP_PKEY_meth_set_cleanup(method: *mut EVP_PKEY_METHOD, f: PkeyCleanup);
    pub fn EVP_PKEY_meth_get_sign(
        method: *const EVP_PKEY_METHOD,
        init: *mut Option<PkeyHook>,
        f: *mut Option<PkeyOperation>,
    );
    pub fn EVP_PKEY_meth_set_sign(
        method: *mut EVP_PKEY_METHOD,
        init: Option<PkeyHook>,
        f: PkeyOperation,
    );
    pub fn EVP_PKEY_meth_get_decrypt(
        method: *const EVP_PKEY_METHOD,
        init: *mut Option<PkeyHook>,
        f: *mut Option<PkeyOperation>,
    );
    pub fn EVP_PKEY_meth_set_decrypt(
        method: *mut EVP_PKEY_METHOD,
        init: Option<PkeyHook>,
        f: PkeyOperation,
    );
    pub fn EVP_PKEY_meth_get_derive(
        method: *const EVP_PKEY_METHOD,
        init: *mut Option<PkeyHook>,
        f: *mut Option<PkeyDerive>,
    );
    pub fn EVP_PKEY_meth_set_derive(
        method: *mut EVP_PKEY_METHOD,
        init: Option<PkeyHook>,
        f: PkeyDerive,
    );
    pub fn EVP_PKEY_meth_get_signctx(
        method: *const EVP_PKEY_METHOD,
        init: *mut Option<SignCtxInit>,
        f: *mut Option<SignCtx>,
    );
    pub fn EVP_PKEY_meth_set_signctx(method: *mut EVP_PKEY_METHOD, init: SignCtxInit, f: SignCtx);
    pub fn EVP_PKEY_meth_get_ctrl(
        method: *const EVP_PKEY_METHOD,
        f: *mut Option<PkeyCtrl>,
        text: *mut Option<PkeyCtrlStr>,
    );
    pub fn EVP_PKEY_meth_set_ctrl(
        method: *mut EVP_PKEY_METHOD,
        f: PkeyCtrl,
        text: Option<PkeyCtrlStr>,
    );
    pub fn EVP_PKEY_meth_get_digestsign(method: *mut EVP_PKEY_METHOD, f: *mut Option<DigestSign>);
    pub fn EVP_PKEY_meth_set_digestsign(method: *mut EVP_PKEY_METHOD, f: DigestSign);
    pub fn EVP_PKEY_meth_get_digestverify(
        method: *mut EVP_PKEY_METHOD,
        f: *mut Option<DigestVerify>,
    );
    pub fn EVP_PKEY_meth_set_digestverify(method: *mut EVP_PKEY_METHOD, f: Option<DigestVerify>);

    pub fn EVP_PKEY_asn1_find(e: *mut *mut ENGINE, id: c_int) -> *const EVP_PKEY_ASN1_METHOD;
    pub fn EVP_PKEY_asn1_get0_info(
        id: *mut c_int,
        base: *mut c_int,
        flags: *mut c_int,
        info: *mut *const c_char,
        pem: *mut *const c_char,
        method: *const EVP_PKEY_ASN1_METHOD,
    ) -> c_int;
    pub fn EVP_PKEY_asn1_new(
        id: c_int,
        flags: c_int,
        pem: *const c_char,
        info: *const c_char,
    ) -> *mut EVP_PKEY_ASN1_METHOD;
    pub fn EVP_PKEY_asn1_copy(to: *mut EVP_PKEY_ASN1_METHOD, from: *const EVP_PKEY_ASN1_METHOD);
    pub fn EVP_PKEY_asn1_set_private(
        method: *mut EVP_PKEY_ASN1_METHOD,
        decode: Pkcs8Decode,
        encode: Option<unsafe extern "C" fn(*mut PKCS8_PRIV_KEY_INFO, *const EVP_PKEY) -> c_int>,
        print: Option<
            unsafe extern "C" fn(*mut BIO, *const EVP_PKEY, c_int, *mut ASN1_PCTX) -> c_int,
        >,
    );
    pub fn EVP_PKEY_asn1_set_ctrl(method: *mut EVP_PKEY_ASN1_METHOD, f: Option<Asn1Ctrl>);

    pub fn d2i_X509_PUBKEY(
        reuse: *mut *mut X509_PUBKEY,
        der: *mut *const u8,
        len: c_long,
    ) -> *mut X509_PUBKEY;
    pub fn X509_PUBKEY_get0(public: *mut X509_PUBKEY) -> *mut EVP_PKEY;
    pub fn X509_PUBKEY_free(public: *mut X509_PUBKEY);
    pub fn EVP_PKEY2PKCS8(key: *mut EVP_PKEY) -> *mut PKCS8_PRIV_KEY_INFO;
    pub fn i2d_PKCS8_PRIV_KEY_INFO(info: *mut PKCS8_PRIV_KEY_INFO, der: *mut *mut u8) -> c_int;
    pub fn PKCS8_PRIV_KEY_INFO_free(info: *mut PKCS8_PRIV_KEY_INFO);
    pub fn PKCS8_pkey_get0(
        object: *mut *const ASN1_OBJECT,
        key: *mut *const u8,
        len: *mut c_int,
        algorithm: *mut *const X509_ALGOR,
        info: *const PKCS8_PRIV_KEY_INFO,
    ) -> c_int;
    pub fn PKCS8_pkey_set0(
        info: *mut PKCS8_PRIV_KEY_INFO,
        object: *mut ASN1_OBJECT,
        version: c_int,
        kind: c_int,
        parameter: *mut c_void,
        key: *mut u8,
        len: c_int,
    ) -> c_int;
}
