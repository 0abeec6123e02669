//! The provider's own table, and the function through which OpenSSL loads it.

use std::ptr;

use super::offers::Offers;
use super::prelude::*;
use crate::ffi::host::Host;
use crate::ffi::queue;
use crate::ffi::sys::{OSSL_CORE_HANDLE, OSSL_DISPATCH, Raw};

/// Defines `OSSL_provider_init`, which calls a function of the type [`Start`].
macro_rules! export {
    ($start:path) => {
        /// What OpenSSL calls after loading the module.
        ///
        /// # Safety
        /// The arguments are as provider(7) describes them.
        #[allow(unsafe_code)]
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn OSSL_provider_init(
            handle: *const $crate::ffi::sys::OSSL_CORE_HANDLE,
            core: *const $crate::ffi::sys::OSSL_DISPATCH,
            table: *mut *const $crate::ffi::sys::OSSL_DISPATCH,
            context: *mut $crate::ffi::sys::Raw,
        ) -> std::ffi::c_int {
            // SAFETY: the same contract.
            unsafe { $crate::ffi::dispatch::provider::init($start, handle, core, table, context) }
        }
    };
}
pub(crate) use export;

/// Makes the provider's state for one library context, and its table.
pub type Start<P> = fn(Host) -> Result<(P, Provider<P>)>;

table! {
    /// The table of a provider with the state `P`.
    Provider<P> for 0,;
    provider_teardown(own) -> () { P = take::<Instance<P>>(own).ok_or_else(null)?.state }
    provider_gettable_params(_) -> Params<'static> {}
    provider_get_params(_, query) -> () { Query<'a> = Query::new(query) }
    provider_get_capabilities(_, name, function, argument) -> () {
        Option<&'a CStr> = text(name),
        Callback<'a> = Callback::new(function, argument)
    }
}

impl<P: Sync + 'static> Provider<P> {
    /// `function` is given the operation, and may set the flag that keeps its answer out of caches.
    pub fn provider_query_operation<F>(self, function: F) -> Self
    where
        F: Fn(&P, c_int, &mut c_int) -> Option<&'static Offers> + Stateless,
    {
        let query = move |(own, operation, transient): (Raw, c_int, *mut c_int)| {
            // SAFETY: the context is from `init`, and the flag is null or writable.
            guard("provider_query_operation", || unsafe {
                let state = &shared::<Instance<P>>(own)?.state;
                let offers = function(state, operation, exclusive(transient.cast())?);
                Ok(offers.map_or(ptr::null(), |offers| offers.list(operation)))
            })
        };
        let entries = self.0.with::<slot::provider_query_operation, _>(query);
        Self(entries, PhantomData)
    }
}

/// The provider's context.
#[repr(C)]
struct Instance<P> {
    /// Comes first, so that tables can read it without knowing `P`.
    host: Host,
    entries: Entries,
    state: P,
}

/// # Safety
/// `provider` is the provider's context.
pub(super) unsafe fn host(provider: Raw) -> Result<Host> {
    // SAFETY: every `Instance` starts with one.
    unsafe { shared(provider) }.copied()
}

/// # Safety
/// The pointers are the arguments of `OSSL_provider_init`.
pub unsafe fn init<P>(
    start: Start<P>,
    handle: *const OSSL_CORE_HANDLE,
    core: *const OSSL_DISPATCH,
    table: *mut *const OSSL_DISPATCH,
    context: *mut Raw,
) -> c_int {
    // SAFETY: the handle and `core` are the core's, and the other two are places for results.
    guard("OSSL_provider_init", || unsafe {
        let host = Host::new(handle, core)?;
        // Not at the first error, when another thread might fork halfway through.
        queue::library();
        let (state, Provider(entries, _)) = start(host)?;
        table.write(entries.as_ptr());
        context.write(keep(Instance {
            host,
            entries,
            state,
        }));
        Ok(())
    })
}
