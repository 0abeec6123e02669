//! The device's side of attestation and provisioning.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use gp_transport::descriptor::PublicKey as Parts;
use gp_transport::descriptor::fleet::WRAPPED_MAGIC;
use gp_transport::{Curve, PublicKey, Tee, limits};
use serde_json::json;
use teasel_keyfile::pem;

use super::key::{announce_stored, public_half};
use super::write_pem;
use crate::failure::{Cause, Failure, Result};
use crate::files::{self, Output};
use crate::request;
use crate::terminal::{Format, confirm, with_spinner};
use crate::values::{self, Bytes, hex};

#[derive(Subcommand)]
pub enum Command {
    /// Print the certificate request of this device's attestation key, for its maker to sign
    #[command(
        visible_alias = "enroll",
        after_help = "Example:\n  teasel enrol > device.csr"
    )]
    Enrol(Output),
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
    /// Accept wrapped keys from one sender only, for good. Needs root
    #[command(after_help = "Example:\n  teasel pin sender.pub --yes")]
    Pin {
        /// The sender's P-256 public key, as PEM or DER
        file: PathBuf,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Store a key that was wrapped for this device; only the TEE sees it
    #[command(after_help = "Example:\n  teasel provision gateway.wrapped")]
    Provision {
        /// What wrap wrote. '-' is standard input
        file: PathBuf,
    },
}

impl Command {
    pub fn run(self, format: Format) -> Result {
        let tee = Tee::open()?;
        match self {
            Command::Enrol(output) => {
                let der = with_spinner("Signing the request", || tee.enrolment_request())?;
                write_pem(&output, format, &pem(request::LABEL, &der))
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
            Command::Pin { file, yes } => pin(&tee, format, &file, yes),
            Command::Provision { file } => provision(&tee, format, &file),
        }
    }
}

fn statement(tee: &Tee, name: Option<&str>, nonce: &[u8]) -> Result<Vec<u8>> {
    let Some(name) = name else {
        return Ok(tee.attest_provisioning_key(nonce)?);
    };
    let key = tee.open_key(name)?;
    public_half(&key)?;
    Ok(key.attest(nonce)?)
}

fn pin(tee: &Tee, format: Format, file: &Path, yes: bool) -> Result {
    let sender = files::parse(file, |file| -> Result<_> {
        Ok(PublicKey::from_der(&teasel_keyfile::public_key(file)?)?)
    })?;
    let Parts::Ec {
        curve: Curve::P256,
        point,
    } = sender.parts()
    else {
        let message = format!("a sender's key is of type p256, not {}", sender.key_type());
        return Err(Failure::new(Cause::BadInput, message).about(files::name_of(file)));
    };
    if !yes {
        confirm("Accept wrapped keys from this sender alone? It cannot be undone.")?;
    }
    tee.pin_sender(&sender)?;
    format.announce("Pinned the sender", &json!({ "sender": hex(point) }))
}

fn provision(tee: &Tee, format: Format, file: &Path) -> Result {
    let wrapped = files::read(file, limits::MESSAGE_LEN)?;
    let stored = match wrapped.starts_with(&WRAPPED_MAGIC[..WRAPPED_MAGIC.len() - 1]) {
        true => {
            with_spinner("Unwrapping the key", || tee.provision(&wrapped)).map_err(Failure::from)
        }
        false => Err(Failure::new(
            Cause::BadInput,
            "this is not a file that teasel wrap wrote",
        )),
    };
    let stored = stored.map_err(|failure| failure.about(files::name_of(file)))?;
    announce_stored(format, &stored)
}
