//! Object identifiers of curves.

use const_oid::ObjectIdentifier;
use const_oid::db::rfc5912::{SECP_256_R_1, SECP_384_R_1, SECP_521_R_1};
use teasel_descriptor::Curve;

pub(super) fn of_curve(curve: Curve) -> Option<ObjectIdentifier> {
    match curve {
        Curve::P256 => Some(SECP_256_R_1),
        Curve::P384 => Some(SECP_384_R_1),
        Curve::P521 => Some(SECP_521_R_1),
        _ => None,
    }
}
