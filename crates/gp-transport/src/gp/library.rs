use std::ffi::{OsStr, c_char, c_void};
use std::path::Path;

use optee_teec_sys::{
    TEEC_Context, TEEC_Operation, TEEC_Result, TEEC_Session, TEEC_SharedMemory, TEEC_UUID,
};

use crate::{Error, ErrorKind, Result};

const SONAMES: [&str; 2] = ["libteec.so.2", "libteec.so.1"];

pub(super) type MemoryFn =
    unsafe extern "C" fn(*mut TEEC_Context, *mut TEEC_SharedMemory) -> TEEC_Result;

/// The entry points of a GlobalPlatform client library, which stays loaded for good.
#[derive(Clone)]
pub(crate) struct Library {
    pub name: String,
    pub(super) initialize: unsafe extern "C" fn(*const c_char, *mut TEEC_Context) -> TEEC_Result,
    pub(super) finalize: unsafe extern "C" fn(*mut TEEC_Context),
    pub(super) open_session: unsafe extern "C" fn(
        *mut TEEC_Context,
        *mut TEEC_Session,
        *const TEEC_UUID,
        u32,
        *const c_void,
        *mut TEEC_Operation,
        *mut u32,
    ) -> TEEC_Result,
    pub(super) close_session: unsafe extern "C" fn(*mut TEEC_Session),
    pub(super) invoke:
        unsafe extern "C" fn(*mut TEEC_Session, u32, *mut TEEC_Operation, *mut u32) -> TEEC_Result,
    pub(super) register: MemoryFn,
    pub(super) allocate: MemoryFn,
    pub(super) release: unsafe extern "C" fn(*mut TEEC_SharedMemory),
}

impl Library {
    pub fn load(configured: Option<&Path>) -> Result<Library> {
        let loaded = match configured {
            Some(path) => Self::open(path.as_os_str()),
            None => Self::open(SONAMES[0].as_ref()).or_else(|newer| {
                Self::open(SONAMES[1].as_ref()).map_err(|older| format!("{newer}; {older}"))
            }),
        };
        loaded.map_err(|cause| {
            let message = format!(
                "cannot load the TEE client library: {cause}; \
                 install libteec (optee-client), or name one with the LIBRARY setting"
            );
            Error::new(ErrorKind::NoLibrary, message)
        })
    }

    fn open(name: &OsStr) -> std::result::Result<Library, String> {
        // SAFETY: the library is the system's or one that the program's owner named, and is trusted
        // to implement the Client API, whose signatures the fields have. It is never unloaded.
        let resolve = || unsafe {
            let library = libloading::Library::new(name)?;
            let functions = Library {
                name: name.to_string_lossy().into_owned(),
                initialize: *library.get("TEEC_InitializeContext")?,
                finalize: *library.get("TEEC_FinalizeContext")?,
                open_session: *library.get("TEEC_OpenSession")?,
                close_session: *library.get("TEEC_CloseSession")?,
                invoke: *library.get("TEEC_InvokeCommand")?,
                register: *library.get("TEEC_RegisterSharedMemory")?,
                allocate: *library.get("TEEC_AllocateSharedMemory")?,
                release: *library.get("TEEC_ReleaseSharedMemory")?,
            };
            std::mem::forget(library);
            Ok(functions)
        };
        resolve().map_err(|error: libloading::Error| {
            std::error::Error::source(&error).map_or_else(|| error.to_string(), |c| c.to_string())
        })
    }
}
