use teasel_descriptor::Name;
use teasel_descriptor::command::{self, DeleteSecret, GetSecret, ListSecrets, PutSecret};
use zeroize::Zeroizing;

use crate::ops::login::{self, Listed};
use crate::pool::Bulk;
use crate::{Error, ErrorKind, Fault, Login, Ownership, Result, Ta, Tee, limits};

/// Most secrets fit, and mapping room for the largest would cost more than reading one.
const USUAL_LEN: usize = 2048;

/// What the vault says of a secret.
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct SecretInfo {
    /// Unique on the device.
    pub name: String,
    /// Who may read it.
    pub ownership: Ownership,
    /// Bytes in its value.
    pub len: usize,
    /// The UUID of the TA that alone can read it.
    pub owner_ta: Option<u128>,
}

impl SecretInfo {
    pub(crate) fn from_wire(info: command::SecretInfo<'_>) -> SecretInfo {
        SecretInfo {
            name: info.name.as_str().into(),
            ownership: info.ownership,
            len: info.len as usize,
            owner_ta: info.owner_ta.map(u128::from_be_bytes),
        }
    }
}

impl Tee {
    /// Stores up to 64 KiB durably, replacing a value that the caller owns.
    ///
    /// Without `ownership`, a new secret is the caller's alone and an existing one keeps its group.
    /// Root must give it to replace another user's secret.
    pub fn put_secret(&self, name: &str, value: &[u8], ownership: Option<Ownership>) -> Result<()> {
        self.store_secret(name, value, ownership, false)
    }

    /// Stores a secret as [`Tee::put_secret`] does, but fails with [`Fault::Exists`] rather than
    /// replace one. Of several callers with one name, exactly one succeeds.
    pub fn create_secret(
        &self,
        name: &str,
        value: &[u8],
        ownership: Option<Ownership>,
    ) -> Result<()> {
        self.store_secret(name, value, ownership, true)
    }

    fn store_secret(
        &self,
        name: &str,
        value: &[u8],
        ownership: Option<Ownership>,
        only_new: bool,
    ) -> Result<()> {
        with_name(name, |name| {
            require_fit(value)?;
            let request = PutSecret {
                name,
                ownership,
                only_new,
            };
            let outcome = self.call_as(Login::User, Ta::Vault, &request, Bulk::In(value), Ok);
            outcome.map_err(|error| match error.kind() {
                kind @ ErrorKind::Refused(Fault::Exists) if !only_new => error.explained(
                    kind,
                    "another user has one of this name; to replace it, say who is to own it",
                ),
                _ => error,
            })
        })
    }

    /// Reads a secret, as its owner, a member of its group, or root.
    pub fn get_secret(&self, name: &str) -> Result<Zeroizing<Vec<u8>>> {
        with_name(name, |name| {
            login::first_allowed(|login| {
                for room in [USUAL_LEN, limits::SECRET_LEN] {
                    let mut value = Zeroizing::new(vec![0; room]);
                    let output = Bulk::Out(&mut value);
                    let len = self.call_as(login, Ta::Vault, &GetSecret(name), output, Ok)?;
                    if let Some(value) = value.get(..len as usize) {
                        return Ok(value.to_vec().into());
                    }
                }
                Err(Error::bad_reply())
            })
        })
    }

    /// Destroys a secret, as its owner or root.
    pub fn delete_secret(&self, name: &str) -> Result<()> {
        with_name(name, |name| {
            self.call_as(Login::User, Ta::Vault, &DeleteSecret(name), Bulk::NONE, Ok)
        })
    }

    /// The secrets that the caller may read, in name order.
    pub fn list_secrets(&self) -> Result<Vec<SecretInfo>> {
        let named = |info: command::SecretInfo<'_>| {
            let info = SecretInfo::from_wire(info);
            (info.name.clone(), info)
        };
        login::list_all(|login, after| {
            self.call_as(
                login,
                Ta::Vault,
                &ListSecrets { after },
                Bulk::NONE,
                |page| Listed::new(page, page.entries.items().map(|item| item.map(named))),
            )
        })
    }
}

pub(super) fn require_fit(value: &[u8]) -> Result<()> {
    if value.len() > limits::SECRET_LEN {
        let message = format!("a secret holds up to {} bytes", limits::SECRET_LEN);
        return Err(Error::new(ErrorKind::Refused(Fault::TooLarge), message));
    }
    Ok(())
}

pub(super) fn with_name<T>(name: &str, work: impl FnOnce(Name<'_>) -> Result<T>) -> Result<T> {
    let outcome = Name::new(name).map_err(Error::from).and_then(work);
    outcome.map_err(|error| error.about("secret", name))
}
