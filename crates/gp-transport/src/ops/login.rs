//! A session shows the TA one identity: the user, or one group. These try each that we have.

use std::collections::BTreeMap;

use teasel_descriptor::Name;
use teasel_descriptor::command::Page;

use crate::os;
use crate::{Error, ErrorKind, Fault, Login, Result};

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
