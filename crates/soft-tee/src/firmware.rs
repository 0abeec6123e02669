//! The firmwares that the backend can imitate.

/// Whose quirks the backend has. All but the default are for testing Teasel itself.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
#[non_exhaustive]
pub enum Firmware {
    /// A core that does everything right.
    #[default]
    Sound,
    /// OP-TEE with the CAAM's drivers, whose generated keys are opaque.
    Caam,
    /// OP-TEE before 4.2, whose GCM counter carries where it should wrap, and which allows no workers.
    Old,
    /// A core with no generator or clock: `random` depends only on what the TA has added.
    NoGenerator {
        /// What tells one device from another.
        device_key: u8,
    },
}
