//! The operator's side of attestation and provisioning, which needs no TEE.

use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;
use clap::{Args, Subcommand};
use der::{Decode, Encode};
use gp_transport::PublicKey;
use serde_json::{Value, json};
use teasel_fleet::{Statement, Subject, Verifier};
use teasel_keyfile::certificates;
use x509_cert::request::CertReq;

use super::wrap::{Handover, Wrap};
use crate::failure::{Cause, Failure, Result};
use crate::files;
use crate::terminal::{Format, table};
use crate::values::{self, Bytes, hex};

#[derive(Subcommand)]
pub enum Command {
    /// Check a statement and print what it proves. Needs no TEE
    #[command(after_help = "Example:
  teasel verify statement.pem --root root.pem --device device.pem --nonce 8f2c41d09a7be356 \\
      --origin generated --request gateway.csr")]
    Verify(Verify),
    /// Encrypt keys, secrets and certificates for one attested device. Needs no TEE
    #[command(after_help = "Examples:
  teasel wrap gateway gateway.pem --statement provisioning.pem --root root.pem \\
      --device device.pem --nonce 8f2c41d09a7be356 --sender sender.key --out gateway.wrapped
  teasel wrap --cert identity=identity.crt --secret apn=apn.txt --statement provisioning.pem \\
      --root root.pem --device device.pem --nonce 8f2c41d09a7be356 --out site.wrapped \\
      --sender 'pkcs11:token=factory;object=sender?module-path=/usr/lib/softhsm/libsofthsm2.so'")]
    Wrap(Box<Wrap>),
    /// Sign the order that pins devices to a new sender. Needs no TEE
    #[command(after_help = "Examples:
  teasel handover next.pub --sender sender.key --out next.handover
  teasel handover next.pub --spare next-spare.pub --sender spare.key --out next.handover")]
    Handover(Handover),
}

#[derive(Args)]
pub struct Verify {
    /// What attest printed
    statement: PathBuf,
    #[command(flatten)]
    trust: Trust,
    /// Refuse a key that came into the TEE in another way
    #[arg(long, value_parser = PossibleValuesParser::new(["generated", "imported", "provisioned"]))]
    origin: Option<String>,
    /// Refuse a statement about another key than the one in this certificate request
    #[arg(long, value_name = "FILE")]
    request: Option<PathBuf>,
}

#[derive(Args)]
pub struct Trust {
    /// The maker's attestation root
    #[arg(long, value_name = "FILE")]
    root: PathBuf,
    /// The device's certificate, followed by any intermediates
    #[arg(long, value_name = "FILE")]
    device: PathBuf,
    /// Revocation lists, among them that of the device certificate's issuer. May be repeated
    #[arg(long = "crl", value_name = "FILE")]
    revocation_lists: Vec<PathBuf>,
    /// The challenge that you gave the device
    #[arg(long, value_name = "HEX", value_parser = values::nonce)]
    nonce: Bytes,
    /// Accept the software backend, which protects nothing. For tests
    #[arg(long)]
    allow_software: bool,
    /// Accept a development image, an open device or unprotected RAM. For tests and bring-up
    #[arg(long)]
    allow_development: bool,
}

impl Command {
    pub fn run(self, format: Format) -> Result {
        match self {
            Command::Verify(verify) => verify.run(format),
            Command::Wrap(wrap) => wrap.run(format),
            Command::Handover(handover) => handover.run(),
        }
    }
}

impl Verify {
    fn run(&self, format: Format) -> Result {
        let statement = self.trust.verify(&self.statement)?;
        let refuse = |message: String| Err(Failure::new(Cause::NotAuthentic, message));
        let origin = statement.origin().to_string();
        if let Some(wanted) = self.origin.as_ref().filter(|wanted| **wanted != origin) {
            return refuse(format!("the key was {origin}, not {wanted}"));
        }
        if let Some(path) = &self.request
            && files::parse(path, requested_key)? != statement.public_key()
        {
            let name = files::name_of(path);
            return refuse(format!("the statement is about another key than {name}"));
        }
        let claims = describe(&statement)?;
        format.print(&as_text(&claims), &claims)
    }
}

impl Trust {
    pub fn verify(&self, statement: &Path) -> Result<Statement> {
        let root = files::parse(&self.root, only_certificate)?;
        let mut chain = files::parse(&self.device, certificates)?;
        let device = chain.remove(0);
        let statement = files::parse(statement, only_certificate)?;
        let mut verifier = Verifier::new(&root, &chain, &device)?
            .allow_software(self.allow_software)
            .allow_development(self.allow_development);
        for path in &self.revocation_lists {
            verifier = files::parse(path, |file| {
                let lists = teasel_keyfile::revocation_lists(file)?;
                let mut lists = lists.iter();
                Ok::<_, Failure>(lists.try_fold(verifier, |so_far, it| so_far.revocation_list(it))?)
            })?;
        }
        Ok(verifier.verify(&statement, &self.nonce.0)?)
    }
}

fn only_certificate(file: &[u8]) -> Result<Vec<u8>> {
    let [certificate] = certificates(file)?.try_into().map_err(|all: Vec<_>| {
        let message = format!("expected one certificate, found {}", all.len());
        Failure::new(Cause::BadInput, message)
    })?;
    Ok(certificate)
}

fn requested_key(file: &[u8]) -> Result<Vec<u8>> {
    let request = CertReq::from_der(&only_certificate(file)?)
        .map_err(|_| Failure::new(Cause::BadInput, "this is not a certificate request"))?;
    Ok(request.info.public_key.to_der()?)
}

fn describe(statement: &Statement) -> Result<Value> {
    let public = PublicKey::from_der(statement.public_key())?;
    let (role, name, id) = match statement.subject() {
        Subject::StoredKey { name, id } => ("stored", Some(name), Some(hex(id))),
        _ => ("provisioning", None, None),
    };
    let protection = statement.protection();
    Ok(json!({
        "device": statement.device(),
        "device_subject": statement.device_subject(),
        "role": role,
        "name": name,
        "id": id,
        "type": public.key_type().to_string(),
        "origin": statement.origin().to_string(),
        "uses": statement.uses().names().collect::<Vec<_>>(),
        "release": statement.release(),
        "software": statement.is_software(),
        "development": protection.development,
        "device_closed": protection.closed,
        "secure_ram": protection.secure_ram,
        "rollback_protected": protection.rollback_protected,
        "sender": statement.sender().map(hex),
        "spare": statement.spare().map(hex),
        "post_quantum": (role == "provisioning").then(|| statement.kem_key().is_some()),
        "measurement": statement.measurement().map(hex),
        "public_key": public.to_pem(),
    }))
}

fn as_text(claims: &Value) -> String {
    const FACTS: [&str; 4] = [
        "development",
        "device_closed",
        "secure_ram",
        "rollback_protected",
    ];
    fn words(value: &Value) -> String {
        match value {
            Value::Null => "none".into(),
            Value::String(text) => text.clone(),
            Value::Array(items) => items.iter().map(words).collect::<Vec<_>>().join(","),
            other => other.to_string(),
        }
    }
    let fields = claims.as_object().into_iter().flatten();
    let shown = fields.filter(|(name, _)| *name != "public_key");
    let rows = table(shown.map(|(name, value)| {
        let is_unknown = value.is_null() && FACTS.contains(&name.as_str());
        [
            format!("{name}:"),
            if is_unknown {
                "unknown".into()
            } else {
                words(value)
            },
        ]
    }));
    format!("The statement is genuine.\n{rows}")
}
