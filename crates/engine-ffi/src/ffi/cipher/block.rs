//! ECB, CBC and CTR. EVP pads, buffers, and keeps the IV, which programs may read and write.

use std::ffi::{c_int, c_void};

use gp_transport::Mode;
use teasel_boundary::data;
use teasel_frontend::Cipher;

use super::context::{
    UNKNOWN_COMMAND, cleanup, copy, direction, mode, read_key, release_engine, slot,
};
use crate::ffi::error::guard;
use crate::ffi::slot::Slot;
use crate::ffi::sys::*;

/// Gives `method` this module's callbacks, and returns the flags that they need.
///
/// # Safety
/// `method` is the caller's alone.
pub unsafe fn install(method: *mut EVP_CIPHER) -> c_int {
    // SAFETY: the caller's promise.
    unsafe {
        EVP_CIPHER_meth_set_impl_ctx_size(method, Slot::<Cipher>::LEN);
        EVP_CIPHER_meth_set_init(method, Some(init));
        EVP_CIPHER_meth_set_do_cipher(method, Some(update));
        EVP_CIPHER_meth_set_ctrl(method, Some(ctrl));
        EVP_CIPHER_meth_set_cleanup(method, Some(cleanup::<Cipher>));
    }
    0
}

unsafe fn iv(ctx: *mut EVP_CIPHER_CTX) -> *mut [u8; 16] {
    // SAFETY: the caller passes a live context, and each has room for 16 bytes of IV.
    unsafe { EVP_CIPHER_CTX_iv_noconst(ctx).cast() }
}

unsafe extern "C" fn init(
    ctx: *mut EVP_CIPHER_CTX,
    key: *const u8,
    _iv_already_in_context: *const u8,
    encrypting: c_int,
) -> c_int {
    // SAFETY: the context has one of this module's methods, and `key` is null or fits it.
    guard(0, || unsafe {
        release_engine(ctx);
        let slot = slot::<Cipher>(ctx)?;
        if !key.is_null() {
            slot.clear();
            let mode = match mode(EVP_CIPHER_CTX_cipher(ctx)) {
                EVP_CIPH_ECB_MODE => Mode::Ecb,
                EVP_CIPH_CBC_MODE => Mode::Cbc,
                EVP_CIPH_CTR_MODE => Mode::Ctr,
                other => unreachable!("no method has the mode {other}"),
            };
            slot.set(Cipher::new(
                read_key(ctx, key)?,
                mode,
                direction(encrypting),
            )?);
        }
        if let Some(cipher) = slot.get_mut() {
            cipher.restart(direction(encrypting), &*iv(ctx))?;
        }
        Ok(1)
    })
}

unsafe extern "C" fn update(
    ctx: *mut EVP_CIPHER_CTX,
    output: *mut u8,
    input: *const u8,
    len: usize,
) -> c_int {
    // SAFETY: the context has one of this module's methods, and both buffers have `len` bytes.
    guard(0, || unsafe {
        let (cipher, iv) = (slot::<Cipher>(ctx)?.started()?, iv(ctx));
        if *iv != cipher.iv() {
            cipher.set_iv(&*iv);
        }
        cipher.update(data(input, output, len)?)?;
        *iv = cipher.iv();
        EVP_CIPHER_CTX_set_num(ctx, cipher.keystream_used() as c_int);
        Ok(1)
    })
}

unsafe extern "C" fn ctrl(
    ctx: *mut EVP_CIPHER_CTX,
    command: c_int,
    _: c_int,
    pointer: *mut c_void,
) -> c_int {
    if command != EVP_CTRL_COPY {
        return UNKNOWN_COMMAND;
    }
    // SAFETY: with this command, `pointer` is the context's byte copy.
    guard(0, || unsafe {
        copy(ctx, pointer.cast(), |cipher: &Cipher| Ok(cipher.clone())).map(|()| 1)
    })
}
