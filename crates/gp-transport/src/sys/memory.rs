use std::ffi::c_int;
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::slice;
use std::sync::Arc;

use optee_teec_sys as gp;

use super::fork::{self, Process};
use super::held_fd::HeldFd;
use super::library::MemoryFn;
use super::{Context, Opaque};
use crate::{Error, Result};

/// Closing this number does nothing, while a negative one tells libteec to unmap the buffer.
const NEVER_OPEN: c_int = c_int::MAX;

/// A block of memory that the TEE knows, released when dropped.
pub(crate) struct Memory {
    context: Arc<Context>,
    pub(super) raw: Opaque<gp::TEEC_SharedMemory>,
    fd: Option<HeldFd>,
    maker: Process,
    forks: u32,
}

/// Shared memory that the client library allocated.
pub(crate) struct Allocation {
    memory: Memory,
    start: NonNull<u8>,
    len: usize,
}

/// A caller's buffer, exclusively borrowed, whose address stays valid for the TEE as slices of it
/// come and go.
pub(crate) struct Span<'a> {
    start: NonNull<u8>,
    len: usize,
    buffer: PhantomData<&'a mut [u8]>,
}

impl Memory {
    /// Registers the pages at `address`. They are only ever reached through a [`Placement`] of a
    /// live slice, so this cannot touch memory that has since been freed.
    ///
    /// [`Placement`]: super::Placement
    pub fn register(context: &Arc<Context>, address: usize, len: usize) -> Result<Memory> {
        let register = context.library.register;
        Self::make(context, "TEEC_RegisterSharedMemory", register, address, len)
    }

    /// Whether the block may be named in a call on `context`.
    ///
    /// Not after a fork: a child's registration names its parent's pages, and on older kernels
    /// copy-on-write parts the parent from them too.
    pub fn is_current(&self, context: &Arc<Context>) -> bool {
        Arc::ptr_eq(&self.context, context)
            && self.forks == fork::count()
            && self.maker == Process::current()
            && self.fd.as_ref().is_none_or(HeldFd::is_intact)
    }

    fn make(
        context: &Arc<Context>,
        name: &'static str,
        function: MemoryFn,
        address: usize,
        len: usize,
    ) -> Result<Memory> {
        let raw = Opaque::<gp::TEEC_SharedMemory>::zeroed();
        // SAFETY: the structure is ours alone and all zeroes is a valid one.
        let code = unsafe {
            let block = &mut *raw.as_ptr();
            block.buffer = std::ptr::with_exposed_provenance_mut(address);
            block.size = len;
            block.flags = gp::TEEC_MEM_INPUT | gp::TEEC_MEM_OUTPUT;
            block.imp.registered_fd = NEVER_OPEN;
            function(context.raw.as_ptr(), block)
        };
        Error::check(name, code, gp::TEEC_ORIGIN_API)?;
        // SAFETY: the field lies within the structure.
        let fd = unsafe { *fd_field(&raw) };
        Ok(Memory {
            fd: (context.device.is_some() && fd >= 0).then(|| HeldFd::adopt(fd, None)),
            context: Arc::clone(context),
            raw,
            maker: Process::current(),
            forks: fork::count(),
        })
    }

    /// Whether this is a mapping of the driver's fixed pool, which has no descriptor.
    fn is_pool_mapping(&self) -> bool {
        self.context.device.is_some() && self.fd.is_none()
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if self.is_pool_mapping() && self.maker != Process::current() {
            return; // Not inherited; something else may be at that address now.
        }
        let _hold = fork::hold_off();
        // SAFETY: the block is ours alone and in no call. A descriptor that is no longer ours is
        // first replaced, so that the library cannot close a stranger's file.
        unsafe {
            if self.fd.as_ref().is_some_and(|fd| !fd.is_intact()) {
                *fd_field(&self.raw) = NEVER_OPEN;
            }
            self.fd = None;
            (self.context.library.release)(self.raw.as_ptr());
        }
    }
}

/// Where libteec keeps the block's descriptor: 8 bytes earlier in soname 1 on 64-bit machines,
/// which shows because it leaves our value in the later place.
fn fd_field(raw: &Opaque<gp::TEEC_SharedMemory>) -> *mut c_int {
    // SAFETY: both places lie within the initialised structure.
    unsafe {
        let field = &raw mut (*raw.as_ptr()).imp.registered_fd;
        let is_older_layout = size_of::<usize>() == 8 && *field == NEVER_OPEN;
        if is_older_layout {
            field.byte_sub(8)
        } else {
            field
        }
    }
}

impl Allocation {
    /// Allocates `len` zeroed bytes.
    pub fn new(context: &Arc<Context>, len: usize) -> Result<Allocation> {
        let allocate = context.library.allocate;
        let memory = Memory::make(context, "TEEC_AllocateSharedMemory", allocate, 0, len)?;
        // SAFETY: the structure is initialised.
        let buffer = unsafe { (*memory.raw.as_ptr()).buffer };
        let start = NonNull::new(buffer.cast::<u8>()).ok_or_else(Error::bad_reply)?;
        // SAFETY: the library gave us `len` bytes there. A pool mapping is shared rather than
        // copied by fork, and would show a child all our later traffic.
        unsafe {
            start.write_bytes(0, len);
            if memory.is_pool_mapping() {
                libc::madvise(buffer, len, libc::MADV_DONTFORK);
            }
        }
        Ok(Allocation { memory, start, len })
    }

    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// The bytes; none in a child, which may not have the mapping.
    pub fn bytes(&mut self) -> &mut [u8] {
        let is_gone = self.memory.is_pool_mapping() && self.memory.maker != Process::current();
        // SAFETY: the bytes are initialised and ours; the TEE writes them only during a call, which
        // borrows the allocation.
        unsafe {
            slice::from_raw_parts_mut(self.start.as_ptr(), if is_gone { 0 } else { self.len })
        }
    }
}

// SAFETY: it owns its bytes, as a `Vec<u8>` does.
unsafe impl Send for Allocation {}
// SAFETY: as for `Send`.
unsafe impl Sync for Allocation {}

impl<'a> Span<'a> {
    pub fn new(buffer: &'a mut [u8]) -> Span<'a> {
        Span {
            len: buffer.len(),
            start: NonNull::from(buffer).cast(),
            buffer: PhantomData,
        }
    }

    pub fn address(&self) -> usize {
        self.start.as_ptr().expose_provenance()
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the buffer is borrowed for as long as the span lives.
        unsafe { slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: as for `bytes`, and exclusively.
        unsafe { slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }
}

// SAFETY: it stands for a `&mut [u8]`.
unsafe impl Send for Span<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for Span<'_> {}
