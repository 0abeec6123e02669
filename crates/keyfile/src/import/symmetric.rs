//! Reads AES and HMAC keys, which have no file format.

use teasel_descriptor::{KeyType, PrivateKey, limits};
use zeroize::Zeroizing;

use super::Key;
use crate::armor::ascii;
use crate::{Error, FILE_LEN, Result};

/// How a file holds a symmetric key.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Encoding {
    /// Every byte of the file is part of the key.
    Raw,
    /// Hexadecimal digits. White space and colons are ignored.
    Hex,
}

/// Reads an AES or HMAC key.
///
/// Without an `encoding` the file is raw, unless it is text: that could be digits or a phrase, with
/// or without its line end, and a wrong guess would store a wrong key without a sign of it.
pub fn symmetric_key(file: &[u8], key_type: KeyType, encoding: Option<Encoding>) -> Result<Key> {
    if file.is_empty() {
        return Err(Error::Empty);
    }
    if file.len() > FILE_LEN {
        return Err(Error::TooLarge);
    }
    let decoded;
    let bytes = match encoding {
        None if is_text(file) => return Err(Error::AmbiguousEncoding),
        None | Some(Encoding::Raw) => file,
        Some(Encoding::Hex) => {
            decoded = from_hex(file)?;
            decoded.as_slice()
        }
    };
    let mut candidates = [PrivateKey::Aes(bytes), PrivateKey::Hmac(bytes)].into_iter();
    let fits = key_type.spec().can_generate && (1..=limits::HMAC_KEY_LEN).contains(&bytes.len());
    let parts = candidates.find(|parts| fits && parts.key_type() == key_type);
    Key::new(parts.ok_or(Error::SecretLength(bytes.len(), key_type))?)
}

fn is_text(file: &[u8]) -> bool {
    let marks: [&[u8]; 3] = [b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"];
    let body = marks.iter().find_map(|mark| file.strip_prefix(*mark));
    let printable = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    let mut bytes = body
        .unwrap_or(file)
        .iter()
        .filter(|byte| **byte != 0)
        .peekable();
    bytes.peek().is_some() && bytes.all(printable)
}

fn from_hex(file: &[u8]) -> Result<Zeroizing<Vec<u8>>> {
    if !is_text(file) {
        return Err(Error::NotHex);
    }
    let mut text = ascii(file);
    text.retain(|byte| !byte.is_ascii_whitespace() && *byte != b':');
    let digits = text.strip_prefix(b"0x").unwrap_or(&text);
    let bytes = base16ct::mixed::decode_vec(digits).map_err(|_| Error::NotHex)?;
    Ok(Zeroizing::new(bytes))
}
