//! The fields of P-256 and Curve25519 against OpenSSL's big numbers. The conformance suite runs this
//! file too, so that on the board it tests the assembly.

#[path = "../src/field/mod.rs"]
#[allow(dead_code, unused_imports, reason = "the curves use the rest")]
mod field;

use field::{Element, P256, P25519, Prime, Words};
use openssl::bn::{BigNum, BigNumContext};

const EDGES: [u32; 8] = [0, 0, 1, 2, 1 << 31, u32::MAX - 1, u32::MAX, u32::MAX];

fn big(words: &Words) -> BigNum {
    BigNum::from_slice(&words.to_be_bytes()).unwrap()
}

fn small(value: u32) -> BigNum {
    BigNum::from_u32(value).unwrap()
}

fn words(number: &BigNum) -> Words {
    Words::from_be_bytes(&number.to_vec_padded(32).unwrap().try_into().unwrap())
}

/// The numbers below `bound` that lie near 0, a power of 2^32, 2^255, or a multiple of `p`.
fn boundaries(p: &BigNum, bound: &BigNum) -> Vec<BigNum> {
    let powers = [32, 96, 128, 192, 224, 255, 256].map(|bits| &small(1) << bits);
    let multiples = [0, 1, 2].map(|factor| p * &small(factor));
    let mut all = Vec::new();
    for centre in powers.iter().chain(&multiples) {
        for distance in [0, 1, 19, 38].map(small) {
            all.extend([centre + &distance, centre - &distance]);
        }
    }
    all.retain(|x| !x.is_negative() && x < bound);
    all.sort();
    all.dedup();
    all
}

/// Mostly of the limbs that set carries going.
fn strained(rng: &mut fastrand::Rng, bound: &BigNum) -> BigNum {
    let random_in_eight = [0, 1, 8][rng.usize(..3)];
    let limbs = [(); 8].map(|()| match rng.u8(..8) < random_in_eight {
        true => rng.u32(..),
        false => EDGES[rng.usize(..EDGES.len())],
    });
    &big(&Words(limbs)) % bound
}

/// Elements are the numbers below `bound`.
fn check_arithmetic<P: Prime>(bound: &BigNum) {
    let (p, r) = (&big(&P::P), &big(&P::R));
    let check = |a: &BigNum, b: &BigNum| {
        let (x, y) = (&words(a), &words(b));
        let [sum, difference, product] = [P::add, P::subtract, P::multiply].map(|f| big(&f(x, y)));
        assert!(sum < *bound && difference < *bound && product < *bound);
        assert_eq!(&sum % p, &(a + b) % p, "{a} + {b}");
        assert_eq!(&(&difference + b) % p, a % p, "{a} - {b}");
        assert_eq!(&(&product * r) % p, &(a * b) % p, "{a} * {b}");
    };
    let edges = boundaries(p, bound);
    for a in &edges {
        edges.iter().for_each(|b| check(a, b));
    }
    let rng = &mut fastrand::Rng::with_seed(1);
    for _ in 0..10_000 {
        check(&strained(rng, bound), &strained(rng, bound));
    }

    for x in boundaries(p, &(&small(1) << 256)) {
        assert_eq!(big(&Element::<P>::new(&words(&x)).number()), &x % p);
    }
}

#[test]
fn p256s_field_is_right_at_every_carry() {
    check_arithmetic::<P256>(&big(&P256::P));
}

#[test]
fn curve25519s_field_is_right_at_every_carry() {
    check_arithmetic::<P25519>(&(&small(1) << 256));
}

#[test]
fn inverses_in_each_field_are_openssls() {
    let order = Words::from_hex("ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551");
    let (rng, context) = (
        &mut fastrand::Rng::with_seed(2),
        &mut BigNumContext::new().unwrap(),
    );
    for modulus in [P256::P, P25519::P, order] {
        let p = &big(&modulus);
        let powers = (0..255).map(|bits| &small(1) << bits);
        let random: Vec<_> = (0..300).map(|_| strained(rng, p)).collect();
        for x in boundaries(p, p).into_iter().chain(powers).chain(random) {
            let mut expected = small(0);
            if x.num_bits() > 0 {
                expected.mod_inverse(&x, p, context).unwrap();
            }
            assert_eq!(big(&field::invert(&words(&x), &modulus)), expected, "{x}");
        }
    }
}
