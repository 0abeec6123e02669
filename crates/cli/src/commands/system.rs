//! `teasel disk` and `teasel credential`, which the systemd units run.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use gp_transport::Tee;
use serde_json::json;

use crate::disk::{self, Disk};
use crate::failure::{Cause, Failure, Result};
use crate::terminal::{Format, with_spinner};
use crate::{root_secret, values};

#[derive(Subcommand)]
pub enum Command {
    /// Make and open an encrypted partition that only this device can read
    #[command(subcommand)]
    Disk(DiskCommand),
    /// Put one of root's secrets where systemd's LoadCredential= can read it
    ///
    /// teasel-credential@NAME.service runs this. If it fails, it removes any earlier copy.
    #[command(after_help = "Example:\n  teasel credential broker-password /run/teasel-credentials")]
    Credential {
        /// The secret's name, which is also the file's
        #[arg(value_parser = values::name)]
        name: String,
        /// Where the file goes, which should be in RAM
        directory: PathBuf,
    },
}

#[derive(Subcommand)]
pub enum DiskCommand {
    /// Give a blank partition LUKS and ext4, or check that this device has already done so
    ///
    /// It is safe to repeat and to interrupt. It refuses a partition that holds anything else.
    #[command(after_help = "Example:\n  teasel disk create data /dev/disk/by-partlabel/data")]
    Create(Target),
    /// Open the partition as /dev/mapper/teasel_NAME
    #[command(after_help = "Example:\n  teasel disk open data /dev/disk/by-partlabel/data")]
    Open(Target),
}

#[derive(Args)]
pub struct Target {
    /// The disk's name. Its passphrase is the secret disk-NAME
    #[arg(value_parser = disk_name)]
    name: String,
    /// The partition
    device: PathBuf,
}

impl Command {
    pub fn run(self, format: Format) -> Result {
        match self {
            Command::Disk(DiskCommand::Create(Target { name, device })) => {
                let disk = Disk::lock(&name, &device)?;
                let created = with_spinner("Preparing the disk", || disk.create())?;
                let text = match created {
                    true => format!("Made the encrypted disk {name}"),
                    false => format!("The encrypted disk {name} is already there"),
                };
                format.announce(&text, &json!({ "name": name, "created": created }))
            }
            Command::Disk(DiskCommand::Open(Target { name, device })) => {
                let disk = Disk::lock(&name, &device)?;
                disk.open()?;
                announce_path(format, "Opened", &name, &disk.mapped())
            }
            Command::Credential { name, directory } => {
                let file = directory.join(&name);
                write_credential(&name, &directory, &file).inspect_err(|_| {
                    // There is usually none, and the first failure is the one to report.
                    let _ = fs::remove_file(&file);
                })?;
                announce_path(format, "Wrote", &name, &file)
            }
        }
    }
}

/// The file is replaced in one step, because another service may be loading it.
fn write_credential(name: &str, directory: &Path, file: &Path) -> Result {
    let secret = root_secret::get(&Tee::open()?, name)?;
    let write = || {
        let mut draft = tempfile::NamedTempFile::new_in(directory)?;
        draft.write_all(&secret.value)?;
        draft.persist(file)?;
        io::Result::Ok(())
    };
    write().map_err(|error| Failure::new(Cause::Other, error).about(file.display()))
}

fn announce_path(format: Format, verb: &str, name: &str, path: &Path) -> Result {
    let path = path.to_string_lossy();
    let json = json!({ "name": name, "path": path });
    format.announce(&format!("{verb} {path}"), &json)
}

fn disk_name(text: &str) -> std::result::Result<String, &'static str> {
    let secret = values::name(&format!("{}{text}", disk::SECRET_PREFIX));
    (secret.and(values::name(text))).or(Err(
        "a disk's name is 1 to 59 letters, digits, '.', '_' and '-'",
    ))
}
