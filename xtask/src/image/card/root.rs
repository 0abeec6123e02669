//! The card's root: a SquashFS, followed by its dm-verity hash tree.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::Card;
use crate::image::Manifest;
use crate::{Target, checkout, rootfs, step};

const BLOCK: u64 = 4096;

pub struct Root {
    pub image: PathBuf,
    /// The top of the hash tree.
    pub hash: String,
    /// What the initramfs needs to open it.
    pub kernel_arguments: String,
}

/// The same files always give the same image, or a signature made elsewhere would never fit.
pub fn pack(card: &Card, kernel: &Path, scratch: &Path, manifest: &mut Manifest) -> Result<Root> {
    let debian = rootfs::tree(&Target::ARMHF)?.join("root");
    let (tree, image) = (scratch.join("root"), scratch.join("root.img"));
    let remedy = "check that 1 GB of disk is free, and any --root-files";
    step::routine("Packing the card's root", remedy, |step| {
        step.run(
            Command::new(checkout("firmware/device/root.sh"))
                .args([&image, &tree, &debian, kernel])
                .args(card.packages)
                .arg("--")
                .args(&card.root_files),
        )?;
        manifest.add_root(&tree)?;

        let size = image.metadata()?.len();
        let blocks = size / BLOCK;
        let report = step.read(
            Command::new("/usr/sbin/veritysetup")
                .env("LC_ALL", "C")
                .args(["format", "--no-superblock", "--salt=-", "--hash=sha256"])
                .arg(format!("--data-blocks={blocks}"))
                .arg(format!("--hash-offset={size}"))
                .args([&image, &image]),
        )?;
        let hash = (report.lines())
            .find_map(|line| line.strip_prefix("Root hash:"))
            .context("veritysetup reported no root hash")?
            .trim();
        Ok(Root {
            image,
            hash: hash.to_owned(),
            kernel_arguments: format!("ROOT_BLOCKS={blocks} ROOT_HASH={hash}"),
        })
    })
}
