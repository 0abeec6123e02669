//! Multiples of the base point, on the Edwards form of the curve.
//!
//! The formulas are those of RFC 8032, section 5.1.4, which hold for every pair of points.

use super::Element;
use crate::comb::{self, Digit, Row};
use crate::field::Words;
use crate::order::ED25519 as ORDER;

/// An entry is `(y + x) / 2`, `(y - x) / 2` and `d x y`.
static BASE: [Row<6>; 13] = include!(concat!(env!("OUT_DIR"), "/ed25519.rs"));

/// The point `(x / z, y / z)`, where `t z = x y`.
pub struct Point {
    x: Element,
    y: Element,
    z: Element,
    t: Element,
}

impl Point {
    /// `scalar` is reduced.
    pub fn times_base(scalar: &Words) -> Self {
        comb::multiply(&BASE, scalar, &ORDER)
    }

    pub fn encode(&self) -> [u8; 32] {
        self.encode_with(&self.z.inverse())
    }

    /// Encodes two points for the price of one inversion.
    pub fn encode_both(a: &Self, b: &Self) -> [[u8; 32]; 2] {
        let inverse = a.z.times(&b.z).inverse();
        [(a, b), (b, a)].map(|(point, other)| point.encode_with(&inverse.times(&other.z)))
    }

    /// Y, and the lowest bit of X.
    fn encode_with(&self, z_inverse: &Element) -> [u8; 32] {
        let mut y = self.y.times(z_inverse).number();
        y.0[7] |= self.x.times(z_inverse).number().0[0] << 31;
        y.to_le_bytes()
    }

    #[inline(always)]
    fn complete(&mut self, e: &Element, f: &Element, g: &Element, h: &Element) {
        self.x = e.times(f);
        self.y = g.times(h);
        self.z = f.times(g);
        self.t = e.times(h);
    }
}

impl comb::Point<6> for Point {
    fn start(row: &Row<6>, digit: Digit) -> Self {
        let [sum, difference, _] = &entry(row, digit);
        let (x, y) = (sum.minus(difference), sum.plus(difference));
        Self {
            x,
            y,
            z: Element::ONE,
            t: x.times(&y),
        }
    }

    #[inline(never)]
    fn add(&mut self, row: &Row<6>, digit: Digit) {
        let [sum, difference, product] = &entry(row, digit);
        let a = self.y.minus(&self.x).times(difference);
        let b = self.y.plus(&self.x).times(sum);
        let c = self.t.times(product);
        self.complete(
            &b.minus(&a),
            &self.z.minus(&c),
            &self.z.plus(&c),
            &b.plus(&a),
        );
    }

    #[inline(never)]
    fn double(&mut self) {
        let (a, b) = (self.x.squared(), self.y.squared());
        let (g, h) = (a.minus(&b), a.plus(&b));
        let e = h.minus(&self.x.plus(&self.y).squared());
        self.complete(&e, &self.z.squared().doubled().plus(&g), &g, &h);
    }
}

#[inline(always)]
fn entry(row: &Row<6>, digit: Digit) -> [Element; 3] {
    let mut entry = comb::select(row, digit);
    let [sum, difference, product] = &mut entry;
    sum.0.swap_if(&mut difference.0, digit.is_negative);
    product.negate_if(digit.is_negative);
    entry
}
