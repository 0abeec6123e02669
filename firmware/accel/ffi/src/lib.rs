//! The functions that `optee/arithmetic.h` declares.
//!
//! That header is the contract for every function here: each pointer is valid for the length it
//! states, no two overlap, and none points into memory that the normal world can change.
#![no_std]

mod curve25519;
mod nist;
mod rsa;
mod sha1;

use teasel_accel::{Error, Result};

/// A pointer and a count of elements, borrowed for one call. An empty span may be null.
#[repr(C)]
struct Span<'a, T> {
    start: Option<core::ptr::NonNull<T>>,
    len: usize,
    borrow: core::marker::PhantomData<&'a [T]>,
}

impl<'a, T> Span<'a, T> {
    fn get(&self) -> &'a [T] {
        // SAFETY: only C builds spans, and the header makes it lend `len` elements.
        self.start.map_or(&[], |start| unsafe {
            core::slice::from_raw_parts(start.as_ptr(), self.len)
        })
    }
}

unsafe extern "C" {
    fn crypto_rng_read(buffer: *mut u8, len: usize) -> u32;
    safe fn teasel_abort() -> !;
}

#[unsafe(no_mangle)]
extern "C" fn teasel_wipe_stack() {
    teasel_accel::wipe_stack();
}

fn random(buffer: &mut [u8]) -> Result<()> {
    // SAFETY: the core writes `len` bytes and keeps no pointer.
    match unsafe { crypto_rng_read(buffer.as_mut_ptr(), buffer.len()) } {
        0 => Ok(()),
        _ => Err(Error::Fault),
    }
}

fn status(result: Result<()>) -> u32 {
    result.map_or_else(|error| error as u32, |()| 0)
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    teasel_abort()
}
