//! Finds objects. Listings answer most searches, so keys that do not match are not opened.

use std::sync::Arc;

use cryptoki_sys::*;
use teasel_frontend::tee;

use super::record::Moment;
use super::{Object, Record, handles};
use crate::error::Result;
use crate::template::Template;

/// What a listing tells, and what searches usually go by.
const LISTED: [CK_ATTRIBUTE_TYPE; 5] = [CKA_CLASS, CKA_LABEL, CKA_ID, CKA_KEY_TYPE, CKA_TOKEN];

pub fn search(template: &Template) -> Result<Vec<CK_OBJECT_HANDLE>> {
    let mut wanted = template.0.clone();
    // No object needs a login, yet callers take it that a private key is a private object.
    wanted.retain(|(attribute, _)| *attribute != CKA_PRIVATE);
    wanted.sort_by_key(|(attribute, _)| !LISTED.contains(attribute));

    let is_for_one = template
        .bytes(CKA_LABEL)
        .or(template.bytes(CKA_ID))
        .is_some();
    let mut found = Vec::new();
    for object in stored_candidates(template)? {
        if matches(&object, &wanted)? {
            // Now, because the program may drop its privileges before it uses the key.
            if let (Object::Key(record), true) = (&object, is_for_one) {
                let _ = record.key();
            }
            found.extend(unless_absent(handles::handle_of(&object))?);
        }
    }
    for (handle, object) in handles::with(|handles| Ok(handles.temporaries()))? {
        if matches(&object, &wanted)? {
            found.push(handle);
        }
    }
    Ok(found)
}

/// The keys that this user may open.
pub(super) fn records() -> Result<Vec<Arc<Record>>> {
    let moment = Moment::now();
    let listed = tee()?.list_keys()?.into_iter();
    let usable = listed.filter(|info| info.owner_ta.is_none());
    handles::with(|handles| Ok(usable.map(|info| handles.note(info, moment)).collect()))
}

fn stored_candidates(template: &Template) -> Result<Vec<Object>> {
    let (class, mut objects) = (template.number(CKA_CLASS)?, Vec::new());
    if template.flag(CKA_TOKEN)? == Some(false) {
        return Ok(objects);
    }
    if let None | Some(CKO_PRIVATE_KEY | CKO_SECRET_KEY | CKO_PUBLIC_KEY | CKO_CERTIFICATE) = class
    {
        for record in records()? {
            objects.push(Object::Key(Arc::clone(&record)));
            objects.extend(
                record
                    .shows_public()
                    .then(|| Object::Public(Arc::clone(&record))),
            );
            let places = 0..record.info.certificates;
            objects.extend(places.map(|at| Object::Certificate(Arc::clone(&record), at)));
        }
    }
    if let None | Some(CKO_DATA) = class
        && template.bytes(CKA_ID).is_none()
    {
        let secrets = tee()?.list_secrets()?.into_iter();
        let secrets = secrets.filter(|secret| secret.owner_ta.is_none());
        objects.extend(secrets.map(|secret| Object::Data(secret.name)));
    }
    Ok(objects)
}

fn matches(object: &Object, wanted: &[(CK_ATTRIBUTE_TYPE, &[u8])]) -> Result<bool> {
    for &(attribute, value) in wanted {
        if unless_absent(object.attribute(attribute))?.is_none_or(|own| **own != *value) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// `None` if the attribute cannot be had, or the object has gone since it was listed.
fn unless_absent<T>(outcome: Result<T>) -> Result<Option<T>> {
    let absent = [
        CKR_ATTRIBUTE_TYPE_INVALID,
        CKR_ATTRIBUTE_SENSITIVE,
        CKR_OBJECT_HANDLE_INVALID,
    ];
    match outcome {
        Err(error) if absent.contains(&error.code) => Ok(None),
        other => other.map(Some),
    }
}
