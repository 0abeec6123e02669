//! Inversion in constant time, by Bernstein and Yang's division steps.
//!
//! With `f` the modulus and `g` the number, each step halves `g`, after adding or subtracting `f`
//! to make it even. Throughout, `f = d x` and `g = e x`. In the end `g` is 0 and `f` is 1 or -1.

use core::array::from_fn;

use super::{Words, opaque};

const BITS: usize = 30;
const MASK: i32 = (1 << BITS) - 1;
/// When delta starts at one half, 590 steps are known to be enough for 256 bits.
const BATCHES: usize = 20;

/// Limbs of 30 bits. The last has the sign, and all further bits.
type Signed = [i32; 9];

/// `1 / x`, for `x` below the odd prime `modulus`. Zero gives zero.
#[inline(never)]
pub fn invert(x: &Words, modulus: &Words) -> Words {
    let m = split(modulus);
    // An odd number is its own inverse to three bits, and each of Newton's steps doubles that.
    let m_inverse = (0..4).fold(m[0], |y, _| {
        y.wrapping_mul(2i32.wrapping_sub(m[0].wrapping_mul(y)))
    });
    let (mut f, mut g) = (m, split(x));
    let (mut d, mut e) = ([0; 9], split(&Words::small(1)));
    let mut zeta = -1;
    for _ in 0..BATCHES {
        let rows = steps(&mut zeta, f[0], g[0]);
        [f, g] = rows.map(|[u, v]| shifted_sum([(u, &f), (v, &g)]));
        [d, e] = rows.map(|[u, v]| {
            // The multiple of the modulus that makes the sum divisible, from -2^29 to 2^29.
            let low = u.wrapping_mul(d[0]).wrapping_add(v.wrapping_mul(e[0]));
            let multiple = low.wrapping_mul(m_inverse).wrapping_neg() << 2 >> 2;
            shifted_sum([(u, &d), (v, &e), (multiple, &m)])
        });
    }

    // Each batch added at most half the modulus to the size of `d`.
    let negative = |x: &Signed| opaque((x[8] >> 31) as u32) as i32;
    d = sum(negative(&f) | 1, &d, 0, &m);
    for multiple in [-8, -4, -2, -1] {
        d = sum(1, &d, multiple * (negative(&d) | 1), &m);
    }
    join(&sum(1, &d, -negative(&d), &m))
}

/// Takes 30 steps, which the low limbs decide. Returns the factors of `f` and `g` in the new `f`
/// and in the new `g`, times 2^30. `zeta` is `-delta - 1/2`.
#[inline(never)]
fn steps(zeta: &mut i32, f: i32, g: i32) -> [[i32; 2]; 2] {
    let (mut f, mut g) = ([f, 1, 0], [g, 0, 1]);
    for _ in 0..BITS {
        let (odd, positive) = (opaque(g[0] as u32 & 1) as i32, *zeta >> 31);
        let factor = opaque((odd * (positive | 1)) as u32) as i32;
        let swap = opaque((factor >> 31) as u32) as i32;
        g = from_fn(|i| g[i].wrapping_add(factor.wrapping_mul(f[i])));
        f = from_fn(|i| f[i].wrapping_sub(swap.wrapping_mul(g[i])));
        *zeta = (*zeta ^ swap) - 1;
        (g[0], f[1], f[2]) = (g[0] >> 1, f[1] << 1, f[2] << 1);
    }
    [[f[1], f[2]], [g[1], g[2]]]
}

/// The sum of the products, over 2^30, which divides it.
#[inline(never)]
fn shifted_sum<const TERMS: usize>(terms: [(i32, &Signed); TERMS]) -> Signed {
    let column = |carry: i64, i: usize| {
        let products = terms.map(|(factor, x)| i64::from(factor) * i64::from(x[i]));
        products.into_iter().fold(carry, |sum, term| sum + term)
    };
    let (mut result, mut carry) = ([0; 9], column(0, 0) >> BITS);
    for i in 1..9 {
        carry = column(carry, i);
        (result[i - 1], carry) = (carry as i32 & MASK, carry >> BITS);
    }
    result[8] = carry as i32;
    result
}

/// `u a + v b`.
#[inline(never)]
fn sum(u: i32, a: &Signed, v: i32, b: &Signed) -> Signed {
    let mut carry = 0;
    from_fn(|i| {
        carry = (carry >> BITS) + i64::from(u) * i64::from(a[i]) + i64::from(v) * i64::from(b[i]);
        carry as i32 & if i < 8 { MASK } else { -1 }
    })
}

fn split(x: &Words) -> Signed {
    from_fn(|i| x.bits_from(i * BITS) as i32 & MASK)
}

fn join(x: &Signed) -> Words {
    Words(from_fn(|i| {
        (x[i] as u32) >> (2 * i) | (x[i + 1] as u32) << (BITS - 2 * i)
    }))
}
