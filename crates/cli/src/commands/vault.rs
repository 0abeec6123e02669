//! `teasel seal`, `unseal` and `secret`.

use std::io::Read;

use clap::builder::RangedU64ValueParser;
use clap::{Args, Subcommand};
use gp_transport::{SecretInfo, Tee, limits};
use serde_json::{Value, json};
use zeroize::Zeroizing;

use crate::accounts::{Access, Names};
use crate::failure::{Cause, Failure, Result};
use crate::files::{self, EmptyInput, Output, Readers};
use crate::terminal::{Format, listing, with_spinner};
use crate::values;

#[derive(Subcommand)]
pub enum Secret {
    /// Store standard input, exactly and up to 64 KiB, in place of any earlier value
    ///
    /// Without --owner and --group, an existing secret keeps both.
    #[command(after_help = "Example:
  teasel secret put broker-password --group mosquitto < password.txt")]
    Put {
        #[command(flatten)]
        secret: SecretName,
        #[command(flatten)]
        access: Access,
        /// Never replace a value: fail if the name is in use
        #[arg(long)]
        new: bool,
        /// Accept an empty value, which is otherwise taken for a pipe that has failed
        #[arg(long)]
        allow_empty: bool,
    },
    /// Store random bytes from the TEE as a new secret; it never replaces a value
    #[command(after_help = "Example:\n  teasel secret generate disk-key --bytes 64")]
    Generate {
        #[command(flatten)]
        secret: SecretName,
        /// How many bytes, from 1 to 65536
        #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::from(1..=limits::SECRET_LEN as u64))]
        bytes: usize,
        #[command(flatten)]
        access: Access,
    },
    /// Print a secret's value, exactly as it was stored
    #[command(after_help = "Example:\n  password=$(teasel secret get broker-password)")]
    Get {
        #[command(flatten)]
        secret: SecretName,
        #[command(flatten)]
        output: Output,
    },
    /// List the secrets that you may read, without their values
    #[command(after_help = "Example:\n  teasel secret list --json")]
    List,
    /// Delete a secret for good
    #[command(after_help = "Example:\n  teasel secret delete broker-password")]
    Delete(SecretName),
}

#[derive(Args)]
pub struct SecretName {
    /// The secret's name: up to 64 letters, digits, '.', '_' and '-'
    #[arg(value_parser = values::name)]
    name: String,
}

impl Secret {
    pub fn run(self, format: Format) -> Result {
        let tee = Tee::open()?;
        match self {
            Secret::Put {
                secret: SecretName { name },
                access,
                new,
                allow_empty,
            } => {
                let value = files::read_stdin(limits::SECRET_LEN)?;
                if value.is_empty() && !allow_empty {
                    let message = "standard input is empty, so nothing was stored; \
                                   --allow-empty stores an empty value";
                    return Err(Failure::new(Cause::BadInput, message));
                }
                let store = if new {
                    Tee::create_secret
                } else {
                    Tee::put_secret
                };
                match access.owner_ta {
                    Some(uuid) => tee.put_ta_secret(&name, uuid, &value, !new)?,
                    None => store(&tee, &name, &value, access.ownership())?,
                }
                announce_stored(format, &name, value.len())
            }
            Secret::Generate {
                secret,
                bytes,
                access,
            } => {
                if let Some(uuid) = access.owner_ta {
                    tee.generate_ta_secret(&secret.name, uuid, bytes)?;
                } else {
                    let mut value = Zeroizing::new(vec![0; bytes]);
                    tee.random(&mut value)?;
                    tee.create_secret(&secret.name, &value, access.ownership())?;
                }
                announce_stored(format, &secret.name, bytes)
            }
            Secret::Get { secret, output } => {
                output.write(Readers::Owner, &tee.get_secret(&secret.name)?)
            }
            Secret::List => list(&tee, format),
            Secret::Delete(SecretName { name }) => {
                tee.delete_secret(&name)?;
                format.announce(
                    &format!("Deleted the secret {name}"),
                    &json!({ "deleted": name }),
                )
            }
        }
    }
}

pub fn seal(output: &Output, empty: &EmptyInput) -> Result {
    let (tee, (first, rest)) = (Tee::open()?, files::start_of_stdin()?);
    empty.check(&first, output)?;
    let input = first.as_slice().chain(rest);
    output.stream(Readers::Owner, |file| Ok(tee.seal(input, file)?))
}

pub fn unseal(output: &Output) -> Result {
    let (tee, input) = (Tee::open()?, files::stdin()?);
    output.stream(Readers::Owner, |file| Ok(tee.unseal(input, file)?))
}

pub fn announce_stored(format: Format, name: &str, size: usize) -> Result {
    let text = format!("Stored the secret {name} ({size} bytes)");
    format.announce(&text, &json!({ "name": name, "size": size }))
}

fn list(tee: &Tee, format: Format) -> Result {
    let secrets = with_spinner("Reading the store", || tee.list_secrets())?;
    let mut names = Names::default();
    let rows = secrets.iter().map(|secret| {
        let [owner, group] = names.of(secret.ownership, secret.owner_ta);
        [secret.name.clone(), secret.len.to_string(), owner, group]
    });
    let text = listing(["NAME", "SIZE", "OWNER", "GROUP"], rows.collect());
    format.print(&text, &secrets.iter().map(secret_json).collect())
}

pub fn secret_json(secret: &SecretInfo) -> Value {
    json!({
        "name": secret.name,
        "size": secret.len,
        "owner": secret.ownership.owner,
        "group": secret.ownership.group,
        "owner_ta": secret.owner_ta.map(values::uuid_text),
    })
}
