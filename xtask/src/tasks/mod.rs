//! The verbs of `cargo xtask`.

pub mod cross_test;
pub mod demo;
pub mod image;
pub mod lint;
pub mod run;
pub mod suite;
mod tally;
pub mod test;
