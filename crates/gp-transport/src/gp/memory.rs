use std::sync::Arc;
use std::{ptr, slice};

use optee_teec_sys as sys;

use super::library::MemoryFn;
use super::{Context, Opaque};
use crate::os::fork;
use crate::{Error, Result};

/// A `TEEC_SharedMemory`, released when dropped.
///
/// It gives no access to its bytes. The TEE reaches them only as the parent of a parameter, whose
/// slice is borrowed for the call.
pub(crate) struct Memory {
    pub(super) context: Arc<Context>,
    pub(super) raw: Opaque<sys::TEEC_SharedMemory>,
    address: usize,
    len: usize,
    abandoned: bool,
}

/// Shared memory that the client library allocated.
pub(crate) struct Allocation(Memory);

impl Memory {
    /// Registers `len` bytes at `address`.
    ///
    /// # Safety
    /// They are writable memory whose provenance is exposed, and have not been freed or remapped by
    /// the time of any call in which the result is a parent. The TEE follows pages, not addresses.
    pub unsafe fn register(context: &Arc<Context>, address: usize, len: usize) -> Result<Memory> {
        let register = context.library.register;
        // SAFETY: the caller's promise.
        unsafe { Self::new(context, "TEEC_RegisterSharedMemory", register, address, len) }
    }

    /// The structure as the library filled it in.
    pub fn as_bytes(&mut self) -> &[u8] {
        self.raw.as_bytes()
    }

    /// Keeps the library from being asked to release the block.
    pub fn abandon(&mut self) {
        self.abandoned = true;
    }

    /// Where `len` bytes at `address` begin in the block, if they are all in it.
    pub(super) fn offset_of(&self, address: usize, len: usize) -> Option<usize> {
        let offset = address.checked_sub(self.address)?;
        (len <= self.len.checked_sub(offset)?).then_some(offset)
    }

    /// # Safety
    /// `function` allocates, or the contract of [`Memory::register`] holds.
    unsafe fn new(
        context: &Arc<Context>,
        name: &'static str,
        function: MemoryFn,
        address: usize,
        len: usize,
    ) -> Result<Memory> {
        let raw = Opaque::<sys::TEEC_SharedMemory>::zeroed();
        let block = raw.as_ptr();
        // SAFETY: the structure is ours alone, and the caller vouches for the buffer.
        let (code, buffer) = unsafe {
            (*block).buffer = ptr::with_exposed_provenance_mut(address);
            (*block).size = len;
            (*block).flags = sys::TEEC_MEM_INPUT | sys::TEEC_MEM_OUTPUT;
            (function(context.raw.as_ptr(), block), (*block).buffer)
        };
        Error::check(name, code, sys::TEEC_ORIGIN_API)?;
        Ok(Memory {
            context: Arc::clone(context),
            raw,
            address: buffer.expose_provenance(),
            len,
            abandoned: false,
        })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if !self.abandoned {
            let _guard = fork::block();
            // SAFETY: the block is ours alone and in no call.
            unsafe { (self.context.library.release)(self.raw.as_ptr()) };
        }
    }
}

impl Allocation {
    /// Allocates `len` zeroed bytes.
    pub fn new(context: &Arc<Context>, len: usize) -> Result<Allocation> {
        let (name, allocate) = ("TEEC_AllocateSharedMemory", context.library.allocate);
        // SAFETY: the function allocates.
        let memory = unsafe { Memory::new(context, name, allocate, 0, len) }?;
        if memory.address == 0 {
            return Err(Error::bad_reply());
        }
        // SAFETY: the library gave us `len` bytes there.
        unsafe { ptr::with_exposed_provenance_mut::<u8>(memory.address).write_bytes(0, len) };
        Ok(Allocation(memory))
    }

    /// The block, and its bytes unless it is abandoned.
    pub fn parts(&mut self) -> (&Memory, &mut [u8]) {
        let start = ptr::with_exposed_provenance_mut(self.0.address);
        let len = if self.0.abandoned { 0 } else { self.0.len };
        // SAFETY: the bytes are initialised and ours; the TEE writes only those lent to a call.
        (&self.0, unsafe { slice::from_raw_parts_mut(start, len) })
    }

    /// Gives up the bytes, and keeps the library from being asked to release them.
    pub fn abandon(&mut self) {
        self.0.abandon();
    }
}
