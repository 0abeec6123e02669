//! The few calls that concern libcrypto as a whole.

use std::ffi::{CStr, OsStr, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::ptr;

use teasel_frontend::Result;

use super::error::non_null;
use super::sys::*;

/// The configuration that OpenSSL loads unless the program names another.
pub fn default_configuration() -> Option<PathBuf> {
    // SAFETY: the answer is null, or a string that is ours to free.
    unsafe {
        let text = non_null(CONF_get1_default_config_file()).ok()?;
        let path = OsStr::from_bytes(CStr::from_ptr(text).to_bytes()).into();
        CRYPTO_free(text.cast(), c"teasel".as_ptr(), 0);
        Some(path)
    }
}

/// Gives `name` a new number in OpenSSL's table of objects.
pub(super) fn add_name(name: &CStr) -> c_int {
    // SAFETY: OpenSSL copies the object, which needs no OID.
    unsafe {
        let nid = OBJ_new_nid(1);
        let object = ASN1_OBJECT_create(nid, ptr::null_mut(), 0, name.as_ptr(), name.as_ptr());
        OBJ_add_object(object);
        ASN1_OBJECT_free(object);
        nid
    }
}

/// A copy of `bytes`, for OpenSSL to free.
pub(super) fn allocate(bytes: &[u8]) -> Result<*mut u8> {
    // SAFETY: the new allocation has room for the bytes.
    unsafe {
        let copy = non_null(CRYPTO_malloc(bytes.len(), c"teasel".as_ptr(), 0))?.cast();
        ptr::copy_nonoverlapping(bytes.as_ptr(), copy, bytes.len());
        Ok(copy)
    }
}
