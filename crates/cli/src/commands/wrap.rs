//! `teasel wrap` and `teasel handover`, which a sender runs on a workstation.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use clap::{ArgGroup, Args};
use gp_transport::descriptor::certificate::Certificate;
use gp_transport::{Ownership, PublicKey, limits};
use teasel_fleet::{Contents, Parcel, Secret};
use teasel_keyfile::import::Key;
use zeroize::Zeroizing;

use super::workstation::Trust;
use crate::certificates::Chain;
use crate::failure::{Cause, Failure, Result};
use crate::files::{self, Output, Readers};
use crate::key_source::KeyOptions;
use crate::sender;
use crate::terminal::Format;
use crate::values::{self, Usage};

#[derive(Args)]
#[command(group = ArgGroup::new("contents").required(true).multiple(true))]
#[command(group = ArgGroup::new("any_key").multiple(true))]
#[command(group = ArgGroup::new("for_keys").multiple(true).requires("any_key")
    .args(["uses", "destinations", "key_type", "permanent"]))]
pub struct Wrap {
    /// The key's name: up to 64 letters, digits, '.', '_' and '-'
    #[arg(value_parser = values::key_name, requires = "file", groups = ["contents", "any_key"])]
    name: Option<String>,
    /// The key, in any form that key import takes. '-' is standard input
    file: Option<PathBuf>,
    /// A further key. May be repeated
    #[arg(long = "key", value_name = "NAME=FILE", value_parser = named, groups = ["contents", "any_key"])]
    keys: Vec<Named>,
    /// A secret, whose value is every byte of FILE. May be repeated
    #[arg(long = "secret", value_name = "NAME=FILE", value_parser = named, group = "contents")]
    secrets: Vec<Named>,
    /// The certificates of the key NAME, which is in this file or on the device. May be repeated
    #[arg(long = "cert", value_name = "NAME=FILE", value_parser = named, group = "contents")]
    certificates: Vec<Named>,
    #[command(flatten)]
    key_options: KeyOptions,
    /// What attest --provisioning-key printed. It is verified first
    #[arg(long, value_name = "FILE")]
    statement: PathBuf,
    #[command(flatten)]
    trust: Trust,
    /// The owner of the keys and secrets, by number on the device
    #[arg(long, value_name = "UID", default_value = "0")]
    owner: u32,
    /// A group that may also use them, by number on the device
    #[arg(long, value_name = "GID")]
    group: Option<u32>,
    /// A TA on the device that alone can read the secrets and use the keys
    #[arg(long, value_name = "UUID", value_parser = values::uuid, conflicts_with_all = ["owner", "group"])]
    owner_ta: Option<u128>,
    #[command(flatten)]
    usage: Usage,
    /// Let the secrets take the place of other values of their names
    #[arg(long, requires = "secrets")]
    replace: bool,
    /// Accept an empty secret, which is otherwise taken for a step that has failed
    #[arg(long, requires = "secrets")]
    allow_empty: bool,
    /// The P-256 key that proves who sent it: a file, or a pkcs11: URI. A pinned device needs it
    #[arg(long, value_name = "KEY")]
    sender: Option<PathBuf>,
    /// Take the sender's password or PIN from the first line of FILE instead of asking for it
    #[arg(long, value_name = "FILE", requires = "sender")]
    sender_password_file: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
pub struct Handover {
    /// The new sender's P-256 public key, as PEM or DER
    file: PathBuf,
    /// The public key of a new spare [default: a device keeps the one that it has]
    #[arg(long, value_name = "FILE")]
    spare: Option<PathBuf>,
    /// The key that devices have as their sender or spare now: a file, or a pkcs11: URI
    #[arg(long, value_name = "KEY")]
    sender: PathBuf,
    /// Take that key's password or PIN from the first line of FILE instead of asking for it
    #[arg(long, value_name = "FILE")]
    sender_password_file: Option<PathBuf>,
    /// A number above that of every earlier handover [default: the milliseconds since 1970]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    serial: Option<u64>,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone)]
struct Named {
    name: String,
    file: PathBuf,
}

impl Wrap {
    pub fn run(&self, format: Format) -> Result {
        let statement = self.trust.verify(&self.statement)?;
        let first =
            (self.name.clone().zip(self.file.clone())).map(|(name, file)| Named { name, file });
        let named: Vec<_> = first.iter().chain(&self.keys).collect();
        let inputs = named
            .iter()
            .copied()
            .chain(&self.secrets)
            .chain(&self.certificates);
        if inputs.filter(|input| input.file == Path::new("-")).count() > 1 {
            let message = "only one input can be standard input";
            return Err(Failure::new(Cause::Usage, message));
        }
        let keys = named.iter().map(|key| self.key_options.read(&key.file));
        let keys: Vec<Key> = keys.collect::<Result<_>>()?;
        let values = self.secrets.iter().map(|secret| self.value(&secret.file));
        let values: Vec<_> = values.collect::<Result<_>>()?;

        let ownership = Ownership {
            owner: self.owner,
            group: self.group,
        };
        let mut contents = Contents::default();
        for (Named { name, .. }, key) in named.into_iter().zip(&keys) {
            let mut parcel = Parcel::new(name, key.parts());
            parcel.ownership = ownership;
            parcel.owner_ta = self.owner_ta;
            parcel.uses = self.usage.uses;
            parcel.destinations = &self.usage.destinations;
            parcel.permanent = self.usage.permanent;
            contents.keys.push(parcel);
        }
        for (Named { name, .. }, value) in self.secrets.iter().zip(&values) {
            let mut secret = Secret::new(name, value);
            secret.ownership = ownership;
            secret.owner_ta = self.owner_ta;
            secret.replace = self.replace;
            contents.secrets.push(secret);
        }
        let chains = self
            .certificates
            .iter()
            .map(|it| self.chain(it, &contents.keys));
        let chains: Vec<Chain> = chains.collect::<Result<_>>()?;
        let encoded: Vec<_> = chains.iter().map(Chain::to_der).collect();
        for (Named { name, .. }, chain) in self.certificates.iter().zip(&encoded) {
            contents.certificates.push((name, chain));
        }

        let open = |key: &PathBuf| sender::open(key, self.sender_password_file.as_ref());
        let sender = self.sender.as_ref().map(open).transpose()?;
        let wrapped = statement.wrap_all(&contents, sender.as_ref())?;
        self.output.write(Readers::Anyone, &wrapped)?;
        format.warn(chains.iter().filter_map(Chain::omission));
        format.warn(statement.kem_key().is_none().then(|| {
            "the device attests no ML-KEM key, so a quantum computer could open a recording \
             of this file; update the device, and attest again"
                .to_owned()
        }));
        Ok(())
    }

    fn value(&self, file: &Path) -> Result<Zeroizing<Vec<u8>>> {
        let value = files::read(file, limits::SECRET_LEN)?;
        if value.is_empty() && !self.allow_empty {
            let message = "it is empty; --allow-empty wraps an empty secret";
            return Err(Failure::new(Cause::BadInput, message).about(files::name_of(file)));
        }
        Ok(value)
    }

    fn chain(&self, Named { name, file }: &Named, keys: &[Parcel]) -> Result<Chain> {
        let all = self.key_options.read_certificates(file)?;
        let public = match keys.iter().find(|parcel| parcel.name == name) {
            Some(parcel) => public_half(parcel),
            None => key_of_leaf(&all),
        };
        let chain = public.and_then(|public| Chain::find(all, &public));
        chain.map_err(|failure| failure.about(files::name_of(file)))
    }
}

impl Handover {
    pub fn run(&self) -> Result {
        let successor = sender::public_key(&self.file)?;
        let spare = self.spare.as_deref().map(sender::public_key).transpose()?;
        let spare = spare.as_ref().map(sender::point).transpose()?;
        let now = SystemTime::now().duration_since(UNIX_EPOCH);
        let serial = (self.serial).unwrap_or(now.unwrap_or_default().as_millis() as u64);
        let signer = sender::open(&self.sender, self.sender_password_file.as_ref())?;
        let file = signer.hand_over(sender::point(&successor)?, spare, serial)?;
        self.output.write(Readers::Anyone, &file)
    }
}

fn public_half(parcel: &Parcel) -> Result<PublicKey> {
    let Some(public) = parcel.key.public_half() else {
        let message = format!("{} is a key that has no public half", parcel.name);
        return Err(Failure::new(Cause::BadInput, message));
    };
    Ok(PublicKey::from_parts(public)?)
}

/// The key of the one certificate that has issued none of the others.
fn key_of_leaf(all: &[Vec<u8>]) -> Result<PublicKey> {
    let all = all.iter().map(|der| Certificate::parse(der));
    let all: Vec<_> =
        (all.collect::<std::result::Result<_, _>>()).map_err(gp_transport::Error::from)?;
    let is_leaf =
        |one: &&Certificate| (all.iter()).all(|it| it == *one || it.issuer != one.subject);
    match all.iter().filter(is_leaf).collect::<Vec<_>>()[..] {
        [leaf] => Ok(PublicKey::from_der(leaf.public_key_info)?),
        _ => {
            let message = "it is not one chain, so the key's own certificate cannot be told";
            Err(Failure::new(Cause::BadInput, message))
        }
    }
}

fn named(text: &str) -> std::result::Result<Named, String> {
    let parts = text.split_once('=').filter(|(_, file)| !file.is_empty());
    let (name, file) = parts.ok_or("expected NAME=FILE")?;
    Ok(Named {
        name: values::key_name(name).map_err(|fault| fault.to_string())?,
        file: file.into(),
    })
}
