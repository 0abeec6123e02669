//! Converts ECDSA signatures between the TEE's fixed-width form and the DER of X.509 and TLS.
//!
//! ```
//! use gp_transport::{Curve, ecdsa};
//!
//! let mut fixed = [0; 64];
//! (fixed[31], fixed[63]) = (1, 0x80);
//! let der = ecdsa::to_der(&fixed)?;
//! assert_eq!(der, [0x30, 7, 2, 1, 1, 2, 2, 0, 0x80]);
//! assert_eq!(ecdsa::from_der(Curve::P256, &der)?, fixed);
//! # Ok::<(), gp_transport::Error>(())
//! ```

use der::asn1::UintRef;
use der::{Decode, Encode};

use crate::{Curve, Error, Result};

/// Encodes `r` then `s`, of equal width, as DER.
pub fn to_der(fixed: &[u8]) -> Result<Vec<u8>> {
    let (r, s) = fixed.split_at(fixed.len() / 2);
    let encoded = (!r.is_empty() && r.len() == s.len()).then(|| encode_pair(r, s));
    encoded.and_then(|der| der.ok()).ok_or_else(malformed)
}

/// Decodes strict DER into `r` then `s`, each as wide as the curve's field.
pub fn from_der(curve: Curve, der: &[u8]) -> Result<Vec<u8>> {
    let mut fixed = Vec::new();
    for number in decode_pair(der).ok_or_else(malformed)? {
        let padding = curve.field_len().checked_sub(number.len());
        fixed.resize(fixed.len() + padding.ok_or_else(malformed)?, 0);
        fixed.extend_from_slice(number);
    }
    Ok(fixed)
}

/// A sequence of two unsigned integers, which is also the shape of an RSA public key.
pub(super) fn encode_pair(first: &[u8], second: &[u8]) -> der::Result<Vec<u8>> {
    vec![UintRef::new(first)?, UintRef::new(second)?].to_der()
}

pub(super) fn decode_pair(der: &[u8]) -> Option<[&[u8]; 2]> {
    let numbers: [UintRef<'_>; 2] = Vec::from_der(der).ok()?.try_into().ok()?;
    Some(numbers.map(|number| number.as_bytes()))
}

fn malformed() -> Error {
    Error::invalid("the ECDSA signature is malformed")
}
