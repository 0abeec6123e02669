//! Secrets that the system relies on.
//!
//! Names are shared by all users, and root may read any secret. So a user who took a name first
//! would choose a disk's key or a service's password, unless the owner is checked.

use gp_transport::Tee;
use zeroize::Zeroizing;

use crate::failure::{Cause, Failure, Result};

pub struct RootSecret {
    pub value: Zeroizing<Vec<u8>>,
    pub has_group: bool,
}

/// Reads a secret that root owns.
pub fn get(tee: &Tee, name: &str) -> Result<RootSecret> {
    // The owner comes first: once it is root, nobody else can change the value.
    let listed = tee.list_secrets()?.into_iter().find(|it| it.name == name);
    let value = tee.get_secret(name)?;
    match listed.map(|secret| secret.ownership) {
        Some(ownership) if ownership.owner == 0 => Ok(RootSecret {
            value,
            has_group: ownership.group.is_some(),
        }),
        _ => {
            let message = format!(
                "the secret {name} does not belong to root, so another user may have chosen its value"
            );
            Err(Failure::new(Cause::Denied, message))
        }
    }
}
