//! Checks on points and scalars, which OP-TEE leaves to the TA.

use crypto_bigint::{NonZero, U256, U576};
use teasel_descriptor::{Curve, Fault};

use super::numbers::widen;
use crate::Result;
use crate::slices::Checked;

/// The curve y² = x³ - 3x + b over the prime `p`, from FIPS 186.
struct Domain {
    p: U576,
    b: U576,
    order: U576,
}

const P256: Domain = Domain {
    p: U576::from_be_hex(concat!(
        "000000000000000000000000000000000000000000000000000000000000000000000000",
        "00000000ffffffff00000001000000000000000000000000ffffffffffffffffffffffff"
    )),
    b: U576::from_be_hex(concat!(
        "000000000000000000000000000000000000000000000000000000000000000000000000",
        "000000005ac635d8aa3a93e7b3ebbd55769886bc651d06b0cc53b0f63bce3c3e27d2604b"
    )),
    order: U576::from_be_hex(concat!(
        "000000000000000000000000000000000000000000000000000000000000000000000000",
        "00000000ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551"
    )),
};

const P384: Domain = Domain {
    p: U576::from_be_hex(concat!(
        "000000000000000000000000000000000000000000000000ffffffffffffffffffffffff",
        "fffffffffffffffffffffffffffffffffffffffeffffffff0000000000000000ffffffff"
    )),
    b: U576::from_be_hex(concat!(
        "000000000000000000000000000000000000000000000000b3312fa7e23ee7e4988e056b",
        "e3f82d19181d9c6efe8141120314088f5013875ac656398d8a2ed19d2a85c8edd3ec2aef"
    )),
    order: U576::from_be_hex(concat!(
        "000000000000000000000000000000000000000000000000ffffffffffffffffffffffff",
        "ffffffffffffffffffffffffc7634d81f4372ddf581a0db248b0a77aecec196accc52973"
    )),
};

const P521: Domain = Domain {
    p: U576::from_be_hex(concat!(
        "00000000000001ffffffffffffffffffffffffffffffffffffffffffffffffffffffffff",
        "ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff"
    )),
    b: U576::from_be_hex(concat!(
        "0000000000000051953eb9618e1c9a1f929a21a0b68540eea2da725b99b315f3b8b48991",
        "8ef109e156193951ec7e937b1652c0bd3bb1bf073573df883d2c34f1ef451fd46b503f00"
    )),
    order: U576::from_be_hex(concat!(
        "00000000000001ffffffffffffffffffffffffffffffffffffffffffffffffffffffffff",
        "fffffffa51868783bf2f966b7fcc0148f709a5d03bb5c9b8899c47aebb6fb71e91386409"
    )),
};

/// Every 255-bit encoding of a point of Curve25519, or of its twist, whose order divides 8.
const LOW_ORDER: [U256; 7] = [
    U256::ZERO,
    U256::ONE,
    U256::from_be_hex("00b8495f16056286fdb1329ceb8d09da6ac49ff1fae35616aeb8413b7c7aebe0"),
    U256::from_be_hex("57119fd0dd4e22d8868e1c58c45c44045bef839c55b1d0b1248c50a3bc959c5f"),
    U256::from_be_hex("7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffec"),
    U256::from_be_hex("7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffed"),
    U256::from_be_hex("7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffee"),
];

const ED25519_ORDER: U256 =
    U256::from_be_hex("1000000000000000000000000000000014def9dea2f79cd65812631a5cf5d3ed");

/// Whether `point` is uncompressed and on the curve. These curves have no small subgroups.
pub fn is_point(curve: Curve, point: &[u8]) -> Result<bool> {
    let Domain { p, b, .. } = domain(curve);
    let [4, coordinates @ ..] = point else {
        return Ok(false);
    };
    if coordinates.len() != 2 * curve.field_len() {
        return Ok(false);
    }
    let (x, y) = coordinates.cut(curve.field_len())?;
    let (x, y): (U576, U576) = (*widen(x)?, *widen(y)?);
    if x >= *p || y >= *p {
        return Ok(false);
    }
    let p = NonZero::new(*p).into_option().ok_or(Fault::Internal)?;
    let times = |left: &U576, right: &U576| left.mul_mod_vartime(right, &p);
    let x_squared_less_3 = times(&x, &x).sub_mod(&U576::from_u8(3), &p);
    Ok(times(&y, &y) == times(&x_squared_less_3, &x).add_mod(b, &p))
}

/// Whether `scalar` has field width, and lies between 1 and the order.
pub fn is_scalar(curve: Curve, scalar: &[u8]) -> Result<bool> {
    if scalar.len() != curve.field_len() {
        return Ok(false);
    }
    let scalar = widen(scalar)?;
    Ok((*scalar != U576::ZERO) & (*scalar < domain(curve).order))
}

/// Whether `peer` is an X25519 key that gives a secret other than zero.
pub fn is_x25519_peer(peer: &[u8]) -> bool {
    let Ok(mut peer) = <[u8; 32]>::try_from(peer) else {
        return false;
    };
    peer[31] &= 0x7f;
    !LOW_ORDER.contains(&U256::from_le_slice(&peer))
}

/// Whether `signature` has 64 bytes and a reduced `S`, as RFC 8032 asks and OP-TEE does not check.
pub fn is_ed25519_signature(signature: &[u8]) -> bool {
    signature.len() == 64 && U256::from_le_slice(&signature[32..]) < ED25519_ORDER
}

fn domain(curve: Curve) -> &'static Domain {
    match curve {
        Curve::P256 => &P256,
        Curve::P384 => &P384,
        Curve::P521 => &P521,
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;

    const GENERATORS: [(Curve, &str); 3] = [
        (
            Curve::P256,
            concat!(
                "046b17d1f2e12c4247f8bce6e563a440f277037d812deb33a0f4a13945d898c2964fe342",
                "e2fe1a7f9b8ee7eb4a7c0f9e162bce33576b315ececbb6406837bf51f5"
            ),
        ),
        (
            Curve::P384,
            concat!(
                "04aa87ca22be8b05378eb1c71ef320ad746e1d3b628ba79b9859f741e082542a385502f2",
                "5dbf55296c3a545e3872760ab73617de4a96262c6f5d9e98bf9292dc29f8f41dbd289a14",
                "7ce9da3113b5f0b8c00a60b1ce1d7e819d7a431d7c90ea0e5f"
            ),
        ),
        (
            Curve::P521,
            concat!(
                "0400c6858e06b70404e9cd9e3ecb662395b4429c648139053fb521f828af606b4d3dbaa1",
                "4b5e77efe75928fe1dc127a2ffa8de3348b3c1856a429bf97e7e31c2e5bd66011839296a",
                "789a3bc0045c8a5fb42c7d1bd998f54449579b446817afbd17273e662c97ee72995ef426",
                "40c550b9013fad0761353c7086a272c24088be94769fd16650"
            ),
        ),
    ];

    fn bytes(hex: &str) -> Vec<u8> {
        let pairs = (0..hex.len()).step_by(2).map(|at| &hex[at..at + 2]);
        pairs
            .map(|pair| u8::from_str_radix(pair, 16).unwrap())
            .collect()
    }

    #[test]
    fn a_generator_is_a_point_until_any_byte_changes() {
        for (curve, hex) in GENERATORS {
            let mut point = bytes(hex);
            assert_eq!(is_point(curve, &point), Ok(true));
            assert_eq!(is_point(curve, &point[..point.len() - 1]), Ok(false));
            for at in 0..point.len() {
                point[at] ^= 2;
                assert_eq!(is_point(curve, &point), Ok(false), "{curve:?} {at}");
                point[at] ^= 2;
            }
        }
    }

    #[test]
    fn scalars_lie_strictly_between_zero_and_the_order() {
        for &curve in Curve::ALL {
            let order = domain(curve).order;
            let passes = |scalar: U576| {
                is_scalar(curve, &scalar.to_be_bytes()[72 - curve.field_len()..]).unwrap()
            };
            let verdicts = [U576::ZERO, U576::ONE, order - U576::ONE, order].map(passes);
            assert_eq!(verdicts, [false, true, true, false]);
        }
    }

    #[test]
    fn low_order_peers_are_refused_whatever_their_top_bit() {
        let mut peer = bytes("e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800");
        assert!(!is_x25519_peer(&peer));
        peer[31] |= 0x80;
        assert!(!is_x25519_peer(&peer));
        peer[0] ^= 1;
        assert!(is_x25519_peer(&peer));
    }
}
