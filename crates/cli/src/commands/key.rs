//! `teasel key`.

use clap::{Subcommand, ValueEnum};
use gp_transport::descriptor::tags::Tag;
use gp_transport::{KeyInfo, KeyType, PublicKey, Rules, StoredKey, TagList, Tee};
use serde_json::json;
use teasel_keyfile::KeyFile;

use super::csr::Csr;
use super::write_pem;
use crate::accounts::{self, Access, Names};
use crate::certificates::Chain;
use crate::failure::{Cause, Failure, Result};
use crate::files::{Output, Readers};
use crate::key_source::KeySource;
use crate::ssh;
use crate::terminal::{Format, confirm, listing, with_spinner};
use crate::values::{self, KeyName, Usage, count, key_json};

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
    /// Store a key, and its certificates, from a file. It never replaces another, and leaves the file alone
    #[command(after_help = "Examples:
  teasel key import gateway gateway.pem
  teasel key import gateway gateway.p12 --password-file password.txt
  teasel key import host /etc/ssh/ssh_host_ed25519_key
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
  teasel key csr gateway --subject /O=Acme/CN=gw1 --san DNS:gw1.example,IP:192.0.2.7
  teasel key csr gateway --key-usage digitalSignature --extended-key-usage clientAuth")]
    Csr(Csr),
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
                let (tee, rules) = (Tee::open()?, rules(&access, usage)?);
                let create = || tee.create_key(&key.name, key_type, &rules);
                let created = with_spinner(&format!("Generating a {key_type} key"), create)?;
                announce_stored(format, created.info())?;
                format.warn(owner_warning(&created));
                Ok(())
            }
            Command::Import {
                key,
                source,
                access,
                usage,
            } => import(format, &key.name, &source, &rules(&access, usage)?),
            Command::List => list(format),
            Command::Public { key, form, output } => public(format, &open(&key)?, form, &output),
            Command::Reference { key, output, .. } => {
                write_pem(&output, format, &key_file(&open(&key)?)?)
            }
            Command::Csr(csr) => csr.run(format),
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
    let lasting = if key.permanent { ", permanent" } else { "" };
    let mut text = format!("Stored teasel:{name} ({key_type}, {origin}{lasting}; uses: {uses})");
    if key.certificates > 0 {
        text += &format!(" with {}", count(key.certificates, "certificate"));
    }
    format.announce(&text, &key_json(key))
}

pub fn public_half(key: &StoredKey) -> Result<&PublicKey> {
    let KeyInfo { name, key_type, .. } = key.info();
    key.public_key().ok_or_else(|| {
        let message = format!("{name} is a key of type {key_type}, which has no public half");
        Failure::new(Cause::BadInput, message)
    })
}

fn rules(access: &Access, usage: Usage) -> Result<Rules> {
    let mut rules = Rules::default();
    rules.owner = access.owner;
    rules.group = access.group;
    rules.uses = usage.uses;
    rules.destinations = usage.destinations;
    let owner = access.owner_ta.map(|uuid| Tag::OwnerTa(uuid.to_be_bytes()));
    rules.tags = TagList::new(
        usage
            .permanent
            .then_some(Tag::Permanent)
            .into_iter()
            .chain(owner),
    )?;
    Ok(rules)
}

fn import(format: Format, name: &str, source: &KeySource, rules: &Rules) -> Result {
    let secret = source.read()?;
    let import = || Tee::open()?.import_key(name, secret.parts(), rules);
    let key = with_spinner("Importing the key", import)?;
    let mut info = key.info().clone();
    let chain = secret
        .certificates()
        .map_err(Failure::from)
        .and_then(|all| {
            let public = key.public_key().filter(|_| !all.is_empty());
            public.map(|public| Chain::find(all, public)).transpose()
        });
    let warning = match chain {
        Ok(None) => None,
        Ok(Some(chain)) => {
            let der = chain.to_der();
            key.tee().put_certificates(name, &der).map_err(|error| {
                let state = "the key is stored, but its certificates need `teasel cert put`";
                Failure::from(error).about(state)
            })?;
            info.certificates = der.len();
            chain.omission()
        }
        // The key is what was asked for, and the file is still there.
        Err(why) => Some(format!("the file's certificates were not stored: {why}")),
    };
    announce_stored(format, &info)?;
    format.warn(warning.into_iter().chain(owner_warning(&key)));
    Ok(())
}

fn owner_warning(key: &StoredKey) -> Option<String> {
    let problem = accounts::shut_out(key.tee(), key.info().ownership.owner)?;
    Some(format!("{}; {}", problem.detail, problem.fix))
}

fn list(format: Format) -> Result {
    let tee = Tee::open()?;
    let keys = with_spinner("Reading the store", || tee.list_keys())?;
    let mut names = Names::default();
    let rows = keys.iter().map(|key| {
        let [owner, group] = names.of(key.ownership, key.owner_ta);
        let lasting = if key.permanent { ",permanent" } else { "" };
        let (key_type, origin) = (key.key_type.to_string(), format!("{}{lasting}", key.origin));
        [
            key.name.clone(),
            key_type,
            origin,
            owner,
            group,
            key.uses.to_string(),
            key.certificates.to_string(),
            key.label.clone().unwrap_or_else(|| "-".into()),
        ]
    });
    let text = listing(
        [
            "NAME", "TYPE", "ORIGIN", "OWNER", "GROUP", "USES", "CERTS", "LABEL",
        ],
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
