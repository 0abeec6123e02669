#![no_main]

libfuzzer_sys::fuzz_target!(|script: &[u8]| teasel_fuzz::converse(
    teasel_fuzz::Ta::Lattice,
    script
));
