//! The tables of digests, ciphers, MACs, their keys, and random generators.

use std::ffi::c_uint;
use std::ptr;

use teasel_boundary::bytes_mut;
use zeroize::Zeroizing;

use super::prelude::*;

table! {
    /// A digest with the context `C`.
    Digest<C> for sys::OSSL_OP_DIGEST, digest_freectx frees C;
    digest_newctx(_) -> C as keep {}
    digest_dupctx(own) -> C as keep { &'a C = shared(own)? }
    digest_init(own, _) -> () { &'a mut C = exclusive(own)? }
    digest_update(own, data, len) -> () { &'a mut C = exclusive(own)?, &'a [u8] = input(data, len)? }
    digest_final(own, out, written, room) -> () {
        &'a mut C = exclusive(own)?,
        Output<'a> = Output::new(out, written, room)
    }
    digest_get_params(query) -> () { Query<'a> = Query::new(query) }
    digest_gettable_params(_) -> Params<'static> {}
}

table! {
    /// Symmetric keys of the type `K`, for `EVP_SKEY`.
    SecretKeys<K> for sys::OSSL_OP_SKEYMGMT, skeymgmt_free frees AnyKey;
    skeymgmt_import(_, _, params) -> K as keep_key { Params<'a> = Params::new(params) }
    skeymgmt_generate(_, params) -> K as keep_key { Params<'a> = Params::new(params) }
    skeymgmt_export(raw, selection, function, argument) -> () {
        &'a K = key(raw)?,
        c_int = selection,
        Callback<'a> = Callback::new(function, argument)
    }
    skeymgmt_get_key_id(raw) -> Option<&'a CStr> as lend_text { &'a K = key(raw)? }
    skeymgmt_imp_settable_params(_) -> Params<'static> {}
    skeymgmt_gen_settable_params(_) -> Params<'static> {}
}

table! {
    /// A cipher with the context `C`, which also takes keys of the type `K`. A result of false is a
    /// failure that needs no explanation.
    Cipher<C, K> for sys::OSSL_OP_CIPHER, cipher_freectx frees C;
    cipher_newctx(_) -> C as keep {}
    cipher_dupctx(own) -> C as keep { &'a C = shared(own)? }
    cipher_encrypt_init(own, key, key_len, iv, iv_len, params) -> () {
        &'a mut C = exclusive(own)?,
        Passed<'a> = Passed::new(key, key_len),
        Option<&'a [u8]> = copy_of(iv, iv_len).as_deref(),
        Params<'a> = Params::new(params)
    }
    cipher_decrypt_init(own, key, key_len, iv, iv_len, params) -> () {
        &'a mut C = exclusive(own)?,
        Passed<'a> = Passed::new(key, key_len),
        Option<&'a [u8]> = copy_of(iv, iv_len).as_deref(),
        Params<'a> = Params::new(params)
    }
    cipher_encrypt_skey_init(own, raw, iv, iv_len, params) -> () {
        &'a mut C = exclusive(own)?,
        Option<&'a K> = optional_key(raw)?,
        Option<&'a [u8]> = copy_of(iv, iv_len).as_deref(),
        Params<'a> = Params::new(params)
    }
    cipher_decrypt_skey_init(own, raw, iv, iv_len, params) -> () {
        &'a mut C = exclusive(own)?,
        Option<&'a K> = optional_key(raw)?,
        Option<&'a [u8]> = copy_of(iv, iv_len).as_deref(),
        Params<'a> = Params::new(params)
    }
    cipher_update(own, out, written, room, data, len) -> bool {
        &'a mut C = exclusive(own)?,
        InOut<'a> = InOut::new(Passed::new(data, len), Output::new(out, written, room))
    }
    cipher_cipher(own, out, written, room, data, len) -> bool {
        &'a mut C = exclusive(own)?,
        InOut<'a> = InOut::new(Passed::new(data, len), Output::new(out, written, room))
    }
    cipher_final(own, out, written, room) -> bool {
        &'a mut C = exclusive(own)?,
        Output<'a> = Output::new(out, written, room)
    }
    cipher_get_params(query) -> () { Query<'a> = Query::new(query) }
    cipher_get_ctx_params(own, query) -> () {
        &'a mut C = exclusive(own)?,
        Query<'a> = Query::new(query)
    }
    cipher_set_ctx_params(own, params) -> () {
        &'a mut C = exclusive(own)?,
        Params<'a> = Params::new(params)
    }
    cipher_gettable_params(_) -> Params<'static> {}
    cipher_gettable_ctx_params(_, _) -> Params<'static> {}
    cipher_settable_ctx_params(_, _) -> Params<'static> {}
}

table! {
    /// A MAC with the context `C`, which also takes keys of the type `K`.
    Mac<C, K> for sys::OSSL_OP_MAC, mac_freectx frees C;
    mac_newctx(_) -> C as keep {}
    mac_dupctx(own) -> C as keep { &'a C = shared(own)? }
    mac_init(own, key, len, params) -> () {
        &'a mut C = exclusive(own)?,
        Passed<'a> = Passed::new(key, len),
        Params<'a> = Params::new(params)
    }
    mac_init_skey(own, raw, params) -> () {
        &'a mut C = exclusive(own)?,
        &'a K = key(raw)?,
        Params<'a> = Params::new(params)
    }
    mac_update(own, data, len) -> () { &'a mut C = exclusive(own)?, &'a [u8] = input(data, len)? }
    mac_final(own, out, written, room) -> () {
        &'a mut C = exclusive(own)?,
        Output<'a> = Output::new(out, written, room)
    }
    mac_get_ctx_params(own, query) -> () { &'a C = shared(own)?, Query<'a> = Query::new(query) }
    mac_set_ctx_params(own, params) -> () {
        &'a mut C = exclusive(own)?,
        Params<'a> = Params::new(params)
    }
    mac_gettable_ctx_params(_, _) -> Params<'static> {}
    mac_settable_ctx_params(_, _) -> Params<'static> {}
}

table! {
    /// A generator with the context `C`. No slot is given that, since threads share it unlocked.
    Random<C> for sys::OSSL_OP_RAND, rand_freectx frees C;
    rand_newctx(_, _, _) -> C as keep {}
    rand_instantiate(_, strength, _, _, _, _) -> () { c_uint = strength }
    rand_uninstantiate(_) -> () {}
    rand_enable_locking(_) -> () {}
    rand_generate(_, out, len, strength, _, _, _) -> () {
        &'a mut [u8] = bytes_mut(out, len)?,
        c_uint = strength
    }
    rand_reseed(_, _, _, _, _, _) -> () {}
    rand_get_ctx_params(_, query) -> () { Query<'a> = Query::new(query) }
    rand_gettable_ctx_params(_, _) -> Params<'static> {}
}

/// A program may pass back the IV that a context lent it, which lies inside that context.
///
/// # Safety
/// `iv` is null, or readable for `len` bytes.
unsafe fn copy_of(iv: *const u8, len: usize) -> Option<Vec<u8>> {
    // SAFETY: the caller's promise.
    unsafe { Passed::new(iv, len) }.bytes().map(<[u8]>::to_vec)
}

impl<C> Random<C> {
    /// `function` is given the bits of entropy wanted, and the least and most bytes. OpenSSL
    /// borrows the seed, and the table wipes and frees it afterwards.
    pub fn rand_get_seed<F>(self, function: F) -> Self
    where
        F: Fn(c_int, usize, usize) -> Result<Box<[u8]>> + Stateless,
    {
        let entries = self.0;
        let entries =
            entries.with::<slot::rand_get_seed, _>(move |(_, out, bits, least, most, ..)| {
                guard("rand_get_seed", || {
                    // SAFETY: the place is null or writable.
                    let place = unsafe { out.as_mut() }.ok_or_else(null)?;
                    let seed = Box::into_raw(function(bits, least, most)?);
                    *place = seed.cast();
                    Ok(seed.len())
                })
            });
        let entries = entries.with::<slot::rand_clear_seed, _>(|(_, seed, len)| {
            if !seed.is_null() {
                // SAFETY: it is a seed from above, with its length, and nothing uses it any more.
                let seed = unsafe { Box::from_raw(ptr::slice_from_raw_parts_mut(seed, len)) };
                drop(Zeroizing::new(seed));
            }
        });
        Self(entries, PhantomData)
    }
}
