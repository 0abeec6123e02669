use std::{fmt, io};

use optee_teec_sys as gp;

use crate::Fault;

/// The result of an operation in the TEE.
pub type Result<T> = std::result::Result<T, Error>;

/// A failure. Its text names the cause and, where there is one, the remedy.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    call: Option<Call>,
}

/// Failures, grouped by what would mend them.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A setting has an unknown name or a bad value.
    Setting,
    /// The caller's arguments are wrong; the TEE was not asked.
    InvalidInput,
    /// No client library could be loaded.
    NoLibrary,
    /// There is no TEE device.
    NoDevice,
    /// This user may not open the TEE device.
    NoPermission,
    /// The TA cannot confirm who is calling: Linux is older than 5.8, or a user namespace maps the ids.
    NoLogin,
    /// tee-supplicant is not running.
    NoSupplicant,
    /// The TA is not installed.
    TaMissing,
    /// The firmware refused the TA's signature or format.
    TaRejected,
    /// The TEE has no room for another session or instance of a TA.
    NoRoom,
    /// The TA died during the call. The next operation starts it again.
    TaDied,
    /// The TA speaks another protocol version.
    VersionMismatch,
    /// A long stream's state stayed with another process, or with a TA that is gone.
    StreamLost,
    /// The TA refused the request.
    Refused(Fault),
    /// The TA's reply makes no sense.
    Protocol,
    /// Any other failure of the client library, driver or TEE; see [`Error::call`].
    Tee,
    /// Reading or writing the caller's data failed.
    Io,
    /// A sandbox or a container keeps the TEE device from this process.
    DeviceHidden,
}

/// The client library call that failed.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Call {
    /// The function's name, such as `TEEC_InvokeCommand`.
    pub function: &'static str,
    /// The GlobalPlatform return code.
    pub code: u32,
    /// The layer that gave the code.
    pub origin: ErrorOrigin,
}

/// The layer that a return code came from.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum ErrorOrigin {
    /// The client library.
    Api,
    /// The driver.
    Comms,
    /// The trusted OS.
    Tee,
    /// The Trusted Application.
    TrustedApp,
}

impl Error {
    /// An error that no call caused.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Error {
        Error {
            kind,
            message: message.into(),
            call: None,
        }
    }

    /// What kind of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The failed call, with its code and origin, if the failure came from one.
    pub fn call(&self) -> Option<Call> {
        self.call
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::InvalidInput, message)
    }

    pub(crate) fn bad_reply() -> Error {
        Error::new(ErrorKind::Protocol, "the TA's reply is malformed")
    }

    /// The same call, with its cause better understood.
    pub(crate) fn explained(self, kind: ErrorKind, message: impl Into<String>) -> Error {
        Error {
            call: self.call,
            ..Error::new(kind, message)
        }
    }

    /// Names the key or secret concerned, escaped so that any name prints as plain text.
    pub(crate) fn about(mut self, what: &str, name: &str) -> Error {
        let shown: String = name.chars().take(80).collect();
        self.message = format!("{what} '{}': {}", shown.escape_default(), self.message);
        self
    }

    /// The code, if it came from a layer under the TA.
    pub(crate) fn code_below_ta(&self) -> Option<u32> {
        self.call
            .filter(|call| call.origin != ErrorOrigin::TrustedApp)
            .map(|call| call.code)
    }

    /// Turns a client library's return code into a result.
    pub(crate) fn check(function: &'static str, code: u32, origin: u32) -> Result<()> {
        if code == gp::TEEC_SUCCESS {
            return Ok(());
        }
        let origin = match origin {
            gp::TEEC_ORIGIN_COMMS => ErrorOrigin::Comms,
            gp::TEEC_ORIGIN_TEE => ErrorOrigin::Tee,
            gp::TEEC_ORIGIN_TRUSTED_APP => ErrorOrigin::TrustedApp,
            _ => ErrorOrigin::Api,
        };
        let (kind, message) = match code {
            gp::TEEC_ERROR_TARGET_DEAD => (
                ErrorKind::TaDied,
                "the TA died; the next operation starts it again",
            ),
            gp::TEEC_ERROR_OUT_OF_MEMORY => (
                ErrorKind::Tee,
                "the TEE or its shared memory is exhausted; run fewer clients at once",
            ),
            gp::TEEC_ERROR_COMMUNICATION => (
                ErrorKind::Tee,
                "the call to the TEE broke off; check that tee-supplicant is running",
            ),
            _ => (ErrorKind::Tee, "the call to the TEE failed"),
        };
        Err(Error {
            call: Some(Call {
                function,
                code,
                origin,
            }),
            ..Error::new(kind, message)
        })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.call.map_or(Ok(()), |call| write!(f, " ({call})"))
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let origin = match self.origin {
            ErrorOrigin::Api => "client library",
            ErrorOrigin::Comms => "driver",
            ErrorOrigin::Tee => "TEE",
            ErrorOrigin::TrustedApp => "TA",
        };
        write!(
            f,
            "{}: {:#010x} from the {origin}",
            self.function, self.code
        )
    }
}

impl std::error::Error for Error {}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Error {
        Error::new(ErrorKind::Refused(fault), fault.text())
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Error {
        error
            .downcast()
            .unwrap_or_else(|error| Error::new(ErrorKind::Io, error.to_string()))
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> io::Error {
        io::Error::other(error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_text_has_the_call_its_code_and_its_origin() {
        let error = Error::check("TEEC_OpenSession", 0xffff_0008, 3).unwrap_err();
        assert_eq!(
            error.about("key", "a\x1b[2J").to_string(),
            "key 'a\\u{1b}[2J': the call to the TEE failed \
             (TEEC_OpenSession: 0xffff0008 from the TEE)"
        );
    }
}
