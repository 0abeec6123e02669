use core::fmt;

use serde::{Deserialize, Serialize};

use crate::{Fault, limits};

/// A checked name of a key or secret, safe to print and to put in a URI or file name.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(try_from = "&str", bound(deserialize = "'de: 'a"))]
pub struct Name<'a>(&'a str);

impl<'a> Name<'a> {
    /// Accepts 1 to 64 ASCII letters, digits, `.`, `_` and `-`, starting with a letter or digit.
    pub fn new(text: &'a str) -> Result<Self, Fault> {
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
        let starts_well = text.starts_with(|first: char| first.is_ascii_alphanumeric());
        if starts_well && text.len() <= limits::NAME_LEN && text.bytes().all(allowed) {
            Ok(Self(text))
        } else {
            Err(Fault::BadName)
        }
    }

    /// The name's text.
    pub fn as_str(self) -> &'a str {
        self.0
    }
}

impl<'a> TryFrom<&'a str> for Name<'a> {
    type Error = Fault;

    fn try_from(text: &'a str) -> Result<Self, Fault> {
        Self::new(text)
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire;

    #[test]
    fn only_plain_names_pass() {
        for good in ["a", "gateway-1.tls_key", &"x".repeat(64)] {
            assert_eq!(Name::new(good).map(Name::as_str), Ok(good));
        }
        for bad in ["", "-a", ".a", "a b", "a/b", "a\n", "é", &"x".repeat(65)] {
            assert_eq!(Name::new(bad), Err(Fault::BadName), "{bad:?}");
        }
    }

    #[test]
    fn decoding_checks_the_name() {
        assert_eq!(wire::decode(b"\x02ab"), Name::new("ab"));
        assert_eq!(wire::decode::<Name>(b"\x02a\x1b"), Err(Fault::Malformed));
    }
}
