//! Secrets for a TA other than Teasel's, which only that TA can read.

use teasel_descriptor::command::PutOwnedSecret;

use super::secrets::{require_fit, with_name};
use crate::pool::Bulk;
use crate::{Error, Login, Result, Ta, Tee, limits};

impl Tee {
    /// Stores a secret for the TA `uuid`, which is told that the value came from Linux. With
    /// `replace` it may take the place of another of that TA's. Root only.
    pub fn put_ta_secret(&self, name: &str, uuid: u128, value: &[u8], replace: bool) -> Result<()> {
        with_name(name, |name| {
            require_fit(value)?;
            let request = PutOwnedSecret {
                name,
                ta: uuid.to_be_bytes(),
                generate: None,
                only_new: !replace,
            };
            self.call_as(Login::User, Ta::Vault, &request, Bulk::In(value), Ok)
        })
    }

    /// Has the TEE make a new secret of `len` random bytes for the TA `uuid`. Root only.
    pub fn generate_ta_secret(&self, name: &str, uuid: u128, len: usize) -> Result<()> {
        with_name(name, |name| {
            if !(1..=limits::SECRET_LEN).contains(&len) {
                let most = limits::SECRET_LEN;
                return Err(Error::invalid(format!("it can have 1 to {most} bytes")));
            }
            let request = PutOwnedSecret {
                name,
                ta: uuid.to_be_bytes(),
                generate: Some(len as u32),
                only_new: true,
            };
            self.call_as(Login::User, Ta::Vault, &request, Bulk::NONE, Ok)
        })
    }
}
