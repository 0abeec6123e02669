//! The loops of `portable.rs` in Arm assembly.
//!
//! The compiler spills the registers of the product, and moves the carry flag through a register
//! at every limb of a sum. Here no branch and no address depends on an operand's value.
#![allow(unsafe_code)]

use core::arch::{asm, global_asm};
use core::mem::MaybeUninit;

use super::{Block, MAX_BLOCKS};
use crate::STACK_BYTES;

global_asm!(include_str!("arm.S"), options(raw));

unsafe extern "C" {
    fn teasel_limbs_multiply(product: *mut Block, a: *const Block, b: *const Block, blocks: usize);
    fn teasel_limbs_square(product: *mut Block, a: *const Block, blocks: usize);
    fn teasel_limbs_reduce(
        product: *mut Block,
        n: *const Block,
        blocks: usize,
        inverse: u32,
    ) -> u32;
}

#[inline(always)]
pub fn multiply(product: &mut [Block], a: &[Block], b: &[Block]) {
    let blocks = checked_length(product, a);
    // SAFETY: it reads that many blocks of each factor, and writes twice as many.
    unsafe {
        teasel_limbs_multiply(
            product.as_mut_ptr(),
            a.as_ptr(),
            b[..blocks].as_ptr(),
            blocks,
        )
    }
}

#[inline(always)]
pub fn square(product: &mut [Block], a: &[Block]) {
    let blocks = checked_length(product, a);
    // SAFETY: it reads that many blocks, and writes twice as many.
    unsafe { teasel_limbs_square(product.as_mut_ptr(), a.as_ptr(), blocks) }
}

#[inline(always)]
pub fn cancel_low_half(product: &mut [Block], n: &[Block], inverse: u32) -> u32 {
    let blocks = checked_length(product, n);
    // SAFETY: it reads that many blocks of `n`, and rewrites twice as many.
    unsafe { teasel_limbs_reduce(product.as_mut_ptr(), n.as_ptr(), blocks, inverse) }
}

/// The length of a factor, which must be one that `arm.S` is unrolled for.
#[inline(always)]
fn checked_length(product: &[Block], factor: &[Block]) -> usize {
    const { assert!(MAX_BLOCKS == 32) };
    assert!((1..=MAX_BLOCKS).contains(&factor.len()) && product.len() >= 2 * factor.len());
    factor.len()
}

/// Defines `result = a OP b`, given the instructions that clear, use and read the carry flag.
macro_rules! carry_chain {
    ($name:ident, $clear:literal, $step:literal, $read:literal) => {
        #[inline(always)]
        pub fn $name(result: &mut [Block], a: &[Block], b: &[Block]) -> u32 {
            let blocks = result.len().min(a.len()).min(b.len());
            if blocks == 0 {
                return 0;
            }
            let range = result[..blocks].as_mut_ptr_range();
            let flag: u32;
            // SAFETY: the loop reads `blocks` blocks of each operand and writes as many of the
            // result.
            unsafe {
                asm!(
                    $clear,
                    "2:",
                    "ldm r1!, {{r3, r4, r5, r7}}",
                    "ldm r2!, {{r8, r9, r10, r12}}",
                    concat!($step, " r3, r3, r8"),
                    concat!($step, " r4, r4, r9"),
                    concat!($step, " r5, r5, r10"),
                    concat!($step, " r7, r7, r12"),
                    "stm r0!, {{r3, r4, r5, r7}}",
                    "teq r0, lr",
                    "bne 2b",
                    "sbc r0, r0, r0",
                    $read,
                    inout("r0") range.start => flag,
                    inout("r1") a.as_ptr() => _,
                    inout("r2") b.as_ptr() => _,
                    in("lr") range.end,
                    out("r3") _, out("r4") _, out("r5") _, out("r7") _,
                    out("r8") _, out("r9") _, out("r10") _, out("r12") _,
                    options(nostack),
                );
            }
            flag
        }
    };
}

carry_chain!(add, "cmn r0, #0", "adcs", "add r0, r0, #1");
carry_chain!(subtract, "cmp r0, r0", "sbcs", "and r0, r0, #1");

#[inline(always)]
pub fn add_if(sum: &mut [Block], a: &[Block], condition: u32) -> u32 {
    let blocks = sum.len().min(a.len());
    if blocks == 0 {
        return 0;
    }
    let range = sum[..blocks].as_mut_ptr_range();
    let carry: u32;
    // SAFETY: the loop reads `blocks` blocks of `a` and rewrites as many of `sum`.
    unsafe {
        asm!(
            "rsb r2, r2, #0",
            "cmn r0, #0",
            "2:",
            "ldm r1!, {{r8, r9, r10, r12}}",
            "ldm r0, {{r3, r4, r5, r7}}",
            "and r8, r8, r2",
            "and r9, r9, r2",
            "and r10, r10, r2",
            "and r12, r12, r2",
            "adcs r3, r3, r8",
            "adcs r4, r4, r9",
            "adcs r5, r5, r10",
            "adcs r7, r7, r12",
            "stm r0!, {{r3, r4, r5, r7}}",
            "teq r0, lr",
            "bne 2b",
            "mov r0, #0",
            "adc r0, r0, #0",
            inout("r0") range.start => carry,
            inout("r1") a.as_ptr() => _,
            inout("r2") condition => _,
            in("lr") range.end,
            out("r3") _, out("r4") _, out("r5") _, out("r7") _,
            out("r8") _, out("r9") _, out("r10") _, out("r12") _,
            options(nostack),
        );
    }
    carry
}

/// Counts `index` down in each byte of a register, and takes every entry until that is negative.
#[inline(never)]
pub fn select<const ENTRIES: usize>(entry: &mut [Block], table: &[[Block; ENTRIES]], index: u32) {
    const ONES: u32 = 0x0101_0101;
    const { assert!(ENTRIES > 0 && ENTRIES <= 128) };
    for (block, row) in entry.iter_mut().zip(table) {
        // SAFETY: it reads the row and writes the block.
        unsafe {
            asm!(
                "ldm r1!, {{r3, r4, r5, r7}}",
                ".rept {others}",
                "ldm r1!, {{r8, r9, r10, r12}}",
                "ssub8 r2, r2, lr",
                "sel r3, r8, r3",
                "sel r4, r9, r4",
                "sel r5, r10, r5",
                "sel r7, r12, r7",
                ".endr",
                "stm r0, {{r3, r4, r5, r7}}",
                others = const ENTRIES - 1,
                in("r0") block,
                inout("r1") row => _,
                inout("r2") index.wrapping_mul(ONES) => _,
                in("lr") ONES,
                out("r3") _, out("r4") _, out("r5") _, out("r7") _,
                out("r8") _, out("r9") _, out("r10") _, out("r12") _,
                options(nostack),
            );
        }
    }
}

/// Clears [`STACK_BYTES`] below the caller's frame, where an operation has left secrets.
#[inline(never)]
pub fn wipe_stack() {
    let mut used = MaybeUninit::<[[u64; 16]; STACK_BYTES / 128]>::uninit();
    // SAFETY: it fills the array, 128 bytes at a time.
    unsafe {
        asm!(
            "2:",
            ".rept 8",
            "stm r0!, {{r1, r2, r3, r12}}",
            ".endr",
            "subs {left}, {left}, #1",
            "bne 2b",
            left = inout(reg) STACK_BYTES / 128 => _,
            inout("r0") used.as_mut_ptr() => _,
            in("r1") 0, in("r2") 0, in("r3") 0, in("r12") 0,
            options(nostack),
        );
    }
}
