//! Buffers that the TA works on directly.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use crate::backend::Backend;
use crate::sys::{Context, Memory, Span, fork};
use crate::wiped::Wiped;
use crate::{Error, Result, Tee, TransferMode};

const PAGE_LEN: usize = 4096;
/// Each registered page takes a few bytes of OP-TEE's own heap, which may be just 128 KiB.
const MAX_REGISTERED_LEN: usize = 16 << 20;

/// Zeroed memory from [`Tee::allocate`], wiped when dropped. Slices of it reach the TA uncopied.
pub struct SharedBuffer {
    // Declared first, so that the TEE forgets the pages before they are freed.
    _listing: Listing,
    storage: Wiped,
    start: usize,
    len: usize,
}

/// A caller's buffer, given to [`Tee::register`]. Slices of it reach the TA uncopied.
pub struct Registered {
    _listing: Listing,
    span: Span<'static>,
}

impl Tee {
    /// Allocates up to 16 MiB for zero-copy work.
    ///
    /// In copy mode, or where the firmware cannot share ordinary pages, the buffer works like any
    /// other; [`Counters::zero_copy_calls`](crate::Counters::zero_copy_calls) tells.
    pub fn allocate(&self, len: usize) -> Result<SharedBuffer> {
        require_registrable(len)?;
        // Whole pages, so that the TA is shown nothing else of ours.
        let mut storage = Wiped::zeroes(len.next_multiple_of(PAGE_LEN) + PAGE_LEN);
        let address = storage.as_mut_ptr().expose_provenance();
        let start = address.next_multiple_of(PAGE_LEN) - address;
        Ok(SharedBuffer {
            _listing: Listing::new(self.backend_handle(), address + start, len)?,
            storage,
            start,
            len,
        })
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
        let (_listing, mut span) = self.list(buffer)?;
        work(span.bytes_mut())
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
        let (_listing, span) = self.list(buffer)?;
        Ok(Registered { _listing, span })
    }

    fn list<'a>(&self, buffer: &'a mut [u8]) -> Result<(Listing, Span<'a>)> {
        let len = buffer.len();
        require_registrable(len)?;
        let span = Span::new(buffer);
        let listing = Listing::new(self.backend_handle(), span.address(), len)?;
        Ok((listing, span))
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
    ($buffer:ty, |$this:ident| $shared:expr, $exclusive:expr) => {
        impl Deref for $buffer {
            type Target = [u8];

            fn deref(&self) -> &[u8] {
                let $this = self;
                $shared
            }
        }

        impl DerefMut for $buffer {
            fn deref_mut(&mut self) -> &mut [u8] {
                let $this = self;
                $exclusive
            }
        }

        impl fmt::Debug for $buffer {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "<{} shared bytes>", self.len())
            }
        }
    };
}

byte_buffer!(
    SharedBuffer,
    |this| &this.storage[this.start..][..this.len],
    &mut this.storage[this.start..][..this.len]
);
byte_buffer!(Registered, |this| this.span.bytes(), this.span.bytes_mut());

/// The address ranges whose owners vouch that they stay mapped.
#[derive(Default)]
pub(crate) struct Regions {
    list: Mutex<Vec<Region>>,
    /// Spares most calls the lock.
    count: AtomicUsize,
}

struct Region {
    address: usize,
    len: usize,
    /// `None` once registering has failed.
    memory: Option<Arc<Memory>>,
}

impl Regions {
    /// The registered memory that holds all of `bytes`, and their offset in it.
    pub fn find(&self, context: &Arc<Context>, bytes: &[u8]) -> Option<(Arc<Memory>, usize)> {
        if self.count.load(Ordering::Acquire) == 0 {
            return None;
        }
        let hold = fork::hold_off();
        let mut list = hold.lock(&self.list);
        let start = bytes.as_ptr().addr();
        let region = list.iter_mut().find(|region| {
            start >= region.address && start + bytes.len() <= region.address + region.len
        })?;
        if !region.memory.as_ref()?.is_current(context) {
            region.memory = None;
            region.memory = register(context, region.address, region.len);
        }
        Some((region.memory.clone()?, start - region.address))
    }
}

/// A region's place in the list, given up when dropped.
struct Listing {
    backend: Arc<Backend>,
    address: usize,
}

impl Listing {
    fn new(backend: &Arc<Backend>, address: usize, len: usize) -> Result<Listing> {
        let hold = fork::hold_off();
        let context = backend.context()?;
        let memory = match backend.config.transfer {
            TransferMode::Shared => register(&context, address, len),
            TransferMode::Copy => None,
        };
        let mut list = hold.lock(&backend.regions.list);
        list.push(Region {
            address,
            len,
            memory,
        });
        backend.regions.count.store(list.len(), Ordering::Release);
        Ok(Listing {
            backend: Arc::clone(backend),
            address,
        })
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        let regions = &self.backend.regions;
        let hold = fork::hold_off();
        let mut list = hold.lock(&regions.list);
        list.retain(|region| region.address != self.address);
        regions.count.store(list.len(), Ordering::Release);
    }
}

/// Without dynamic memory libteec would copy through a shadow that it never wipes; staging is better.
fn register(context: &Arc<Context>, address: usize, len: usize) -> Option<Arc<Memory>> {
    let registered =
        (context.has_dynamic_memory()).then(|| Memory::register(context, address, len));
    registered?.ok().map(Arc::new)
}
