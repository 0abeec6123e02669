use std::ptr;

use optee_teec_sys as gp;

use super::Memory;
use crate::{Error, Flow, Param, Result};

/// Where in registered memory a parameter's bytes are.
#[derive(Clone, Copy)]
pub(crate) struct Placement<'a> {
    pub memory: &'a Memory,
    pub offset: usize,
}

pub(crate) type Placements<'a> = [Option<Placement<'a>>; 4];

/// Hands `params` to `call` as a GP operation, and brings values and sizes back.
pub(super) fn run(
    function: &'static str,
    params: &mut [Param<'_>; 4],
    placements: &Placements,
    call: impl FnOnce(*mut gp::TEEC_Operation, *mut u32) -> gp::TEEC_Result,
) -> Result<()> {
    #[repr(C)]
    struct WithRoom(gp::TEEC_Operation, [usize; 8]);

    // SAFETY: all zeroes is a valid operation without parameters.
    let mut operation: WithRoom = unsafe { std::mem::zeroed() };
    for (index, param) in params.iter_mut().enumerate() {
        let kind = describe(param, placements[index], &mut operation.0.params[index]);
        operation.0.paramTypes |= kind << (4 * index);
    }
    let mut origin = gp::TEEC_ORIGIN_API;
    let code = call((&raw mut operation).cast(), &mut origin);
    for (param, raw) in params.iter_mut().zip(&operation.0.params) {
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

/// Fills `raw` and returns its GP type.
fn describe(
    param: &mut Param<'_>,
    placement: Option<Placement<'_>>,
    raw: &mut gp::TEEC_Parameter,
) -> u32 {
    let (flow, buffer, size) = match param {
        Param::None => return gp::TEEC_NONE,
        Param::Value(flow, [a, b]) => {
            raw.value = gp::TEEC_Value { a: *a, b: *b };
            return gp::TEEC_VALUE_INPUT + *flow as u32;
        }
        Param::Input(bytes) => (Flow::In, bytes.as_ptr().cast_mut(), bytes.len()),
        Param::Output(bytes, _) => (Flow::Out, bytes.as_mut_ptr(), bytes.len()),
        Param::InOut(bytes, _) => (Flow::InOut, bytes.as_mut_ptr(), bytes.len()),
    };
    if let Some(Placement { memory, offset }) = placement {
        raw.memref = gp::TEEC_RegisteredMemoryReference {
            parent: memory.raw.as_ptr(),
            size,
            offset,
        };
        return gp::TEEC_MEMREF_PARTIAL_INPUT + flow as u32;
    }
    // An empty slice's pointer dangles, and libteec would register 8 bytes there.
    let buffer = if size == 0 {
        ptr::null_mut()
    } else {
        buffer.cast()
    };
    raw.tmpref = gp::TEEC_TempMemoryReference { buffer, size };
    gp::TEEC_MEMREF_TEMP_INPUT + flow as u32
}
