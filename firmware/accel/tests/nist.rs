//! ECDSA and ECDH against OpenSSL.

mod common;

use common::{below, bytes, seeded, small};
use openssl::bn::{BigNum, BigNumContext};
use openssl::ec::{EcGroup, EcKey, EcPoint, EcPointRef, PointConversionForm};
use openssl::ecdsa::EcdsaSig;
use openssl::nid::Nid;
use teasel_accel::Error;
use teasel_accel::nist::{Curve, Curves, without_tables};

struct Case<'a> {
    curve: &'a dyn Curve,
    group: EcGroup,
    order: BigNum,
    width: usize,
    rng: fastrand::Rng,
}

impl Case<'_> {
    fn times(&self, point: &EcPointRef, scalar: &BigNum) -> EcPoint {
        let mut product = EcPoint::new(&self.group).unwrap();
        let context = &mut BigNumContext::new().unwrap();
        product.mul2(&self.group, point, scalar, context).unwrap();
        product
    }

    fn public(&self, scalar: &BigNum) -> EcPoint {
        self.times(self.group.generator_opt().unwrap(), scalar)
    }

    fn pair(&self, point: &EcPointRef) -> Vec<u8> {
        let (form, context) = (
            PointConversionForm::UNCOMPRESSED,
            &mut BigNumContext::new().unwrap(),
        );
        point.to_bytes(&self.group, form, context).unwrap()[1..].to_vec()
    }

    /// Scalars whose digits carry all the way or not at all, and random ones.
    fn scalars(&mut self) -> Vec<BigNum> {
        // On P-256 the last addition of a comb comes nearest to a doubling within 62 of each end.
        let reach = if self.width == 32 { 66 } else { 2 };
        let ends = (1..=reach)
            .chain([8, 9])
            .flat_map(|k| [small(k), &self.order - &small(k)]);
        let repeated = [0x77, 0x78, 0x88, 0xf0, 0xff]
            .map(|byte| &BigNum::from_slice(&vec![byte; self.width]).unwrap() % &self.order);
        let random: Vec<_> = (0..40).map(|_| below(&mut self.rng, &self.order)).collect();
        ends.chain(repeated)
            .chain(random)
            .filter(|k| k.num_bits() > 0)
            .collect()
    }
}

fn on_each_curve(test: impl Fn(&mut Case)) {
    let mut curves = Box::new(Curves::EMPTY);
    curves.fill();
    for (width, nid) in [
        (32, Nid::X9_62_PRIME256V1),
        (48, Nid::SECP384R1),
        (66, Nid::SECP521R1),
    ] {
        let (group, mut order) = (EcGroup::from_curve_name(nid).unwrap(), small(0));
        group
            .order(&mut order, &mut BigNumContext::new().unwrap())
            .unwrap();
        let (curve, rng) = (
            curves.of_width(width).unwrap(),
            fastrand::Rng::with_seed(width as u64),
        );
        test(&mut Case {
            curve,
            group,
            order,
            width,
            rng,
        });
    }
}

#[test]
fn generated_points_are_openssls_multiples() {
    on_each_curve(|case| {
        for scalar in case.scalars() {
            let (mut private, mut public) = (vec![0; case.width], vec![0; 2 * case.width]);
            // Zero and the order come first, and must be passed over.
            let mut draws = [&small(0), &case.order, &scalar]
                .map(|k| bytes(k, case.width))
                .into_iter();
            let mut random = |buffer: &mut [u8]| {
                buffer.copy_from_slice(&draws.next().unwrap());
                Ok(())
            };
            assert_eq!(
                case.curve.generate(&mut private, &mut public, &mut random),
                Ok(())
            );
            assert_eq!(private, bytes(&scalar, case.width));
            assert_eq!(public, case.pair(&case.public(&scalar)), "{scalar}");
        }
    });
}

#[test]
fn signatures_pass_both_ways_for_digests_of_any_length() {
    on_each_curve(|case| {
        let (width, mut random) = (case.width, seeded(1));
        let lengths = [0, 1, 20, width - 1, width, width + 1, 64, 100]
            .into_iter()
            .cycle();
        for (index, (d, length)) in case.scalars().iter().zip(lengths).enumerate() {
            let point = case.public(d);
            let key = EcKey::from_private_components(&case.group, d, &point).unwrap();
            let mut digest = vec![[0, 0xff, 0][index % 3]; length];
            if index % 3 == 2 {
                case.rng.fill(&mut digest);
            }

            let mut ours = vec![0; 2 * width];
            assert_eq!(
                case.curve
                    .sign(&bytes(d, width), &digest, &mut ours, &mut random),
                Ok(())
            );
            let [r, s] = [&ours[..width], &ours[width..]].map(|x| BigNum::from_slice(x).unwrap());
            let signature = EcdsaSig::from_private_components(r, s).unwrap();
            assert!(
                signature.verify(&digest, &key).unwrap(),
                "{d}, {length} bytes"
            );

            let theirs = EcdsaSig::sign(&digest, &key).unwrap();
            let mut theirs = [bytes(theirs.r(), width), bytes(theirs.s(), width)].concat();
            assert_eq!(
                case.curve.verify(&case.pair(&point), &digest, &theirs),
                Ok(())
            );
            theirs[case.rng.usize(..2 * width)] ^= 1;
            assert_eq!(
                case.curve.verify(&case.pair(&point), &digest, &theirs),
                Err(Error::Rejected)
            );
        }
    });
}

#[test]
fn a_nonce_depends_on_the_generator_the_key_and_the_digest() {
    on_each_curve(|case| {
        let r = |stuck_at: u8, d: u32, digest: u8| {
            let (private, mut pair) = (bytes(&small(d), case.width), vec![0; 2 * case.width]);
            let mut stuck = |drawn: &mut [u8]| {
                drawn.fill(stuck_at);
                Ok(())
            };
            let signed = case
                .curve
                .sign(&private, &[digest; 32], &mut pair, &mut stuck);
            assert_eq!(signed, Ok(()));
            pair[..case.width].to_vec()
        };
        assert_eq!(r(1, 1, 1), r(1, 1, 1));
        for other in [r(2, 1, 1), r(1, 2, 1), r(1, 1, 2)] {
            assert_ne!(other, r(1, 1, 1));
        }
    });
}

#[test]
fn verification_adds_a_point_to_itself() {
    on_each_curve(|case| {
        // With the key 1 and the digest r, both terms are half of the nonce's point.
        let width = case.width;
        let r = BigNum::from_slice(&case.pair(&case.public(&small(2)))[..width]).unwrap();
        let digest = bytes(&(&r << (8 * width as i32 - case.order.num_bits())), width);
        let public = case.pair(&case.public(&small(1)));
        let pair = bytes(&r, width).repeat(2);
        assert_eq!(case.curve.verify(&public, &digest, &pair), Ok(()));
    });
}

#[test]
fn a_coordinate_of_zero_is_accepted_only_when_reduced() {
    on_each_curve(|case| {
        let (width, context) = (case.width, &mut BigNumContext::new().unwrap());
        let compressed = [vec![2], vec![0; width]].concat();
        let point = EcPoint::from_bytes(&case.group, &compressed, context).unwrap();
        let (mut pair, mut secret) = (case.pair(&point), vec![0; width]);
        for d in [small(1), small(2), &case.order - &small(1)] {
            assert_eq!(
                case.curve.agree(&bytes(&d, width), &pair, &mut secret),
                Ok(())
            );
            assert_eq!(secret, case.pair(&case.times(&point, &d))[..width]);
        }
        let [mut p, mut a, mut b] = [0; 3].map(small);
        (case.group.components_gfp(&mut p, &mut a, &mut b, context)).unwrap();
        pair[..width].copy_from_slice(&bytes(&p, width));
        assert_eq!(case.curve.validate(&pair), Err(Error::Rejected));
    });
}

#[test]
fn signatures_are_the_same_without_tables() {
    on_each_curve(|case| {
        let sign = |curve: &dyn Curve| {
            let (private, mut pair) = (bytes(&small(7), case.width), vec![0; 2 * case.width]);
            curve.sign(&private, &[1; 32], &mut pair, &mut seeded(1))?;
            Ok(pair)
        };
        assert_eq!(
            without_tables(case.width, sign),
            Ok(sign(case.curve).unwrap())
        );
    });
}

#[test]
fn degenerate_signatures_are_rejected() {
    on_each_curve(|case| {
        let public = case.pair(&case.public(&small(1)));
        let (zero, one) = (small(0), small(1));
        // With this digest, the last pair sums to the point at infinity on the two shorter curves.
        let digest = bytes(&(&case.order - &one), case.width);
        for (r, s) in [
            (&zero, &zero),
            (&zero, &one),
            (&one, &zero),
            (&case.order, &one),
            (&one, &one),
        ] {
            let pair = [bytes(r, case.width), bytes(s, case.width)].concat();
            assert_eq!(
                case.curve.verify(&public, &digest, &pair),
                Err(Error::Rejected)
            );
        }
    });
}

#[test]
fn shared_secrets_are_openssls_and_need_a_point_on_the_curve() {
    on_each_curve(|case| {
        let (scalars, mut secret) = (case.scalars(), vec![0; case.width]);
        for (d, other) in scalars.iter().zip(scalars.iter().rev()) {
            let (private, peer) = (bytes(d, case.width), case.public(other));
            let mut pair = case.pair(&peer);
            assert_eq!(case.curve.agree(&private, &pair, &mut secret), Ok(()));
            assert_eq!(case.curve.validate(&pair), Ok(()));
            assert_eq!(secret, case.pair(&case.times(&peer, d))[..case.width]);

            pair[case.rng.usize(..2 * case.width)] ^= 1;
            for bad in [pair, vec![0; 2 * case.width], vec![0xff; 2 * case.width]] {
                assert_eq!(case.curve.validate(&bad), Err(Error::Rejected));
                assert_eq!(
                    case.curve.agree(&private, &bad, &mut secret),
                    Err(Error::Rejected)
                );
            }
        }
    });
}
