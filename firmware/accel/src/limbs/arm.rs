//! The loops of `portable.rs` in Arm assembly.
//!
//! The compiler spills the registers of the product, and moves the carry flag through a register
//! at every limb of a sum. Here no branch and no address depends on an operand's value.
#![allow(unsafe_code)]

use core::arch::asm;

use super::Block;

/// Neighbouring limbs of `a` take turns, in r6 and r11, so that an in-order core seldom has a
/// multiplication wait for the one before it.
#[inline(always)]
pub fn add_product(sum: &mut [Block], a: &[Block], b: &Block, carry: Block) -> Block {
    let blocks = sum.len().min(a.len());
    if blocks == 0 {
        return carry;
    }
    let [mut c0, mut c1, mut c2, mut c3] = carry;
    // SAFETY: the loop reads `blocks` blocks of `a`, one of `b`, and rewrites `blocks` blocks of
    // `sum`. It restores r6 and r11, which cannot be declared as overwritten.
    unsafe {
        asm!(
            "push {{r6, r11}}",
            "ldm r7, {{r7-r10}}",
            "2:",
            "ldm r1!, {{r6, r11}}",
            "ldr r12, [r0]",
            "umaal r12, r2, r6, r7",
            "umaal r2, r3, r6, r8",
            "str r12, [r0], #4",
            "ldr r12, [r0]",
            "umaal r3, r4, r6, r9",
            "umaal r12, r2, r11, r7",
            "umaal r4, r5, r6, r10",
            "umaal r2, r3, r11, r8",
            "str r12, [r0], #4",
            "ldr r6, [r1], #4",
            "ldr r12, [r0]",
            "umaal r3, r4, r11, r9",
            "umaal r12, r2, r6, r7",
            "umaal r4, r5, r11, r10",
            "umaal r2, r3, r6, r8",
            "str r12, [r0], #4",
            "ldr r11, [r1], #4",
            "ldr r12, [r0]",
            "umaal r3, r4, r6, r9",
            "umaal r12, r2, r11, r7",
            "umaal r4, r5, r6, r10",
            "umaal r2, r3, r11, r8",
            "str r12, [r0], #4",
            "umaal r3, r4, r11, r9",
            "subs lr, lr, #1",
            "umaal r4, r5, r11, r10",
            "bne 2b",
            "pop {{r6, r11}}",
            inout("r0") sum.as_mut_ptr() => _,
            inout("r1") a.as_ptr() => _,
            inout("r2") c0,
            inout("r3") c1,
            inout("r4") c2,
            inout("r5") c3,
            inout("r7") b => _,
            out("r8") _, out("r9") _, out("r10") _, out("r12") _,
            inout("lr") blocks => _,
        );
    }
    [c0, c1, c2, c3]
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
