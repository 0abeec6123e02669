pub mod ecdsa;
mod lattice;
mod message;
mod private;
mod public;
mod secret;
mod store;
mod tags;

pub use lattice::MlDsaHasher;
pub use private::PrivateKey;
pub use public::PublicKey;
pub use secret::Secret;
pub use store::{KeyInfo, Rules, StoredKey, key_name};
pub use tags::TagList;

use crate::{Error, ErrorKind, Fault, Result, Scheme};

/// Splits a signature's input into what goes in the request and what goes as bulk data.
fn digest_and_message(scheme: Scheme, input: &[u8]) -> Result<(&[u8], &[u8])> {
    match scheme.max_message_len() {
        Some(limit) if input.len() > limit => Err(Error::new(
            ErrorKind::Refused(Fault::TooLarge),
            format!("{scheme:?} in the TEE takes messages of up to {limit} bytes"),
        )),
        Some(_) => Ok((&[], input)),
        None => Ok((input, &[])),
    }
}
