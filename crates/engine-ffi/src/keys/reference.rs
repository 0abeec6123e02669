//! Opens the key behind a reference file as the file is read.
//!
//! A server reads its key as root and signs as another user, so first use would be too late. The
//! only hook at that moment is the decoder in a key type's ASN.1 method. OpenSSL has no function
//! that returns its own decoders, so [`Asn1Method`] mirrors its private structure.

use std::ffi::{c_char, c_int, c_ulong, c_void};
use std::ptr;
use std::sync::LazyLock;

use super::{adopt, ec, rsa};
use crate::boundary::{Permanent, select_method};
use crate::error::{Result, guard};
use crate::sys::*;

const IDS: [c_int; 2] = [EVP_PKEY_RSA, EVP_PKEY_EC];

pub unsafe extern "C" fn select(
    _: *mut ENGINE,
    method: *mut *mut EVP_PKEY_ASN1_METHOD,
    list: *mut *const c_int,
    id: c_int,
) -> c_int {
    static RSA: LazyLock<Permanent<EVP_PKEY_ASN1_METHOD>> = LazyLock::new(build::<EVP_PKEY_RSA>);
    static EC: LazyLock<Permanent<EVP_PKEY_ASN1_METHOD>> = LazyLock::new(build::<EVP_PKEY_EC>);
    // SAFETY: the pointers are OpenSSL's.
    unsafe {
        select_method(method.cast(), list, &IDS, || match id {
            EVP_PKEY_RSA => RSA.get(),
            EVP_PKEY_EC => EC.get(),
            _ => ptr::null(),
        })
    }
}

type TraditionalDecode = unsafe extern "C" fn(*mut EVP_PKEY, *mut *const u8, c_int) -> c_int;

/// The start of `struct evp_pkey_asn1_method_st`, which is the same in every 1.1.1 release.
#[repr(C)]
struct Asn1Method {
    _ids: [c_int; 2],
    flags: c_ulong,
    _names: [*const c_char; 2],
    _public_key_functions: [*const c_void; 4],
    priv_decode: Option<Pkcs8Decode>,
    _functions_up_to_free: [*const c_void; 13],
    pkey_ctrl: Option<Asn1Ctrl>,
    old_priv_decode: Option<TraditionalDecode>,
}

fn builtin(id: c_int) -> &'static Asn1Method {
    // SAFETY: OpenSSL's methods for `IDS` are statics, and `build` has checked the layout.
    unsafe { &*EVP_PKEY_asn1_find(ptr::null_mut(), id).cast() }
}

fn build<const ID: c_int>() -> Permanent<EVP_PKEY_ASN1_METHOD> {
    let decode: Pkcs8Decode = decode_pkcs8::<ID>;
    let (mut flags, mut info, mut pem) = (0, ptr::null(), ptr::null());
    // SAFETY: the new method is ours alone until it is returned. Its fields are written only once
    // those on either side have been found where the public setters put them.
    unsafe {
        let original = EVP_PKEY_asn1_find(ptr::null_mut(), ID);
        let unwanted = ptr::null_mut();
        EVP_PKEY_asn1_get0_info(
            unwanted, unwanted, &mut flags, &mut info, &mut pem, original,
        );
        let method = Permanent::new(EVP_PKEY_asn1_new(ID, flags, pem, info));
        let fields = method.get().cast::<Asn1Method>();

        EVP_PKEY_asn1_set_private(method.get(), decode, None, None);
        EVP_PKEY_asn1_set_ctrl(method.get(), builtin(ID).pkey_ctrl);
        assert!(
            (*fields).priv_decode.is_some() && (*fields).pkey_ctrl.is_some(),
            "this libcrypto's ASN.1 methods are not laid out as 1.1.1's"
        );

        EVP_PKEY_asn1_copy(method.get(), original);
        (*fields).priv_decode = Some(decode);
        (*fields).old_priv_decode = Some(decode_traditional::<ID>);
        // Else OpenSSL would free the method with the engine.
        (*fields).flags &= !ASN1_PKEY_DYNAMIC;
        method
    }
}

unsafe extern "C" fn decode_pkcs8<const ID: c_int>(
    pkey: *mut EVP_PKEY,
    info: *const PKCS8_PRIV_KEY_INFO,
) -> c_int {
    // SAFETY: the arguments are passed on unchanged, and the key is new.
    guard(0, || unsafe {
        open_if_reference(
            pkey,
            builtin(ID).priv_decode.map(|decode| decode(pkey, info)),
        )
    })
}

unsafe extern "C" fn decode_traditional<const ID: c_int>(
    pkey: *mut EVP_PKEY,
    der: *mut *const u8,
    len: c_int,
) -> c_int {
    // SAFETY: the arguments are passed on unchanged, and the key is new.
    guard(0, || unsafe {
        open_if_reference(
            pkey,
            builtin(ID)
                .old_priv_decode
                .map(|decode| decode(pkey, der, len)),
        )
    })
}

/// # Safety
/// `decoded` is what OpenSSL's decoder has just returned for `pkey`.
unsafe fn open_if_reference(pkey: *mut EVP_PKEY, decoded: Option<c_int>) -> Result<c_int> {
    if decoded.is_none_or(|status| status <= 0) {
        return Ok(0);
    }
    // SAFETY: the decoder has filled `pkey` with a new key of one of the two types.
    unsafe {
        let stored = match EVP_PKEY_id(pkey) {
            EVP_PKEY_RSA => rsa::stored_key(EVP_PKEY_get0(pkey).cast())?,
            _ => ec::stored_key(EVP_PKEY_get0(pkey).cast())?,
        };
        stored.map_or(Ok(()), |key| adopt(pkey, key))?;
    }
    Ok(1)
}
