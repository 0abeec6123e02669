//! AES as `EVP_CIPHER` methods: the standard ciphers, and those whose key names a stored one.

mod block;
mod context;
mod gcm;

use std::ffi::{CStr, c_int, c_ulong};

use teasel_boundary::Permanent;
use teasel_frontend::STORED_KEY_LEN;

use super::library::add_name;
use super::sys::*;

/// A cipher's method: ours, or OpenSSL's own.
#[derive(Clone, Copy)]
pub struct CipherMethod(pub(super) Permanent<EVP_CIPHER>);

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

impl CipherMethod {
    /// The standard ciphers that the TEE has.
    pub const NIDS: [c_int; STANDARD.len()] = {
        let (mut nids, mut index) = ([0; STANDARD.len()], 0);
        while index < STANDARD.len() {
            nids[index] = STANDARD[index].0;
            index += 1;
        }
        nids
    };

    /// A new method for each of those.
    pub fn all_in_tee() -> impl Iterator<Item = (c_int, CipherMethod)> {
        let build = |(nid, like)| (nid, build(nid, like, None));
        STANDARD.into_iter().map(build)
    }

    /// OpenSSL's own method, if it has one.
    pub fn builtin(nid: c_int) -> Option<CipherMethod> {
        // SAFETY: the first has no precondition, and a lookup takes a null name.
        let method = unsafe {
            match standard(nid) {
                Some(builtin) => builtin(),
                None => EVP_get_cipherbyname(OBJ_nid2sn(nid)),
            }
        };
        Permanent::found(method).map(CipherMethod)
    }

    /// Lets `EVP_get_cipherbyname` find a cipher for stored keys, in the mode of a standard one.
    pub fn add_for_stored_keys(name: &CStr, like: c_int) -> Option<CipherMethod> {
        let method = build(
            add_name(name),
            standard(like)?,
            Some(STORED_KEY_LEN as c_int),
        );
        // SAFETY: the method lasts for ever.
        unsafe { EVP_add_cipher(method.0.get()) };
        Some(method)
    }
}

fn standard(nid: c_int) -> Option<Builtin> {
    let (_, builtin) = STANDARD.iter().find(|(own, _)| *own == nid)?;
    Some(*builtin)
}

fn build(nid: c_int, like: Builtin, key_len: Option<c_int>) -> CipherMethod {
    const COMMON: c_int =
        EVP_CIPH_ALWAYS_CALL_INIT | EVP_CIPH_CUSTOM_COPY | EVP_CIPH_FLAG_DEFAULT_ASN1;
    // SAFETY: `like` gives a static method, and the new one is ours alone until it is returned.
    unsafe {
        let like = like();
        let key_len = key_len.unwrap_or(EVP_CIPHER_key_length(like));
        let method = EVP_CIPHER_meth_new(nid, EVP_CIPHER_block_size(like), key_len);
        let (method, mode) = (Permanent::new(method), context::mode(like));
        let flags = match mode {
            EVP_CIPH_GCM_MODE => gcm::install(method.get()),
            _ => block::install(method.get()),
        };
        EVP_CIPHER_meth_set_iv_length(method.get(), EVP_CIPHER_iv_length(like));
        EVP_CIPHER_meth_set_flags(method.get(), (mode | COMMON | flags) as c_ulong);
        CipherMethod(method)
    }
}
