//! Shared memory that stays safe when the program forks or closes its descriptors.
//!
//! A failure here has no message, because its remedy is always to do without.

#![allow(unsafe_code)]

use std::sync::Arc;

use super::tracked_fd::TrackedFd;
use super::{Connection, Pages, libteec};
use crate::gp::{self, Memory};
use crate::os::fork::{self, Process};

/// Memory of ours that the TEE knows, until this is dropped.
pub(crate) struct Registration {
    memory: Memory,
    /// What keeps the block in the driver. A backend without a device has none.
    fd: Option<TrackedFd>,
    origin: Origin,
}

/// Shared memory that owns its bytes.
pub(crate) struct Allocation {
    storage: Storage,
    len: usize,
}

enum Storage {
    /// libteec would do the same, but could not free its buffer without closing the descriptor.
    Ours(Registration, Pages),
    Library(LibraryAllocation),
}

/// A mapping of the driver's fixed pool or, without a device, whatever the library allocates.
struct LibraryAllocation {
    allocation: gp::Allocation,
    origin: Origin,
}

/// Where and when a block was made.
struct Origin {
    connection: Arc<Connection>,
    process: Process,
    forks: u32,
}

impl Registration {
    /// Registers the bytes where they lie. libteec's other way is a shadow copy that it never wipes.
    ///
    /// # Safety
    /// As for [`Memory::register`].
    pub unsafe fn new(
        connection: &Arc<Connection>,
        address: usize,
        len: usize,
    ) -> Option<Registration> {
        if !connection.has_dynamic_memory() {
            return None;
        }
        // SAFETY: the caller's promise.
        let mut memory = unsafe { Memory::register(&connection.context, address, len) }.ok()?;
        let fd = match connection.device {
            None => None,
            Some(_) => {
                let number = libteec::memory_fd(memory.as_bytes(), len)?;
                // SAFETY: libteec has just opened it for this block.
                Some(unsafe { TrackedFd::adopt(number, None) })
            }
        };
        Some(Registration {
            memory,
            fd,
            origin: Origin::now(connection),
        })
    }

    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// Whether the block may be named in a call on `connection`.
    pub fn is_current(&self, connection: &Arc<Connection>) -> bool {
        self.origin.is_current(connection) && self.fd.as_ref().is_none_or(TrackedFd::is_intact)
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        if self.fd.as_ref().is_some_and(|fd| !fd.is_intact()) {
            // The block went with its descriptor, and libteec would close whatever has the number.
            self.memory.abandon();
        }
    }
}

impl Allocation {
    /// Allocates `len` zeroed bytes.
    pub fn new(connection: &Arc<Connection>, len: usize) -> Option<Allocation> {
        let storage = if connection.device.is_some() && connection.has_dynamic_memory() {
            let mut pages = Pages::zeroed(len);
            let address = pages.bytes_mut().as_mut_ptr().expose_provenance();
            // SAFETY: the registration is kept with its pages, and dropped before them.
            let registration = unsafe { Registration::new(connection, address, len) }?;
            Storage::Ours(registration, pages)
        } else {
            Storage::Library(LibraryAllocation::new(connection, len)?)
        };
        Some(Allocation { storage, len })
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether the block may be named in a call on `connection`.
    pub fn is_current(&self, connection: &Arc<Connection>) -> bool {
        match &self.storage {
            Storage::Ours(registration, _) => registration.is_current(connection),
            Storage::Library(library) => library.origin.is_current(connection),
        }
    }

    /// The block and its bytes. A child has none of the bytes of a pool mapping.
    pub fn parts(&mut self) -> (&Memory, &mut [u8]) {
        match &mut self.storage {
            Storage::Ours(registration, pages) => (registration.memory(), pages.bytes_mut()),
            Storage::Library(library) => {
                library.abandon_if_unmapped();
                library.allocation.parts()
            }
        }
    }
}

impl LibraryAllocation {
    fn new(connection: &Arc<Connection>, len: usize) -> Option<LibraryAllocation> {
        let mut allocation = gp::Allocation::new(&connection.context, len).ok()?;
        if connection.device.is_some() {
            let (_, bytes) = allocation.parts();
            // SAFETY: the mapping is ours, and a child abandons it before any use. `fork` would
            // share it rather than copy it, and show the child all our later traffic.
            unsafe { libc::madvise(bytes.as_mut_ptr().cast(), len, libc::MADV_DONTFORK) };
        }
        Some(LibraryAllocation {
            allocation,
            origin: Origin::now(connection),
        })
    }

    /// A child does not inherit a pool mapping, and something else may be at that address.
    fn abandon_if_unmapped(&mut self) {
        if self.origin.connection.device.is_some() && self.origin.process != Process::current() {
            self.allocation.abandon();
        }
    }
}

impl Drop for LibraryAllocation {
    fn drop(&mut self) {
        self.abandon_if_unmapped();
    }
}

impl Origin {
    fn now(connection: &Arc<Connection>) -> Origin {
        Origin {
            connection: Arc::clone(connection),
            process: Process::current(),
            forks: fork::count(),
        }
    }

    /// False after a fork: a child's registration names its parent's pages, and on older kernels
    /// copy-on-write parts the parent from them too.
    fn is_current(&self, connection: &Arc<Connection>) -> bool {
        Arc::ptr_eq(&self.connection, connection)
            && self.forks == fork::count()
            && self.process == Process::current()
    }
}
