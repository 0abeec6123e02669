//! The default provider's keys and contexts.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr;
use std::sync::Arc;

use teasel_boundary::Owned;

use super::{Builtin, Like, is_for_generators};
use crate::ffi::buffer::Output;
use crate::ffi::callback::{Callback, Passphrase};
use crate::ffi::error::{Result, check, invalid};
use crate::ffi::host::Bio;
use crate::ffi::params::{Params, Query};
use crate::ffi::slot::{self, Slot};
use crate::ffi::sys::{self, OSSL_PARAM, Raw};

/// A key or context of the default provider. Every call checks that the slot and any key fit it.
pub struct Object {
    pub(super) of: Builtin,
    pub(super) is_generator: bool,
    pub(super) pointer: Arc<Pointer>,
    /// A context's key. Those of ML-DSA and ML-KEM count no references themselves.
    pub(super) key: Option<Arc<Pointer>>,
}

pub(super) struct Pointer(pub Owned<c_void>);

// SAFETY: the default provider's objects belong to no thread.
unsafe impl Send for Pointer {}
// SAFETY: OpenSSL lets threads read one object at once, and each change takes `&mut self`.
unsafe impl Sync for Pointer {}

impl Object {
    /// A copy of a context.
    pub fn duplicate(&self) -> Result<Object> {
        use slot::*;
        match self.of.operation {
            sys::OSSL_OP_MAC => self.duplicate_with::<mac_dupctx, mac_freectx>(),
            sys::OSSL_OP_KEYEXCH => self.duplicate_with::<keyexch_dupctx, keyexch_freectx>(),
            sys::OSSL_OP_SIGNATURE => self.duplicate_with::<signature_dupctx, signature_freectx>(),
            sys::OSSL_OP_ASYM_CIPHER => {
                self.duplicate_with::<asym_cipher_dupctx, asym_cipher_freectx>()
            }
            _ => Err(self.of.unsupported()),
        }
    }

    /// Sets parameters. An object that has none ignores them.
    pub fn set<S: Like<function!(Raw, *const OSSL_PARAM => c_int)>>(
        &mut self,
        params: Params<'_>,
    ) -> Result<()> {
        let Ok(set) = self.function::<S>() else {
            return Ok(());
        };
        // SAFETY: the object and the list are live.
        check(unsafe { set(self.raw(), params.without_queries().params().as_ptr()) })
    }

    /// Answers a query. An object that has no parameters leaves it unanswered.
    pub fn get<S: Like<function!(Raw, *mut OSSL_PARAM => c_int)>>(
        &self,
        mut query: Query<'_>,
    ) -> Result<()> {
        let Ok(get) = self.function::<S>() else {
            return Ok(());
        };
        // SAFETY: the object and the list are live.
        check(unsafe { get(self.raw(), query.as_ptr()) })
    }

    /// Starts an operation, with a key of the matching type or with the one it had.
    pub fn start<S: Like<function!(Raw, Raw, *const OSSL_PARAM => c_int)>>(
        &mut self,
        key: Option<&Object>,
    ) -> Result<()> {
        let (start, _earlier) = (self.function::<S>()?, self.key.clone());
        let key = self.hold(key)?;
        // SAFETY: the context is live, and so are both its keys.
        check(unsafe { start(self.raw(), key, ptr::null()) })
    }

    /// The same for a signature of a whole message.
    pub fn start_message<
        S: Like<function!(Raw, *const c_char, Raw, *const OSSL_PARAM => c_int)>,
    >(
        &mut self,
        digest: Option<&CStr>,
        key: Option<&Object>,
    ) -> Result<()> {
        let digest = digest.map_or(ptr::null(), CStr::as_ptr);
        let (start, _earlier) = (self.function::<S>()?, self.key.clone());
        let key = self.hold(key)?;
        // SAFETY: as in `start`.
        check(unsafe { start(self.raw(), digest, key, ptr::null()) })
    }

    /// Starts a MAC, with a key or with the one it had.
    pub fn start_mac(&mut self, key: Option<&[u8]>) -> Result<()> {
        let start = self.function::<slot::mac_init>()?;
        let (data, len) = key.map_or((ptr::null(), 0), |key| (key.as_ptr(), key.len()));
        // SAFETY: the object and the key are live.
        check(unsafe { start(self.raw(), data, len, ptr::null()) })
    }

    /// Gives a context a second key of the same type: a peer or a template.
    pub fn link<S: Like<function!(Raw, Raw => c_int)>>(&mut self, key: &Object) -> Result<()> {
        // SAFETY: both are live, and the context copies the key or takes its own reference.
        check(unsafe { self.function::<S>()?(self.raw(), self.key(Some(key))?) })
    }

    /// Feeds input.
    pub fn absorb<S: Like<function!(Raw, *const u8, usize => c_int)>>(
        &mut self,
        input: &[u8],
    ) -> Result<()> {
        // SAFETY: the object and the input are live.
        check(unsafe { self.function::<S>()?(self.raw(), input.as_ptr(), input.len()) })
    }

    /// Writes a result.
    pub fn finish<S: Like<function!(Raw, *mut u8, *mut usize, usize => c_int)>>(
        &mut self,
        output: Output<'_>,
    ) -> Result<()> {
        // SAFETY: the output is as OpenSSL gave it.
        check(unsafe {
            self.function::<S>()?(self.raw(), output.data, output.len, output.capacity)
        })
    }

    /// Signs, recovers, encrypts or decrypts.
    pub fn transform<S>(&mut self, output: Output<'_>, input: &[u8]) -> Result<()>
    where
        S: Like<function!(Raw, *mut u8, *mut usize, usize, *const u8, usize => c_int)>,
    {
        let transform = self.function::<S>()?;
        let (data, len, capacity) = (output.data, output.len, output.capacity);
        // SAFETY: the output is as OpenSSL gave it, and the input is live.
        check(unsafe { transform(self.raw(), data, len, capacity, input.as_ptr(), input.len()) })
    }

    /// Makes a ciphertext and its secret.
    pub fn encapsulate(&mut self, ciphertext: Output<'_>, secret: Output<'_>) -> Result<()> {
        let (encapsulate, own) = (self.function::<slot::kem_encapsulate>()?, self.raw());
        // SAFETY: the outputs are as OpenSSL gave them.
        check(unsafe {
            encapsulate(
                own,
                ciphertext.data,
                ciphertext.len,
                secret.data,
                secret.len,
            )
        })
    }

    /// Recovers the secret in a ciphertext.
    pub fn decapsulate(&mut self, secret: Output<'_>, input: &[u8]) -> Result<()> {
        let (decapsulate, own) = (self.function::<slot::kem_decapsulate>()?, self.raw());
        // SAFETY: the output is as OpenSSL gave it, and the input is live.
        check(unsafe { decapsulate(own, secret.data, secret.len, input.as_ptr(), input.len()) })
    }

    /// Checks a signature.
    pub fn verify<S>(&mut self, signature: &[u8], input: &[u8]) -> Result<bool>
    where
        S: Like<function!(Raw, *const u8, usize, *const u8, usize => c_int)>,
    {
        let (verify, len) = (self.function::<S>()?, signature.len());
        // SAFETY: the object and both inputs are live.
        Ok(unsafe {
            verify(
                self.raw(),
                signature.as_ptr(),
                len,
                input.as_ptr(),
                input.len(),
            )
        } == 1)
    }

    /// Has this encoder write `key`, which is of its type.
    pub fn encode(
        &mut self,
        output: &mut Bio<'_>,
        key: &Object,
        selection: c_int,
        passphrase: Passphrase<'_>,
    ) -> Result<()> {
        let encode = self.function::<slot::encoder_encode>()?;
        // SAFETY: all are live, and the stream and the callback are as OpenSSL gave them.
        check(unsafe {
            encode(
                self.raw(),
                output.as_ptr(),
                self.key(Some(key))?,
                ptr::null(),
                selection,
                passphrase.function,
                passphrase.argument,
            )
        })
    }

    fn raw(&self) -> Raw {
        self.pointer.0.get()
    }

    fn function<S: Slot>(&self) -> Result<S::Function> {
        assert_eq!(is_for_generators::<S>(), self.is_generator);
        self.of.function::<S>()
    }

    /// `key` as an argument for this object's functions, which trust its type.
    fn key(&self, key: Option<&Object>) -> Result<Raw> {
        let Some(key) = key else {
            return Ok(ptr::null_mut());
        };
        let is_key = key.of.operation == sys::OSSL_OP_KEYMGMT && !key.is_generator;
        let fits = is_key && key.of.key_type() == self.of.key_type();
        let key = fits.then(|| key.raw());
        key.ok_or_else(|| invalid("the key is of another type"))
    }

    /// The same, for a key that this context will point to.
    fn hold(&mut self, key: Option<&Object>) -> Result<Raw> {
        let raw = self.key(key)?;
        self.key = key.map(|key| key.pointer.clone()).or(self.key.take());
        Ok(raw)
    }

    fn duplicate_with<Copy, Free>(&self) -> Result<Object>
    where
        Copy: Like<function!(Raw => Raw)>,
        Free: Like<function!(Raw => ())>,
    {
        // SAFETY: `duplicate` names slots that take this context, each with its destructor.
        let mut copy = unsafe { self.of.adopt::<Free>(self.function::<Copy>()?(self.raw())) }?;
        copy.key.clone_from(&self.key);
        Ok(copy)
    }
}

/// Key management.
impl Object {
    /// Has this generator make a key.
    pub fn generate(&mut self, progress: Callback<'_>) -> Result<Object> {
        let generate = self.function::<slot::keymgmt_gen>()?;
        // SAFETY: the object is live, and the callback is as OpenSSL gave it.
        unsafe {
            let key = generate(self.raw(), progress.function, progress.argument);
            self.of.adopt::<slot::keymgmt_free>(key)
        }
    }

    /// Whether the key has the selected parts.
    pub fn has(&self, selection: c_int) -> Result<bool> {
        // SAFETY: the key is live.
        Ok(unsafe { self.function::<slot::keymgmt_has>()?(self.raw(), selection) } == 1)
    }

    /// Whether the selected parts are sound.
    pub fn validate(&self, selection: c_int, depth: c_int) -> Result<bool> {
        let validate = self.function::<slot::keymgmt_validate>()?;
        // SAFETY: the key is live.
        Ok(unsafe { validate(self.raw(), selection, depth) } == 1)
    }

    /// Whether the selected parts equal those of another key of the same type.
    pub fn matches(&self, other: &Object, selection: c_int) -> Result<bool> {
        let matches = self.function::<slot::keymgmt_match>()?;
        // SAFETY: both keys are live.
        Ok(unsafe { matches(self.raw(), self.key(Some(other))?, selection) } == 1)
    }

    /// Fills in the selected parts.
    pub fn import(&mut self, selection: c_int, params: Params<'_>) -> Result<()> {
        let import = self.function::<slot::keymgmt_import>()?;
        // SAFETY: the key and the list are live.
        check(unsafe {
            import(
                self.raw(),
                selection,
                params.without_queries().params().as_ptr(),
            )
        })
    }

    /// Passes the selected parts to `callback`.
    pub fn export(&self, selection: c_int, callback: Callback<'_>) -> Result<()> {
        let export = self.function::<slot::keymgmt_export>()?;
        // SAFETY: the key and the callback are live.
        check(unsafe { export(self.raw(), selection, callback.function, callback.argument) })
    }

    /// A copy of the selected parts.
    pub fn duplicate_key(&self, selection: c_int) -> Result<Object> {
        let duplicate = self.function::<slot::keymgmt_dup>()?;
        // SAFETY: the key is live, and the copy is new.
        unsafe {
            self.of
                .adopt::<slot::keymgmt_free>(duplicate(self.raw(), selection))
        }
    }
}
