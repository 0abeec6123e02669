//! The SD cards that carry files between the host and the board.

use std::fs::{self, File};
use std::io::Seek;
use std::os::unix::fs::FileExt;
use std::path::{self, Path};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::emulator::escape;
use crate::product::Overlay;
use crate::{host, step};

const EXCHANGE_SIZE: u64 = 1 << 30;
/// The board holds the shared files in its 1 GiB of memory.
const MAX_SHARE: u64 = 512 << 20;
const DISK_SIZE: u64 = 256 << 20;

/// A card holding a bare tar archive: Teasel and the shared directory on the way in, and the
/// changed files on the way out.
pub struct Exchange(File);

impl Exchange {
    pub fn pack(card: &Path, overlay: Option<&Overlay>, share: Option<&Path>) -> Result<Self> {
        let _lock = overlay.map(Overlay::lock).transpose()?;
        let mut tar = Command::new("tar");
        tar.args([
            "--create",
            "--owner=0",
            "--group=0",
            "--numeric-owner",
            "--file",
        ]);
        tar.arg(card).args(["--files-from", "/dev/null"]);
        if let Some(overlay) = overlay {
            tar.arg("-C").arg(&overlay.root).args(["etc", "usr"]);
        }
        if let Some(share) = share {
            tar.arg(r"--transform=s,^\.,share,S");
            tar.arg("-C").arg(path::absolute(share)?).arg(".");
        }
        let remedy = "check that the shared directory is readable and not being written to";
        step::routine("Packing files for the board", remedy, |step| {
            step.run(&mut tar)
        })?;
        let file = File::options().read(true).write(true).open(card)?;
        file.set_len(EXCHANGE_SIZE)?;
        Ok(Self(file))
    }

    pub fn unpack_into(&mut self, share: &Path) -> Result<()> {
        self.0.rewind()?;
        let output = Command::new("tar")
            .args([
                "--extract",
                "--no-same-owner",
                "--no-same-permissions",
                "--touch",
            ])
            .current_dir(share)
            .stdin(self.0.try_clone()?)
            .output()?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        let share = share.display();
        ensure!(
            output.status.success(),
            "cannot bring files back to {share}: {complaint}"
        );
        Ok(())
    }
}

/// QEMU's options for the root, the exchange card and any disk, in that order.
pub fn drives(root: &Path, exchange: &Path, disk: Option<&Path>) -> Result<Vec<String>> {
    // A write that reaches the host's page cache survives the emulator's death.
    let drive = |file| anyhow::Ok(format!("format=raw,cache=unsafe,file={}", escape(file)?));
    let mut drives = vec![drive(root)? + ",snapshot=on", drive(exchange)?];
    drives.extend(disk.map(drive).transpose()?);
    Ok(drives)
}

pub fn check_share(share: &Path) -> Result<()> {
    ensure!(
        share.is_dir(),
        "--share: {} is not a directory",
        share.display()
    );
    let usage = host::ask(
        Command::new("du")
            .args(["--bytes", "--summarize"])
            .current_dir(share),
    )?;
    let bytes: u64 = usage
        .split_whitespace()
        .next()
        .unwrap_or_default()
        .parse()?;
    ensure!(
        bytes <= MAX_SHARE,
        "--share: {} holds {} MiB; the limit is {} MiB",
        share.display(),
        bytes >> 20,
        MAX_SHARE >> 20
    );
    Ok(())
}

/// Makes an ext4 disk if `disk` is missing or empty. Any other file must already be one.
pub fn prepare_disk(disk: &Path) -> Result<()> {
    if disk
        .metadata()
        .map_or(true, |file| file.is_file() && file.len() == 0)
    {
        return format_disk(disk)
            .with_context(|| format!("--disk: cannot make {}", disk.display()));
    }
    let file =
        File::open(disk).with_context(|| format!("--disk: cannot open {}", disk.display()))?;
    let mut magic = [0; 2];
    let is_ext4 = file.read_exact_at(&mut magic, 0x438).is_ok() && magic == [0x53, 0xef];
    ensure!(
        is_ext4 && file.metadata()?.len().is_power_of_two(),
        "--disk: {} is not an ext4 image whose size is a power of two; name a new file",
        disk.display()
    );
    Ok(())
}

fn format_disk(disk: &Path) -> Result<()> {
    host::install_packages()?;
    let disk = path::absolute(disk)?;
    let draft = tempfile::NamedTempFile::new_in(disk.parent().context("it has no directory")?)?;
    draft.as_file().set_len(DISK_SIZE)?;
    step::routine("Formatting the disk", "check the free disk space", |step| {
        step.run(
            Command::new("/sbin/mkfs.ext4")
                .args(["-b", "4096", "-m", "0", "-E", "assume_storage_prezeroed=1"])
                // Linux 6.1 cannot mount a journal with checksums whose last block was cut short.
                .args(["-O", "^metadata_csum"])
                .arg(draft.path()),
        )
    })?;
    Ok(fs::rename(draft.keep()?.1, disk)?)
}
