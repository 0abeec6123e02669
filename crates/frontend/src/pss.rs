//! OpenSSL's rules for the length of a PSS salt.

use std::ffi::c_int;

/// Whether a signature is made or checked.
#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Purpose {
    /// It is made.
    Sign,
    /// It is checked.
    Verify,
}

/// `RSA_PSS_SALTLEN_DIGEST`
const DIGEST: c_int = -1;
/// `RSA_PSS_SALTLEN_AUTO`
const AUTO: c_int = -2;
/// `RSA_PSS_SALTLEN_AUTO_DIGEST_MAX`, since OpenSSL 3.1.
const AUTO_UP_TO_DIGEST: c_int = -4;

/// The salt's length for a key of `bits`, given OpenSSL's setting. `None` verifies with any.
pub fn salt_len(asked: c_int, purpose: Purpose, bits: u16, digest_len: usize) -> Option<u16> {
    let block_len = usize::from(bits.saturating_sub(1)).div_ceil(8);
    let most = block_len.saturating_sub(digest_len + 2);
    let len = match (asked, purpose) {
        (AUTO | AUTO_UP_TO_DIGEST, Purpose::Verify) => return None,
        (AUTO_UP_TO_DIGEST, Purpose::Sign) => most.min(digest_len),
        (DIGEST, _) => digest_len,
        _ => usize::try_from(asked).unwrap_or(most),
    };
    Some(u16::try_from(len).unwrap_or(u16::MAX))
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
}
