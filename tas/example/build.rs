//! Describes the TA to OP-TEE, and links it against the dev kit.

use optee_utee_build::{Error, TaConfig};

const UUID: &str = "5b1c0de5-73a4-4c8e-9f21-d06e8a47b3c9";
/// `TA_FLAG_SINGLE_INSTANCE` and `TA_FLAG_MULTI_SESSION`. On vendor firmware, a large TA that calls
/// another needs the first: see docs/own-ta.md.
const FLAGS: u32 = 1 << 2 | 1 << 3;

fn main() -> Result<(), Error> {
    // A TA has no C library, and on 32-bit Arm no unwinder for the tables that name one.
    for argument in [
        "-nostartfiles",
        "-Wl,-z,norelro",
        "-Wl,--defsym=__aeabi_unwind_cpp_pr0=TEE_Panic",
        "-Wl,--defsym=__aeabi_unwind_cpp_pr1=TEE_Panic",
    ] {
        println!("cargo::rustc-link-arg={argument}");
    }
    let config = TaConfig::new_default_with_cargo_env(UUID)?
        .ta_flags(FLAGS)
        .ta_data_size(128 * 1024)
        .ta_stack_size(16 * 1024)
        .trace_level(0);
    optee_utee_build::build(config)
}
