//! The caller's buffers.

use std::marker::PhantomData;
use std::{ptr, slice};

use teasel_frontend::Data;
use zeroize::Zeroizing;

use crate::error::{Result, invalid};

/// Where a result goes.
pub struct Output<'a> {
    pub(super) data: *mut u8,
    pub(super) len: *mut usize,
    pub(super) capacity: usize,
    caller: PhantomData<&'a mut [u8]>,
}

/// A cipher's input and output, which may overlap.
pub struct InOut<'a> {
    /// Where the result goes. Without a buffer, the input is associated data.
    pub output: Output<'a>,
    input: Passed<'a>,
}

/// Bytes that the caller may have left out.
#[derive(Clone, Copy)]
pub struct Passed<'a> {
    pub(super) data: *const u8,
    pub(super) len: usize,
    caller: PhantomData<&'a [u8]>,
}

/// The place for a buffer that OpenSSL borrows from us, and later brings back.
pub struct Loan<'a>(pub(super) &'a mut *mut u8);

impl Loan<'_> {
    /// Lends `bytes`, and returns their length.
    pub fn lend(self, bytes: Box<[u8]>) -> usize {
        let len = bytes.len();
        *self.0 = Box::into_raw(bytes).cast();
        len
    }
}

impl Output<'_> {
    /// Whether there is no buffer, which asks for the size of the result.
    pub fn is_absent(&self) -> bool {
        self.data.is_null()
    }

    /// Bytes that the caller has room for.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Reports the length of the result.
    pub fn set_len(&mut self, len: usize) {
        // SAFETY: the place is null or valid.
        if let Some(place) = unsafe { self.len.as_mut() } {
            *place = len;
        }
    }

    /// Hands `result` over.
    pub fn write(&mut self, result: &[u8]) -> Result<()> {
        if !result.is_empty() {
            self.reserve(result.len())?;
            // SAFETY: there is room.
            unsafe { ptr::copy(result.as_ptr(), self.data, result.len()) };
        }
        self.set_len(result.len());
        Ok(())
    }

    pub(super) fn reserve(&self, len: usize) -> Result<()> {
        let capacity = if self.is_absent() { 0 } else { self.capacity };
        if capacity < len {
            return Err(invalid(format!(
                "the output buffer has {capacity} bytes, and {len} are needed"
            )));
        }
        Ok(())
    }
}

impl InOut<'_> {
    /// The input, until output is written.
    pub fn input(&self) -> Option<&[u8]> {
        self.input.bytes()
    }

    /// The output buffer, filled with `prefix`, the first `len` bytes of input and `suffix`.
    pub fn gather(&mut self, prefix: &[u8], len: usize, suffix: &[u8]) -> Result<&mut [u8]> {
        let total = self.reserve(prefix.len() + suffix.len(), len)?;
        if total == 0 {
            return Ok(&mut []);
        }
        // SAFETY: both buffers are large enough, and the input is moved before any is overwritten.
        let buffer = unsafe {
            let place = self.output.data.add(prefix.len());
            if len > 0 && place.cast_const() != self.input.data {
                ptr::copy(self.input.data, place, len);
            }
            slice::from_raw_parts_mut(self.output.data, total)
        };
        buffer[..prefix.len()].copy_from_slice(prefix);
        buffer[total - suffix.len()..].copy_from_slice(suffix);
        Ok(buffer)
    }

    /// `prefix` and the first `len` bytes of input, for a cipher. Copies only when it must.
    pub fn data(&mut self, prefix: &[u8], len: usize) -> Result<Data<'_>> {
        let apart = self.input.data.addr().abs_diff(self.output.data.addr()) >= len;
        if len == 0 || !apart || !prefix.is_empty() {
            return self.gather(prefix, len, &[]).map(Data::InPlace);
        }
        self.reserve(0, len)?;
        // SAFETY: both buffers have `len` bytes, and they do not overlap.
        Ok(unsafe {
            Data::Apart(
                slice::from_raw_parts(self.input.data, len),
                slice::from_raw_parts_mut(self.output.data, len),
            )
        })
    }

    fn reserve(&mut self, extra: usize, len: usize) -> Result<usize> {
        assert!(len <= self.input().map_or(0, <[u8]>::len));
        self.output.reserve(extra + len)?;
        Ok(extra + len)
    }
}

impl<'a> Passed<'a> {
    /// The bytes, if they were given.
    pub fn bytes(self) -> Option<&'a [u8]> {
        // SAFETY: a pointer that is not null has `len` bytes behind it.
        (!self.data.is_null()).then(|| unsafe { slice::from_raw_parts(self.data, self.len) })
    }

    /// The bytes before the first NUL. None past it is read, as a string may end there.
    pub fn until_nul(self) -> Option<&'a [u8]> {
        if self.data.is_null() {
            return None;
        }
        // SAFETY: the bytes are readable up to a NUL or to `len`.
        let end = (0..self.len).find(|&at| unsafe { self.data.add(at).read() } == 0);
        let len = end.unwrap_or(self.len);
        Passed { len, ..self }.bytes()
    }
}

/// # Safety
/// `data` is null, or readable for `len` bytes during `'a`.
pub unsafe fn passed<'a>(data: *const u8, len: usize) -> Result<Passed<'a>> {
    let caller = PhantomData;
    Ok(Passed { data, len, caller })
}

/// # Safety
/// As for [`passed`].
pub unsafe fn input<'a>(data: *const u8, len: usize) -> Result<&'a [u8]> {
    // SAFETY: the same contract.
    let bytes = unsafe { passed(data, len) }?.bytes();
    let bytes = bytes.or((len == 0).then_some(&[]));
    bytes.ok_or_else(|| invalid("the input is null, but has a length"))
}

/// # Safety
/// `data` is null, or writable for `len` bytes during `'a`.
pub unsafe fn fill<'a>(data: *mut u8, len: usize) -> Result<&'a mut [u8]> {
    match (data.is_null(), len) {
        (_, 0) => Ok(&mut []),
        (true, _) => Err(invalid("the output is null, but has a length")),
        // SAFETY: the caller's promise.
        (false, _) => Ok(unsafe { slice::from_raw_parts_mut(data, len) }),
    }
}

/// # Safety
/// `data` is null or has room for a result of up to `capacity` bytes; `len` is null or writable.
pub unsafe fn output<'a>(data: *mut u8, len: *mut usize, capacity: usize) -> Result<Output<'a>> {
    Ok(Output {
        data,
        len,
        capacity,
        caller: PhantomData,
    })
}

/// # Safety
/// As for [`output`] and [`passed`].
pub unsafe fn in_out<'a>(
    out: *mut u8,
    written: *mut usize,
    capacity: usize,
    data: *const u8,
    len: usize,
) -> Result<InOut<'a>> {
    // SAFETY: the same contracts.
    let (output, input) = unsafe { (output(out, written, capacity)?, passed(data, len)?) };
    Ok(InOut { output, input })
}

/// # Safety
/// `data` is null, or with `len` is a [`Loan`] that nothing uses any more.
pub unsafe fn repaid(data: *mut u8, len: usize) -> Result<Option<Zeroizing<Box<[u8]>>>> {
    let bytes = ptr::slice_from_raw_parts_mut(data, len);
    // SAFETY: it came from `Box::into_raw`.
    Ok((!data.is_null()).then(|| Zeroizing::new(unsafe { Box::from_raw(bytes) })))
}
