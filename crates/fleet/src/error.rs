use std::fmt;

use teasel_descriptor::Fault;
use teasel_descriptor::limits::{DELIVERY_ITEMS, WRAPPED_LEN};

/// A result whose failure is an [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Why a statement is refused, or a key cannot be wrapped.
#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message describes its variant")]
pub enum Error {
    #[error("the {0} is not a valid X.509 certificate")]
    Malformed(Link),
    #[error("the {0} names another issuer than the {1}, so they do not belong together")]
    OtherIssuer(Link, Link),
    #[error("the {0} was changed, or was not signed by the key of the {1}")]
    BadSignature(Link, Link),
    #[error(
        "the {0} is not signed with ECDSA, Ed25519 or RSA PKCS#1 v1.5 of at least 2048 bits, and SHA-2"
    )]
    OtherSignature(Link),
    #[error("the {link} is valid only from {from} to {until}; check this machine's clock")]
    OutsideValidity {
        link: Link,
        from: String,
        until: String,
    },
    #[error("the {0} {1}")]
    BadProfile(Link, &'static str),
    #[error("this is not a valid certificate revocation list")]
    MalformedRevocationList,
    #[error("the revocation list was due to be replaced at {0}; get the present one")]
    StaleRevocationList(String),
    #[error("no revocation list covers the device certificate; give the whole list of its issuer")]
    NoRevocationList,
    #[error("the {0} was revoked at {1}")]
    Revoked(Link, String),
    #[error("the statement's claims are missing or malformed")]
    BadClaims,
    #[error("the statement has format version {0}; verify it with a newer release")]
    NewerVersion(u32),
    #[error("the statement answers another nonce, so it may be an old one")]
    WrongNonce,
    #[error("the statement comes from the software backend, which protects nothing")]
    Software,
    #[error("the statement comes from a device that {0}, so its keys are not protected")]
    Unprotected(&'static str),
    #[error("the statement is about a stored key, not the device's provisioning key")]
    NotProvisioningKey,
    #[error("the sender's key is not a P-256 key")]
    BadSender,
    #[error("the spare is the sender's own key")]
    SpareIsSender,
    #[error("the sender's key could not sign: {0}")]
    Signing(String),
    #[error(
        "the device is pinned to a sender, and accepts only files wrapped with that sender's key or its spare"
    )]
    WrongSender,
    #[error("a key with destinations needs a sender, or anyone could deliver its destinations")]
    DestinationsNeedSender,
    #[error("the device would refuse the {0}: {1}")]
    Unacceptable(String, Fault),
    #[error("a wrapped file holds 1 to {DELIVERY_ITEMS} keys, secrets and chains, not {0}")]
    ItemCount(usize),
    #[error("a wrapped file takes up to {WRAPPED_LEN} bytes; share the contents among several")]
    TooLarge,
    #[error("the name {0} is given twice")]
    Twice(String),
    #[error(
        "the device runs an older release, which takes only one key at a time, no permanent one, and no sender from an HSM; update it first"
    )]
    OlderDevice,
}

/// A certificate's place in a chain, or a list beside it.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Link {
    /// The certificate that the TA made.
    Statement,
    /// The certificate of the device's attestation key.
    Device,
    /// An authority between the root and the device.
    Intermediate,
    /// The maker's root.
    Root,
    /// A certificate revocation list.
    RevocationList,
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Link::Statement => "statement",
            Link::Device => "device certificate",
            Link::Intermediate => "intermediate certificate",
            Link::Root => "root certificate",
            Link::RevocationList => "revocation list",
        })
    }
}
