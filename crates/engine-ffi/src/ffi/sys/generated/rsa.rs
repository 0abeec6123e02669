//! Written by `cargo xtask bindings` from `bindings.txt`. Do not edit.

use super::*;

pub const RSA_FLAG_EXT_PKEY: i32 = 32;
unsafe extern "C" {
    pub fn RSA_set0_multi_prime_params(
        r: *mut RSA,
        primes: *mut *mut BIGNUM,
        exps: *mut *mut BIGNUM,
        coeffs: *mut *mut BIGNUM,
        pnum: c_int,
    ) -> c_int;
    pub fn RSA_get_multi_prime_extra_count(r: *const RSA) -> c_int;
    pub fn RSA_get0_multi_prime_factors(r: *const RSA, primes: *mut *const BIGNUM) -> c_int;
    pub fn RSA_get0_multi_prime_crt_params(
        r: *const RSA,
        exps: *mut *const BIGNUM,
        coeffs: *mut *const BIGNUM,
    ) -> c_int;
    pub fn RSA_get0_n(d: *const RSA) -> *const BIGNUM;
    pub fn RSA_get0_e(d: *const RSA) -> *const BIGNUM;
    pub fn RSA_get0_d(d: *const RSA) -> *const BIGNUM;
    pub fn RSA_get0_p(d: *const RSA) -> *const BIGNUM;
    pub fn RSA_get0_q(d: *const RSA) -> *const BIGNUM;
    pub fn RSA_get0_dmp1(r: *const RSA) -> *const BIGNUM;
    pub fn RSA_get0_dmq1(r: *const RSA) -> *const BIGNUM;
    pub fn RSA_get0_iqmp(r: *const RSA) -> *const BIGNUM;
    pub fn RSA_set_flags(r: *mut RSA, flags: c_int);
    pub fn RSA_generate_multi_prime_key(
        rsa: *mut RSA,
        bits: c_int,
        primes: c_int,
        e: *mut BIGNUM,
        cb: *mut BN_GENCB,
    ) -> c_int;
    pub fn RSA_set_method(rsa: *mut RSA, meth: *const RSA_METHOD) -> c_int;
    pub fn RSA_PKCS1_OpenSSL() -> *const RSA_METHOD;
    pub fn RSA_padding_check_PKCS1_type_1(
        to: *mut c_uchar,
        tlen: c_int,
        f: *const c_uchar,
        fl: c_int,
        rsa_len: c_int,
    ) -> c_int;
    pub fn RSA_padding_add_SSLv23(
        to: *mut c_uchar,
        tlen: c_int,
        f: *const c_uchar,
        fl: c_int,
    ) -> c_int;
    pub fn RSA_padding_check_SSLv23(
        to: *mut c_uchar,
        tlen: c_int,
        f: *const c_uchar,
        fl: c_int,
        rsa_len: c_int,
    ) -> c_int;
    pub fn RSA_padding_add_X931(
        to: *mut c_uchar,
        tlen: c_int,
        f: *const c_uchar,
        fl: c_int,
    ) -> c_int;
    pub fn RSA_padding_check_X931(
        to: *mut c_uchar,
        tlen: c_int,
        f: *const c_uchar,
        fl: c_int,
        rsa_len: c_int,
    ) -> c_int;
    pub fn RSA_set_ex_data(r: *mut RSA, idx: c_int, arg: *mut c_void) -> c_int;
    pub fn RSA_get_ex_data(r: *const RSA, idx: c_int) -> *mut c_void;
    pub fn RSA_meth_dup(meth: *const RSA_METHOD) -> *mut RSA_METHOD;
    pub fn RSA_meth_set1_name(meth: *mut RSA_METHOD, name: *const c_char) -> c_int;
    pub fn RSA_meth_get_pub_enc(
        meth: *const RSA_METHOD,
    ) -> Option<
        unsafe extern "C" fn(
            meth: c_int,
            arg1: *const c_uchar,
            arg2: *mut c_uchar,
            arg3: *mut RSA,
            arg4: c_int,
        ) -> c_int,
    >;
    pub fn RSA_meth_set_pub_enc(
        rsa: *mut RSA_METHOD,
        pub_enc: Option<
            unsafe extern "C" fn(
                flen: c_int,
                from: *const c_uchar,
                to: *mut c_uchar,
                rsa: *mut RSA,
                padding: c_int,
            ) -> c_int,
        >,
    ) -> c_int;
    pub fn RSA_meth_get_pub_dec(
        meth: *const RSA_METHOD,
    ) -> Option<
        unsafe extern "C" fn(
            meth: c_int,
            arg1: *const c_uchar,
            arg2: *mut c_uchar,
            arg3: *mut RSA,
            arg4: c_int,
        ) -> c_int,
    >;
    pub fn RSA_meth_set_pub_dec(
        rsa: *mut RSA_METHOD,
        pub_dec: Option<
            unsafe extern "C" fn(
                flen: c_int,
                from: *const c_uchar,
                to: *mut c_uchar,
                rsa: *mut RSA,
                padding: c_int,
            ) -> c_int,
        >,
    ) -> c_int;
    pub fn RSA_meth_get_priv_enc(
        meth: *const RSA_METHOD,
    ) -> Option<
        unsafe extern "C" fn(
            meth: c_int,
            arg1: *const c_uchar,
            arg2: *mut c_uchar,
            arg3: *mut RSA,
            arg4: c_int,
        ) -> c_int,
    >;
    pub fn RSA_meth_set_priv_enc(
        rsa: *mut RSA_METHOD,
        priv_enc: Option<
            unsafe extern "C" fn(
                flen: c_int,
                from: *const c_uchar,
                to: *mut c_uchar,
                rsa: *mut RSA,
                padding: c_int,
            ) -> c_int,
        >,
    ) -> c_int;
    pub fn RSA_meth_get_priv_dec(
        meth: *const RSA_METHOD,
    ) -> Option<
        unsafe extern "C" fn(
            meth: c_int,
            arg1: *const c_uchar,
            arg2: *mut c_uchar,
            arg3: *mut RSA,
            arg4: c_int,
        ) -> c_int,
    >;
    pub fn RSA_meth_set_priv_dec(
        rsa: *mut RSA_METHOD,
        priv_dec: Option<
            unsafe extern "C" fn(
                flen: c_int,
                from: *const c_uchar,
                to: *mut c_uchar,
                rsa: *mut RSA,
                padding: c_int,
            ) -> c_int,
        >,
    ) -> c_int;
    pub fn RSA_meth_set_multi_prime_keygen(
        meth: *mut RSA_METHOD,
        keygen: Option<
            unsafe extern "C" fn(
                rsa: *mut RSA,
                bits: c_int,
                primes: c_int,
                e: *mut BIGNUM,
                cb: *mut BN_GENCB,
            ) -> c_int,
        >,
    ) -> c_int;
}
