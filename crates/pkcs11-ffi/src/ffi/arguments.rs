//! Reads a caller's input and writes its output.

use std::marker::PhantomData;
use std::ptr::{self, NonNull};

use cryptoki_sys::*;

use crate::error::{Result, require};
use crate::session::Output;
use crate::template::Template;

/// Where one value is to go. It is made first, so that a null pointer fails before any effect.
pub struct Out<'a, T>(NonNull<T>, PhantomData<&'a mut T>);

/// An array and its length, under the standard's rules for size queries and short buffers.
pub struct Buffer<'a, T> {
    start: *mut T,
    len: Out<'a, CK_ULONG>,
}

impl<T> Out<'_, T> {
    /// # Safety
    /// `place` is null, or writable for as long as the result lives.
    pub unsafe fn new(place: *mut T) -> Result<Self> {
        Ok(Out(
            NonNull::new(place).ok_or(CKR_ARGUMENTS_BAD)?,
            PhantomData,
        ))
    }

    pub fn set(self, value: T) -> Result {
        // SAFETY: `new` was promised that it is writable.
        unsafe { self.0.write_unaligned(value) };
        Ok(())
    }
}

impl<T: Copy> Buffer<'_, T> {
    /// # Safety
    /// For as long as the result lives, `len` is null or readable and writable, and `start` is null
    /// or has room for that many items.
    pub unsafe fn new(start: *mut T, len: *mut CK_ULONG) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Out::new(len) }.map(|len| Buffer { start, len })
    }

    /// `None` if the caller only asks for the length.
    pub fn room(&self) -> Option<usize> {
        // SAFETY: `new` was promised that it is readable.
        (!self.start.is_null()).then(|| unsafe { self.len.0.read_unaligned() } as usize)
    }

    pub fn fill(self, items: &[T]) -> Result {
        if self.room().is_none_or(|room| room < items.len()) {
            return self.ask_for(items.len());
        }
        // SAFETY: there is room. Bytes are copied, since C need not have aligned the array.
        unsafe {
            ptr::copy(
                items.as_ptr().cast::<u8>(),
                self.start.cast(),
                size_of_val(items),
            )
        };
        self.len.set(items.len() as CK_ULONG)
    }

    fn ask_for(self, len: usize) -> Result {
        let is_query = self.start.is_null();
        self.len.set(len as CK_ULONG)?;
        require(is_query, CKR_BUFFER_TOO_SMALL)
    }
}

impl Buffer<'_, u8> {
    pub fn deliver(self, output: Output) -> Result {
        match output {
            Output::Data(data) => self.fill(&data),
            Output::Needs(len) => self.ask_for(len),
        }
    }
}

/// # Safety
/// `data` is null, or `len` bytes that stay readable and unchanged for `'a`.
pub unsafe fn bytes<'a, T>(data: *const T, len: CK_ULONG) -> Result<&'a [u8]> {
    require(isize::try_from(len).is_ok(), CKR_ARGUMENTS_BAD)?;
    // SAFETY: the caller's promise.
    Ok(unsafe { teasel_boundary::bytes(data, len as usize) }.map_err(|_| CKR_ARGUMENTS_BAD)?)
}

/// # Safety
/// `attributes` is null or `count` attributes, whose values are as [`bytes`] asks.
pub unsafe fn template<'a>(
    attributes: *const CK_ATTRIBUTE,
    count: CK_ULONG,
) -> Result<Template<'a>> {
    require(count == 0 || !attributes.is_null(), CKR_ARGUMENTS_BAD)?;
    let read = |at| {
        // SAFETY: the caller's promise.
        unsafe {
            let attribute = attributes.add(at).read_unaligned();
            let value = bytes(attribute.pValue, attribute.ulValueLen);
            Ok((
                attribute.type_,
                value.map_err(|_| CKR_ATTRIBUTE_VALUE_INVALID)?,
            ))
        }
    };
    (0..count as usize)
        .map(read)
        .collect::<Result<_>>()
        .map(Template)
}
