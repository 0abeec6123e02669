use std::ptr;

use optee_teec_sys as sys;

use super::Memory;
use crate::{Error, Result};

/// One of a call's four parameters.
pub enum Param<'a> {
    /// Unused.
    None,
    /// Two numbers.
    Value(Flow, [u32; 2]),
    /// Bytes for the TA to read.
    Input(&'a [u8]),
    /// Room for the TA to write and, after the call, the size that it reported.
    Output(&'a mut [u8], usize),
    /// Bytes for the TA to read and write and, after the call, the size that it reported.
    InOut(&'a mut [u8], usize),
}

/// Which way a value goes.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Flow {
    // In the order of the GP parameter types.
    /// To the TA.
    In,
    /// From the TA.
    Out,
    /// Both ways.
    InOut,
}

impl Param<'_> {
    /// No parameters at all.
    pub const fn none() -> [Self; 4] {
        [Param::None, Param::None, Param::None, Param::None]
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        match self {
            Param::None | Param::Value(..) => &[],
            Param::Input(bytes) => bytes,
            Param::Output(bytes, _) | Param::InOut(bytes, _) => bytes,
        }
    }
}

/// For each parameter, the registered block that its bytes lie in. Without one they go as a
/// temporary reference.
pub(crate) type Parents<'a> = [Option<&'a Memory>; 4];

#[repr(C)]
struct Operation {
    raw: sys::TEEC_Operation,
    /// Room for libraries whose structure is larger.
    padding: [usize; 8],
    /// The parameters' own pointers. A reference into a parent holds only an offset, so without
    /// these the compiler could take a `&mut` slice to be out of the call's reach.
    buffers: [*mut u8; 4],
}

/// Hands `params` to `call` as a GP operation, and brings values and sizes back.
pub(super) fn run(
    function: &'static str,
    params: &mut [Param<'_>; 4],
    parents: &Parents,
    call: impl FnOnce(*mut sys::TEEC_Operation, *mut u32) -> sys::TEEC_Result,
) -> Result<()> {
    // SAFETY: all zeroes is a valid operation without parameters.
    let mut operation: Operation = unsafe { std::mem::zeroed() };
    for (index, param) in params.iter_mut().enumerate() {
        let kind = operation.set(index, param, parents[index])?;
        operation.raw.paramTypes |= kind << (4 * index);
    }
    let mut origin = sys::TEEC_ORIGIN_API;
    let code = call((&raw mut operation).cast(), &mut origin);
    for (param, raw) in params.iter_mut().zip(&operation.raw.params) {
        // SAFETY: the union holds only integers and pointers, and both kinds of memory reference
        // keep their size in the same place.
        let (value, size) = unsafe { (raw.value, raw.tmpref.size) };
        match param {
            Param::Value(Flow::Out | Flow::InOut, pair) => *pair = [value.a, value.b],
            Param::Output(_, reported) | Param::InOut(_, reported) => *reported = size,
            Param::None | Param::Value(Flow::In, _) | Param::Input(_) => {}
        }
    }
    Error::check(function, code, origin)
}

impl Operation {
    /// Fills in one parameter and returns its GP type.
    fn set(&mut self, index: usize, param: &mut Param<'_>, parent: Option<&Memory>) -> Result<u32> {
        let raw = &mut self.raw.params[index];
        let (flow, buffer, size) = match param {
            Param::None => return Ok(sys::TEEC_NONE),
            Param::Value(flow, [a, b]) => {
                raw.value = sys::TEEC_Value { a: *a, b: *b };
                return Ok(sys::TEEC_VALUE_INPUT + *flow as u32);
            }
            Param::Input(bytes) => (Flow::In, bytes.as_ptr().cast_mut(), bytes.len()),
            Param::Output(bytes, _) => (Flow::Out, bytes.as_mut_ptr(), bytes.len()),
            Param::InOut(bytes, _) => (Flow::InOut, bytes.as_mut_ptr(), bytes.len()),
        };
        if let Some(parent) = parent {
            // The TEE comes by the parent's address, and must do so with the rights of this borrow.
            let offset = parent.offset_of(buffer.expose_provenance(), size);
            self.buffers[index] = buffer;
            raw.memref = sys::TEEC_RegisteredMemoryReference {
                parent: parent.raw.as_ptr(),
                size,
                offset: offset.ok_or_else(outside_parent)?,
            };
            return Ok(sys::TEEC_MEMREF_PARTIAL_INPUT + flow as u32);
        }
        // An empty slice's pointer dangles, and a library may register a few bytes there.
        let buffer = if size == 0 {
            ptr::null_mut()
        } else {
            buffer.cast()
        };
        raw.tmpref = sys::TEEC_TempMemoryReference { buffer, size };
        Ok(sys::TEEC_MEMREF_TEMP_INPUT + flow as u32)
    }
}

pub(super) fn outside_parent() -> Error {
    Error::invalid("a buffer lies outside the session's shared memory")
}
