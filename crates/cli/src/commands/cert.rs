//! `teasel cert`.

use std::path::PathBuf;

use clap::Subcommand;
use gp_transport::StoredKey;
use serde_json::json;

use super::key::{open, public_half};
use super::write_pem;
use crate::certificates::Chain;
use crate::failure::{Cause, Failure, Result};
use crate::files::{self, Output};
use crate::key_source::{self, PasswordOptions};
use crate::terminal::Format;
use crate::values::{KeyName, count};

#[derive(Subcommand)]
pub enum Command {
    /// Store a key's certificate and its issuers with the key, in place of any that it has
    #[command(after_help = "Examples:
  teasel cert put gateway fullchain.pem
  cat gateway.crt issuer.crt | teasel cert put gateway -")]
    Put {
        #[command(flatten)]
        key: KeyName,
        /// Certificates in any order: PEM, DER, PKCS#7 or PKCS#12. '-' is standard input
        file: PathBuf,
        #[command(flatten)]
        password: PasswordOptions,
    },
    /// Print a key's certificates as PEM, its own first
    #[command(after_help = "Example:\n  teasel cert get gateway --out gateway.crt")]
    Get {
        #[command(flatten)]
        key: KeyName,
        #[command(flatten)]
        output: Output,
    },
    /// Remove a key's certificates. The key stays
    #[command(after_help = "Example:\n  teasel cert delete gateway")]
    Delete {
        #[command(flatten)]
        key: KeyName,
    },
}

impl Command {
    pub fn run(self, format: Format) -> Result {
        match self {
            Command::Put {
                key,
                file,
                password,
            } => {
                let key = open(&key)?;
                let public = public_half(&key)?;
                let all = key_source::certificates(&file, &password.source())?;
                let chain = Chain::find(all, public);
                put(
                    format,
                    &key,
                    &chain.map_err(|why| why.about(files::name_of(&file)))?,
                )
            }
            Command::Get { key, output } => {
                let chain = open(&key)?.certificates()?;
                if chain.is_empty() {
                    return Err(none_stored(&key.name));
                }
                let pem = chain
                    .iter()
                    .map(|der| teasel_keyfile::pem("CERTIFICATE", der));
                write_pem(&output, format, &pem.collect::<String>())
            }
            Command::Delete { key } => delete(format, &open(&key)?),
        }
    }
}

fn put(format: Format, key: &StoredKey, chain: &Chain) -> Result {
    let (name, der) = (&key.info().name, chain.to_der());
    key.tee().put_certificates(name, &der)?;
    let text = format!(
        "Stored {} with teasel:{name} ({})",
        count(der.len(), "certificate"),
        chain.leaf().summary()
    );
    format.announce(&text, &json!({ "name": name, "certificates": der.len() }))?;
    format.warn(chain.omission());
    Ok(())
}

fn delete(format: Format, key: &StoredKey) -> Result {
    let name = &key.info().name;
    if key.info().certificates == 0 {
        return Err(none_stored(name));
    }
    key.tee().delete_certificates(name)?;
    let text = format!("Deleted the certificates of teasel:{name}");
    format.announce(&text, &json!({ "deleted": name }))
}

fn none_stored(name: &str) -> Failure {
    let message = format!("no certificate is stored with the key {name}");
    Failure::new(Cause::NotFound, message)
}
