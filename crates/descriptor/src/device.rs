use serde::{Deserialize, Serialize};

use crate::Fault;

/// How far a device protects its keys. `None` is what its firmware does not tell.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
pub struct DeviceState {
    /// Whether its fuses enforce secure boot, and so give it a secret device key.
    pub closed: Option<bool>,
    /// Whether the bus keeps Linux out of the TEE's memory.
    pub secure_ram: Option<bool>,
    /// Whether secure storage is anchored in RPMB, so that an older copy is refused.
    pub rollback_protected: Option<bool>,
    /// Whether the firmware is for development or bring-up.
    pub development: Option<bool>,
    /// Whether the firmware bars new keys until the device is closed and its RAM protected.
    pub guarded: bool,
}

impl DeviceState {
    /// The step that the owner must take before a key may be made.
    pub fn missing_step(self) -> Option<Fault> {
        match (self.guarded, self.closed, self.secure_ram) {
            (false, ..) | (_, Some(true), Some(true)) => None,
            (_, Some(true), _) => Some(Fault::RamUnprotected),
            _ => Some(Fault::DeviceOpen),
        }
    }
}
