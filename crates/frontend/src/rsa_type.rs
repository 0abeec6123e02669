//! Which of OpenSSL's two types a stored RSA key takes.
//!
//! OpenSSL compares the types of a key and a certificate before it asks any engine or provider. So
//! the key for a certificate that says `rsassaPss` must be loaded as `RSA-PSS`.

use gp_transport::{KeyType, StoredKey};
use spki::der::{Decode, Encode};
use spki::{AlgorithmIdentifierRef, SubjectPublicKeyInfoRef};
use teasel_descriptor::certificate::{Certificate, RSASSA_PSS};

use crate::key::wrong_type;
use crate::{Result, invalid};

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum RsaType {
    /// That of the certificate which is stored with the key, and else plain.
    AsCertified,
    Plain,
    Pss,
}

impl RsaType {
    /// Splits `NAME?type=TYPE`. No name has a question mark.
    pub fn split(uri: &str) -> Result<(&str, RsaType)> {
        match uri.split_once('?') {
            None => Ok((uri, RsaType::AsCertified)),
            Some((name, "type=rsa")) => Ok((name, RsaType::Plain)),
            Some((name, "type=rsa-pss")) => Ok((name, RsaType::Pss)),
            Some(_) => Err(invalid(
                "only ?type=rsa or ?type=rsa-pss may follow a key's name",
            )),
        }
    }

    /// Checks that a type is chosen only for an RSA key.
    pub fn check(self, key: &StoredKey) -> Result<()> {
        match self == RsaType::AsCertified || is_rsa(key) {
            true => Ok(()),
            false => Err(wrong_type(key, "RSA")),
        }
    }

    /// The SubjectPublicKeyInfo of `key`, if its type is to be `RSA-PSS`.
    pub fn pss_public_key(self, key: &StoredKey) -> Result<Option<Vec<u8>>> {
        let Some(public) = key
            .public_key()
            .filter(|_| is_rsa(key) && self != RsaType::Plain)
        else {
            return Ok(None);
        };
        if key.info().certificates > 0
            && let Some(own) = key.certificates()?.first()
        {
            // With it come the digests and the salt to which the certificate may restrict the key.
            let der = Certificate::parse(own)?.public_key_info;
            let info = SubjectPublicKeyInfoRef::from_der(der);
            if info.is_ok_and(|info| info.algorithm.oid == RSASSA_PSS) {
                return Ok(Some(der.to_vec()));
            }
        }
        let der = (self == RsaType::Pss).then(|| unrestricted_pss(&public.to_der()));
        der.transpose()
            .map_err(|_| invalid("the public key is malformed"))
    }
}

fn is_rsa(key: &StoredKey) -> bool {
    matches!(key.info().key_type, KeyType::Rsa(_))
}

fn unrestricted_pss(plain: &[u8]) -> spki::der::Result<Vec<u8>> {
    let mut info = SubjectPublicKeyInfoRef::from_der(plain)?;
    info.algorithm = AlgorithmIdentifierRef {
        oid: RSASSA_PSS,
        parameters: None,
    };
    info.to_der()
}
