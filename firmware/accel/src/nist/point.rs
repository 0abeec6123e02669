//! Points on a curve `y^2 = x^3 - 3x + b` whose coordinates take `N` blocks.
//!
//! The formulas are those of Renes, Costello and Batina, "Complete addition formulas for prime
//! order elliptic curves", algorithms 4 and 6. They hold for every pair of points, so nothing
//! branches on the identity or on a doubling.

use core::hint::black_box;

use crate::limbs::{self, Block};
use crate::montgomery::Ring;

/// The identity and the first eight multiples.
const MULTIPLES: usize = 9;

/// A number below the prime.
pub type Element<const N: usize> = [Block; N];

/// Projective coordinates X, Y and Z. Only their ratios count, so they need no conversion to or
/// from Montgomery's form.
pub type Point<const N: usize> = [Element<N>; 3];

pub struct Equation<const N: usize> {
    p: Element<N>,
    inverse: u32,
    /// In Montgomery's form.
    b: Element<N>,
}

/// The small multiples of a point, laid out for [`limbs::select`].
#[derive(Clone, Copy)]
pub struct Multiples<const N: usize>([[[Block; MULTIPLES]; N]; 3]);

impl<const N: usize> Equation<N> {
    pub const EMPTY: Self = Self {
        p: [[0; 4]; N],
        inverse: 0,
        b: [[0; 4]; N],
    };
    pub const ONE: Element<N> = {
        let mut one = [[0; 4]; N];
        one[0][0] = 1;
        one
    };
    pub const IDENTITY: Point<N> = [[[0; 4]; N], Self::ONE, [[0; 4]; N]];

    /// `b` is in Montgomery's form: times 2 to the width of `N` blocks.
    pub fn new(p: Element<N>, b: Element<N>) -> Self {
        Self {
            p,
            inverse: Ring::inverse_for(&p),
            b,
        }
    }

    pub fn add(&self, [x1, y1, z1]: &Point<N>, [x2, y2, z2]: &Point<N>) -> Point<N> {
        let (xx, yy, zz) = (self.mul(x1, x2), self.mul(y1, y2), self.mul(z1, z2));
        // a1 b2 + a2 b1, from the products that are at hand.
        let cross = |a1, b1, a2, b2, aa, bb| {
            let product = self.mul(&self.sum(a1, b1), &self.sum(a2, b2));
            self.sub(&product, &self.sum(aa, bb))
        };
        let xy = cross(x1, y1, x2, y2, &xx, &yy);
        let yz = cross(y1, z1, y2, z2, &yy, &zz);
        let xz = cross(x1, z1, x2, z2, &xx, &zz);
        let [x, y, minus, slope] = self.shared_terms([&xx, &yy, &zz], [&xy, &yz, &xz]);
        [
            x,
            y,
            self.sum(&self.mul(&yz, &minus), &self.mul(&xy, &slope)),
        ]
    }

    pub fn double(&self, [x, y, z]: &Point<N>) -> Point<N> {
        let (xx, yy, zz) = (self.mul(x, x), self.mul(y, y), self.mul(z, z));
        let twice = |a: &Element<N>| self.sum(a, a);
        let (xy, yz, xz) = (
            twice(&self.mul(x, y)),
            twice(&self.mul(y, z)),
            twice(&self.mul(x, z)),
        );
        let [x, y, ..] = self.shared_terms([&xx, &yy, &zz], [&xy, &yz, &xz]);
        [x, y, twice(&twice(&self.mul(&yz, &yy)))]
    }

    pub fn times_power_of_two(&self, point: &mut Point<N>, exponent: usize) {
        for _ in 0..exponent {
            *point = self.double(point);
        }
    }

    /// X and Y of a sum, and the two terms from which addition gets Z.
    #[inline(always)]
    fn shared_terms(
        &self,
        [xx, yy, zz]: [&Element<N>; 3],
        [xy, yz, xz]: [&Element<N>; 3],
    ) -> [Element<N>; 4] {
        let thrice = |a: &Element<N>| self.sum(&self.sum(a, a), a);
        let offset = thrice(&self.sub(xz, &self.mul(&self.b, zz)));
        let (plus, minus) = (self.sum(yy, &offset), self.sub(yy, &offset));
        let rest = thrice(&self.sub(&self.mul(&self.b, xz), &self.sum(&thrice(zz), xx)));
        let slope = thrice(&self.sub(xx, zz));
        let x = self.sub(&self.mul(xy, &plus), &self.mul(yz, &rest));
        let y = self.sum(&self.mul(&plus, &minus), &self.mul(&slope, &rest));
        [x, y, minus, slope]
    }

    #[inline(always)]
    fn ring(&self) -> Ring<'_> {
        Ring {
            n: &self.p,
            inverse: self.inverse,
        }
    }

    #[inline(never)]
    fn mul(&self, a: &Element<N>, b: &Element<N>) -> Element<N> {
        let (mut product, mut result) = ([[[0; 4]; N]; 2], [[0; 4]; N]);
        limbs::multiply(product.as_flattened_mut(), a, b);
        self.ring().reduce(&mut result, product.as_flattened_mut());
        result
    }

    #[inline(never)]
    fn sum(&self, a: &Element<N>, b: &Element<N>) -> Element<N> {
        let (mut sum, mut result) = ([[0; 4]; N], [[0; 4]; N]);
        let overflow = limbs::add(&mut sum, a, b);
        self.ring().reduce_once(&mut result, &sum, overflow);
        result
    }

    #[inline(never)]
    fn sub(&self, a: &Element<N>, b: &Element<N>) -> Element<N> {
        let mut result = [[0; 4]; N];
        self.ring().subtract(&mut result, a, b);
        result
    }
}

impl<const N: usize> Multiples<N> {
    pub const EMPTY: Self = Self([[[[0; 4]; MULTIPLES]; N]; 3]);

    pub fn fill(&mut self, equation: &Equation<N>, point: &Point<N>) {
        let mut multiple = Equation::IDENTITY;
        for index in 0..MULTIPLES {
            if index > 0 {
                multiple = equation.add(&multiple, point);
            }
            limbs::store(self.0.as_flattened_mut(), index, multiple.as_flattened());
        }
    }

    /// Adds the multiple for a secret digit from -8 to 8.
    pub fn add_to(&self, equation: &Equation<N>, sum: &mut Point<N>, digit: i8) {
        let negative = black_box(i32::from(digit) >> 31) as u32;
        let magnitude = (i32::from(digit) as u32 ^ negative).wrapping_sub(negative);
        let mut term = Equation::IDENTITY;
        limbs::select(term.as_flattened_mut(), self.0.as_flattened(), magnitude);
        let negated = equation.sub(&[[0; 4]; N], &term[1]);
        for (y, negated) in term[1]
            .as_flattened_mut()
            .iter_mut()
            .zip(negated.as_flattened())
        {
            *y ^= (*y ^ negated) & negative;
        }
        *sum = equation.add(sum, &term);
    }
}
