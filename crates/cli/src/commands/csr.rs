//! `teasel key csr`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;
use const_oid::ObjectIdentifier;
use gp_transport::{KeyInfo, Uses};
use x509_cert::ext::pkix::KeyUsages;
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::name::Name;

use super::key::{open, public_half};
use crate::failure::{Cause, Failure, Result};
use crate::files::{Output, Readers};
use crate::key_source::Password;
use crate::request::{self, Attributes, attributes};
use crate::terminal::{Format, with_spinner};
use crate::values::KeyName;

#[derive(Args)]
pub struct Csr {
    #[command(flatten)]
    key: KeyName,
    /// As /O=Acme/CN=gw1 or 'O=Acme, CN=gw1' [default: CN=NAME]
    #[arg(long, value_parser = request::subject)]
    subject: Option<Name>,
    /// Alternative names, each after DNS:, IP:, email: or URI:. May be repeated
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = request::alternative_name)]
    san: Vec<GeneralName>,
    /// Key usages, by OpenSSL's names: digitalSignature, keyEncipherment, keyAgreement and so on
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = attributes::key_usage)]
    key_usage: Vec<KeyUsages>,
    /// Extended key usages: serverAuth, clientAuth, codeSigning and so on, or dotted identifiers
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = attributes::purpose)]
    extended_key_usage: Vec<ObjectIdentifier>,
    /// Include a challenge password, as SCEP needs, and ask for it on the terminal
    #[arg(long, group = "challenge")]
    ask_challenge_password: bool,
    /// Take the challenge password from the first line of FILE
    #[arg(long, value_name = "FILE", group = "challenge")]
    challenge_password_file: Option<PathBuf>,
    /// Take the challenge password from the environment variable NAME
    #[arg(long, value_name = "NAME", group = "challenge")]
    challenge_password_env: Option<OsString>,
    #[command(flatten)]
    output: Output,
}

impl Csr {
    pub fn run(self, format: Format) -> Result {
        let usage = |why| Failure::new(Cause::Usage, why);
        let subject = match &self.subject {
            Some(subject) => subject.clone(),
            None => request::subject(&format!("CN={}", self.key.name)).map_err(usage)?,
        };
        let key = open(&self.key)?;
        let password = self.challenge().map(|source| source.fetch("the request"));
        let password = password.transpose()?;
        // The request holds the password in the clear.
        let readers = password
            .as_ref()
            .map_or(Readers::Anyone, |_| Readers::Owner);
        let attributes = Attributes {
            alternatives: &self.san,
            key_usages: &self.key_usage,
            purposes: &self.extended_key_usage,
            challenge_password: password.as_ref().map(|password| &password[..]),
        };
        let sign = || request::build(&key, public_half(&key)?, subject, &attributes);
        let der = with_spinner("Signing the request", sign)?;
        let pem = teasel_keyfile::pem(request::LABEL, &der);
        let text = format.choose(&pem, &serde_json::json!({ "pem": pem }));
        self.output.write(readers, text.as_bytes())?;
        format.warn(self.misfit(key.info()));
        let is_padded = password.is_some_and(|password| password.trim_ascii() != *password);
        format.warn(is_padded.then_some("the challenge password starts or ends with white space"));
        Ok(())
    }

    fn challenge(&self) -> Option<Password<'_>> {
        let options = "--challenge-password-file or --challenge-password-env";
        let file = self.challenge_password_file.as_deref().map(Password::File);
        file.or(self.challenge_password_env.as_ref().map(Password::Variable))
            .or(self
                .ask_challenge_password
                .then_some(Password::Prompt(options)))
    }

    /// Only a warning, because some CAs insist on the usages of their template.
    fn misfit(&self, key: &KeyInfo) -> Option<String> {
        let may = |uses| key.uses.contains(uses);
        let lacking = self.key_usage.iter().find_map(|usage| match usage {
            KeyUsages::KeyEncipherment | KeyUsages::DataEncipherment => {
                (!may(Uses::DECRYPT) && !may(Uses::DECRYPT_PKCS1)).then_some("decrypt")
            }
            KeyUsages::KeyAgreement => (!may(Uses::DERIVE)).then_some("derive"),
            _ => None,
        })?;
        let name = &key.name;
        Some(format!(
            "a key usage in the request needs the use {lacking}, which {name} does not have"
        ))
    }
}
