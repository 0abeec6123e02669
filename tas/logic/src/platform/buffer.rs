//! Bulk data, which may lie in the TA's memory or in the client's.

use core::sync::atomic::AtomicU8;

/// Memory that the client can change at any moment, so that no two reads need agree.
pub type Shared<'a> = &'a [AtomicU8];

/// Bytes to be read. They may be empty.
#[derive(Clone, Copy)]
pub enum Input<'a> {
    /// In the TA's memory.
    Private(&'a [u8]),
    /// In the client's memory.
    Shared(Shared<'a>),
}

/// Bytes to be transformed. They may be empty.
pub enum Data<'a> {
    /// In the TA's memory, in place.
    Private(&'a mut [u8]),
    /// In the client's memory. The two have the same length, and are either the same or apart.
    Shared {
        /// The bytes to read.
        input: Shared<'a>,
        /// Where the result goes.
        output: Shared<'a>,
    },
}

impl Input<'_> {
    /// The number of bytes.
    pub fn size(&self) -> usize {
        match self {
            Input::Private(bytes) => bytes.len(),
            Input::Shared(bytes) => bytes.len(),
        }
    }
}

impl Data<'_> {
    /// The number of bytes.
    pub fn size(&self) -> usize {
        match self {
            Data::Private(bytes) => bytes.len(),
            Data::Shared { input, .. } => input.len(),
        }
    }
}
