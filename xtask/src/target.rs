//! The boards, and the names that their architectures go by.

/// A board that can be emulated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Machine {
    /// The i.MX7 SABRE board, with firmware built here.
    #[default]
    Imx7,
    /// QEMU's 64-bit virt machine, with Debian's own OP-TEE and kernel.
    QemuArm64,
}

impl Machine {
    pub fn target(self) -> &'static Target {
        match self {
            Self::Imx7 => &Target::ARMHF,
            Self::QemuArm64 => &Target::ARM64,
        }
    }
}

/// What to build Linux programs and TAs for.
#[derive(Debug, PartialEq, Eq)]
pub struct Target {
    /// Debian's name for the architecture.
    pub debian: &'static str,
    /// The prefix of the C cross tools, and Debian's library directory.
    pub triplet: &'static str,
    /// Rust's target.
    pub rust: &'static str,
}

impl Target {
    /// 32-bit Arm with hardware floating point.
    pub const ARMHF: Self = Self {
        debian: "armhf",
        triplet: "arm-linux-gnueabihf",
        rust: "armv7-unknown-linux-gnueabihf",
    };

    /// 64-bit Arm.
    pub const ARM64: Self = Self {
        debian: "arm64",
        triplet: "aarch64-linux-gnu",
        rust: "aarch64-unknown-linux-gnu",
    };

    /// The cross version of a GNU tool, such as `gcc`.
    pub fn tool(&self, name: &str) -> String {
        format!("{}-{name}", self.triplet)
    }

    /// Rust's target as it is spelt in the names of variables.
    pub fn variable(&self) -> String {
        self.rust.to_uppercase().replace('-', "_")
    }
}
