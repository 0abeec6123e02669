//! Return values, and the words that PKCS#11 has no room for.

use cryptoki_sys::*;
use gp_transport::{ErrorKind, Fault};

pub type Result<T = ()> = std::result::Result<T, Error>;

pub struct Error {
    pub code: CK_RV,
    /// For the system log, where the code alone would not say what to mend.
    pub cause: Option<String>,
}

impl Error {
    pub fn new(code: CK_RV, cause: impl ToString) -> Error {
        let cause = Some(cause.to_string());
        Error { code, cause }
    }

    /// The same failure, under `new` if its code is `old`.
    pub fn recoded(self, old: CK_RV, new: CK_RV) -> Error {
        let code = if self.code == old { new } else { self.code };
        Error { code, ..self }
    }
}

pub fn require(condition: bool, code: CK_RV) -> Result {
    condition.then_some(()).ok_or(code.into())
}

impl From<CK_RV> for Error {
    fn from(code: CK_RV) -> Error {
        Error { code, cause: None }
    }
}

impl From<gp_transport::Error> for Error {
    fn from(error: gp_transport::Error) -> Error {
        use Fault::*;
        let code = match error.kind() {
            // These are verdicts on a peer's data, which must not fill the log.
            ErrorKind::Refused(NotAuthentic | DecryptionFailed) => {
                return CKR_ENCRYPTED_DATA_INVALID.into();
            }
            ErrorKind::Refused(OutOfRange) => return CKR_DATA_INVALID.into(),
            ErrorKind::Refused(BadPeer) => return CKR_MECHANISM_PARAM_INVALID.into(),
            ErrorKind::Refused(NotFound | KeyGone) => CKR_OBJECT_HANDLE_INVALID,
            ErrorKind::Refused(Denied) => CKR_ACTION_PROHIBITED,
            ErrorKind::Refused(UseDenied) => CKR_KEY_FUNCTION_NOT_PERMITTED,
            ErrorKind::Refused(WrongKeyType) => CKR_KEY_TYPE_INCONSISTENT,
            ErrorKind::Refused(TooLarge | BadLength | GcmTooLong) => CKR_DATA_LEN_RANGE,
            ErrorKind::Refused(BadUses | TooSmallToOnlySign | WrongCertificate) => {
                CKR_TEMPLATE_INCONSISTENT
            }
            ErrorKind::Refused(BadKey | BadName | BadCertificate | Exists | LooksLikeBlob) => {
                CKR_ATTRIBUTE_VALUE_INVALID
            }
            ErrorKind::Refused(Quota | StoreFull | NoMemory | TooManyStreams)
            | ErrorKind::NoRoom => CKR_DEVICE_MEMORY,
            ErrorKind::Refused(StoreReadOnly | DeviceOpen | RamUnprotected) => {
                CKR_TOKEN_WRITE_PROTECTED
            }
            ErrorKind::InvalidInput => CKR_ARGUMENTS_BAD,
            _ => CKR_DEVICE_ERROR,
        };
        Error::new(code, error)
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Error {
        gp_transport::Error::from(fault).into()
    }
}

impl From<der::Error> for Error {
    fn from(_: der::Error) -> Error {
        CKR_ATTRIBUTE_VALUE_INVALID.into()
    }
}
