//! Checks the path from a statement to the maker's root.
//!
//! The caller gives the path in order, so nothing is searched for.

use std::time::SystemTime;

use const_oid::{AssociatedOid, ObjectIdentifier};
use der::asn1::BitString;
use der::referenced::OwnedToRef;
use der::{Decode, Reader, SliceReader};
use teasel_descriptor::fleet::{ATTESTATION_PURPOSE, CLAIMS_EXTENSION};
use x509_cert::TbsCertificate;
use x509_cert::ext::pkix::{BasicConstraints, ExtendedKeyUsage, KeyUsage};
use x509_cert::spki::AlgorithmIdentifierOwned;

use crate::{Error, Link, Result, signature};

pub(crate) const CLAIMS: ObjectIdentifier = ObjectIdentifier::new_unwrap(CLAIMS_EXTENSION);
const PURPOSE: ObjectIdentifier = ObjectIdentifier::new_unwrap(ATTESTATION_PURPOSE);
const UNDERSTOOD: [ObjectIdentifier; 4] = [
    BasicConstraints::OID,
    KeyUsage::OID,
    ExtendedKeyUsage::OID,
    CLAIMS,
];

/// A certificate and its place.
#[derive(Clone, Debug)]
pub(crate) struct Certificate {
    link: Link,
    parsed: x509_cert::Certificate,
    /// The signed bytes as they came: encoding them again might mend a change.
    signed: Vec<u8>,
}

/// Checks `path`, which starts with a statement and ends with the trusted root.
pub(crate) fn check(path: &[&Certificate], now: SystemTime) -> Result<()> {
    for pair in path.windows(2) {
        pair[0].check_issued_by(pair[1])?;
    }
    for (height, certificate) in path.iter().enumerate() {
        certificate.check_validity(now)?;
        certificate.check_extensions()?;
        certificate.check_purpose()?;
        certificate.check_authority(height)?;
    }
    Ok(())
}

/// The bytes of a certificate or list that its signature covers.
pub(crate) fn signed_part(der: &[u8]) -> der::Result<Vec<u8>> {
    let content = der::asn1::AnyRef::from_der(der)?.value();
    Ok(SliceReader::new(content)?.tlv_bytes()?.to_vec())
}

impl Certificate {
    pub(crate) fn parse(link: Link, der: &[u8]) -> Result<Self> {
        let parse = || -> der::Result<Self> {
            Ok(Self {
                link,
                parsed: x509_cert::Certificate::from_der(der)?,
                signed: signed_part(der)?,
            })
        };
        parse().map_err(|_| Error::Malformed(link))
    }

    pub(crate) fn body(&self) -> &TbsCertificate {
        self.parsed.tbs_certificate()
    }

    pub(crate) fn link(&self) -> Link {
        self.link
    }

    /// Checks that this certificate's key signed the document at `link`, which names its algorithm twice.
    pub(crate) fn check_signed(
        &self,
        link: Link,
        [algorithm, again]: [&AlgorithmIdentifierOwned; 2],
        signed: &[u8],
        signature: &BitString,
    ) -> Result<()> {
        let changed = Error::BadSignature(link, self.link);
        let Some(signature) = signature.as_bytes().filter(|_| algorithm == again) else {
            return Err(changed);
        };
        let key = self.body().subject_public_key_info().owned_to_ref();
        match signature::is_valid(&key, algorithm.oid, signed, signature) {
            Some(true) => Ok(()),
            Some(false) => Err(changed),
            None => Err(Error::OtherSignature(link)),
        }
    }

    fn check_issued_by(&self, issuer: &Certificate) -> Result<()> {
        let algorithms = [self.parsed.signature_algorithm(), self.body().signature()];
        let verdict =
            issuer.check_signed(self.link, algorithms, &self.signed, self.parsed.signature());
        // A CA may certify a device under any name, and the device need never learn it.
        let is_renamed_device = self.link == Link::Statement && verdict.is_ok();
        if self.body().issuer() != issuer.body().subject() && !is_renamed_device {
            return Err(Error::OtherIssuer(self.link, issuer.link));
        }
        verdict
    }

    fn check_validity(&self, now: SystemTime) -> Result<()> {
        let validity = self.body().validity();
        let (from, until) = (validity.not_before, validity.not_after);
        if (from.to_system_time()..=until.to_system_time()).contains(&now) {
            return Ok(());
        }
        Err(Error::OutsideValidity {
            link: self.link,
            from: from.to_string(),
            until: until.to_string(),
        })
    }

    fn check_extensions(&self) -> Result<()> {
        let mut extensions = self.body().extensions().into_iter().flatten();
        self.require(
            extensions.all(|one| !one.critical || UNDERSTOOD.contains(&one.extn_id)),
            "has a critical extension that Teasel does not know",
        )
    }

    fn check_purpose(&self) -> Result<()> {
        let purposes = self.extension::<ExtendedKeyUsage>()?;
        match self.link {
            Link::Statement | Link::Device => self.require(
                purposes.is_some_and(|purposes| purposes.0 == [PURPOSE]),
                "must have attestation as its only extended key usage",
            ),
            _ => self.require(
                purposes.is_none_or(|purposes| purposes.0.contains(&PURPOSE)),
                "has an extended key usage that leaves out attestation",
            ),
        }
    }

    /// `height` counts the certificates below this one.
    fn check_authority(&self, height: usize) -> Result<()> {
        let authority = self.extension::<BasicConstraints>()?.filter(|it| it.ca);
        if self.link == Link::Statement {
            return self.require(authority.is_none(), "must not be a certificate authority");
        }
        self.require(authority.is_some(), "must be an authority (CA:TRUE)")?;
        let usage = self.extension::<KeyUsage>()?;
        self.require(
            usage.is_none_or(|usage| usage.key_cert_sign()),
            "has a key usage that leaves out keyCertSign",
        )?;
        let path_len = authority.and_then(|it| it.path_len_constraint);
        match self.link {
            Link::Device => self.require(path_len == Some(0), "must have a path length of 0"),
            _ => self.require(
                path_len.is_none_or(|allowed| usize::from(allowed) + 1 >= height),
                "has a path length too short for the authorities below it",
            ),
        }
    }

    pub(crate) fn extension<'a, T: Decode<'a> + AssociatedOid>(&'a self) -> Result<Option<T>> {
        let found = self.body().get_extension::<T>();
        let found = found.map_err(|_| Error::Malformed(self.link))?;
        Ok(found.map(|(_critical, value)| value))
    }

    fn require(&self, holds: bool, otherwise: &'static str) -> Result<()> {
        holds
            .then_some(())
            .ok_or(Error::BadProfile(self.link, otherwise))
    }
}
