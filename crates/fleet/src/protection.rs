use der::Sequence;

use crate::{Error, Result};

/// How far a device protected its keys when it made a statement. `None` is unknown: the statement
/// is of version 1, or the firmware does not tell.
///
/// A device that is open can be made to say anything. So this counts only for a device that was
/// closed when it was enrolled, in a place that you trust.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
#[non_exhaustive]
pub struct Protection {
    /// Whether its fuses enforce secure boot.
    pub closed: Option<bool>,
    /// Whether the bus keeps Linux out of the TEE's memory.
    pub secure_ram: Option<bool>,
    /// Whether an older copy of its storage is refused.
    pub rollback_protected: Option<bool>,
    /// Whether its firmware is for development or bring-up, or its device key is public.
    pub development: Option<bool>,
}

#[derive(Sequence)]
pub struct DeviceClaims {
    closed: u8,
    secure_ram: u8,
    rollback_protected: u8,
    development: u8,
}

impl Protection {
    /// Fails if the device has said that its keys can be read. Rolling storage back reveals none.
    pub(crate) fn require(self) -> Result<()> {
        match self {
            Self {
                development: Some(true),
                ..
            } => Err(Error::Unprotected("runs a development image")),
            Self {
                closed: Some(false),
                ..
            } => Err(Error::Unprotected("is not closed")),
            Self {
                secure_ram: Some(false),
                ..
            } => Err(Error::Unprotected("lets Linux read the TEE's RAM")),
            _ => Ok(()),
        }
    }
}

impl DeviceClaims {
    pub fn read(&self) -> Result<Protection> {
        let answer = |number: u8| {
            let answers = [None, Some(false), Some(true)];
            answers
                .get(usize::from(number))
                .copied()
                .ok_or(Error::BadClaims)
        };
        Ok(Protection {
            closed: answer(self.closed)?,
            secure_ram: answer(self.secure_ram)?,
            rollback_protected: answer(self.rollback_protected)?,
            development: answer(self.development)?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_exposes_keys_is_refused() {
        for ([closed, secure_ram, rollback_protected, development], complaint) in [
            ([2, 2, 2, 1], None),
            ([2, 2, 1, 1], None),
            ([0, 0, 0, 0], None),
            ([1, 2, 2, 1], Some("not closed")),
            ([2, 1, 2, 1], Some("RAM")),
            ([2, 2, 2, 2], Some("development")),
            ([0, 0, 0, 2], Some("development")),
            ([2, 2, 3, 1], Some("malformed")),
        ] {
            let claims = DeviceClaims {
                closed,
                secure_ram,
                rollback_protected,
                development,
            };
            match (claims.read().and_then(Protection::require), complaint) {
                (Err(error), Some(words)) => assert!(error.to_string().contains(words), "{error}"),
                (verdict, _) => assert_eq!((verdict, complaint), (Ok(()), None)),
            }
        }
    }
}
