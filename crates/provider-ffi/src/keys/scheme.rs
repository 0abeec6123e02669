//! From a signature context's parameters to the TEE's schemes.

use std::ffi::CStr;

use der::asn1::{AnyRef, ObjectIdentifier, OctetStringRef};
use der::{Encode, Sequence};
use gp_transport::{KeyType, Scheme};
use spki::AlgorithmIdentifierRef;
use teasel_frontend::pss::{self, Purpose};

use crate::ffi::evp::DigestType;
use crate::ffi::{Ask, Result, invalid, names, sys};

/// What the TEE is to sign or verify.
pub enum Request {
    /// This input under this scheme.
    Scheme(Scheme, Vec<u8>),
    /// The input as it is: an RSA block that the caller has padded.
    Block,
}

/// ECDSA uses only the start of its input, and the TEE takes this much.
const ECDSA_INPUT_LEN: usize = 128;

/// The request for `digest` under the context's parameters, unless the TEE does not offer it.
pub fn request(
    context: &impl Ask,
    key: KeyType,
    purpose: Purpose,
    digest: &[u8],
) -> Result<Option<Request>> {
    let algorithm = digest_type(context, names::DIGEST)?;
    let wanted = algorithm
        .as_ref()
        .map_or(digest.len(), DigestType::digest_len);
    if digest.len() != wanted {
        return Err(invalid(format!(
            "the digest to sign has {} bytes, not {wanted}",
            digest.len()
        )));
    }
    match key {
        KeyType::Rsa(bits) => rsa(context, bits, purpose, algorithm, digest),
        KeyType::Ec(_) => ecdsa(context, digest),
        KeyType::Ed25519
        | KeyType::X25519
        | KeyType::Aes(_)
        | KeyType::Hmac
        | KeyType::MlDsa(_)
        | KeyType::MlKem(_) => Err(invalid(format!("a key of the type {key} signs no digests"))),
    }
}

fn ecdsa(context: &impl Ask, digest: &[u8]) -> Result<Option<Request>> {
    let random = context.ask_integer(names::NONCE_TYPE)?.unwrap_or(0) == 0;
    let start = digest[..digest.len().min(ECDSA_INPUT_LEN)].to_vec();
    Ok((random && !start.is_empty()).then_some(Request::Scheme(Scheme::Ecdsa, start)))
}

fn rsa(
    context: &impl Ask,
    bits: u16,
    purpose: Purpose,
    algorithm: Option<DigestType>,
    digest: &[u8],
) -> Result<Option<Request>> {
    let whole = |scheme| Request::Scheme(scheme, digest.to_vec());
    Ok(match (context.ask_integer(names::PAD_MODE)?, algorithm) {
        (Some(sys::RSA_NO_PADDING), None) => Some(Request::Block),
        (Some(sys::RSA_PKCS1_PADDING), None) => Some(whole(Scheme::RsaPkcs1Bare)),
        (Some(sys::RSA_PKCS1_PADDING), Some(algorithm)) => match algorithm.hash() {
            Some(hash) => Some(whole(Scheme::RsaPkcs1(hash))),
            None if algorithm.is(c"MD5-SHA1") => Some(whole(Scheme::RsaPkcs1Bare)),
            None => digest_info(algorithm.identifier()?, digest)
                .map(|info| Request::Scheme(Scheme::RsaPkcs1Bare, info)),
        },
        (Some(sys::RSA_PKCS1_PSS_PADDING), Some(algorithm)) => {
            let mgf = digest_type(context, names::MGF1_DIGEST)?;
            let hashes = algorithm
                .hash()
                .zip(mgf.as_ref().unwrap_or(&algorithm).hash());
            let asked = context
                .ask_integer(names::SALT_LEN)?
                .unwrap_or(sys::RSA_PSS_SALTLEN_AUTO);
            let salt_len = pss::salt_len(asked, purpose, bits, digest.len());
            hashes.map(|(hash, mgf)| {
                whole(Scheme::RsaPss {
                    hash,
                    mgf,
                    salt_len,
                })
            })
        }
        _ => None,
    })
}

/// The digest that the parameter `name` holds, if any.
pub fn digest_type(context: &impl Ask, name: &CStr) -> Result<Option<DigestType>> {
    context
        .ask_name(name)?
        .as_deref()
        .map(DigestType::named)
        .transpose()
}

/// RFC 8017, 9.2.
#[derive(Sequence)]
struct DigestInfo<'a> {
    algorithm: AlgorithmIdentifierRef<'a>,
    digest: &'a OctetStringRef,
}

/// The DigestInfo for an algorithm whose identifier has this content, unless it has none.
fn digest_info(identifier: &[u8], digest: &[u8]) -> Option<Vec<u8>> {
    let algorithm = AlgorithmIdentifierRef {
        oid: ObjectIdentifier::from_bytes(identifier).ok()?,
        parameters: Some(AnyRef::NULL),
    };
    let digest = OctetStringRef::new(digest).ok()?;
    DigestInfo { algorithm, digest }.to_der().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digest_info_starts_as_rfc_8017_lists_it_for_md5() {
        let info = digest_info(b"\x2a\x86\x48\x86\xf7\x0d\x02\x05", &[7; 16]).expect("it is short");
        let start = b"\x30\x20\x30\x0c\x06\x08\x2a\x86\x48\x86\xf7\x0d\x02\x05\x05\x00\x04\x10";
        assert_eq!(info, [&start[..], &[7; 16]].concat());
        assert_eq!(digest_info(&[], &[7; 16]), None);
    }
}
