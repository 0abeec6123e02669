//! Checks a path against certificate revocation lists (RFC 5280, section 5).

use std::time::SystemTime;

use const_oid::AssociatedOid;
use der::asn1::{BitString, Int};
use der::{Decode, Sequence};
use x509_cert::ext::Extensions;
use x509_cert::ext::pkix::crl::dp::IssuingDistributionPoint;
use x509_cert::ext::pkix::name::DistributionPointName::FullName;
use x509_cert::ext::pkix::{CrlDistributionPoints, KeyUsage};
use x509_cert::name::Name;
use x509_cert::spki::AlgorithmIdentifierOwned;
use x509_cert::time::Time;

use crate::chain::{Certificate, signed_part};
use crate::{Error, Link, Result};

const LINK: Link = Link::RevocationList;

#[derive(Clone, Debug)]
pub(crate) struct RevocationList {
    parsed: CertificateList,
    signed: Vec<u8>,
}

#[derive(Clone, Debug, Sequence)]
struct CertificateList {
    body: Body,
    algorithm: AlgorithmIdentifierOwned,
    signature: BitString,
}

/// Unlike x509-cert's, it takes version 1, which `openssl ca -gencrl` writes by default.
#[derive(Clone, Debug, Sequence)]
struct Body {
    version: Option<u8>,
    algorithm: AlgorithmIdentifierOwned,
    issuer: Name,
    this_update: Time,
    next_update: Option<Time>,
    revoked: Option<Vec<Entry>>,
    #[asn1(context_specific = "0", tag_mode = "EXPLICIT", optional = "true")]
    extensions: Option<Extensions>,
}

#[derive(Clone, Debug, Sequence)]
struct Entry {
    serial_number: Int,
    date: Time,
    extensions: Option<Extensions>,
}

/// Checks `issuers`, which start with the device and end with the root. If there are any `lists`,
/// one must cover the device, or giving the wrong one would pass for a check.
pub(crate) fn check(
    issuers: &[Certificate],
    lists: &[RevocationList],
    now: SystemTime,
) -> Result<()> {
    let mut covers_device = lists.is_empty();
    for pair in issuers.windows(2) {
        let (certificate, issuer) = (&pair[0], &pair[1]);
        let is_issuers = |list: &&RevocationList| list.body().issuer == *issuer.body().subject();
        for list in lists.iter().filter(is_issuers) {
            list.check_issued_by(issuer, now)?;
            let covers = list.covers(certificate)?;
            list.check_absent(certificate)?;
            covers_device |= covers && certificate.link() == Link::Device;
        }
    }
    covers_device.then_some(()).ok_or(Error::NoRevocationList)
}

impl RevocationList {
    pub(crate) fn parse(der: &[u8]) -> Result<Self> {
        let parse = || -> der::Result<Self> {
            Ok(Self {
                parsed: CertificateList::from_der(der)?,
                signed: signed_part(der)?,
            })
        };
        parse().map_err(|_| Error::MalformedRevocationList)
    }

    fn body(&self) -> &Body {
        &self.parsed.body
    }

    fn check_issued_by(&self, issuer: &Certificate, now: SystemTime) -> Result<()> {
        let (list, body) = (&self.parsed, self.body());
        let algorithms = [&list.algorithm, &body.algorithm];
        issuer.check_signed(LINK, algorithms, &self.signed, &list.signature)?;
        // The root is trusted as it is, and one that is in the field cannot be made again.
        let usage = issuer.extension::<KeyUsage>()?;
        if issuer.link() != Link::Root && usage.is_some_and(|usage| !usage.crl_sign()) {
            let problem = "has a key usage that leaves out cRLSign";
            return Err(Error::BadProfile(issuer.link(), problem));
        }
        if let Some(due) = body.next_update.filter(|due| due.to_system_time() < now) {
            return Err(Error::StaleRevocationList(due.to_string()));
        }
        if now < body.this_update.to_system_time() {
            let problem = "was issued in the future; check this machine's clock";
            return Err(Error::BadProfile(LINK, problem));
        }
        Ok(())
    }

    /// Whether the list would name `certificate`, whatever it had been revoked for.
    fn covers(&self, certificate: &Certificate) -> Result<bool> {
        let entries = self.body().revoked.iter().flatten();
        let of_entries = entries.flat_map(|entry| entry.extensions.iter().flatten());
        let mut covers = true;
        for extension in self.body().extensions.iter().flatten().chain(of_entries) {
            if extension.extn_id == IssuingDistributionPoint::OID {
                let scope = IssuingDistributionPoint::from_der(extension.extn_value.as_bytes());
                let scope = scope.map_err(|_| Error::MalformedRevocationList)?;
                covers &= is_within(&scope, certificate)?;
            } else if extension.critical {
                let problem = "is a delta or indirect list, or has another critical extension \
                               that Teasel does not know";
                return Err(Error::BadProfile(LINK, problem));
            }
        }
        Ok(covers)
    }

    fn check_absent(&self, certificate: &Certificate) -> Result<()> {
        let serial_number = certificate.body().serial_number().as_bytes();
        let mut entries = self.body().revoked.iter().flatten();
        match entries.find(|entry| entry.serial_number.as_bytes() == serial_number) {
            Some(entry) => Err(Error::Revoked(certificate.link(), entry.date.to_string())),
            None => Ok(()),
        }
    }
}

/// Every certificate that is checked here is an authority's, the device's too.
fn is_within(scope: &IssuingDistributionPoint, certificate: &Certificate) -> Result<bool> {
    let is_partial = scope.only_contains_user_certs
        || scope.only_contains_attribute_certs
        || scope.only_some_reasons.is_some();
    let named = certificate.extension::<CrlDistributionPoints>()?;
    let is_named = match (&scope.distribution_point, named) {
        (Some(ours), Some(named)) => {
            let mut points = named.0.into_iter().filter_map(|it| it.distribution_point);
            points.any(|theirs| match (ours, &theirs) {
                (FullName(ours), FullName(theirs)) => ours.iter().any(|it| theirs.contains(it)),
                _ => *ours == theirs,
            })
        }
        _ => true,
    };
    Ok(is_named && !is_partial)
}
