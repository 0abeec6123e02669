//! What the comparisons with OpenSSL share.

use openssl::bn::{BigNum, BigNumRef};

/// A repeatable stand-in for the core's generator.
pub fn seeded(seed: u64) -> impl FnMut(&mut [u8]) -> teasel_accel::Result<()> {
    let mut rng = fastrand::Rng::with_seed(seed);
    move |bytes| {
        rng.fill(bytes);
        Ok(())
    }
}

pub fn small(value: u32) -> BigNum {
    BigNum::from_u32(value).unwrap()
}

pub fn bytes(number: &BigNumRef, width: usize) -> Vec<u8> {
    number.to_vec_padded(width as i32).unwrap()
}

/// A number below `bound`. Every other one is made of the words that set carries going.
pub fn below(rng: &mut fastrand::Rng, bound: &BigNumRef) -> BigNum {
    let extreme = rng.bool();
    let mut word = || match extreme {
        true => [0, 1, 1 << 31, u32::MAX - 1, u32::MAX, u32::MAX][rng.usize(..6)],
        false => rng.u32(..),
    };
    let words = (bound.num_bits() as usize).div_ceil(32);
    let bytes: Vec<u8> = (0..words).flat_map(|_| word().to_be_bytes()).collect();
    &BigNum::from_slice(&bytes).unwrap() % bound
}
