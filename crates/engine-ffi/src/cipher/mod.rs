//! AES as `EVP_CIPHER` methods: the standard ciphers, and those whose key names a stored one.

mod block;
mod gcm;

use std::ffi::{CStr, c_int, c_ulong};
use std::ptr;
use std::sync::{LazyLock, OnceLock};

use gp_transport::Direction;
use teasel_frontend::{AesKey, Class, STORED_KEY_LEN, offloads};

use crate::boundary::{Permanent, bytes, length, select_method};
use crate::error::{Result, guard, invalid};
use crate::offer;
use crate::slot::Slot;
use crate::sys::*;

const UNKNOWN_COMMAND: c_int = -1;

type Builtin = unsafe extern "C" fn() -> *const EVP_CIPHER;

const STANDARD: [(c_int, Builtin); 12] = [
    (NID_aes_128_ecb, EVP_aes_128_ecb),
    (NID_aes_192_ecb, EVP_aes_192_ecb),
    (NID_aes_256_ecb, EVP_aes_256_ecb),
    (NID_aes_128_cbc, EVP_aes_128_cbc),
    (NID_aes_192_cbc, EVP_aes_192_cbc),
    (NID_aes_256_cbc, EVP_aes_256_cbc),
    (NID_aes_128_ctr, EVP_aes_128_ctr),
    (NID_aes_192_ctr, EVP_aes_192_ctr),
    (NID_aes_256_ctr, EVP_aes_256_ctr),
    (NID_aes_128_gcm, EVP_aes_128_gcm),
    (NID_aes_192_gcm, EVP_aes_192_gcm),
    (NID_aes_256_gcm, EVP_aes_256_gcm),
];

const FOR_STORED_KEYS: [(&CStr, Builtin); 4] = [
    (c"teasel-aes-ecb", EVP_aes_256_ecb),
    (c"teasel-aes-cbc", EVP_aes_256_cbc),
    (c"teasel-aes-ctr", EVP_aes_256_ctr),
    (c"teasel-aes-gcm", EVP_aes_256_gcm),
];

/// OpenSSL has no fall-back from an engine that a caller names, so all else gets its own method.
pub unsafe extern "C" fn select(
    _: *mut ENGINE,
    method: *mut *const EVP_CIPHER,
    list: *mut *const c_int,
    nid: c_int,
) -> c_int {
    static NIDS: LazyLock<[c_int; STANDARD.len()]> = LazyLock::new(|| STANDARD.map(|(nid, _)| nid));
    static METHODS: [OnceLock<Permanent<EVP_CIPHER>>; STANDARD.len()] =
        [const { OnceLock::new() }; _];
    let listed = method.is_null().then(|| offer::listed_ciphers(&*NIDS));
    // SAFETY: the pointers are OpenSSL's, and a lookup takes a null name.
    unsafe {
        select_method(method, list, listed.unwrap_or_default(), || {
            let Some(index) = NIDS.iter().position(|&known| known == nid) else {
                return EVP_get_cipherbyname(OBJ_nid2sn(nid));
            };
            let builtin = STANDARD[index].1;
            if !offloads(Class::Cipher) {
                return builtin();
            }
            let build = || build(nid, builtin, EVP_CIPHER_key_length(builtin()));
            METHODS[index].get_or_init(build).get()
        })
    }
}

/// Lets `EVP_get_cipherbyname` find the `teasel-aes-*` ciphers, whatever the default engine.
pub fn add_stored_key_ciphers() {
    static ADDED: OnceLock<[Permanent<EVP_CIPHER>; FOR_STORED_KEYS.len()]> = OnceLock::new();
    // SAFETY: OpenSSL copies the object, which needs no OID, and the method lasts for ever.
    let add = |(name, like): (&CStr, Builtin)| unsafe {
        let nid = OBJ_new_nid(1);
        let object = ASN1_OBJECT_create(nid, ptr::null_mut(), 0, name.as_ptr(), name.as_ptr());
        OBJ_add_object(object);
        ASN1_OBJECT_free(object);
        let method = build(nid, like, STORED_KEY_LEN as c_int);
        EVP_add_cipher(method.get());
        method
    };
    ADDED.get_or_init(|| FOR_STORED_KEYS.map(add));
}

/// What differs between GCM and the other modes.
struct Callbacks {
    flags: c_ulong,
    state_len: c_int,
    init: CipherInit,
    update: CipherUpdate,
    ctrl: CipherCtrl,
    cleanup: CipherCleanup,
}

fn build(nid: c_int, like: Builtin, key_len: c_int) -> Permanent<EVP_CIPHER> {
    const COMMON: c_ulong =
        EVP_CIPH_ALWAYS_CALL_INIT | EVP_CIPH_CUSTOM_COPY | EVP_CIPH_FLAG_DEFAULT_ASN1;
    // SAFETY: `like` gives a static method, and the new one is ours alone until it is returned.
    unsafe {
        let like = like();
        let mode = EVP_CIPHER_flags(like) & EVP_CIPH_MODE;
        let own = match mode {
            EVP_CIPH_GCM_MODE => gcm::CALLBACKS,
            _ => block::CALLBACKS,
        };
        let method = Permanent::new(EVP_CIPHER_meth_new(
            nid,
            EVP_CIPHER_block_size(like),
            key_len,
        ));
        let cipher = method.get();
        EVP_CIPHER_meth_set_iv_length(cipher, EVP_CIPHER_iv_length(like));
        EVP_CIPHER_meth_set_flags(cipher, mode | COMMON | own.flags);
        EVP_CIPHER_meth_set_impl_ctx_size(cipher, own.state_len);
        EVP_CIPHER_meth_set_init(cipher, own.init);
        EVP_CIPHER_meth_set_do_cipher(cipher, own.update);
        EVP_CIPHER_meth_set_ctrl(cipher, own.ctrl);
        EVP_CIPHER_meth_set_cleanup(cipher, own.cleanup);
        method
    }
}

/// # Safety
/// The context's method has the state `T`, and nothing else uses the context for `'a`.
unsafe fn slot<'a, T>(ctx: *mut EVP_CIPHER_CTX) -> Result<&'a mut Slot<T>> {
    // SAFETY: the caller's promise.
    let slot = unsafe {
        EVP_CIPHER_CTX_get_cipher_data(ctx)
            .cast::<Slot<T>>()
            .as_mut()
    };
    slot.ok_or_else(|| invalid("the context has no cipher"))
}

/// # Safety
/// Both contexts' method has the state `T`, and `to` is a byte copy of `from`.
unsafe fn copy<T>(
    from: *mut EVP_CIPHER_CTX,
    to: *mut EVP_CIPHER_CTX,
    copy: impl FnOnce(&T) -> Result<T>,
) -> Result<()> {
    // SAFETY: the caller's promise. Other threads may be copying `from` too, so it is only read.
    unsafe { slot(to)?.copy_from(&*EVP_CIPHER_CTX_get_cipher_data(from).cast(), copy) }
}

/// Never fails: OpenSSL would stop resetting the context.
unsafe extern "C" fn cleanup<T>(ctx: *mut EVP_CIPHER_CTX) -> c_int {
    // SAFETY: this is installed only in methods with the state `T`.
    guard(1, || unsafe { slot::<T>(ctx) }.map(Slot::clear).map(|()| 1))
}

/// # Safety
/// `key` has the context's key length, or for a stored key's name may end sooner with a NUL.
unsafe fn read_key(ctx: *mut EVP_CIPHER_CTX, key: *const u8) -> Result<AesKey> {
    // SAFETY: the caller's promise.
    unsafe {
        match length(EVP_CIPHER_CTX_key_length(ctx))? {
            STORED_KEY_LEN => {
                let len = (0..STORED_KEY_LEN).take_while(|&at| *key.add(at) != 0);
                AesKey::stored(bytes(key, len.count())?)
            }
            len => AesKey::raw(bytes(key, len)?),
        }
    }
}

fn direction(encrypting: c_int) -> Direction {
    match encrypting {
        0 => Direction::Decrypt,
        _ => Direction::Encrypt,
    }
}
