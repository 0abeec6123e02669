//! `teasel sign`.

use std::io::Read;

use base64ct::{Base64UrlUnpadded, Encoding};
use clap::{Args, ValueEnum};
use gp_transport::{
    Digest, Fault, Hash, KeyType, MlDsaHasher, Scheme, StoredKey, Uses, ecdsa, limits,
};
use zeroize::Zeroizing;

use super::key::{open, public_half};
use crate::failure::{Cause, Failure, Result};
use crate::files::{self, EmptyInput, Output, Readers};
use crate::terminal::Format;
use crate::values::KeyName;

#[derive(Args)]
pub struct Sign {
    #[command(flatten)]
    key: KeyName,
    /// The digest. Ed25519 and ML-DSA take none [default: sha256, or for a JWT the one that the curve needs]
    #[arg(long, ignore_case = true)]
    digest: Option<DigestName>,
    /// With an RSA key, use PSS with a salt as long as the digest, instead of PKCS#1 v1.5
    #[arg(long)]
    pss: bool,
    /// With an ML-DSA key, a context of up to 255 bytes, which the verifier must give too
    #[arg(long, value_name = "TEXT")]
    context: Option<std::ffi::OsString>,
    /// How to write the signature
    #[arg(long = "format", value_name = "FORMAT", default_value = "openssl")]
    form: Form,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    empty: EmptyInput,
}

#[derive(Clone, Copy, ValueEnum)]
enum DigestName {
    Sha1,
    Sha224,
    Sha256,
    Sha384,
    Sha512,
}

#[derive(Clone, Copy, Eq, PartialEq, ValueEnum)]
enum Form {
    /// Bytes, as `openssl dgst -sign` writes them. For ECDSA that is DER
    Openssl,
    /// The same, but for ECDSA r and then s, each as wide as the curve
    Raw,
    /// The raw form in base64url, which is the last part of a JWT
    Jwt,
}

enum Method {
    /// A signature of the input's digest.
    Hashed(Hash, Scheme),
    /// A signature of the input itself.
    Whole(Scheme),
    Hmac(Hash),
}

impl Sign {
    pub fn run(self, format: Format) -> Result {
        let key = open(&self.key)?;
        let method = self.method(&key)?;
        let (signature, last) = match method {
            Method::Hashed(hash, scheme) => {
                let (digest, last) = digest_input(Digest::new(key.tee(), hash))?;
                (key.sign(scheme, &digest)?, last)
            }
            Method::Hmac(hash) => digest_input(Digest::hmac(key.tee(), hash, (&key).into()))?,
            Method::Whole(Scheme::MlDsa) => self.sign_ml_dsa(&key)?,
            Method::Whole(scheme) => {
                let message = files::read_stdin(limits::ED25519_MESSAGE_LEN)?;
                (key.sign(scheme, &message)?, message.last().copied())
            }
        };
        self.empty.check(last.as_slice(), &self.output)?;
        let encoded = match (self.form, method) {
            (Form::Openssl, Method::Hashed(_, Scheme::Ecdsa)) => ecdsa::to_der(&signature)?,
            (Form::Openssl | Form::Raw, _) => signature,
            (Form::Jwt, _) => (Base64UrlUnpadded::encode_string(&signature) + "\n").into(),
        };
        self.output.write(Readers::Anyone, &encoded)?;
        let warning = "the input ends with a line end, which was signed but is no part of a JWT";
        format.warn((self.form == Form::Jwt && last == Some(b'\n')).then_some(warning));
        Ok(())
    }

    /// The signature, and the input's last byte.
    fn sign_ml_dsa(&self, key: &StoredKey) -> Result<(Vec<u8>, Option<u8>)> {
        let context = self
            .context
            .as_deref()
            .unwrap_or_default()
            .as_encoded_bytes();
        let mut hasher = MlDsaHasher::new(public_half(key)?, context)?;
        let (mut short, mut len) = (Zeroizing::new(Vec::new()), 0);
        let last = read_input(|chunk| {
            hasher.update(chunk);
            len = chunk.len().saturating_add(len);
            if len <= limits::ML_DSA_WHOLE_LEN {
                short.extend_from_slice(chunk);
            }
            Ok(())
        })?;
        let signature = match len {
            0..=limits::ML_DSA_WHOLE_LEN => key.sign_with_context(context, &short),
            _ => key.sign(Scheme::MlDsaMu, &hasher.finish()),
        };
        Ok((signature?, last))
    }

    /// Everything that can be refused is refused here, before any input is used up.
    fn method(&self, key: &StoredKey) -> Result<Method> {
        let (name, key_type) = (&key.info().name, key.info().key_type);
        let refuse = |cause, why: &str| {
            let message = format!("{name} is a key of type {key_type}, {why}");
            Err(Failure::new(cause, message))
        };
        if !key_type.uses().contains(Uses::SIGN) {
            return refuse(Cause::BadInput, "which cannot sign");
        }
        if !key.info().uses.contains(Uses::SIGN) {
            return Err(Failure::from(gp_transport::Error::from(Fault::UseDenied)).about(name));
        }
        if self.pss && !matches!(key_type, KeyType::Rsa(_)) {
            return refuse(Cause::Usage, "and --pss is for RSA");
        }
        if self.context.is_some() && !matches!(key_type, KeyType::MlDsa(_)) {
            return refuse(Cause::Usage, "and --context is for ML-DSA");
        }
        let Some(spec) = key_type.spec().signature else {
            return Ok(Method::Hmac(self.hash(None)?));
        };
        Ok(match key_type {
            KeyType::Rsa(_) => {
                let hash = self.hash(None)?;
                let pss = Scheme::RsaPss {
                    hash,
                    mgf: hash,
                    salt_len: Some(hash.digest_len() as u16),
                };
                Method::Hashed(
                    hash,
                    if self.pss {
                        pss
                    } else {
                        Scheme::RsaPkcs1(hash)
                    },
                )
            }
            _ if spec.hash.is_some() => Method::Hashed(self.hash(spec.hash)?, spec.scheme),
            _ if self.digest.is_some() => return refuse(Cause::Usage, "which takes no --digest"),
            _ => Method::Whole(spec.scheme),
        })
    }

    /// RFC 7518 has no short digests, and ties each curve to one.
    fn hash(&self, of_curve: Option<Hash>) -> Result<Hash> {
        let chosen = self.digest.map(Hash::from);
        if self.form != Form::Jwt {
            return Ok(chosen.unwrap_or(Hash::Sha256));
        }
        let hash = chosen.or(of_curve).unwrap_or(Hash::Sha256);
        if hash.digest_len() < 32 || of_curve.is_some_and(|needed| needed != hash) {
            let message = "no JWT algorithm uses this digest with this key; leave --digest out";
            return Err(Failure::new(Cause::Usage, message));
        }
        Ok(hash)
    }
}

impl From<DigestName> for Hash {
    fn from(name: DigestName) -> Hash {
        match name {
            DigestName::Sha1 => Hash::Sha1,
            DigestName::Sha224 => Hash::Sha224,
            DigestName::Sha256 => Hash::Sha256,
            DigestName::Sha384 => Hash::Sha384,
            DigestName::Sha512 => Hash::Sha512,
        }
    }
}

/// The digest of standard input, and its last byte.
fn digest_input(mut digest: Digest) -> Result<(Vec<u8>, Option<u8>)> {
    let last = read_input(|chunk| Ok(digest.update(chunk)?))?;
    Ok((digest.finish()?.to_vec(), last))
}

/// Hands standard input to `take` in chunks, and returns its last byte.
fn read_input(mut take: impl FnMut(&[u8]) -> Result) -> Result<Option<u8>> {
    let (input, mut last) = (files::stdin()?, None);
    let mut chunk = Zeroizing::new(Vec::with_capacity(limits::CHUNK_LEN + 64));
    loop {
        // A pipe gives small pieces, and each call to the TEE has its price.
        let read = (&input)
            .take(limits::CHUNK_LEN as u64)
            .read_to_end(&mut chunk);
        let len = read.map_err(|error| files::unreadable("-".as_ref(), error))?;
        take(&chunk)?;
        last = chunk.last().copied().or(last);
        if len < limits::CHUNK_LEN {
            return Ok(last);
        }
        chunk.clear();
    }
}
