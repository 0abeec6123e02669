//! A LUKS partition whose passphrase is a secret in the TEE.

mod partition;
mod tools;

use std::fs;
use std::path::{Path, PathBuf};

use gp_transport::{ErrorKind, Fault, Ownership, Tee};
use zeroize::Zeroizing;

use self::partition::Partition;
use crate::failure::{Cause, Failure, Result};
use crate::root_secret;

/// Before the disk's name, this makes its secret's.
pub const SECRET_PREFIX: &str = "disk-";
const SECRET_LEN: usize = 64;
/// The passphrase is hardly stretched, so it must be as strong as a key.
const MIN_SECRET_LEN: usize = 32;
/// Room for the LUKS header and 15 key slots.
const HEADER_LEN: u64 = 4 << 20;
const MIN_PARTITION_LEN: u64 = 16 << 20;

pub struct Disk<'a> {
    tee: Tee,
    name: &'a str,
    partition: Partition,
}

impl<'a> Disk<'a> {
    /// Waits until no other command is at work on `device`.
    pub fn lock(name: &'a str, device: &Path) -> Result<Self> {
        Ok(Self {
            name,
            partition: Partition::lock(device)?,
            tee: Tee::open()?,
        })
    }

    /// Where the open disk appears. tee-supplicant knows by the prefix that the store is not there.
    pub fn mapped(&self) -> PathBuf {
        tools::mapped(&self.mapping())
    }

    /// Makes the disk unless it is there, and returns whether it did.
    pub fn create(&self) -> Result<bool> {
        let device = self.partition.path();
        let draft = format!("teasel-draft-{}", self.partition.number()?);
        if self.partition.is_unfinished()? {
            if tools::mapped(&draft).exists() {
                tools::close(&draft)?;
            }
        } else if tools::is_luks(device)? {
            tools::check_passphrase(device, &self.existing_secret()?)?;
            return Ok(false);
        } else {
            self.partition.require_blank(MIN_PARTITION_LEN)?;
        }
        let secret = self.new_or_existing_secret()?;

        // The header goes on last, so a partition that has one also has its whole file system.
        let header = tempfile::NamedTempFile::new().map_err(no_draft)?;
        header.as_file().set_len(HEADER_LEN).map_err(no_draft)?;
        self.partition.begin()?;
        tools::format(device, header.path(), HEADER_LEN, &secret)?;
        tools::open(device, Some(header.path()), &draft, &secret)?;
        let made = tools::make_file_system(&draft);
        made.and(tools::close(&draft))?;
        self.partition
            .finish(&fs::read(header.path()).map_err(no_draft)?)?;
        Ok(true)
    }

    pub fn open(&self) -> Result {
        let device = self.partition.path();
        if self.partition.is_unfinished()? || !tools::is_luks(device)? {
            let message = "it is not an encrypted disk yet; `teasel disk create` makes one";
            return Err(Failure::new(Cause::BadInput, message).about(device.display()));
        }
        tools::open(device, None, &self.mapping(), &self.existing_secret()?)
    }

    fn mapping(&self) -> String {
        format!("teasel_{}", self.name)
    }

    fn secret_name(&self) -> String {
        format!("{SECRET_PREFIX}{}", self.name)
    }

    fn existing_secret(&self) -> Result<Zeroizing<Vec<u8>>> {
        let name = self.secret_name();
        match root_secret::get(&self.tee, &name) {
            Err(failure) if failure.cause == Cause::NotFound => {
                let message = format!(
                    "it is encrypted, and this device has no secret {name}; it comes from another \
                     device or from before a reset, and was left as it is"
                );
                Err(Failure::new(Cause::NotFound, message).about(self.partition.path().display()))
            }
            outcome => outcome.map(|secret| secret.value),
        }
    }

    fn new_or_existing_secret(&self) -> Result<Zeroizing<Vec<u8>>> {
        let name = self.secret_name();
        let mut fresh = Zeroizing::new([0; SECRET_LEN]);
        self.tee.random(&mut *fresh)?;
        let root_alone = Ownership {
            owner: 0,
            group: None,
        };
        match self.tee.create_secret(&name, &*fresh, Some(root_alone)) {
            Err(error) if error.kind() != ErrorKind::Refused(Fault::Exists) => Err(error)?,
            _ => {}
        }
        let secret = root_secret::get(&self.tee, &name)?;
        if secret.has_group || secret.value.len() < MIN_SECRET_LEN {
            let message = format!(
                "the secret {name} cannot protect a disk: it needs {MIN_SECRET_LEN} random bytes \
                 or more, and no group; delete it, or give the disk another name"
            );
            return Err(Failure::new(Cause::Exists, message));
        }
        Ok(secret.value)
    }
}

fn no_draft(error: std::io::Error) -> Failure {
    let message = format!("cannot draft the LUKS header in TMPDIR: {error}");
    Failure::new(Cause::Other, message)
}
