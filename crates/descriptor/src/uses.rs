use core::{fmt, ops, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Fault, KeyType};

/// What a stored key may be used for. Later releases may add members.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct Uses(u32);

/// A key's [`Uses`] as they are sent, stored, wrapped and attested.
///
/// | Bit | Meaning |
/// |---|---|
/// | 1, 4, 8, 16 | `sign`, `derive`, `encrypt`, `reencrypt` |
/// | 2 | `decrypt`; for RSA, `decrypt-pkcs1` too |
/// | 32, beside 2 | An RSA key lacks `decrypt` |
/// | 64, beside 2 | An RSA key lacks `decrypt-pkcs1` |
///
/// The last two take something away, so a verifier that does not know them overstates what a key
/// may do, and never understates it. A TA that does not know them refuses the key.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub struct UseBits(u32);

impl Uses {
    /// No use at all.
    pub const NONE: Uses = Uses(0);
    /// Signatures, and HMAC.
    pub const SIGN: Uses = Uses(1);
    /// AES decryption, or RSA decryption with OAEP.
    pub const DECRYPT: Uses = Uses(2);
    /// Key agreement.
    pub const DERIVE: Uses = Uses(4);
    /// AES encryption.
    pub const ENCRYPT: Uses = Uses(8);
    /// Re-encrypting a message for one of the key's destinations.
    pub const REENCRYPT: Uses = Uses(16);
    /// RSA decryption with PKCS#1 v1.5 padding. That is a padding oracle to the caller, who can
    /// use it to compute any private operation, a signature included.
    pub const DECRYPT_PKCS1: Uses = Uses(32);
    /// What raw RSA needs, because it can stand in for each of them.
    pub const RAW_RSA: Uses = Uses(Uses::SIGN.0 | Uses::DECRYPT.0 | Uses::DECRYPT_PKCS1.0);

    const NAMED: [(Uses, &'static str); 6] = [
        (Uses::SIGN, "sign"),
        (Uses::ENCRYPT, "encrypt"),
        (Uses::DECRYPT, "decrypt"),
        (Uses::DECRYPT_PKCS1, "decrypt-pkcs1"),
        (Uses::DERIVE, "derive"),
        (Uses::REENCRYPT, "reencrypt"),
    ];

    /// One bit for each use. What is stored and attested is [`UseBits`].
    pub const fn bits(self) -> u32 {
        self.0
    }

    /// The set with these bits, known to this release or not.
    pub const fn from_bits(bits: u32) -> Uses {
        Uses(bits)
    }

    /// The uses of both sets. It is `|`, for constants.
    pub const fn with(self, other: Uses) -> Uses {
        Uses(self.0 | other.0)
    }

    /// Whether every use of `other` is in this set.
    pub const fn contains(self, other: Uses) -> bool {
        self.0 & other.0 == other.0
    }

    /// The names of the uses in the set.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        Self::NAMED
            .into_iter()
            .filter_map(move |(one, name)| self.contains(one).then_some(name))
    }
}

impl UseBits {
    /// For RSA, each set of decrypting uses and its bits.
    const RSA: [(u32, u32); 3] = [(2 | 32, 2), (32, 2 | 32), (2, 2 | 64)];
    const RSA_MASK: u32 = 2 | 32 | 64;

    /// The bits for a key of this type with these uses.
    pub fn new(uses: Uses, key_type: KeyType) -> UseBits {
        if Self::is_translated(key_type) {
            UseBits(Self::translate(uses.0, Self::RSA))
        } else {
            UseBits(uses.0)
        }
    }

    /// The uses of a key of this type.
    pub fn of(self, key_type: KeyType) -> Uses {
        if Self::is_translated(key_type) {
            self.of_rsa_key()
        } else {
            Uses(self.0)
        }
    }

    /// The uses of an RSA key of any size.
    pub fn of_rsa_key(self) -> Uses {
        let reversed = Self::RSA.map(|(uses, bits)| (bits, uses));
        Uses(Self::translate(self.0, reversed))
    }

    /// The number itself.
    pub const fn bits(self) -> u32 {
        self.0
    }

    /// The bits of this number, known to this release or not.
    pub const fn from_bits(bits: u32) -> UseBits {
        UseBits(bits)
    }

    fn is_translated(key_type: KeyType) -> bool {
        key_type.uses().contains(Uses::DECRYPT_PKCS1)
    }

    fn translate(number: u32, pairs: [(u32, u32); 3]) -> u32 {
        let found = pairs
            .iter()
            .find(|(from, _)| number & Self::RSA_MASK == *from);
        found.map_or(number, |(_, to)| number & !Self::RSA_MASK | to)
    }
}

impl ops::BitOr for Uses {
    type Output = Uses;

    fn bitor(self, other: Uses) -> Uses {
        self.with(other)
    }
}

/// Parses names separated by commas, such as `sign,decrypt`.
impl FromStr for Uses {
    type Err = Fault;

    fn from_str(list: &str) -> Result<Uses, Fault> {
        list.split(',').try_fold(Uses::NONE, |uses, word| {
            let named = Self::NAMED
                .iter()
                .find(|(_, name)| word.trim().eq_ignore_ascii_case(name));
            named.map(|(one, _)| uses | *one).ok_or(Fault::BadUses)
        })
    }
}

impl fmt::Display for Uses {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, name) in self.names().enumerate() {
            f.write_str(if index == 0 { "" } else { "," })?;
            f.write_str(name)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_parse_as_people_type_them() {
        assert_eq!("Decrypt, sign".parse(), Ok(Uses::SIGN | Uses::DECRYPT));
        assert_eq!("sign,".parse::<Uses>(), Err(Fault::BadUses));
        assert_eq!("export".parse::<Uses>(), Err(Fault::BadUses));
    }

    #[test]
    fn the_bits_keep_their_meaning() -> Result<(), Fault> {
        const RSA: KeyType = KeyType::Rsa(2048);
        for (key_type, bits, list) in [
            (RSA, 1, "sign"),
            (RSA, 2, "decrypt,decrypt-pkcs1"),
            (RSA, 3, "sign,decrypt,decrypt-pkcs1"),
            (RSA, 34, "decrypt-pkcs1"),
            (RSA, 66, "decrypt"),
            (RSA, 67, "sign,decrypt"),
            (KeyType::Aes(128), 2, "decrypt"),
        ] {
            let (bits, uses) = (UseBits::from_bits(bits), list.parse()?);
            assert_eq!(UseBits::new(uses, key_type), bits, "{list}");
            assert_eq!(key_type.read_uses(bits), Ok(uses), "{list}");
        }
        for bits in [32, 33, 64, 96, 98] {
            let refusal = RSA.read_uses(UseBits::from_bits(bits));
            assert_eq!(refusal, Err(Fault::BadUses), "{bits}");
        }
        Ok(())
    }
}
