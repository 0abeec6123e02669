//! The command line: what each command takes, and where it is carried out.

mod cert;
mod csr;
mod device;
mod key;
mod manual;
mod message;
mod sign;
mod system;
mod vault;
mod workstation;
mod wrap;

use clap::{Parser, Subcommand};

use crate::backup;
use crate::doctor::Doctor;
use crate::failure::{EXIT_STATUSES, Result};
use crate::files::{EmptyInput, Output};
use crate::terminal::Format;

const EXAMPLES: &str = "\
Examples:
  teasel key create gateway --type p256
  teasel key csr gateway --san DNS:gateway.example > gateway.csr
  teasel key reference gateway > gateway.key
  teasel doctor

Environment:
  TEASEL_LIBRARY   the GP client library to load instead of libteec
  TEASEL_TRANSFER  shared (the default) or copy";

/// Keep private keys and secrets in OP-TEE, where Linux never sees them
#[derive(Parser)]
#[command(name = "teasel", version, max_term_width = 100)]
#[command(after_help = EXAMPLES, after_long_help = format!("{EXAMPLES}\n\n{EXIT_STATUSES}"))]
pub struct Cli {
    /// Print results and errors as JSON
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Create, import, list and delete stored keys
    #[command(subcommand)]
    Key(key::Command),
    /// Keep a key's certificates with it
    #[command(subcommand)]
    Cert(cert::Command),
    /// Sign standard input with a stored key, as `openssl dgst -sha256 -sign` does
    #[command(after_help = "Examples:
  teasel sign gateway < report > report.sig
  teasel sign web --digest sha384 --pss --out report.sig < report
  printf %s \"$header.$claims\" | teasel sign gateway --format jwt")]
    Sign(sign::Sign),
    /// Check the whole chain from the device to OpenSSL, and say what to fix
    #[command(after_help = "Examples:
  teasel doctor
  teasel doctor --key gateway.key --cert gateway.crt
  OPENSSL_CONF=/etc/teasel/provider.cnf teasel doctor --json")]
    Doctor(Doctor),
    /// Encrypt standard input so that only you, on this device, can read it
    #[command(after_help = "Example:\n  tar c settings | teasel seal --out settings.sealed")]
    Seal {
        #[command(flatten)]
        output: Output,
        #[command(flatten)]
        empty: EmptyInput,
    },
    /// Decrypt what seal wrote
    #[command(after_help = "Example:\n  teasel unseal --out settings.tar < settings.sealed")]
    Unseal(Output),
    /// Keep passwords and tokens in the TEE
    #[command(subcommand)]
    Secret(vault::Secret),
    #[command(flatten)]
    Message(message::Command),
    #[command(flatten)]
    System(system::Command),
    #[command(flatten)]
    Device(device::Command),
    #[command(flatten)]
    Backup(backup::Command),
    #[command(flatten)]
    Workstation(Box<workstation::Command>),
    #[command(flatten)]
    Manual(manual::Command),
}

impl Cli {
    pub fn format(&self) -> Format {
        if self.json {
            Format::Json
        } else {
            Format::Text
        }
    }

    pub fn run(self) -> Result {
        let format = self.format();
        // Doctor reports it among its findings.
        if !matches!(self.command, Command::Doctor(_)) {
            teasel_frontend::settings::check_variable_names()?;
        }
        match self.command {
            Command::Key(command) => command.run(format),
            Command::Cert(command) => command.run(format),
            Command::Sign(sign) => sign.run(format),
            Command::Doctor(doctor) => doctor.run(format),
            Command::Seal { output, empty } => vault::seal(&output, &empty),
            Command::Unseal(output) => vault::unseal(&output),
            Command::Secret(command) => command.run(format),
            Command::Message(command) => command.run(),
            Command::System(command) => command.run(format),
            Command::Device(command) => command.run(format),
            Command::Backup(command) => command.run(format),
            Command::Workstation(command) => command.run(format),
            Command::Manual(command) => command.run(),
        }
    }
}

/// Writes a public PEM document, which JSON wraps in an object.
fn write_pem(output: &Output, format: Format, pem: &str) -> Result {
    let text = format.choose(pem, &serde_json::json!({ "pem": pem }));
    output.write(crate::files::Readers::Anyone, text.as_bytes())
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn the_definition_is_consistent() {
        super::Cli::command().debug_assert();
    }
}
