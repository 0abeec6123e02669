//! Control commands, from the arguments that the C header prescribes.

use std::ffi::{CStr, c_char, c_int, c_long, c_void};
use std::ptr;

use teasel_boundary::{Permanent, bytes_mut};
use teasel_frontend::{Result, invalid};

use super::api::*;
use super::arguments::text;
use super::store::certificate;
use super::sys::*;

/// A command and its argument.
pub enum Command<'a> {
    Text {
        name: &'a str,
        value: &'a str,
    },
    GetCounter {
        name: &'a str,
        value: &'a mut u64,
    },
    /// The header has the program keep the buffer until it unregisters it.
    RegisterBuffer(&'static mut [u8]),
    UnregisterBuffer {
        address: usize,
    },
    LoadCertificate {
        name: &'a str,
        answer: CertificateAnswer<'a>,
    },
}

/// Where the program wants a certificate.
pub struct CertificateAnswer<'a>(&'a mut *mut X509);

#[repr(C)]
struct CertificateRequest {
    name: *const c_char,
    certificate: *mut X509,
}

/// A command that takes text, as OpenSSL lists it.
#[derive(Clone, Copy)]
pub struct TextCommand {
    pub number: c_int,
    pub name: &'static CStr,
    pub help: &'static CStr,
}

const POINTER_COMMANDS: [(c_int, &CStr, &CStr); 4] = [
    (
        TEASEL_CMD_LOAD_CERT,
        c"LOAD_CERT_CTRL",
        c"Gets a key's certificate",
    ),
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

impl Command<'_> {
    /// # Safety
    /// `pointer` is null or what the header prescribes for `command`, while the result lives.
    pub(super) unsafe fn read(
        command: c_int,
        number: c_long,
        pointer: *mut c_void,
        mut text_commands: impl Iterator<Item = TextCommand>,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        Ok(unsafe {
            match command {
                TEASEL_CMD_GET_COUNTER => {
                    let request = pointer.cast::<Counter>().as_mut();
                    let request = request.ok_or_else(|| invalid("the counter is null"))?;
                    let (name, value) = (text(request.name)?, &mut request.value);
                    Command::GetCounter { name, value }
                }
                TEASEL_CMD_REGISTER_BUFFER => {
                    Command::RegisterBuffer(bytes_mut(pointer, number.try_into().unwrap_or(0))?)
                }
                TEASEL_CMD_UNREGISTER_BUFFER => Command::UnregisterBuffer {
                    address: pointer.addr(),
                },
                TEASEL_CMD_LOAD_CERT => {
                    let request = pointer.cast::<CertificateRequest>().as_mut();
                    let request = request.ok_or_else(|| invalid("the request is null"))?;
                    let name = text(request.name)?;
                    let answer = CertificateAnswer(&mut request.certificate);
                    Command::LoadCertificate { name, answer }
                }
                _ => {
                    let found = text_commands.find(|known| known.number == command);
                    let found =
                        found.ok_or_else(|| invalid(format!("unknown command {command}")))?;
                    let (name, value) = (text(found.name.as_ptr())?, text(pointer.cast())?);
                    Command::Text { name, value }
                }
            }
        })
    }
}

impl CertificateAnswer<'_> {
    pub fn give(self, der: &[u8]) -> Result<()> {
        *self.0 = certificate(der)?.into_raw();
        Ok(())
    }
}

/// The table from which OpenSSL lists the commands and finds them by name.
pub(super) fn definitions(text: impl Iterator<Item = TextCommand>) -> Permanent<ENGINE_CMD_DEFN> {
    let define = |(number, name, help): (c_int, &CStr, &CStr), cmd_flags| ENGINE_CMD_DEFN {
        cmd_num: number.cast_unsigned(),
        cmd_name: name.as_ptr(),
        cmd_desc: help.as_ptr(),
        cmd_flags,
    };
    let mut table: Vec<_> = text
        .map(|it| define((it.number, it.name, it.help), ENGINE_CMD_FLAG_STRING))
        .chain(POINTER_COMMANDS.map(|command| define(command, ENGINE_CMD_FLAG_INTERNAL)))
        .collect();
    table.sort_by_key(|command| command.cmd_num);
    table.push(ENGINE_CMD_DEFN {
        cmd_num: 0,
        cmd_name: ptr::null(),
        cmd_desc: ptr::null(),
        cmd_flags: 0,
    });
    Permanent::new(table.leak().as_mut_ptr())
}
