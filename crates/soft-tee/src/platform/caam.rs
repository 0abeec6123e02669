//! The quirks of OP-TEE's CAAM drivers, as core/drivers/crypto/caam has them in 4.10.
//!
//! Where a driver gives a wrong result, so does this. Where it would overrun a buffer, this panics.

use teasel_descriptor::limits::CAAM_AAD_LEN;
use teasel_descriptor::{Fault, PrivateKey, RsaCrt};
use teasel_ta_logic::{Bytes, OwnedKey, Result};

const MARK: [u8; 4] = 0xcaaf_bffb_u32.to_le_bytes();
const BLACK_CCM: u32 = 2;
/// A blob's own key and MAC. Here they are zeroes, and the number is merely inverted.
const PADDING: [u8; 48] = [0; 48];
const HEADER_LEN: usize = 12;

/// An operation's key buffer, which `caam_cpy_buf` sizes once.
#[derive(Clone, Default)]
pub struct KeyBuffer(Option<usize>);

/// A message's buffer for associated data, whose overflow `caam_cpy_block_src` drops.
#[derive(Clone)]
pub struct AadBuffer {
    capacity: usize,
    filled: usize,
}

impl KeyBuffer {
    /// The key that the hardware gets.
    pub fn fit(&mut self, key: &[u8]) -> Bytes {
        let mut kept = Bytes::new(vec![0; *self.0.get_or_insert(key.len())]);
        kept.iter_mut().zip(key).for_each(|(to, from)| *to = *from);
        kept
    }
}

impl AadBuffer {
    pub fn new(declared: Option<usize>) -> Result<AadBuffer> {
        let capacity = declared.filter(|len| *len <= CAAM_AAD_LEN);
        Ok(AadBuffer {
            capacity: capacity.ok_or(Fault::GcmTooLong)?,
            filled: 0,
        })
    }

    /// The part of `aad` that is authenticated.
    pub fn keep<'a>(&mut self, aad: &'a [u8]) -> &'a [u8] {
        if self.capacity == 0 {
            self.capacity = aad.len();
        }
        let kept = &aad[..aad.len().min(self.capacity - self.filled)];
        self.filled += kept.len();
        kept
    }
}

/// A generated key as the drivers give it out.
pub fn to_blobs(key: &PrivateKey) -> Result<OwnedKey> {
    map_numbers(key, |number| {
        let [kind, len] = [BLACK_CCM, number.len() as u32].map(u32::to_le_bytes);
        Bytes::new([&MARK[..], &kind, &len, &PADDING, &inverted(number)].concat())
    })
}

/// The key that the drivers take `key` for: see `caam_key_deserialize_from_bn`.
pub fn from_blobs(key: &PrivateKey) -> Result<OwnedKey> {
    map_numbers(key, |number| {
        let zeroes = number.iter().take_while(|byte| **byte == 0).count();
        let blob = &number[zeroes..];
        if blob.iter().zip(MARK).any(|(byte, mark)| *byte != mark) {
            return Bytes::new(number.to_vec());
        }
        let content = blob.get(HEADER_LEN + PADDING.len()..).unwrap_or_default();
        let stated_len = blob.get(8..HEADER_LEN);
        let fits = stated_len == Some(&(content.len() as u32).to_le_bytes());
        assert!(fits, "a false blob overruns the core's heap");
        inverted(content)
    })
}

/// Panics if the time that it takes to strip the zeroes of `result` would tell a caller something.
pub fn check_blinded(result: &[u8]) {
    let zeroes = result.iter().take_while(|byte| **byte == 0).count();
    assert!(zeroes < 8 || zeroes == result.len(), "unblinded RSA result");
}

fn inverted(bytes: &[u8]) -> Bytes {
    Bytes::new(bytes.iter().map(|byte| !byte).collect())
}

/// There are drivers for RSA and EC only.
fn map_numbers(key: &PrivateKey, change: impl Fn(&[u8]) -> Bytes) -> Result<OwnedKey> {
    match *key {
        PrivateKey::Rsa { n, e, d, crt } => {
            let crt = crt.map(|crt| [crt.p, crt.q, crt.dp, crt.dq, crt.qinv].map(&change));
            let crt = (crt.as_ref()).map(|[p, q, dp, dq, qinv]| RsaCrt { p, q, dp, dq, qinv });
            let d = &change(d);
            OwnedKey::new(&PrivateKey::Rsa { n, e, d, crt })
        }
        PrivateKey::Ec {
            curve,
            scalar,
            point,
        } => OwnedKey::new(&PrivateKey::Ec {
            curve,
            scalar: &change(scalar),
            point,
        }),
        _ => OwnedKey::new(key),
    }
}
