//! Rewrites BER as DER. NSS, Bouncy Castle and SCEP servers write their bundles as streams, with
//! indefinite lengths and strings in pieces, and the `der` crate reads only some of those.

use der::{Encode, Length};
use zeroize::Zeroizing;

use crate::{Error, Result};

type Bytes = Zeroizing<Vec<u8>>;

const CONSTRUCTED: u8 = 0x20;
const OCTET_STRING: u8 = 0x04;
const DEPTH: usize = 32;

/// The one element in `ber`, with definite lengths and whole octet strings.
pub(crate) fn to_der(mut ber: &[u8]) -> Result<Bytes> {
    let element = read(&mut ber, DEPTH).filter(|_| is_padding(ber));
    element.and_then(encode).ok_or(Error::BAD_DER)
}

/// Whether `rest` is only what transfers and editors add to the end of a binary file.
pub(crate) fn is_padding(rest: &[u8]) -> bool {
    rest.iter().all(|byte| b"\0\r\n ".contains(byte))
}

/// Takes the tag and content of one element from `input`.
fn read(input: &mut &[u8], depth: usize) -> Option<(u8, Bytes)> {
    let &[tag, first] = input.split_off(..2)? else {
        return None;
    };
    let mut definite = match first {
        0x80 => None,
        0..0x80 => Some(input.split_off(..usize::from(first))?),
        _ => {
            let add = |len: usize, byte: &u8| len.checked_mul(256)?.checked_add((*byte).into());
            let digits = input.split_off(..usize::from(first & 0x7f))?;
            Some(input.split_off(..digits.iter().try_fold(0, add)?)?)
        }
    };
    if tag & CONSTRUCTED == 0 {
        return Some((tag, Zeroizing::new(definite?.to_vec())));
    }
    let in_pieces = tag == OCTET_STRING | CONSTRUCTED;
    let mut parts = Vec::new();
    loop {
        let source = match &mut definite {
            Some([]) => break,
            Some(content) => content,
            None if input.starts_with(&[0, 0]) => {
                *input = &input[2..];
                break;
            }
            None => &mut *input,
        };
        parts.push(match read(source, depth.checked_sub(1)?)? {
            (OCTET_STRING, piece) if in_pieces => piece,
            _ if in_pieces => return None,
            element => encode(element)?,
        });
    }
    let parts: Vec<&[u8]> = parts.iter().map(|part| &part[..]).collect();
    let tag = if in_pieces { OCTET_STRING } else { tag };
    Some((tag, Zeroizing::new(parts.concat())))
}

fn encode((tag, content): (u8, Bytes)) -> Option<Bytes> {
    let length = Length::try_from(content.len()).ok()?.to_der().ok()?;
    Some(Zeroizing::new([&[tag], &length[..], &content].concat()))
}

#[cfg(test)]
mod tests {
    use super::to_der;

    #[test]
    fn lengths_become_definite_and_strings_whole() {
        let ber = b"\x30\x80\x02\x81\x01\x03\x24\x80\x04\x01a\x24\x03\x04\x01b\0\0\0\0";
        assert_eq!(**to_der(ber).unwrap(), *b"\x30\x07\x02\x01\x03\x04\x02ab");
        assert!((0..ber.len()).all(|len| to_der(&ber[..len]).is_err()));
    }

    #[test]
    fn deep_nesting_does_not_exhaust_the_stack() {
        let ber = [b"\x30\x80".repeat(200_000), vec![0; 400_000]].concat();
        assert!(to_der(&ber).is_err());
    }
}
