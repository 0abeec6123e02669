//! The control commands: settings, counters, registered buffers and certificates.

use std::ffi::c_int;

use gp_transport::{ForkSafeMutex, Registered};
use teasel_frontend::{Result, counter, invalid, settings, tee};

use crate::ffi::api::*;
use crate::ffi::{Command, Engine, TextCommand};
use crate::{configured, offer, store};

/// In the order of [`settings::ALL`].
const SETTING_COMMANDS: [c_int; settings::ALL.len()] = [
    TEASEL_CMD_TRANSFER,
    TEASEL_CMD_LIBRARY,
    TEASEL_CMD_LOCAL,
    TEASEL_CMD_LOCAL_BELOW,
    TEASEL_CMD_CALL_LOG,
];

/// The commands for [`configured::UNKNOWN_KEYS`] start here, above all of the header's.
const FIRST_UNKNOWN_KEY: c_int = 0x1_0000;

/// The caller's registered buffers, by address. The lock is never held across a call to the TEE.
static BUFFERS: ForkSafeMutex<Vec<(usize, Registered)>> = ForkSafeMutex::new(Vec::new());

pub fn text_commands() -> impl Iterator<Item = TextCommand> {
    let known = SETTING_COMMANDS.into_iter().zip(settings::ALL);
    let unknown = (FIRST_UNKNOWN_KEY..).zip(configured::UNKNOWN_KEYS.iter());
    known
        .map(|(number, it)| (number, it.name, it.help))
        .chain(unknown.map(|(number, key)| (number, &**key, c"A mistake in the configuration")))
        .map(|(number, name, help)| TextCommand { number, name, help })
}

pub fn run(engine: Engine<'_>, command: Command<'_>) -> Result<()> {
    match command {
        Command::Text { name, value } => {
            match configured::has(name, value) {
                true => settings::configure(name, value),
                false => settings::set(name, value)?,
            }
            offer::catch_up(engine)
        }
        Command::GetCounter { name, value } => {
            *value =
                counter(name).ok_or_else(|| invalid(format!("there is no counter {name:?}")))?;
            Ok(())
        }
        Command::RegisterBuffer(buffer) => register(buffer),
        Command::UnregisterBuffer { address } => unregister(address),
        Command::LoadCertificate { name, answer } => answer.give(&store::own_certificate(name)?),
    }
}

/// Once the engine is gone, the program has no way to do it.
pub fn unregister_all_buffers() {
    drop(BUFFERS.with(std::mem::take));
}

fn register(buffer: &'static mut [u8]) -> Result<()> {
    let address = buffer.as_ptr().addr();
    if BUFFERS.with(|all| all.iter().any(|(known, _)| *known == address)) {
        return Err(invalid("the buffer is registered already"));
    }
    let registered = tee()?.register(buffer)?;
    BUFFERS.with(|all| all.push((address, registered)));
    Ok(())
}

fn unregister(address: usize) -> Result<()> {
    let found = BUFFERS.with(|all| all.extract_if(.., |(known, _)| *known == address).next());
    found
        .map(drop)
        .ok_or_else(|| invalid("no registered buffer starts at that address"))
}
