//! Finds a key's chain among the certificates of a file.

use der::Decode;
use gp_transport::descriptor::certificate::Certificate as Outline;
use gp_transport::{PublicKey, limits};
use x509_cert::ext::pkix::{AuthorityKeyIdentifier, SubjectKeyIdentifier};
use x509_cert::name::Name;
use x509_cert::time::Validity;

use crate::failure::{Cause, Failure, Result};
use crate::values::{count, hex};

/// How many subjects a message names.
const NAMED: usize = 3;
/// Each member of a chain is compared with all the others.
const SEARCHED: usize = 1000;

/// A key's certificate and its issuers, each after the one that it signed.
pub struct Chain {
    members: Vec<Certificate>,
    left_out: Vec<Certificate>,
}

pub struct Certificate {
    der: Vec<u8>,
    pub subject: String,
    issuer: String,
    /// This and the identifiers are unknown if the certificate breaks the rules of RFC 5280.
    pub validity: Option<Validity>,
    key_id: Option<SubjectKeyIdentifier>,
    authority: Option<AuthorityKeyIdentifier>,
}

impl Chain {
    /// Signatures are not checked; that is for whoever is shown the chain.
    pub fn find(all: Vec<Vec<u8>>, key: &PublicKey) -> Result<Chain> {
        if all.len() > SEARCHED {
            return refuse(format!("it holds more than {SEARCHED} certificates"));
        }
        let all = all.into_iter().map(Certificate::new);
        let (mut members, mut left_out): (Vec<_>, Vec<_>) = (all.collect::<Result<Vec<_>>>()?)
            .into_iter()
            .partition(|one| one.is_for(key));
        match members.len() {
            1 => {}
            0 => {
                let found = subjects(&left_out);
                return refuse(format!("no certificate is for this key; it holds {found}"));
            }
            several => {
                return refuse(format!(
                    "it holds {several} certificates for this key; keep only the one that you want"
                ));
            }
        }
        // A cross-signed issuer has two certificates, and a verifier may need either.
        let mut next = 0;
        while let Some(member) = members.get(next) {
            let issuers = left_out.extract_if(.., |other| other.issued(member));
            let issuers: Vec<_> = issuers.collect();
            members.extend(issuers);
            next += 1;
        }
        let (most, longest) = (limits::CERTIFICATES, limits::CERTIFICATES_LEN);
        let (number, len) = (
            members.len(),
            members.iter().map(|one| one.der.len()).sum::<usize>(),
        );
        if number > most || len > longest {
            return refuse(format!(
                "the chain has {} of {len} bytes; the limits are {most} and {longest} bytes",
                count(number, "certificate")
            ));
        }
        Ok(Chain { members, left_out })
    }

    pub fn to_der(&self) -> Vec<Vec<u8>> {
        self.members.iter().map(|one| one.der.clone()).collect()
    }

    pub fn leaf(&self) -> &Certificate {
        &self.members[0]
    }

    /// What to tell the user, if the file held more than the chain.
    pub fn omission(&self) -> Option<String> {
        let others = Some(&self.left_out).filter(|others| !others.is_empty())?;
        Some(format!(
            "not in the key's chain, so not stored: {}",
            subjects(others)
        ))
    }
}

impl Certificate {
    pub fn new(der: Vec<u8>) -> Result<Certificate> {
        let outline = Outline::parse(&der).map_err(gp_transport::Error::from)?;
        let text = |name| Name::from_der(name).map_or_else(|_| hex(name), |name| name.to_string());
        let whole = x509_cert::Certificate::from_der(&der).ok();
        let body = whole.as_ref().map(x509_cert::Certificate::tbs_certificate);
        Ok(Certificate {
            subject: text(outline.subject),
            issuer: text(outline.issuer),
            validity: body.map(|body| *body.validity()),
            key_id: body.and_then(|body| Some(body.get_extension().ok()??.1)),
            authority: body.and_then(|body| Some(body.get_extension().ok()??.1)),
            der,
        })
    }

    pub fn is_for(&self, key: &PublicKey) -> bool {
        key.matches_certificate(&self.der)
    }

    /// Its subject and its end, for messages.
    pub fn summary(&self) -> String {
        match self.validity {
            Some(validity) => format!("'{}', valid until {}", self.subject, validity.not_after),
            None => format!("'{}'", self.subject),
        }
    }

    /// Names are compared as text, since a CA may write its own in another string type or case.
    fn issued(&self, other: &Certificate) -> bool {
        let wanted = other.authority.as_ref();
        let ids = wanted.and_then(|it| it.key_identifier.as_ref().zip(self.key_id.as_ref()));
        self.subject.eq_ignore_ascii_case(&other.issuer)
            && ids.is_none_or(|(wanted, own)| *wanted == own.0)
    }
}

fn subjects(certificates: &[Certificate]) -> String {
    let named = certificates.iter().take(NAMED);
    let named: Vec<_> = named.map(|one| format!("'{}'", one.subject)).collect();
    match certificates.len().saturating_sub(NAMED) {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

fn refuse<T>(message: String) -> Result<T> {
    Err(Failure::new(Cause::BadInput, message))
}
