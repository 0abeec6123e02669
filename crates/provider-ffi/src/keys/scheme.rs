//! From a signature context's parameters to the TEE's schemes.

use std::ffi::c_int;

use gp_transport::{KeyType, Scheme};

use crate::error::{Result, invalid};
use crate::ffi::evp::DigestType;
use crate::ffi::{Ask, names, sys};

/// What the TEE is to sign or verify.
pub enum Request {
    /// This input under this scheme.
    Scheme(Scheme, Vec<u8>),
    /// The input as it is: an RSA block that the caller has padded.
    Block,
}

/// Whether a signature is made or checked.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Purpose {
    Sign,
    Verify,
}

const SALT_LEN_AUTO: c_int = -2;
/// `RSA_PSS_SALTLEN_AUTO_DIGEST_MAX`, since OpenSSL 3.1.
const SALT_LEN_AUTO_UP_TO_DIGEST: c_int = -4;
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
    let whole = |scheme| Request::Scheme(scheme, digest.to_vec());
    let KeyType::Rsa(bits) = key else {
        let random = context.ask_integer(names::NONCE_TYPE)?.unwrap_or(0) == 0;
        let start = digest[..digest.len().min(ECDSA_INPUT_LEN)].to_vec();
        return Ok((random && !start.is_empty()).then_some(Request::Scheme(Scheme::Ecdsa, start)));
    };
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
                .unwrap_or(SALT_LEN_AUTO);
            let salt_len = salt_len(asked, purpose, bits.into(), digest.len());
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
pub fn digest_type(context: &impl Ask, name: &std::ffi::CStr) -> Result<Option<DigestType>> {
    context
        .ask_name(name)?
        .as_deref()
        .map(DigestType::named)
        .transpose()
}

/// Resolves OpenSSL's negative salt lengths. `None` verifies with any.
fn salt_len(asked: c_int, purpose: Purpose, bits: usize, digest_len: usize) -> Option<u16> {
    let most = (bits - 1).div_ceil(8).saturating_sub(digest_len + 2);
    let len = match (asked, purpose) {
        (SALT_LEN_AUTO | SALT_LEN_AUTO_UP_TO_DIGEST, Purpose::Verify) => return None,
        (SALT_LEN_AUTO_UP_TO_DIGEST, Purpose::Sign) => most.min(digest_len),
        (sys::RSA_PSS_SALTLEN_DIGEST, _) => digest_len,
        _ => usize::try_from(asked).unwrap_or(most),
    };
    Some(u16::try_from(len).unwrap_or(u16::MAX))
}

/// RFC 8017's DigestInfo, for an algorithm whose identifier has this content.
fn digest_info(identifier: &[u8], digest: &[u8]) -> Option<Vec<u8>> {
    let element = |tag: u8, content: &[u8]| {
        let len = u8::try_from(content.len())
            .ok()
            .filter(|len| (1..0x80).contains(len))?;
        Some([&[tag, len], content].concat())
    };
    let algorithm = element(0x30, &[element(0x06, identifier)?, vec![0x05, 0]].concat())?;
    element(0x30, &[algorithm, element(0x04, digest)?].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn negative_salt_lengths_mean_what_they_do_in_openssl() {
        let sign = |asked, bits| salt_len(asked, Purpose::Sign, bits, 64);
        assert_eq!(
            [-1, -2, -3, -4, 0].map(|asked| sign(asked, 2048)),
            [64, 190, 190, 64, 0].map(Some)
        );
        assert_eq!(sign(-4, 1025), Some(62));
        let verify = |asked| salt_len(asked, Purpose::Verify, 2048, 32);
        assert_eq!(
            [-1, -2, -3, -4].map(verify),
            [Some(32), None, Some(222), None]
        );
    }

    #[test]
    fn digest_info_starts_as_rfc_8017_lists_it_for_md5() {
        let info = digest_info(b"\x2a\x86\x48\x86\xf7\x0d\x02\x05", &[7; 16]).expect("it is short");
        let start = b"\x30\x20\x30\x0c\x06\x08\x2a\x86\x48\x86\xf7\x0d\x02\x05\x05\x00\x04\x10";
        assert_eq!(info, [&start[..], &[7; 16]].concat());
        assert_eq!(digest_info(&[], &[7; 16]), None);
    }
}
