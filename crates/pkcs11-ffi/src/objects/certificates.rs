//! PKCS#11 stores certificates one at a time, and Teasel keeps them as chains with their keys.

use cryptoki_sys::*;
use gp_transport::descriptor::certificate::Certificate;
use gp_transport::descriptor::tags::Part;
use gp_transport::{PublicKey, TagList};

use super::{Object, Record, create, handles, search};
use crate::error::{Error, Result};
use crate::template::Template;

/// Stores a key's own certificate, in place of any earlier one, or the issuer that a chain lacks.
pub fn add(template: &Template) -> Result<Object> {
    template.expect(CKA_CERTIFICATE_TYPE, CKC_X_509)?;
    let new = Certificate::parse(template.required(CKA_VALUE)?)?;
    let owner = PublicKey::of_certificate(new.der).ok().map(|key| {
        create::owner_of(template, key.key_type(), |own| {
            own.matches_certificate(new.der)
        })
    });
    let Some(record) = owner.transpose()?.flatten() else {
        return add_issuer(new);
    };
    let issuers = match record.chain()? {
        [old, issuers @ ..] if Certificate::parse(old)?.issuer == new.issuer => issuers,
        _ => &[],
    };
    let chain = [&[new.der.to_vec()], issuers].concat();
    let tags = TagList::new(template.tags(Part::Certificate)?)?;
    record.key()?.set_certificates(&chain, &tags)?;
    handles::with(|handles| Ok(handles.last_certified.replace(record.info.id)))?;
    Ok(Object::Certificate(handles::refresh(&record)?, 0))
}

/// Takes a certificate out of its chain. Without the key's own, there is no chain.
pub fn remove(record: &Record, at: usize) -> Result {
    let (doomed, now) = (&record.chain()?[at], handles::refresh(record)?);
    let mut chain = now.chain()?.to_vec();
    match chain.iter().position(|one| one == doomed) {
        Some(0) => chain.clear(),
        Some(at) => drop(chain.remove(at)),
        // Another process has renewed it.
        None => return Ok(()),
    }
    now.key()?.set_certificates(&chain, &TagList::default())?;
    handles::refresh(&now).map(drop)
}

fn add_issuer(new: Certificate) -> Result<Object> {
    let latest = handles::with(|handles| Ok(handles.last_certified))?;
    let (mut records, mut stored) = (search::records()?, None);
    records.sort_by_key(|record| Some(record.info.id) != latest);
    for record in records {
        let chain = record.chain()?;
        if let Some(at) = chain.iter().position(|one| one == new.der) {
            stored.get_or_insert(Object::Certificate(record.clone(), at));
        } else if let Some(last) = chain.last()
            && let last = Certificate::parse(last)?
            && last.issuer == new.subject
            && last.issuer != last.subject
        {
            let longer = [chain, &[new.der.to_vec()]].concat();
            record
                .key()?
                .set_certificates(&longer, &TagList::default())?;
            return Ok(Object::Certificate(handles::refresh(&record)?, chain.len()));
        }
    }
    stored.ok_or_else(|| {
        let cause =
            "the certificate is neither for a stored key, nor the next issuer of one's chain";
        Error::new(CKR_TEMPLATE_INCONSISTENT, cause)
    })
}
