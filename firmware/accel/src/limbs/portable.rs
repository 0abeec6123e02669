//! The innermost loops, as the host's tests run them. `arm.rs` does the same in the core.
//!
//! Each works on as many blocks as its shortest operand has. Carries are 0 or 1.

use core::hint::black_box;

use super::{Block, add_block_product};

/// `sum += a * b + carry`. Returns the block that overflows.
pub fn add_product(sum: &mut [Block], a: &[Block], b: &Block, mut carry: Block) -> Block {
    for (sum, a) in sum.iter_mut().zip(a) {
        add_block_product(sum, a, b, &mut carry);
    }
    carry
}

/// `sum = a + b`. Returns the carry.
pub fn add(sum: &mut [Block], a: &[Block], b: &[Block]) -> u32 {
    chain(sum, a, b, u32::carrying_add)
}

/// `difference = a - b`. Returns the borrow.
pub fn subtract(difference: &mut [Block], a: &[Block], b: &[Block]) -> u32 {
    chain(difference, a, b, u32::borrowing_sub)
}

/// `sum += a` if `condition` is 1, at the same cost if it is 0. Returns the carry.
pub fn add_if(sum: &mut [Block], a: &[Block], condition: u32) -> u32 {
    let mask = black_box(condition.wrapping_neg());
    let mut carry = false;
    for (sum, a) in sum.as_flattened_mut().iter_mut().zip(a.as_flattened()) {
        (*sum, carry) = sum.carrying_add(a & mask, carry);
    }
    carry.into()
}

fn chain(
    result: &mut [Block],
    a: &[Block],
    b: &[Block],
    step: impl Fn(u32, u32, bool) -> (u32, bool),
) -> u32 {
    let operands = a.as_flattened().iter().zip(b.as_flattened());
    let mut carry = false;
    for (result, (&a, &b)) in result.as_flattened_mut().iter_mut().zip(operands) {
        (*result, carry) = step(a, b, carry);
    }
    carry.into()
}
