use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use optee_teec_sys as sys;

use super::{Library, Opaque};
use crate::os::fork;
use crate::{Error, Result};

/// A `TEEC_Context`, finalised when dropped. It outlives `fork`; its sessions and memory do not.
pub(crate) struct Context {
    pub library: Library,
    pub(super) raw: Opaque<sys::TEEC_Context>,
    abandoned: AtomicBool,
}

impl Context {
    pub fn open(library: Library) -> Result<Context> {
        let raw = Opaque::<sys::TEEC_Context>::zeroed();
        // SAFETY: a null name asks for the default TEE, and the structure is writable.
        let code = unsafe { (library.initialize)(ptr::null(), raw.as_ptr()) };
        Error::check("TEEC_InitializeContext", code, sys::TEEC_ORIGIN_API)?;
        Ok(Context {
            library,
            raw,
            abandoned: AtomicBool::new(false),
        })
    }

    /// The address by which the library knows the context.
    pub fn address(&self) -> usize {
        self.raw.as_ptr().addr()
    }

    /// The structure as the library filled it in.
    pub fn as_bytes(&mut self) -> &[u8] {
        self.raw.as_bytes()
    }

    /// Keeps the library from being asked to finalise the context.
    pub fn abandon(&self) {
        self.abandoned.store(true, Relaxed);
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        if !*self.abandoned.get_mut() {
            let _guard = fork::block();
            // SAFETY: sessions and memory keep the context alive, so none is left.
            unsafe { (self.library.finalize)(self.raw.as_ptr()) };
        }
    }
}
