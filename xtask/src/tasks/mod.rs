//! The verbs of `cargo xtask`.

pub mod bench;
pub mod bindings;
pub mod builds;
pub mod cross_test;
pub mod cycles;
pub mod demo;
pub mod fuzz;
pub mod lint;
pub mod panics;
mod parts;
pub mod pkcs11;
pub mod programs;
mod queue;
pub mod riscv64;
pub mod run;
pub mod soak;
pub mod suite;
mod tally;
pub mod test;
