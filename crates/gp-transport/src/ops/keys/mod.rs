pub mod ecdsa;
mod message;
mod private;
mod public;
mod secret;
mod store;

pub use private::PrivateKey;
pub use public::PublicKey;
pub use secret::Secret;
pub use store::{KeyInfo, Rules, StoredKey, key_name};

use crate::{Error, ErrorKind, Fault, Result, Scheme, limits};

/// Splits a signature's input into what goes in the request and what goes as bulk data.
fn digest_and_message(scheme: Scheme, input: &[u8]) -> Result<(&[u8], &[u8])> {
    match scheme {
        Scheme::Ed25519 if input.len() > limits::ED25519_MESSAGE_LEN => Err(Error::new(
            ErrorKind::Refused(Fault::TooLarge),
            format!(
                "Ed25519 in the TEE takes messages of up to {} bytes",
                limits::ED25519_MESSAGE_LEN
            ),
        )),
        Scheme::Ed25519 => Ok((&[], input)),
        _ => Ok((input, &[])),
    }
}
