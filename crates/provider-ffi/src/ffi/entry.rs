//! Turns safe closures into entry points, all through one guard.

use std::ffi::{CStr, c_char, c_int, c_uint};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

use super::sys::{Algorithm, Dispatch, Param, Raw};
use super::{Algorithms, Bio, Functions, Host, Loan, Params, Query, queue};
use crate::error::{Error, Result, invalid};

/// Makes the table entry for a slot from a closure that returns a [`Result`].
///
/// Each argument's type says how it is converted, as the table in [`crate::ffi`] describes. The
/// C arguments that they stand for must be the slot's, or this does not compile.
macro_rules! entry {
    ($slot:ident, || $body:expr) => {
        $crate::ffi::entry::entry!(@ $slot [] [] | $body)
    };
    ($slot:ident, |$($rest:tt)*) => {
        $crate::ffi::entry::entry!(@ $slot [] [] $($rest)*)
    };
    (@ $slot:ident [$($c:tt)*] [$($lets:tt)*] | $body:expr $(,)?) => {{
        type Slot = $crate::ffi::slot::$slot;
        #[allow(unused_braces, reason = "rustfmt puts them around a long body")]
        unsafe extern "C" fn function($($c)*) -> <Slot as $crate::ffi::slot::Slot>::Returns {
            $crate::ffi::entry::guard(stringify!($slot), || { $($lets)* $body })
        }
        $crate::ffi::sys::Dispatch::new::<Slot>(function)
    }};
    (@ $slot:ident $c:tt $lets:tt , $($rest:tt)*) => {
        $crate::ffi::entry::entry!(@ $slot $c $lets $($rest)*)
    };
    (@ $slot:ident $c:tt $lets:tt $name:tt: Input $($rest:tt)*) => {
        $crate::ffi::entry::entry!(@group $slot $c $lets
            $name = input(data: *const u8, len: usize) $($rest)*)
    };
    (@ $slot:ident $c:tt $lets:tt $name:tt: Fill $($rest:tt)*) => {
        $crate::ffi::entry::entry!(@group $slot $c $lets
            $name = fill(data: *mut u8, len: usize) $($rest)*)
    };
    (@ $slot:ident $c:tt $lets:tt $name:tt: Offered $($rest:tt)*) => {
        $crate::ffi::entry::entry!(@group $slot $c $lets
            $name = offered(data: *const u8, len: usize) $($rest)*)
    };
    (@ $slot:ident $c:tt $lets:tt $name:tt: Repaid $($rest:tt)*) => {
        $crate::ffi::entry::entry!(@group $slot $c $lets
            $name = repaid(data: *mut u8, len: usize) $($rest)*)
    };
    (@ $slot:ident $c:tt $lets:tt $name:tt: Passed $($rest:tt)*) => {
        $crate::ffi::entry::entry!(@group $slot $c $lets
            $name = passed(data: *const u8, len: usize) $($rest)*)
    };
    (@ $slot:ident $c:tt $lets:tt $name:tt: Output $($rest:tt)*) => {
        $crate::ffi::entry::entry!(@group $slot $c $lets
            $name = output(data: *mut u8, len: *mut usize, capacity: usize) $($rest)*)
    };
    (@ $slot:ident $c:tt $lets:tt $name:tt: InOut $($rest:tt)*) => {
        $crate::ffi::entry::entry!(@group $slot $c $lets $name = in_out(
            out: *mut u8, written: *mut usize, capacity: usize, data: *const u8, len: usize
        ) $($rest)*)
    };
    (@ $slot:ident $c:tt $lets:tt $name:tt: Callback $($rest:tt)*) => {
        $crate::ffi::entry::entry!(@group $slot $c $lets $name = callback(
            function: $crate::ffi::sys::RawCallback, argument: $crate::ffi::sys::Raw
        ) $($rest)*)
    };
    (@ $slot:ident $c:tt $lets:tt $name:tt: $type:ty, $($rest:tt)*) => {
        $crate::ffi::entry::entry!(@one $slot $c $lets $name: $type, $($rest)*)
    };
    (@ $slot:ident $c:tt $lets:tt $name:tt: $type:ty | $($rest:tt)*) => {
        $crate::ffi::entry::entry!(@one $slot $c $lets $name: $type, | $($rest)*)
    };
    (@one $slot:ident [$($c:tt)*] [$($lets:tt)*] $name:tt: $type:ty, $($rest:tt)*) => {
        $crate::ffi::entry::entry!(@ $slot
            [$($c)* raw: <$type as $crate::ffi::entry::Argument>::C,]
            [$($lets)*
                // SAFETY: OpenSSL passes what the slot's contract says.
                let $name: $type = unsafe { $crate::ffi::entry::Argument::from_c(raw) }?;
            ]
            $($rest)*)
    };
    (@group $slot:ident [$($c:tt)*] [$($lets:tt)*]
        $name:tt = $convert:ident($($raw:ident: $type:ty),*) $($rest:tt)*) => {
        $crate::ffi::entry::entry!(@ $slot
            [$($c)* $($raw: $type,)*]
            [$($lets)*
                // SAFETY: OpenSSL passes what the slot's contract says.
                let $name = unsafe { $crate::ffi::entry::convert::$convert($($raw),*) }?;
            ]
            $($rest)*)
    };
}
pub(crate) use entry;

/// The entry that frees a `T`.
macro_rules! frees {
    ($slot:ident, $type:ty) => {
        $crate::ffi::entry::entry!($slot, |_owned: Option<Box<$type>>| Ok(()))
    };
}
pub(crate) use frees;

/// Conversions of the arguments that take several places in C.
pub mod convert {
    pub use crate::ffi::buffer::{fill, in_out, input, output, passed, repaid};
    pub use crate::ffi::callback::{callback, offered};
}

/// A pointer that we do not look into.
#[derive(Clone, Copy)]
pub struct Opaque(pub(super) Raw);

/// A Rust view of one C argument.
pub trait Argument: Sized {
    /// The type in C.
    type C;

    /// # Safety
    /// `raw` is null or valid for this type, until the entry point returns.
    unsafe fn from_c(raw: Self::C) -> Result<Self>;
}

/// A Rust result that C receives as an `R`.
pub trait Outcome<R> {
    /// The value for C.
    fn into_c(self) -> R;
}

/// A C return type.
pub trait Returned {
    /// The value that reports failure.
    const FAILURE: Self;
}

/// Marks the types whose pointers we hand to OpenSSL and get back.
pub trait Handle {}

/// Runs an entry point. An error or a panic becomes an entry on OpenSSL's queue.
pub fn guard<T: Outcome<R>, R: Returned>(name: &str, body: impl FnOnce() -> Result<T>) -> R {
    match catch_unwind(AssertUnwindSafe(body)).unwrap_or(Err(Error::Panic)) {
        Ok(value) => value.into_c(),
        Err(error) => {
            queue::push(name, &error);
            R::FAILURE
        }
    }
}

/// What OpenSSL calls after loading the module.
///
/// # Safety
/// The arguments are as provider(7) describes them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn OSSL_provider_init(
    handle: Raw,
    core: *const Dispatch,
    functions: *mut *const Dispatch,
    context: *mut Raw,
) -> c_int {
    guard("OSSL_provider_init", || {
        // SAFETY: the handle and table are the core's.
        let host = unsafe { Host::new(handle, core) }?;
        let (provider, table): (_, &'static Functions) = crate::provider::start(host)?;
        // SAFETY: both are places for results.
        unsafe {
            functions.write(table.as_ptr());
            context.write(provider.into_c());
        }
        Ok(())
    })
}

macro_rules! arguments {
    ($([$($generics:tt)*] $type:ty: |$raw:ident: $c:ty| $convert:expr;)*) => {$(
        impl<$($generics)*> Argument for $type {
            type C = $c;

            unsafe fn from_c($raw: $c) -> Result<Self> {
                #[allow(unused_unsafe, reason = "plain values need none")]
                // SAFETY: the caller vouches for the pointer, and null is checked.
                unsafe { $convert }
            }
        }
    )*};
}

fn null() -> Error {
    invalid("a required pointer is null")
}

arguments! {
    [] c_int: |raw: c_int| Ok(raw);
    [] c_uint: |raw: c_uint| Ok(raw);
    [] usize: |raw: usize| Ok(raw);
    [] Opaque: |raw: Raw| Ok(Opaque(raw));
    [] Bio<'_>: |raw: Raw| Ok(Bio::new(raw));
    [] Loan<'_>: |raw: *mut *mut u8| raw.as_mut().map(Loan).ok_or_else(null);
    [] Params<'_>: |raw: *const Param| Ok(Params::new(raw));
    [] Query<'_>: |raw: *mut Param| Ok(Query::new(raw));
    [] &mut c_int: |raw: *mut c_int| raw.as_mut().ok_or_else(null);
    [] Option<&CStr>: |raw: *const c_char| Ok((!raw.is_null()).then(|| CStr::from_ptr(raw)));
    [T: Handle] &T: |raw: Raw| raw.cast::<T>().as_ref().ok_or_else(null);
    [T: Handle] &mut T: |raw: Raw| raw.cast::<T>().as_mut().ok_or_else(null);
    [T: Handle] Option<&T>: |raw: Raw| Ok(raw.cast::<T>().as_ref());
    [T: Handle] Option<Box<T>>: |raw: Raw| Ok((!raw.is_null()).then(|| Box::from_raw(raw.cast())));
}

macro_rules! outcomes {
    ($([$($generics:tt)*] |$value:tt: $type:ty| -> $c:ty = $convert:expr;)*) => {$(
        impl<$($generics)*> Outcome<$c> for $type {
            fn into_c(self) -> $c {
                let $value = self;
                $convert
            }
        }
    )*};
}

outcomes! {
    [] |(): ()| -> () = ();
    [] |(): ()| -> c_int = 1;
    [] |len: usize| -> usize = len;
    [] |yes: bool| -> c_int = yes.into();
    [T: Handle] |object: T| -> Raw = Box::into_raw(Box::new(object)).cast();
    [] |list: Params<'static>| -> *const Param = list.as_ptr();
    [] |text: Option<&'static CStr>| -> *const c_char = text.map_or(ptr::null(), CStr::as_ptr);
    [] |table: Option<&'static Algorithms>| -> *const Algorithm =
        table.map_or(ptr::null(), Algorithms::as_ptr);
}

impl Returned for () {
    const FAILURE: () = ();
}

impl Returned for c_int {
    const FAILURE: c_int = 0;
}

impl Returned for usize {
    const FAILURE: usize = 0;
}

impl Returned for Raw {
    const FAILURE: Raw = ptr::null_mut();
}

impl<T> Returned for *const T {
    const FAILURE: *const T = ptr::null();
}
