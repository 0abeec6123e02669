//! Secrets that two parties agree on. Each becomes a secret key.

use cryptoki_sys::*;

use super::Key;
use crate::error::Result;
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
    // The standard shortens it from the leading end.
    let len = template.number(CKA_VALUE_LEN)?.filter(|len| *len != 0);
    let start = len.map_or(Some(0), |len| secret.len().checked_sub(len as usize));
    objects::keep_secret(
        session,
        template,
        &secret[start.ok_or(CKR_TEMPLATE_INCONSISTENT)?..],
    )
}
