//! Secrets that two parties agree on. Each becomes a secret key.

use cryptoki_sys::*;

use super::Key;
use crate::error::{Result, require};
use crate::mechanism::{Mechanism, Parameters};
use crate::session::Session;
use crate::template::Template;
use crate::{key_type, objects};

pub fn derive(
    session: &Session,
    mechanism: &Mechanism,
    key: CK_OBJECT_HANDLE,
    template: &Template,
) -> Result<CK_OBJECT_HANDLE> {
    let Parameters::Peer(peer) = &mechanism.parameters else {
        return Err(CKR_MECHANISM_INVALID.into());
    };
    let key = Key::find(key, mechanism.kind, CKF_DERIVE)?;
    let peer = key_type::point(key.public()?.key_type(), peer);
    let peer = peer.map_err(|_| CKR_MECHANISM_PARAM_INVALID)?;
    let secret = key.with_private(|key| key.derive(&peer))?;
    keep(session, template, &secret)
}

/// Bytes in what [`encapsulate`] gives.
pub fn ciphertext_len(mechanism: &Mechanism, key: CK_OBJECT_HANDLE) -> Result<usize> {
    len_of(&kem_key(mechanism, key, CKF_ENCAPSULATE)?)
}

/// Returns the ciphertext, and the key that it holds.
pub fn encapsulate(
    session: &Session,
    mechanism: &Mechanism,
    key: CK_OBJECT_HANDLE,
    template: &Template,
) -> Result<(Vec<u8>, CK_OBJECT_HANDLE)> {
    let key = kem_key(mechanism, key, CKF_ENCAPSULATE)?;
    let (ciphertext, secret) = key.public()?.encapsulate(teasel_frontend::tee()?)?;
    Ok((ciphertext, keep(session, template, &secret)?))
}

pub fn decapsulate(
    session: &Session,
    mechanism: &Mechanism,
    key: CK_OBJECT_HANDLE,
    template: &Template,
    ciphertext: &[u8],
) -> Result<CK_OBJECT_HANDLE> {
    let key = kem_key(mechanism, key, CKF_DECAPSULATE)?;
    require(ciphertext.len() == len_of(&key)?, CKR_WRAPPED_KEY_LEN_RANGE)?;
    keep(
        session,
        template,
        &key.with_private(|key| key.decapsulate(ciphertext))?,
    )
}

fn kem_key(mechanism: &Mechanism, key: CK_OBJECT_HANDLE, function: CK_FLAGS) -> Result<Key> {
    require(
        mechanism.kind.functions() & function != 0,
        CKR_MECHANISM_INVALID,
    )?;
    Key::find(key, mechanism.kind, function)
}

fn len_of(key: &Key) -> Result<usize> {
    Ok(key
        .public()?
        .key_type()
        .spec()
        .ciphertext_len
        .ok_or(CKR_KEY_TYPE_INCONSISTENT)?)
}

fn keep(session: &Session, template: &Template, secret: &[u8]) -> Result<CK_OBJECT_HANDLE> {
    // The standard shortens it from the leading end.
    let len = template.number(CKA_VALUE_LEN)?.filter(|len| *len != 0);
    let start = len.map_or(Some(0), |len| secret.len().checked_sub(len as usize));
    objects::keep_secret(
        session,
        template,
        &secret[start.ok_or(CKR_TEMPLATE_INCONSISTENT)?..],
    )
}
