use core::fmt;

use teasel_descriptor::Fault;

const SECURITY: u32 = 0xffff_000f;
pub const BUSY: u32 = 0xffff_000d;

/// The outcome of a call.
pub type Result<T> = core::result::Result<T, Error>;

/// Why a call failed.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// Teasel refused it. A key or secret that is not this TA's gives [`Fault::Denied`].
    Refused(Fault),
    /// The key or secret is this TA's, but did not come from where it must.
    Untrusted,
    /// The TEE did not reach Teasel's TA, and gave this GlobalPlatform code.
    Tee(u32),
}

impl Error {
    /// A GlobalPlatform code, for your TA to return.
    pub fn gp_code(self) -> u32 {
        match self {
            Error::Refused(fault) => fault.gp_code(),
            Error::Untrusted => SECURITY,
            Error::Tee(code) => code,
        }
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Error::Refused(fault)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Refused(fault) => f.write_str(fault.text()),
            Error::Untrusted => f.write_str("it did not come from a source that this TA trusts"),
            Error::Tee(code) => write!(f, "Teasel's TA could not be reached ({code:#x})"),
        }
    }
}

impl core::error::Error for Error {}
