//! What the program's OpenSSL does for us.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::marker::PhantomData;
use std::sync::OnceLock;
use std::{mem, ptr};

use super::error::{Error, Result, check, invalid, own};
use super::library::Library;
use super::params::{END, param};
use super::queue::quietly;
use super::slot::{self, Slot};
use super::sys::{self, OSSL_CORE_BIO, OSSL_CORE_HANDLE, OSSL_DISPATCH, OSSL_LIB_CTX, Raw};

/// The library context that loaded the provider. OpenSSL keeps it for as long as any of our objects.
#[derive(Clone, Copy)]
pub struct Host {
    handle: *const OSSL_CORE_HANDLE,
    library: Library,
    core: &'static Core,
}

// SAFETY: OpenSSL's handles and library contexts may be shared between threads.
unsafe impl Sync for Host {}
// SAFETY: as above.
unsafe impl Send for Host {}

/// A stream that OpenSSL lends for one call.
pub struct Bio<'a>(*mut OSSL_CORE_BIO, PhantomData<&'a mut ()>);

struct Core {
    get_params: <slot::core_get_params as Slot>::Function,
    get_library: <slot::core_get_libctx as Slot>::Function,
    read: <slot::BIO_read_ex as Slot>::Function,
    read_line: <slot::BIO_gets as Slot>::Function,
    write: <slot::BIO_write_ex as Slot>::Function,
}

/// The same for every library context, as they all belong to the libcrypto that we are linked to.
static CORE: OnceLock<Option<Core>> = OnceLock::new();

impl Host {
    /// # Safety
    /// Both arguments are those of `OSSL_provider_init`.
    pub(super) unsafe fn new(
        handle: *const OSSL_CORE_HANDLE,
        table: *const OSSL_DISPATCH,
    ) -> Result<Host> {
        // SAFETY: it is the core's table.
        let theirs = unsafe { slot::find::<slot::CRYPTO_secure_allocated>(table) };
        let ours: <slot::CRYPTO_secure_allocated as Slot>::Function = sys::CRYPTO_secure_allocated;
        if !theirs.is_some_and(|theirs| ptr::fn_addr_eq(theirs, ours)) {
            return Err(invalid(
                "the program has its own copy of OpenSSL, not libcrypto.so.3",
            ));
        }
        // SAFETY: it is the core's table.
        CORE.get_or_init(|| unsafe {
            Some(Core {
                get_params: slot::find::<slot::core_get_params>(table)?,
                get_library: slot::find::<slot::core_get_libctx>(table)?,
                read: slot::find::<slot::BIO_read_ex>(table)?,
                read_line: slot::find::<slot::BIO_gets>(table)?,
                write: slot::find::<slot::BIO_write_ex>(table)?,
            })
        });
        let core = core()?;
        // SAFETY: within one libcrypto, the core's context is an OSSL_LIB_CTX.
        let library = Library(unsafe { (core.get_library)(handle) }.cast());
        Ok(Host {
            handle,
            library,
            core,
        })
    }

    /// The program's library context, with its providers and default properties.
    pub fn library(self) -> Library {
        self.library
    }

    /// The value of a key in the provider's section of the configuration.
    pub fn configured(self, name: &CStr) -> Result<Option<String>> {
        let mut value: *const c_char = ptr::null();
        let mut query = [
            param(name, sys::OSSL_PARAM_UTF8_PTR, (&raw mut value).cast(), 0),
            END,
        ];
        // SAFETY: the list is terminated, and the answer is null or a string of the core's.
        unsafe {
            check((self.core.get_params)(self.handle, query.as_mut_ptr()))?;
            Ok((!value.is_null()).then(|| CStr::from_ptr(value).to_string_lossy().into_owned()))
        }
    }

    /// Has OpenSSL ask every provider for its algorithms of `operation`, and note them.
    pub fn survey(self, operation: c_int) {
        match operation {
            sys::OSSL_OP_DIGEST => self.visit_all(sys::EVP_MD_do_all_provided),
            sys::OSSL_OP_CIPHER => self.visit_all(sys::EVP_CIPHER_do_all_provided),
            sys::OSSL_OP_MAC => self.visit_all(sys::EVP_MAC_do_all_provided),
            sys::OSSL_OP_RAND => self.visit_all(sys::EVP_RAND_do_all_provided),
            sys::OSSL_OP_KEYMGMT => self.visit_all(sys::EVP_KEYMGMT_do_all_provided),
            sys::OSSL_OP_KEYEXCH => self.visit_all(sys::EVP_KEYEXCH_do_all_provided),
            sys::OSSL_OP_SIGNATURE => self.visit_all(sys::EVP_SIGNATURE_do_all_provided),
            sys::OSSL_OP_ASYM_CIPHER => self.visit_all(sys::EVP_ASYM_CIPHER_do_all_provided),
            sys::OSSL_OP_ENCODER => self.visit_all(sys::OSSL_ENCODER_do_all_provided),
            sys::OSSL_OP_DECODER => self.visit_all(sys::OSSL_DECODER_do_all_provided),
            sys::OSSL_OP_SKEYMGMT => {
                // SAFETY: the function has this type. It is looked up because 3.0 lacks it.
                let visit_all: Option<VisitAll<c_void>> = unsafe {
                    let name = c"EVP_SKEYMGMT_do_all_provided".as_ptr();
                    mem::transmute(libc::dlsym(libc::RTLD_DEFAULT, name))
                };
                visit_all.into_iter().for_each(|it| self.visit_all(it));
            }
            _ => {}
        }
    }

    /// Whether `query`, on top of the default properties, finds key management of this name.
    pub fn finds_key_type(self, name: &CStr, query: Option<&CStr>) -> bool {
        let query = query.map_or(ptr::null(), CStr::as_ptr);
        // SAFETY: the context and the strings are live, and what is fetched is ours to free.
        quietly(|| unsafe {
            let found = sys::EVP_KEYMGMT_fetch(self.library.0, name.as_ptr(), query);
            own(found, sys::EVP_KEYMGMT_free).is_ok()
        })
    }

    fn visit_all<T>(self, visit_all: VisitAll<T>) {
        unsafe extern "C" fn ignore<T>(_: *mut T, _: Raw) {}
        // SAFETY: the context is live, and OpenSSL holds no lock while it queries a provider.
        quietly(|| unsafe { visit_all(self.library.0, Some(ignore), ptr::null_mut()) });
    }
}

type VisitAll<T> = unsafe extern "C" fn(*mut OSSL_LIB_CTX, Visitor<T>, Raw);
type Visitor<T> = Option<unsafe extern "C" fn(*mut T, Raw)>;

impl Bio<'_> {
    /// # Safety
    /// `raw` outlives the result.
    pub(super) unsafe fn new(raw: *mut OSSL_CORE_BIO) -> Self {
        Bio(raw, PhantomData)
    }

    pub(super) fn as_ptr(&mut self) -> *mut OSSL_CORE_BIO {
        self.0
    }

    /// Fills `buffer`. Returns false if the stream ends first.
    pub fn read_exact(&mut self, mut buffer: &mut [u8]) -> Result<bool> {
        while !buffer.is_empty() {
            let mut len = 0;
            // SAFETY: the buffer has that length.
            if unsafe { (core()?.read)(self.0, buffer.as_mut_ptr().cast(), buffer.len(), &mut len) }
                != 1
            {
                return Ok(false);
            }
            buffer = &mut buffer[len..];
        }
        Ok(true)
    }

    /// Reads a line, or as much of it as fits. The result is empty at the stream's end.
    pub fn read_line<'b>(&mut self, buffer: &'b mut [u8; 256]) -> Result<&'b [u8]> {
        // SAFETY: the buffer has that length.
        let len = unsafe { (core()?.read_line)(self.0, buffer.as_mut_ptr().cast(), 256) };
        Ok(&buffer[..usize::try_from(len).unwrap_or(0)])
    }

    /// Writes all of `data`.
    pub fn write(&mut self, mut data: &[u8]) -> Result<()> {
        while !data.is_empty() {
            let mut len = 0;
            // SAFETY: the data has that length.
            check(unsafe { (core()?.write)(self.0, data.as_ptr().cast(), data.len(), &mut len) })?;
            data = &data[len..];
        }
        Ok(())
    }
}

fn core() -> Result<&'static Core, Error> {
    let core = CORE.get().and_then(Option::as_ref);
    core.ok_or_else(|| invalid("this OpenSSL lacks functions that providers need"))
}
