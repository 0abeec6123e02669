//! Turns the result of an entry point into what C expects.

use std::ffi::{CStr, c_char, c_int};
use std::ptr;

use super::error::Result;
use super::params::Params;
use super::queue;
use super::sys::OSSL_PARAM;

/// Runs an entry point. An error or a panic becomes an entry on OpenSSL's queue.
pub fn guard<T: Outcome<R>, R: Returned>(name: &str, body: impl FnOnce() -> Result<T>) -> R {
    let report = |failure| queue::push(name, failure);
    teasel_boundary::guard(body, report).map_or(R::FAILURE, T::into_c)
}

/// A Rust result that C receives as an `R`.
pub trait Outcome<R> {
    fn into_c(self) -> R;
}

/// A C return type.
pub trait Returned {
    /// The value that reports failure.
    const FAILURE: Self;
}

impl<R: Returned> Outcome<R> for R {
    fn into_c(self) -> R {
        self
    }
}

impl Outcome<c_int> for () {
    fn into_c(self) -> c_int {
        1
    }
}

impl Outcome<c_int> for bool {
    fn into_c(self) -> c_int {
        self.into()
    }
}

impl Outcome<*const OSSL_PARAM> for Params<'static> {
    fn into_c(self) -> *const OSSL_PARAM {
        self.as_ptr()
    }
}

impl Outcome<*const c_char> for &'static CStr {
    fn into_c(self) -> *const c_char {
        self.as_ptr()
    }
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

impl<T> Returned for *mut T {
    const FAILURE: *mut T = ptr::null_mut();
}

impl<T> Returned for *const T {
    const FAILURE: *const T = ptr::null();
}
