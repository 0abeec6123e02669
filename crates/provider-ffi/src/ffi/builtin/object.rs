//! The default provider's keys and contexts.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::{self, NonNull};

use super::{Builtin, Like};
use crate::error::{Error, Result, check};
use crate::ffi::entry::Opaque;
use crate::ffi::sys::{Param, Raw};
use crate::ffi::{Bio, Callback, Output, Params, Passed, Query, slot};

/// A key or context of the default provider.
pub struct Object {
    pub(super) of: Builtin,
    pub(super) pointer: NonNull<c_void>,
    pub(super) free: unsafe extern "C" fn(Raw),
}

impl Object {
    /// A copy of a context.
    pub fn duplicate<S: Like<function!(Raw => Raw)>>(&self) -> Result<Object> {
        // SAFETY: the object is live.
        self.sibling(unsafe { self.of.function::<S>()?(self.raw()) })
    }

    /// Sets parameters. An object that has none ignores them.
    pub fn set<S: Like<function!(Raw, *const Param => c_int)>>(
        &mut self,
        params: Params<'_>,
    ) -> Result<()> {
        let Ok(set) = self.of.function::<S>() else {
            return Ok(());
        };
        // SAFETY: the object and the list are live.
        check(unsafe { set(self.raw(), params.without_queries().params().as_ptr()) })
    }

    /// Answers a query. An object that has no parameters leaves it unanswered.
    pub fn get<S: Like<function!(Raw, *mut Param => c_int)>>(
        &self,
        mut query: Query<'_>,
    ) -> Result<()> {
        let Ok(get) = self.of.function::<S>() else {
            return Ok(());
        };
        // SAFETY: the object and the list are live.
        check(unsafe { get(self.raw(), query.as_ptr()) })
    }

    /// Starts an operation, with a key of the matching type or with the one it had.
    pub fn start<S: Like<function!(Raw, Raw, *const Param => c_int)>>(
        &mut self,
        key: Option<&Object>,
    ) -> Result<()> {
        // SAFETY: both are live, and the context takes its own reference to the key.
        check(unsafe { self.of.function::<S>()?(self.raw(), raw(key), ptr::null()) })
    }

    /// The same for a signature of a whole message.
    pub fn start_message<S: Like<function!(Raw, *const c_char, Raw, *const Param => c_int)>>(
        &mut self,
        digest: Option<&CStr>,
        key: Option<&Object>,
    ) -> Result<()> {
        let digest = digest.map_or(ptr::null(), CStr::as_ptr);
        // SAFETY: as in `start`.
        check(unsafe { self.of.function::<S>()?(self.raw(), digest, raw(key), ptr::null()) })
    }

    /// Starts a MAC.
    pub fn start_mac(&mut self, key: Passed<'_>) -> Result<()> {
        let start = self.of.function::<slot::mac_init>()?;
        // SAFETY: the object and the key are live.
        check(unsafe { start(self.raw(), key.data, key.len, ptr::null()) })
    }

    /// Gives a context a second key of the same type: a peer or a template.
    pub fn link<S: Like<function!(Raw, Raw => c_int)>>(&mut self, key: &Object) -> Result<()> {
        // SAFETY: as in `start`.
        check(unsafe { self.of.function::<S>()?(self.raw(), key.raw()) })
    }

    /// Feeds input.
    pub fn absorb<S: Like<function!(Raw, *const u8, usize => c_int)>>(
        &mut self,
        input: &[u8],
    ) -> Result<()> {
        // SAFETY: the object and the input are live.
        check(unsafe { self.of.function::<S>()?(self.raw(), input.as_ptr(), input.len()) })
    }

    /// Writes a result.
    pub fn finish<S: Like<function!(Raw, *mut u8, *mut usize, usize => c_int)>>(
        &mut self,
        output: Output<'_>,
    ) -> Result<()> {
        // SAFETY: the output is as OpenSSL gave it.
        check(unsafe {
            self.of.function::<S>()?(self.raw(), output.data, output.len, output.capacity)
        })
    }

    /// Signs, recovers, encrypts or decrypts.
    pub fn transform<S>(&mut self, output: Output<'_>, input: &[u8]) -> Result<()>
    where
        S: Like<function!(Raw, *mut u8, *mut usize, usize, *const u8, usize => c_int)>,
    {
        let (
            transform,
            Output {
                data,
                len,
                capacity,
                ..
            },
        ) = (self.of.function::<S>()?, output);
        // SAFETY: the output is as OpenSSL gave it, and the input is live.
        check(unsafe { transform(self.raw(), data, len, capacity, input.as_ptr(), input.len()) })
    }

    /// Checks a signature.
    pub fn verify<S>(&mut self, signature: &[u8], input: &[u8]) -> Result<bool>
    where
        S: Like<function!(Raw, *const u8, usize, *const u8, usize => c_int)>,
    {
        let (verify, len) = (self.of.function::<S>()?, signature.len());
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
        passphrase: [Opaque; 2],
    ) -> Result<()> {
        let (encode, [ask, argument]) = (self.of.function::<slot::encoder_encode>()?, passphrase);
        // SAFETY: all are live, and the stream and the callback are as OpenSSL gave them.
        check(unsafe {
            encode(
                self.raw(),
                output.as_ptr(),
                key.raw(),
                ptr::null(),
                selection,
                ask.0,
                argument.0,
            )
        })
    }

    fn raw(&self) -> Raw {
        self.pointer.as_ptr()
    }

    fn sibling(&self, pointer: Raw) -> Result<Object> {
        let pointer = NonNull::new(pointer).ok_or(Error::Reported)?;
        Ok(Object { pointer, ..*self })
    }
}

/// Key management.
impl Object {
    /// Has this generator make a key.
    pub fn generate(&mut self, progress: Callback<'_>) -> Result<Object> {
        let generate = self.of.function::<slot::keymgmt_gen>()?;
        // SAFETY: the object is live, and the callback is as OpenSSL gave it.
        let key = unsafe { generate(self.raw(), progress.function, progress.argument) };
        self.of.adopt::<slot::keymgmt_free>(key)
    }

    /// Whether the key has the selected parts.
    pub fn has(&self, selection: c_int) -> Result<bool> {
        // SAFETY: the key is live.
        Ok(unsafe { self.of.function::<slot::keymgmt_has>()?(self.raw(), selection) } == 1)
    }

    /// Whether the selected parts are sound.
    pub fn validate(&self, selection: c_int, depth: c_int) -> Result<bool> {
        let validate = self.of.function::<slot::keymgmt_validate>()?;
        // SAFETY: the key is live.
        Ok(unsafe { validate(self.raw(), selection, depth) } == 1)
    }

    /// Whether the selected parts equal those of another key of the same type.
    pub fn matches(&self, other: &Object, selection: c_int) -> Result<bool> {
        let matches = self.of.function::<slot::keymgmt_match>()?;
        // SAFETY: both keys are live.
        Ok(unsafe { matches(self.raw(), other.raw(), selection) } == 1)
    }

    /// Fills in the selected parts.
    pub fn import(&mut self, selection: c_int, params: Params<'_>) -> Result<()> {
        let import = self.of.function::<slot::keymgmt_import>()?;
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
        let export = self.of.function::<slot::keymgmt_export>()?;
        // SAFETY: the key and the callback are live.
        check(unsafe { export(self.raw(), selection, callback.function, callback.argument) })
    }

    /// A copy of the selected parts.
    pub fn duplicate_key(&self, selection: c_int) -> Result<Object> {
        // SAFETY: the key is live.
        self.sibling(unsafe { self.of.function::<slot::keymgmt_dup>()?(self.raw(), selection) })
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        // SAFETY: we own the object.
        unsafe { (self.free)(self.raw()) }
    }
}

pub(super) fn raw(object: Option<&Object>) -> Raw {
    object.map_or(ptr::null_mut(), Object::raw)
}
