//! Points of P-256, in Jacobian coordinates.
//!
//! Addition here is wrong for the identity, and for two points with the same X. A comb never meets
//! those. Its odd scalar `k` is below the order `n`, and the sum so far, plus or minus the next
//! term, is a sum of odd digits in distinct places, so it is not zero as an integer.
//!
//! - Before the last pass it is smaller than `n`.
//! - In the last pass it is smaller than `2n`, and even until the lowest digit `d` is added.
//! - That leaves `k - 2d = n`. But `d` is `k mod 64 - 32` and `n mod 64` is 17, so `d` would be 15
//!   and `k` above `n`.
//!
//! Were it to happen all the same, Z would stay zero, and the result fail the curve's equation.

use crate::comb::{self, ENTRIES, Row};
use crate::field::{self, P256, Words};

type Element = field::Element<P256>;

const B: Words =
    Words::from_hex("5ac635d8aa3a93e7b3ebbd55769886bc651d06b0cc53b0f63bce3c3e27d2604b");

/// A point that is on the curve.
pub struct Affine {
    x: Element,
    y: Element,
}

/// The point `(x / z^2, y / z^3)`.
#[derive(Clone, Copy)]
pub struct Jacobian {
    x: Element,
    y: Element,
    z: Element,
}

impl Affine {
    /// Checks that the coordinates are reduced, and on the curve.
    pub fn new(x: &Words, y: &Words) -> Option<Self> {
        let p = &<P256 as field::Prime>::P;
        let point = Self::checked(Element::new(x), Element::new(y));
        point.filter(|_| x.is_below(p) && y.is_below(p))
    }

    pub fn x(&self) -> Words {
        self.x.number()
    }

    pub fn y(&self) -> Words {
        self.y.number()
    }

    /// The sum of any two public points, or none for the identity.
    pub fn public_sum(&self, other: &Self) -> Option<Self> {
        let mut sum = Jacobian::new(&self.x, &self.y);
        if self.x.0.equals(&other.x.0) && self.y.0.equals(&other.y.0) {
            comb::Point::double(&mut sum);
        } else {
            sum.add_affine(&other.x, &other.y);
        }
        sum.affine()
    }

    /// The odd multiples, for a comb of one row.
    #[inline(never)]
    pub fn fill(&self, row: &mut Row<4>) {
        let mut twice = Jacobian::new(&self.x, &self.y);
        comb::Point::double(&mut twice);
        // Addition does not use the curve's constants. So it can work on the curve that is scaled
        // by this Z, where the doubled point is affine.
        let [x, y] = Jacobian::new(&self.x, &self.y).scaled(&twice.z);
        let mut multiples = [Jacobian::new(&x, &y); ENTRIES];
        // Each Z is the one before it times a ratio, so one inversion serves them all.
        let mut ratios = [Element::ONE; ENTRIES];
        for index in 1..ENTRIES {
            multiples[index] = multiples[index - 1];
            ratios[index] = multiples[index].add_affine(&twice.x, &twice.y);
        }
        let mut inverse = multiples[ENTRIES - 1].z.times(&twice.z).inverse();
        for index in (0..ENTRIES).rev() {
            let [x, y] = multiples[index].scaled(&inverse);
            comb::store(row, index, &[x.0, y.0]);
            inverse = inverse.times(&ratios[index]);
        }
    }

    fn checked(x: Element, y: Element) -> Option<Self> {
        let cubic = x.squared().times(&x).minus(&x.doubled()).minus(&x);
        let is_on_curve = y.squared().0.equals(&cubic.plus(&Element::new(&B)).0);
        is_on_curve.then_some(Self { x, y })
    }
}

impl Jacobian {
    /// Fails for the identity, and for a result that a fault has taken off the curve.
    #[inline(never)]
    pub fn affine(&self) -> Option<Affine> {
        let [x, y] = self.scaled(&self.z.inverse());
        Affine::checked(x, y)
    }

    fn new(x: &Element, y: &Element) -> Self {
        Self {
            x: *x,
            y: *y,
            z: Element::ONE,
        }
    }

    fn scaled(&self, factor: &Element) -> [Element; 2] {
        let square = factor.squared();
        [self.x.times(&square), self.y.times(&square).times(factor)]
    }

    /// Returns the factor by which Z grew.
    #[inline(never)]
    fn add_affine(&mut self, x: &Element, y: &Element) -> Element {
        let zz = self.z.squared();
        let run = x.times(&zz).minus(&self.x);
        let rise = y.times(&zz).times(&self.z).minus(&self.y);
        let square = run.squared();
        let (cube, moved_x) = (square.times(&run), square.times(&self.x));
        self.x = rise.squared().minus(&cube).minus(&moved_x.doubled());
        self.y = (moved_x.minus(&self.x).times(&rise)).minus(&self.y.times(&cube));
        self.z = self.z.times(&run);
        run
    }
}

impl comb::Point<4> for Jacobian {
    fn start(row: &Row<4>, digit: comb::Digit) -> Self {
        let [x, y] = &entry(row, digit);
        Self::new(x, y)
    }

    fn add(&mut self, row: &Row<4>, digit: comb::Digit) {
        let [x, y] = &entry(row, digit);
        self.add_affine(x, y);
    }

    #[inline(never)]
    fn double(&mut self) {
        let zz = self.z.squared();
        let third = self.x.minus(&zz).times(&self.x.plus(&zz));
        let slope = third.doubled().plus(&third);
        let y2 = self.y.doubled();
        let yy2 = y2.times(&self.y);
        let yy4 = yy2.doubled();
        let moved_x = self.x.times(&yy4);
        self.z = self.z.times(&y2);
        self.x = slope.squared().minus(&moved_x.doubled());
        self.y = (moved_x.minus(&self.x).times(&slope)).minus(&yy4.times(&yy2));
    }
}

#[inline(always)]
fn entry(row: &Row<4>, digit: comb::Digit) -> [Element; 2] {
    let mut entry = comb::select(row, digit);
    entry[1].negate_if(digit.is_negative);
    entry
}
