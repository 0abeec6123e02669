//! The device's side of attestation and provisioning, and its reset.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use der::{Decode, Encode};
use gp_transport::descriptor::certificate::Certificate;
use gp_transport::descriptor::fleet::{HANDOVER_MAGIC, WRAPPED_MAGIC, is_kind};
use gp_transport::{Delivery, PublicKey, Tee, limits};
use serde_json::{Value, json};
use teasel_keyfile::pem;
use x509_cert::name::Name;
use x509_cert::request::CertReq;

use super::key::{announce_stored, public_half};
use super::{vault, write_pem};
use crate::failure::{Cause, Failure, Result};
use crate::files::{self, Output};
use crate::terminal::{Format, confirm, with_spinner};
use crate::values::{self, Bytes, count, hex, key_json};
use crate::{request, sender};

#[derive(Subcommand)]
pub enum Command {
    /// Print the certificate request of this device's attestation key, for its maker to sign
    #[command(
        visible_alias = "enroll",
        after_help = "Examples:
  teasel enrol > device.csr
  teasel enrol --subject /O=Acme/CN=gateway/serialNumber=4711 > device.csr"
    )]
    Enrol(Enrol),
    /// Print a signed statement of where a key lives and how it got there
    #[command(after_help = "Examples:
  teasel attest gateway --nonce 8f2c41d09a7be356 > statement.pem
  teasel attest --provisioning-key --nonce 8f2c41d09a7be356 > provisioning.pem")]
    Attest {
        /// A stored key that has a public half
        #[arg(value_parser = values::key_name, required_unless_present = "provisioning_key")]
        name: Option<String>,
        /// Attest the key that wrapped keys are encrypted to
        #[arg(long, conflicts_with = "name")]
        provisioning_key: bool,
        /// The verifier's fresh challenge, of 8 to 64 bytes
        #[arg(long, value_name = "HEX", value_parser = values::nonce)]
        nonce: Bytes,
        #[command(flatten)]
        output: Output,
    },
    /// Accept wrapped files only from one sender, and those that it hands over to. Needs root
    #[command(after_help = "Example:\n  teasel pin sender.pub --spare spare.pub --yes")]
    Pin {
        /// The sender's P-256 public key, as PEM or DER
        file: PathBuf,
        /// The public key of a spare, which can replace a sender whose key is lost or stolen
        #[arg(long, value_name = "FILE")]
        spare: Option<PathBuf>,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Store what was wrapped for this device, which only the TEE sees, or carry out a handover
    #[command(after_help = "Examples:
  teasel provision gateway.wrapped
  teasel provision next.handover")]
    Provision {
        /// What wrap or handover wrote. '-' is standard input
        file: PathBuf,
    },
    /// Destroy all secrets, sealed data and keys, but for permanent keys and the device's identity. Needs root
    #[command(after_help = "Example:\n  teasel reset --yes")]
    Reset {
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
}

#[derive(Args)]
pub struct Enrol {
    /// The device's name from now on, as /O=Acme/CN=gw1 or 'O=Acme, CN=gw1'. Needs root
    #[arg(long, value_parser = request::subject)]
    subject: Option<Name>,
    /// Take that name from the certificate that a CA has issued to this device. Needs root
    #[arg(long, value_name = "FILE", conflicts_with = "subject")]
    subject_of: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
}

impl Command {
    pub fn run(self, format: Format) -> Result {
        let tee = Tee::open()?;
        match self {
            Command::Enrol(enrol) => {
                let der = with_spinner("Signing the request", || enrol.request(&tee))?;
                write_pem(&enrol.output, format, &pem(request::LABEL, &der))
            }
            Command::Attest {
                name,
                nonce,
                output,
                ..
            } => {
                let attest = || statement(&tee, name.as_deref(), &nonce.0);
                let der = with_spinner("Signing the statement", attest)?;
                write_pem(&output, format, &pem("CERTIFICATE", &der))
            }
            Command::Pin { file, spare, yes } => pin(&tee, format, &file, spare.as_deref(), yes),
            Command::Provision { file } => provision(&tee, format, &file),
            Command::Reset { yes } => reset(&tee, format, yes),
        }
    }
}

impl Enrol {
    fn request(&self, tee: &Tee) -> Result<Vec<u8>> {
        let subject = match (&self.subject, &self.subject_of) {
            (Some(subject), _) => subject.to_der()?,
            (_, Some(path)) => files::parse(path, |file| certified_subject(tee, file))?,
            _ => return Ok(tee.enrolment_request()?),
        };
        Ok(tee.enrolment_request_for(&subject)?)
    }
}

/// The subject of the certificate in `file` that is for this device's attestation key.
fn certified_subject(tee: &Tee, file: &[u8]) -> Result<Vec<u8>> {
    let all = teasel_keyfile::certificates(file)?;
    let key = CertReq::from_der(&tee.enrolment_request()?)?
        .info
        .public_key;
    let key = PublicKey::from_der(&key.to_der()?)?;
    let mut all = all.iter().flat_map(|der| Certificate::parse(der));
    let own = all.find(|certificate| certificate.is_for(&key.parts()));
    let foreign = || Failure::new(Cause::BadInput, "it holds no certificate for this device");
    Ok(own.ok_or_else(foreign)?.subject.to_vec())
}

fn statement(tee: &Tee, name: Option<&str>, nonce: &[u8]) -> Result<Vec<u8>> {
    let Some(name) = name else {
        return Ok(tee.attest_provisioning_key(nonce)?);
    };
    let key = tee.open_key(name)?;
    public_half(&key)?;
    Ok(key.attest(nonce)?)
}

fn pin(tee: &Tee, format: Format, file: &Path, spare: Option<&Path>, yes: bool) -> Result {
    let sender = sender::public_key(file)?;
    let spare = spare.map(sender::public_key).transpose()?;
    if !yes {
        confirm(
            "Accept wrapped files from this sender alone? Only it or its spare can undo that.",
        )?;
    }
    tee.pin_senders(&sender, spare.as_ref())?;
    announce_pinned(format, "Pinned the sender", &sender, spare.as_ref())
}

fn announce_pinned(
    format: Format,
    done: &str,
    sender: &PublicKey,
    spare: Option<&PublicKey>,
) -> Result {
    let (sender, spare) = (
        sender::point(sender)?,
        spare.map(sender::point).transpose()?,
    );
    let text = format!("{done}, with {} spare", spare.map_or("no", |_| "a"));
    format.announce(
        &text,
        &json!({ "sender": hex(sender), "spare": spare.map(hex) }),
    )
}

fn provision(tee: &Tee, format: Format, path: &Path) -> Result {
    let file = files::read(path, limits::WRAPPED_LEN)?;
    let about = |failure: Failure| failure.about(files::name_of(path));
    if is_kind(&file, HANDOVER_MAGIC) {
        let pinned = tee.hand_over(&file).map_err(|error| about(error.into()))?;
        let done = "Handed over to the new sender";
        return announce_pinned(format, done, &pinned.sender, pinned.spare.as_ref());
    }
    if !is_kind(&file, WRAPPED_MAGIC) {
        let message = "this is not a file that teasel wrap wrote, nor a handover";
        return Err(about(Failure::new(Cause::BadInput, message)));
    }
    let delivery = with_spinner("Unwrapping the file", || tee.provision(&file));
    let delivery = delivery.map_err(|error| about(error.into()))?;
    if format == Format::Json {
        return format.print("", &delivery_json(&delivery));
    }
    for key in &delivery.keys {
        announce_stored(format, key)?;
    }
    for secret in &delivery.secrets {
        vault::announce_stored(format, &secret.name, secret.len)?;
    }
    for (name, number) in &delivery.certificates {
        let text = format!(
            "Stored {} with teasel:{name}",
            count(*number, "certificate")
        );
        format.announce(&text, &Value::Null)?;
    }
    Ok(())
}

/// The first key's fields also stand at the top, so that a file of one key reads like `key import`.
fn delivery_json(delivery: &Delivery) -> Value {
    let key = |key: &gp_transport::KeyInfo| {
        let mut key = key.clone();
        let chain = delivery
            .certificates
            .iter()
            .find(|(name, _)| *name == key.name);
        key.certificates = chain.map_or(0, |(_, count)| *count);
        key_json(&key)
    };
    let chain = |(name, count): &(String, usize)| json!({ "name": name, "certificates": count });
    let mut all = delivery.keys.first().map_or_else(|| json!({}), key);
    all["keys"] = delivery.keys.iter().map(key).collect();
    all["secrets"] = delivery.secrets.iter().map(vault::secret_json).collect();
    all["chains"] = delivery.certificates.iter().map(chain).collect();
    all
}

fn reset(tee: &Tee, format: Format, yes: bool) -> Result {
    if !yes {
        confirm("Destroy all secrets, all sealed data, and all keys that are not permanent?")?;
    }
    with_spinner("Resetting the device", || tee.reset())?;
    let kept: Vec<_> = tee.list_keys()?.into_iter().map(|key| key.name).collect();
    let text = format!(
        "Reset the device, and kept {}",
        count(kept.len(), "permanent key")
    );
    format.announce(&text, &json!({ "kept": kept }))
}
