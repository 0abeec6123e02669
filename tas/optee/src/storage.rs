//! Persistent objects.

use core::ffi::c_ulong;

use teasel_descriptor::Fault;
use teasel_ta_logic::Result;
use teasel_ta_logic::platform::StorageObject;

use crate::object::require_core_heap;
use crate::{address, pseudo_ta, sys};

const STORAGE: c_ulong = sys::TEE_STORAGE_PRIVATE as c_ulong;
/// OP-TEE deletes its directory of all objects if it runs out of memory while opening it.
const CORE_HEAP_NEEDED_KIB: usize = 12;
/// The plugin that Teasel's tee-supplicant has built in: see firmware/supplicant/store.c.
const STORE_PLUGIN: u128 = 0x7ea5e100_5107_4e00_8000_000000000001;

pub struct OpenObject {
    handle: c_ulong,
    size: usize,
}

pub fn open(id: &[u8]) -> Result<Option<OpenObject>> {
    require_core_heap(CORE_HEAP_NEEDED_KIB)?;
    let flags = sys::TEE_DATA_FLAG_ACCESS_READ | sys::TEE_DATA_FLAG_SHARE_READ;
    let mut handle = 0;
    // SAFETY: the identifier is readable for its length, and the handle is writable.
    match unsafe {
        sys::_utee_storage_obj_open(STORAGE, address(id), id.len(), flags.into(), &mut handle)
    } {
        sys::TEE_ERROR_ITEM_NOT_FOUND => return Ok(None),
        code => outcome(code, Fault::StoreUnavailable)?,
    }
    let mut object = OpenObject {
        handle: handle.into(),
        size: 0,
    };
    // SAFETY: the structure holds only integers.
    let mut info: sys::TEE_ObjectInfo = unsafe { core::mem::zeroed() };
    // SAFETY: the handle is open, and the structure is writable.
    let code = unsafe {
        sys::TEE_GetObjectInfo1(
            core::ptr::without_provenance_mut(handle as usize),
            &mut info,
        )
    };
    outcome(code, Fault::StoreUnavailable)?;
    object.size = info.dataSize;
    Ok(Some(object))
}

pub fn write(id: &[u8], content: &[u8]) -> Result<()> {
    require_core_heap(CORE_HEAP_NEEDED_KIB)?;
    let flags = sys::TEE_DATA_FLAG_ACCESS_WRITE_META | sys::TEE_DATA_FLAG_OVERWRITE;
    let mut handle = 0;
    // SAFETY: identifier and content are readable for their lengths, and the handle is writable.
    let code = unsafe {
        sys::_utee_storage_obj_create(
            STORAGE,
            address(id),
            id.len(),
            flags.into(),
            0,
            address(content),
            content.len(),
            &mut handle,
        )
    };
    // A write reads no object. OP-TEE says this after any failed read of its index.
    if code == sys::TEE_ERROR_CORRUPT_OBJECT {
        return Err(Fault::StoreUnavailable);
    }
    // Other supplicants report a full or read-only disk as a generic error.
    outcome(code, Fault::StoreFull)?;
    drop(OpenObject {
        handle: handle.into(),
        size: content.len(),
    });
    Ok(())
}

pub fn generation() -> Result<Option<u32>> {
    match pseudo_ta::ask_plugin(STORE_PLUGIN)? {
        // Another supplicant has no such plugin, or none at all.
        (sys::TEE_ERROR_ITEM_NOT_FOUND | sys::TEE_ERROR_NOT_SUPPORTED, _) => Ok(None),
        (code, generation) => outcome(code, Fault::StoreUnavailable).map(|()| Some(generation)),
    }
}

impl StorageObject for OpenObject {
    fn size(&self) -> usize {
        self.size
    }

    fn read(self, content: &mut [u8]) -> Result<()> {
        let (wanted, mut count) = (content.len(), 0);
        // SAFETY: the content is writable for its length, and so is the count.
        let code = unsafe {
            sys::_utee_storage_obj_read(self.handle, address(&raw mut *content), wanted, &mut count)
        };
        outcome(code, Fault::StoreUnavailable)?;
        if count == wanted as u64 {
            Ok(())
        } else {
            Err(Fault::StoreDamaged)
        }
    }
}

impl Drop for OpenObject {
    fn drop(&mut self) {
        // SAFETY: the core checks the handle, which it has closed itself if the object was corrupt.
        unsafe { sys::_utee_cryp_obj_close(self.handle) };
    }
}

fn outcome(code: sys::TEE_Result, otherwise: Fault) -> Result<()> {
    match code {
        sys::TEE_ERROR_SECURITY | sys::TEE_ERROR_MAC_INVALID => Err(Fault::StoreDamaged),
        sys::TEE_ERROR_COMMUNICATION | sys::TEE_ERROR_ITEM_NOT_FOUND => {
            Err(Fault::StoreUnavailable)
        }
        _ => crate::outcome(code, Fault::of_storage(code).unwrap_or(otherwise)),
    }
}
