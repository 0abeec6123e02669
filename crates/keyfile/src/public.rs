//! Reads files that hold no secret.

use std::collections::HashSet;

use crate::armor::{Document, documents};
use crate::shape::Shape;
use crate::{Error, Result, pkcs7};

/// The DER of each distinct certificate or request in `file`, in order; at least one.
///
/// Certificates may be in PKCS#7 bundles. Keys and revocation lists among them are ignored.
pub fn certificates(file: &[u8]) -> Result<Vec<Vec<u8>>> {
    let documents = documents(file)?;
    let found = signed_among(&documents)?;
    if !found.is_empty() {
        Ok(found)
    } else if documents
        .iter()
        .any(|one| Shape::of(&one.der) == Shape::Pkcs12)
    {
        Err(Error::Pkcs12)
    } else {
        Err(Error::Missing("certificate"))
    }
}

/// The DER of each certificate revocation list in `file`; at least one.
pub fn revocation_lists(file: &[u8]) -> Result<Vec<Vec<u8>>> {
    let mut lists = Vec::new();
    for document in documents(file)? {
        if shape_of(&document)? == Shape::RevocationList {
            lists.push(document.der.to_vec());
        }
    }
    if lists.is_empty() {
        return Err(Error::Missing("revocation list (BEGIN X509 CRL)"));
    }
    Ok(lists)
}

/// The DER of the one SubjectPublicKeyInfo in `file`.
pub fn public_key(file: &[u8]) -> Result<Vec<u8>> {
    let mut keys = Vec::new();
    for document in documents(file)? {
        if shape_of(&document)? == Shape::PublicKey {
            keys.push(document.der.to_vec());
        }
    }
    match keys.len() {
        0 => Err(Error::Missing("public key (BEGIN PUBLIC KEY)")),
        1 => Ok(keys.remove(0)),
        count => Err(Error::SeveralKeys(count)),
    }
}

pub(crate) fn signed_among(documents: &[Document]) -> Result<Vec<Vec<u8>>> {
    let mut found = Vec::new();
    for document in documents {
        match shape_of(document)? {
            Shape::Certificate | Shape::Request => found.push(document.der.to_vec()),
            Shape::Pkcs7 => found.extend(pkcs7::certificates(&document.der)?),
            _ => {}
        }
    }
    Ok(distinct(found))
}

pub(crate) fn distinct(mut certificates: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
    let mut seen = HashSet::new();
    certificates.retain(|one| seen.insert(one.clone()));
    certificates
}

/// A damaged document is an error, since it may be the one that is wanted.
fn shape_of(document: &Document) -> Result<Shape> {
    match Shape::of(&document.der) {
        Shape::Invalid if document.dek_info.is_none() => Err(Error::BAD_DER),
        shape => Ok(shape),
    }
}
