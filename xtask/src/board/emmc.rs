//! The eMMC that production firmware anchors its storage in.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{self, Path};

use anyhow::{Context, Result, ensure};

use super::emulator::escape;
use super::options::{DeviceState, Options};
use crate::files;

const RPMB_SIZE: u64 = 128 << 10;
const EMPTY_DISK_SIZE: u64 = 1 << 20;
const SECTOR: u64 = 512;
/// What OP-TEE would have written in the factory: HMAC-SHA256, under the shim's device key of
/// zeroes, of the identity of QEMU's eMMC, aa015851454d55212100deadbeef2900.
const RPMB_KEY: &str = "d418724ec59c71ebc4f70716725cb24c3e17e24f9a59622028f7792bb50a251d";

/// QEMU's options for an eMMC in the third slot. It holds any disk, and its RPMB lies beside that.
pub fn arguments(options: &Options, scratch: &Path) -> Result<[String; 4]> {
    let (rpmb, user) = (scratch.join("rpmb"), scratch.join("user"));
    match &options.disk {
        Some(disk) => {
            let disk = path::absolute(disk)?;
            let kept = files::with_suffix(&disk, ".rpmb");
            prepare_rpmb(&kept)?;
            symlink(kept, &rpmb)?;
            symlink(disk, &user)?;
        }
        None => {
            prepare_rpmb(&rpmb)?;
            File::create(&user)?.set_len(EMPTY_DISK_SIZE)?;
        }
    }

    // QEMU wants both in one image, and a VMDK descriptor joins files without copying them.
    let joined = scratch.join("emmc.vmdk");
    let (rpmb_sectors, user_sectors) = (RPMB_SIZE / SECTOR, user.metadata()?.len() / SECTOR);
    let descriptor = format!(
        r#"version=1
CID=fffffffe
parentCID=ffffffff
createType="monolithicFlat"
RW {rpmb_sectors} FLAT "rpmb" 0
RW {user_sectors} FLAT "user" 0
"#
    );
    fs::write(&joined, descriptor)?;

    let mut device = format!("emmc,drive=emmc,rpmb-partition-size={RPMB_SIZE}");
    if !matches!(options.device, DeviceState::Open | DeviceState::BlankRpmb) {
        device += &format!(",auth-key={RPMB_KEY}");
    }
    let drive = format!(
        "if=none,id=emmc,format=vmdk,cache=unsafe,file={}",
        escape(&joined)?
    );
    Ok(["-drive".into(), drive, "-device".into(), device])
}

fn prepare_rpmb(path: &Path) -> Result<()> {
    let file = File::options().append(true).create(true).open(path);
    let file = file.with_context(|| format!("--disk: cannot open {}", path.display()))?;
    ensure!(
        [0, RPMB_SIZE].contains(&file.metadata()?.len()),
        "--disk: {} is not the RPMB of a disk; name another disk",
        path.display()
    );
    Ok(file.set_len(RPMB_SIZE)?)
}
