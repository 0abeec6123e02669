//! Cryptography inside OP-TEE, with private keys that Linux never sees.
//!
//! Start from a [`Tee`]. It loads a GlobalPlatform client library at run time, so this crate
//! builds anywhere.
//!
//! ```no_run
//! use gp_transport::{Curve, Hash, KeyType, Rules, Scheme, Tee};
//!
//! let tee = Tee::open()?;
//! let key = tee.create_key("gateway", KeyType::Ec(Curve::P256), &Rules::default())?;
//! let digest = tee.digest(Hash::Sha256, b"hello")?;
//! let signature = key.sign(Scheme::Ecdsa, &digest)?;
//! # Ok::<(), gp_transport::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Hash, or make an HMAC | [`Tee::digest`], [`Digest`] |
//! | Encrypt with AES | [`Cipher`], [`Gcm`], [`StoredKey::encrypt_message`] |
//! | Keep keys in the TEE | [`Tee::create_key`], [`Tee::open_key`], [`StoredKey`] |
//! | Sign, decrypt, agree on a key | [`PrivateKey`], [`PublicKey`] |
//! | Keep data secret | [`Tee::seal`], [`Tee::put_secret`] |
//! | Avoid copies | [`Tee::allocate`], [`Tee::with_registered`] |
//! | Plug into RustCrypto or rustls | [`hashers`], [`signing`], and `tls` with the feature `rustls` |
//! | Call a TA of your own | [`Tee::open_session`], [`Transfer`] |
//!
//! Every handle is `Send` and `Sync`, and works on both sides of `fork`, which waits for calls in
//! flight. After a TA dies, or the process closes all its descriptors, the next operation
//! reconnects. Only a long stream, whose state lives in the TEE, can be lost; it then fails with
//! [`ErrorKind::StreamLost`]. Nothing ever falls back to software.

#![deny(unsafe_code)]
#![warn(missing_docs)]

// The layers, from the top. Each uses only those below it.
mod ops;

mod pool;

mod transfer;

mod optee;

mod gp;

// What all of them share.
mod config;
mod counters;
mod error;
mod os;
mod wiped;

#[cfg(test)]
mod layers;

pub use config::{Config, TransferMode, setting_from_env};
pub use counters::Counters;
pub use error::{Call, Error, ErrorKind, ErrorOrigin, Result};
pub use gp::{Flow, Login, Param};
pub use ops::buffer::{Registered, SharedBuffer};
pub use ops::cipher::Cipher;
pub use ops::digest::{Digest, Output};
pub use ops::fleet::{Delivery, Senders};
pub use ops::gcm::Gcm;
pub use ops::keys::{
    KeyInfo, MlDsaHasher, PrivateKey, PublicKey, Rules, Secret, StoredKey, TagList, ecdsa, key_name,
};
pub use ops::secrets::SecretInfo;
pub use ops::status::{BackendInfo, Status};
#[cfg(feature = "rustls")]
pub use ops::tls;
pub use ops::{hashers, signing};
pub use optee::Supplicant;
pub use os::fork::ForkSafeMutex;
pub use pool::Tee;
pub use transfer::{CopyTransfer, Session, SharedTransfer, Transfer};
pub use wiped::Wiped;

pub use teasel_descriptor as descriptor;
pub use teasel_descriptor::command::StoreReport;
pub use teasel_descriptor::{
    Curve, DeviceState, Direction, Fault, Hash, KeyId, KeyType, MlDsa, MlKem, Mode, Origin,
    Ownership, Padding, PrivateKey as KeyParts, PublicKey as PublicParts, RsaCrt, Scheme, Ta, Uses,
    limits, marker,
};
pub use zeroize::Zeroizing;
