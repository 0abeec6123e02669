//! The C API. `include/teasel.h` is generated from this file.

use std::ffi::{c_char, c_int};

/// Sets TRANSFER to the string at `pointer`: "shared" or "copy".
pub const TEASEL_CMD_TRANSFER: c_int = 200;

/// Sets LIBRARY, the path of the GlobalPlatform client library, to the string at `pointer`.
pub const TEASEL_CMD_LIBRARY: c_int = 201;

/// Sets LOCAL, the classes kept out of the TEE, to the string at `pointer`: "all", "none", or a
/// list from "digest,cipher,rsa,ec,random".
pub const TEASEL_CMD_LOCAL: c_int = 202;

/// Sets LOCAL_BELOW, the size under which inputs are kept out of the TEE, to the decimal string
/// at `pointer`.
pub const TEASEL_CMD_LOCAL_BELOW: c_int = 203;

/// Sets CALL_LOG, the file that gains a line for each operation in the TEE, to the string at
/// `pointer`. An empty string ends logging.
pub const TEASEL_CMD_CALL_LOG: c_int = 204;

/// Fills in the `struct teasel_counter` at `pointer`.
pub const TEASEL_CMD_GET_COUNTER: c_int = 300;

/// Shares the `number` writable bytes at `pointer` with the TEE, so that data inside them is no
/// longer copied. They must stay allocated until they are unregistered.
pub const TEASEL_CMD_REGISTER_BUFFER: c_int = 301;

/// Ends the registration that began at `pointer`. No operation may be using the buffer.
pub const TEASEL_CMD_UNREGISTER_BUFFER: c_int = 302;

/// LOAD_CERT_CTRL, as curl and wpa_supplicant send it. `pointer` is to a `const char *` that names a
/// key, followed by an `X509 *` that receives its certificate, which the caller frees.
pub const TEASEL_CMD_LOAD_CERT: c_int = 303;

/// One of the process's counters.
#[repr(C)]
pub struct Counter {
    /// Set by the caller. Operations that the TEE carried out: "digest", "cipher", "rsa", "ec",
    /// "random", "stored". Traffic: "calls", "sessions", "shared_calls", "copy_calls",
    /// "zero_copy_calls", "fallbacks".
    pub name: *const c_char,
    /// Set by the engine.
    pub value: u64,
}
