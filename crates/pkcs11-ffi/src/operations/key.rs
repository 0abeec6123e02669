//! The key of an operation.

use cryptoki_sys::*;
use gp_transport::{PublicKey, Secret, StoredKey};

use crate::error::{Error, Result, require};
use crate::mechanism::Kind;
use crate::objects::{self, Object, Value};

pub enum Key {
    Stored(StoredKey),
    Public(PublicKey),
    /// The secret key of a session.
    Raw(Secret),
}

impl Key {
    /// The key behind `handle`, if it serves for this function of this mechanism.
    pub fn find(handle: CK_OBJECT_HANDLE, kind: Kind, function: CK_FLAGS) -> Result<Key> {
        Self::resolve(handle, kind, function).map_err(as_key_error)
    }

    pub fn secret(&self) -> Result<Secret> {
        match self {
            Key::Stored(key) => Ok(key.into()),
            Key::Raw(secret) => Ok(secret.clone()),
            Key::Public(_) => Err(CKR_KEY_TYPE_INCONSISTENT.into()),
        }
    }

    pub fn public(&self) -> Result<&PublicKey> {
        let key = match self {
            Key::Stored(key) => key.public_key(),
            Key::Public(key) => Some(key),
            Key::Raw(_) => None,
        };
        Ok(key.ok_or(CKR_KEY_TYPE_INCONSISTENT)?)
    }

    /// Runs `work` on a stored private key, so that it is counted as under OpenSSL.
    pub fn with_private<T>(
        &self,
        work: impl FnOnce(teasel_frontend::Key) -> gp_transport::Result<T>,
    ) -> Result<T> {
        let Key::Stored(key) = self else {
            return Err(CKR_KEY_TYPE_INCONSISTENT.into());
        };
        work(key.clone().into()).map_err(|error| as_key_error(error.into()))
    }

    pub fn signature_len(&self) -> Result<usize> {
        let signature = self.public()?.key_type().spec().signature;
        Ok(signature.ok_or(CKR_KEY_TYPE_INCONSISTENT)?.len)
    }

    /// Bytes in an RSA key's modulus.
    pub fn modulus_len(&self) -> Result<usize> {
        Ok(self.public()?.key_type().spec().secret_len)
    }

    /// `number` at the width of an RSA key's modulus.
    pub fn widened(&self, number: &[u8]) -> Result<crate::Bytes> {
        let padding = self.modulus_len()?.checked_sub(number.len());
        Ok([&vec![0; padding.ok_or(CKR_DATA_LEN_RANGE)?], number]
            .concat()
            .into())
    }

    fn resolve(handle: CK_OBJECT_HANDLE, kind: Kind, function: CK_FLAGS) -> Result<Key> {
        let (key, key_type, uses) = match objects::resolve(handle)? {
            Object::Key(it) => (
                Key::Stored(it.key()?.clone()),
                it.info.key_type,
                Some(it.info.uses),
            ),
            Object::Public(it) => (
                Key::Public(it.public_key()?.clone()),
                it.info.key_type,
                None,
            ),
            Object::Temporary(it) => match &it.value {
                Value::Public(key) => (Key::Public(key.clone()), key.key_type(), None),
                Value::Secret {
                    key_type,
                    bytes,
                    uses,
                    ..
                } => (Key::Raw(Secret::raw(bytes)), *key_type, Some(*uses)),
            },
            Object::Certificate(..) | Object::Data(_) => return Err(CKR_KEY_HANDLE_INVALID.into()),
        };
        require(kind.takes(key_type), CKR_KEY_TYPE_INCONSISTENT)?;
        let is_for_public = key_type.spec().public.is_some()
            && function & (CKF_VERIFY | CKF_ENCRYPT | CKF_ENCAPSULATE) != 0;
        let needed = match (&key, function) {
            // The caller has had this key in its hands.
            (Key::Raw(_), CKF_ENCRYPT) => gp_transport::Uses::ENCRYPT,
            _ => kind.needs(function),
        };
        let is_permitted = match uses {
            Some(uses) => !is_for_public && uses.contains(needed),
            None => is_for_public,
        };
        require(is_permitted, CKR_KEY_FUNCTION_NOT_PERMITTED).map(|()| key)
    }
}

fn as_key_error(error: Error) -> Error {
    error.recoded(CKR_OBJECT_HANDLE_INVALID, CKR_KEY_HANDLE_INVALID)
}
