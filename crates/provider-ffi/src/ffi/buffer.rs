//! The caller's buffers.

use std::marker::PhantomData;
use std::ops::Deref;
use std::{ptr, slice};

use teasel_boundary::bytes_until_nul;
use teasel_frontend::Data;
use zeroize::Zeroizing;

use super::error::{Result, invalid};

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

/// Input that stays as it is while the result is written. C lets the two overlap.
pub(super) enum Apart<'a> {
    Lent(&'a [u8]),
    Copied(Zeroizing<Vec<u8>>),
}

impl Output<'_> {
    /// # Safety
    /// `data` is null or has room for a result of up to `capacity` bytes; `len` is null or writable.
    pub(super) unsafe fn new(data: *mut u8, len: *mut usize, capacity: usize) -> Self {
        Output {
            data,
            len,
            capacity,
            caller: PhantomData,
        }
    }

    /// For the calls in which `len` first holds the capacity. Without it the caller vouches for room.
    ///
    /// # Safety
    /// As for [`new`](Self::new). Unless one of the two is null, `len` is readable.
    pub(super) unsafe fn sized_in_place(data: *mut u8, len: *mut usize) -> Self {
        // SAFETY: the caller's promise.
        unsafe {
            let capacity = (!data.is_null() && !len.is_null()).then(|| len.read());
            Output::new(data, len, capacity.unwrap_or(usize::MAX))
        }
    }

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

impl<'a> InOut<'a> {
    pub(super) fn new(input: Passed<'a>, output: Output<'a>) -> Self {
        InOut { output, input }
    }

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
        if !prefix.is_empty() {
            return self.gather(prefix, len, &[]).map(Data::InPlace);
        }
        self.reserve(0, len)?;
        // SAFETY: both buffers have `len` bytes.
        Ok(unsafe { teasel_boundary::data(self.input.data, self.output.data, len) }?)
    }

    fn reserve(&mut self, extra: usize, len: usize) -> Result<usize> {
        assert!(len <= self.input().map_or(0, <[u8]>::len));
        self.output.reserve(extra + len)?;
        Ok(extra + len)
    }
}

impl<'a> Passed<'a> {
    /// # Safety
    /// `data` is null, or readable for `len` bytes during `'a`.
    pub(super) unsafe fn new(data: *const u8, len: usize) -> Self {
        let caller = PhantomData;
        Passed { data, len, caller }
    }

    /// The bytes, if they were given.
    pub fn bytes(self) -> Option<&'a [u8]> {
        // SAFETY: a pointer that is not null has `len` bytes behind it.
        (!self.data.is_null()).then(|| unsafe { slice::from_raw_parts(self.data, self.len) })
    }

    /// The bytes before the first NUL. None past it is read, as a string may end there.
    pub fn until_nul(self) -> Option<&'a [u8]> {
        // SAFETY: the bytes are readable up to a NUL or to `len`.
        (!self.data.is_null()).then(|| unsafe { bytes_until_nul(self.data, self.len) })
    }
}

impl<'a> Apart<'a> {
    /// Copies `input` if any of it lies in the `room` bytes at `output`.
    pub(super) fn new(input: &'a [u8], output: *mut u8, room: usize) -> Self {
        let (range, output) = (input.as_ptr_range(), output.addr());
        let end = output.saturating_add(room);
        if output != 0 && output < range.end.addr() && range.start.addr() < end {
            return Apart::Copied(input.to_vec().into());
        }
        Apart::Lent(input)
    }
}

impl Deref for Apart<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Apart::Lent(input) => input,
            Apart::Copied(input) => input,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn input_is_copied_only_if_the_output_can_reach_it() {
        let memory = *b"0123456789ab";
        for (at, room, is_copied) in [
            (0, 4, false),
            (0, 5, true),
            (0, usize::MAX, true),
            (4, 4, true),
            (7, 4, true),
            (8, 4, false),
        ] {
            let input = Apart::new(&memory[4..8], memory[at..].as_ptr().cast_mut(), room);
            assert_eq!(&*input, b"4567");
            assert_eq!(matches!(input, Apart::Copied(_)), is_copied, "{at} {room}");
        }
    }
}
