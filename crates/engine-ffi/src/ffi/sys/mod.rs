//! OpenSSL 1.1.1's libcrypto under its C names: from `openssl-sys`, and from bindgen where that
//! lacks something.
//!
//! One Cargo run builds both front ends, so `openssl-sys` has usually seen OpenSSL 3's headers.
//! Only what it declares alike for both versions is listed here. `build.rs` chooses the library.

pub use openssl_sys::{
    ASN1_OBJECT, ASN1_OBJECT_free, ASN1_STRING, ASN1_STRING_get0_data, ASN1_STRING_length, BIGNUM,
    BIO, BN_CTX, BN_GENCB, BN_bin2bn, BN_bn2binpad, BN_clear_free, BN_dup, BN_is_negative,
    BN_num_bits, BN_sub, CRYPTO_EX_DATA, CRYPTO_free, CRYPTO_get_ex_new_index, CRYPTO_malloc,
    EC_GROUP, EC_GROUP_get_curve_name, EC_KEY, EC_KEY_free, EC_KEY_get0_group,
    EC_KEY_get0_private_key, EC_KEY_get0_public_key, EC_KEY_new_by_curve_name, EC_POINT,
    EC_POINT_free, EC_POINT_mul, EC_POINT_new, EC_POINT_point2oct, ECDSA_SIG, ECDSA_SIG_new,
    ECDSA_SIG_set0, ENGINE, ERR_STRING_DATA, ERR_get_next_error_library, EVP_CIPH_MODE, EVP_CIPHER,
    EVP_CIPHER_CTX, EVP_MAX_MD_SIZE, EVP_MD, EVP_MD_CTX, EVP_PKEY, EVP_PKEY_ASN1_METHOD,
    EVP_PKEY_CTRL_GET_RSA_PADDING, EVP_PKEY_CTRL_MD, EVP_PKEY_CTX, EVP_PKEY_CTX_ctrl, EVP_PKEY_EC,
    EVP_PKEY_ED25519, EVP_PKEY_RSA, EVP_PKEY_RSA_PSS, EVP_PKEY_X25519, EVP_PKEY_assign,
    EVP_PKEY_free, EVP_PKEY_get_raw_private_key, EVP_PKEY_get_raw_public_key, EVP_PKEY_new,
    EVP_PKEY_new_raw_public_key, EVP_PKEY_set1_EC_KEY, EVP_PKEY_set1_RSA, EVP_aes_128_cbc,
    EVP_aes_128_ctr, EVP_aes_128_ecb, EVP_aes_128_gcm, EVP_aes_192_cbc, EVP_aes_192_ctr,
    EVP_aes_192_ecb, EVP_aes_192_gcm, EVP_aes_256_cbc, EVP_aes_256_ctr, EVP_aes_256_ecb,
    EVP_aes_256_gcm, EVP_get_cipherbyname, EVP_get_digestbyname, EVP_sha1, EVP_sha224, EVP_sha256,
    EVP_sha384, EVP_sha512, NID_X9_62_prime256v1, NID_aes_128_cbc, NID_aes_128_ctr,
    NID_aes_128_ecb, NID_aes_128_gcm, NID_aes_192_cbc, NID_aes_192_ctr, NID_aes_192_ecb,
    NID_aes_192_gcm, NID_aes_256_cbc, NID_aes_256_ctr, NID_aes_256_ecb, NID_aes_256_gcm,
    NID_keyBag, NID_localKeyID, NID_secp384r1, NID_secp521r1, NID_sha1, NID_sha224, NID_sha256,
    NID_sha384, NID_sha512, OBJ_nid2obj, OBJ_nid2sn, OpenSSL_version_num, PKCS8_PRIV_KEY_INFO,
    PKCS8_PRIV_KEY_INFO_free, RAND_bytes, RSA, RSA_METHOD, RSA_NO_PADDING, RSA_PKCS1_OAEP_PADDING,
    RSA_PKCS1_PADDING, RSA_PKCS1_PSS_PADDING, RSA_X931_PADDING, RSA_free, RSA_new,
    RSA_padding_check_PKCS1_type_2, RSA_set0_crt_params, RSA_set0_factors, RSA_set0_key,
    V_ASN1_NULL, V_ASN1_OBJECT, V_ASN1_OCTET_STRING, X509, X509_ALGOR, X509_ATTRIBUTE,
    X509_ATTRIBUTE_get0_data, X509_free, d2i_PUBKEY, d2i_X509, point_conversion_form_t,
};

pub use generated::*;

#[allow(
    non_camel_case_types,
    non_upper_case_globals,
    unused_imports,
    clippy::type_complexity
)]
mod generated {
    mod ec;
    mod library;
    mod pkey;
    mod pkey_method;
    mod renamed;
    mod rsa;
    mod store;
    mod symmetric;

    use std::ffi::{c_char, c_int, c_long, c_uchar, c_uint, c_ulong, c_void};

    pub use self::{
        ec::*, library::*, pkey::*, pkey_method::*, renamed::*, rsa::*, store::*, symmetric::*,
    };
    use super::*;
}
