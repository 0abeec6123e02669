//! Why a command failed, and the exit status that says so.

use std::fmt::{self, Display};
use std::io::{self, Write};
use std::process::ExitCode;

use gp_transport::{ErrorKind, Fault};
use serde_json::json;

use crate::terminal::{Format, plain_lines};

pub type Result<T = ()> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub struct Failure {
    pub cause: Cause,
    message: String,
}

/// The discriminants are the exit statuses. Scripts rely on them and on the names.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Cause {
    Other = 1,
    Usage = 2,
    NotFound = 3,
    Exists = 4,
    Denied = 5,
    BadInput = 6,
    NotAuthentic = 7,
    Unavailable = 8,
    Storage = 9,
}

pub const EXIT_STATUSES: &str = "\
Exit status:
  0  success
  1  any other failure, a failed check of doctor, or a question answered with no
  2  wrong usage
  3  no such key or secret
  4  the name is in use, or the device is already pinned
  5  permission denied, or the key's uses or the device's state forbid it
  6  an input is unreadable, unsuitable or too large
  7  data, a statement or a wrapped key is not authentic
  8  the TEE cannot be reached
  9  secure storage is full, damaged or unavailable";

impl Failure {
    pub fn new(cause: Cause, message: impl Display) -> Self {
        let message = message.to_string();
        Self { cause, message }
    }

    /// Puts `subject`, a file or a name, before the message.
    pub fn about(self, subject: impl Display) -> Self {
        Self::new(self.cause, format!("{subject}: {}", self.message))
    }

    pub fn report(&self, format: Format) -> ExitCode {
        let text = match format {
            Format::Text => format!("teasel: {}", plain_lines(&self.message)),
            Format::Json => {
                json!({"error": {"cause": self.cause.name(), "message": self.message}}).to_string()
            }
        };
        // There is nowhere left to report a failure to write this.
        let _ = writeln!(io::stderr(), "{text}");
        ExitCode::from(self.cause as u8)
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl Cause {
    fn name(self) -> &'static str {
        match self {
            Cause::Other => "other",
            Cause::Usage => "usage",
            Cause::NotFound => "not-found",
            Cause::Exists => "exists",
            Cause::Denied => "denied",
            Cause::BadInput => "bad-input",
            Cause::NotAuthentic => "not-authentic",
            Cause::Unavailable => "unavailable",
            Cause::Storage => "storage",
        }
    }

    fn of_fault(fault: Fault) -> Cause {
        use Fault::*;
        match fault {
            BadName | BadUses | TooSmallToOnlySign => Cause::Usage,
            NotFound | KeyGone => Cause::NotFound,
            Exists | AlreadyPinned => Cause::Exists,
            Denied | OwnedByTa | UseDenied | BadDestination | DeviceOpen | RamUnprotected => {
                Cause::Denied
            }
            Malformed | TooLarge | BadLength | BadKey | BadPeer | WrongKeyType => Cause::BadInput,
            Guessable => Cause::BadInput,
            LooksLikeBlob | GcmTooLong | BadCertificate | WrongCertificate => Cause::BadInput,
            NotAuthentic | DecryptionFailed | Replayed | WrongSender => Cause::NotAuthentic,
            NotPinned | StaleHandover | OnlySpare => Cause::NotAuthentic,
            Version | NoLattice | ResetPending | VaultUnreachable => Cause::Unavailable,
            Quota | StoreFull | StoreDamaged | StoreUnavailable | StoreVersion | StoreReadOnly
            | StoreDenied => Cause::Storage,
            _ => Cause::Other,
        }
    }
}

impl From<gp_transport::Error> for Failure {
    fn from(error: gp_transport::Error) -> Self {
        use ErrorKind::*;
        let cause = match error.kind() {
            Refused(fault) => Cause::of_fault(fault),
            Setting => Cause::Usage,
            InvalidInput => Cause::BadInput,
            NoPermission => Cause::Denied,
            NoLibrary | NoDevice | NoLogin | NoSupplicant | TaMissing | TaRejected | TaDied
            | NoRoom | VersionMismatch | DeviceHidden => Cause::Unavailable,
            _ => Cause::Other,
        };
        Failure::new(cause, error)
    }
}

impl From<teasel_keyfile::Error> for Failure {
    fn from(error: teasel_keyfile::Error) -> Self {
        Failure::new(Cause::BadInput, error)
    }
}

impl From<teasel_fleet::Error> for Failure {
    fn from(error: teasel_fleet::Error) -> Self {
        use teasel_fleet::Error::*;
        match error {
            Unacceptable(_, fault) => Failure::new(Cause::of_fault(fault), error),
            DestinationsNeedSender | Twice(_) => Failure::new(Cause::Usage, error),
            Signing(_) => Failure::new(Cause::Other, error),
            NotProvisioningKey
            | BadSender
            | SpareIsSender
            | NewerVersion(_)
            | OlderDevice
            | ItemCount(_)
            | TooLarge
            | MalformedRevocationList => Failure::new(Cause::BadInput, error),
            Software => {
                let message = format!("{error}; --allow-software accepts it, for tests");
                Failure::new(Cause::NotAuthentic, message)
            }
            Unprotected(_) => {
                let message = format!("{error}; --allow-development accepts it, for tests");
                Failure::new(Cause::NotAuthentic, message)
            }
            _ => Failure::new(Cause::NotAuthentic, error),
        }
    }
}

impl From<der::Error> for Failure {
    fn from(error: der::Error) -> Self {
        Failure::new(Cause::BadInput, format!("invalid ASN.1: {error}"))
    }
}
