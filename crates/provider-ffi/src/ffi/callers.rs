//! Tells apart the parts of OpenSSL that ask key management for a whole key.
//!
//! OpenSSL selects every part of a key even where it needs only the public half. All that differs
//! from a request for the secret is the function that receives the answer, and those functions are
//! not exported. So a stand-in provider, in library contexts of its own, notes which ones it is given.

use std::cell::RefCell;
use std::ffi::{CStr, c_int};
use std::ptr::{self, null_mut};
use std::sync::OnceLock;

use teasel_boundary::Owned;

use super::callback::Callback;
use super::dispatch::{self, Offers};
use super::error::{Error, Result, check, own};
use super::host::Host;
use super::params::{ParamList, Params};
use super::queue::quietly;
use super::sys::{self, EVP_PKEY, OSSL_CORE_HANDLE, OSSL_DISPATCH, OSSL_LIB_CTX, Raw};

const STAND_IN: &CStr = c"teasel-stand-in";

thread_local!(static SEEN: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) });

impl Callback<'_> {
    /// Whether this is OpenSSL copying a key for itself: into another provider, or into an `RSA` or
    /// `EC_KEY`. It is false for encoders, `EVP_PKEY_todata` and a program's own functions.
    pub fn makes_a_working_copy(self) -> Result<bool> {
        static KNOWN: OnceLock<Vec<usize>> = OnceLock::new();
        let known = match KNOWN.get() {
            Some(known) => known,
            None => {
                // Outside the lock, which a child would inherit if another thread forked meanwhile.
                let found = quietly(provoke_copies)?;
                KNOWN.get_or_init(|| found)
            }
        };
        Ok(known.contains(&self.address()))
    }

    fn address(self) -> usize {
        self.function.map_or(0, |function| function as usize)
    }
}

fn provoke_copies() -> Result<Vec<usize>> {
    let (here, there) = (StandIn::load()?, StandIn::load()?);
    // SAFETY: the keys are live. Every export fails, so none of these calls returns an object.
    unsafe {
        sys::EVP_PKEY_get1_RSA(here.key(c"RSA")?.get());
        sys::EVP_PKEY_get1_RSA(here.key(c"RSA-PSS")?.get());
        sys::EVP_PKEY_get1_EC_KEY(here.key(c"EC")?.get());
        sys::EVP_PKEY_eq(here.key(c"EC")?.get(), there.key(c"EC")?.get());
    }
    Ok(SEEN.take())
}

/// A library context that has only the stand-in.
struct StandIn {
    provider: *mut sys::OSSL_PROVIDER,
    library: Owned<OSSL_LIB_CTX>,
}

impl StandIn {
    fn load() -> Result<StandIn> {
        // SAFETY: the context is checked before use, and `init` is a provider's entry point.
        unsafe {
            let library = own(sys::OSSL_LIB_CTX_new(), sys::OSSL_LIB_CTX_free)?;
            let name = STAND_IN.as_ptr();
            check(sys::OSSL_PROVIDER_add_builtin(
                library.get(),
                name,
                Some(init),
            ))?;
            let provider = sys::OSSL_PROVIDER_load(library.get(), name);
            check((!provider.is_null()).into())?;
            Ok(StandIn { provider, library })
        }
    }

    /// The key must be dropped before `self`.
    unsafe fn key(&self, key_type: &CStr) -> Result<Owned<EVP_PKEY>> {
        let (mut key, nothing) = (null_mut(), ParamList::new());
        let (parts, nothing) = (sys::OSSL_KEYMGMT_SELECT_ALL, nothing.params().as_ptr());
        // SAFETY: each object is checked before use, and the list is only read.
        unsafe {
            let (library, name) = (self.library.get(), key_type.as_ptr());
            let context = sys::EVP_PKEY_CTX_new_from_name(library, name, ptr::null());
            let context = own(context, sys::EVP_PKEY_CTX_free)?;
            check(sys::EVP_PKEY_fromdata_init(context.get()))?;
            check(sys::EVP_PKEY_fromdata(
                context.get(),
                &mut key,
                parts,
                nothing.cast_mut(),
            ))?;
            own(key, sys::EVP_PKEY_free)
        }
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        // SAFETY: `load` loaded it, and its context is freed only after this.
        unsafe { sys::OSSL_PROVIDER_unload(self.provider) };
    }
}

unsafe extern "C" fn init(
    handle: *const OSSL_CORE_HANDLE,
    core: *const OSSL_DISPATCH,
    table: *mut *const OSSL_DISPATCH,
    context: *mut Raw,
) -> c_int {
    // SAFETY: OpenSSL calls this as it would `OSSL_provider_init`.
    unsafe { dispatch::provider::init(start, handle, core, table, context) }
}

fn start(_: Host) -> Result<(&'static Offers, dispatch::Provider<&'static Offers>)> {
    static OFFERS: OnceLock<Offers> = OnceLock::new();
    let management = dispatch::KeyManagement::<(), ()>::new()
        .keymgmt_new(|| Ok(()))
        .keymgmt_has(|_, _| Ok(true))
        .keymgmt_match(|(), (), _| Ok(true))
        .keymgmt_import(|(), _, _| Ok(()))
        .keymgmt_import_types(|_| Ok(Params::NONE))
        .keymgmt_export_types(|_| Ok(Params::NONE))
        .keymgmt_export(|(), _, callback| {
            SEEN.with_borrow_mut(|seen| seen.push(callback.address()));
            Err(Error::Reported)
        })
        .keymgmt_gettable_params(|| Ok(Params::NONE))
        .keymgmt_get_params(|(), _| Ok(()));
    let mut offers = Offers::default();
    for names in [
        c"RSA:rsaEncryption",
        c"RSA-PSS:RSASSA-PSS",
        c"EC:id-ecPublicKey",
    ] {
        offers.add(names, "", management.clone());
    }
    let table = dispatch::Provider::<&Offers>::new()
        .provider_teardown(|_| Ok(()))
        .provider_query_operation(|offers, _, _| Some(*offers));
    Ok((OFFERS.get_or_init(|| offers), table))
}
