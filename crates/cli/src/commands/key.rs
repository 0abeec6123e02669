//! `teasel key`.

use clap::{Subcommand, ValueEnum};
use gp_transport::{KeyInfo, KeyType, PublicKey, Rules, StoredKey, Tee};
use serde_json::json;
use teasel_keyfile::KeyFile;
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::name::Name;

use super::write_pem;
use crate::accounts::{Access, Names};
use crate::failure::{Cause, Failure, Result};
use crate::files::{Output, Readers};
use crate::key_source::KeySource;
use crate::terminal::{Format, confirm, listing, with_spinner};
use crate::values::{self, KeyName, Usage, key_json};
use crate::{request, ssh};

#[derive(Subcommand)]
pub enum Command {
    /// Generate a key inside the TEE. It never replaces another
    #[command(after_help = "Examples:
  teasel key create gateway --type p256
  teasel key create web --type rsa2048 --group www-data --uses sign")]
    Create {
        #[command(flatten)]
        key: KeyName,
        /// The algorithm and size
        #[arg(long = "type", value_name = "TYPE", ignore_case = true, value_parser = values::key_type())]
        key_type: KeyType,
        #[command(flatten)]
        access: Access,
        #[command(flatten)]
        usage: Usage,
    },
    /// Store a key from a file. It never replaces another, and leaves the file alone
    #[command(after_help = "Examples:
  teasel key import gateway gateway.pem
  teasel key import gateway gateway.p8 --password-file password.txt
  teasel key import backup backup.hex --type aes256 --encoding hex")]
    Import {
        #[command(flatten)]
        key: KeyName,
        #[command(flatten)]
        source: KeySource,
        #[command(flatten)]
        access: Access,
        #[command(flatten)]
        usage: Usage,
    },
    /// List the keys that you may use
    #[command(after_help = "Example:\n  teasel key list --json")]
    List,
    /// Print a key's public half
    #[command(after_help = "Examples:
  teasel key public gateway > gateway.pub
  teasel key public gateway --format ssh >> authorized_keys")]
    Public {
        #[command(flatten)]
        key: KeyName,
        /// How to write it
        #[arg(long = "format", value_name = "FORMAT", default_value = "pem")]
        form: PublicForm,
        #[command(flatten)]
        output: Output,
    },
    /// Print a key file without the secret, for programs that only read key files
    #[command(after_help = "Examples:
  teasel key reference gateway > gateway.key
  teasel key reference gateway --out gateway.key")]
    Reference {
        #[command(flatten)]
        key: KeyName,
        /// Changes nothing, since one file serves both. A refusal would leave `>FILE` empty
        #[arg(long = "format", hide = true, value_parser = ["engine", "provider"])]
        front_end: Option<String>,
        #[command(flatten)]
        output: Output,
    },
    /// Print a certificate request signed by a stored key pair
    #[command(after_help = "Examples:
  teasel key csr gateway > gateway.csr
  teasel key csr gateway --subject /O=Acme/CN=gw1 --san DNS:gw1.example,IP:192.0.2.7")]
    Csr {
        #[command(flatten)]
        key: KeyName,
        /// As /O=Acme/CN=gw1 or 'O=Acme, CN=gw1' [default: CN=NAME]
        #[arg(long, value_parser = request::subject)]
        subject: Option<Name>,
        /// Alternative names, each after DNS:, IP:, email: or URI:. May be repeated
        #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = request::alternative_name)]
        san: Vec<GeneralName>,
        #[command(flatten)]
        output: Output,
    },
    /// Delete a key for good
    #[command(after_help = "Example:\n  teasel key delete gateway-old --yes")]
    Delete {
        #[command(flatten)]
        key: KeyName,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum PublicForm {
    /// BEGIN PUBLIC KEY, as OpenSSL writes it
    Pem,
    /// One line, as in OpenSSH's authorized_keys and .pub files
    Ssh,
}

impl Command {
    pub fn run(self, format: Format) -> Result {
        match self {
            Command::Create {
                key,
                key_type,
                access,
                usage,
            } => {
                let (tee, rules) = (Tee::open()?, rules(&access, usage));
                let create = || tee.create_key(&key.name, key_type, &rules);
                let created = with_spinner(&format!("Generating a {key_type} key"), create)?;
                announce_stored(format, created.info())
            }
            Command::Import {
                key,
                source,
                access,
                usage,
            } => {
                let (secret, rules) = (source.read()?, rules(&access, usage));
                let import = || Tee::open()?.import_key(&key.name, secret.parts(), &rules);
                announce_stored(format, with_spinner("Importing the key", import)?.info())
            }
            Command::List => list(format),
            Command::Public { key, form, output } => public(format, &open(&key)?, form, &output),
            Command::Reference { key, output, .. } => {
                write_pem(&output, format, &key_file(&open(&key)?)?)
            }
            Command::Csr {
                key,
                subject,
                san,
                output,
            } => {
                let subject =
                    subject.map_or_else(|| request::subject(&format!("CN={}", key.name)), Ok);
                let subject = subject.map_err(|why| Failure::new(Cause::Usage, why))?;
                let key = open(&key)?;
                let sign = || request::build(&key, public_half(&key)?, subject, san);
                let der = with_spinner("Signing the request", sign)?;
                write_pem(&output, format, &teasel_keyfile::pem(request::LABEL, &der))
            }
            Command::Delete { key, yes } => delete(format, &key.name, yes),
        }
    }
}

pub fn open(key: &KeyName) -> Result<StoredKey> {
    Ok(Tee::open()?.open_key(&key.name)?)
}

pub fn announce_stored(format: Format, key: &KeyInfo) -> Result {
    let KeyInfo {
        name,
        key_type,
        origin,
        uses,
        ..
    } = key;
    let text = format!("Stored teasel:{name} ({key_type}, {origin}; uses: {uses})");
    format.announce(&text, &key_json(key))
}

pub fn public_half(key: &StoredKey) -> Result<&PublicKey> {
    let KeyInfo { name, key_type, .. } = key.info();
    key.public_key().ok_or_else(|| {
        let message = format!("{name} is a key of type {key_type}, which has no public half");
        Failure::new(Cause::BadInput, message)
    })
}

fn rules(access: &Access, usage: Usage) -> Rules {
    let mut rules = Rules::default();
    rules.owner = access.owner;
    rules.group = access.group;
    rules.uses = usage.uses;
    rules.destinations = usage.destinations;
    rules
}

fn list(format: Format) -> Result {
    let tee = Tee::open()?;
    let keys = with_spinner("Reading the store", || tee.list_keys())?;
    let mut names = Names::default();
    let rows = keys.iter().map(|key| {
        let [owner, group] = names.of(key.ownership);
        let (key_type, origin) = (key.key_type.to_string(), key.origin.to_string());
        [
            key.name.clone(),
            key_type,
            origin,
            owner,
            group,
            key.uses.to_string(),
        ]
    });
    let text = listing(
        ["NAME", "TYPE", "ORIGIN", "OWNER", "GROUP", "USES"],
        rows.collect(),
    );
    format.print(&text, &keys.iter().map(key_json).collect())
}

fn public(format: Format, key: &StoredKey, form: PublicForm, output: &Output) -> Result {
    let public = public_half(key)?;
    match form {
        PublicForm::Pem => write_pem(output, format, &public.to_pem()),
        PublicForm::Ssh => {
            let line = ssh::public_line(public, &format!("teasel:{}", key.info().name))?;
            let text = format.choose(&format!("{line}\n"), &json!({ "ssh": line }));
            output.write(Readers::Anyone, text.as_bytes())
        }
    }
}

fn key_file(key: &StoredKey) -> Result<String> {
    let (info, public) = (key.info(), public_half(key)?);
    Ok(KeyFile::new(&info.name, info.id, public.to_der()).to_pem()?)
}

fn delete(format: Format, name: &str, yes: bool) -> Result {
    let tee = Tee::open()?;
    if !yes {
        // A damaged key cannot be opened, but can be deleted.
        match tee.open_key(name).map_err(Failure::from) {
            Err(failure) if failure.cause != Cause::Storage => return Err(failure),
            _ => confirm(&format!("Delete the key {name}? It cannot be recovered."))?,
        }
    }
    tee.delete_key(name)?;
    format.announce(
        &format!("Deleted teasel:{name}"),
        &json!({ "deleted": name }),
    )
}
