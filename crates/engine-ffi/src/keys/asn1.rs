//! The ASN.1 methods: OpenSSL's own, with the functions for private keys replaced.
//!
//! OpenSSL has no function that returns its own, so [`Asn1Method`] mirrors its private structure.

use std::ffi::{c_char, c_int, c_ulong, c_void};
use std::ptr;
use std::sync::LazyLock;

use super::file;
use crate::boundary::{Permanent, select_method};
use crate::sys::*;

const IDS: [c_int; 4] = [EVP_PKEY_RSA, EVP_PKEY_EC, EVP_PKEY_ED25519, EVP_PKEY_X25519];

pub unsafe extern "C" fn select(
    _: *mut ENGINE,
    method: *mut *mut EVP_PKEY_ASN1_METHOD,
    list: *mut *const c_int,
    id: c_int,
) -> c_int {
    static METHODS: LazyLock<[Permanent<EVP_PKEY_ASN1_METHOD>; IDS.len()]> =
        LazyLock::new(|| IDS.map(build));
    // SAFETY: the pointers are OpenSSL's.
    unsafe {
        select_method(method.cast(), list, &IDS, || {
            let at = IDS.iter().position(|&known| known == id);
            at.map_or(ptr::null(), |at| METHODS[at].get())
        })
    }
}

/// `struct evp_pkey_asn1_method_st`, which is the same in every 1.1.1 release.
#[repr(C)]
pub struct Asn1Method {
    _ids: [c_int; 2],
    flags: c_ulong,
    _names: [*const c_char; 2],
    pub pub_decode: Option<unsafe extern "C" fn(*mut EVP_PKEY, *mut X509_PUBKEY) -> c_int>,
    _other_public_key_functions: [*const c_void; 3],
    pub priv_decode: Option<Pkcs8Decode>,
    pub priv_encode:
        Option<unsafe extern "C" fn(*mut PKCS8_PRIV_KEY_INFO, *const EVP_PKEY) -> c_int>,
    _functions_up_to_free: [*const c_void; 12],
    pkey_ctrl: Option<Asn1Ctrl>,
    pub old_priv_decode:
        Option<unsafe extern "C" fn(*mut EVP_PKEY, *mut *const u8, c_int) -> c_int>,
    pub old_priv_encode: Option<unsafe extern "C" fn(*const EVP_PKEY, *mut *mut u8) -> c_int>,
    last_functions: [*const c_void; 10],
}

/// OpenSSL's own method for the type of `pkey`.
///
/// # Safety
/// `pkey` is live, and has one of our methods.
pub unsafe fn builtin(pkey: *const EVP_PKEY) -> &'static Asn1Method {
    // SAFETY: OpenSSL's methods for `IDS` are statics, and `build` has checked the layout.
    unsafe { &*EVP_PKEY_asn1_find(ptr::null_mut(), EVP_PKEY_id(pkey)).cast() }
}

fn build(id: c_int) -> Permanent<EVP_PKEY_ASN1_METHOD> {
    let (mut flags, mut info, mut pem) = (0, ptr::null(), ptr::null());
    // SAFETY: the new method is ours alone until it is returned. Its fields are written only once
    // those on either side have been found where the public setters put them.
    unsafe {
        let original = EVP_PKEY_asn1_find(ptr::null_mut(), id);
        let unwanted = ptr::null_mut();
        EVP_PKEY_asn1_get0_info(
            unwanted, unwanted, &mut flags, &mut info, &mut pem, original,
        );
        let method = Permanent::new(EVP_PKEY_asn1_new(id, flags, pem, info));
        let fields = method.get().cast::<Asn1Method>();

        EVP_PKEY_asn1_set_private(method.get(), file::decode, None, None);
        EVP_PKEY_asn1_set_ctrl(method.get(), (*original.cast::<Asn1Method>()).pkey_ctrl);
        assert!(
            (*fields).priv_decode.is_some() && (*fields).pkey_ctrl.is_some(),
            "this libcrypto's ASN.1 methods are not laid out as 1.1.1's"
        );

        EVP_PKEY_asn1_copy(method.get(), original);
        // Not every release copies those for checks and raw keys.
        (*fields).last_functions = (*original.cast::<Asn1Method>()).last_functions;
        (*fields).priv_decode = Some(file::decode);
        (*fields).priv_encode = Some(file::encode);
        if (*fields).old_priv_decode.is_some() {
            (*fields).old_priv_decode = Some(file::decode_traditional);
            (*fields).old_priv_encode = Some(file::encode_traditional);
        }
        // Else OpenSSL would free the method with the engine.
        (*fields).flags &= !ASN1_PKEY_DYNAMIC;
        method
    }
}
