//! What the firmware tells of the device. `firmware/guard/state.c` is the other side.

use core::ffi::c_ulong;
use core::ptr::null_mut;

use teasel_descriptor::{DeviceState, Fault};
use teasel_ta_logic::Result;
use zeroize::Zeroizing;

use crate::{address, outcome, pseudo_ta, sys};

const PROPERTY: &[u8] = b"teasel.device\0";
const CLOSED: u32 = 1 << 0;
const SECURE_RAM: u32 = 1 << 1;
const ANCHORED: u32 = 1 << 2;
const DEVELOPMENT: u32 = 1 << 3;
const GUARDED: u32 = 1 << 4;
const WORKERS: u32 = 1 << 8;

const LABEL: &[u8] = b"teasel";
/// What OP-TEE derives for the keys TA and that label from a device key of zeroes: the start of
/// HMAC-SHA256 over the number 3, the TA's UUID, both little-endian, and the label.
const DERIVED_FROM_ZEROES: u128 = 0x037c08a3_87cc052d_e76f372b_2ad69216;

pub fn state() -> Result<DeviceState> {
    let Some(bits) = property()? else {
        return Ok(DeviceState::default());
    };
    let has = |bit: u32| bits & bit != 0;
    Ok(DeviceState {
        closed: Some(has(CLOSED)),
        secure_ram: Some(has(SECURE_RAM)),
        rollback_protected: Some(has(ANCHORED)),
        development: Some(has(DEVELOPMENT)),
        guarded: has(GUARDED),
    })
}

pub fn allows_workers() -> bool {
    property().is_ok_and(|bits| bits.is_some_and(|bits| bits & WORKERS != 0))
}

pub fn has_public_key() -> Result<bool> {
    let mut key = Zeroizing::new([0; 16]);
    match pseudo_ta::derive_unique_key(LABEL, &mut *key) {
        Ok(()) => Ok(*key == DERIVED_FROM_ZEROES.to_be_bytes()),
        Err(Fault::Unsupported) => Ok(false),
        Err(fault) => Err(fault),
    }
}

/// `None` on firmware that is not Teasel's. libutee would panic if the core's heap were full.
fn property() -> Result<Option<u32>> {
    let set = sys::TEE_PROPSET_CURRENT_TA as c_ulong;
    let (mut index, mut bits, mut len, mut kind) = (0, 0u32, 4, 0);
    let name_len = PROPERTY.len() as c_ulong;
    // SAFETY: the name is readable for its length, and the index is writable.
    let code = unsafe {
        sys::_utee_get_property_name_to_index(set, address(PROPERTY), name_len, &mut index)
    };
    if code == sys::TEE_ERROR_ITEM_NOT_FOUND {
        return Ok(None);
    }
    outcome(code, Fault::Internal)?;
    let (index, value) = (index.into(), (&raw mut bits).cast());
    // SAFETY: no name is asked for, the value is writable for `len` bytes, and so are the numbers.
    let code = unsafe {
        sys::_utee_get_property(
            set,
            index,
            null_mut(),
            null_mut(),
            value,
            &mut len,
            &mut kind,
        )
    };
    outcome(code, Fault::Internal).map(|()| Some(bits))
}
