//! Turns a client's operation into a TA's parameters.

use std::ffi::c_void;
use std::sync::atomic::AtomicU8;

use optee_teec_sys::{
    TEEC_MEM_INPUT, TEEC_MEM_OUTPUT, TEEC_MEMREF_PARTIAL_INOUT, TEEC_MEMREF_PARTIAL_INPUT,
    TEEC_MEMREF_TEMP_INOUT, TEEC_MEMREF_TEMP_INPUT, TEEC_MEMREF_WHOLE, TEEC_NONE, TEEC_Operation,
    TEEC_Parameter, TEEC_VALUE_INOUT, TEEC_VALUE_INPUT, TEEC_VALUE_OUTPUT, TEEC_Value,
};
use teasel_ta_logic::{Flow, Param};

use super::{BAD_PARAMETERS, Error};

/// The bits that give the direction, both in a parameter's type and in shared memory's flags.
const DIRECTION: u32 = TEEC_MEM_INPUT | TEEC_MEM_OUTPUT;

/// Runs `call` on the operation's parameters, and hands its output values back.
///
/// # Safety
///
/// `operation` is null, or valid with all the memory that it names.
pub unsafe fn with_params<T>(
    operation: *mut TEEC_Operation,
    call: impl FnOnce(&mut [Param; 4]) -> T,
) -> Result<T, Error> {
    let mut params = [Param::None; 4];
    if operation.is_null() {
        return Ok(call(&mut params));
    }
    // SAFETY: as the caller promises. Unions may hold anything, so this reference is valid.
    let (types, slots) = unsafe { ((*operation).paramTypes, &mut (*operation).params) };
    for (at, param) in params.iter_mut().enumerate() {
        // SAFETY: the type says which of the union's fields is set.
        *param = unsafe { convert(types >> (4 * at) & 0xf, &mut slots[at]) }?;
    }
    let outcome = call(&mut params);
    for (slot, param) in slots.iter_mut().zip(params) {
        if let Param::Value(Flow::Out | Flow::InOut, [a, b]) = param {
            slot.value = TEEC_Value { a, b };
        }
    }
    Ok(outcome)
}

/// # Safety
///
/// `slot` is of type `kind`, and the memory that it names lives for `'a`.
unsafe fn convert<'a>(kind: u32, slot: &mut TEEC_Parameter) -> Result<Param<'a>, Error> {
    // SAFETY: as the caller promises; a partial reference is checked against its parent.
    unsafe {
        match kind {
            TEEC_NONE => Ok(Param::None),
            TEEC_VALUE_OUTPUT => Ok(Param::Value(Flow::Out, [0; 2])),
            TEEC_VALUE_INPUT | TEEC_VALUE_INOUT => {
                Ok(Param::Value(flow(kind)?, [slot.value.a, slot.value.b]))
            }
            TEEC_MEMREF_TEMP_INPUT..=TEEC_MEMREF_TEMP_INOUT => {
                memref(kind, slot.tmpref.buffer, slot.tmpref.size)
            }
            TEEC_MEMREF_WHOLE if !slot.memref.parent.is_null() => {
                let parent = slot.memref.parent;
                slot.memref.size = (*parent).size;
                memref((*parent).flags, (*parent).buffer, (*parent).size)
            }
            TEEC_MEMREF_PARTIAL_INPUT..=TEEC_MEMREF_PARTIAL_INOUT
                if !slot.memref.parent.is_null() =>
            {
                let (parent, part) = (slot.memref.parent, slot.memref);
                let end = part.offset.checked_add(part.size).ok_or(BAD_PARAMETERS)?;
                if end > (*parent).size || kind & DIRECTION & !(*parent).flags != 0 {
                    return Err(BAD_PARAMETERS);
                }
                memref(kind, (*parent).buffer.byte_add(part.offset), part.size)
            }
            _ => Err(BAD_PARAMETERS),
        }
    }
}

/// # Safety
///
/// `start` is null, or `len` bytes there live for `'a`.
unsafe fn memref<'a>(kind: u32, start: *mut c_void, len: usize) -> Result<Param<'a>, Error> {
    let bytes = match (start.is_null(), len) {
        (_, 0) => &[],
        (true, _) => return Err(BAD_PARAMETERS),
        // SAFETY: as the caller promises. Atomics let other threads change the bytes meanwhile,
        // and their relaxed loads are allowed on read-only memory.
        (false, _) => unsafe { std::slice::from_raw_parts(start.cast::<AtomicU8>(), len) },
    };
    Ok(Param::Memref(flow(kind)?, bytes))
}

fn flow(kind: u32) -> Result<Flow, Error> {
    match kind & DIRECTION {
        TEEC_MEM_INPUT => Ok(Flow::In),
        TEEC_MEM_OUTPUT => Ok(Flow::Out),
        DIRECTION => Ok(Flow::InOut),
        _ => Err(BAD_PARAMETERS),
    }
}
