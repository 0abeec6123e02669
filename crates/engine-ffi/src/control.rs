//! The control commands: settings, counters and registered buffers.

use std::ffi::{CStr, c_int, c_long, c_uint, c_void};
use std::ptr;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use gp_transport::Registered;
use teasel_frontend::{counter, settings, tee};

use crate::api::*;
use crate::boundary::{Permanent, bytes_mut, text};
use crate::error::{Result, guard, invalid};
use crate::sys::*;
use crate::{configured, offer};

/// In the order of [`settings::ALL`].
const SETTING_COMMANDS: [c_int; settings::ALL.len()] = [
    TEASEL_CMD_TRANSFER,
    TEASEL_CMD_LIBRARY,
    TEASEL_CMD_LOCAL,
    TEASEL_CMD_LOCAL_BELOW,
    TEASEL_CMD_CALL_LOG,
];

const POINTER_COMMANDS: [(c_int, &CStr, &CStr); 3] = [
    (TEASEL_CMD_GET_COUNTER, c"GET_COUNTER", c"Reads a counter"),
    (
        TEASEL_CMD_REGISTER_BUFFER,
        c"REGISTER_BUFFER",
        c"Shares a buffer with the TEE",
    ),
    (
        TEASEL_CMD_UNREGISTER_BUFFER,
        c"UNREGISTER_BUFFER",
        c"Stops sharing a buffer",
    ),
];

/// The commands for [`configured::UNKNOWN_KEYS`] start here, above all of the header's.
const FIRST_UNKNOWN_KEY: c_int = 0x1_0000;

/// The number, name and help of each command that takes text.
fn text_commands() -> impl Iterator<Item = (c_int, &'static CStr, &'static CStr)> {
    let known = SETTING_COMMANDS.into_iter().zip(settings::ALL);
    let unknown = (FIRST_UNKNOWN_KEY..).zip(configured::UNKNOWN_KEYS.iter());
    known
        .map(|(number, it)| (number, it.name, it.help))
        .chain(unknown.map(|(number, key)| (number, &**key, c"A mistake in the configuration")))
}

/// The table from which OpenSSL lists the commands and finds them by name.
pub fn definitions() -> *const ENGINE_CMD_DEFN {
    static TABLE: LazyLock<Permanent<ENGINE_CMD_DEFN>> = LazyLock::new(|| {
        let define = |(number, name, help): (c_int, &CStr, &CStr), cmd_flags| ENGINE_CMD_DEFN {
            cmd_num: number as c_uint,
            cmd_name: name.as_ptr(),
            cmd_desc: help.as_ptr(),
            cmd_flags,
        };
        let end = ENGINE_CMD_DEFN {
            cmd_num: 0,
            cmd_name: ptr::null(),
            cmd_desc: ptr::null(),
            cmd_flags: 0,
        };
        let mut table: Vec<_> = text_commands()
            .map(|command| define(command, ENGINE_CMD_FLAG_STRING))
            .chain(POINTER_COMMANDS.map(|command| define(command, ENGINE_CMD_FLAG_INTERNAL)))
            .collect();
        table.sort_by_key(|command| command.cmd_num);
        table.push(end);
        Permanent::new(table.leak().as_mut_ptr())
    });
    TABLE.get()
}

pub unsafe extern "C" fn ctrl(
    engine: *mut ENGINE,
    command: c_int,
    number: c_long,
    pointer: *mut c_void,
    _: Option<unsafe extern "C" fn()>,
) -> c_int {
    // SAFETY: `pointer` is null, or what the header prescribes for the command.
    guard(0, || unsafe {
        match command {
            TEASEL_CMD_GET_COUNTER => {
                let request = pointer.cast::<Counter>().as_mut();
                let request = request.ok_or_else(|| invalid("the counter is null"))?;
                let name = text(request.name)?;
                request.value = counter(name)
                    .ok_or_else(|| invalid(format!("there is no counter {name:?}")))?;
            }
            TEASEL_CMD_REGISTER_BUFFER => {
                register(bytes_mut(pointer, number.try_into().unwrap_or(0))?)?;
            }
            TEASEL_CMD_UNREGISTER_BUFFER => unregister(pointer.addr())?,
            _ => {
                let found = text_commands().find(|(number, ..)| *number == command);
                let (_, name, _) =
                    found.ok_or_else(|| invalid(format!("unknown command {command}")))?;
                match (text(name.as_ptr())?, text(pointer.cast())?) {
                    (name, value) if configured::has(name, value) => {
                        settings::configure(name, value)
                    }
                    (name, value) => settings::set(name, value)?,
                }
                offer::catch_up(engine)?;
            }
        }
        Ok(1)
    })
}

/// Once the engine is gone, the program has no way to do it.
pub fn unregister_all_buffers() {
    let all = std::mem::take(&mut *buffers());
    drop(all);
}

/// The caller's registered buffers, by address. The lock is never held across a call to the TEE.
fn buffers() -> MutexGuard<'static, Vec<(usize, Registered)>> {
    static BUFFERS: Mutex<Vec<(usize, Registered)>> = Mutex::new(Vec::new());
    BUFFERS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn register(buffer: &'static mut [u8]) -> Result<()> {
    let address = buffer.as_ptr().addr();
    if buffers().iter().any(|(known, _)| *known == address) {
        return Err(invalid("the buffer is registered already"));
    }
    let registered = tee()?.register(buffer)?;
    buffers().push((address, registered));
    Ok(())
}

fn unregister(address: usize) -> Result<()> {
    let found = buffers()
        .extract_if(.., |(known, _)| *known == address)
        .next();
    found
        .map(drop)
        .ok_or_else(|| invalid("no registered buffer starts at that address"))
}
