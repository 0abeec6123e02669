use core::{fmt, ops, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::Fault;

/// What a stored key may be used for. Later releases may add members.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
pub struct Uses(u32);

impl Uses {
    /// No use at all.
    pub const NONE: Uses = Uses(0);
    /// Signatures, and HMAC.
    pub const SIGN: Uses = Uses(1);
    /// RSA or AES decryption.
    pub const DECRYPT: Uses = Uses(2);
    /// Key agreement.
    pub const DERIVE: Uses = Uses(4);
    /// AES encryption.
    pub const ENCRYPT: Uses = Uses(8);
    /// Re-encrypting a message for one of the key's destinations.
    pub const REENCRYPT: Uses = Uses(16);

    const NAMED: [(Uses, &'static str); 5] = [
        (Uses::SIGN, "sign"),
        (Uses::ENCRYPT, "encrypt"),
        (Uses::DECRYPT, "decrypt"),
        (Uses::DERIVE, "derive"),
        (Uses::REENCRYPT, "reencrypt"),
    ];

    /// The set as stored and attested: one bit for each use.
    pub const fn bits(self) -> u32 {
        self.0
    }

    /// The set with these bits, known to this release or not.
    pub const fn from_bits(bits: u32) -> Uses {
        Uses(bits)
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

impl ops::BitOr for Uses {
    type Output = Uses;

    fn bitor(self, other: Uses) -> Uses {
        Uses(self.0 | other.0)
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
}
