//! The four RSA operations. Each returns the length of its output, or -1.
//!
//! Paddings that the TEE lacks are added or checked by OpenSSL, around the raw operation.

use std::ffi::c_int;

use gp_transport::{Hash, Padding, PublicKey, Scheme};
use teasel_frontend::{self as frontend, Key};
use zeroize::Zeroizing;

use super::{private_key_for_tee, public_key_for_tee};
use crate::boundary::{bytes, copy_out, length};
use crate::error::{Result, check, guard, invalid};
use crate::keys::bignum::{Bytes, from_bytes, padded};
use crate::sys::*;

const FAILED: c_int = -1;
/// What `RSA_PKCS1_OAEP_PADDING` means below EVP.
const OAEP_SHA1: Padding<'_> = Padding::Oaep {
    hash: Hash::Sha1,
    mgf: Hash::Sha1,
    label: &[],
};
/// The last four bits of every X9.31 block.
const X931_END: u8 = 0xc;

/// Defines a callback that runs `$in_tee` if `$find_key` finds a key, and else OpenSSL's own.
macro_rules! callback {
    ($name:ident, $builtin:ident, $find_key:ident, $in_tee:ident) => {
        pub unsafe extern "C" fn $name(
            len: c_int,
            from: *const u8,
            to: *mut u8,
            rsa: *mut RSA,
            padding: c_int,
        ) -> c_int {
            // SAFETY: `from` has `len` bytes, and `to` has room for the operation's result.
            guard(FAILED, || unsafe {
                match $find_key(rsa)? {
                    Some(key) => $in_tee(&key, &Call::new(rsa, from, len, to)?, padding),
                    None => Ok($builtin(RSA_PKCS1_OpenSSL())(len, from, to, rsa, padding)),
                }
            })
        }
    };
}

callback!(priv_enc, RSA_meth_get_priv_enc, private_key_for_tee, sign);
callback!(
    priv_dec,
    RSA_meth_get_priv_dec,
    private_key_for_tee,
    decrypt
);
callback!(pub_enc, RSA_meth_get_pub_enc, public_key_for_tee, encrypt);
callback!(pub_dec, RSA_meth_get_pub_dec, public_key_for_tee, recover);

fn sign(key: &Key, call: &Call, padding: c_int) -> Result<c_int> {
    match padding {
        RSA_PKCS1_PADDING => call.deliver(&key.sign(Scheme::RsaPkcs1Bare, &call.input)?),
        RSA_NO_PADDING => call.deliver(&key.sign_block(&call.input)?),
        RSA_X931_PADDING => {
            let signature = key.sign_block(&call.pad(RSA_padding_add_X931)?)?;
            call.deliver(signature.as_slice().min(&call.negate(&signature)?))
        }
        _ => Err(unknown_padding()),
    }
}

fn decrypt(key: &Key, call: &Call, padding: c_int) -> Result<c_int> {
    let ciphertext = widen(&call.input, call.width)?;
    let decrypt = |padding| key.decrypt(padding, &ciphertext);
    match padding {
        RSA_PKCS1_PADDING => Ok(call.unpad(
            RSA_padding_check_PKCS1_type_2,
            &decrypt(Padding::Pkcs1Block)?,
        )),
        RSA_SSLV23_PADDING => Ok(call.unpad(RSA_padding_check_SSLv23, &decrypt(Padding::Raw)?)),
        RSA_PKCS1_OAEP_PADDING => call.deliver(&decrypt(OAEP_SHA1)?),
        RSA_NO_PADDING => call.deliver(&decrypt(Padding::Raw)?),
        _ => Err(unknown_padding()),
    }
}

fn encrypt(key: &PublicKey, call: &Call, padding: c_int) -> Result<c_int> {
    let encrypt = |padding, input: &[u8]| call.deliver(&frontend::encrypt(key, padding, input)?);
    match padding {
        RSA_PKCS1_PADDING => encrypt(Padding::Pkcs1, &call.input),
        RSA_PKCS1_OAEP_PADDING => encrypt(OAEP_SHA1, &call.input),
        RSA_NO_PADDING => encrypt(Padding::Raw, &call.input),
        RSA_SSLV23_PADDING => encrypt(Padding::Raw, &call.pad(RSA_padding_add_SSLv23)?),
        _ => Err(unknown_padding()),
    }
}

/// Recovers what a signature covers. OpenSSL compares it with what was expected.
fn recover(key: &PublicKey, call: &Call, padding: c_int) -> Result<c_int> {
    let block = frontend::encrypt(key, Padding::Raw, &widen(&call.input, call.width)?)?;
    match padding {
        RSA_PKCS1_PADDING => Ok(call.unpad(RSA_padding_check_PKCS1_type_1, &block)),
        RSA_NO_PADDING => call.deliver(&block),
        RSA_X931_PADDING if block.last().is_some_and(|byte| byte & 0xf == X931_END) => {
            Ok(call.unpad(RSA_padding_check_X931, &block))
        }
        RSA_X931_PADDING => Ok(call.unpad(RSA_padding_check_X931, &call.negate(&block)?)),
        _ => Err(unknown_padding()),
    }
}

/// The arguments of one operation.
struct Call {
    rsa: *const RSA,
    width: usize,
    /// A copy, since the output may overwrite the original.
    input: Bytes,
    output: *mut u8,
}

impl Call {
    /// # Safety
    /// While the result lives, so does `rsa`, and `output` has room for the operation's result.
    unsafe fn new(rsa: *const RSA, input: *const u8, len: c_int, output: *mut u8) -> Result<Call> {
        // SAFETY: the caller's promise, and `input` has `len` bytes.
        let (width, input) = unsafe { (length(RSA_size(rsa))?, bytes(input, length(len)?)?) };
        if input.len() > width {
            return Err(too_long());
        }
        Ok(Call {
            rsa,
            width,
            input: Zeroizing::new(input.to_vec()),
            output,
        })
    }

    fn deliver(&self, result: &[u8]) -> Result<c_int> {
        // SAFETY: `new`'s promise.
        unsafe { copy_out(result, self.output, self.width) }.map(|len| len as c_int)
    }

    fn pad(
        &self,
        add: unsafe extern "C" fn(*mut u8, c_int, *const u8, c_int) -> c_int,
    ) -> Result<Bytes> {
        let mut block = Zeroizing::new(vec![0; self.width]);
        let (width, len) = (self.width as c_int, self.input.len() as c_int);
        // SAFETY: both buffers have the stated lengths.
        check(unsafe { add(block.as_mut_ptr(), width, self.input.as_ptr(), len) })?;
        Ok(block)
    }

    /// Passes OpenSSL's verdict on without looking at it, so that it stays constant in time.
    fn unpad(
        &self,
        strip: unsafe extern "C" fn(*mut u8, c_int, *const u8, c_int, c_int) -> c_int,
        block: &[u8],
    ) -> c_int {
        let width = self.width as c_int;
        // SAFETY: `new`'s promise, and `block` has the stated length.
        unsafe {
            strip(
                self.output,
                width,
                block.as_ptr(),
                block.len() as c_int,
                width,
            )
        }
    }

    /// The modulus less `number`.
    fn negate(&self, number: &[u8]) -> Result<Bytes> {
        let number = from_bytes(number)?;
        // SAFETY: the key and the number are live.
        unsafe {
            check(BN_sub(number.get(), RSA_get0_n(self.rsa), number.get()))?;
            padded(number.get(), self.width).ok_or_else(too_long)
        }
    }
}

/// Restores the leading zeroes that some programs strip from a ciphertext or signature.
pub fn widen(number: &[u8], width: usize) -> Result<Vec<u8>> {
    let zeroes = width.checked_sub(number.len()).ok_or_else(too_long)?;
    Ok([&vec![0; zeroes], number].concat())
}

fn too_long() -> gp_transport::Error {
    invalid("the input is longer than the RSA modulus")
}

fn unknown_padding() -> gp_transport::Error {
    invalid("that padding does not fit this RSA operation")
}
