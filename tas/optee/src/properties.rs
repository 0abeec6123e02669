//! What the core says about itself.

use core::ffi::CStr;

use teasel_ta_logic::platform::Guarantees;

use crate::sys;

/// The tuned core has these, in firmware/accel/optee/properties.c.
pub fn guarantees() -> Guarantees {
    Guarantees {
        long_gcm: number(c"teasel.longGcm") == 1,
        constant_time_rsa: number(c"teasel.constantTimeRsa") == 1,
        hedged_ecdsa: number(c"teasel.hedgedEcdsa") == 1,
    }
}

/// A property of the implementation, or zero if it has none of that name.
pub fn number(name: &CStr) -> u32 {
    let mut value = 0;
    // SAFETY: the name is terminated, and the value is writable. On failure it stays zero.
    unsafe {
        sys::TEE_GetPropertyAsU32(
            sys::TEE_PROPSET_TEE_IMPLEMENTATION,
            name.as_ptr(),
            &mut value,
        )
    };
    value
}
