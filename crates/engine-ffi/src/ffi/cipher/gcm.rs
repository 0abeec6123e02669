//! GCM, with the controls of both TLS record protocols.

use std::ffi::{c_int, c_void};

use teasel_boundary::{bytes, bytes_mut, data};
use teasel_frontend::{Gcm, Result, TAG_LEN, invalid};

use super::context::{UNKNOWN_COMMAND, cleanup, copy, direction, read_key, release_engine, slot};
use crate::ffi::arguments::length;
use crate::ffi::error::{check, guard};
use crate::ffi::slot::Slot;
use crate::ffi::sys::*;

/// What `update` returns for a failure or a forgery; otherwise it counts bytes.
const FAILED: c_int = -1;

/// Gives `method` this module's callbacks, and returns the flags that they need.
///
/// # Safety
/// `method` is the caller's alone.
pub unsafe fn install(method: *mut EVP_CIPHER) -> c_int {
    // SAFETY: the caller's promise.
    unsafe {
        EVP_CIPHER_meth_set_impl_ctx_size(method, Slot::<Gcm>::LEN);
        EVP_CIPHER_meth_set_init(method, Some(init));
        EVP_CIPHER_meth_set_do_cipher(method, Some(update));
        EVP_CIPHER_meth_set_ctrl(method, Some(ctrl));
        EVP_CIPHER_meth_set_cleanup(method, Some(cleanup::<Gcm>));
    }
    EVP_CIPH_FLAG_AEAD_CIPHER
        | EVP_CIPH_FLAG_CUSTOM_CIPHER
        | EVP_CIPH_CUSTOM_IV
        | EVP_CIPH_CUSTOM_IV_LENGTH
        | EVP_CIPH_CTRL_INIT
}

unsafe extern "C" fn init(
    ctx: *mut EVP_CIPHER_CTX,
    key: *const u8,
    iv: *const u8,
    encrypting: c_int,
) -> c_int {
    // SAFETY: the context has a GCM method of ours; key and IV are null or of its lengths.
    guard(0, || unsafe {
        release_engine(ctx);
        let gcm = slot::<Gcm>(ctx)?.started()?;
        let key = (!key.is_null()).then(|| read_key(ctx, key)).transpose();
        let key = key.inspect_err(|_| gcm.forget_key())?;
        let iv = (!iv.is_null()).then(|| bytes(iv, gcm.iv().len()));
        gcm.init(direction(encrypting), key, iv.transpose()?);
        Ok(1)
    })
}

unsafe extern "C" fn update(
    ctx: *mut EVP_CIPHER_CTX,
    output: *mut u8,
    input: *const u8,
    len: usize,
) -> c_int {
    // SAFETY: the context has a GCM method of ours, and each buffer is null or has `len` bytes.
    guard(FAILED, || unsafe {
        let gcm = slot::<Gcm>(ctx)?.started()?;
        let count =
            c_int::try_from(len).map_err(|_| invalid("one GCM update takes under 2 GiB"))?;
        if gcm.expects_tls_record() {
            if input != output {
                return Err(invalid("a TLS record is processed in place"));
            }
            let len = gcm.tls_record(bytes_mut(output, len)?)?;
            Ok(len.map_or(FAILED, |len| len as c_int))
        } else if input.is_null() {
            Ok(if gcm.finish()? { 0 } else { FAILED })
        } else if output.is_null() {
            gcm.aad(bytes(input, len)?).map(|()| count)
        } else {
            gcm.update(data(input, output, len)?).map(|()| count)
        }
    })
}

unsafe extern "C" fn ctrl(
    ctx: *mut EVP_CIPHER_CTX,
    command: c_int,
    number: c_int,
    pointer: *mut c_void,
) -> c_int {
    // SAFETY: the context has a GCM method of ours, and the arguments fit the command.
    guard(0, || unsafe {
        match command {
            EVP_CTRL_INIT => slot(ctx)?.set(Gcm::new(direction(EVP_CIPHER_CTX_encrypting(ctx)))),
            EVP_CTRL_COPY => copy(ctx, pointer.cast(), Gcm::try_clone)?,
            _ => return control(slot(ctx)?.started()?, command, number, pointer),
        }
        Ok(1)
    })
}

/// # Safety
/// `number` and `pointer` are what `EVP_CIPHER_CTX_ctrl` prescribes for `command`.
unsafe fn control(
    gcm: &mut Gcm,
    command: c_int,
    number: c_int,
    pointer: *mut c_void,
) -> Result<c_int> {
    let iv_len = gcm.iv().len();
    // SAFETY: the caller's promise.
    unsafe {
        let input = || bytes(pointer, length(number)?);
        match command {
            EVP_CTRL_GET_IVLEN => *pointer.cast() = iv_len as c_int,
            EVP_CTRL_AEAD_SET_IVLEN => gcm.set_iv_len(length(number)?)?,
            EVP_CTRL_AEAD_SET_TAG => gcm.set_tag(input()?)?,
            EVP_CTRL_AEAD_GET_TAG => gcm.get_tag(bytes_mut(pointer, length(number)?)?)?,
            EVP_CTRL_GCM_SET_IV_FIXED if number == -1 => {
                gcm.set_first_iv(bytes(pointer, iv_len)?)?
            }
            EVP_CTRL_GCM_SET_IV_FIXED => gcm.set_fixed_iv(input()?, |rest| {
                check(RAND_bytes(rest.as_mut_ptr(), rest.len() as c_int))
            })?,
            EVP_CTRL_GCM_IV_GEN => {
                let len = length(number).ok().filter(|len| (1..iv_len).contains(len));
                gcm.next_iv(bytes_mut(pointer, len.unwrap_or(iv_len))?)?;
            }
            EVP_CTRL_GCM_SET_IV_INV => gcm.set_explicit_iv(input()?)?,
            EVP_CTRL_AEAD_TLS1_AAD => return gcm.set_tls_aad(input()?).map(|()| TAG_LEN as c_int),
            _ => return Ok(UNKNOWN_COMMAND),
        }
    }
    Ok(1)
}
