//! The `OSSL_STORE` loader for an engine's URIs, and certificates as OpenSSL's objects.

use std::ffi::{CStr, CString, c_char, c_int, c_long, c_void};
use std::ptr::{self, null_mut};

use gp_transport::ForkSafeMutex;
use teasel_boundary::{Owned, Permanent};
use teasel_frontend::Result;

use super::arguments::text;
use super::error::{check, guard, non_null, own};
use super::keys::NewKey;
use super::library::allocate;
use super::sys::*;

/// What a URI holds.
pub enum Object {
    Name(CString),
    Key(NewKey),
    /// As DER.
    Certificate(Vec<u8>),
}

/// One kind of [`Object`], or all.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Wanted {
    All,
    Keys,
    Certificates,
    Other,
}

/// An open URI.
pub trait Store: Sized {
    fn open(uri: &str) -> Result<Self>;
    fn is_finished(&self, wanted: Wanted) -> bool;
    fn next(&mut self, wanted: Wanted) -> Result<Object>;
}

struct Context<S> {
    store: S,
    engine: *mut ENGINE,
    wanted: Wanted,
    failed: bool,
}

/// The loader of each engine that is bound. OpenSSL knows only the last.
static REGISTERED: ForkSafeMutex<Vec<Permanent<OSSL_STORE_LOADER>>> =
    ForkSafeMutex::new(Vec::new());

/// # Safety
/// `engine` is live until it is given to [`unregister`].
pub(super) unsafe fn register<S: Store>(engine: *mut ENGINE, scheme: &'static CStr) -> Result<()> {
    // SAFETY: the loader is new, and the scheme lasts. OpenSSL forgets an earlier one of that name.
    unsafe {
        let loader = own(
            OSSL_STORE_LOADER_new(engine, scheme.as_ptr()),
            OSSL_STORE_LOADER_free,
        )?;
        OSSL_STORE_LOADER_set_open(loader.get(), Some(open::<S>));
        OSSL_STORE_LOADER_set_expect(loader.get(), Some(expect::<S>));
        OSSL_STORE_LOADER_set_load(loader.get(), Some(load::<S>));
        OSSL_STORE_LOADER_set_eof(loader.get(), Some(eof::<S>));
        OSSL_STORE_LOADER_set_error(loader.get(), Some(error::<S>));
        OSSL_STORE_LOADER_set_close(loader.get(), Some(close::<S>));
        check(OSSL_STORE_register_loader(loader.get()))?;
        let loader = Permanent::new(loader.into_raw());
        REGISTERED.with(|known| known.push(loader));
    }
    Ok(())
}

/// Withdraws the loader of an engine that is being freed.
pub(super) fn unregister(engine: *mut ENGINE, scheme: &CStr) {
    // SAFETY: a loader lives while it is on record. An open URI keeps its engine in use, so none is.
    unsafe {
        let is_own = |it: &Permanent<_>| ptr::eq(OSSL_STORE_LOADER_get0_engine(it.get()), engine);
        REGISTERED.with(|known| {
            let Some(own) = known.iter().position(is_own).map(|at| known.remove(at)) else {
                return;
            };
            OSSL_STORE_unregister_loader(scheme.as_ptr());
            OSSL_STORE_LOADER_free(own.get());
            if let Some(survivor) = known.last() {
                OSSL_STORE_register_loader(survivor.get());
            }
        });
    }
}

pub(super) fn certificate(der: &[u8]) -> Result<Owned<X509>> {
    // SAFETY: OpenSSL reads no more than the slice, and the certificate is new.
    unsafe {
        own(
            d2i_X509(null_mut(), &mut der.as_ptr(), der.len() as c_long),
            X509_free,
        )
    }
}

unsafe extern "C" fn open<S: Store>(
    loader: *const OSSL_STORE_LOADER,
    uri: *const c_char,
    _: *const UI_METHOD,
    _: *mut c_void,
) -> *mut OSSL_STORE_LOADER_CTX {
    // SAFETY: `uri` is a string, and the loader's engine is live. `close` gives it back.
    guard(null_mut(), || unsafe {
        let store = S::open(text(uri)?)?;
        let engine = OSSL_STORE_LOADER_get0_engine(loader).cast_mut();
        check(ENGINE_init(engine))?;
        let context = Context {
            store,
            engine,
            wanted: Wanted::All,
            failed: false,
        };
        Ok(Box::into_raw(Box::new(context)).cast())
    })
}

unsafe extern "C" fn expect<S: Store>(context: *mut OSSL_STORE_LOADER_CTX, kind: c_int) -> c_int {
    // SAFETY: the context is from `open`.
    unsafe { &mut *context.cast::<Context<S>>() }.wanted = match kind {
        0 => Wanted::All,
        OSSL_STORE_INFO_NAME | OSSL_STORE_INFO_PKEY => Wanted::Keys,
        OSSL_STORE_INFO_CERT => Wanted::Certificates,
        _ => Wanted::Other,
    };
    1
}

unsafe extern "C" fn load<S: Store>(
    context: *mut OSSL_STORE_LOADER_CTX,
    _: *const UI_METHOD,
    _: *mut c_void,
) -> *mut OSSL_STORE_INFO {
    // SAFETY: the context is from `open`. Each object is new, and passes to the result on success.
    guard(null_mut(), || unsafe {
        let context = &mut *context.cast::<Context<S>>();
        context.failed = true;
        let info = match context.store.next(context.wanted)? {
            Object::Name(name) => {
                let name = own(allocate(name.as_bytes_with_nul())?.cast(), free_name)?;
                hand_over(name, OSSL_STORE_INFO_new_NAME)?
            }
            Object::Key(NewKey(pkey)) => {
                check(EVP_PKEY_set1_engine(pkey.get(), context.engine))?;
                hand_over(pkey, OSSL_STORE_INFO_new_PKEY)?
            }
            Object::Certificate(der) => hand_over(certificate(&der)?, OSSL_STORE_INFO_new_CERT)?,
        };
        context.failed = false;
        Ok(info)
    })
}

/// # Safety
/// `wrap` takes over its argument if it succeeds.
unsafe fn hand_over<T>(
    object: Owned<T>,
    wrap: unsafe extern "C" fn(*mut T) -> *mut OSSL_STORE_INFO,
) -> Result<*mut OSSL_STORE_INFO> {
    // SAFETY: the caller's promise.
    let info = non_null(unsafe { wrap(object.get()) })?;
    object.into_raw();
    Ok(info)
}

unsafe extern "C" fn free_name(name: *mut c_char) {
    // SAFETY: it is from `allocate`.
    unsafe { CRYPTO_free(name.cast(), c"teasel".as_ptr(), 0) }
}

unsafe extern "C" fn eof<S: Store>(context: *mut OSSL_STORE_LOADER_CTX) -> c_int {
    // SAFETY: the context is from `open`.
    let context = unsafe { &*context.cast::<Context<S>>() };
    guard(1, || Ok(context.store.is_finished(context.wanted).into()))
}

unsafe extern "C" fn error<S: Store>(context: *mut OSSL_STORE_LOADER_CTX) -> c_int {
    // SAFETY: the context is from `open`.
    unsafe { &*context.cast::<Context<S>>() }.failed.into()
}

unsafe extern "C" fn close<S: Store>(context: *mut OSSL_STORE_LOADER_CTX) -> c_int {
    // SAFETY: the context is from `open`, and OpenSSL does not use it again.
    guard(0, || unsafe {
        let engine = Box::from_raw(context.cast::<Context<S>>()).engine;
        Ok(ENGINE_finish(engine))
    })
}
