//! The functions through which OpenSSL loads an engine, and the engine's own callbacks.

use std::ffi::{CStr, c_char, c_int, c_long, c_ulong, c_void};
use std::ptr;

use gp_transport::ForkSafeMutex;
use teasel_boundary::Permanent;
use teasel_frontend::Result;

use super::arguments::text;
use super::cipher::CipherMethod;
use super::command::{self, Command, TextCommand};
use super::digest::DigestMethod;
use super::engine::Engine;
use super::error::{check, guard};
use super::keys::{Asn1Method, NewKey, PkeyMethod};
use super::store::{self, Store};
use super::sys::*;

/// An engine.
pub trait Module {
    const ID: &CStr;
    const NAME: &CStr;
    /// What URIs hold whose scheme is the `ID`.
    type Store: Store;

    /// Prepares a new `ENGINE`.
    fn bind(engine: Engine<'_>) -> Result<()>;
    /// Runs under OpenSSL's engine lock, whenever the engine comes into use.
    fn init();
    fn destroy();

    /// They are the same at every call.
    fn text_commands() -> impl Iterator<Item = TextCommand>;
    fn control(engine: Engine<'_>, command: Command<'_>) -> Result<()>;

    fn digest(nid: c_int) -> Option<DigestMethod>;
    /// The ciphers for which the engine can become the default.
    fn listed_ciphers() -> &'static [c_int];
    fn cipher(nid: c_int) -> Option<CipherMethod>;
    fn pkey_method(id: c_int) -> Option<PkeyMethod>;
    fn asn1_method(id: c_int) -> Option<Asn1Method>;

    fn load_private_key(name: &str) -> Result<NewKey>;
    fn load_public_key(name: &str) -> Result<NewKey>;
}

/// Defines `bind_engine` for a [`Module`].
macro_rules! export {
    ($module:ty) => {
        /// Makes `engine` into ours. Any id will do, since OpenSSL may pass a path or none.
        ///
        /// # Safety
        /// Only OpenSSL's dynamic loader may call this.
        #[allow(unsafe_code)]
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn bind_engine(
            engine: *mut $crate::ffi::sys::ENGINE,
            _id: *const std::ffi::c_char,
            loader: *const $crate::ffi::sys::dynamic_fns,
        ) -> std::ffi::c_int {
            // SAFETY: the same contract.
            unsafe { $crate::ffi::module::bind::<$module>(engine, loader) }
        }
    };
}
pub(crate) use export;

/// OpenSSL 1.1.1, without the patch letter and status.
const OPENSSL_SERIES: c_ulong = 0x10101;

/// Tells OpenSSL's dynamic loader which version of its interface this engine has.
#[unsafe(no_mangle)]
pub extern "C" fn v_check(loader_version: c_ulong) -> c_ulong {
    if loader_version >= OSSL_DYNAMIC_VERSION {
        OSSL_DYNAMIC_VERSION
    } else {
        0
    }
}

/// # Safety
/// The arguments are those of `bind_engine`.
pub unsafe fn bind<M: Module>(engine: *mut ENGINE, loader: *const dynamic_fns) -> c_int {
    static COMMANDS: ForkSafeMutex<Option<Permanent<ENGINE_CMD_DEFN>>> = ForkSafeMutex::new(None);
    // SAFETY: the loader passes its own description, which starts alike in every version.
    let is_our_libcrypto = unsafe {
        (*loader).static_state == ENGINE_get_static_state()
            && OpenSSL_version_num() >> 12 == OPENSSL_SERIES
    };
    if !is_our_libcrypto {
        // The loader's error queue is out of reach; it reports that binding failed.
        return 0;
    }
    // SAFETY: `engine` is live, and all that it is given lasts for the life of the process.
    guard(0, || unsafe {
        M::bind(Engine::new(engine))?;
        let text_commands = M::text_commands();
        let define = || command::definitions(text_commands);
        let commands = COMMANDS.with(|table| *table.get_or_insert_with(define));
        let outcomes = [
            ENGINE_set_id(engine, M::ID.as_ptr()),
            ENGINE_set_name(engine, M::NAME.as_ptr()),
            ENGINE_set_flags(engine, ENGINE_FLAGS_NO_REGISTER_ALL),
            ENGINE_set_init_function(engine, Some(init::<M>)),
            ENGINE_set_destroy_function(engine, Some(destroy::<M>)),
            ENGINE_set_ctrl_function(engine, Some(ctrl::<M>)),
            ENGINE_set_cmd_defns(engine, commands.get()),
            ENGINE_set_digests(engine, Some(digests::<M>)),
            ENGINE_set_ciphers(engine, Some(ciphers::<M>)),
            ENGINE_set_pkey_meths(engine, Some(pkey_methods::<M>)),
            ENGINE_set_pkey_asn1_meths(engine, Some(asn1_methods::<M>)),
            ENGINE_set_load_privkey_function(engine, Some(load_private_key::<M>)),
            ENGINE_set_load_pubkey_function(engine, Some(load_public_key::<M>)),
        ];
        outcomes.into_iter().try_for_each(check)?;
        store::register::<M::Store>(engine, M::ID)?;
        Ok(1)
    })
}

extern "C" fn init<M: Module>(_: *mut ENGINE) -> c_int {
    guard(1, || {
        M::init();
        Ok(1)
    })
}

extern "C" fn destroy<M: Module>(engine: *mut ENGINE) -> c_int {
    guard(1, || {
        store::unregister(engine, M::ID);
        M::destroy();
        Ok(1)
    })
}

unsafe extern "C" fn ctrl<M: Module>(
    engine: *mut ENGINE,
    command: c_int,
    number: c_long,
    pointer: *mut c_void,
    _: Option<unsafe extern "C" fn()>,
) -> c_int {
    // SAFETY: `pointer` is null, or what the header prescribes for the command.
    guard(0, || unsafe {
        let command = Command::read(command, number, pointer, M::text_commands())?;
        M::control(Engine::new(engine), command).map(|()| 1)
    })
}

unsafe extern "C" fn digests<M: Module>(
    _: *mut ENGINE,
    method: *mut *const EVP_MD,
    list: *mut *const c_int,
    nid: c_int,
) -> c_int {
    let find = || M::digest(nid).map(|method| method.0);
    // SAFETY: the pointers are OpenSSL's.
    unsafe { select(method.cast(), find, list, || &DigestMethod::NIDS) }
}

unsafe extern "C" fn ciphers<M: Module>(
    _: *mut ENGINE,
    method: *mut *const EVP_CIPHER,
    list: *mut *const c_int,
    nid: c_int,
) -> c_int {
    let find = || M::cipher(nid).map(|method| method.0);
    // SAFETY: the pointers are OpenSSL's.
    unsafe { select(method.cast(), find, list, M::listed_ciphers) }
}

/// Lists nothing: keys that need these methods name the engine, and OpenSSL frees listed ones.
unsafe extern "C" fn pkey_methods<M: Module>(
    _: *mut ENGINE,
    method: *mut *mut EVP_PKEY_METHOD,
    list: *mut *const c_int,
    id: c_int,
) -> c_int {
    let find = || M::pkey_method(id).map(|method| method.0);
    // SAFETY: the pointers are OpenSSL's.
    unsafe { select(method, find, list, || &[]) }
}

unsafe extern "C" fn asn1_methods<M: Module>(
    _: *mut ENGINE,
    method: *mut *mut EVP_PKEY_ASN1_METHOD,
    list: *mut *const c_int,
    id: c_int,
) -> c_int {
    let find = || M::asn1_method(id).map(|method| method.0);
    // SAFETY: the pointers are OpenSSL's.
    unsafe { select(method, find, list, || &Asn1Method::IDS) }
}

/// Answers OpenSSL's question about a class of methods: for one method, or else for the list.
///
/// # Safety
/// `method` is writable, or it is null and `list` is.
unsafe fn select<T>(
    method: *mut *mut T,
    find: impl FnOnce() -> Option<Permanent<T>>,
    list: *mut *const c_int,
    listed: impl FnOnce() -> &'static [c_int],
) -> c_int {
    // SAFETY: the caller's promise.
    guard(0, || unsafe {
        if method.is_null() {
            let nids = listed();
            *list = nids.as_ptr();
            return Ok(nids.len() as c_int);
        }
        *method = ptr::null_mut();
        *method = find().map_or(ptr::null_mut(), |found| found.get());
        Ok(c_int::from(!(*method).is_null()))
    })
}

unsafe extern "C" fn load_private_key<M: Module>(
    engine: *mut ENGINE,
    name: *const c_char,
    _: *mut UI_METHOD,
    _: *mut c_void,
) -> *mut EVP_PKEY {
    // SAFETY: `name` is null or a string, and the new key is ours alone until it is returned.
    guard(ptr::null_mut(), || unsafe {
        let NewKey(pkey) = M::load_private_key(text(name)?)?;
        check(EVP_PKEY_set1_engine(pkey.get(), engine))?;
        Ok(pkey.into_raw())
    })
}

unsafe extern "C" fn load_public_key<M: Module>(
    _: *mut ENGINE,
    name: *const c_char,
    _: *mut UI_METHOD,
    _: *mut c_void,
) -> *mut EVP_PKEY {
    guard(ptr::null_mut(), || {
        // SAFETY: `name` is null or a string.
        Ok(M::load_public_key(unsafe { text(name) }?)?.0.into_raw())
    })
}
