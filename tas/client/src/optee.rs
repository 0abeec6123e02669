//! Sessions with Teasel's TAs, through the Internal Core API.

use core::ffi::c_void;
use core::ptr::{self, NonNull};
use core::slice;

use optee_utee_sys as sys;
use teasel_descriptor::wire::ENTROPY_LEN;
use teasel_descriptor::{Fault, Ta};
use zeroize::Zeroize;

use crate::{Bulk, Error, Result, Transport};

// From libutee's tee_internal_api_extensions.h.
unsafe extern "C" {
    fn tee_map_zi(len: usize, flags: u32) -> *mut c_void;
    fn tee_unmap(pages: *mut c_void, len: usize) -> sys::TEE_Result;
}

/// The [`Transport`] of a TA on OP-TEE. All that it passes stays in secure memory, and is wiped.
///
/// If one of Teasel's TAs dies, one call fails, and the next loads that TA again.
#[derive(Default)]
pub struct OpTee {
    keys: Option<Session>,
    vault: Option<Session>,
}

struct Session(sys::TEE_TASessionHandle);

/// Memory that another TA may be lent. libutee would map some itself, but frees it unwiped.
struct Pages(NonNull<u8>, usize);

impl Transport for OpTee {
    fn invoke(
        &mut self,
        ta: Ta,
        command: u32,
        header: &mut [u32; 2],
        message: &mut [u8],
        bulk: Bulk,
    ) -> Result<bool> {
        let slot = match ta {
            Ta::Keys => &mut self.keys,
            Ta::Vault => &mut self.vault,
            _ => return Err(Fault::Unsupported.into()),
        };
        let session = match slot.take() {
            Some(session) => session,
            None => Session::open(ta)?,
        };
        // A session that gave no answer is closed.
        let is_done = session.invoke(command, header, message, bulk)?;
        *slot = Some(session);
        Ok(is_done)
    }
}

impl Session {
    fn open(ta: Ta) -> Result<Session> {
        const TYPES: u32 = sys::TEE_PARAM_TYPE_VALUE_INPUT | sys::TEE_PARAM_TYPE_MEMREF_INPUT << 4;
        let bits = ta.uuid_bits();
        let uuid = sys::TEE_UUID {
            timeLow: (bits >> 96) as u32,
            timeMid: (bits >> 80) as u16,
            timeHiAndVersion: (bits >> 64) as u16,
            clockSeqAndNode: (bits as u64).to_be_bytes(),
        };
        let (mut entropy, mut handle) = ([0; ENTROPY_LEN], ptr::null_mut());
        // SAFETY: the buffer is writable for its length.
        unsafe { sys::TEE_GenerateRandom(entropy.as_mut_ptr().cast(), entropy.len()) };
        let mut params = [
            value([0; 2]),
            memref(&mut entropy),
            value([0; 2]),
            value([0; 2]),
        ];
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
            sys::TEE_SUCCESS => Ok(Session(handle)),
            code => Err(Error::Tee(code)),
        }
    }

    fn invoke(
        &self,
        command: u32,
        header: &mut [u32; 2],
        message: &mut [u8],
        bulk: Bulk,
    ) -> Result<bool> {
        let (at, kind, content): (usize, u32, &[u8]) = match &bulk {
            Bulk::None => (2, sys::TEE_PARAM_TYPE_NONE, &[]),
            Bulk::In(data) => (2, sys::TEE_PARAM_TYPE_MEMREF_INPUT, data),
            Bulk::InPlace(data) => (2, sys::TEE_PARAM_TYPE_MEMREF_INOUT, data),
            Bulk::Out(data) => (3, sys::TEE_PARAM_TYPE_MEMREF_OUTPUT, data),
        };
        let mut pages = Pages::map(message.len() + content.len())?;
        let (lent_message, lent_bulk) = pages.bytes().split_at_mut(message.len());
        lent_message.copy_from_slice(message);
        lent_bulk.copy_from_slice(content);

        let mut types = sys::TEE_PARAM_TYPE_VALUE_INOUT | sys::TEE_PARAM_TYPE_MEMREF_INOUT << 4;
        let mut params = [
            value(*header),
            memref(lent_message),
            value([0; 2]),
            value([0; 2]),
        ];
        if !lent_bulk.is_empty() {
            types |= kind << (4 * at);
            params[at] = memref(lent_bulk);
        }
        let mut origin = 0;
        // SAFETY: the session is open, the types describe the parameters, and the pages outlive
        // the call.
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
        // SAFETY: it is a value.
        let sys::Value { a, b } = unsafe { params[0].value };
        // The origin is that of the session's last call if the core could not enter the TA.
        let is_refusal = origin == sys::TEE_ORIGIN_TRUSTED_APP
            && Fault::from_number(b).is_some_and(|fault| fault.gp_code() == code);
        if code != sys::TEE_SUCCESS && !is_refusal {
            return Err(Error::Tee(code));
        }
        *header = [a, b];
        message.copy_from_slice(lent_message);
        if let Bulk::InPlace(data) | Bulk::Out(data) = bulk {
            data.copy_from_slice(lent_bulk);
        }
        Ok(!is_refusal)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // SAFETY: the session is open, and is not used again.
        unsafe { sys::TEE_CloseTASession(self.0) }
    }
}

impl Pages {
    fn map(len: usize) -> Result<Pages> {
        // SAFETY: it takes no pointers.
        let start = unsafe { tee_map_zi(len, sys::TEE_MEMORY_ACCESS_ANY_OWNER) };
        let start = NonNull::new(start.cast()).ok_or(Fault::NoMemory)?;
        Ok(Pages(start, len))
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

fn memref(bytes: &mut [u8]) -> sys::TEE_Param {
    let (buffer, size) = (bytes.as_mut_ptr().cast(), bytes.len());
    sys::TEE_Param {
        memref: sys::Memref { buffer, size },
    }
}

fn value([a, b]: [u32; 2]) -> sys::TEE_Param {
    // So that the rest of the union is initialised too.
    let mut param = memref(&mut []);
    param.value = sys::Value { a, b };
    param
}
