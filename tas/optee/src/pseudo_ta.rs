//! Services of the core that are reached as pseudo-TAs: entropy, this TA's key and its measurement.

use teasel_descriptor::Fault;
use teasel_ta_logic::{Result, zeroed};

use crate::{address, header, outcome, properties, sys};

const SYSTEM: u128 = 0x3a2f8978_5dc0_11e8_9c2d_fa7ae01bbebc;
const ADD_RNG_ENTROPY: u32 = 0;
const DERIVE_TA_UNIQUE_KEY: u32 = 1;
const SUPP_PLUGIN_INVOKE: u32 = 13;
/// Fortuna deals events of up to 32 bytes to its 32 pools in turn, and reseeds at the first read
/// after pool 0 has gained 64 bytes. Two rounds do that, wherever the turn stands.
const EVENTS_FOR_RESEED: usize = 2 * 32;
/// Fortuna then still waits this long after its last reseed, unless its clock is Linux's.
const RESEED_INTERVAL_MS: u32 = 100;
const CLOCK_FROM_LINUX: u32 = 100;

const ATTESTATION: u128 = 0x39800861_182a_4720_9b67_2bcd622bc0b5;
const HASH_TA_MEMORY: u32 = 2;
/// A SHA-256 digest, then its signature by an RSA key of up to 4096 bits.
const REPORT_LEN: usize = 32 + 512;

struct Session(sys::TEE_TASessionHandle);

pub fn add_entropy(seed: &[u8]) -> Result<()> {
    let system = Session::open(SYSTEM, Fault::NoEntropy)?;
    (0..EVENTS_FOR_RESEED)
        .try_for_each(|_| system.invoke(ADD_RNG_ENTROPY, seed, None, Fault::NoEntropy))
}

/// Derives `key`, of 16 to 32 bytes, from the device key, this TA's UUID and `label`.
pub fn derive_unique_key(label: &[u8], key: &mut [u8]) -> Result<()> {
    let system = Session::open(SYSTEM, Fault::NoEntropy)?;
    system.invoke(DERIVE_TA_UNIQUE_KEY, label, Some(key), Fault::NoEntropy)
}

pub fn await_reseed() {
    if properties::number(c"gpd.tee.systemTime.protectionLevel") != CLOCK_FROM_LINUX {
        // SAFETY: it takes any time. Cancellation is masked, so it cannot end early.
        unsafe { sys::TEE_Wait(RESEED_INTERVAL_MS + 1) };
    }
}

/// The digest of this TA's code and constants as they are in memory.
pub fn measure() -> Result<[u8; 32]> {
    let mut report = zeroed(REPORT_LEN)?;
    // The nonce matters only to the service's own signature, which is of no use here.
    Session::open(ATTESTATION, Fault::Unsupported)?.invoke(
        HASH_TA_MEMORY,
        &[0],
        Some(&mut report),
        Fault::Internal,
    )?;
    report.first_chunk().copied().ok_or(Fault::Internal)
}

/// Calls a plugin of tee-supplicant without data. Returns its code, and the length that it gave.
pub fn ask_plugin(uuid: u128) -> Result<(sys::TEE_Result, u32)> {
    const TYPES: u32 = sys::TEE_PARAM_TYPE_MEMREF_INPUT
        | sys::TEE_PARAM_TYPE_VALUE_INPUT << 4
        | sys::TEE_PARAM_TYPE_MEMREF_INOUT << 8
        | sys::TEE_PARAM_TYPE_VALUE_OUTPUT << 12;
    let (system, uuid) = (
        Session::open(SYSTEM, Fault::StoreUnavailable)?,
        header::uuid(uuid),
    );
    // SAFETY: zeroes are a value of zero, and a null reference.
    let mut params: [sys::TEE_Param; 4] = unsafe { core::mem::zeroed() };
    params[0] = memref(core::ptr::slice_from_raw_parts(
        (&raw const uuid).cast(),
        size_of_val(&uuid),
    ));
    // SAFETY: the types describe the parameters, of which the last is a value, and the UUID
    // outlives the call.
    unsafe {
        let code = sys::TEE_InvokeTACommand(
            system.0,
            sys::TEE_TIMEOUT_INFINITE,
            SUPP_PLUGIN_INVOKE,
            TYPES,
            params.as_mut_ptr(),
            &mut 0,
        );
        Ok((code, params[3].value.a))
    }
}

impl Session {
    fn open(uuid: u128, otherwise: Fault) -> Result<Self> {
        let (uuid, mut handle, mut origin) = (header::uuid(uuid), core::ptr::null_mut(), 0);
        let mut params = [memref(&[]); 4];
        // SAFETY: the types say that there are no parameters, and the outputs are writable.
        let code = unsafe {
            sys::TEE_OpenTASession(
                &uuid,
                sys::TEE_TIMEOUT_INFINITE,
                0,
                params.as_mut_ptr(),
                &mut handle,
                &mut origin,
            )
        };
        outcome(code, otherwise).map(|()| Session(handle))
    }

    fn invoke(
        &self,
        command: u32,
        input: &[u8],
        output: Option<&mut [u8]>,
        otherwise: Fault,
    ) -> Result<()> {
        let (mut params, mut types, mut origin) =
            ([memref(input); 4], sys::TEE_PARAM_TYPE_MEMREF_INPUT, 0);
        if let Some(output) = output {
            params[1] = memref(&raw mut *output);
            types |= sys::TEE_PARAM_TYPE_MEMREF_OUTPUT << 4;
        }
        // SAFETY: the types describe the parameters, whose buffers outlive the call.
        let code = unsafe {
            sys::TEE_InvokeTACommand(
                self.0,
                sys::TEE_TIMEOUT_INFINITE,
                command,
                types,
                params.as_mut_ptr(),
                &mut origin,
            )
        };
        outcome(code, otherwise)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // SAFETY: the session is open, and is not used again.
        unsafe { sys::TEE_CloseTASession(self.0) }
    }
}

pub fn memref(bytes: *const [u8]) -> sys::TEE_Param {
    sys::TEE_Param {
        memref: sys::Memref {
            buffer: address(bytes),
            size: bytes.len(),
        },
    }
}
