//! Stored HMAC keys, which work through `EVP_DigestSign`.
//!
//! They have a key type of their own. One of OpenSSL's HMAC keys must hold some bytes, and gives
//! them to whoever asks for the key.

use std::ffi::{CStr, c_int, c_long, c_void};
use std::ptr;

use gp_transport::{Hash, StoredKey};
use teasel_boundary::{Permanent, bytes, bytes_mut};
use teasel_frontend::{Digest, Result, invalid};

use super::pkey::NewKey;
use super::pkey_method::PkeyMethod;
use crate::ffi::digest::hash_of;
use crate::ffi::error::{check, guard, own};
use crate::ffi::library::add_name;
use crate::ffi::sys::*;

/// The type. Its keys hold null or a boxed [`StoredKey`].
#[derive(Clone, Copy)]
pub struct HmacType {
    id: c_int,
    method: PkeyMethod,
}

const UNKNOWN_COMMAND: c_int = -2;

impl HmacType {
    /// Makes the type known to OpenSSL, for the life of the process.
    pub fn add(name: &CStr) -> HmacType {
        let id = add_name(name);
        // SAFETY: both methods are ours alone until OpenSSL hears of them, and it copies the name.
        unsafe {
            let keys = Permanent::new(EVP_PKEY_asn1_new(id, 0, name.as_ptr(), name.as_ptr())).get();
            EVP_PKEY_asn1_set_public(keys, None, None, None, None, Some(longest_result), None);
            EVP_PKEY_asn1_set_ctrl(keys, Some(describe));
            EVP_PKEY_asn1_set_free(keys, Some(free_key));
            assert!(EVP_PKEY_asn1_add0(keys) > 0, "out of memory");

            let method = Permanent::new(EVP_PKEY_meth_new(id, 0));
            EVP_PKEY_meth_set_init(method.get(), Some(init));
            EVP_PKEY_meth_set_copy(method.get(), Some(copy));
            EVP_PKEY_meth_set_cleanup(method.get(), Some(cleanup));
            EVP_PKEY_meth_set_ctrl(method.get(), Some(ctrl), None);
            EVP_PKEY_meth_set_signctx(method.get(), Some(start), Some(finish));
            let method = PkeyMethod(method);
            HmacType { id, method }
        }
    }

    pub fn id(self) -> c_int {
        self.id
    }

    pub fn method(self) -> PkeyMethod {
        self.method
    }

    pub fn new_key(self, key: StoredKey) -> Result<NewKey> {
        // SAFETY: the object is new. If it takes the box, `free_key` frees that.
        unsafe {
            let pkey = own(EVP_PKEY_new(), EVP_PKEY_free)?;
            let key = Box::into_raw(Box::new(key));
            check(EVP_PKEY_assign(pkey.get(), self.id, key.cast()))
                .inspect_err(|_| drop(Box::from_raw(key)))?;
            Ok(NewKey(pkey))
        }
    }
}

extern "C" fn longest_result(_: *const EVP_PKEY) -> c_int {
    EVP_MAX_MD_SIZE.cast_signed()
}

unsafe extern "C" fn describe(
    _: *mut EVP_PKEY,
    command: c_int,
    _: c_long,
    answer: *mut c_void,
) -> c_int {
    if command != ASN1_PKEY_CTRL_DEFAULT_MD_NID {
        return UNKNOWN_COMMAND;
    }
    // SAFETY: with this command, `answer` is a writable `int`.
    unsafe { answer.cast::<c_int>().write(NID_sha256) };
    1
}

unsafe extern "C" fn free_key(pkey: *mut EVP_PKEY) {
    // SAFETY: the key has our type, and is done with its box.
    guard((), || unsafe {
        free(EVP_PKEY_get0(pkey).cast::<StoredKey>())
    });
}

/// # Safety
/// `boxed` is null, or a box that the caller gives up.
unsafe fn free<T>(boxed: *mut T) -> Result<()> {
    // SAFETY: the caller's promise.
    drop((!boxed.is_null()).then(|| unsafe { Box::from_raw(boxed) }));
    Ok(())
}

/// The data of a context.
#[derive(Default)]
struct State {
    hash: Option<Hash>,
    digest: Option<Digest>,
}

impl State {
    /// # Safety
    /// `ctx` has our method, and nothing else uses it for `'a`.
    unsafe fn of<'a>(ctx: *mut EVP_PKEY_CTX) -> Result<&'a mut State> {
        // SAFETY: the caller's promise, and the data is null or from `keep`.
        let state = unsafe { EVP_PKEY_CTX_get_data(ctx).cast::<State>().as_mut() };
        state.ok_or_else(not_started)
    }

    /// # Safety
    /// `ctx` is new, and has our method.
    unsafe fn keep(self, ctx: *mut EVP_PKEY_CTX) -> c_int {
        // SAFETY: the caller's promise. `cleanup` frees the box.
        unsafe { EVP_PKEY_CTX_set_data(ctx, Box::into_raw(Box::new(self)).cast()) };
        1
    }

    fn started(&mut self) -> Result<&mut Digest> {
        self.digest.as_mut().ok_or_else(not_started)
    }
}

unsafe extern "C" fn init(ctx: *mut EVP_PKEY_CTX) -> c_int {
    // SAFETY: the context is new.
    guard(0, || Ok(unsafe { State::default().keep(ctx) }))
}

unsafe extern "C" fn copy(to: *mut EVP_PKEY_CTX, from: *mut EVP_PKEY_CTX) -> c_int {
    // SAFETY: `to` is new, and `from` has our data, which is only read.
    guard(0, || unsafe {
        let &State { hash, ref digest } = &*EVP_PKEY_CTX_get_data(from).cast();
        let digest = digest.as_ref().map(Digest::try_clone).transpose()?;
        Ok(State { hash, digest }.keep(to))
    })
}

unsafe extern "C" fn cleanup(ctx: *mut EVP_PKEY_CTX) {
    // SAFETY: the context is being freed, and its data is null or from `keep`.
    guard((), || unsafe {
        free(EVP_PKEY_CTX_get_data(ctx).cast::<State>())
    });
}

unsafe extern "C" fn ctrl(
    ctx: *mut EVP_PKEY_CTX,
    command: c_int,
    _: c_int,
    pointer: *mut c_void,
) -> c_int {
    // SAFETY: the arguments fit the command. The context's key is null or has the method's type.
    guard(0, || unsafe {
        let state = State::of(ctx)?;
        match command {
            EVP_PKEY_CTRL_MD => state.hash = hash_of(pointer.cast()),
            EVP_PKEY_CTRL_DIGESTINIT => {
                state.digest = None;
                let hash = state.hash;
                let hash = hash.ok_or_else(|| invalid("a stored HMAC key takes SHA-1 or SHA-2"))?;
                let pkey = EVP_PKEY_CTX_get0_pkey(ctx);
                let key = if pkey.is_null() {
                    ptr::null_mut()
                } else {
                    EVP_PKEY_get0(pkey)
                };
                let key = key.cast::<StoredKey>().as_ref();
                let key = key.ok_or_else(|| invalid("an HMAC needs a key"))?;
                state.digest = Some(Digest::stored_hmac(hash, key)?);
            }
            _ => return Ok(UNKNOWN_COMMAND),
        }
        Ok(1)
    })
}

unsafe extern "C" fn start(_: *mut EVP_PKEY_CTX, md_ctx: *mut EVP_MD_CTX) -> c_int {
    // SAFETY: the context is live.
    unsafe {
        EVP_MD_CTX_set_flags(md_ctx, EVP_MD_CTX_FLAG_NO_INIT);
        EVP_MD_CTX_set_update_fn(md_ctx, Some(update));
    }
    1
}

unsafe extern "C" fn update(md_ctx: *mut EVP_MD_CTX, data: *const c_void, len: usize) -> c_int {
    // SAFETY: `start` installed this beside one of our contexts, and `data` has `len` bytes.
    guard(0, || unsafe {
        let digest = State::of(EVP_MD_CTX_pkey_ctx(md_ctx))?.started()?;
        digest.update(bytes(data, len)?).map(|()| 1)
    })
}

/// Like OpenSSL's, it trusts `output` to have room: callers leave `len` uninitialised.
unsafe extern "C" fn finish(
    ctx: *mut EVP_PKEY_CTX,
    output: *mut u8,
    len: *mut usize,
    _: *mut EVP_MD_CTX,
) -> c_int {
    // SAFETY: the context has our method, and `output` is null or has room for the digest.
    guard(0, || unsafe {
        let digest = State::of(ctx)?.started()?;
        *len = digest.output_len();
        if !output.is_null() {
            digest.finish(bytes_mut(output, *len)?)?;
        }
        Ok(1)
    })
}

fn not_started() -> gp_transport::Error {
    invalid("the HMAC has not been started")
}
