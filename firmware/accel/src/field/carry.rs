//! Arithmetic with carries, which the standard library has only from Rust 1.91 on.

pub trait Carry: Sized {
    /// `self + other + carry`, and whether that overflowed.
    #[cfg_attr(target_arch = "arm", allow(dead_code, reason = "assembly adds there"))]
    fn add_with_carry(self, other: Self, carry: bool) -> (Self, bool);
    /// `self - other - borrow`, and whether that wrapped.
    fn sub_with_borrow(self, other: Self, borrow: bool) -> (Self, bool);
}

pub trait MultiplyAdd: Sized {
    /// The low and high halves of `self * factor + first + second`, which always fits.
    fn multiply_add(self, factor: Self, first: Self, second: Self) -> (Self, Self);
}

macro_rules! carry {
    ($($limb:ty),*) => {$(
        impl Carry for $limb {
            #[inline(always)]
            fn add_with_carry(self, other: Self, carry: bool) -> (Self, bool) {
                let (sum, first) = self.overflowing_add(other);
                let (sum, second) = sum.overflowing_add(carry.into());
                (sum, first | second)
            }

            #[inline(always)]
            fn sub_with_borrow(self, other: Self, borrow: bool) -> (Self, bool) {
                let (difference, first) = self.overflowing_sub(other);
                let (difference, second) = difference.overflowing_sub(borrow.into());
                (difference, first | second)
            }
        }
    )*};
}

macro_rules! multiply_add {
    ($($limb:ty: $wide:ty),*) => {$(
        impl MultiplyAdd for $limb {
            #[inline(always)]
            fn multiply_add(self, factor: Self, first: Self, second: Self) -> (Self, Self) {
                let [a, b, c, d] = [self as $wide, factor as $wide, first as $wide, second as $wide];
                let result = a * b + c + d;
                (result as Self, (result >> Self::BITS) as Self)
            }
        }
    )*};
}

carry!(u32, u64, u128);
multiply_add!(u32: u64, u64: u128);
