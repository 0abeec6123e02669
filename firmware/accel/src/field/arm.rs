//! The functions of `portable.rs`, from `arm.S`.
#![allow(unsafe_code)]

use core::arch::{asm, global_asm};
use core::mem::MaybeUninit;

use super::Words;

global_asm!(include_str!("arm.S"), options(raw));

macro_rules! functions {
    ($($name:ident = $symbol:ident,)*) => {$(
        #[inline(always)]
        pub fn $name(a: &Words, b: &Words) -> Words {
            unsafe extern "C" {
                fn $symbol(result: &mut MaybeUninit<Words>, a: &Words, b: &Words);
            }
            let mut result = MaybeUninit::uninit();
            // SAFETY: it reads the operands, writes all of the result, and keeps to the C ABI.
            unsafe {
                $symbol(&mut result, a, b);
                result.assume_init()
            }
        }
    )*};
}

functions! {
    p256_add = teasel_p256_add,
    p256_subtract = teasel_p256_subtract,
    p256_multiply = teasel_p256_multiply,
    p25519_add = teasel_p25519_add,
    p25519_subtract = teasel_p25519_subtract,
    p25519_multiply = teasel_p25519_multiply,
}

#[inline(always)]
pub fn opaque(mut value: u32) -> u32 {
    // SAFETY: there is no instruction.
    unsafe { asm!("@ {}", inout(reg) value, options(pure, nomem, nostack, preserves_flags)) };
    value
}
