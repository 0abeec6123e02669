//! Buffers that the TA works on directly.

use std::fmt;
use std::ops::{Deref, DerefMut};

use crate::transfer::Region;
use crate::{Error, Result, Tee};

/// Each registered page takes a few bytes of OP-TEE's own heap, which may be just 128 KiB.
const MAX_REGISTERED_LEN: usize = 16 << 20;

/// Zeroed memory from [`Tee::allocate`], wiped when dropped. Slices of it reach the TA uncopied.
pub struct SharedBuffer(Region<'static>);

/// A caller's buffer, given to [`Tee::register`]. Slices of it reach the TA uncopied.
pub struct Registered(Region<'static>);

impl Tee {
    /// Allocates up to 16 MiB for zero-copy work.
    ///
    /// In copy mode, or where the firmware cannot share ordinary pages, the buffer works like any
    /// other; [`Counters::zero_copy_calls`](crate::Counters::zero_copy_calls) tells.
    pub fn allocate(&self, len: usize) -> Result<SharedBuffer> {
        require_registrable(len)?;
        Region::allocate(self.backend_handle(), len).map(SharedBuffer)
    }

    /// Lends up to 16 MiB of the caller's to `work`, in which slices of it reach the TA uncopied.
    ///
    /// ```no_run
    /// # let tee = gp_transport::Tee::open()?;
    /// let mut frame = vec![0; 1 << 20];
    /// let digest = tee.with_registered(&mut frame, |frame| {
    ///     frame[..5].copy_from_slice(b"hello");
    ///     tee.digest(gp_transport::Hash::Sha256, frame)
    /// })?;
    /// # Ok::<(), gp_transport::Error>(())
    /// ```
    pub fn with_registered<T>(
        &self,
        buffer: &mut [u8],
        work: impl FnOnce(&mut [u8]) -> Result<T>,
    ) -> Result<T> {
        require_registrable(buffer.len())?;
        Region::lend(self.backend_handle(), buffer, work)
    }

    /// Registers up to 16 MiB that are never freed, until the guard is dropped.
    ///
    /// A shorter borrow will not do. Its guard could be leaked and the buffer freed, and the TEE
    /// would then take other data at that address for the old pages:
    ///
    /// ```compile_fail,E0597
    /// # let tee = gp_transport::Tee::open().unwrap();
    /// let mut buffer = vec![0; 4096];
    /// std::mem::forget(tee.register(&mut buffer));
    /// ```
    pub fn register(&self, buffer: &'static mut [u8]) -> Result<Registered> {
        require_registrable(buffer.len())?;
        Region::of_static(self.backend_handle(), buffer).map(Registered)
    }
}

fn require_registrable(len: usize) -> Result<()> {
    if (1..=MAX_REGISTERED_LEN).contains(&len) {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "a zero-copy buffer holds 1 to {MAX_REGISTERED_LEN} bytes, not {len}"
    )))
}

macro_rules! byte_buffer {
    ($buffer:ty) => {
        impl Deref for $buffer {
            type Target = [u8];

            fn deref(&self) -> &[u8] {
                self.0.bytes()
            }
        }

        impl DerefMut for $buffer {
            fn deref_mut(&mut self) -> &mut [u8] {
                self.0.bytes_mut()
            }
        }

        impl fmt::Debug for $buffer {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "<{} shared bytes>", self.len())
            }
        }
    };
}

byte_buffer!(SharedBuffer);
byte_buffer!(Registered);
