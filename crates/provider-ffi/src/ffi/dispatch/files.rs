//! The tables through which keys are loaded and saved.

use super::prelude::*;
use super::provider::host;
use crate::ffi::callback::Passphrase;
use crate::ffi::host::{Bio, Host};

table! {
    /// An encoder with the context `C`, for keys of the type `K`.
    Encoder<C, K> for sys::OSSL_OP_ENCODER, encoder_freectx frees C;
    encoder_newctx(_) -> C as keep {}
    encoder_does_selection(_, selection) -> bool { c_int = selection }
    encoder_set_ctx_params(own, params) -> () {
        &'a mut C = exclusive(own)?,
        Params<'a> = Params::new(params)
    }
    encoder_settable_ctx_params(_) -> Params<'static> {}
    encoder_encode(own, output, raw, _, selection, function, argument) -> () {
        &'a mut C = exclusive(own)?,
        Bio<'a> = Bio::new(output),
        &'a K = key(raw)?,
        c_int = selection,
        Passphrase<'a> = Passphrase::new(function, argument)
    }
}

table! {
    /// A decoder with the context `C`.
    Decoder<C> for sys::OSSL_OP_DECODER, decoder_freectx frees C;
    decoder_newctx(provider) -> C as keep { Host = host(provider)? }
    decoder_does_selection(_, selection) -> bool { c_int = selection }
    decoder_decode(own, stream, _, function, argument, _, _) -> () {
        &'a C = shared(own)?,
        Bio<'a> = Bio::new(stream),
        Callback<'a> = Callback::new(function, argument)
    }
    decoder_export_object(_, _, _, _, _) -> () {}
}

table! {
    /// A URI scheme with the context `C`.
    Store<C> for sys::OSSL_OP_STORE, store_close frees C;
    store_open(provider, uri) -> C as keep {
        Host = host(provider)?,
        &'a CStr = text(uri).ok_or_else(null)?
    }
    store_set_ctx_params(own, params) -> () {
        &'a mut C = exclusive(own)?,
        Params<'a> = Params::new(params)
    }
    store_settable_ctx_params(_) -> Params<'static> {}
    store_load(own, function, argument, _, _) -> () {
        &'a mut C = exclusive(own)?,
        Callback<'a> = Callback::new(function, argument)
    }
    store_eof(own) -> bool { &'a C = shared(own)? }
}
