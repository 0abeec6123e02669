//! The few ordinary libcrypto calls that the provider makes.

use std::ffi::{CStr, CString, OsStr, c_int, c_long};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::ptr::{self, NonNull};

use gp_transport::Hash;
use teasel_boundary::{Owned, bytes};
use zeroize::Zeroizing;

use super::buffer::Output;
use super::callback::Callback;
use super::error::{Error, Result, check, own};
use super::library::Library;
use super::params::Params;
use super::queue::quietly;
use super::sys::{self, EVP_MD, EVP_MD_CTX, EVP_PKEY};

/// Bytes in the longest digest.
pub const MAX_DIGEST_LEN: usize = sys::EVP_MAX_MD_SIZE as usize;

/// A digest algorithm, of any provider.
pub struct DigestType(Owned<EVP_MD>);

/// A running digest, of any provider.
pub struct Hasher(Owned<EVP_MD_CTX>);

/// A key as the default provider decodes it.
pub struct DecodedKey(Owned<EVP_PKEY>);

// SAFETY: a fetched algorithm is counted atomically, and never changes.
unsafe impl Send for DigestType {}
// SAFETY: as above.
unsafe impl Sync for DigestType {}
// SAFETY: a digest's context belongs to no thread.
unsafe impl Send for Hasher {}
// SAFETY: `&self` only copies it.
unsafe impl Sync for Hasher {}

impl DigestType {
    /// The digest of this name that `query` chooses in `library`.
    pub fn fetch(library: Library, name: &CStr, query: Option<&CStr>) -> Result<DigestType> {
        let query = query.map_or(ptr::null(), CStr::as_ptr);
        // SAFETY: the context and the strings are live.
        unsafe {
            let algorithm = sys::EVP_MD_fetch(library.0, name.as_ptr(), query);
            own(algorithm, sys::EVP_MD_free).map(DigestType)
        }
    }

    /// The default provider's digest of this name.
    pub fn named(name: &CStr) -> Result<DigestType> {
        DigestType::fetch(Library::own()?, name, None)
    }

    /// Whether `name` is one of its names.
    pub fn is(&self, name: &CStr) -> bool {
        // SAFETY: both are live.
        unsafe { sys::EVP_MD_is_a(self.0.get(), name.as_ptr()) == 1 }
    }

    /// The same algorithm in the TEE, if it is there.
    pub fn hash(&self) -> Option<Hash> {
        let known = [
            (c"SHA2-256", Hash::Sha256),
            (c"SHA2-384", Hash::Sha384),
            (c"SHA2-512", Hash::Sha512),
            (c"SHA2-224", Hash::Sha224),
            (c"SHA1", Hash::Sha1),
        ];
        known
            .into_iter()
            .find_map(|(name, hash)| self.is(name).then_some(hash))
    }

    /// Bytes in a digest.
    pub fn digest_len(&self) -> usize {
        // SAFETY: the algorithm is live.
        usize::try_from(unsafe { sys::EVP_MD_get_size(self.0.get()) }).unwrap_or(0)
    }

    /// The content of its object identifier; empty if it has none.
    pub fn identifier(&self) -> Result<&[u8]> {
        // SAFETY: objects found by number are static, and both accessors take null.
        unsafe {
            let object = sys::OBJ_nid2obj(sys::EVP_MD_get_type(self.0.get()));
            Ok(bytes(sys::OBJ_get0_data(object), sys::OBJ_length(object))?)
        }
    }
}

impl Hasher {
    /// Starts a digest.
    pub fn new(algorithm: &DigestType) -> Result<Hasher> {
        let hasher = Hasher::empty()?;
        // SAFETY: both are live, and the context takes its own reference to the algorithm.
        check(unsafe { sys::EVP_DigestInit_ex2(hasher.0.get(), algorithm.0.get(), ptr::null()) })?;
        Ok(hasher)
    }

    /// Feeds input.
    pub fn update(&mut self, data: &[u8]) -> Result<()> {
        // SAFETY: both are live.
        check(unsafe { sys::EVP_DigestUpdate(self.0.get(), data.as_ptr().cast(), data.len()) })
    }

    /// The digest.
    pub fn finish(self) -> Result<Vec<u8>> {
        let (mut digest, mut len) = (vec![0; MAX_DIGEST_LEN], 0);
        // SAFETY: there is room for the longest digest.
        check(unsafe { sys::EVP_DigestFinal_ex(self.0.get(), digest.as_mut_ptr(), &mut len) })?;
        digest.truncate(len as usize);
        Ok(digest)
    }

    /// An independent digest in the same state.
    pub fn try_clone(&self) -> Result<Hasher> {
        let copy = Hasher::empty()?;
        // SAFETY: both are live.
        check(unsafe { sys::EVP_MD_CTX_copy_ex(copy.0.get(), self.0.get()) })?;
        Ok(copy)
    }

    fn empty() -> Result<Hasher> {
        // SAFETY: no precondition.
        unsafe { own(sys::EVP_MD_CTX_new(), sys::EVP_MD_CTX_free) }.map(Hasher)
    }
}

impl DecodedKey {
    /// Reads any unencrypted private key that OpenSSL would. Anything else gives `None`.
    pub fn from_der(der: &[u8]) -> Result<Option<DecodedKey>> {
        let (library, len) = (Library::own()?.0, c_long::try_from(der.len()).unwrap_or(0));
        let (reuse, query) = (ptr::null_mut(), ptr::null());
        // SAFETY: no more than the slice is read, and the key is new.
        Ok(quietly(|| unsafe {
            let key = sys::d2i_AutoPrivateKey_ex(reuse, &mut der.as_ptr(), len, library, query);
            Owned::new(key, sys::EVP_PKEY_free).map(DecodedKey)
        }))
    }

    /// Reads a SubjectPublicKeyInfo.
    pub fn from_public_der(der: &[u8]) -> Result<DecodedKey> {
        let (library, len) = (Library::own()?.0, c_long::try_from(der.len()).unwrap_or(0));
        let (reuse, query) = (ptr::null_mut(), ptr::null());
        // SAFETY: no more than the slice is read, and the key is new.
        unsafe {
            let key = sys::d2i_PUBKEY_ex(reuse, &mut der.as_ptr(), len, library, query);
            own(key, sys::EVP_PKEY_free).map(DecodedKey)
        }
    }

    /// Whether `name` is a name of its type.
    pub fn is(&self, name: &CStr) -> bool {
        // SAFETY: both are live.
        unsafe { sys::EVP_PKEY_is_a(self.0.get(), name.as_ptr()) == 1 }
    }

    /// Passes all its parts to `callback`.
    pub fn export(&self, callback: Callback<'_>) -> Result<()> {
        let all = sys::OSSL_KEYMGMT_SELECT_ALL;
        // SAFETY: the key and the callback are live.
        check(unsafe {
            sys::EVP_PKEY_export(self.0.get(), all, callback.function, callback.argument)
        })
    }
}

/// The second number of the running OpenSSL's version.
pub fn minor_version() -> u32 {
    // SAFETY: no precondition.
    unsafe { sys::OPENSSL_version_minor() }
}

/// The configuration that OpenSSL loads unless the program names another.
pub fn default_configuration() -> Result<PathBuf> {
    // SAFETY: the answer is null, or a string that is ours to free.
    unsafe {
        let text = NonNull::new(sys::CONF_get1_default_config_file()).ok_or(Error::Reported)?;
        let path = OsStr::from_bytes(CStr::from_ptr(text.as_ptr()).to_bytes()).into();
        sys::CRYPTO_clear_free(text.as_ptr().cast(), 0, c"".as_ptr(), 0);
        Ok(path)
    }
}

/// Fills `output` from the default provider's key derivation function of this name.
pub fn derive_key(name: &CStr, params: Params<'_>, output: &mut [u8]) -> Result<()> {
    let library = Library::own()?;
    // SAFETY: each object is checked before use, and the output has that length.
    unsafe {
        let algorithm = sys::EVP_KDF_fetch(library.0, name.as_ptr(), ptr::null());
        let algorithm = own(algorithm, sys::EVP_KDF_free)?;
        let context = own(sys::EVP_KDF_CTX_new(algorithm.get()), sys::EVP_KDF_CTX_free)?;
        check(sys::EVP_KDF_derive(
            context.get(),
            output.as_mut_ptr(),
            output.len(),
            params.as_ptr(),
        ))
    }
}

/// Fills `output` from the default provider's generator, at no cost in TEE calls.
pub fn local_random(output: &mut [u8]) -> Result<()> {
    let library = Library::own()?;
    // SAFETY: the output has that length.
    check(unsafe { sys::RAND_priv_bytes_ex(library.0, output.as_mut_ptr(), output.len(), 0) })
}

/// Hands over the message in a PKCS#1 v1.5 `block`. The verdict and its error are OpenSSL's own,
/// reached in constant time. Like OpenSSL, it wants room for a whole block whatever the verdict.
pub fn unpad_pkcs1(block: &[u8], output: &mut Output<'_>) -> Result<()> {
    output.reserve(block.len())?;
    let width = c_int::try_from(block.len()).unwrap_or(0);
    // SAFETY: both buffers have at least that length.
    let len = unsafe {
        sys::RSA_padding_check_PKCS1_type_2(output.data, width, block.as_ptr(), width, width)
    };
    output.set_len(usize::try_from(len).map_err(|_| Error::Reported)?);
    Ok(())
}

/// The label and content of the first PEM block in `text`, exactly as OpenSSL reads it.
pub fn read_pem(text: &[u8]) -> Option<(CString, Zeroizing<Vec<u8>>)> {
    let (mut label, mut headers) = (ptr::null_mut(), ptr::null_mut());
    let (mut data, mut len) = (ptr::null_mut(), 0);
    // SAFETY: the stream does not outlive the text. Success gives three allocations of ours.
    quietly(|| unsafe {
        let bio = sys::BIO_new_mem_buf(text.as_ptr().cast(), c_int::try_from(text.len()).ok()?);
        let bio = Owned::new(bio, sys::BIO_vfree)?;
        check(sys::PEM_read_bio(
            bio.get(),
            &mut label,
            &mut headers,
            &mut data,
            &mut len,
        ))
        .ok()?;
        let content = bytes(data, len as usize).map(|data| Zeroizing::new(data.to_vec()));
        let block = content
            .ok()
            .map(|content| (CStr::from_ptr(label).to_owned(), content));
        for (allocation, secret_len) in [(label.cast(), 0), (headers.cast(), 0), (data.cast(), len)]
        {
            sys::CRYPTO_clear_free(allocation, secret_len as usize, c"".as_ptr(), 0);
        }
        block
    })
}
