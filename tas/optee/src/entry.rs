//! The GlobalPlatform entry points, and their parameters.

use alloc::boxed::Box;
use core::alloc::Layout;
use core::cell::UnsafeCell;
use core::ffi::c_void;
use core::sync::atomic::AtomicU8;

use teasel_descriptor::Fault;
use teasel_ta_logic::{Entry, Flow, Identity, Param, Result, SessionId};

use crate::{outcome, sys};

type RawParams = [sys::TEE_Param; 4];

static INSTANCE: Slot = Slot(UnsafeCell::new(None));

struct Slot(UnsafeCell<Option<Box<dyn Entry>>>);

// SAFETY: OP-TEE runs one entry point of an instance at a time, and a TA has no other threads.
unsafe impl Sync for Slot {}

/// Makes `logic` the target of the other entry points.
///
/// # Safety
///
/// Only `TA_CreateEntryPoint` may call this.
pub unsafe fn create<L: Entry + 'static>(logic: L) -> sys::TEE_Result {
    const { assert!(size_of::<L>() > 0) };
    // `Box::new` would panic if the heap were short.
    // SAFETY: the layout is not empty.
    let place = unsafe { alloc::alloc::alloc(Layout::new::<L>()) }.cast::<L>();
    if place.is_null() {
        return sys::TEE_ERROR_OUT_OF_MEMORY;
    }
    // SAFETY: the block is new and has the layout that `Box` expects, and no other entry point is
    // running.
    unsafe {
        place.write(logic);
        *INSTANCE.0.get() = Some(Box::from_raw(place));
    }
    sys::TEE_SUCCESS
}

#[unsafe(export_name = "TA_DestroyEntryPoint")]
unsafe extern "C" fn destroy() {
    // SAFETY: no other entry point is running.
    unsafe { *INSTANCE.0.get() = None };
}

#[unsafe(export_name = "TA_OpenSessionEntryPoint")]
unsafe extern "C" fn open_session(
    types: u32,
    raw: &RawParams,
    context: &mut *mut c_void,
) -> sys::TEE_Result {
    let open = |logic: &mut dyn Entry| {
        // SAFETY: libutee passes parameters of these types, mapped until this returns.
        let params = unsafe { params(types, raw) }?;
        let session = logic.open_session(client()?, &params)?;
        *context = core::ptr::without_provenance_mut(session as usize);
        Ok(())
    };
    // SAFETY: this is an entry point.
    unsafe { enter(open) }
}

#[unsafe(export_name = "TA_CloseSessionEntryPoint")]
unsafe extern "C" fn close_session(context: *mut c_void) {
    let close = |logic: &mut dyn Entry| {
        logic.close_session(context.addr() as SessionId);
        Ok(())
    };
    // SAFETY: this is an entry point.
    unsafe { enter(close) };
}

#[unsafe(export_name = "TA_InvokeCommandEntryPoint")]
unsafe extern "C" fn invoke(
    context: *mut c_void,
    command: u32,
    types: u32,
    raw: &mut RawParams,
) -> sys::TEE_Result {
    #[cfg(feature = "crash-command")]
    if command == 0xdead {
        panic!("the crash command");
    }
    let invoke = |logic: &mut dyn Entry| {
        // SAFETY: libutee passes parameters of these types, mapped until this returns.
        let mut params = unsafe { params(types, raw) }?;
        let outcome = logic.invoke(context.addr() as SessionId, command, &mut params);
        if let Param::Value(_, [a, b]) = params[0] {
            raw[0].value = sys::Value { a, b };
        }
        outcome
    };
    // SAFETY: this is an entry point.
    unsafe { enter(invoke) }
}

/// # Safety
///
/// Only an entry point may call this, so that there is one reference to the instance at a time.
unsafe fn enter(call: impl FnOnce(&mut dyn Entry) -> Result<()>) -> sys::TEE_Result {
    // SAFETY: as the caller promises.
    let Some(logic) = (unsafe { &mut *INSTANCE.0.get() }) else {
        return sys::TEE_ERROR_BAD_STATE;
    };
    call(logic.as_mut()).map_or_else(Fault::gp_code, |()| sys::TEE_SUCCESS)
}

/// # Safety
///
/// `types` describes `raw`, whose memory references stay mapped for `'a`.
unsafe fn params<'a>(types: u32, raw: &RawParams) -> Result<[Param<'a>; 4]> {
    let mut params = [Param::None; 4];
    for (at, (param, raw)) in params.iter_mut().zip(raw).enumerate() {
        // The low bits of a type give its direction, and the next says that it is memory.
        let kind = types >> (4 * at) & 0xf;
        let flow = match kind {
            0 => continue,
            1 | 5 => Flow::In,
            2 | 6 => Flow::Out,
            3 | 7 => Flow::InOut,
            _ => return Err(Fault::Malformed),
        };
        *param = if kind < 4 {
            // SAFETY: the type says that it is a value.
            let value = unsafe { raw.value };
            Param::Value(flow, [value.a, value.b])
        } else {
            // SAFETY: the type says that it is a memory reference.
            let sys::Memref { buffer, size } = unsafe { raw.memref };
            Param::Memref(
                flow,
                match size {
                    0 => &[],
                    _ if buffer.is_null() => return Err(Fault::Malformed),
                    // SAFETY: the core has mapped these bytes, and atomics may change under a reference.
                    _ => unsafe { core::slice::from_raw_parts(buffer.cast::<AtomicU8>(), size) },
                },
            )
        };
    }
    Ok(params)
}

fn client() -> Result<Identity> {
    let mut identity = sys::TEE_Identity {
        login: 0,
        uuid: crate::header::uuid(0),
    };
    let name = c"gpd.client.identity";
    // SAFETY: the name is terminated, and the identity is writable.
    let code = unsafe {
        sys::TEE_GetPropertyAsIdentity(
            sys::TEE_PROPSET_CURRENT_CLIENT,
            name.as_ptr(),
            &mut identity,
        )
    };
    outcome(code, Fault::Internal)?;
    let sys::TEE_UUID {
        timeLow,
        timeMid,
        timeHiAndVersion,
        clockSeqAndNode,
    } = identity.uuid;
    let bits = u128::from(timeLow) << 96
        | u128::from(timeMid) << 80
        | u128::from(timeHiAndVersion) << 64
        | u128::from(u64::from_be_bytes(clockSeqAndNode));
    Ok(Identity {
        login: identity.login,
        uuid: bits.to_be_bytes(),
    })
}
