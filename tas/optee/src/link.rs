//! Sessions with Teasel's other TAs.
//!
//! A message never passes through memory that Linux can see. The core, or in later releases
//! libutee, copies it from this TA's heap to pages of secure memory that it maps for the call.

use teasel_descriptor::wire::{self, ENTROPY_LEN};
use teasel_descriptor::{Fault, Ta};
use teasel_ta_logic::Result;
use teasel_ta_logic::platform::{Link, Payload};

use crate::pseudo_ta::memref;
use crate::{header, sys};

pub struct TaSession(sys::TEE_TASessionHandle);

impl TaSession {
    pub fn open(ta: Ta, entropy: &[u8; ENTROPY_LEN]) -> Result<Self> {
        const TYPES: u32 = sys::TEE_PARAM_TYPE_VALUE_INPUT | sys::TEE_PARAM_TYPE_MEMREF_INPUT << 4;
        let (uuid, mut handle) = (header::uuid(ta.uuid_bits()), core::ptr::null_mut());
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
}

impl Link for TaSession {
    fn invoke(&self, command: u32, header: &mut [u32; 2], payload: Payload) -> Result<bool> {
        let (first, none) = (value(*header), value([0; 2]));
        let (types, mut params) = match payload {
            Payload::Message(message) => (
                sys::TEE_PARAM_TYPE_MEMREF_INOUT << 4,
                [first, memref(&raw mut *message), none, none],
            ),
            Payload::Id(id) => {
                let [low, high] = wire::id_to_values(id).map(value);
                let input = sys::TEE_PARAM_TYPE_VALUE_INPUT;
                (input << 4 | input << 8, [first, low, high, none])
            }
        };
        let mut origin = 0;
        // SAFETY: the session is open, and the types describe the parameters, whose buffer outlives
        // the call.
        let code = unsafe {
            sys::TEE_InvokeTACommand(
                self.0,
                sys::TEE_TIMEOUT_INFINITE,
                command,
                types | sys::TEE_PARAM_TYPE_VALUE_INOUT,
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

impl Drop for TaSession {
    fn drop(&mut self) {
        // SAFETY: the session is open, and is not used again.
        unsafe { sys::TEE_CloseTASession(self.0) }
    }
}

fn value([a, b]: [u32; 2]) -> sys::TEE_Param {
    // So that the rest of the union is initialised too.
    let mut param = memref(&[]);
    param.value = sys::Value { a, b };
    param
}
