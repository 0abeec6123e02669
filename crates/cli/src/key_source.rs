//! A key or certificates in a file, and the password that opens it.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use gp_transport::KeyType;
use teasel_keyfile::Error;
use teasel_keyfile::import::{self, Key};
use zeroize::Zeroizing;

use crate::failure::{Cause, Failure, Result};
use crate::terminal::with_spinner;
use crate::{files, values};

const PASSWORD_FILE_LEN: usize = 4096;

#[derive(Args)]
pub struct KeySource {
    /// The key: PKCS#8, PKCS#1, SEC1, PKCS#12 or OpenSSH's, or an AES or HMAC key. '-' is standard input
    file: PathBuf,
    #[command(flatten)]
    options: KeyOptions,
}

#[derive(Args)]
pub struct KeyOptions {
    /// Needed for AES and HMAC keys. For other keys, refuses a file of another type
    #[arg(long = "type", value_name = "TYPE", ignore_case = true, value_parser = values::key_type())]
    key_type: Option<KeyType>,
    /// How the file holds an AES or HMAC key. Needed if the file is text
    #[arg(long, requires = "key_type")]
    encoding: Option<Encoding>,
    #[command(flatten)]
    password: PasswordOptions,
}

#[derive(Args)]
pub struct PasswordOptions {
    /// Take the file's password from the first line of FILE instead of asking for it
    #[arg(long, value_name = "FILE", conflicts_with = "password_env")]
    password_file: Option<PathBuf>,
    /// Take the file's password from the environment variable NAME instead of asking for it
    #[arg(long, value_name = "NAME")]
    password_env: Option<OsString>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Encoding {
    /// Every byte of the file, with any line end
    Raw,
    /// Hexadecimal digits
    Hex,
}

pub enum Password<'a> {
    File(&'a Path),
    Variable(&'a OsString),
    /// Asked for on the terminal. Without one, the message names these options.
    Prompt(&'static str),
}

impl KeySource {
    pub fn read(&self) -> Result<Key> {
        self.options.read(&self.file)
    }
}

impl KeyOptions {
    pub fn read(&self, path: &Path) -> Result<Key> {
        if let Some(key_type) = self.key_type.filter(|one| one.spec().public.is_none()) {
            return files::parse(path, |file| self.symmetric(file, key_type));
        }
        let key = private_key(path, &self.password.source())?;
        match self.key_type {
            Some(wanted) if wanted != key.key_type() => {
                let message = format!("the key's type is {}, not {wanted}", key.key_type());
                Err(Failure::new(Cause::BadInput, message).about(files::name_of(path)))
            }
            _ => Ok(key),
        }
    }

    pub fn read_certificates(&self, path: &Path) -> Result<Vec<Vec<u8>>> {
        certificates(path, &self.password.source())
    }

    fn symmetric(&self, file: &[u8], key_type: KeyType) -> Result<Key> {
        let encoding = self.encoding.map(|encoding| match encoding {
            Encoding::Raw => import::Encoding::Raw,
            Encoding::Hex => import::Encoding::Hex,
        });
        import::symmetric_key(file, key_type, encoding).map_err(|error| with_hint(error, &[]))
    }
}

impl PasswordOptions {
    pub fn source(&self) -> Password<'_> {
        match (&self.password_file, &self.password_env) {
            (Some(path), _) => Password::File(path),
            (_, Some(variable)) => Password::Variable(variable),
            _ => Password::Prompt("--password-file or --password-env"),
        }
    }
}

pub fn private_key(path: &Path, password: &Password<'_>) -> Result<Key> {
    open(path, password, import::private_key, with_hint)
}

pub fn certificates(path: &Path, password: &Password<'_>) -> Result<Vec<Vec<u8>>> {
    let explain = |error, password: &[u8]| match error {
        Error::WrongPassword => with_hint(error, password),
        _ => error.into(),
    };
    open(path, password, import::certificates, explain)
}

/// Fetches the password only if the file needs one.
fn open<T>(
    path: &Path,
    password: &Password<'_>,
    read: impl Fn(&[u8], Option<&[u8]>) -> teasel_keyfile::Result<T>,
    explain: impl Fn(Error, &[u8]) -> Failure,
) -> Result<T> {
    files::parse(path, |file| match read(file, None) {
        Err(Error::PasswordNeeded) => {
            let password = password.fetch(&files::name_of(path))?;
            let decrypt = || read(file, Some(&password));
            with_spinner("Decrypting the file", decrypt).map_err(|error| explain(error, &password))
        }
        other => other.map_err(|error| explain(error, &[])),
    })
}

fn with_hint(error: Error, password: &[u8]) -> Failure {
    let hint = match error {
        Error::Unrecognised => "; an AES or HMAC key needs --type",
        Error::AmbiguousEncoding => "; pass --encoding hex, or --encoding raw to take every byte",
        Error::WrongPassword if password.is_empty() => "; the password given is empty",
        Error::WrongPassword if password.trim_ascii() != password => {
            "; the password given starts or ends with white space"
        }
        _ => "",
    };
    Failure::new(Cause::BadInput, format!("{error}{hint}"))
}

impl Password<'_> {
    /// `subject` is what a prompt says that the password is for.
    pub fn fetch(&self, subject: &str) -> Result<Zeroizing<Vec<u8>>> {
        let password = match self {
            Password::File(path) => return Ok(first_line(&files::read(path, PASSWORD_FILE_LEN)?)),
            // The name is not shown, in case someone typed the password in its place.
            Password::Variable(name) => std::env::var_os(name)
                .map(OsString::into_vec)
                .ok_or_else(|| "the variable that should hold the password is not set".to_owned()),
            Password::Prompt(options) => {
                let ask = || rpassword::prompt_password(format!("Password for {subject}: "));
                let answer = io::stderr()
                    .is_terminal()
                    .then(ask)
                    .and_then(io::Result::ok);
                answer.map(String::into_bytes).ok_or_else(|| {
                    format!(
                        "a password is needed, and there is no terminal to ask on; use {options}"
                    )
                })
            }
        };
        password
            .map(Zeroizing::new)
            .map_err(|message| Failure::new(Cause::Usage, message))
    }
}

/// Without its line end or byte-order mark, and in UTF-8 if the mark says UTF-16.
fn first_line(file: &[u8]) -> Zeroizing<Vec<u8>> {
    let utf16 = |text: &[u8], unit: fn([u8; 2]) -> u16| {
        let units = text.as_chunks().0.iter().copied().map(unit);
        let mut decoded = String::with_capacity(2 * text.len());
        decoded.extend(char::decode_utf16(units).flatten());
        decoded.into_bytes()
    };
    let mut text = Zeroizing::new(match file {
        [0xff, 0xfe, text @ ..] => utf16(text, u16::from_le_bytes),
        [0xfe, 0xff, text @ ..] => utf16(text, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, text @ ..] | text => text.to_vec(),
    });
    let len = text
        .iter()
        .take_while(|byte| !b"\r\n".contains(byte))
        .count();
    text.truncate(len);
    text
}
