//! RSA keys, between big-endian bytes and the arithmetic's limbs.

use alloc::vec::Vec;

use teasel_accel::rsa::{self, KeyPair};
use teasel_descriptor::{Fault, PrivateKey, RsaCrt};
use teasel_ta_logic::{Bytes, OwnedKey, Result, zeroed};
use zeroize::{Zeroize, Zeroizing};

use super::{random, wiped};

const EXPONENT: u32 = 65537;

/// n, e, d, p, q, dp, dq and qinv. Those that the key lacks are empty.
#[derive(Default)]
pub struct Key([Zeroizing<Vec<u32>>; 8]);

impl Key {
    pub fn private(n: &[u8], e: &[u8], d: &[u8], crt: Option<RsaCrt>) -> Result<Self> {
        match crt {
            Some(RsaCrt { p, q, dp, dq, qinv }) => Self::new(&[n, e, d, p, q, dp, dq, qinv]),
            None => Self::new(&[n, e, d]),
        }
    }

    pub fn public(n: &[u8], e: &[u8]) -> Result<Self> {
        Self::new(&[n, e])
    }

    pub fn apply(&self, block: &mut [u8]) -> teasel_accel::Result<()> {
        let [n, e, d, p, q, dp, dq, q_inverse] = self.0.each_ref().map(|limbs| &limbs[..]);
        let key = rsa::Key {
            n,
            e,
            d,
            p,
            q,
            dp,
            dq,
            q_inverse,
        };
        match d {
            [] => key.apply_public(block),
            _ => key.apply_private(block, &mut random),
        }
    }

    fn new(numbers: &[&[u8]]) -> Result<Self> {
        let mut key = Self::default();
        for (limbs, number) in key.0.iter_mut().zip(numbers) {
            let chunks = number.rchunks(4);
            (limbs.try_reserve_exact(chunks.len())).map_err(|_| Fault::NoMemory)?;
            let append = |high: u32, &low: &u8| high << 8 | u32::from(low);
            limbs.extend(chunks.map(|chunk| chunk.iter().fold(0, append)));
        }
        Ok(key)
    }
}

#[inline(never)]
pub fn generate(bits: usize) -> Result<OwnedKey> {
    let mut pair = KeyPair::EMPTY;
    let outcome = wiped(|| rsa::generate(&mut pair, bits, &[EXPONENT], &mut random));
    let KeyPair {
        n,
        d,
        p,
        q,
        dp,
        dq,
        q_inverse,
    } = &mut pair;
    let numbers: [&mut [u32]; 8] = [n, &mut [EXPONENT], d, p, q, dp, dq, q_inverse];
    let [n, e, d, p, q, dp, dq, qinv] = numbers.map(take_bytes);
    outcome.map_err(|_| Fault::Internal)?;
    let (p, q, dp, dq, qinv) = (&p?, &q?, &dp?, &dq?, &qinv?);
    OwnedKey::new(&PrivateKey::Rsa {
        n: &n?,
        e: &e?,
        d: &d?,
        crt: Some(RsaCrt { p, q, dp, dq, qinv }),
    })
}

/// The number without leading zeroes, as the core gives it. The limbs are wiped, come what may.
fn take_bytes(limbs: &mut [u32]) -> Result<Bytes> {
    let low_first = || limbs.iter().flat_map(|limb| limb.to_le_bytes());
    let zeroes = low_first().rev().take_while(|&byte| byte == 0).count();
    let bytes = zeroed(size_of_val(limbs) - zeroes).map(|mut bytes| {
        let places = bytes.iter_mut().rev().zip(low_first());
        places.for_each(|(place, byte)| *place = byte);
        bytes
    });
    limbs.zeroize();
    bytes
}
