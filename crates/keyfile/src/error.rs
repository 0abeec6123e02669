use teasel_descriptor::{KeyType, limits};

use crate::FILE_LEN;

/// A result whose failure is an [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Why a file cannot be read or written. No message quotes the file's content.
#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message describes its variant")]
pub enum Error {
    #[error("the file is empty")]
    Empty,
    #[error("the file is larger than {} KiB, which no key or certificate file is", FILE_LEN / 1024)]
    TooLarge,
    #[error("the file is neither PEM nor DER")]
    Unrecognised,
    #[error("the file is damaged: {0}")]
    Damaged(&'static str),
    #[error("the file holds no {0}")]
    Missing(&'static str),
    #[error("the file holds {0} keys; put the one that you want in a file of its own")]
    SeveralKeys(usize),
    #[error("the file holds only a public key; the private key is in another file")]
    PublicKeyOnly,
    #[error("the file holds only a certificate or request; the private key is in another file")]
    CertificateOnly,
    #[error("the file holds a request, not the certificate that a CA issues for it")]
    RequestOnly,
    #[error("the file is a PKCS#12 bundle; extract its certificates with `openssl pkcs12 -nokeys`")]
    Pkcs12,
    #[error("the PKCS#7 bundle is encrypted; open it with `openssl cms -decrypt` first")]
    Enveloped,
    #[error(
        "the PKCS#12 bundle is protected with {0}, which Teasel does not read; \
         convert it to PEM with `openssl pkcs12`"
    )]
    OtherBundle(String),
    #[error(
        "the password derivation is too costly (more than {0} rounds); \
         convert a copy with `ssh-keygen -p -a 16 -f COPY`"
    )]
    CostlyOpenSsh(u32),
    #[error("the file is in {0} format; export the key from its program as PKCS#8")]
    OtherFormat(&'static str),
    #[error("the file is a Teasel reference to a stored key, and holds no secret")]
    Reference,
    #[error("the key's algorithm is {0}; Teasel takes {known}", known = KeyType::asymmetric_algorithms())]
    OtherAlgorithm(String),
    #[error("the key is on the curve {0}; Teasel takes P-256, P-384 and P-521")]
    OtherCurve(String),
    #[error("the key does not name its curve; convert it with `openssl ec -param_enc named_curve`")]
    UnnamedCurve,
    #[error(
        "the RSA key has {0} bits; Teasel takes {min} to {max}",
        min = limits::RSA_MIN_BITS,
        max = limits::RSA_MAX_BITS
    )]
    RsaSize(usize),
    #[error(
        "the file holds only the expanded form of the key, and Teasel keeps its seed; \
         export it with the seed, or generate another"
    )]
    NoSeed,
    #[error("the key's public and private halves do not belong together")]
    HalvesDiffer,
    #[error("the file is encrypted, and needs a password")]
    PasswordNeeded,
    #[error("the password is wrong, or the file is damaged")]
    WrongPassword,
    #[error(
        "the key is encrypted with {0}, which Teasel does not read; \
         convert it with `openssl pkcs8 -topk8 -v2 aes256`"
    )]
    OtherEncryption(String),
    #[error(
        "the password derivation is too costly ({0}); \
         convert the key with `openssl pkcs8 -topk8 -v2 aes256`"
    )]
    CostlyDerivation(&'static str),
    #[error("the file is text, so it is unclear which bytes are the key")]
    AmbiguousEncoding,
    #[error("the file does not hold pairs of hexadecimal digits")]
    NotHex,
    #[error("the file holds a key of {0} bytes, which does not fit the type {1}")]
    SecretLength(usize, KeyType),
    #[error("the key file has format version {0}; install the release of Teasel that wrote it")]
    NewerVersion(u32),
}

impl Error {
    pub(crate) const BAD_DER: Error = Error::Damaged("its ASN.1 structure is not valid");
}

impl From<der::Error> for Error {
    fn from(_: der::Error) -> Self {
        Error::BAD_DER
    }
}
