//! Reads files that hold no secret.

use crate::armor::documents;
use crate::shape::Shape;
use crate::{Error, Result};

/// The DER of each certificate in `file`, in order; at least one.
pub fn certificates(file: &[u8]) -> Result<Vec<Vec<u8>>> {
    all(file, Shape::Signed, "certificate")
}

/// The DER of the one SubjectPublicKeyInfo in `file`.
pub fn public_key(file: &[u8]) -> Result<Vec<u8>> {
    let mut keys = all(file, Shape::PublicKey, "public key (BEGIN PUBLIC KEY)")?;
    match keys.len() {
        1 => Ok(keys.remove(0)),
        count => Err(Error::SeveralKeys(count)),
    }
}

fn all(file: &[u8], wanted: Shape, what: &'static str) -> Result<Vec<Vec<u8>>> {
    let mut found = Vec::new();
    for document in documents(file)? {
        match Shape::of(&document.der) {
            shape if shape == wanted => found.push(document.der.to_vec()),
            Shape::Invalid if document.dek_info.is_none() => return Err(Error::BAD_DER),
            _ => {}
        }
    }
    if found.is_empty() {
        return Err(Error::Missing(what));
    }
    Ok(found)
}
