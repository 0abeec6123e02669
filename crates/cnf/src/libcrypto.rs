//! The calls into libcrypto. They are the same in OpenSSL 1.1.1 and 3.

use std::ffi::{CStr, CString, c_char, c_int, c_long, c_void};
use std::ptr::{self, NonNull};
use std::{mem, slice};

use libloading::Library;

use crate::Complaint;

/// The versions of OpenSSL that share a soname. Each reads a few things differently.
#[derive(Clone, Copy, Debug)]
pub enum Generation {
    /// `libcrypto.so.1.1`
    OneOne,
    /// `libcrypto.so.3`
    Three,
}

/// A configuration that OpenSSL has read, with all that it includes.
pub struct Cnf<'a> {
    libcrypto: &'a Libcrypto,
    conf: NonNull<Conf>,
}

#[repr(C)]
struct Conf([u8; 0]);
#[repr(C)]
struct Bio([u8; 0]);
#[repr(C)]
struct Stack([u8; 0]);

/// `CONF_VALUE`
#[repr(C)]
struct Entry {
    section: *const c_char,
    name: *const c_char,
    value: *const c_char,
}

type Printer = unsafe extern "C" fn(*const c_char, usize, *mut c_void) -> c_int;

macro_rules! functions {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        /// A libcrypto, which stays loaded for the life of the process.
        #[expect(non_snake_case, reason = "the names are OpenSSL's own")]
        pub struct Libcrypto {
            $($name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        impl Libcrypto {
            /// `None` if that generation is not installed.
            pub fn open(generation: Generation) -> Option<Libcrypto> {
                let soname = match generation {
                    Generation::OneOne => "libcrypto.so.1.1",
                    Generation::Three => "libcrypto.so.3",
                };
                // SAFETY: libcrypto's initialisers need nothing of the caller, and the soname fixes
                // the functions' types. The library is never unloaded, so they stay valid.
                unsafe {
                    let library = mem::ManuallyDrop::new(Library::new(soname).ok()?);
                    Some(Libcrypto { $($name: *library.get(stringify!($name)).ok()?,)* })
                }
            }
        }
    };
}

functions! {
    BIO_new_mem_buf(*const c_void, c_int) -> *mut Bio;
    BIO_free(*mut Bio) -> c_int;
    ERR_set_mark() -> c_int;
    ERR_pop_to_mark() -> c_int;
    ERR_print_errors_cb(Printer, *mut c_void);
    NCONF_new(*mut c_void) -> *mut Conf;
    NCONF_free(*mut Conf);
    NCONF_load_bio(*mut Conf, *mut Bio, *mut c_long) -> c_int;
    NCONF_get_section(*const Conf, *const c_char) -> *const Stack;
    OPENSSL_sk_num(*const Stack) -> c_int;
    OPENSSL_sk_value(*const Stack, c_int) -> *const Entry;
}

impl Libcrypto {
    /// A failure gives the number of lines that OpenSSL had read.
    pub(crate) fn load(&self, text: &[u8]) -> Result<Cnf<'_>, c_long> {
        let len = c_int::try_from(text.len()).map_err(|_| 0)?;
        let mut lines = 0;
        // SAFETY: both objects are checked before use, and the BIO is freed while `text` lives.
        unsafe {
            let cnf = Cnf {
                libcrypto: self,
                conf: NonNull::new((self.NCONF_new)(ptr::null_mut())).ok_or(0)?,
            };
            let bio = NonNull::new((self.BIO_new_mem_buf)(text.as_ptr().cast(), len)).ok_or(0)?;
            let status = (self.NCONF_load_bio)(cnf.conf.as_ptr(), bio.as_ptr(), &mut lines);
            (self.BIO_free)(bio.as_ptr());
            if status > 0 { Ok(cnf) } else { Err(lines) }
        }
    }

    /// Drops the errors that `work` queues.
    pub(crate) fn quietly<T>(&self, work: impl FnOnce() -> T) -> T {
        // SAFETY: it has no preconditions.
        unsafe { (self.ERR_set_mark)() };
        let outcome = work();
        // SAFETY: it has no preconditions.
        unsafe { (self.ERR_pop_to_mark)() };
        outcome
    }

    /// Empties the thread's error queue, oldest first.
    pub(crate) fn take_complaints(&self) -> Vec<Complaint> {
        unsafe extern "C" fn keep(line: *const c_char, len: usize, lines: *mut c_void) -> c_int {
            // SAFETY: OpenSSL passes a line of that length, and the vector that it was given below.
            unsafe {
                let line = slice::from_raw_parts(line.cast(), len);
                (*lines.cast::<Vec<String>>()).push(String::from_utf8_lossy(line).into_owned());
            }
            1
        }
        let mut lines = Vec::<String>::new();
        // SAFETY: the vector is what `keep` expects, and is used only during the call.
        unsafe { (self.ERR_print_errors_cb)(keep, (&raw mut lines).cast()) };
        lines.iter().map(|it| Complaint::from_line(it)).collect()
    }
}

impl Cnf<'_> {
    /// The keys and values of the section of this name. The unnamed first one is `default`.
    pub fn section(&self, name: &str) -> Option<Vec<(String, String)>> {
        let (calls, name) = (self.libcrypto, CString::new(name).ok()?);
        // SAFETY: the configuration owns the stack, in which each entry has a name and a value.
        unsafe {
            let stack = (calls.NCONF_get_section)(self.conf.as_ptr(), name.as_ptr());
            let text = |text| CStr::from_ptr(text).to_string_lossy().into_owned();
            let entry = |index| {
                let entry = &*(calls.OPENSSL_sk_value)(stack, index);
                (text(entry.name), text(entry.value))
            };
            (!stack.is_null()).then(|| (0..(calls.OPENSSL_sk_num)(stack)).map(entry).collect())
        }
    }
}

impl Drop for Cnf<'_> {
    fn drop(&mut self) {
        // SAFETY: the configuration is ours, and nothing that it owns was lent out.
        unsafe { (self.libcrypto.NCONF_free)(self.conf.as_ptr()) };
    }
}
