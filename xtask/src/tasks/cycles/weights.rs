//! What an instruction is taken to cost on a Cortex-A7, in cycles.
//!
//! Arm publishes no timings for this core. These follow the description of its pipeline that Arm
//! gave to GCC, and its paths of 64 bits to memory and through NEON.

const CONDITIONS: [&str; 15] = [
    "", "eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le",
];
const NEON_PRODUCTS: [&str; 5] = ["vmul", "vmla", "vmls", "vqdm", "vqrdm"];
const DUAL_ISSUED: [&str; 11] = [
    "add", "sub", "rsb", "and", "orr", "eor", "bic", "cmp", "cmn", "tst", "mvn",
];

/// The cycles of one instruction, as QEMU disassembles it.
pub fn cycles(mnemonic: &str, operands: &str) -> f64 {
    let name = mnemonic.split('.').next().unwrap_or_default();
    let begins = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    let is = |plain: &str| {
        let rest = name.strip_prefix(plain);
        rest.is_some_and(|rest| CONDITIONS.contains(&rest))
    };
    let listed = operands.split_once('{').map_or(1, |(_, rest)| {
        rest.split('}')
            .next()
            .unwrap_or_default()
            .split(',')
            .count()
    }) as f64;

    if begins(&["vld", "vst", "vpush", "vpop", "vtb"]) {
        listed
    } else if name.starts_with('v') {
        let is_wide = operands.split(", ").any(|operand| operand.starts_with('q'));
        let is_long = ["ll", "al", "sl"].iter().any(|end| name.ends_with(end));
        // The multiplier takes 32 bits of each factor in a cycle.
        match (begins(&NEON_PRODUCTS), is_wide) {
            (true, true) if !is_long => 4.0,
            (true, _) | (_, true) => 2.0,
            _ => 1.0,
        }
    } else if begins(&["ldm", "stm", "push", "pop"]) {
        (listed / 2.0).ceil()
    } else if begins(&["udiv", "sdiv"]) {
        10.0
    } else if begins(&["umaal"]) {
        // No source gives its cost, and Teasel's code is full of it, so it is guessed high.
        2.0
    } else if ["b", "bl", "mov", "movs", "movw"].into_iter().any(is)
        || begins(&DUAL_ISSUED) && is_immediate(operands)
    {
        0.5
    } else {
        1.0
    }
}

fn is_immediate(operands: &str) -> bool {
    let last = operands.rsplit(", ").next();
    last.is_some_and(|operand| operand.starts_with('#'))
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_class_has_its_weight() {
        for (mnemonic, operands, weight) in [
            ("adds", "r0, r1, #1", 0.5),
            ("add.w", "r0, r1, r2, lsl #2", 1.0),
            ("bls", "#0x100", 0.5),
            ("bic", "r0, r1, r2", 1.0),
            ("ldrd", "r0, r1, [sp, #8]", 1.0),
            ("push.w", "{r4, r5, r6, r7, lr}", 3.0),
            ("umlal", "r0, r1, r2, r3", 1.0),
            ("umaal", "r0, r1, r2, r3", 2.0),
            ("udiv", "r0, r1, r2", 10.0),
            ("veor", "d0, d1, d2", 1.0),
            ("veor", "q0, q1, q2", 2.0),
            ("vmlal.u32", "q1, d0, d1[0]", 2.0),
            ("vmul.i32", "q1, q0, q2", 4.0),
            ("vtbl.8", "d0, {d1, d2}, d3", 2.0),
            ("vld1.8", "{d0, d1, d2, d3}, [r0], r1", 4.0),
        ] {
            assert_eq!(super::cycles(mnemonic, operands), weight, "{mnemonic}");
        }
    }
}
