//! SHA-1 and SHA-2 as `EVP_MD` methods.

use std::ffi::{c_int, c_void};

use gp_transport::Hash;
use teasel_boundary::{Permanent, bytes, bytes_mut};
use teasel_frontend::{Digest, Result, invalid};

use super::error::guard;
use super::slot::Slot;
use super::sys::*;

/// A digest's method: ours, or OpenSSL's own.
#[derive(Clone, Copy)]
pub struct DigestMethod(pub(super) Permanent<EVP_MD>);

const HASHES: [(Hash, unsafe extern "C" fn() -> *const EVP_MD); DigestMethod::NIDS.len()] = [
    (Hash::Sha1, EVP_sha1),
    (Hash::Sha224, EVP_sha224),
    (Hash::Sha256, EVP_sha256),
    (Hash::Sha384, EVP_sha384),
    (Hash::Sha512, EVP_sha512),
];

impl DigestMethod {
    /// The digests that the TEE has.
    pub const NIDS: [c_int; 5] = [NID_sha1, NID_sha224, NID_sha256, NID_sha384, NID_sha512];

    /// A new method for each of those.
    pub fn all_in_tee() -> impl Iterator<Item = (c_int, DigestMethod)> {
        let methods = (0..HASHES.len()).map(|index| DigestMethod(build(index)));
        DigestMethod::NIDS.into_iter().zip(methods)
    }

    /// OpenSSL's own method, if it has one.
    pub fn builtin(nid: c_int) -> Option<DigestMethod> {
        // SAFETY: the first has no precondition, and a lookup takes a null name.
        let method = unsafe {
            match index_of(nid) {
                Some(index) => HASHES[index].1(),
                None => EVP_get_digestbyname(OBJ_nid2sn(nid)),
            }
        };
        Permanent::found(method).map(DigestMethod)
    }
}

/// The TEE's name for `md`, if it has that algorithm.
///
/// # Safety
/// `md` is null or live.
pub unsafe fn hash_of(md: *const EVP_MD) -> Option<Hash> {
    // SAFETY: the caller's promise.
    let nid = (!md.is_null()).then(|| unsafe { EVP_MD_type(md) })?;
    Some(HASHES[index_of(nid)?].0)
}

fn index_of(nid: c_int) -> Option<usize> {
    DigestMethod::NIDS.iter().position(|&known| known == nid)
}

/// Starts from OpenSSL's method, to have its sizes, flags and signature type.
fn build(index: usize) -> Permanent<EVP_MD> {
    // SAFETY: the copy is ours alone until it is returned.
    unsafe {
        let method = Permanent::new(EVP_MD_meth_dup(HASHES[index].1()));
        let md = method.get();
        EVP_MD_meth_set_app_datasize(md, Slot::<Digest>::LEN);
        EVP_MD_meth_set_init(md, Some(init));
        EVP_MD_meth_set_update(md, Some(update));
        EVP_MD_meth_set_final(md, Some(finish));
        EVP_MD_meth_set_copy(md, Some(copy));
        EVP_MD_meth_set_cleanup(md, Some(cleanup));
        // SHA-1's, for SSL 3, would take our state for its own.
        EVP_MD_meth_set_ctrl(md, None);
        method
    }
}

/// Null in a context that only carries an HMAC.
unsafe fn slot(ctx: *const EVP_MD_CTX) -> *mut Slot<Digest> {
    // SAFETY: the caller passes a live context.
    unsafe { EVP_MD_CTX_md_data(ctx).cast() }
}

unsafe fn own_slot<'a>(ctx: *mut EVP_MD_CTX) -> Result<&'a mut Slot<Digest>> {
    // SAFETY: the context has one of our methods, and is the caller's for this callback.
    unsafe { slot(ctx).as_mut() }.ok_or_else(|| invalid("the context has no digest"))
}

unsafe extern "C" fn init(ctx: *mut EVP_MD_CTX) -> c_int {
    // SAFETY: the context has one of our methods.
    guard(0, || unsafe {
        let slot = own_slot(ctx)?;
        slot.clear();
        let hash = hash_of(EVP_MD_CTX_md(ctx)).ok_or_else(|| invalid("unknown digest"))?;
        slot.set(Digest::new(hash)?);
        Ok(1)
    })
}

unsafe extern "C" fn update(ctx: *mut EVP_MD_CTX, data: *const c_void, len: usize) -> c_int {
    // SAFETY: the context has one of our methods, and `data` has `len` bytes.
    guard(0, || unsafe {
        own_slot(ctx)?.started()?.update(bytes(data, len)?)?;
        Ok(1)
    })
}

unsafe extern "C" fn finish(ctx: *mut EVP_MD_CTX, output: *mut u8) -> c_int {
    // SAFETY: the context has one of our methods, and `output` has room for its digest.
    guard(0, || unsafe {
        let digest = own_slot(ctx)?.started()?;
        digest.finish(bytes_mut(output, digest.output_len())?)?;
        Ok(1)
    })
}

unsafe extern "C" fn copy(to: *mut EVP_MD_CTX, from: *const EVP_MD_CTX) -> c_int {
    // SAFETY: the two contexts are distinct, and have one of our methods.
    guard(0, || unsafe {
        if let (Some(to), Some(from)) = (slot(to).as_mut(), slot(from).as_ref()) {
            to.copy_from(from, Digest::try_clone)?;
        }
        Ok(1)
    })
}

unsafe extern "C" fn cleanup(ctx: *mut EVP_MD_CTX) -> c_int {
    guard(1, || {
        // SAFETY: the context has one of our methods.
        if let Some(slot) = unsafe { slot(ctx).as_mut() } {
            slot.clear();
        }
        Ok(1)
    })
}
