//! The tables of key management, and of the operations on keys.

use super::prelude::*;
use super::provider::host;
use crate::ffi::host::Host;

table! {
    /// Keys of the type `K`, which contexts of the type `G` generate.
    KeyManagement<K, G> for sys::OSSL_OP_KEYMGMT,
        keymgmt_free frees AnyKey, keymgmt_gen_cleanup frees G;
    keymgmt_new(_) -> K as keep_key {}
    keymgmt_load(reference, len) -> K as keep_key { K = offered_key(reference, len)? }
    keymgmt_dup(raw, selection) -> K as keep_key { &'a K = key(raw)?, c_int = selection }
    keymgmt_has(raw, selection) -> bool { Option<&'a K> = optional_key(raw)?, c_int = selection }
    keymgmt_validate(raw, selection, depth) -> bool {
        &'a K = key(raw)?,
        c_int = selection,
        c_int = depth
    }
    keymgmt_match(raw, other, selection) -> bool {
        &'a K = key(raw)?,
        &'a K = key(other)?,
        c_int = selection
    }
    keymgmt_import(raw, selection, params) -> () {
        &'a mut K = key_mut(raw)?,
        c_int = selection,
        Params<'a> = Params::new(params)
    }
    keymgmt_export(raw, selection, function, argument) -> () {
        &'a K = key(raw)?,
        c_int = selection,
        Callback<'a> = Callback::new(function, argument)
    }
    keymgmt_get_params(raw, query) -> () { &'a K = key(raw)?, Query<'a> = Query::new(query) }
    keymgmt_set_params(raw, params) -> () {
        &'a mut K = key_mut(raw)?,
        Params<'a> = Params::new(params)
    }
    keymgmt_gettable_params(_) -> Params<'static> {}
    keymgmt_settable_params(_) -> Params<'static> {}
    keymgmt_import_types(selection) -> Params<'static> { c_int = selection }
    keymgmt_export_types(selection) -> Params<'static> { c_int = selection }
    keymgmt_query_operation_name(operation) -> &'static CStr { c_int = operation }
    keymgmt_gen_init(_, selection, params) -> G as keep {
        c_int = selection,
        Params<'a> = Params::new(params)
    }
    keymgmt_gen_set_template(own, raw) -> () { &'a mut G = exclusive(own)?, &'a K = key(raw)? }
    keymgmt_gen_set_params(own, params) -> () {
        &'a mut G = exclusive(own)?,
        Params<'a> = Params::new(params)
    }
    keymgmt_gen_settable_params(_, _) -> Params<'static> {}
    keymgmt_gen(own, function, argument) -> K as keep_key {
        &'a mut G = exclusive(own)?,
        Callback<'a> = Callback::new(function, argument)
    }
}

table! {
    /// Signatures with the context `C` and keys of the type `K`.
    Signature<C, K> for sys::OSSL_OP_SIGNATURE, signature_freectx frees C;
    signature_newctx(provider, query) -> C as keep {
        Host = host(provider)?,
        Option<&'a CStr> = text(query)
    }
    signature_dupctx(own) -> C as keep { &'a C = shared(own)? }
    signature_get_ctx_params(own, query) -> () {
        &'a C = shared(own)?,
        Query<'a> = Query::new(query)
    }
    signature_set_ctx_params(own, params) -> () {
        &'a mut C = exclusive(own)?,
        Params<'a> = Params::new(params)
    }
    signature_gettable_ctx_params(_, _) -> Params<'static> {}
    signature_settable_ctx_params(_, _) -> Params<'static> {}
    signature_sign_init(own, raw, params) -> () {
        &'a mut C = exclusive(own)?,
        Option<&'a K> = optional_key(raw)?,
        Params<'a> = Params::new(params)
    }
    signature_verify_init(own, raw, params) -> () {
        &'a mut C = exclusive(own)?,
        Option<&'a K> = optional_key(raw)?,
        Params<'a> = Params::new(params)
    }
    signature_sign_message_init(own, raw, params) -> () {
        &'a mut C = exclusive(own)?,
        Option<&'a K> = optional_key(raw)?,
        Params<'a> = Params::new(params)
    }
    signature_verify_message_init(own, raw, params) -> () {
        &'a mut C = exclusive(own)?,
        Option<&'a K> = optional_key(raw)?,
        Params<'a> = Params::new(params)
    }
    signature_verify_recover_init(own, raw, params) -> () {
        &'a mut C = exclusive(own)?,
        Option<&'a K> = optional_key(raw)?,
        Params<'a> = Params::new(params)
    }
    signature_sign(own, out, written, room, data, len) -> () {
        &'a mut C = exclusive(own)?,
        Output<'a> = Output::new(out, written, room),
        &'a [u8] = &apart(data, len, out, room)?
    }
    signature_verify(own, signature, signature_len, data, len) -> bool {
        &'a mut C = exclusive(own)?,
        &'a [u8] = input(signature, signature_len)?,
        &'a [u8] = input(data, len)?
    }
    signature_verify_recover(own, out, written, room, data, len) -> () {
        &'a mut C = exclusive(own)?,
        Output<'a> = Output::new(out, written, room),
        &'a [u8] = &apart(data, len, out, room)?
    }
    signature_digest_sign_init(own, digest, raw, params) -> () {
        &'a mut C = exclusive(own)?,
        Option<&'a CStr> = text(digest),
        Option<&'a K> = optional_key(raw)?,
        Params<'a> = Params::new(params)
    }
    signature_digest_sign_update(own, data, len) -> () {
        &'a mut C = exclusive(own)?,
        &'a [u8] = input(data, len)?
    }
    signature_digest_verify_init(own, digest, raw, params) -> () {
        &'a mut C = exclusive(own)?,
        Option<&'a CStr> = text(digest),
        Option<&'a K> = optional_key(raw)?,
        Params<'a> = Params::new(params)
    }
    signature_digest_verify_update(own, data, len) -> () {
        &'a mut C = exclusive(own)?,
        &'a [u8] = input(data, len)?
    }
    signature_digest_sign_final(own, out, written, room) -> () {
        &'a mut C = exclusive(own)?,
        Output<'a> = Output::new(out, written, room)
    }
    signature_digest_verify_final(own, data, len) -> bool {
        &'a mut C = exclusive(own)?,
        &'a [u8] = input(data, len)?
    }
    signature_digest_sign(own, out, written, room, data, len) -> () {
        &'a mut C = exclusive(own)?,
        Output<'a> = Output::new(out, written, room),
        &'a [u8] = &apart(data, len, out, room)?
    }
    signature_digest_verify(own, signature, signature_len, data, len) -> bool {
        &'a mut C = exclusive(own)?,
        &'a [u8] = input(signature, signature_len)?,
        &'a [u8] = input(data, len)?
    }
}

table! {
    /// Key agreement with the context `C` and keys of the type `K`.
    Exchange<C, K> for sys::OSSL_OP_KEYEXCH, keyexch_freectx frees C;
    keyexch_newctx(_) -> C as keep {}
    keyexch_dupctx(own) -> C as keep { &'a C = shared(own)? }
    keyexch_get_ctx_params(own, query) -> () { &'a C = shared(own)?, Query<'a> = Query::new(query) }
    keyexch_set_ctx_params(own, params) -> () {
        &'a mut C = exclusive(own)?,
        Params<'a> = Params::new(params)
    }
    keyexch_gettable_ctx_params(_, _) -> Params<'static> {}
    keyexch_settable_ctx_params(_, _) -> Params<'static> {}
    keyexch_init(own, raw, params) -> () {
        &'a mut C = exclusive(own)?,
        &'a K = key(raw)?,
        Params<'a> = Params::new(params)
    }
    keyexch_set_peer(own, raw) -> () { &'a mut C = exclusive(own)?, &'a K = key(raw)? }
    keyexch_derive(own, out, written, room) -> () {
        &'a mut C = exclusive(own)?,
        Output<'a> = Output::new(out, written, room)
    }
}

table! {
    /// Encryption with the context `C` and keys of the type `K`.
    AsymmetricCipher<C, K> for sys::OSSL_OP_ASYM_CIPHER, asym_cipher_freectx frees C;
    asym_cipher_newctx(_) -> C as keep {}
    asym_cipher_dupctx(own) -> C as keep { &'a C = shared(own)? }
    asym_cipher_get_ctx_params(own, query) -> () {
        &'a C = shared(own)?,
        Query<'a> = Query::new(query)
    }
    asym_cipher_set_ctx_params(own, params) -> () {
        &'a mut C = exclusive(own)?,
        Params<'a> = Params::new(params)
    }
    asym_cipher_gettable_ctx_params(_, _) -> Params<'static> {}
    asym_cipher_settable_ctx_params(_, _) -> Params<'static> {}
    asym_cipher_encrypt_init(own, raw, params) -> () {
        &'a mut C = exclusive(own)?,
        &'a K = key(raw)?,
        Params<'a> = Params::new(params)
    }
    asym_cipher_encrypt(own, out, written, room, data, len) -> () {
        &'a mut C = exclusive(own)?,
        Output<'a> = Output::new(out, written, room),
        &'a [u8] = &apart(data, len, out, room)?
    }
    asym_cipher_decrypt_init(own, raw, params) -> () {
        &'a mut C = exclusive(own)?,
        &'a K = key(raw)?,
        Params<'a> = Params::new(params)
    }
    asym_cipher_decrypt(own, out, written, room, data, len) -> () {
        &'a mut C = exclusive(own)?,
        Output<'a> = Output::new(out, written, room),
        &'a [u8] = &apart(data, len, out, room)?
    }
}

table! {
    /// Key encapsulation with the context `C` and keys of the type `K`.
    Kem<C, K> for sys::OSSL_OP_KEM, kem_freectx frees C;
    kem_newctx(_) -> C as keep {}
    kem_set_ctx_params(own, params) -> () {
        &'a mut C = exclusive(own)?,
        Params<'a> = Params::new(params)
    }
    kem_settable_ctx_params(_, _) -> Params<'static> {}
    kem_encapsulate_init(own, raw, params) -> () {
        &'a mut C = exclusive(own)?,
        &'a K = key(raw)?,
        Params<'a> = Params::new(params)
    }
    kem_decapsulate_init(own, raw, params) -> () {
        &'a mut C = exclusive(own)?,
        &'a K = key(raw)?,
        Params<'a> = Params::new(params)
    }
    kem_encapsulate(own, ciphertext, ciphertext_len, secret, secret_len) -> () {
        &'a mut C = exclusive(own)?,
        Output<'a> = Output::sized_in_place(ciphertext, ciphertext_len),
        Output<'a> = Output::sized_in_place(secret, secret_len)
    }
    kem_decapsulate(own, secret, secret_len, data, len) -> () {
        &'a mut C = exclusive(own)?,
        Output<'a> = Output::sized_in_place(secret, secret_len),
        &'a [u8] = &apart(data, len, secret, KEM_SECRET_LEN)?
    }
}

/// The most that decapsulation writes.
const KEM_SECRET_LEN: usize = 32;
