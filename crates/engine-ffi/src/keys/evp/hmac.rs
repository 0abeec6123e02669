//! HMAC with a stored key, through `EVP_DigestSign`.

use std::ffi::{c_int, c_void};
use std::ptr;
use std::sync::LazyLock;

use gp_transport::Hash;
use teasel_frontend::Digest;

use super::Method;
use crate::boundary::{bytes, bytes_mut};
use crate::digest::hash_of;
use crate::error::{Result, guard, invalid};
use crate::keys::link::{tag_of, tagged};
use crate::sys::*;

const UNKNOWN_COMMAND: c_int = -2;

#[derive(Default)]
pub struct Replaced {
    init: Option<PkeyHook>,
    keygen: Option<PkeyKeygen>,
    copy: Option<PkeyCopy>,
    cleanup: Option<PkeyCleanup>,
    ctrl: Option<PkeyCtrl>,
    start: Option<SignCtxInit>,
    finish: Option<SignCtx>,
}

pub(super) static METHOD: LazyLock<Method<Replaced>> = LazyLock::new(|| {
    // SAFETY: both methods are live, and only the copy is changed.
    Method::new(EVP_PKEY_HMAC, |builtin, own, old: &mut Replaced| unsafe {
        let (mut ctrl_str, mut keygen_init) = (None, None);
        EVP_PKEY_meth_get_init(builtin, &mut old.init);
        EVP_PKEY_meth_get_keygen(builtin, &mut keygen_init, &mut old.keygen);
        EVP_PKEY_meth_get_copy(builtin, &mut old.copy);
        EVP_PKEY_meth_get_cleanup(builtin, &mut old.cleanup);
        EVP_PKEY_meth_get_ctrl(builtin, &mut old.ctrl, &mut ctrl_str);
        EVP_PKEY_meth_get_signctx(builtin, &mut old.start, &mut old.finish);
        EVP_PKEY_meth_set_init(own, init);
        EVP_PKEY_meth_set_keygen(own, keygen_init, keygen);
        EVP_PKEY_meth_set_copy(own, copy);
        EVP_PKEY_meth_set_cleanup(own, cleanup);
        EVP_PKEY_meth_set_ctrl(own, ctrl, ctrl_str);
        EVP_PKEY_meth_set_signctx(own, start, finish);
    })
});

/// The data of a context with a stored key. Other contexts have OpenSSL's.
#[derive(Default)]
struct State {
    hash: Option<Hash>,
    digest: Option<Digest>,
}

impl State {
    fn started(&mut self) -> Result<&mut Digest> {
        self.digest
            .as_mut()
            .ok_or_else(|| invalid("the HMAC has not been started"))
    }
}

unsafe fn has_stored_key(ctx: *mut EVP_PKEY_CTX) -> bool {
    // SAFETY: the caller passes a live context.
    unsafe { tag_of(EVP_PKEY_CTX_get0_pkey(ctx)) }.is_some()
}

/// `None` if the context is OpenSSL's to handle.
unsafe fn state<'a>(ctx: *mut EVP_PKEY_CTX) -> Option<&'a mut State> {
    // SAFETY: the caller passes a live context, and with a stored key its data is from `keep`.
    unsafe { has_stored_key(ctx).then(|| EVP_PKEY_CTX_get_data(ctx).cast::<State>().as_mut())? }
}

unsafe fn keep(ctx: *mut EVP_PKEY_CTX, state: State) -> c_int {
    // SAFETY: the caller passes a new context with a stored key. `cleanup` frees the box.
    unsafe { EVP_PKEY_CTX_set_data(ctx, Box::into_raw(Box::new(state)).cast()) };
    1
}

unsafe extern "C" fn init(ctx: *mut EVP_PKEY_CTX) -> c_int {
    // SAFETY: the context is new, and already has its key.
    guard(0, || unsafe {
        if has_stored_key(ctx) {
            return Ok(keep(ctx, State::default()));
        }
        Ok(METHOD.replaced.init.map_or(0, |init| init(ctx)))
    })
}

/// OpenSSL's would take our data for its own.
unsafe extern "C" fn keygen(ctx: *mut EVP_PKEY_CTX, key: *mut EVP_PKEY) -> c_int {
    // SAFETY: the arguments are passed on unchanged.
    guard(0, || unsafe {
        if has_stored_key(ctx) {
            return Err(invalid("a stored HMAC key is no template for another"));
        }
        Ok(METHOD.replaced.keygen.map_or(0, |keygen| keygen(ctx, key)))
    })
}

unsafe extern "C" fn copy(to: *mut EVP_PKEY_CTX, from: *mut EVP_PKEY_CTX) -> c_int {
    // SAFETY: `to` is new and has the key of `from`, which is only read.
    guard(0, || unsafe {
        if !has_stored_key(from) {
            return Ok(METHOD.replaced.copy.map_or(0, |copy| copy(to, from)));
        }
        let State { hash, digest } = &*EVP_PKEY_CTX_get_data(from).cast();
        let digest = digest.as_ref().map(Digest::try_clone).transpose()?;
        Ok(keep(
            to,
            State {
                hash: *hash,
                digest,
            },
        ))
    })
}

unsafe extern "C" fn cleanup(ctx: *mut EVP_PKEY_CTX) {
    // SAFETY: the context is being freed, and still has its key.
    guard((), || unsafe {
        if let Some(state) = state(ctx) {
            drop(Box::from_raw(state));
            EVP_PKEY_CTX_set_data(ctx, ptr::null_mut());
        } else if let Some(cleanup) = METHOD.replaced.cleanup {
            cleanup(ctx);
        }
        Ok(())
    });
}

unsafe extern "C" fn ctrl(
    ctx: *mut EVP_PKEY_CTX,
    command: c_int,
    number: c_int,
    pointer: *mut c_void,
) -> c_int {
    // SAFETY: the context is live, and the arguments fit the command.
    guard(0, || unsafe {
        let (Some(id), Some(state)) = (tag_of(EVP_PKEY_CTX_get0_pkey(ctx)), state(ctx)) else {
            return Ok(METHOD
                .replaced
                .ctrl
                .map_or(0, |ctrl| ctrl(ctx, command, number, pointer)));
        };
        match command {
            EVP_PKEY_CTRL_MD => state.hash = hash_of(pointer.cast()),
            EVP_PKEY_CTRL_DIGESTINIT => {
                state.digest = None;
                let hash = state
                    .hash
                    .ok_or_else(|| invalid("a stored HMAC key takes SHA-1 or SHA-2"))?;
                let key = tagged(&id)?;
                let key = key.stored().ok_or_else(|| invalid("not a stored key"))?;
                state.digest = Some(Digest::stored_hmac(hash, key)?);
            }
            _ => return Ok(UNKNOWN_COMMAND),
        }
        Ok(1)
    })
}

unsafe extern "C" fn start(ctx: *mut EVP_PKEY_CTX, md_ctx: *mut EVP_MD_CTX) -> c_int {
    // SAFETY: both contexts are live.
    guard(0, || unsafe {
        if !has_stored_key(ctx) {
            return Ok(METHOD.replaced.start.map_or(0, |start| start(ctx, md_ctx)));
        }
        EVP_MD_CTX_set_flags(md_ctx, EVP_MD_CTX_FLAG_NO_INIT);
        EVP_MD_CTX_set_update_fn(md_ctx, update);
        Ok(1)
    })
}

unsafe extern "C" fn update(md_ctx: *mut EVP_MD_CTX, data: *const c_void, len: usize) -> c_int {
    // SAFETY: `start` installed this beside one of our contexts, and `data` has `len` bytes.
    guard(0, || unsafe {
        let state =
            state(EVP_MD_CTX_pkey_ctx(md_ctx)).ok_or_else(|| invalid("not a stored key"))?;
        state.started()?.update(bytes(data, len)?)?;
        Ok(1)
    })
}

/// Like OpenSSL's, it trusts `output` to have room: callers leave `len` uninitialised.
unsafe extern "C" fn finish(
    ctx: *mut EVP_PKEY_CTX,
    output: *mut u8,
    len: *mut usize,
    md_ctx: *mut EVP_MD_CTX,
) -> c_int {
    // SAFETY: both contexts are live, and `output` is null or has room for the digest.
    guard(0, || unsafe {
        let Some(state) = state(ctx) else {
            return Ok(METHOD
                .replaced
                .finish
                .map_or(0, |finish| finish(ctx, output, len, md_ctx)));
        };
        let digest = state.started()?;
        *len = digest.output_len();
        if !output.is_null() {
            digest.finish(bytes_mut(output, *len)?)?;
        }
        Ok(1)
    })
}
