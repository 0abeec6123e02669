//! OpenSSL's default provider, called through its own dispatch tables.
//!
//! Our keys and contexts wrap its objects, and replace only the step that belongs in the TEE.
//! Parameters, encodings and public-key arithmetic are therefore exactly those of the running
//! OpenSSL. It lives in a library context of our own, so its fetches never come back to us.

macro_rules! function {
    ($($argument:ty),* => $returns:ty) => { unsafe extern "C" fn($($argument),*) -> $returns };
}

mod object;

use std::ffi::{CStr, c_int};
use std::ptr;
use std::sync::Arc;

use super::callback::Callback;
use super::error::{Error, Result, check, invalid, own};
use super::library::default_provider;
use super::params::{Params, Query};
use super::slot::{self, Slot};
use super::sys::{self, OSSL_DISPATCH, OSSL_PARAM, Raw};

pub use object::Object;
use object::Pointer;

/// One algorithm of the default provider.
#[derive(Clone, Copy)]
pub struct Builtin {
    operation: c_int,
    names: &'static CStr,
    table: *const OSSL_DISPATCH,
    provider: Raw,
}

// SAFETY: the default provider's tables never change, and its context is shared between threads.
unsafe impl Send for Builtin {}
// SAFETY: as above.
unsafe impl Sync for Builtin {}

/// A slot whose function has the type `F`.
pub trait Like<F>: Slot<Function = F> {}

impl<S: Slot> Like<S::Function> for S {}

/// Passes the default provider's capabilities of this name to `callback`.
pub fn capabilities(name: &CStr, callback: Callback<'_>) -> Result<()> {
    let Callback {
        function, argument, ..
    } = callback;
    let provider = default_provider()?;
    // SAFETY: the provider is loaded for good.
    check(unsafe {
        sys::OSSL_PROVIDER_get_capabilities(provider, name.as_ptr(), function, argument)
    })
}

impl Builtin {
    /// The algorithm whose first name is `name`.
    pub fn find(operation: c_int, name: &str) -> Result<Builtin> {
        Builtin::find_with(operation, name, "")
    }

    /// The same, among several, by some of its properties.
    pub fn find_with(operation: c_int, name: &str, properties: &str) -> Result<Builtin> {
        let provider = default_provider()?;
        let items = |list: &'static CStr, between| list.to_str().unwrap_or_default().split(between);
        // SAFETY: the provider is loaded for good, and its tables are terminated and static.
        unsafe {
            let mut next = sys::OSSL_PROVIDER_query_operation(provider, operation, &mut 0);
            while let Some(entry) = next
                .as_ref()
                .filter(|entry| !entry.algorithm_names.is_null())
            {
                let names = CStr::from_ptr(entry.algorithm_names);
                let has = |wanted| {
                    items(CStr::from_ptr(entry.property_definition), ',').any(|own| own == wanted)
                };
                if items(names, ':').next() == Some(name)
                    && properties.split_terminator(',').all(has)
                {
                    return Ok(Builtin {
                        operation,
                        names,
                        table: entry.implementation,
                        provider: sys::OSSL_PROVIDER_get0_provider_ctx(provider),
                    });
                }
                next = next.add(1);
            }
        }
        Err(invalid(format!("OpenSSL's default provider has no {name}")))
    }

    /// All the algorithm's names.
    pub fn names(self) -> &'static CStr {
        self.names
    }

    /// A new, empty key or context.
    pub fn create(self) -> Result<Object> {
        use slot::*;
        match self.operation {
            sys::OSSL_OP_MAC => self.create_with::<mac_newctx, mac_freectx>(),
            sys::OSSL_OP_KEYMGMT => self.create_with::<keymgmt_new, keymgmt_free>(),
            sys::OSSL_OP_KEYEXCH => self.create_with::<keyexch_newctx, keyexch_freectx>(),
            sys::OSSL_OP_ASYM_CIPHER => {
                self.create_with::<asym_cipher_newctx, asym_cipher_freectx>()
            }
            sys::OSSL_OP_KEM => self.create_with::<kem_newctx, kem_freectx>(),
            sys::OSSL_OP_ENCODER => self.create_with::<encoder_newctx, encoder_freectx>(),
            sys::OSSL_OP_SIGNATURE => {
                let new = self.function::<signature_newctx>()?;
                // SAFETY: it takes the provider's context, and no property query.
                unsafe { self.adopt::<signature_freectx>(new(self.provider, ptr::null())) }
            }
            _ => Err(self.unsupported()),
        }
    }

    /// A new context for generating keys or parameters.
    pub fn create_generator(self, selection: c_int) -> Result<Object> {
        let new = self.function::<slot::keymgmt_gen_init>()?;
        // SAFETY: it takes the provider's context, and no parameters.
        unsafe {
            self.adopt::<slot::keymgmt_gen_cleanup>(new(self.provider, selection, ptr::null()))
        }
    }

    /// Answers a query about the algorithm.
    pub fn get<S: Like<function!(*mut OSSL_PARAM => c_int)>>(
        self,
        query: &mut Query<'_>,
    ) -> Result<()> {
        // SAFETY: the list is valid.
        check(unsafe { self.function::<S>()?(query.as_ptr()) })
    }

    /// Describes the parameters of the algorithm.
    pub fn describe<S: Like<function!(Raw => *const OSSL_PARAM)>>(self) -> Result<Params<'static>> {
        // SAFETY: it takes the provider's context, and its lists are static.
        Ok(unsafe { Params::new(self.function::<S>()?(self.provider)) })
    }

    /// Describes the parameters of its contexts. The list is empty if it has none.
    pub fn describe_context<S: Like<function!(Raw, Raw => *const OSSL_PARAM)>>(
        self,
    ) -> Result<Params<'static>> {
        let Ok(describe) = self.function::<S>() else {
            return Ok(Params::NONE);
        };
        // SAFETY: the context may be null, and the lists are static.
        Ok(unsafe { Params::new(describe(ptr::null_mut(), self.provider)) })
    }

    /// Describes the parameters that make up the selected parts of a key.
    pub fn describe_parts<S: Like<function!(c_int => *const OSSL_PARAM)>>(
        self,
        selection: c_int,
    ) -> Result<Params<'static>> {
        // SAFETY: the lists are static.
        Ok(unsafe { Params::new(self.function::<S>()?(selection)) })
    }

    /// Whether this encoder writes the selected parts of a key.
    pub fn encodes(self, selection: c_int) -> Result<bool> {
        let Ok(encodes) = self.function::<slot::encoder_does_selection>() else {
            return Ok(true);
        };
        // SAFETY: it takes the provider's context.
        Ok(unsafe { encodes(self.provider, selection) } == 1)
    }

    fn function<S: Slot>(self) -> Result<S::Function> {
        assert_eq!(S::OPERATION, self.operation);
        // SAFETY: the table is for that operation.
        let function = unsafe { slot::find::<S>(self.table) };
        function.ok_or_else(|| self.unsupported())
    }

    fn unsupported(self) -> Error {
        invalid(format!("{:?} does not support this operation", self.names))
    }

    /// The name of the keys that the algorithm works on.
    fn key_type(self) -> &'static [u8] {
        match self.names.to_bytes().split(|&byte| byte == b':').next() {
            Some(b"ECDSA" | b"ECDH") => b"EC",
            Some(b"RSA-PSS") => b"RSA",
            name => name.unwrap_or_default(),
        }
    }

    fn create_with<New, Free>(self) -> Result<Object>
    where
        New: Like<function!(Raw => Raw)>,
        Free: Like<function!(Raw => ())>,
    {
        // SAFETY: `create` names slots that take the provider's context, each with its destructor.
        unsafe { self.adopt::<Free>(self.function::<New>()?(self.provider)) }
    }

    /// # Safety
    /// `object` is null, or a new object of this algorithm that `Free` frees.
    unsafe fn adopt<Free: Like<function!(Raw => ())>>(self, object: Raw) -> Result<Object> {
        Ok(Object {
            of: self,
            is_generator: is_for_generators::<Free>(),
            // SAFETY: the caller's promise.
            pointer: Arc::new(Pointer(unsafe { own(object, self.function::<Free>()?) }?)),
            key: None,
        })
    }
}

/// Key management is the one operation with two kinds of object.
fn is_for_generators<S: Slot>() -> bool {
    S::NAME.starts_with("keymgmt_gen")
}
