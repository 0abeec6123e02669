//! RSA against OpenSSL's big numbers.

mod common;

use common::{below, bytes, seeded, small};
use openssl::bn::{BigNum, BigNumContext, BigNumRef};
use openssl::rsa::Rsa;
use teasel_accel::Error;
use teasel_accel::rsa::{Key, KeyPair, generate};

/// n, e, d, p, q, dp, dq and the inverse of q.
struct Components([Vec<u32>; 8]);

impl Components {
    fn from_primes(p: &BigNum, q: &BigNum, e: u32) -> Option<Self> {
        let inverse = |x: &BigNum, modulus: &BigNum| {
            let mut result = small(0);
            let context = &mut BigNumContext::new().unwrap();
            result
                .mod_inverse(x, modulus, context)
                .ok()
                .map(|()| result)
        };
        let (e, p1, q1) = (small(e), p - &small(1), q - &small(1));
        let d = inverse(&e, &(&p1 * &q1))?;
        let all = [
            &(p * q),
            &e,
            &d,
            p,
            q,
            &(&d % &p1),
            &(&d % &q1),
            &inverse(q, p)?,
        ];
        Some(Self(all.map(|number| limbs(number))))
    }

    /// A key whose primes are the first from seeded starting points.
    fn seeded(rng: &mut fastrand::Rng, p_bits: i32, q_bits: i32, e: u32) -> Self {
        loop {
            let [p, q] = [p_bits, q_bits].map(|bits| {
                let mut start = below(rng, &(&small(1) << bits));
                start.set_bit(bits - 1).unwrap();
                start.set_bit(0).unwrap();
                next_prime(start, 2)
            });
            if let Some(key) = Self::from_primes(&p, &q, e) {
                return key;
            }
        }
    }

    fn key(&self) -> Key<'_> {
        let [n, e, d, p, q, dp, dq, q_inverse] = self.0.each_ref().map(Vec::as_slice);
        Key {
            n,
            e,
            d,
            p,
            q,
            dp,
            dq,
            q_inverse,
        }
    }
}

fn next_prime(mut candidate: BigNum, step: i32) -> BigNum {
    let context = &mut BigNumContext::new().unwrap();
    let step = BigNum::from_dec_str(&step.to_string()).unwrap();
    while !candidate.is_prime_fasttest(1, context, true).unwrap() {
        candidate = &candidate + &step;
    }
    candidate
}

fn limbs(number: &BigNumRef) -> Vec<u32> {
    let bytes = bytes(number, (number.num_bytes() as usize).next_multiple_of(4));
    let words = bytes.as_chunks().0.iter().rev();
    words.map(|word| u32::from_be_bytes(*word)).collect()
}

fn number(limbs: &[u32]) -> BigNum {
    let bytes: Vec<u8> = limbs
        .iter()
        .rev()
        .flat_map(|limb| limb.to_be_bytes())
        .collect();
    BigNum::from_slice(&bytes).unwrap()
}

fn power(base: &BigNum, exponent: &[u32], n: &BigNum) -> Vec<u8> {
    let mut result = small(0);
    let context = &mut BigNumContext::new().unwrap();
    result.mod_exp(base, &number(exponent), n, context).unwrap();
    bytes(&result, n.num_bytes() as usize)
}

/// Checks private operations, with the primes and without, on edge and random inputs.
fn check_private(key: Key, rng: &mut fastrand::Rng, count: usize) {
    let n = number(key.n);
    let edges = [
        small(0),
        small(1),
        &n - &small(1),
        number(key.p),
        number(key.q),
    ];
    let inputs: Vec<_> = (0..count).map(|_| below(rng, &n)).chain(edges).collect();
    for (index, input) in inputs.iter().enumerate() {
        let expected = power(input, key.d, &n);
        let without_primes = Key { p: &[], ..key };
        for key in [key, without_primes]
            .iter()
            .take(if index < 2 { 2 } else { 1 })
        {
            let mut block = bytes(input, expected.len());
            assert_eq!(
                key.apply_private(&mut block, &mut seeded(rng.u64(..))),
                Ok(())
            );
            assert_eq!(block, expected, "{input} modulo {n}");
        }
    }
}

#[test]
fn public_powers_are_right_for_moduli_of_every_shape() {
    let rng = &mut fastrand::Rng::with_seed(1);
    for bits in (2..300)
        .chain((300..4096).step_by(37))
        .chain([2047, 2048, 2049, 4095, 4096])
    {
        let (top, bound) = (&small(1) << (bits - 1), &small(1) << bits);
        let mut random = &top + &below(rng, &top);
        random.set_bit(0).unwrap();
        for n in [random, &top + &small(1), &bound - &small(1)] {
            for input in [below(rng, &n), below(rng, &n), &n - &small(1)] {
                let e = [[0, 1, 3, 65537, rng.u32(..)][rng.usize(..5)]];
                let key = Key {
                    n: &limbs(&n),
                    e: &e,
                    ..Key::default()
                };
                let mut block = bytes(&input, n.num_bytes() as usize);
                assert_eq!(key.apply_public(&mut block), Ok(()));
                assert_eq!(block, power(&input, &e, &n), "{input}^{e:?} modulo {n}");
            }
        }
    }
}

#[test]
fn private_powers_are_right_for_even_odd_and_lopsided_keys() {
    let rng = &mut fastrand::Rng::with_seed(2);
    let shapes = [
        (128, 128, 3, 200),
        (129, 127, 17, 200),
        (512, 512, 65537, 100),
        (513, 512, 3, 30),
        (300, 900, 65537, 20),
        (1000, 100, u32::MAX - 4, 20),
        (1024, 1024, 65537, 30),
        (1100, 1099, 65537, 5),
        (2048, 2048, 65537, 3),
    ];
    for (p_bits, q_bits, e, count) in shapes {
        check_private(Components::seeded(rng, p_bits, q_bits, e).key(), rng, count);
    }
}

#[test]
fn private_powers_are_right_for_primes_beside_powers_of_two() {
    let rng = &mut fastrand::Rng::with_seed(3);
    for bits in [256, 512] {
        let all_ones = next_prime(&(&small(1) << bits) - &small(1), -2);
        let all_zeroes = next_prime(&(&small(1) << bits) + &small(1), 2);
        for (p, q) in [(&all_ones, &all_zeroes), (&all_zeroes, &all_ones)] {
            check_private(Components::from_primes(p, q, 65537).unwrap().key(), rng, 40);
        }
    }
}

#[test]
fn a_fault_in_any_crt_value_releases_nothing() {
    let rng = &mut fastrand::Rng::with_seed(4);
    for component in 3..8 {
        let mut components = Components::seeded(rng, 256, 256, 65537);
        components.0[component][1] ^= 4;
        let mut block = [0x11; 64];
        block[0] = 0;
        let before = block;
        let outcome = components.key().apply_private(&mut block, &mut seeded(5));
        assert_eq!((outcome, block), (Err(Error::Fault), before));
    }
}

#[test]
fn the_input_is_blinded_by_the_generator() {
    let components = Components::seeded(&mut fastrand::Rng::with_seed(6), 256, 256, 65537);
    let (key, mut block) = (components.key(), bytes(&small(2), 64));
    assert_eq!(
        key.apply_private(&mut block, &mut |_| Err(Error::Fault)),
        Err(Error::Fault)
    );
    // A factor of zero wipes the input out, which the final check then notices.
    let mut zeroes = |bytes: &mut [u8]| {
        bytes.fill(0);
        Ok(())
    };
    for key in [key, Key { p: &[], ..key }] {
        assert_eq!(
            key.apply_private(&mut block, &mut zeroes),
            Err(Error::Fault)
        );
    }
}

#[test]
fn bad_inputs_and_unusual_keys_are_told_apart() {
    let components = Components::seeded(&mut fastrand::Rng::with_seed(7), 256, 256, 65537);
    let key = components.key();
    for mut block in [
        bytes(&number(key.n), 64),
        vec![0xff; 64],
        vec![0; 63],
        vec![0; 513],
    ] {
        assert_eq!(key.apply_public(&mut block), Err(Error::Rejected));
        assert_eq!(
            key.apply_private(&mut block, &mut seeded(8)),
            Err(Error::Rejected)
        );
    }
    let unusual = [
        Key { n: &[], ..key },
        Key { n: &[1], ..key },
        Key { n: &[2; 16], ..key },
        Key {
            n: &[1; 129],
            ..key
        },
        Key { e: &[4], ..key },
        Key {
            p: &[2],
            q: &[2],
            ..key
        },
        Key { dp: key.n, ..key },
        Key {
            q_inverse: key.n,
            ..key
        },
        Key {
            d: &[],
            p: &[],
            ..key
        },
    ];
    for key in unusual {
        assert_eq!(
            key.apply_private(&mut [0; 64], &mut seeded(9)),
            Err(Error::Unsupported)
        );
    }
}

#[test]
fn generated_keys_pass_openssls_check() {
    let wide = [1, 0, 1];
    let requests: [(usize, &[u32]); 8] = [
        (256, &[3]),
        (257, &[65537]),
        (1024, &[3]),
        (1024, &wide),
        (1031, &[65537]),
        (2048, &[65537]),
        (3072, &[65537]),
        (4096, &[65537]),
    ];
    for (seed, (bits, e)) in (0..).zip(requests) {
        let mut pair = KeyPair::EMPTY;
        assert_eq!(generate(&mut pair, bits, e, &mut seeded(seed)), Ok(()));
        let k = pair.key(e);
        let [n, e, d, p, q, dp, dq, qi] =
            [k.n, k.e, k.d, k.p, k.q, k.dp, k.dq, k.q_inverse].map(number);
        assert_eq!(n.num_bits() as usize, bits);
        let key = Rsa::from_private_components(n, e, d, p, q, dp, dq, qi).unwrap();
        assert!(key.check_key().unwrap());
    }
}

#[test]
fn generation_ends_with_a_stuck_generator_or_an_unusual_request() {
    let mut pair = KeyPair::EMPTY;
    let mut stuck = |bytes: &mut [u8]| {
        bytes.fill(0xff);
        Ok(())
    };
    assert_eq!(
        generate(&mut pair, 512, &[65537], &mut stuck),
        Err(Error::Fault)
    );
    for (bits, e) in [(0, 3), (255, 3), (4097, 3), (1024, 1), (1024, 4)] {
        assert_eq!(
            generate(&mut pair, bits, &[e], &mut stuck),
            Err(Error::Unsupported)
        );
    }
}
