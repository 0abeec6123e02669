//! The ASN.1 methods, which read, write and print private keys.
//!
//! OpenSSL has no function that returns its own, so [`Fields`] mirrors its private structure.

use std::ffi::{c_char, c_int, c_long, c_ulong, c_void};
use std::ptr::{self, null_mut};

use gp_transport::{KeyType, PublicKey};
use teasel_boundary::{Permanent, bytes};
use teasel_frontend::{Key, Result, invalid};

use super::ec::nid_of;
use super::pkey::{Pkey, Unshared};
use crate::ffi::arguments::length;
use crate::ffi::error::{check, guard, non_null, own};
use crate::ffi::library::allocate;
use crate::ffi::sys::*;

#[derive(Clone, Copy)]
pub struct Asn1Method(pub(in crate::ffi) Permanent<EVP_PKEY_ASN1_METHOD>);

pub trait KeyFiles {
    /// Opens the stored key, if `private_key` is that of a key file.
    fn open(private_key: &[u8]) -> Result<Option<Key>>;
    /// Whether a key of version 1 stays as it was read, to be recognised at each use.
    fn keeps_markers() -> bool;
    /// The stored key that `pkey` stands for, if it stands for one.
    fn stored_key(pkey: Pkey<'_>) -> Result<Option<Key>>;
    /// Makes `pkey`, which has the public half of `key`, stand for it.
    fn adopt(pkey: Unshared<'_>, key: Key) -> Result<()>;
    /// The private key to write for a stored one.
    fn save(key: &Key, is_from_file: bool) -> Result<Vec<u8>>;
}

type Print = unsafe extern "C" fn(*mut BIO, *const EVP_PKEY, c_int, *mut ASN1_PCTX) -> c_int;

/// `struct evp_pkey_asn1_method_st`, which is the same in every 1.1.1 release.
#[repr(C)]
struct Fields {
    _ids: [c_int; 2],
    flags: c_ulong,
    _names: [*const c_char; 2],
    pub_decode: Option<unsafe extern "C" fn(*mut EVP_PKEY, *mut X509_PUBKEY) -> c_int>,
    _pub_encode_and_cmp: [*const c_void; 2],
    pub_print: Option<Print>,
    priv_decode: Option<unsafe extern "C" fn(*mut EVP_PKEY, *const PKCS8_PRIV_KEY_INFO) -> c_int>,
    priv_encode: Option<unsafe extern "C" fn(*mut PKCS8_PRIV_KEY_INFO, *const EVP_PKEY) -> c_int>,
    priv_print: Option<Print>,
    _functions_up_to_free: [*const c_void; 11],
    pkey_ctrl: Option<unsafe extern "C" fn(*mut EVP_PKEY, c_int, c_long, *mut c_void) -> c_int>,
    old_priv_decode: Option<unsafe extern "C" fn(*mut EVP_PKEY, *mut *const u8, c_int) -> c_int>,
    old_priv_encode: Option<unsafe extern "C" fn(*const EVP_PKEY, *mut *mut u8) -> c_int>,
    last_functions: [*const c_void; 10],
}

impl Asn1Method {
    /// The types of key that have files.
    pub const IDS: [c_int; 5] = [
        EVP_PKEY_RSA,
        EVP_PKEY_RSA_PSS,
        EVP_PKEY_EC,
        EVP_PKEY_ED25519,
        EVP_PKEY_X25519,
    ];

    /// The method for one of those.
    pub fn new<F: KeyFiles>(id: c_int) -> Asn1Method {
        assert!(Asn1Method::IDS.contains(&id));
        let (mut flags, mut info, mut pem) = (0, ptr::null(), ptr::null());
        // SAFETY: the new method is ours alone until it is returned. Its fields are written only
        // once those on either side have been found where the public setters put them.
        unsafe {
            let original = EVP_PKEY_asn1_find(null_mut(), id);
            EVP_PKEY_asn1_get0_info(
                null_mut(),
                null_mut(),
                &mut flags,
                &mut info,
                &mut pem,
                original,
            );
            let method = Permanent::new(EVP_PKEY_asn1_new(id, flags, pem, info));
            let fields = method.get().cast::<Fields>();

            EVP_PKEY_asn1_set_private(method.get(), Some(decode::<F>), None, None);
            EVP_PKEY_asn1_set_ctrl(method.get(), (*original.cast::<Fields>()).pkey_ctrl);
            assert!(
                (*fields).priv_decode.is_some() && (*fields).pkey_ctrl.is_some(),
                "this libcrypto's ASN.1 methods are not laid out as 1.1.1's"
            );

            EVP_PKEY_asn1_copy(method.get(), original);
            // Not every release copies those for checks and raw keys.
            (*fields).last_functions = (*original.cast::<Fields>()).last_functions;
            (*fields).priv_decode = Some(decode::<F>);
            (*fields).priv_encode = Some(encode::<F>);
            (*fields).priv_print = Some(print::<F>);
            if (*fields).old_priv_decode.is_some() {
                (*fields).old_priv_decode = Some(decode_traditional::<F>);
                (*fields).old_priv_encode = Some(encode_traditional::<F>);
            }
            // Else OpenSSL would free the method with the engine.
            (*fields).flags &= !(ASN1_PKEY_DYNAMIC as c_ulong);
            Asn1Method(method)
        }
    }
}

/// OpenSSL's own method for the type of `pkey`.
///
/// # Safety
/// `pkey` is live, and has one of our methods.
unsafe fn builtin(pkey: *const EVP_PKEY) -> &'static Fields {
    // SAFETY: OpenSSL's methods for `IDS` are statics, and `new` has checked the layout.
    unsafe { &*EVP_PKEY_asn1_find(null_mut(), EVP_PKEY_id(pkey)).cast() }
}

unsafe extern "C" fn decode<F: KeyFiles>(
    pkey: *mut EVP_PKEY,
    info: *const PKCS8_PRIV_KEY_INFO,
) -> c_int {
    // SAFETY: the key is new and has its type, and `info` holds the bytes that it points out.
    guard(0, || unsafe {
        let (mut inner, mut len) = (ptr::null(), 0);
        check(PKCS8_pkey_get0(
            null_mut(),
            &mut inner,
            &mut len,
            null_mut(),
            info,
        ))?;
        match F::open(bytes(inner, length(len)?)?)? {
            Some(key) => fill::<F>(pkey, key),
            None => open_marker::<F>(pkey, builtin(pkey).priv_decode.map(|it| it(pkey, info))),
        }
    })
}

/// When this fails, OpenSSL reads the same bytes as PKCS#8, so `der` moves only on success.
unsafe extern "C" fn decode_traditional<F: KeyFiles>(
    pkey: *mut EVP_PKEY,
    der: *mut *const u8,
    len: c_int,
) -> c_int {
    // SAFETY: the key is new and has its type, and `der` points at a pointer to `len` bytes.
    guard(0, || unsafe {
        let whole = bytes(*der, length(len)?)?;
        let (mut rest, decode) = (*der, builtin(pkey).old_priv_decode);
        let status = match F::open(whole)? {
            Some(key) => fill::<F>(pkey, key).inspect(|_| rest = whole.as_ptr_range().end)?,
            None => open_marker::<F>(pkey, decode.map(|it| it(pkey, &mut rest, len)))?,
        };
        if status > 0 {
            *der = rest;
        }
        Ok(status)
    })
}

unsafe extern "C" fn encode<F: KeyFiles>(
    info: *mut PKCS8_PRIV_KEY_INFO,
    pkey: *const EVP_PKEY,
) -> c_int {
    // SAFETY: both objects are live. On success `info` takes over the new allocation, and objects
    // found by number are static.
    guard(0, || unsafe {
        let Some(key) = F::stored_key(Pkey::new(pkey))? else {
            return Ok(builtin(pkey).priv_encode.map_or(0, |it| it(info, pkey)));
        };
        let inner = F::save(&key, Pkey::new(pkey).is_from_file())?;
        let (kind, parameter) = match public_half(&key)?.key_type() {
            KeyType::Rsa(_) => (V_ASN1_NULL, null_mut()),
            KeyType::Ec(curve) => (V_ASN1_OBJECT, OBJ_nid2obj(nid_of(curve)).cast()),
            KeyType::Ed25519
            | KeyType::X25519
            | KeyType::Aes(_)
            | KeyType::Hmac
            | KeyType::MlDsa(_)
            | KeyType::MlKem(_) => (V_ASN1_UNDEF, null_mut()),
        };
        let (copy, len) = (allocate(&inner)?, inner.len() as c_int);
        let algorithm = OBJ_nid2obj(type_in_files(pkey));
        let status = PKCS8_pkey_set0(info, algorithm, 0, kind, parameter, copy, len);
        if status <= 0 {
            CRYPTO_free(copy.cast(), c"teasel".as_ptr(), 0);
        }
        Ok(status)
    })
}

/// A stored key has no traditional form. It gets PKCS#8, which OpenSSL's readers of that form take.
unsafe extern "C" fn encode_traditional<F: KeyFiles>(
    pkey: *const EVP_PKEY,
    der: *mut *mut u8,
) -> c_int {
    // SAFETY: the key is live and is only read, and `der` is passed on unchanged.
    guard(-1, || unsafe {
        if F::stored_key(Pkey::new(pkey))?.is_none() {
            return Ok(builtin(pkey).old_priv_encode.map_or(-1, |it| it(pkey, der)));
        }
        let info = own(EVP_PKEY2PKCS8(pkey.cast_mut()), PKCS8_PRIV_KEY_INFO_free)?;
        Ok(i2d_PKCS8_PRIV_KEY_INFO(info.get(), der))
    })
}

/// A stored key has only its public half to show.
unsafe extern "C" fn print<F: KeyFiles>(
    output: *mut BIO,
    pkey: *const EVP_PKEY,
    indent: c_int,
    options: *mut ASN1_PCTX,
) -> c_int {
    // SAFETY: the arguments are passed on unchanged.
    guard(0, || unsafe {
        let print = match F::stored_key(Pkey::new(pkey))? {
            Some(_) => builtin(pkey).pub_print,
            None => builtin(pkey).priv_print,
        };
        Ok(print.map_or(0, |print| print(output, pkey, indent, options)))
    })
}

/// Replaces a key of version 1 by the stored one, so that its marker cannot be written again.
///
/// # Safety
/// `decoded` is what OpenSSL's decoder has just returned for `pkey`, which has one of our methods.
unsafe fn open_marker<F: KeyFiles>(pkey: *mut EVP_PKEY, decoded: Option<c_int>) -> Result<c_int> {
    if decoded.is_none_or(|status| status <= 0) {
        return Ok(0);
    }
    // SAFETY: the caller's promise. The reference to the engine lasts until it is given back.
    unsafe {
        let Some(key) = F::stored_key(Pkey::new(pkey))?.filter(|_| !F::keeps_markers()) else {
            return Ok(1);
        };
        // Replacing the inner key makes `pkey` let go of its engine.
        let engine = EVP_PKEY_get0_engine(pkey);
        check(ENGINE_init(engine))?;
        let outcome = fill::<F>(pkey, key).and_then(|_| check(EVP_PKEY_set1_engine(pkey, engine)));
        ENGINE_finish(engine);
        outcome.map(|()| 1)
    }
}

/// Gives `pkey` the public half of `key`, and sends its private operations there.
///
/// # Safety
/// `pkey` has one of our methods, and has not been used or shared yet.
unsafe fn fill<F: KeyFiles>(pkey: *mut EVP_PKEY, key: Key) -> Result<c_int> {
    let plain = public_half(&key)?.to_der();
    let der = key.pss_public_key()?.unwrap_or(plain);
    // SAFETY: the caller's promise, and OpenSSL reads no more than the slice.
    unsafe {
        let public = d2i_X509_PUBKEY(null_mut(), &mut der.as_ptr(), der.len() as c_long);
        let public = own(public, X509_PUBKEY_free)?;
        let decoded = non_null(X509_PUBKEY_get0(public.get()))?;
        if type_in_files(decoded) != EVP_PKEY_id(pkey) {
            return Err(invalid("the key file names two different algorithms"));
        }
        if EVP_PKEY_id(decoded) != EVP_PKEY_id(pkey) {
            check(EVP_PKEY_set_type(pkey, EVP_PKEY_id(decoded)))?;
        }
        let decode = builtin(pkey).pub_decode;
        check(decode.map_or(0, |it| it(pkey, public.get())))?;
        F::adopt(Unshared::new(pkey), key)?;
        Unshared::new(pkey).mark_as_from_file().map(|()| 1)
    }
}

/// The algorithm that a key file names. An RSA key has one file, whichever type it loads as.
///
/// # Safety
/// `pkey` is live.
unsafe fn type_in_files(pkey: *const EVP_PKEY) -> c_int {
    // SAFETY: the caller's promise.
    match unsafe { EVP_PKEY_id(pkey) } {
        EVP_PKEY_RSA_PSS => EVP_PKEY_RSA,
        id => id,
    }
}

fn public_half(key: &Key) -> Result<&PublicKey> {
    let public = key.public_key();
    public.ok_or_else(|| invalid("such a key has no key file"))
}
