use std::ffi::{c_char, c_double, c_int, c_uint, c_ulong, c_void};

#[repr(C)]
pub struct ENGINE_CMD_DEFN {
    pub cmd_num: c_uint,
    pub cmd_name: *const c_char,
    pub cmd_desc: *const c_char,
    pub cmd_flags: c_uint,
}

#[repr(C)]
pub struct ERR_STRING_DATA {
    pub error: c_ulong,
    pub string: *const c_char,
}

#[repr(C)]
pub struct RAND_METHOD {
    pub seed: Option<unsafe extern "C" fn(*const c_void, c_int) -> c_int>,
    pub bytes: Option<unsafe extern "C" fn(*mut u8, c_int) -> c_int>,
    pub cleanup: Option<unsafe extern "C" fn()>,
    pub add: Option<unsafe extern "C" fn(*const c_void, c_int, c_double) -> c_int>,
    pub pseudorand: Option<unsafe extern "C" fn(*mut u8, c_int) -> c_int>,
    pub status: Option<unsafe extern "C" fn() -> c_int>,
}

/// Only the first field, which is all that the engine reads.
#[repr(C)]
pub struct dynamic_fns {
    pub static_state: *mut c_void,
}
