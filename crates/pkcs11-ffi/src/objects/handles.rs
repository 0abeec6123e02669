//! The numbers by which callers know objects. A data object's stands for a name, and no other
//! ever comes to stand for another object.

use std::collections::BTreeMap;
use std::sync::Arc;

use cryptoki_sys::*;
use gp_transport::KeyId;

use super::record::Moment;
use super::{Object, Record, Temporary};
use crate::error::{Result, require};
use crate::token;

#[derive(Default)]
pub struct Handles {
    targets: BTreeMap<CK_OBJECT_HANDLE, Target>,
    stored: BTreeMap<Stored, CK_OBJECT_HANDLE>,
    /// The keys that handles have been given for, as they were last seen.
    records: BTreeMap<KeyId, Arc<Record>>,
    last: CK_OBJECT_HANDLE,
    /// The key whose certificate this process stored last. Its issuers are likely to follow.
    pub(super) last_certified: Option<KeyId>,
}

#[derive(Clone)]
enum Target {
    Stored(Stored),
    Temporary(Arc<Temporary>),
}

#[derive(Clone, Eq, Ord, PartialEq, PartialOrd)]
enum Stored {
    Key(KeyId),
    Public(KeyId),
    /// By its content, or destroying the old one after a renewal would destroy the new.
    Certificate(KeyId, Vec<u8>),
    Data(String),
}

/// The handle of `object`, which is the same each time for one in the store.
pub(super) fn handle_of(object: &Object) -> Result<CK_OBJECT_HANDLE> {
    let (stored, record) = match object {
        Object::Key(record) => (Stored::Key(record.info.id), Some(record)),
        Object::Public(record) => (Stored::Public(record.info.id), Some(record)),
        Object::Certificate(record, at) => {
            let der = record.chain()?.get(*at).ok_or(CKR_OBJECT_HANDLE_INVALID)?;
            (
                Stored::Certificate(record.info.id, der.clone()),
                Some(record),
            )
        }
        Object::Data(name) => (Stored::Data(name.clone()), None),
        Object::Temporary(object) => {
            return with(|handles| Ok(handles.add(Target::Temporary(Arc::clone(object)))));
        }
    };
    with(|handles| {
        if let Some(record) = record {
            handles.keep(record);
        }
        if let Some(&handle) = handles.stored.get(&stored) {
            return Ok(handle);
        }
        let handle = handles.add(Target::Stored(stored.clone()));
        handles.stored.insert(stored, handle);
        Ok(handle)
    })
}

pub fn resolve(handle: CK_OBJECT_HANDLE) -> Result<Object> {
    const GONE: CK_RV = CKR_OBJECT_HANDLE_INVALID;
    let record = |id| with(|handles| Ok(Arc::clone(handles.records.get(&id).ok_or(GONE)?)));
    let target = with(|handles| Ok(handles.targets.get(&handle).ok_or(GONE)?.clone()))?;
    Ok(match target {
        Target::Temporary(object) => Object::Temporary(object),
        Target::Stored(Stored::Data(name)) => Object::Data(name),
        Target::Stored(Stored::Key(id)) => Object::Key(record(id)?),
        Target::Stored(Stored::Public(id)) => {
            let record = record(id)?;
            require(record.shows_public(), GONE)?;
            Object::Public(record)
        }
        Target::Stored(Stored::Certificate(id, der)) => {
            let record = record(id)?;
            let at = record.chain()?.iter().position(|one| *one == der);
            Object::Certificate(record, at.ok_or(GONE)?)
        }
    })
}

pub(super) fn with<T>(work: impl FnOnce(&mut Handles) -> Result<T>) -> Result<T> {
    token::with(|token| work(&mut token.handles))
}

/// Reads a key's record again after a change.
pub(super) fn refresh(record: &Record) -> Result<Arc<Record>> {
    let fresh = record.refreshed()?;
    with(|handles| Ok(handles.keep(&fresh)))
}

impl Handles {
    /// Takes in a listing's entry for a key.
    pub(super) fn note(&mut self, info: gp_transport::KeyInfo, asked: Moment) -> Arc<Record> {
        match self.records.get(&info.id) {
            Some(earlier) => self.keep(&Record::listed(info, asked, Some(earlier))),
            None => Record::listed(info, asked, None),
        }
    }

    /// Keeps and returns the later of `record` and the one that is known.
    fn keep(&mut self, record: &Arc<Record>) -> Arc<Record> {
        let known = self.records.entry(record.info.id);
        let known = known.or_insert_with(|| Arc::clone(record));
        if known.asked <= record.asked {
            *known = Arc::clone(record);
        }
        Arc::clone(known)
    }

    pub(super) fn temporaries(&self) -> Vec<(CK_OBJECT_HANDLE, Object)> {
        let all = self
            .targets
            .iter()
            .filter_map(|(&handle, target)| match target {
                Target::Temporary(object) => Some((handle, Object::Temporary(Arc::clone(object)))),
                Target::Stored(_) => None,
            });
        all.collect()
    }

    pub(super) fn replace(&mut self, handle: CK_OBJECT_HANDLE, object: Temporary) {
        if let Some(target) = self.targets.get_mut(&handle) {
            *target = Target::Temporary(Arc::new(object));
        }
    }

    /// Withdraws a handle, if it was given.
    pub(super) fn remove(&mut self, handle: CK_OBJECT_HANDLE) -> Result {
        let target = self.targets.remove(&handle);
        if let Target::Stored(stored) = target.ok_or(CKR_OBJECT_HANDLE_INVALID)? {
            self.stored.remove(&stored);
            if let Stored::Key(id) = stored {
                self.records.remove(&id);
            }
        }
        Ok(())
    }

    /// Destroys the objects of one session, or of all.
    pub fn close(&mut self, session: Option<CK_SESSION_HANDLE>) {
        self.targets.retain(|_, target| match target {
            Target::Temporary(object) => session.is_some_and(|closed| closed != object.session),
            Target::Stored(_) => true,
        });
    }

    fn add(&mut self, target: Target) -> CK_OBJECT_HANDLE {
        let handle = token::unused(&mut self.last, &self.targets);
        self.targets.insert(handle, target);
        handle
    }
}
