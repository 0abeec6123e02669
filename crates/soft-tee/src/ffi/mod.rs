//! The GlobalPlatform TEE Client API.
//!
//! # Safety
//!
//! Every pointer is null, or valid as that specification requires. A context does not move while
//! it is initialised, as with libteec.

mod operation;
mod process;

use std::collections::BTreeMap;
use std::ffi::{c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;
use std::sync::{Arc, Mutex};

use optee_teec_sys::{
    TEEC_Context, TEEC_ERROR_ACCESS_DENIED, TEEC_ERROR_BAD_PARAMETERS, TEEC_ERROR_GENERIC,
    TEEC_ERROR_ITEM_NOT_FOUND, TEEC_ERROR_NOT_SUPPORTED, TEEC_ERROR_OUT_OF_MEMORY,
    TEEC_ERROR_TARGET_DEAD, TEEC_LOGIN_GROUP, TEEC_LOGIN_PUBLIC, TEEC_LOGIN_USER, TEEC_MEM_INPUT,
    TEEC_MEM_OUTPUT, TEEC_ORIGIN_API, TEEC_ORIGIN_COMMS, TEEC_ORIGIN_TEE, TEEC_ORIGIN_TRUSTED_APP,
    TEEC_Operation, TEEC_Result, TEEC_SUCCESS, TEEC_Session, TEEC_SharedMemory, TEEC_UUID,
};
use teasel_descriptor::Ta;

use crate::tee::lock;
use crate::{Failure, Login, Session, SoftTee};

/// Where libteec keeps a descriptor, this library has none.
const NO_DESCRIPTOR: i32 = -1;

/// The TEE of each context, by its address: `TEEC_Context` has no room for a pointer.
static CONTEXTS: Mutex<BTreeMap<usize, Arc<SoftTee>>> = Mutex::new(BTreeMap::new());

/// Addresses of the buffers that `TEEC_AllocateSharedMemory` made, by their descriptor's address.
static ALLOCATIONS: Mutex<BTreeMap<usize, usize>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Copy)]
struct Error {
    code: TEEC_Result,
    origin: u32,
}

const BAD_PARAMETERS: Error = Error::new(TEEC_ERROR_BAD_PARAMETERS, TEEC_ORIGIN_API);

impl Error {
    const fn new(code: TEEC_Result, origin: u32) -> Error {
        Error { code, origin }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Error {
        match failure {
            Failure::Refused(fault) => Error::new(fault.gp_code(), TEEC_ORIGIN_TRUSTED_APP),
            Failure::TargetDead => Error::new(TEEC_ERROR_TARGET_DEAD, TEEC_ORIGIN_TEE),
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn TEEC_InitializeContext(
    _name: *const c_char,
    context: *mut TEEC_Context,
) -> TEEC_Result {
    guarded(None, || {
        if context.is_null() {
            return Err(BAD_PARAMETERS);
        }
        let directory = process::store_directory()
            .ok_or(Error::new(TEEC_ERROR_ITEM_NOT_FOUND, TEEC_ORIGIN_API))?;
        let firmware = process::firmware().ok_or(BAD_PARAMETERS)?;
        let tee = SoftTee::in_directory(directory).imitating(firmware);
        // SAFETY: the context is writable.
        unsafe { (*context).imp.fd = NO_DESCRIPTOR };
        lock(&CONTEXTS).insert(context.addr(), Arc::new(tee));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn TEEC_FinalizeContext(context: *mut TEEC_Context) {
    guarded(None, || {
        forget(&CONTEXTS, context.addr());
        Ok(())
    });
}

#[unsafe(no_mangle)]
unsafe extern "C" fn TEEC_OpenSession(
    context: *mut TEEC_Context,
    session: *mut TEEC_Session,
    destination: *const TEEC_UUID,
    method: u32,
    data: *const c_void,
    operation: *mut TEEC_Operation,
    origin: *mut u32,
) -> TEEC_Result {
    // SAFETY: each is null or valid for this call, and a group login's data is a gid.
    let (destination, origin, gid) = unsafe {
        let gid = (method == TEEC_LOGIN_GROUP).then(|| data.cast::<u32>().as_ref());
        (destination.as_ref(), origin.as_mut(), gid.flatten())
    };
    guarded(origin, || {
        let tee = tee_of(context)?;
        let destination = destination.filter(|_| !session.is_null());
        let ta = installed_ta(destination.ok_or(BAD_PARAMETERS)?)?;
        let login = checked_login(method, gid)?;
        // SAFETY: the operation is null or valid, and so is the memory that it names.
        let opened = unsafe {
            operation::with_params(operation, |params| tee.open_session(ta, login, params))
        }??;
        // SAFETY: the session is writable. Its `imp` is ours, so `ctx` can hold any pointer.
        unsafe { (*session).imp.ctx = Box::into_raw(Box::new(opened)).cast() };
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn TEEC_CloseSession(session: *mut TEEC_Session) {
    guarded(None, || {
        // SAFETY: the session is null, or open and used by nobody else.
        if let Some(opened) = unsafe { opened(session) } {
            // SAFETY: `TEEC_OpenSession` made the box, and its only pointer is cleared here.
            unsafe {
                (*session).imp.ctx = ptr::null_mut();
                drop(Box::from_raw(opened.as_ptr()));
            }
        }
        Ok(())
    });
}

#[unsafe(no_mangle)]
unsafe extern "C" fn TEEC_InvokeCommand(
    session: *mut TEEC_Session,
    command: u32,
    operation: *mut TEEC_Operation,
    origin: *mut u32,
) -> TEEC_Result {
    // SAFETY: the origin is null or writable.
    guarded(unsafe { origin.as_mut() }, || {
        // SAFETY: the session is null, or stays open during the call.
        let session = unsafe { opened(session).ok_or(BAD_PARAMETERS)?.as_ref() };
        // SAFETY: the operation is null or valid, and so is the memory that it names.
        unsafe { operation::with_params(operation, |params| session.invoke(command, params)) }??;
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn TEEC_RegisterSharedMemory(
    context: *mut TEEC_Context,
    memory: *mut TEEC_SharedMemory,
) -> TEEC_Result {
    guarded(None, || {
        // SAFETY: the descriptor is null or valid, with its public fields set.
        unsafe {
            adopt(context, memory)?;
            if (*memory).buffer.is_null() {
                return Err(BAD_PARAMETERS);
            }
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn TEEC_AllocateSharedMemory(
    context: *mut TEEC_Context,
    memory: *mut TEEC_SharedMemory,
) -> TEEC_Result {
    guarded(None, || {
        // SAFETY: the descriptor is null or valid, with its size and flags set.
        let buffer = unsafe {
            adopt(context, memory)?;
            (*memory).buffer = libc::calloc((*memory).size.max(1), 1);
            (*memory).buffer
        };
        if buffer.is_null() {
            return Err(Error::new(TEEC_ERROR_OUT_OF_MEMORY, TEEC_ORIGIN_API));
        }
        lock(&ALLOCATIONS).insert(memory.addr(), buffer.addr());
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn TEEC_ReleaseSharedMemory(memory: *mut TEEC_SharedMemory) {
    guarded(None, || {
        let allocated = forget(&ALLOCATIONS, memory.addr());
        // SAFETY: only a valid descriptor is ever in the table, and its buffer came from `calloc`.
        unsafe {
            if allocated.is_some_and(|buffer| buffer == (*memory).buffer.addr()) {
                libc::free((*memory).buffer);
                (*memory).buffer = ptr::null_mut();
                (*memory).size = 0;
            }
        }
        Ok(())
    });
}

/// Cancellation is only a hint, and Teasel's TAs never take it.
#[unsafe(no_mangle)]
extern "C" fn TEEC_RequestCancellation(_operation: *mut TEEC_Operation) {}

/// Runs the body of an entry point, and keeps any panic from crossing into C.
fn guarded(origin: Option<&mut u32>, body: impl FnOnce() -> Result<(), Error>) -> TEEC_Result {
    let outcome = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => Error::new(TEEC_SUCCESS, TEEC_ORIGIN_TRUSTED_APP),
        Ok(Err(error)) => error,
        Err(_panic) => Error::new(TEEC_ERROR_GENERIC, TEEC_ORIGIN_API),
    };
    if let Some(origin) = origin {
        *origin = outcome.origin;
    }
    outcome.code
}

/// Removes an entry. An empty table gives up its memory, which unloading the library would leak.
fn forget<T>(table: &Mutex<BTreeMap<usize, T>>, address: usize) -> Option<T> {
    let mut table = lock(table);
    let entry = table.remove(&address);
    if table.is_empty() {
        *table = BTreeMap::new();
    }
    entry
}

fn tee_of(context: *mut TEEC_Context) -> Result<Arc<SoftTee>, Error> {
    let tee = lock(&CONTEXTS).get(&context.addr()).cloned();
    tee.ok_or(BAD_PARAMETERS)
}

fn installed_ta(uuid: &TEEC_UUID) -> Result<Ta, Error> {
    let bits = u128::from(uuid.timeLow) << 96
        | u128::from(uuid.timeMid) << 80
        | u128::from(uuid.timeHiAndVersion) << 64
        | u128::from(u64::from_be_bytes(uuid.clockSeqAndNode));
    let ta = Ta::ALL.iter().find(|ta| ta.uuid_bits() == bits);
    ta.copied()
        .ok_or(Error::new(TEEC_ERROR_ITEM_NOT_FOUND, TEEC_ORIGIN_TEE))
}

fn checked_login(method: u32, gid: Option<&u32>) -> Result<Login, Error> {
    match (method, gid) {
        (TEEC_LOGIN_PUBLIC, _) => Ok(Login::Public),
        (TEEC_LOGIN_USER, _) => Ok(Login::User(process::effective_uid())),
        (TEEC_LOGIN_GROUP, Some(&gid)) if process::is_in_group(gid) => Ok(Login::Group(gid)),
        // What libteec makes of the driver's EPERM.
        (TEEC_LOGIN_GROUP, Some(_)) => Err(Error::new(TEEC_ERROR_ACCESS_DENIED, TEEC_ORIGIN_COMMS)),
        (TEEC_LOGIN_GROUP, None) => Err(BAD_PARAMETERS),
        _ => Err(Error::new(TEEC_ERROR_NOT_SUPPORTED, TEEC_ORIGIN_API)),
    }
}

/// # Safety
///
/// `session` is null, or `TEEC_OpenSession` has filled it.
unsafe fn opened(session: *mut TEEC_Session) -> Option<ptr::NonNull<Session>> {
    if session.is_null() {
        return None;
    }
    // SAFETY: as the caller promises.
    ptr::NonNull::new(unsafe { (*session).imp.ctx }.cast())
}

/// Checks and marks a shared memory descriptor.
///
/// # Safety
///
/// `memory` is null, or writable with its flags set.
unsafe fn adopt(context: *mut TEEC_Context, memory: *mut TEEC_SharedMemory) -> Result<(), Error> {
    tee_of(context)?;
    // SAFETY: as the caller promises. No reference is made, as libteec 1's struct is shorter.
    unsafe {
        if memory.is_null() || !(1..=TEEC_MEM_INPUT | TEEC_MEM_OUTPUT).contains(&(*memory).flags) {
            return Err(BAD_PARAMETERS);
        }
        (*memory).imp.id = NO_DESCRIPTOR;
    }
    Ok(())
}
