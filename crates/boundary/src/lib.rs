//! What the `ffi` layers of the engine and the provider share. Nothing here calls OpenSSL.

#![warn(missing_docs)]

mod buffer;
mod guard;
mod pointer;

pub use buffer::{bytes, bytes_mut, bytes_until_nul, data};
pub use guard::{Failure, guard};
pub use pointer::{Owned, Permanent};
