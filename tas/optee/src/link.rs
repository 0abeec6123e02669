//! Sessions with Teasel's other TAs.
//!
//! A message never passes through memory that Linux can see. It is copied from this TA's heap to
//! pages of secure memory that are mapped for the call.

use core::ffi::c_void;
use core::ptr::{self, NonNull};
use core::slice;

use teasel_descriptor::wire::{self, ENTROPY_LEN};
use teasel_descriptor::{Fault, Ta};
use teasel_ta_logic::platform::{Link, Payload};
use teasel_ta_logic::{Checked, Result};
use zeroize::Zeroize;

use crate::pseudo_ta::memref;
use crate::{header, sys};

// From libutee's tee_internal_api_extensions.h.
unsafe extern "C" {
    fn tee_map_zi(len: usize, flags: u32) -> *mut c_void;
    fn tee_unmap(pages: *mut c_void, len: usize) -> sys::TEE_Result;
}

pub struct TaSession(sys::TEE_TASessionHandle);

/// Memory that another TA may be lent. libutee would map some itself, but frees it unwiped.
struct Pages(NonNull<u8>, usize);

impl TaSession {
    pub fn open(ta: Ta, entropy: &[u8; ENTROPY_LEN]) -> Result<Self> {
        const TYPES: u32 = sys::TEE_PARAM_TYPE_VALUE_INPUT | sys::TEE_PARAM_TYPE_MEMREF_INPUT << 4;
        let (uuid, mut handle) = (header::uuid(ta.uuid_bits()), ptr::null_mut());
        let none = value([0; 2]);
        let mut params = [none, memref(entropy), none, none];
        // SAFETY: the types describe the parameters, whose buffer outlives the call, and the
        // outputs are writable.
        let code = unsafe {
            sys::TEE_OpenTASession(
                &uuid,
                sys::TEE_TIMEOUT_INFINITE,
                TYPES,
                params.as_mut_ptr(),
                &mut handle,
                &mut 0,
            )
        };
        match code {
            sys::TEE_SUCCESS => Ok(TaSession(handle)),
            sys::TEE_ERROR_OUT_OF_MEMORY => Err(Fault::NoMemory),
            _ => Err(Fault::of_storage(code).unwrap_or(Fault::Unreachable)),
        }
    }

    /// # Safety
    /// `types` describes the two parameters that follow the header, and any buffer is writable.
    unsafe fn call(
        &self,
        command: u32,
        header: &mut [u32; 2],
        types: u32,
        [second, third]: [sys::TEE_Param; 2],
    ) -> Result<bool> {
        let (mut params, mut origin) = ([value(*header), second, third, value([0; 2])], 0);
        // SAFETY: the session is open, and the rest is the caller's promise.
        let code = unsafe {
            sys::TEE_InvokeTACommand(
                self.0,
                sys::TEE_TIMEOUT_INFINITE,
                command,
                types << 4 | sys::TEE_PARAM_TYPE_VALUE_INOUT,
                params.as_mut_ptr(),
                &mut origin,
            )
        };
        let [first, ..] = params;
        // SAFETY: it is a value.
        let sys::Value { a, b } = unsafe { first.value };
        // The origin is that of the session's last call if the core could not enter the TA.
        let has_answered = origin == sys::TEE_ORIGIN_TRUSTED_APP
            && Fault::from_number(b).is_some_and(|fault| fault.gp_code() == code);
        *header = [a, b];
        match code {
            sys::TEE_SUCCESS => Ok(true),
            _ if has_answered => Ok(false),
            sys::TEE_ERROR_OUT_OF_MEMORY => Err(Fault::NoMemory),
            _ => Err(Fault::Unreachable),
        }
    }
}

impl Link for TaSession {
    fn invoke(&self, command: u32, header: &mut [u32; 2], payload: Payload) -> Result<bool> {
        match payload {
            Payload::Message(message, input) => {
                let mut pages = Pages::map(message.len() + input.len())?;
                let (first, second) = pages.bytes().cut_mut(message.len())?;
                first.set(message)?;
                second.set(input)?;
                let mut types = sys::TEE_PARAM_TYPE_MEMREF_INOUT;
                if !input.is_empty() {
                    types |= sys::TEE_PARAM_TYPE_MEMREF_INPUT << 4;
                }
                let params = [memref(&raw mut *first), memref(&raw mut *second)];
                // SAFETY: the pages outlive the call.
                let outcome = unsafe { self.call(command, header, types, params) };
                message.set(first)?;
                outcome
            }
            Payload::Id(id) => {
                let input = sys::TEE_PARAM_TYPE_VALUE_INPUT;
                let params = wire::id_to_values(id).map(value);
                // SAFETY: both are values.
                unsafe { self.call(command, header, input | input << 4, params) }
            }
        }
    }
}

impl Drop for TaSession {
    fn drop(&mut self) {
        // SAFETY: the session is open, and is not used again.
        unsafe { sys::TEE_CloseTASession(self.0) }
    }
}

impl Pages {
    fn map(len: usize) -> Result<Pages> {
        // SAFETY: it takes no pointers.
        let start = unsafe { tee_map_zi(len, sys::TEE_MEMORY_ACCESS_ANY_OWNER) };
        Ok(Pages(
            NonNull::new(start.cast()).ok_or(Fault::NoMemory)?,
            len,
        ))
    }

    fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: that many are mapped, and no other TA has them between calls.
        unsafe { slice::from_raw_parts_mut(self.0.as_ptr(), self.1) }
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        self.bytes().zeroize();
        // SAFETY: they are mapped, and are not used again.
        unsafe { tee_unmap(self.0.as_ptr().cast(), self.1) };
    }
}

fn value([a, b]: [u32; 2]) -> sys::TEE_Param {
    // So that the rest of the union is initialised too.
    let mut param = memref(&[]);
    param.value = sys::Value { a, b };
    param
}
