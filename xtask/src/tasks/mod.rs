//! The verbs of `cargo xtask`.

pub mod image;
pub mod run;
