//! A session shows the TA one identity: the user, or one group. These try each that we have.

use std::collections::BTreeMap;

use optee_teec_sys as gp;
use teasel_descriptor::Name;
use teasel_descriptor::command::Page;

use crate::sys::os;
use crate::{Error, ErrorKind, ErrorOrigin, Fault, Login, Result};

const DENIED: ErrorKind = ErrorKind::Refused(Fault::Denied);

/// Makes `attempt` as the user and, while access is denied, as each of the user's groups.
pub(crate) fn first_allowed<T>(mut attempt: impl FnMut(Login) -> Result<T>) -> Result<T> {
    let denial = match attempt(Login::User) {
        Err(error) if error.kind() == DENIED => error,
        settled => return settled,
    };
    let mut outcomes = os::groups().into_iter().map(Login::Group).map(attempt);
    outcomes
        .find(|outcome| !outcome.as_ref().is_err_and(|error| error.kind() == DENIED))
        .unwrap_or(Err(denial))
}

/// Names the cause, if `login` is why a session with one of our TAs did not open.
///
/// The TA checks the id that we claim against Linux's hash of the id outside all namespaces, which
/// kernels before 5.8 do not send. The driver itself refuses a group that a namespace does not map.
pub(crate) fn explain_refusal(error: Error, login: Login) -> Error {
    let who = match (login, error.call().map(|call| (call.code, call.origin))) {
        (Login::User, Some((gp::TEEC_ERROR_ACCESS_DENIED, ErrorOrigin::TrustedApp))) => {
            format!("uid {}", os::effective_uid())
        }
        (
            Login::Group(gid),
            Some(
                (gp::TEEC_ERROR_ACCESS_DENIED, ErrorOrigin::TrustedApp)
                | (gp::TEEC_ERROR_GENERIC, ErrorOrigin::Comms),
            ),
        ) => format!("gid {gid}"),
        _ => return error,
    };
    let message = format!(
        "the TEE cannot confirm that this process has {who}; logins need Linux 5.8 or later, \
         and fail in a user namespace that changes the ids, as a rootless container does"
    );
    error.explained(ErrorKind::NoLogin, message)
}

/// One page of a listing.
pub(crate) struct Listed<T> {
    entries: Vec<(String, T)>,
    more: bool,
}

impl<T> Listed<T> {
    pub fn new(
        page: Page<'_>,
        entries: impl Iterator<Item = std::result::Result<(String, T), Fault>>,
    ) -> Result<Listed<T>> {
        let entries: std::result::Result<_, _> = entries.collect();
        Ok(Listed {
            entries: entries.map_err(|_| Error::bad_reply())?,
            more: page.more,
        })
    }
}

/// Joins, in name order, every page that each of our identities may see.
pub(crate) fn list_all<T>(
    mut page_after: impl FnMut(Login, Option<Name<'_>>) -> Result<Listed<T>>,
) -> Result<Vec<T>> {
    let mut logins = vec![Login::User];
    if os::effective_uid() != 0 {
        logins.extend(os::groups().into_iter().map(Login::Group));
    }
    let mut all = BTreeMap::new();
    for login in logins {
        let mut after: Option<String> = None;
        loop {
            let page = page_after(login, after.as_deref().map(Name::new).transpose()?)?;
            let last = page.entries.last().map(|(name, _)| name.clone());
            all.extend(page.entries);
            if !page.more {
                break;
            }
            if last <= after {
                return Err(Error::bad_reply());
            }
            after = last;
        }
    }
    Ok(all.into_values().collect())
}
