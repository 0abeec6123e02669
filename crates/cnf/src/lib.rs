//! Has OpenSSL's own parser read a configuration.
//!
//! libcrypto is loaded at run time, because the command must also run where there is none. In the
//! engine and the provider, that finds the library which they already link. Parsing applies
//! nothing: no engine or provider is loaded.

#![warn(missing_docs)]

mod libcrypto;

use std::ffi::c_long;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub use libcrypto::{Cnf, Generation, Libcrypto};

const FILE_LEN: u64 = 1024 * 1024;

/// A section's keys and values, in order.
pub type Section = [(String, String)];

/// Why OpenSSL gave up on a configuration.
#[derive(Debug)]
pub struct SyntaxError {
    /// The line of the text itself, from 1. If it is an `.include`, the mistake may be in that file.
    pub line: usize,
    /// OpenSSL's words for the mistake.
    pub cause: Complaint,
}

/// An entry of OpenSSL's error queue.
#[derive(Debug, Default)]
pub struct Complaint {
    /// Such as "missing equal sign", or the text of a system error.
    pub reason: String,
    /// Such as the name of a file. It may be empty.
    pub detail: String,
}

/// The bytes of a configuration file.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    let len = File::open(path)?
        .take(FILE_LEN + 1)
        .read_to_end(&mut text)?;
    match len as u64 > FILE_LEN {
        true => Err(io::Error::other(format!("it has over {FILE_LEN} bytes"))),
        false => Ok(text),
    }
}

impl Libcrypto {
    /// The configuration, if OpenSSL accepts it. The thread's error queue stays as it was.
    pub fn parse(&self, text: &[u8]) -> Option<Cnf<'_>> {
        self.quietly(|| self.load(text).ok())
    }

    /// The configuration with what OpenSSL passed over in it, such as a missing include, or else
    /// its mistake. This empties the thread's error queue.
    pub fn examine(&self, text: &[u8]) -> Result<(Cnf<'_>, Vec<Complaint>), SyntaxError> {
        self.take_complaints();
        let outcome = self.load(text);
        let mut complaints = self.take_complaints();
        match outcome {
            Ok(cnf) => Ok((cnf, complaints)),
            Err(count) => Err(SyntaxError {
                line: self.locate(text, count),
                cause: complaints.pop().unwrap_or_default(),
            }),
        }
    }

    /// OpenSSL's count of lines runs on through included files. The true line ends the shortest
    /// beginning of the text that fails at the same count.
    fn locate(&self, text: &[u8], count: c_long) -> usize {
        let ends: Vec<_> = (1..=text.len()).filter(|n| text[n - 1] == b'\n').collect();
        let is_too_short = |end: &usize| self.load(&text[..*end]).err() != Some(count);
        1 + self.quietly(|| ends.partition_point(is_too_short))
    }
}

impl Complaint {
    /// Both generations print `THREAD:error:CODE:LIBRARY:FUNCTION:REASON:FILE:LINE:DETAIL`.
    fn from_line(line: &str) -> Complaint {
        let fields: Vec<_> = line.trim_end().splitn(9, ':').collect();
        let field = |index| fields.get(index).copied().unwrap_or("").to_owned();
        Complaint {
            reason: field(5),
            detail: field(8),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn libcrypto() -> Libcrypto {
        Libcrypto::open(Generation::Three).expect("the tests need libcrypto.so.3")
    }

    #[test]
    fn values_are_those_that_openssl_sees() {
        let text = b".pragma dollarid:on\na = 1\r\n[ one ]\nb = ${a}\\\n2 # note\nc = x$y\\t\n";
        let libcrypto = libcrypto();
        let cnf = libcrypto.parse(text).unwrap();
        let expected = [("b", "12"), ("c", "x$y\t")].map(|(k, v)| (k.to_owned(), v.to_owned()));
        assert_eq!(cnf.section("one").unwrap(), expected);
        assert_eq!(cnf.section("two"), None);
    }

    #[test]
    fn a_mistake_has_its_own_line_after_an_include() {
        let libcrypto = libcrypto();
        for end in ["", "\n", "\nb = 2\n"] {
            let text = format!(".include /etc/ssl/openssl.cnf\na = \\\n1\nnonsense{end}");
            let error = libcrypto.examine(text.as_bytes()).err().unwrap();
            assert_eq!(
                (error.line, &*error.cause.reason),
                (4, "missing equal sign")
            );
        }
    }

    #[test]
    fn parsing_leaves_the_error_queue_as_it_was() {
        let libcrypto = libcrypto();
        assert!(libcrypto.load(b"a = $b\n").is_err());
        assert!(libcrypto.parse(b"nonsense\n").is_none());
        assert!(libcrypto.parse(b".include /no/such/file\n").is_some());
        let complaints = libcrypto.take_complaints();
        let reasons: Vec<_> = complaints.iter().map(|it| &it.reason).collect();
        assert_eq!(reasons, ["variable has no value"]);
    }
}
