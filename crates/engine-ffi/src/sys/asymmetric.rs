use std::ffi::{c_char, c_int, c_void};

use super::*;

unsafe extern "C" {
    pub fn BN_bin2bn(bytes: *const u8, len: c_int, into: *mut BIGNUM) -> *mut BIGNUM;
    pub fn BN_bn2binpad(number: *const BIGNUM, bytes: *mut u8, len: c_int) -> c_int;
    pub fn BN_num_bits(number: *const BIGNUM) -> c_int;
    pub fn BN_is_negative(number: *const BIGNUM) -> c_int;
    pub fn BN_sub(difference: *mut BIGNUM, a: *const BIGNUM, b: *const BIGNUM) -> c_int;
    pub fn BN_dup(number: *const BIGNUM) -> *mut BIGNUM;
    pub fn BN_clear_free(number: *mut BIGNUM);

    pub fn RSA_new() -> *mut RSA;
    pub fn RSA_free(rsa: *mut RSA);
    pub fn RSA_size(rsa: *const RSA) -> c_int;
    pub fn RSA_set_flags(rsa: *mut RSA, flags: c_int);
    pub fn RSA_set_method(rsa: *mut RSA, method: *const RSA_METHOD) -> c_int;
    pub fn RSA_get_ex_data(rsa: *const RSA, index: c_int) -> *mut c_void;
    pub fn RSA_set_ex_data(rsa: *mut RSA, index: c_int, data: *mut c_void) -> c_int;
    pub fn RSA_get0_n(rsa: *const RSA) -> *const BIGNUM;
    pub fn RSA_get0_e(rsa: *const RSA) -> *const BIGNUM;
    pub fn RSA_get0_d(rsa: *const RSA) -> *const BIGNUM;
    pub fn RSA_get0_p(rsa: *const RSA) -> *const BIGNUM;
    pub fn RSA_get0_q(rsa: *const RSA) -> *const BIGNUM;
    pub fn RSA_get0_dmp1(rsa: *const RSA) -> *const BIGNUM;
    pub fn RSA_get0_dmq1(rsa: *const RSA) -> *const BIGNUM;
    pub fn RSA_get0_iqmp(rsa: *const RSA) -> *const BIGNUM;
    pub fn RSA_set0_key(rsa: *mut RSA, n: *mut BIGNUM, e: *mut BIGNUM, d: *mut BIGNUM) -> c_int;
    pub fn RSA_set0_factors(rsa: *mut RSA, p: *mut BIGNUM, q: *mut BIGNUM) -> c_int;
    pub fn RSA_set0_crt_params(
        rsa: *mut RSA,
        dp: *mut BIGNUM,
        dq: *mut BIGNUM,
        qinv: *mut BIGNUM,
    ) -> c_int;
    pub fn RSA_get_multi_prime_extra_count(rsa: *const RSA) -> c_int;
    pub fn RSA_get0_multi_prime_factors(rsa: *const RSA, primes: *mut *const BIGNUM) -> c_int;
    pub fn RSA_get0_multi_prime_crt_params(
        rsa: *const RSA,
        exponents: *mut *const BIGNUM,
        coefficients: *mut *const BIGNUM,
    ) -> c_int;
    pub fn RSA_set0_multi_prime_params(
        rsa: *mut RSA,
        primes: *mut *mut BIGNUM,
        exponents: *mut *mut BIGNUM,
        coefficients: *mut *mut BIGNUM,
        count: c_int,
    ) -> c_int;
    pub fn RSA_generate_multi_prime_key(
        rsa: *mut RSA,
        bits: c_int,
        primes: c_int,
        e: *mut BIGNUM,
        progress: *mut BN_GENCB,
    ) -> c_int;
    pub fn RSA_padding_add_X931(to: *mut u8, to_len: c_int, from: *const u8, len: c_int) -> c_int;
    pub fn RSA_padding_add_SSLv23(to: *mut u8, to_len: c_int, from: *const u8, len: c_int)
    -> c_int;
    pub fn RSA_padding_check_X931(
        to: *mut u8,
        to_len: c_int,
        from: *const u8,
        len: c_int,
        width: c_int,
    ) -> c_int;
    pub fn RSA_padding_check_SSLv23(
        to: *mut u8,
        to_len: c_int,
        from: *const u8,
        len: c_int,
        width: c_int,
    ) -> c_int;
    pub fn RSA_padding_check_PKCS1_type_1(
        to: *mut u8,
        to_len: c_int,
        from: *const u8,
        len: c_int,
        width: c_int,
    ) -> c_int;
    pub fn RSA_padding_check_PKCS1_type_2(
        to: *mut u8,
        to_len: c_int,
        from: *const u8,
        len: c_int,
        width: c_int,
    ) -> c_int;
    pub fn RSA_PKCS1_OpenSSL() -> *const RSA_METHOD;
    pub fn RSA_meth_dup(method: *const RSA_METHOD) -> *mut RSA_METHOD;
    pub fn RSA_meth_set1_name(method: *mut RSA_METHOD, name: *const c_char) -> c_int;
    pub fn RSA_meth_get_pub_enc(method: *const RSA_METHOD) -> RsaOperation;
    pub fn RSA_meth_get_pub_dec(method: *const RSA_METHOD) -> RsaOperation;
    pub fn RSA_meth_get_priv_enc(method: *const RSA_METHOD) -> RsaOperation;
    pub fn RSA_meth_get_priv_dec(method: *const RSA_METHOD) -> RsaOperation;
    pub fn RSA_meth_set_pub_enc(method: *mut RSA_METHOD, f: RsaOperation) -> c_int;
    pub fn RSA_meth_set_pub_dec(method: *mut RSA_METHOD, f: RsaOperation) -> c_int;
    pub fn RSA_meth_set_priv_enc(method: *mut RSA_METHOD, f: RsaOperation) -> c_int;
    pub fn RSA_meth_set_priv_dec(method: *mut RSA_METHOD, f: RsaOperation) -> c_int;
    pub fn RSA_meth_set_multi_prime_keygen(
        method: *mut RSA_METHOD,
        f: unsafe extern "C" fn(*mut RSA, c_int, c_int, *mut BIGNUM, *mut BN_GENCB) -> c_int,
    ) -> c_int;

    pub fn EC_KEY_new_by_curve_name(nid: c_int) -> *mut EC_KEY;
    pub fn EC_KEY_free(key: *mut EC_KEY);
    pub fn EC_KEY_oct2key(
        key: *mut EC_KEY,
        point: *const u8,
        len: usize,
        ctx: *mut BN_CTX,
    ) -> c_int;
    pub fn EC_KEY_set_method(key: *mut EC_KEY, method: *const EC_KEY_METHOD) -> c_int;
    pub fn EC_KEY_get_ex_data(key: *const EC_KEY, index: c_int) -> *mut c_void;
    pub fn EC_KEY_set_ex_data(key: *mut EC_KEY, index: c_int, data: *mut c_void) -> c_int;
    pub fn EC_KEY_get0_group(key: *const EC_KEY) -> *const EC_GROUP;
    pub fn EC_KEY_get0_private_key(key: *const EC_KEY) -> *const BIGNUM;
    pub fn EC_KEY_get0_public_key(key: *const EC_KEY) -> *const EC_POINT;
    pub fn EC_GROUP_get_curve_name(group: *const EC_GROUP) -> c_int;
    pub fn EC_POINT_new(group: *const EC_GROUP) -> *mut EC_POINT;
    pub fn EC_POINT_free(point: *mut EC_POINT);
    pub fn EC_POINT_mul(
        group: *const EC_GROUP,
        product: *mut EC_POINT,
        n: *const BIGNUM,
        q: *const EC_POINT,
        m: *const BIGNUM,
        ctx: *mut BN_CTX,
    ) -> c_int;
    pub fn EC_POINT_point2oct(
        group: *const EC_GROUP,
        point: *const EC_POINT,
        form: point_conversion_form_t,
        bytes: *mut u8,
        len: usize,
        ctx: *mut BN_CTX,
    ) -> usize;
    pub fn ECDSA_SIG_new() -> *mut ECDSA_SIG;
    pub fn ECDSA_SIG_get0_r(signature: *const ECDSA_SIG) -> *const BIGNUM;
    pub fn ECDSA_SIG_get0_s(signature: *const ECDSA_SIG) -> *const BIGNUM;
    pub fn ECDSA_SIG_set0(signature: *mut ECDSA_SIG, r: *mut BIGNUM, s: *mut BIGNUM) -> c_int;
    pub fn EC_KEY_OpenSSL() -> *const EC_KEY_METHOD;
    pub fn EC_KEY_METHOD_new(like: *const EC_KEY_METHOD) -> *mut EC_KEY_METHOD;
    pub fn EC_KEY_METHOD_get_sign(
        method: *const EC_KEY_METHOD,
        sign: *mut Option<EcdsaSign>,
        setup: *mut Option<EcdsaSetup>,
        sign_sig: *mut Option<EcdsaSignSig>,
    );
    pub fn EC_KEY_METHOD_set_sign(
        method: *mut EC_KEY_METHOD,
        sign: Option<EcdsaSign>,
        setup: Option<EcdsaSetup>,
        sign_sig: EcdsaSignSig,
    );
    pub fn EC_KEY_METHOD_get_verify(
        method: *const EC_KEY_METHOD,
        verify: *mut Option<EcdsaVerify>,
        verify_sig: *mut Option<EcdsaVerifySig>,
    );
    pub fn EC_KEY_METHOD_set_verify(
        method: *mut EC_KEY_METHOD,
        verify: Option<EcdsaVerify>,
        verify_sig: EcdsaVerifySig,
    );
    pub fn EC_KEY_METHOD_get_compute_key(method: *const EC_KEY_METHOD, f: *mut Option<Ecdh>);
    pub fn EC_KEY_METHOD_set_compute_key(method: *mut EC_KEY_METHOD, f: Ecdh);
}
