//! `teasel seal`, `unseal` and `secret`.

use clap::{Args, Subcommand};
use gp_transport::{Tee, limits};
use serde_json::json;

use crate::accounts::{Access, Names};
use crate::failure::Result;
use crate::files::{self, Output, Readers};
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
            } => {
                let value = files::read_stdin(limits::SECRET_LEN)?;
                tee.put_secret(&name, &value, access.ownership())?;
                let text = format!("Stored the secret {name} ({} bytes)", value.len());
                format.announce(&text, &json!({ "name": name, "size": value.len() }))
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

pub fn seal(output: &Output) -> Result {
    let (tee, input) = (Tee::open()?, files::stdin()?);
    output.stream(Readers::Owner, |file| Ok(tee.seal(input, file)?))
}

pub fn unseal(output: &Output) -> Result {
    let (tee, input) = (Tee::open()?, files::stdin()?);
    output.stream(Readers::Owner, |file| Ok(tee.unseal(input, file)?))
}

fn list(tee: &Tee, format: Format) -> Result {
    let secrets = with_spinner("Reading the store", || tee.list_secrets())?;
    let mut names = Names::default();
    let rows = secrets.iter().map(|secret| {
        let [owner, group] = names.of(secret.ownership);
        [secret.name.clone(), secret.len.to_string(), owner, group]
    });
    let objects = secrets.iter().map(|secret| {
        json!({
            "name": secret.name,
            "size": secret.len,
            "owner": secret.ownership.owner,
            "group": secret.ownership.group,
        })
    });
    let text = listing(["NAME", "SIZE", "OWNER", "GROUP"], rows.collect());
    format.print(&text, &objects.collect())
}
