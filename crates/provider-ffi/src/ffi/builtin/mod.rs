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
use std::ptr::{self, NonNull};
use std::sync::OnceLock;

use super::evp::Library;
use super::slot::{self, Slot};
use super::sys::{self, Dispatch, Param, Raw};
use super::{Callback, Params, Query};
use crate::error::{Error, Result, check, invalid};

pub use object::Object;

/// One algorithm of the default provider.
#[derive(Clone, Copy)]
pub struct Builtin {
    operation: c_int,
    names: &'static CStr,
    table: *const Dispatch,
    provider: Raw,
}

/// A slot whose function has the type `F`.
pub trait Like<F>: Slot<Function = F> {}

impl<S: Slot> Like<S::Function> for S {}

/// The library context in which only the default provider is loaded.
pub fn library() -> Result<Library> {
    Ok(Library(loaded()?.library))
}

/// Passes the default provider's capabilities of this name to `callback`.
pub fn capabilities(name: &CStr, callback: Callback<'_>) -> Result<()> {
    let Callback {
        function, argument, ..
    } = callback;
    let provider = loaded()?.provider;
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
        let provider = loaded()?.provider;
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

    /// A new, empty object.
    pub fn create<New: Like<function!(Raw => Raw)>, Free: Like<function!(Raw => ())>>(
        self,
    ) -> Result<Object> {
        // SAFETY: it takes the provider's context.
        self.adopt::<Free>(unsafe { self.function::<New>()?(self.provider) })
    }

    /// A new signature context.
    pub fn create_signature(self) -> Result<Object> {
        let new = self.function::<slot::signature_newctx>()?;
        // SAFETY: it takes the provider's context, and no property query.
        self.adopt::<slot::signature_freectx>(unsafe { new(self.provider, ptr::null()) })
    }

    /// A new context for generating keys or parameters.
    pub fn create_generator(self, selection: c_int) -> Result<Object> {
        let new = self.function::<slot::keymgmt_gen_init>()?;
        // SAFETY: it takes the provider's context, and no parameters.
        self.adopt::<slot::keymgmt_gen_cleanup>(unsafe {
            new(self.provider, selection, ptr::null())
        })
    }

    /// Answers a query about the algorithm.
    pub fn get<S: Like<function!(*mut Param => c_int)>>(self, query: &mut Query<'_>) -> Result<()> {
        // SAFETY: the list is valid.
        check(unsafe { self.function::<S>()?(query.as_ptr()) })
    }

    /// Describes the parameters of the algorithm.
    pub fn describe<S: Like<function!(Raw => *const Param)>>(self) -> Result<Params<'static>> {
        // SAFETY: it takes the provider's context, and its lists are static.
        Ok(unsafe { Params::new(self.function::<S>()?(self.provider)) })
    }

    /// Describes the parameters of `context`, or of any. The list is empty if it has none.
    pub fn describe_context<S: Like<function!(Raw, Raw => *const Param)>>(
        self,
        context: Option<&Object>,
    ) -> Result<Params<'static>> {
        let Ok(describe) = self.function::<S>() else {
            return Ok(Params::NONE);
        };
        // SAFETY: the context may be null, and the lists are static.
        Ok(unsafe { Params::new(describe(object::raw(context), self.provider)) })
    }

    /// Describes the parameters that make up the selected parts of a key.
    pub fn describe_parts<S: Like<function!(c_int => *const Param)>>(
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
        let function = unsafe { Dispatch::find::<S>(self.table) };
        function.ok_or_else(|| invalid(format!("{:?} does not support this operation", self.names)))
    }

    fn adopt<Free: Like<function!(Raw => ())>>(self, pointer: Raw) -> Result<Object> {
        Ok(Object {
            of: self,
            free: self.function::<Free>()?,
            pointer: NonNull::new(pointer).ok_or(Error::Reported)?,
        })
    }
}

struct Loaded {
    library: Raw,
    provider: Raw,
}

// SAFETY: OpenSSL's library contexts and providers may be shared between threads.
unsafe impl Send for Loaded {}
// SAFETY: as above.
unsafe impl Sync for Loaded {}

/// Never freed: a thread that used the context's generator needs it again when that thread ends.
fn loaded() -> Result<&'static Loaded> {
    static LOADED: OnceLock<Option<Loaded>> = OnceLock::new();
    // SAFETY: the context is checked before use.
    let loaded = LOADED.get_or_init(|| unsafe {
        let library = NonNull::new(sys::OSSL_LIB_CTX_new())?.as_ptr();
        let provider =
            NonNull::new(sys::OSSL_PROVIDER_load(library, c"default".as_ptr()))?.as_ptr();
        Some(Loaded { library, provider })
    });
    loaded
        .as_ref()
        .ok_or_else(|| invalid("OpenSSL's default provider could not be loaded"))
}
