//! EMSA-PKCS1-v1_5 and EMSA-PSS. Nothing here is secret.

use teasel_descriptor::{Fault, Hash, Scheme};

use super::{PKCS1_OVERHEAD, mask};
use crate::Result;
use crate::keys::numbers::bit_len;
use crate::memory::{Bytes, copied, zeroed};
use crate::platform::Platform;
use crate::primitives::{Output, hash};
use crate::slices::Checked;

/// The most that a sign-only key signs of the caller's own choosing.
const FREE_LEN: usize = 64;
/// Zeroes that a block must unmask to, to count as PSS. With fewer, a ciphertext could be blinded
/// again and again until it passed.
const PSS_EVIDENCE_LEN: usize = 16;
const PSS_TRAILER: u8 = 0xbc;
/// The likeliest first.
const PSS_HASHES: [Hash; 5] = [
    Hash::Sha256,
    Hash::Sha384,
    Hash::Sha512,
    Hash::Sha1,
    Hash::Sha224,
];

/// The block that the private operation turns into a signature of `digest`.
pub fn encode_signature(
    platform: &impl Platform,
    n: &[u8],
    scheme: Scheme,
    digest: &[u8],
    may_decrypt: bool,
) -> Result<Bytes> {
    match scheme {
        Scheme::RsaPkcs1(hash) => encode_pkcs1(n.len(), digest_info(hash)?, digest),
        Scheme::RsaPkcs1Bare if may_decrypt || is_harmless(digest) => {
            encode_pkcs1(n.len(), &[], digest)
        }
        Scheme::RsaPkcs1Bare => Err(Fault::UseDenied),
        Scheme::RsaPss {
            hash,
            mgf,
            salt_len,
        } => {
            let mut block = zeroed(n.len())?;
            let Pss {
                db,
                digest: salted,
                top_bits,
                trailer,
                ..
            } = Pss::split(n, hash, &mut block)?;
            let room = db.len() - 1;
            let padding_len = room
                .checked_sub(salt_len.map_or(room, usize::from))
                .ok_or(Fault::BadLength)?;
            *db.at_mut(padding_len)? = 1;
            let salt = db.at_mut(padding_len + 1..)?;
            platform.random(salt);
            salted.set(&salted_digest(platform, hash, digest, salt)?)?;
            mask(platform, mgf, salted, db)?;
            *db.at_mut(0)? &= top_bits;
            trailer.set(&[PSS_TRAILER])?;
            Ok(block)
        }
        Scheme::Ecdsa | Scheme::Ed25519 | Scheme::MlDsa | Scheme::MlDsaMu => {
            Err(Fault::WrongKeyType)
        }
    }
}

/// Whether `block`, the result of the public operation, encodes `digest`.
pub fn check_signature(
    platform: &impl Platform,
    n: &[u8],
    scheme: Scheme,
    digest: &[u8],
    block: &mut [u8],
) -> Result<bool> {
    let Scheme::RsaPss {
        hash,
        mgf,
        salt_len,
    } = scheme
    else {
        return match encode_signature(platform, n, scheme, digest, true) {
            Err(Fault::BadLength) => Ok(false),
            expected => Ok(expected?[..] == *block),
        };
    };
    let mut pss = Pss::split(n, hash, block)?;
    let Some(found_len) = pss.unmask(platform, mgf, 0)? else {
        return Ok(false);
    };
    let salt = pss.db.at(pss.db.len() - found_len..)?;
    Ok(salt_len.is_none_or(|len| usize::from(len) == found_len)
        && *salted_digest(platform, hash, digest, salt)? == *pss.digest)
}

/// Whether `block` has so much of a signature's structure that it cannot be a disguised ciphertext.
pub fn is_signature_encoding(platform: &impl Platform, n: &[u8], block: &[u8]) -> Result<bool> {
    if pkcs1_payload(block).is_some_and(is_harmless) {
        return Ok(true);
    }
    let matching = PSS_HASHES.into_iter().map(|hash| (hash, hash));
    let all = PSS_HASHES
        .into_iter()
        .flat_map(|hash| PSS_HASHES.map(|mgf| (hash, mgf)));
    for (hash, mgf) in matching.chain(all.filter(|(hash, mgf)| hash != mgf)) {
        let mut copy = copied(block)?;
        let salt_len = Pss::split(n, hash, &mut copy)?.unmask(platform, mgf, PSS_EVIDENCE_LEN)?;
        if salt_len.is_some_and(|len| len <= hash.digest_len()) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The parts of a PSS block. Even the smallest modulus leaves 63 bytes for `db`.
struct Pss<'a> {
    /// A zero byte, if the modulus has one bit in its first; else nothing.
    lead: &'a mut [u8],
    db: &'a mut [u8],
    digest: &'a mut [u8],
    trailer: &'a mut [u8],
    /// The bits of `db[0]` that are in use.
    top_bits: u8,
}

impl<'a> Pss<'a> {
    fn split(n: &[u8], hash: Hash, block: &'a mut [u8]) -> Result<Self> {
        let bits = bit_len(n) - 1;
        let len = bits.div_ceil(8);
        let (lead, rest) = block.cut_mut(n.len() - len)?;
        let (db, rest) = rest.cut_mut(len - hash.digest_len() - 1)?;
        let (digest, trailer) = rest.cut_mut(hash.digest_len())?;
        Ok(Pss {
            lead,
            db,
            digest,
            trailer,
            top_bits: 0xff >> (8 * len - bits),
        })
    }

    /// The length of the salt, if the block is well formed and has `least_zeroes` before the salt.
    fn unmask(
        &mut self,
        platform: &impl Platform,
        mgf: Hash,
        least_zeroes: usize,
    ) -> Result<Option<usize>> {
        if self.trailer != [PSS_TRAILER]
            || self.db.at(0)? & !self.top_bits != 0
            || bit_len(self.lead) != 0
        {
            return Ok(None);
        }
        mask(platform, mgf, self.digest, self.db)?;
        *self.db.at_mut(0)? &= self.top_bits;
        let zeroes = self.db.iter().take_while(|byte| **byte == 0).count();
        Ok(match self.db.at(zeroes..)? {
            [1, salt @ ..] if zeroes >= least_zeroes => Some(salt.len()),
            _ => None,
        })
    }
}

fn salted_digest(
    platform: &impl Platform,
    algorithm: Hash,
    digest: &[u8],
    salt: &[u8],
) -> Result<Output> {
    hash(platform, algorithm, &[&[0; 8], digest, salt])
}

fn encode_pkcs1(len: usize, prefix: &[u8], digest: &[u8]) -> Result<Bytes> {
    if prefix.len() + digest.len() + PKCS1_OVERHEAD > len {
        return Err(Fault::BadLength);
    }
    let mut block = zeroed(len)?;
    let (padding, payload) = block.cut_mut(len - prefix.len() - digest.len())?;
    let [_, kind, filler @ .., _] = padding else {
        return Err(Fault::Internal);
    };
    *kind = 1;
    filler.fill(0xff);
    let (start, end) = payload.cut_mut(prefix.len())?;
    start.set(prefix)?;
    end.set(digest)?;
    Ok(block)
}

fn pkcs1_payload(block: &[u8]) -> Option<&[u8]> {
    let padded = block.strip_prefix(&[0, 1])?;
    let filler = padded.iter().take_while(|byte| **byte == 0xff).count();
    padded
        .get(filler..)?
        .strip_prefix(&[0])
        .filter(|_| filler >= 8)
}

/// Whether `payload` leaves its sender no more choice than a digest does.
fn is_harmless(payload: &[u8]) -> bool {
    // The DigestInfo of any algorithm in NIST's arc of digests, which includes SHA-3.
    let is_digest_info = |(prefix, digest): (&[u8], &[u8])| {
        let Some(&algorithm) = prefix.get(14) else {
            return false;
        };
        digest.len() <= FREE_LEN && *prefix == nist_digest_info(algorithm, digest.len() as u8)
    };
    payload.len() <= FREE_LEN || payload.split_at_checked(19).is_some_and(is_digest_info)
}

/// The DER that precedes a digest.
fn digest_info(hash: Hash) -> Result<&'static [u8]> {
    Ok(match hash {
        Hash::Sha1 => b"\x30\x21\x30\x09\x06\x05\x2b\x0e\x03\x02\x1a\x05\x00\x04\x14",
        Hash::Sha224 => &const { nist_digest_info(4, 28) },
        Hash::Sha256 => &const { nist_digest_info(1, 32) },
        Hash::Sha384 => &const { nist_digest_info(2, 48) },
        Hash::Sha512 => &const { nist_digest_info(3, 64) },
        _ => return Err(Fault::Unsupported),
    })
}

const fn nist_digest_info(algorithm: u8, digest_len: u8) -> [u8; 19] {
    let mut der = *b"\x30\x11\x30\x0d\x06\x09\x60\x86\x48\x01\x65\x03\x04\x02\x00\x05\x00\x04\x00";
    der[1] += digest_len;
    der[14] = algorithm;
    der[18] = digest_len;
    der
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pkcs1_padding_needs_eight_bytes_of_filler() {
        let block = encode_pkcs1(13, &[7], &[8]).unwrap();
        assert_eq!(
            block[..],
            *b"\0\x01\xff\xff\xff\xff\xff\xff\xff\xff\0\x07\x08"
        );
        assert_eq!(pkcs1_payload(&block), Some(&[7, 8][..]));
        assert_eq!(
            pkcs1_payload(b"\0\x01\xff\xff\xff\xff\xff\xff\xff\0\x07"),
            None
        );
        assert_eq!(encode_pkcs1(12, &[7], &[8]).err(), Some(Fault::BadLength));
    }

    #[test]
    fn a_long_payload_must_be_a_digest_info() {
        let sha512 = [digest_info(Hash::Sha512).unwrap(), &[9; 64]].concat();
        assert_eq!(sha512[..4], [0x30, 0x51, 0x30, 0x0d]);
        assert!(is_harmless(&sha512) && is_harmless(&[9; 64]));
        assert!(!is_harmless(&sha512[..82]) && !is_harmless(&[9; 65]));
    }
}
