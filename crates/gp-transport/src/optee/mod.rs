//! What only OP-TEE on Linux needs: the device, its descriptors, tee-supplicant and instance limits.
//!
//! [`Connection`], [`Session`] and the two kinds of memory wrap their counterparts in `gp`. With a
//! client library that does not use the Linux TEE driver, they add only the checks for `fork`.

mod byte_lock;
mod connection;
mod device;
mod errors;
mod instance_lock;
mod libteec;
mod memory;
mod owners;
mod pages;
mod sandbox;
mod session;
mod supplicant;
mod tracked_fd;

pub(crate) use connection::Connection;
pub(crate) use instance_lock::InstanceLock;
pub(crate) use memory::{Allocation, Registration};
pub(crate) use pages::Pages;
pub(crate) use session::{Session, Target};
pub use supplicant::Supplicant;
