//! Transient key objects, which live in the core's heap.

use core::ffi::c_ulong;
use core::marker::PhantomData;

use teasel_descriptor::Fault;
use teasel_ta_logic::{Bytes, Result, zeroed};

use crate::{address, outcome, sys};

/// Longer than any number, and than the CAAM's blob of one.
const ATTRIBUTE_LEN: usize = 1024;

pub struct Object(sys::TEE_ObjectHandle);

/// `struct utee_attribute`, borrowing its buffer.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Attribute<'a> {
    a: u64,
    b: u64,
    id: u32,
    buffer: PhantomData<&'a [u8]>,
}

const _: () = assert!(size_of::<Attribute>() == size_of::<sys::utee_attribute>());

impl Object {
    pub fn allocate(kind: u32, bits: usize) -> Result<Self> {
        let mut handle = core::ptr::null_mut();
        // SAFETY: the handle is writable.
        let code = unsafe { sys::TEE_AllocateTransientObject(kind, bits as u32, &mut handle) };
        outcome(code, Fault::Internal).map(|()| Object(handle))
    }

    pub fn with_attributes(kind: u32, bits: usize, attributes: &[Attribute]) -> Result<Self> {
        let object = Self::allocate(kind, bits)?;
        // SAFETY: the core only reads the attributes and the buffers that they borrow.
        let code = unsafe {
            sys::_utee_cryp_obj_populate(
                object.id(),
                address(attributes).cast(),
                attributes.len() as c_ulong,
            )
        };
        outcome(code, Fault::BadKey).map(|()| object)
    }

    pub fn generate(kind: u32, bits: usize, attributes: &[Attribute]) -> Result<Self> {
        let object = Self::allocate(kind, bits)?;
        // SAFETY: the core only reads the attributes and the buffers that they borrow.
        let code = unsafe {
            sys::_utee_cryp_obj_generate_key(
                object.id(),
                bits as c_ulong,
                address(attributes).cast(),
                attributes.len() as c_ulong,
            )
        };
        outcome(code, Fault::Internal).map(|()| object)
    }

    /// An attribute, with zeroes in front to make it at least `width` bytes. A missing one is empty.
    pub fn attribute(&self, id: u32, width: usize) -> Result<Bytes> {
        let mut bytes = zeroed(ATTRIBUTE_LEN)?;
        let mut len = bytes.len() as u64;
        // SAFETY: the core writes at most `len` bytes.
        match unsafe {
            sys::_utee_cryp_obj_get_attr(self.id(), id.into(), bytes.as_mut_ptr().cast(), &mut len)
        } {
            sys::TEE_ERROR_ITEM_NOT_FOUND => len = 0,
            code => outcome(code, Fault::Internal)?,
        }
        bytes.truncate(width.max(len as usize));
        right_align(&mut bytes, len as usize);
        Ok(bytes)
    }

    pub fn handle(&self) -> sys::TEE_ObjectHandle {
        self.0
    }

    /// The handle as system calls take it.
    pub fn id(&self) -> c_ulong {
        self.0.addr() as c_ulong
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        // SAFETY: the handle is open, and is not used again.
        unsafe { sys::TEE_FreeTransientObject(self.0) }
    }
}

impl<'a> Attribute<'a> {
    pub fn bytes(id: u32, bytes: &'a [u8]) -> Self {
        Attribute {
            a: address(bytes).expose_provenance() as u64,
            b: bytes.len() as u64,
            id,
            buffer: PhantomData,
        }
    }

    pub fn value(id: u32, value: u32) -> Self {
        Attribute {
            a: value.into(),
            b: 0,
            id,
            buffer: PhantomData,
        }
    }
}

/// Checks that the core's heap has about `kib` KiB free, by taking and returning them.
///
/// No call reports it, and running out is not always survivable: storage takes it for corruption.
pub fn require_core_heap(kib: usize) -> Result<()> {
    // A key pair takes over 4 KiB, whatever its size.
    let _held = Object::allocate(sys::TEE_TYPE_RSA_KEYPAIR, 2048).map_err(|_| Fault::NoMemory)?;
    if kib > 4 {
        require_core_heap(kib - 4)
    } else {
        Ok(())
    }
}

/// Restores the leading zeroes that the core strips from a number of `len` bytes.
///
/// Their count tells whether an RSA plaintext is well padded, so the work must not depend on it.
pub fn right_align(number: &mut [u8], len: usize) {
    let zeroes = number.len() - len;
    for bit in 0..usize::BITS - number.len().leading_zeros() {
        let mask = core::hint::black_box((zeroes >> bit & 1) as u8).wrapping_neg();
        for at in (0..number.len()).rev() {
            let shifted = at.checked_sub(1 << bit).map_or(0, |from| number[from]);
            number[at] ^= (number[at] ^ shifted) & mask;
        }
    }
}
