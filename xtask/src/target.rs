//! The names that a processor architecture goes by.

/// What to build Linux programs and TAs for.
#[derive(Debug)]
pub struct Target {
    /// Debian's name for the architecture.
    pub debian: &'static str,
    /// The prefix of the C cross tools, and Debian's library directory.
    pub triplet: &'static str,
    /// Rust's target.
    pub rust: &'static str,
}

impl Target {
    /// 32-bit Arm with hardware floating point: the i.MX7.
    pub const ARMHF: Self = Self {
        debian: "armhf",
        triplet: "arm-linux-gnueabihf",
        rust: "armv7-unknown-linux-gnueabihf",
    };

    /// The cross version of a GNU tool, such as `gcc`.
    pub fn tool(&self, name: &str) -> String {
        format!("{}-{name}", self.triplet)
    }
}
