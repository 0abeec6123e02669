//! Public keys as OpenSSH writes them.

use gp_transport::descriptor::PublicForm;
use gp_transport::{KeyType, PublicKey};
use ssh_key::Mpint;
use ssh_key::public::{EcdsaPublicKey, Ed25519PublicKey, KeyData, RsaPublicKey};

use crate::failure::{Cause, Failure, Result};

/// A line of `authorized_keys`, without its line end.
pub fn public_line(key: &PublicKey, comment: &str) -> Result<String> {
    let data = match (key.key_type(), key.parts().form()) {
        (_, PublicForm::Rsa { n, e }) => rsa(n, e).map(KeyData::from),
        (KeyType::Ec(_), PublicForm::Bytes(point)) => {
            EcdsaPublicKey::from_sec1_bytes(point).map(KeyData::from)
        }
        (KeyType::Ed25519, PublicForm::Bytes(bytes)) => {
            Ed25519PublicKey::try_from(bytes).map(KeyData::from)
        }
        (other, _) => {
            let message = format!("OpenSSH takes RSA, EC and Ed25519 keys, not the type {other}");
            return Err(Failure::new(Cause::BadInput, message));
        }
    };
    data.and_then(|data| ssh_key::PublicKey::new(data, comment).to_openssh())
        .map_err(|error| Failure::new(Cause::Other, error))
}

fn rsa(n: &[u8], e: &[u8]) -> ssh_key::Result<RsaPublicKey> {
    RsaPublicKey::new(Mpint::from_bytes(e)?, Mpint::from_bytes(n)?)
}
