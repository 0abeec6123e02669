//! Scalars: arithmetic modulo the order of a group, in constant time.

use crate::field::{self, Words};
use crate::limbs::{self, Block};
use crate::montgomery::Ring;

/// An odd prime of up to 256 bits.
pub struct Order {
    pub n: Words,
    /// 2^512 modulo `n`.
    r_squared: Words,
}

pub const P256: Order = Order {
    n: Words::from_hex("ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551"),
    r_squared: Words::from_hex("66e12d94f3d956202845b2392b6bec594699799c49bd6fa683244c95be79eea2"),
};

pub const ED25519: Order = Order {
    n: Words::from_hex("1000000000000000000000000000000014def9dea2f79cd65812631a5cf5d3ed"),
    r_squared: Words::from_hex("0399411b7c309a3dceec73d217f5be65d00e1ba768859347a40611e3449c0f01"),
};

impl Order {
    /// Whether `x` is neither zero nor as large as the order.
    pub fn admits(&self, x: &Words) -> bool {
        x.is_below(&self.n) & !x.equals(&Words::ZERO)
    }

    pub fn reduce(&self, x: &Words) -> Words {
        self.multiply(x, &Words::small(1))
    }

    /// Reduces `low + 2^256 high`.
    pub fn reduce_wide(&self, low: &Words, high: &Words) -> Words {
        self.add(&self.reduce(low), &self.montgomery(high, &self.r_squared))
    }

    /// Both terms are reduced.
    pub fn add(&self, a: &Words, b: &Words) -> Words {
        let (mut sum, mut result) = ([[0; 4]; 2], Words::ZERO);
        let overflow = limbs::add(&mut sum, blocks(a), blocks(b));
        self.ring()
            .reduce_once(result.0.as_chunks_mut().0, &sum, overflow);
        result
    }

    /// The factors need not be reduced.
    pub fn multiply(&self, a: &Words, b: &Words) -> Words {
        self.montgomery(&self.montgomery(a, &self.r_squared), b)
    }

    /// `x` is reduced. Zero gives zero.
    pub fn invert(&self, x: &Words) -> Words {
        field::invert(x, &self.n)
    }

    /// `a b / 2^256`, where at least one factor is reduced.
    #[inline(never)]
    fn montgomery(&self, a: &Words, b: &Words) -> Words {
        let (mut product, mut result) = ([[0; 4]; 4], Words::ZERO);
        limbs::multiply(&mut product, blocks(a), blocks(b));
        self.ring().reduce(result.0.as_chunks_mut().0, &mut product);
        result
    }

    fn ring(&self) -> Ring<'_> {
        let n = blocks(&self.n);
        Ring {
            n,
            inverse: Ring::inverse_for(n),
        }
    }
}

pub fn blocks(x: &Words) -> &[Block] {
    x.0.as_chunks().0
}
