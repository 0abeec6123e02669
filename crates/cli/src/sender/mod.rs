//! The sender's private key, in a file or in an HSM, and senders' public keys.

mod hsm;
mod uri;

use std::path::{Path, PathBuf};

use gp_transport::{Curve, PublicKey, PublicParts};
use teasel_fleet::Sender;

use self::uri::Uri;
use crate::failure::{Cause, Failure, Result};
use crate::files;
use crate::key_source::{self, Password};

/// Opens `key`, which is a file or a PKCS#11 URI.
pub fn open(key: &Path, password_file: Option<&PathBuf>) -> Result<Sender<'static>> {
    let password = password_file.map(|path| Password::File(path));
    let password = password.unwrap_or(Password::Prompt("--sender-password-file"));
    match key.to_str().and_then(Uri::parse) {
        Some(uri) => {
            // The URI is not shown, since it may hold the PIN.
            let uri = uri.map_err(|why| Failure::new(Cause::Usage, why));
            let sender = uri.and_then(|uri| hsm::open(&uri, &password));
            sender.map_err(|failure| failure.about("the sender's PKCS#11 URI"))
        }
        None => {
            let sender = Sender::new(key_source::private_key(key, &password)?.parts());
            sender.map_err(|error| Failure::from(error).about(files::name_of(key)))
        }
    }
}

/// Reads the public key of a sender or a spare.
pub fn public_key(file: &Path) -> Result<PublicKey> {
    files::parse(file, |file| {
        let key = PublicKey::from_der(&teasel_keyfile::public_key(file)?)?;
        point(&key)?;
        Ok::<_, Failure>(key)
    })
}

pub fn point(key: &PublicKey) -> Result<&[u8]> {
    let PublicParts::Ec {
        curve: Curve::P256,
        point,
    } = key.parts()
    else {
        let message = format!("a sender's key is of type p256, not {}", key.key_type());
        return Err(Failure::new(Cause::BadInput, message));
    };
    Ok(point)
}
