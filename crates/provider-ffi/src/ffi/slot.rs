//! The places in OpenSSL's dispatch tables, each with its number and function type.
//!
//! One declaration serves for the functions that we offer and for those that we call.

#![expect(non_camel_case_types, reason = "the names are OpenSSL's")]

use std::ffi::c_int;
use std::mem;

use super::sys::*;

/// A place in a dispatch table.
///
/// # Safety
/// `Function` is the function pointer that OpenSSL keeps under `ID` in the tables of `OPERATION`.
pub unsafe trait Slot {
    /// OpenSSL's name for it.
    const NAME: &str;
    /// The operation whose tables have it; 0 for the core's and the provider's own.
    const OPERATION: c_int;
    const ID: c_int;
    type Function: Copy;
}

/// The function in slot `S`.
///
/// # Safety
/// `table` is a terminated table for `S`'s operation.
pub(super) unsafe fn find<S: Slot>(table: *const OSSL_DISPATCH) -> Option<S::Function> {
    // SAFETY: reading stops at the terminator.
    let entries = (0..).map(|index| unsafe { table.add(index).read() });
    let mut entries = entries.take_while(|entry| entry.function_id != 0);
    let function = entries.find(|entry| entry.function_id == S::ID)?.function?;
    // SAFETY: the number stands for this function type.
    Some(unsafe { mem::transmute_copy(&function) })
}

macro_rules! slots {
    ($($operation:tt { $($name:ident $id:ident $type:ident;)* })*) => {$($(
        pub struct $name;

        // SAFETY: the header gives the number and the type one name, which is checked below.
        unsafe impl Slot for $name {
            const NAME: &str = stringify!($name);
            const OPERATION: c_int = $operation;
            const ID: c_int = $id;
            // The header's type is an `Option` of the pointer.
            type Function = <$type as IntoIterator>::Item;
        }

        const _: () = assert!(
            is_same_name(stringify!($id), concat!("OSSL_FUNC_", stringify!($name)))
                && is_same_name(stringify!($type), concat!(stringify!($id), "_fn"))
        );
    )*)*};
}

/// `eq_ignore_ascii_case`, which constants can use only from Rust 1.89 on.
#[allow(dead_code, reason = "Rust 1.88 overlooks the use in unnamed constants")]
const fn is_same_name(one: &str, other: &str) -> bool {
    let (one, other, mut at) = (one.as_bytes(), other.as_bytes(), 0);
    while at < one.len() && at < other.len() && one[at].eq_ignore_ascii_case(&other[at]) {
        at += 1;
    }
    at == one.len() && at == other.len()
}

slots! {
    0 {
        core_get_params OSSL_FUNC_CORE_GET_PARAMS OSSL_FUNC_core_get_params_fn;
        core_get_libctx OSSL_FUNC_CORE_GET_LIBCTX OSSL_FUNC_core_get_libctx_fn;
        CRYPTO_secure_allocated OSSL_FUNC_CRYPTO_SECURE_ALLOCATED
            OSSL_FUNC_CRYPTO_secure_allocated_fn;
        BIO_read_ex OSSL_FUNC_BIO_READ_EX OSSL_FUNC_BIO_read_ex_fn;
        BIO_write_ex OSSL_FUNC_BIO_WRITE_EX OSSL_FUNC_BIO_write_ex_fn;
        BIO_gets OSSL_FUNC_BIO_GETS OSSL_FUNC_BIO_gets_fn;
        provider_teardown OSSL_FUNC_PROVIDER_TEARDOWN OSSL_FUNC_provider_teardown_fn;
        provider_gettable_params OSSL_FUNC_PROVIDER_GETTABLE_PARAMS
            OSSL_FUNC_provider_gettable_params_fn;
        provider_get_params OSSL_FUNC_PROVIDER_GET_PARAMS OSSL_FUNC_provider_get_params_fn;
        provider_query_operation OSSL_FUNC_PROVIDER_QUERY_OPERATION
            OSSL_FUNC_provider_query_operation_fn;
        provider_get_capabilities OSSL_FUNC_PROVIDER_GET_CAPABILITIES
            OSSL_FUNC_provider_get_capabilities_fn;
    }
    OSSL_OP_DIGEST {
        digest_newctx OSSL_FUNC_DIGEST_NEWCTX OSSL_FUNC_digest_newctx_fn;
        digest_init OSSL_FUNC_DIGEST_INIT OSSL_FUNC_digest_init_fn;
        digest_update OSSL_FUNC_DIGEST_UPDATE OSSL_FUNC_digest_update_fn;
        digest_final OSSL_FUNC_DIGEST_FINAL OSSL_FUNC_digest_final_fn;
        digest_freectx OSSL_FUNC_DIGEST_FREECTX OSSL_FUNC_digest_freectx_fn;
        digest_dupctx OSSL_FUNC_DIGEST_DUPCTX OSSL_FUNC_digest_dupctx_fn;
        digest_get_params OSSL_FUNC_DIGEST_GET_PARAMS OSSL_FUNC_digest_get_params_fn;
        digest_gettable_params OSSL_FUNC_DIGEST_GETTABLE_PARAMS OSSL_FUNC_digest_gettable_params_fn;
    }
    OSSL_OP_CIPHER {
        cipher_newctx OSSL_FUNC_CIPHER_NEWCTX OSSL_FUNC_cipher_newctx_fn;
        cipher_encrypt_init OSSL_FUNC_CIPHER_ENCRYPT_INIT OSSL_FUNC_cipher_encrypt_init_fn;
        cipher_decrypt_init OSSL_FUNC_CIPHER_DECRYPT_INIT OSSL_FUNC_cipher_decrypt_init_fn;
        cipher_encrypt_skey_init OSSL_FUNC_CIPHER_ENCRYPT_SKEY_INIT
            OSSL_FUNC_cipher_encrypt_skey_init_fn;
        cipher_decrypt_skey_init OSSL_FUNC_CIPHER_DECRYPT_SKEY_INIT
            OSSL_FUNC_cipher_decrypt_skey_init_fn;
        cipher_update OSSL_FUNC_CIPHER_UPDATE OSSL_FUNC_cipher_update_fn;
        cipher_final OSSL_FUNC_CIPHER_FINAL OSSL_FUNC_cipher_final_fn;
        cipher_cipher OSSL_FUNC_CIPHER_CIPHER OSSL_FUNC_cipher_cipher_fn;
        cipher_freectx OSSL_FUNC_CIPHER_FREECTX OSSL_FUNC_cipher_freectx_fn;
        cipher_dupctx OSSL_FUNC_CIPHER_DUPCTX OSSL_FUNC_cipher_dupctx_fn;
        cipher_get_params OSSL_FUNC_CIPHER_GET_PARAMS OSSL_FUNC_cipher_get_params_fn;
        cipher_get_ctx_params OSSL_FUNC_CIPHER_GET_CTX_PARAMS OSSL_FUNC_cipher_get_ctx_params_fn;
        cipher_set_ctx_params OSSL_FUNC_CIPHER_SET_CTX_PARAMS OSSL_FUNC_cipher_set_ctx_params_fn;
        cipher_gettable_params OSSL_FUNC_CIPHER_GETTABLE_PARAMS OSSL_FUNC_cipher_gettable_params_fn;
        cipher_gettable_ctx_params OSSL_FUNC_CIPHER_GETTABLE_CTX_PARAMS
            OSSL_FUNC_cipher_gettable_ctx_params_fn;
        cipher_settable_ctx_params OSSL_FUNC_CIPHER_SETTABLE_CTX_PARAMS
            OSSL_FUNC_cipher_settable_ctx_params_fn;
    }
    OSSL_OP_MAC {
        mac_newctx OSSL_FUNC_MAC_NEWCTX OSSL_FUNC_mac_newctx_fn;
        mac_dupctx OSSL_FUNC_MAC_DUPCTX OSSL_FUNC_mac_dupctx_fn;
        mac_freectx OSSL_FUNC_MAC_FREECTX OSSL_FUNC_mac_freectx_fn;
        mac_init OSSL_FUNC_MAC_INIT OSSL_FUNC_mac_init_fn;
        mac_init_skey OSSL_FUNC_MAC_INIT_SKEY OSSL_FUNC_mac_init_skey_fn;
        mac_update OSSL_FUNC_MAC_UPDATE OSSL_FUNC_mac_update_fn;
        mac_final OSSL_FUNC_MAC_FINAL OSSL_FUNC_mac_final_fn;
        mac_get_ctx_params OSSL_FUNC_MAC_GET_CTX_PARAMS OSSL_FUNC_mac_get_ctx_params_fn;
        mac_set_ctx_params OSSL_FUNC_MAC_SET_CTX_PARAMS OSSL_FUNC_mac_set_ctx_params_fn;
        mac_gettable_ctx_params OSSL_FUNC_MAC_GETTABLE_CTX_PARAMS
            OSSL_FUNC_mac_gettable_ctx_params_fn;
        mac_settable_ctx_params OSSL_FUNC_MAC_SETTABLE_CTX_PARAMS
            OSSL_FUNC_mac_settable_ctx_params_fn;
    }
    OSSL_OP_RAND {
        rand_newctx OSSL_FUNC_RAND_NEWCTX OSSL_FUNC_rand_newctx_fn;
        rand_freectx OSSL_FUNC_RAND_FREECTX OSSL_FUNC_rand_freectx_fn;
        rand_instantiate OSSL_FUNC_RAND_INSTANTIATE OSSL_FUNC_rand_instantiate_fn;
        rand_uninstantiate OSSL_FUNC_RAND_UNINSTANTIATE OSSL_FUNC_rand_uninstantiate_fn;
        rand_generate OSSL_FUNC_RAND_GENERATE OSSL_FUNC_rand_generate_fn;
        rand_reseed OSSL_FUNC_RAND_RESEED OSSL_FUNC_rand_reseed_fn;
        rand_enable_locking OSSL_FUNC_RAND_ENABLE_LOCKING OSSL_FUNC_rand_enable_locking_fn;
        rand_gettable_ctx_params OSSL_FUNC_RAND_GETTABLE_CTX_PARAMS
            OSSL_FUNC_rand_gettable_ctx_params_fn;
        rand_get_ctx_params OSSL_FUNC_RAND_GET_CTX_PARAMS OSSL_FUNC_rand_get_ctx_params_fn;
        rand_get_seed OSSL_FUNC_RAND_GET_SEED OSSL_FUNC_rand_get_seed_fn;
        rand_clear_seed OSSL_FUNC_RAND_CLEAR_SEED OSSL_FUNC_rand_clear_seed_fn;
    }
    OSSL_OP_KEYMGMT {
        keymgmt_new OSSL_FUNC_KEYMGMT_NEW OSSL_FUNC_keymgmt_new_fn;
        keymgmt_gen_init OSSL_FUNC_KEYMGMT_GEN_INIT OSSL_FUNC_keymgmt_gen_init_fn;
        keymgmt_gen_set_template OSSL_FUNC_KEYMGMT_GEN_SET_TEMPLATE
            OSSL_FUNC_keymgmt_gen_set_template_fn;
        keymgmt_gen_set_params OSSL_FUNC_KEYMGMT_GEN_SET_PARAMS OSSL_FUNC_keymgmt_gen_set_params_fn;
        keymgmt_gen_settable_params OSSL_FUNC_KEYMGMT_GEN_SETTABLE_PARAMS
            OSSL_FUNC_keymgmt_gen_settable_params_fn;
        keymgmt_gen OSSL_FUNC_KEYMGMT_GEN OSSL_FUNC_keymgmt_gen_fn;
        keymgmt_gen_cleanup OSSL_FUNC_KEYMGMT_GEN_CLEANUP OSSL_FUNC_keymgmt_gen_cleanup_fn;
        keymgmt_load OSSL_FUNC_KEYMGMT_LOAD OSSL_FUNC_keymgmt_load_fn;
        keymgmt_free OSSL_FUNC_KEYMGMT_FREE OSSL_FUNC_keymgmt_free_fn;
        keymgmt_get_params OSSL_FUNC_KEYMGMT_GET_PARAMS OSSL_FUNC_keymgmt_get_params_fn;
        keymgmt_gettable_params OSSL_FUNC_KEYMGMT_GETTABLE_PARAMS
            OSSL_FUNC_keymgmt_gettable_params_fn;
        keymgmt_set_params OSSL_FUNC_KEYMGMT_SET_PARAMS OSSL_FUNC_keymgmt_set_params_fn;
        keymgmt_settable_params OSSL_FUNC_KEYMGMT_SETTABLE_PARAMS
            OSSL_FUNC_keymgmt_settable_params_fn;
        keymgmt_query_operation_name OSSL_FUNC_KEYMGMT_QUERY_OPERATION_NAME
            OSSL_FUNC_keymgmt_query_operation_name_fn;
        keymgmt_has OSSL_FUNC_KEYMGMT_HAS OSSL_FUNC_keymgmt_has_fn;
        keymgmt_validate OSSL_FUNC_KEYMGMT_VALIDATE OSSL_FUNC_keymgmt_validate_fn;
        keymgmt_match OSSL_FUNC_KEYMGMT_MATCH OSSL_FUNC_keymgmt_match_fn;
        keymgmt_import OSSL_FUNC_KEYMGMT_IMPORT OSSL_FUNC_keymgmt_import_fn;
        keymgmt_import_types OSSL_FUNC_KEYMGMT_IMPORT_TYPES OSSL_FUNC_keymgmt_import_types_fn;
        keymgmt_export OSSL_FUNC_KEYMGMT_EXPORT OSSL_FUNC_keymgmt_export_fn;
        keymgmt_export_types OSSL_FUNC_KEYMGMT_EXPORT_TYPES OSSL_FUNC_keymgmt_export_types_fn;
        keymgmt_dup OSSL_FUNC_KEYMGMT_DUP OSSL_FUNC_keymgmt_dup_fn;
    }
    OSSL_OP_SKEYMGMT {
        skeymgmt_free OSSL_FUNC_SKEYMGMT_FREE OSSL_FUNC_skeymgmt_free_fn;
        skeymgmt_import OSSL_FUNC_SKEYMGMT_IMPORT OSSL_FUNC_skeymgmt_import_fn;
        skeymgmt_export OSSL_FUNC_SKEYMGMT_EXPORT OSSL_FUNC_skeymgmt_export_fn;
        skeymgmt_generate OSSL_FUNC_SKEYMGMT_GENERATE OSSL_FUNC_skeymgmt_generate_fn;
        skeymgmt_get_key_id OSSL_FUNC_SKEYMGMT_GET_KEY_ID OSSL_FUNC_skeymgmt_get_key_id_fn;
        skeymgmt_imp_settable_params OSSL_FUNC_SKEYMGMT_IMP_SETTABLE_PARAMS
            OSSL_FUNC_skeymgmt_imp_settable_params_fn;
        skeymgmt_gen_settable_params OSSL_FUNC_SKEYMGMT_GEN_SETTABLE_PARAMS
            OSSL_FUNC_skeymgmt_gen_settable_params_fn;
    }
    OSSL_OP_KEYEXCH {
        keyexch_newctx OSSL_FUNC_KEYEXCH_NEWCTX OSSL_FUNC_keyexch_newctx_fn;
        keyexch_init OSSL_FUNC_KEYEXCH_INIT OSSL_FUNC_keyexch_init_fn;
        keyexch_derive OSSL_FUNC_KEYEXCH_DERIVE OSSL_FUNC_keyexch_derive_fn;
        keyexch_set_peer OSSL_FUNC_KEYEXCH_SET_PEER OSSL_FUNC_keyexch_set_peer_fn;
        keyexch_freectx OSSL_FUNC_KEYEXCH_FREECTX OSSL_FUNC_keyexch_freectx_fn;
        keyexch_dupctx OSSL_FUNC_KEYEXCH_DUPCTX OSSL_FUNC_keyexch_dupctx_fn;
        keyexch_set_ctx_params OSSL_FUNC_KEYEXCH_SET_CTX_PARAMS OSSL_FUNC_keyexch_set_ctx_params_fn;
        keyexch_settable_ctx_params OSSL_FUNC_KEYEXCH_SETTABLE_CTX_PARAMS
            OSSL_FUNC_keyexch_settable_ctx_params_fn;
        keyexch_get_ctx_params OSSL_FUNC_KEYEXCH_GET_CTX_PARAMS OSSL_FUNC_keyexch_get_ctx_params_fn;
        keyexch_gettable_ctx_params OSSL_FUNC_KEYEXCH_GETTABLE_CTX_PARAMS
            OSSL_FUNC_keyexch_gettable_ctx_params_fn;
    }
    OSSL_OP_SIGNATURE {
        signature_newctx OSSL_FUNC_SIGNATURE_NEWCTX OSSL_FUNC_signature_newctx_fn;
        signature_sign_init OSSL_FUNC_SIGNATURE_SIGN_INIT OSSL_FUNC_signature_sign_init_fn;
        signature_sign OSSL_FUNC_SIGNATURE_SIGN OSSL_FUNC_signature_sign_fn;
        signature_verify_init OSSL_FUNC_SIGNATURE_VERIFY_INIT OSSL_FUNC_signature_verify_init_fn;
        signature_verify OSSL_FUNC_SIGNATURE_VERIFY OSSL_FUNC_signature_verify_fn;
        signature_sign_message_init OSSL_FUNC_SIGNATURE_SIGN_MESSAGE_INIT
            OSSL_FUNC_signature_sign_message_init_fn;
        signature_verify_message_init OSSL_FUNC_SIGNATURE_VERIFY_MESSAGE_INIT
            OSSL_FUNC_signature_verify_message_init_fn;
        signature_verify_recover_init OSSL_FUNC_SIGNATURE_VERIFY_RECOVER_INIT
            OSSL_FUNC_signature_verify_recover_init_fn;
        signature_verify_recover OSSL_FUNC_SIGNATURE_VERIFY_RECOVER
            OSSL_FUNC_signature_verify_recover_fn;
        signature_digest_sign_init OSSL_FUNC_SIGNATURE_DIGEST_SIGN_INIT
            OSSL_FUNC_signature_digest_sign_init_fn;
        signature_digest_sign_update OSSL_FUNC_SIGNATURE_DIGEST_SIGN_UPDATE
            OSSL_FUNC_signature_digest_sign_update_fn;
        signature_digest_sign_final OSSL_FUNC_SIGNATURE_DIGEST_SIGN_FINAL
            OSSL_FUNC_signature_digest_sign_final_fn;
        signature_digest_sign OSSL_FUNC_SIGNATURE_DIGEST_SIGN OSSL_FUNC_signature_digest_sign_fn;
        signature_digest_verify_init OSSL_FUNC_SIGNATURE_DIGEST_VERIFY_INIT
            OSSL_FUNC_signature_digest_verify_init_fn;
        signature_digest_verify_update OSSL_FUNC_SIGNATURE_DIGEST_VERIFY_UPDATE
            OSSL_FUNC_signature_digest_verify_update_fn;
        signature_digest_verify_final OSSL_FUNC_SIGNATURE_DIGEST_VERIFY_FINAL
            OSSL_FUNC_signature_digest_verify_final_fn;
        signature_digest_verify OSSL_FUNC_SIGNATURE_DIGEST_VERIFY
            OSSL_FUNC_signature_digest_verify_fn;
        signature_freectx OSSL_FUNC_SIGNATURE_FREECTX OSSL_FUNC_signature_freectx_fn;
        signature_dupctx OSSL_FUNC_SIGNATURE_DUPCTX OSSL_FUNC_signature_dupctx_fn;
        signature_get_ctx_params OSSL_FUNC_SIGNATURE_GET_CTX_PARAMS
            OSSL_FUNC_signature_get_ctx_params_fn;
        signature_gettable_ctx_params OSSL_FUNC_SIGNATURE_GETTABLE_CTX_PARAMS
            OSSL_FUNC_signature_gettable_ctx_params_fn;
        signature_set_ctx_params OSSL_FUNC_SIGNATURE_SET_CTX_PARAMS
            OSSL_FUNC_signature_set_ctx_params_fn;
        signature_settable_ctx_params OSSL_FUNC_SIGNATURE_SETTABLE_CTX_PARAMS
            OSSL_FUNC_signature_settable_ctx_params_fn;
    }
    OSSL_OP_ASYM_CIPHER {
        asym_cipher_newctx OSSL_FUNC_ASYM_CIPHER_NEWCTX OSSL_FUNC_asym_cipher_newctx_fn;
        asym_cipher_encrypt_init OSSL_FUNC_ASYM_CIPHER_ENCRYPT_INIT
            OSSL_FUNC_asym_cipher_encrypt_init_fn;
        asym_cipher_encrypt OSSL_FUNC_ASYM_CIPHER_ENCRYPT OSSL_FUNC_asym_cipher_encrypt_fn;
        asym_cipher_decrypt_init OSSL_FUNC_ASYM_CIPHER_DECRYPT_INIT
            OSSL_FUNC_asym_cipher_decrypt_init_fn;
        asym_cipher_decrypt OSSL_FUNC_ASYM_CIPHER_DECRYPT OSSL_FUNC_asym_cipher_decrypt_fn;
        asym_cipher_freectx OSSL_FUNC_ASYM_CIPHER_FREECTX OSSL_FUNC_asym_cipher_freectx_fn;
        asym_cipher_dupctx OSSL_FUNC_ASYM_CIPHER_DUPCTX OSSL_FUNC_asym_cipher_dupctx_fn;
        asym_cipher_get_ctx_params OSSL_FUNC_ASYM_CIPHER_GET_CTX_PARAMS
            OSSL_FUNC_asym_cipher_get_ctx_params_fn;
        asym_cipher_gettable_ctx_params OSSL_FUNC_ASYM_CIPHER_GETTABLE_CTX_PARAMS
            OSSL_FUNC_asym_cipher_gettable_ctx_params_fn;
        asym_cipher_set_ctx_params OSSL_FUNC_ASYM_CIPHER_SET_CTX_PARAMS
            OSSL_FUNC_asym_cipher_set_ctx_params_fn;
        asym_cipher_settable_ctx_params OSSL_FUNC_ASYM_CIPHER_SETTABLE_CTX_PARAMS
            OSSL_FUNC_asym_cipher_settable_ctx_params_fn;
    }
    OSSL_OP_KEM {
        kem_newctx OSSL_FUNC_KEM_NEWCTX OSSL_FUNC_kem_newctx_fn;
        kem_freectx OSSL_FUNC_KEM_FREECTX OSSL_FUNC_kem_freectx_fn;
        kem_encapsulate_init OSSL_FUNC_KEM_ENCAPSULATE_INIT OSSL_FUNC_kem_encapsulate_init_fn;
        kem_encapsulate OSSL_FUNC_KEM_ENCAPSULATE OSSL_FUNC_kem_encapsulate_fn;
        kem_decapsulate_init OSSL_FUNC_KEM_DECAPSULATE_INIT OSSL_FUNC_kem_decapsulate_init_fn;
        kem_decapsulate OSSL_FUNC_KEM_DECAPSULATE OSSL_FUNC_kem_decapsulate_fn;
        kem_set_ctx_params OSSL_FUNC_KEM_SET_CTX_PARAMS OSSL_FUNC_kem_set_ctx_params_fn;
        kem_settable_ctx_params OSSL_FUNC_KEM_SETTABLE_CTX_PARAMS
            OSSL_FUNC_kem_settable_ctx_params_fn;
    }
    OSSL_OP_ENCODER {
        encoder_newctx OSSL_FUNC_ENCODER_NEWCTX OSSL_FUNC_encoder_newctx_fn;
        encoder_freectx OSSL_FUNC_ENCODER_FREECTX OSSL_FUNC_encoder_freectx_fn;
        encoder_set_ctx_params OSSL_FUNC_ENCODER_SET_CTX_PARAMS OSSL_FUNC_encoder_set_ctx_params_fn;
        encoder_settable_ctx_params OSSL_FUNC_ENCODER_SETTABLE_CTX_PARAMS
            OSSL_FUNC_encoder_settable_ctx_params_fn;
        encoder_does_selection OSSL_FUNC_ENCODER_DOES_SELECTION OSSL_FUNC_encoder_does_selection_fn;
        encoder_encode OSSL_FUNC_ENCODER_ENCODE OSSL_FUNC_encoder_encode_fn;
    }
    OSSL_OP_DECODER {
        decoder_newctx OSSL_FUNC_DECODER_NEWCTX OSSL_FUNC_decoder_newctx_fn;
        decoder_freectx OSSL_FUNC_DECODER_FREECTX OSSL_FUNC_decoder_freectx_fn;
        decoder_does_selection OSSL_FUNC_DECODER_DOES_SELECTION OSSL_FUNC_decoder_does_selection_fn;
        decoder_decode OSSL_FUNC_DECODER_DECODE OSSL_FUNC_decoder_decode_fn;
        decoder_export_object OSSL_FUNC_DECODER_EXPORT_OBJECT OSSL_FUNC_decoder_export_object_fn;
    }
    OSSL_OP_STORE {
        store_open OSSL_FUNC_STORE_OPEN OSSL_FUNC_store_open_fn;
        store_settable_ctx_params OSSL_FUNC_STORE_SETTABLE_CTX_PARAMS
            OSSL_FUNC_store_settable_ctx_params_fn;
        store_set_ctx_params OSSL_FUNC_STORE_SET_CTX_PARAMS OSSL_FUNC_store_set_ctx_params_fn;
        store_load OSSL_FUNC_STORE_LOAD OSSL_FUNC_store_load_fn;
        store_eof OSSL_FUNC_STORE_EOF OSSL_FUNC_store_eof_fn;
        store_close OSSL_FUNC_STORE_CLOSE OSSL_FUNC_store_close_fn;
    }
}
