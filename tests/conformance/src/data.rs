use std::env;
use std::ops::{Range, RangeBounds};

use fastrand::Rng;

/// Seeded lengths, splits and contents.
pub struct Data(Rng);

/// `TEASEL_SEED`, or 1.
pub fn seed() -> u64 {
    env::var("TEASEL_SEED").map_or(1, |seed| seed.parse().expect("TEASEL_SEED is a number"))
}

impl Data {
    /// Each `stream` gives other data under the same seed.
    pub fn new(stream: u64) -> Data {
        Data(Rng::with_seed(seed() << 32 ^ stream))
    }

    pub fn number(&mut self, range: impl RangeBounds<usize>) -> usize {
        self.0.usize(range)
    }

    pub fn coin(&mut self) -> bool {
        self.0.bool()
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.number(..choices.len())]
    }

    pub fn array<const N: usize>(&mut self) -> [u8; N] {
        std::array::from_fn(|_| self.0.u8(..))
    }

    pub fn bytes(&mut self, len: usize) -> Vec<u8> {
        let mut bytes = vec![0; len];
        self.0.fill(&mut bytes);
        bytes
    }

    /// A length below 2^`bits`, with every order of magnitude as likely as any other.
    pub fn length(&mut self, bits: usize) -> usize {
        let bits = self.number(1..=bits);
        self.number(..1 << bits)
    }

    /// Bytes of such a length.
    pub fn message(&mut self, bits: usize) -> Vec<u8> {
        let len = self.length(bits);
        self.bytes(len)
    }

    /// Cuts `len` bytes, at multiples of `unit`, into up to six pieces, some perhaps empty.
    pub fn pieces(&mut self, len: usize, unit: usize) -> Vec<Range<usize>> {
        let mut cuts = vec![0, len];
        for _ in 0..self.number(..6) {
            cuts.push(self.number(..=len / unit) * unit);
        }
        cuts.sort_unstable();
        cuts.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }

    /// A copy of `bytes` with one bit changed.
    pub fn flipped(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut changed = bytes.to_vec();
        changed[self.number(..bytes.len())] ^= 1 << self.number(..8);
        changed
    }
}
