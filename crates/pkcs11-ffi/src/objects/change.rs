//! Changing and destroying objects.

use cryptoki_sys::*;
use gp_transport::TagList;
use gp_transport::descriptor::tags::{Part, Tag};
use teasel_frontend::tee;

use super::{Object, Record, Temporary, certificates, handles};
use crate::error::{Result, require};
use crate::session::Session;
use crate::template::Template;

pub fn change(session: &Session, handle: CK_OBJECT_HANDLE, template: &Template) -> Result {
    let object = handles::resolve(handle)?;
    let changeable: &[CK_ATTRIBUTE_TYPE] = match object {
        Object::Data(_) => &[CKA_VALUE],
        Object::Certificate(_, 1..) => &[],
        _ => &[CKA_LABEL, CKA_ID],
    };
    for (attribute, value) in template.0.iter().filter(|(it, _)| !changeable.contains(it)) {
        let own = object.attribute(*attribute);
        let own =
            own.map_err(|error| error.recoded(CKR_ATTRIBUTE_SENSITIVE, CKR_ATTRIBUTE_READ_ONLY))?;
        require(*own == *value, CKR_ATTRIBUTE_READ_ONLY)?;
    }
    if !matches!(object, Object::Temporary(_)) {
        session.require_writable()?;
    }
    match object {
        Object::Key(record) => rename(&record, Part::Key, template),
        Object::Public(record) => rename(&record, Part::Public, template),
        Object::Certificate(record, 0) => rename(&record, Part::Certificate, template),
        Object::Certificate(..) => Ok(()),
        Object::Data(name) => match template.bytes(CKA_VALUE) {
            Some(value) => {
                // One that has been deleted must not come back.
                Object::Data(name.clone()).attribute(CKA_VALUE)?;
                Ok(tee()?.put_secret(&name, value, None)?)
            }
            None => Ok(()),
        },
        Object::Temporary(old) => {
            let new = Temporary {
                label: template.label()?.unwrap_or(&old.label).into(),
                id: template.id()?.unwrap_or(&old.id).into(),
                ..Temporary::clone(&old)
            };
            handles::with(|handles| {
                handles.replace(handle, new);
                Ok(())
            })
        }
    }
}

pub fn destroy(session: &Session, handle: CK_OBJECT_HANDLE) -> Result {
    match handles::resolve(handle) {
        // A public key or certificate has gone with its private key, and its turn has now come.
        Err(error) if error.code == CKR_OBJECT_HANDLE_INVALID => {}
        Err(error) => return Err(error),
        Ok(Object::Temporary(_)) => {}
        Ok(_) if !session.may_write => session.require_writable()?,
        Ok(Object::Key(record)) => record.key()?.delete()?,
        // The private key must survive this.
        Ok(Object::Public(record)) => set(&record, [Tag::PublicHidden(true)])?,
        Ok(Object::Certificate(record, at)) => certificates::remove(&record, at)?,
        Ok(Object::Data(name)) => tee()?.delete_secret(&name)?,
    }
    handles::with(|handles| handles.remove(handle))
}

/// The other objects of a key go by its label and ID until they have their own. Callers rename
/// objects one at a time, so those are given the old ones.
fn rename(record: &Record, part: Part, template: &Template) -> Result {
    let (record, mut tags) = (record.refreshed()?, template.tags(part)?);
    let others = [
        (Part::Public, record.shows_public()),
        (Part::Certificate, record.info.certificates > 0),
    ];
    for (other, _) in others.into_iter().filter(|it| part == Part::Key && it.1) {
        tags.extend(
            template
                .label()?
                .map(|_| Tag::Label(other, record.label(other))),
        );
        tags.extend(
            template
                .id()?
                .map(|_| Tag::ObjectId(other, record.id(other))),
        );
    }
    set(&record, tags)
}

fn set<'a>(record: &Record, tags: impl IntoIterator<Item = Tag<'a>>) -> Result {
    record.key()?.set_tags(&TagList::new(tags)?)?;
    handles::refresh(record).map(drop)
}
