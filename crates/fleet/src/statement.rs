use std::time::SystemTime;

use const_oid::db::rfc5912::RSA_ENCRYPTION;
use der::asn1::{AnyRef, OctetStringRef, Utf8StringRef};
use der::{Decode, Encode, Sequence};
use sha2::{Digest, Sha256};
use teasel_descriptor::fleet::CLAIMS_VERSION;
use teasel_descriptor::{KeyId, Name, Origin, UseBits, Uses};

use crate::chain::{self, CLAIMS, Certificate};
use crate::protection::DeviceClaims;
use crate::revocation::{self, RevocationList};
use crate::{Error, Link, Protection, Result};

/// Verifies the statements of one device.
#[derive(Clone, Debug)]
pub struct Verifier {
    /// The device's certificate, any intermediates, and the root.
    issuers: Vec<Certificate>,
    revocation_lists: Vec<RevocationList>,
    allow_software: bool,
    allow_development: bool,
    time: Option<SystemTime>,
}

/// What a device has proved about one of its keys. Only a [`Verifier`] makes one.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Statement {
    device: String,
    device_subject: String,
    subject: Subject,
    public_key: Vec<u8>,
    origin: Origin,
    uses: Uses,
    release: String,
    software: bool,
    sender: Vec<u8>,
    spare: Vec<u8>,
    kem_key: Vec<u8>,
    measurement: Vec<u8>,
    protection: Protection,
}

/// The key that a statement is about.
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Subject {
    /// A key in the device's store.
    StoredKey {
        /// Its name.
        name: String,
        /// Its identifier.
        id: KeyId,
    },
    /// The key that wrapped keys are encrypted to.
    ProvisioningKey,
}

#[derive(Sequence)]
struct Claims<'a> {
    version: u32,
    nonce: &'a OctetStringRef,
    role: u32,
    name: Utf8StringRef<'a>,
    id: &'a OctetStringRef,
    origin: u32,
    uses: u32,
    release: Utf8StringRef<'a>,
    software: bool,
    sender: &'a OctetStringRef,
    measurement: &'a OctetStringRef,
    device: Option<DeviceClaims>,
    spare: Option<&'a OctetStringRef>,
    kem_key: Option<&'a OctetStringRef>,
}

impl Verifier {
    /// Trusts `root` to vouch for `device`. `intermediates` go upwards from the device. All are DER.
    pub fn new(root: &[u8], intermediates: &[Vec<u8>], device: &[u8]) -> Result<Self> {
        let mut issuers = vec![Certificate::parse(Link::Device, device)?];
        for der in intermediates.iter().filter(|der| *der != root) {
            issuers.push(Certificate::parse(Link::Intermediate, der)?);
        }
        issuers.push(Certificate::parse(Link::Root, root)?);
        Ok(Self {
            issuers,
            revocation_lists: Vec::new(),
            allow_software: false,
            allow_development: false,
            time: None,
        })
    }

    /// Refuses the certificates that this DER revocation list names.
    ///
    /// Of all the lists given, one must be that of the device's issuer. Those of the authorities
    /// above it are used too, and any others are passed over.
    pub fn revocation_list(mut self, list: &[u8]) -> Result<Self> {
        self.revocation_lists.push(RevocationList::parse(list)?);
        Ok(self)
    }

    /// Whether to accept statements of the software backend, which prove nothing. For tests.
    #[must_use]
    pub fn allow_software(mut self, allow: bool) -> Self {
        self.allow_software = allow;
        self
    }

    /// Whether to accept statements that say that the device does not protect its keys.
    #[must_use]
    pub fn allow_development(mut self, allow: bool) -> Self {
        self.allow_development = allow;
        self
    }

    /// Judges validity periods at `time` instead of now.
    #[must_use]
    pub fn at(mut self, time: SystemTime) -> Self {
        self.time = Some(time);
        self
    }

    /// Checks the DER `statement`, its chain, and that it answers `nonce`.
    pub fn verify(&self, statement: &[u8], nonce: &[u8]) -> Result<Statement> {
        let statement = Certificate::parse(Link::Statement, statement)?;
        let path: Vec<_> = [&statement].into_iter().chain(&self.issuers).collect();
        let now = self.time.unwrap_or_else(SystemTime::now);
        chain::check(&path, now)?;
        revocation::check(&self.issuers, &self.revocation_lists, now)?;

        let claims = Claims::of(&statement)?;
        if claims.nonce.as_bytes() != nonce {
            return Err(Error::WrongNonce);
        }
        if claims.software && !self.allow_software {
            return Err(Error::Software);
        }
        let protection = claims.protection()?;
        if !self.allow_development {
            protection.require()?;
        }
        let device_key = self.issuers[0].body().subject_public_key_info();
        let fingerprint = Sha256::digest(device_key.subject_public_key.raw_bytes());
        let attested = statement.body().subject_public_key_info();
        let uses = match attested.algorithm.oid {
            RSA_ENCRYPTION => UseBits::from_bits(claims.uses).of_rsa_key(),
            _ => Uses::from_bits(claims.uses),
        };
        let public_key = attested.to_der();
        Ok(Statement {
            device_subject: self.issuers[0].body().subject().to_string(),
            device: base16ct::lower::encode_string(&fingerprint[..16]),
            subject: claims.subject().ok_or(Error::BadClaims)?,
            public_key: public_key.map_err(|_| Error::Malformed(Link::Statement))?,
            origin: claims.origin().ok_or(Error::BadClaims)?,
            uses,
            release: claims.release.to_string(),
            software: claims.software,
            sender: claims.sender.as_bytes().to_vec(),
            spare: claims.spare.map_or(Vec::new(), |it| it.as_bytes().to_vec()),
            kem_key: claims.kem_key()?.to_vec(),
            measurement: claims.measurement.as_bytes().to_vec(),
            protection,
        })
    }
}

impl Statement {
    /// The device's identifier: the start of its attestation key's SHA-256, as 32 hexadecimal digits.
    pub fn device(&self) -> &str {
        &self.device
    }

    /// The subject of the device's certificate, as RFC 4514 writes it.
    pub fn device_subject(&self) -> &str {
        &self.device_subject
    }

    /// Which key this is about.
    pub fn subject(&self) -> &Subject {
        &self.subject
    }

    /// The key's public half, as a DER SubjectPublicKeyInfo.
    pub fn public_key(&self) -> &[u8] {
        &self.public_key
    }

    /// How the key came into the TEE.
    pub fn origin(&self) -> Origin {
        self.origin
    }

    /// What the key may be used for.
    pub fn uses(&self) -> Uses {
        self.uses
    }

    /// The release of the TA that made the statement.
    pub fn release(&self) -> &str {
        &self.release
    }

    /// Whether it came from a backend that protects nothing.
    pub fn is_software(&self) -> bool {
        self.software
    }

    /// How far the device protects its keys.
    pub fn protection(&self) -> Protection {
        self.protection
    }

    /// The SEC1 point of the sender that delivered the key, or that the device is pinned to.
    pub fn sender(&self) -> Option<&[u8]> {
        (!self.sender.is_empty()).then_some(&self.sender)
    }

    /// The SEC1 point of the spare that is pinned with the sender.
    pub fn spare(&self) -> Option<&[u8]> {
        (!self.spare.is_empty()).then_some(&self.spare)
    }

    /// The ML-KEM-768 half of a provisioning key, as FIPS 203 encodes it. Without one, a quantum
    /// computer could open what is wrapped for this device.
    pub fn kem_key(&self) -> Option<&[u8]> {
        (!self.kem_key.is_empty()).then_some(&self.kem_key)
    }

    /// OP-TEE's SHA-256 measurement of the TA, where the firmware offers one.
    pub fn measurement(&self) -> Option<&[u8]> {
        (!self.measurement.is_empty()).then_some(&self.measurement)
    }
}

impl<'a> Claims<'a> {
    fn of(statement: &'a Certificate) -> Result<Self> {
        let extensions = statement.body().extensions().into_iter().flatten();
        let found: Vec<_> = extensions.filter(|one| one.extn_id == CLAIMS).collect();
        let [extension] = found[..] else {
            return Err(Error::BadClaims);
        };
        let der = extension.extn_value.as_bytes();
        let fields = Vec::<AnyRef>::from_der(der).unwrap_or_default();
        match fields.first().map(|version| version.decode_as::<u32>()) {
            Some(Ok(newer)) if newer > u32::from(CLAIMS_VERSION) => Err(Error::NewerVersion(newer)),
            _ => Claims::from_der(der).map_err(|_| Error::BadClaims),
        }
    }

    fn protection(&self) -> Result<Protection> {
        match (self.version, &self.device, self.spare) {
            (1, None, None) => Ok(Protection::default()),
            (2, Some(device), None) | (3, Some(device), Some(_)) => device.read(),
            _ => Err(Error::BadClaims),
        }
    }

    fn kem_key(&self) -> Result<&[u8]> {
        let key = self.kem_key.map(OctetStringRef::as_bytes);
        match (self.version, self.subject(), key) {
            (..3, _, None) | (3, Some(Subject::StoredKey { .. }), Some([])) => Ok(&[]),
            (3, Some(Subject::ProvisioningKey), Some(key @ [_, ..])) => Ok(key),
            _ => Err(Error::BadClaims),
        }
    }

    fn subject(&self) -> Option<Subject> {
        match self.role {
            0 => Some(Subject::StoredKey {
                name: Name::new(self.name.as_str()).ok()?.to_string(),
                id: self.id.as_bytes().try_into().ok()?,
            }),
            1 => Some(Subject::ProvisioningKey),
            _ => None,
        }
    }

    fn origin(&self) -> Option<Origin> {
        let origins = [Origin::Generated, Origin::Imported, Origin::Provisioned];
        origins.get(usize::try_from(self.origin).ok()?).copied()
    }
}
