//! EME-PKCS1-v1_5 and EME-OAEP. Decoding neither branches nor indexes on the decrypted block until
//! its outcome is public.

use subtle::{Choice, ConditionallySelectable, ConstantTimeEq, ConstantTimeGreater};
use teasel_descriptor::limits::LABEL_LEN;
use teasel_descriptor::{Fault, Hash, Padding};

use super::{PKCS1_OVERHEAD, check_block, mask};
use crate::Result;
use crate::keys::numbers::trimmed;
use crate::memory::{Bytes, copied, zeroed};
use crate::platform::Platform;
use crate::primitives::{Output, hash, hmac};
use crate::slices::Checked;

/// The block that the public operation turns into a ciphertext.
pub fn pad(
    platform: &impl Platform,
    n: &[u8],
    padding: Padding,
    plaintext: &[u8],
) -> Result<Bytes> {
    let overhead = match padding {
        Padding::Raw => return check_block(n, plaintext).and_then(|()| copied(plaintext)),
        Padding::Pkcs1 => PKCS1_OVERHEAD,
        Padding::Oaep { hash, .. } => oaep_overhead(hash),
        Padding::Pkcs1Block | _ => return Err(Fault::Unsupported),
    };
    if plaintext.len() + overhead > n.len() {
        return Err(Fault::BadLength);
    }
    let mut block = zeroed(n.len())?;
    let separator = n.len() - plaintext.len() - 1;
    block.at_mut(separator + 1..)?.set(plaintext)?;
    if let Padding::Oaep { hash, mgf, label } = padding {
        *block.at_mut(separator)? = 1;
        let (seed, db) = block.at_mut(1..)?.cut_mut(hash.digest_len())?;
        db.at_mut(..seed.len())?
            .set(&label_digest(platform, hash, label)?)?;
        platform.random(seed);
        mask(platform, mgf, seed, db)?;
        mask(platform, mgf, db, seed)?;
    } else {
        *block.at_mut(1)? = 2;
        let filler = block.at_mut(2..separator)?;
        platform.random(filler);
        for byte in filler.chunks_mut(1) {
            while byte == [0] {
                platform.random(byte);
            }
        }
    }
    Ok(block)
}

/// The message in `block`, which the private exponent `d` made of `ciphertext`.
pub fn unpad<'a>(
    platform: &impl Platform,
    padding: Padding,
    d: &[u8],
    ciphertext: &[u8],
    block: &'a mut [u8],
) -> Result<&'a [u8]> {
    let start = match padding {
        Padding::Raw => 0,
        Padding::Pkcs1 => {
            let (substitute, substitute_start) = substitute_message(platform, d, ciphertext)?;
            let (valid, start) = find_pkcs1_message(block);
            for (byte, substitute) in block.iter_mut().zip(substitute.iter()) {
                byte.conditional_assign(substitute, !valid);
            }
            u16::conditional_select(&substitute_start, &start, valid).into()
        }
        Padding::Pkcs1Block => {
            keep_only_pkcs1_message(block);
            0
        }
        Padding::Oaep { hash, mgf, label } => {
            if block.len() < oaep_overhead(hash) {
                return Err(Fault::BadLength);
            }
            let expected = label_digest(platform, hash, label)?;
            let (seed, db) = block.at_mut(1..)?.cut_mut(hash.digest_len())?;
            mask(platform, mgf, db, seed)?;
            mask(platform, mgf, seed, db)?;
            find_oaep_message(block, &expected).ok_or(Fault::DecryptionFailed)?
        }
        _ => return Err(Fault::Unsupported),
    };
    block.at(start..)
}

fn oaep_overhead(hash: Hash) -> usize {
    2 * hash.digest_len() + 2
}

fn label_digest(platform: &impl Platform, algorithm: Hash, label: &[u8]) -> Result<Output> {
    if label.len() > LABEL_LEN {
        return Err(Fault::TooLarge);
    }
    hash(platform, algorithm, &[label])
}

/// Where the message starts in an unmasked block.
fn find_oaep_message(block: &[u8], label_digest: &[u8]) -> Option<usize> {
    let padding_start = 1 + 2 * label_digest.len();
    let found_digest = block.get(1 + label_digest.len()..padding_start)?;
    let mut valid = block.first()?.ct_eq(&0) & found_digest.ct_eq(label_digest);
    let (mut start, mut found) = (0u16, Choice::from(0));
    for (at, byte) in block.iter().enumerate().skip(padding_start) {
        let is_first = !found & !byte.ct_eq(&0);
        start.conditional_assign(&(at as u16 + 1), is_first);
        valid &= !is_first | byte.ct_eq(&1);
        found |= is_first;
    }
    bool::from(valid & found).then_some(start.into())
}

/// Whether the padding is valid, and where the message then starts.
fn find_pkcs1_message(block: &[u8]) -> (Choice, u16) {
    let mut start = 0u16;
    for (at, byte) in block.iter().enumerate().skip(2).rev() {
        start.conditional_assign(&(at as u16 + 1), byte.ct_eq(&0));
    }
    let kind = block.get(..2).unwrap_or_default();
    (
        kind.ct_eq(&[0, 2]) & start.ct_gt(&(PKCS1_OVERHEAD as u16 - 1)),
        start,
    )
}

/// Leaves what a padding check needs and no more: more would make this the raw operation.
fn keep_only_pkcs1_message(block: &mut [u8]) {
    let (valid, start) = find_pkcs1_message(block);
    for (at, byte) in (0u16..).zip(block) {
        let is_filler = at.ct_gt(&1) & start.ct_gt(&(at + 1));
        byte.conditional_assign(&0xff, is_filler);
        byte.conditional_assign(&0, !valid);
    }
}

/// The block, and the start of the message in it, that stand in when the padding is bad. This is
/// the implicit rejection of the CFRG's RSA guidance, so the result equals OpenSSL 3.2's.
fn substitute_message(
    platform: &impl Platform,
    d: &[u8],
    ciphertext: &[u8],
) -> Result<(Bytes, u16)> {
    let (len, d) = (ciphertext.len(), trimmed(d));
    let leading_zeroes = zeroed(len.saturating_sub(d.len()))?;
    let secret = hash(platform, Hash::Sha256, &[&leading_zeroes, d])?;
    let key = hmac(platform, Hash::Sha256, &secret, &[ciphertext])?;
    let expand = |label: &[u8], len: usize| -> Result<Bytes> {
        let (mut output, bits) = (zeroed(len)?, (len as u16 * 8).to_be_bytes());
        for (counter, chunk) in (0u16..).zip(output.chunks_mut(Hash::Sha256.digest_len())) {
            let mac = hmac(
                platform,
                Hash::Sha256,
                &key,
                &[&counter.to_be_bytes(), label, &bits],
            )?;
            chunk.set(mac.at(..chunk.len())?)?;
        }
        Ok(output)
    };

    let bound = (len - PKCS1_OVERHEAD + 1) as u16;
    let mut message_len = 0u16;
    for pair in expand(b"length", 256)?.as_chunks().0 {
        let candidate = u16::from_be_bytes(*pair) & (u16::MAX >> bound.leading_zeros());
        message_len.conditional_assign(&candidate, bound.ct_gt(&candidate));
    }
    Ok((expand(b"message", len)?, len as u16 - message_len))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pkcs1_messages_start_after_eight_or_more_bytes_of_filler() {
        let start = |block: &[u8]| {
            let (valid, start) = find_pkcs1_message(block);
            bool::from(valid).then_some(start)
        };
        assert_eq!(start(b"\0\x02abcdefgh\0x\0y"), Some(11));
        assert_eq!(start(b"\0\x02abcdefghij\0"), Some(13));
        for bad in [
            b"\0\x02abcdefg\0xy\0",
            b"\0\x02abcdefghijk",
            b"\0\x01abcdefgh\0xy",
            b"\x01\x02abcdefgh\0xy",
        ] {
            assert_eq!(start(bad), None, "{bad:?}");
        }
    }

    #[test]
    fn a_pkcs1_block_shows_only_its_message_or_nothing() {
        let mut block = *b"\0\x02abcdefgh\0x\0y";
        keep_only_pkcs1_message(&mut block);
        assert_eq!(&block, b"\0\x02\xff\xff\xff\xff\xff\xff\xff\xff\0x\0y");
        block[1] = 1;
        keep_only_pkcs1_message(&mut block);
        assert_eq!(block, [0; 14]);
    }

    #[test]
    fn oaep_messages_start_after_the_label_zeroes_and_a_one() {
        assert_eq!(find_oaep_message(b"\0ssLL\0\0\x01\x01m", b"LL"), Some(8));
        assert_eq!(find_oaep_message(b"\0ssLL\x01", b"LL"), Some(6));
        for bad in [
            b"\x01ssLL\0\x01m",
            b"\0ssLx\0\x01m",
            b"\0ssLL\x02\x01m",
            b"\0ssLL\0\0\0",
        ] {
            assert_eq!(find_oaep_message(bad, b"LL"), None, "{bad:?}");
        }
    }
}
