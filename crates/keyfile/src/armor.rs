//! Splits a file into DER documents, and writes PEM.
//!
//! Strict PEM parsers refuse what OpenSSL and people accept, so this one looks only for the
//! boundaries and ignores white space.

use std::collections::HashSet;

use base64ct::{Base64, Encoding};
use der::asn1::AnyRef;
use der::{Decode, Reader, SliceReader};
use zeroize::Zeroizing;

use crate::shape::Shape;
use crate::{Error, Result, ber};

/// Largest file that any reader takes, in bytes.
pub const FILE_LEN: usize = 1024 * 1024;

/// Formats that are told by a phrase. The first match counts.
const FOREIGN: [(&[u8], Error); 9] = [
    (b"BEGIN SSH2 PUBLIC KEY", Error::PublicKeyOnly),
    (b"ssh-rsa AAAA", Error::PublicKeyOnly),
    (b"ssh-ed25519 AAAA", Error::PublicKeyOnly),
    (b" AAAAE2VjZHNhLXNoYTIt", Error::PublicKeyOnly),
    (b"PuTTY-User-Key-File", Error::OtherFormat("PuTTY's")),
    (b"BEGIN PGP ", Error::OtherFormat("OpenPGP")),
    (b"\"kty\"", Error::OtherFormat("JSON Web Key")),
    (b"<RSAKeyValue>", Error::OtherFormat(".NET's XML")),
    (
        b"PRIVATE KEY",
        Error::Damaged("its PEM BEGIN line is missing or was changed"),
    ),
];
const JAVA_KEYSTORE: &[u8] = b"\xfe\xed\xfe\xed";

/// One object of a file.
pub(crate) struct Document {
    pub(crate) der: Zeroizing<Vec<u8>>,
    /// The value of a `DEK-Info` header. With one, `der` is still ciphertext.
    pub(crate) dek_info: Option<String>,
}

/// `der` as PEM text under `label`.
pub fn pem(label: &str, der: &[u8]) -> String {
    let lines: String = der
        .chunks(48)
        .map(|line| Base64::encode_string(line) + "\n")
        .collect();
    format!("-----BEGIN {label}-----\n{lines}-----END {label}-----\n")
}

/// The distinct objects in `file`; at least one.
pub(crate) fn documents(file: &[u8]) -> Result<Vec<Document>> {
    if file.len() > FILE_LEN {
        return Err(Error::TooLarge);
    }
    if let Some(documents) = binary_documents(file) {
        return Ok(documents);
    }
    let text = ascii(file);
    let at_most_a_mark = file.iter().filter(|byte| !byte.is_ascii()).count() <= 3;
    if text.trim_ascii().is_empty() && at_most_a_mark {
        return Err(Error::Empty);
    }
    let mut documents = Vec::new();
    let mut rest = text.as_slice();
    while let Some((_, block)) = split(rest, b"-----BEGIN ") {
        let cut_short = Error::Damaged("a PEM block has no END line, so it may be cut short");
        let (label, block) = split(block, b"-----").ok_or(cut_short.clone())?;
        if label.starts_with(b"PGP ") {
            return Err(explain(file, &text));
        }
        let (body, after) = split(block, b"-----").ok_or(cut_short.clone())?;
        rest = after.strip_prefix(b"END ").ok_or(cut_short)?;
        let mut document = pem_document(body)?;
        if label == b"TRUSTED CERTIFICATE" {
            // OpenSSL's own trust settings follow the certificate.
            let len = SliceReader::new(&document.der)?.tlv_bytes()?.len();
            document.der.truncate(len);
        }
        documents.push(document);
    }
    if !documents.is_empty() {
        return Ok(distinct(documents));
    }
    let bare_base64 = pem_document(&text).ok();
    bare_base64
        .and_then(|document| binary_documents(&document.der))
        .ok_or_else(|| explain(file, &text))
}

/// The ASCII characters of `file`. Dropping the other bytes removes byte-order marks, and decodes
/// PEM in UTF-16 of either order. A line end written `\n`, as in JSON, becomes a real one.
pub(crate) fn ascii(file: &[u8]) -> Zeroizing<Vec<u8>> {
    let mut text = Zeroizing::new(Vec::with_capacity(file.len()));
    for &byte in file.iter().filter(|byte| (1..0x80).contains(*byte)) {
        match (text.last_mut(), byte) {
            (Some(last @ b'\\'), b'n' | b'r') => *last = b'\n',
            _ => text.push(byte),
        }
    }
    text
}

fn distinct(mut documents: Vec<Document>) -> Vec<Document> {
    let mut seen = HashSet::new();
    let firsts = documents.iter().map(|one| seen.insert(&one.der[..]));
    let mut firsts = firsts.collect::<Vec<_>>().into_iter();
    documents.retain(|_| firsts.next() == Some(true));
    documents
}

fn binary_documents(file: &[u8]) -> Option<Vec<Document>> {
    der_documents(file).or_else(|| {
        let (der, dek_info) = (ber_bundle(file)?, None);
        Some(vec![Document { der, dek_info }])
    })
}

/// Only bundles may be BER. Rewriting a certificate would break its signature.
fn ber_bundle(bytes: &[u8]) -> Option<Zeroizing<Vec<u8>>> {
    let der = ber::to_der(bytes).ok()?;
    matches!(Shape::of(&der), Shape::Pkcs12 | Shape::Pkcs7).then_some(der)
}

fn der_documents(mut rest: &[u8]) -> Option<Vec<Document>> {
    let mut documents = Vec::new();
    // Text may start with "0", the tag of a sequence, but does not go on with a second tag.
    while let [0x30, length, after @ ..] = rest {
        let length_bytes = usize::from(length.saturating_sub(0x80));
        after
            .get(length_bytes)
            .filter(|tag| matches!(tag, 0x02 | 0x06 | 0x0c | 0x30))?;
        let der = SliceReader::new(rest).ok()?.tlv_bytes().ok()?;
        Vec::<AnyRef>::from_der(der).ok()?;
        rest = &rest[der.len()..];
        documents.push(Document {
            der: Zeroizing::new(der.to_vec()),
            dek_info: None,
        });
    }
    (ber::is_padding(rest) && !documents.is_empty()).then_some(documents)
}

fn pem_document(body: &[u8]) -> Result<Document> {
    let mut dek_info = None;
    let mut base64 = Zeroizing::new(Vec::with_capacity(body.len()));
    for line in body.split(|byte| b"\r\n".contains(byte)) {
        match split(line, b":") {
            Some((name, value)) if name.trim_ascii().eq_ignore_ascii_case(b"DEK-Info") => {
                dek_info = Some(String::from_utf8_lossy(value.trim_ascii()).into_owned());
            }
            Some(_) => {}
            None => base64.extend(line.iter().filter(|byte| !byte.is_ascii_whitespace())),
        }
    }
    let len = Base64::decode_in_place(&mut base64)
        .map_err(|_| Error::Damaged("a PEM block is not valid base64"))?
        .len();
    base64.truncate(len);
    Ok(Document {
        der: ber_bundle(&base64).unwrap_or(base64),
        dek_info,
    })
}

/// Why a file that is neither PEM nor whole DER cannot be read.
fn explain(file: &[u8], text: &[u8]) -> Error {
    if file.starts_with(JAVA_KEYSTORE) {
        return Error::OtherFormat("Java's keystore");
    }
    if let [0x30, 0x80..=0x83, ..] = file {
        return Error::Damaged("it starts as DER, but is cut short or was changed as text");
    }
    FOREIGN
        .into_iter()
        .find_map(|(phrase, error)| split(text, phrase).map(|_| error))
        .unwrap_or(Error::Unrecognised)
}

fn split<'a>(text: &'a [u8], at: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    let start = text.windows(at.len()).position(|window| window == at)?;
    Some((&text[..start], &text[start + at.len()..]))
}
