//! A card that someone has changed does not run, and one that its owner updates keeps its keys.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use memchr::memmem;
use openssl::sha::sha256;
use xtask::SerialConsole;

use crate::{card, image, shell};

const FIT: usize = 4 << 20;
const ROOT: usize = 16 << 20;
const UNSIGNED: &str = "Failed to verify required signature";

/// A card as it was built, and the file to boot it from.
struct Card {
    original: Vec<u8>,
    file: PathBuf,
}

impl Card {
    fn find(&self, from: usize, bytes: &[u8]) -> Result<usize> {
        Ok(from + memmem::find(&self.original[from..], bytes).context("not on the card")?)
    }

    fn flipped(&self, at: usize) -> (usize, Vec<u8>) {
        (at, vec![self.original[at] ^ 1])
    }

    /// Boots with `changes`, which last while `watch` runs.
    fn with(
        &self,
        changes: &[(usize, Vec<u8>)],
        watch: impl FnOnce(&mut SerialConsole) -> Result<()>,
    ) -> Result<()> {
        let file = File::options().write(true).open(&self.file)?;
        for (at, bytes) in changes {
            file.write_all_at(bytes, *at as u64)?;
        }
        watch(&mut SerialConsole::boot(&self.file)?)?;
        for (at, bytes) in changes {
            file.write_all_at(&self.original[*at..][..bytes.len()], *at as u64)?;
        }
        Ok(())
    }

    /// U-Boot must give the `reason` and restart, with no prompt even after Ctrl-C.
    fn is_refused(&self, changes: &[(usize, Vec<u8>)], reason: &str) -> Result<()> {
        self.with(changes, |console| {
            console.expect("MMC read")?;
            console.type_line("\x03")?;
            let said = console.expect("resetting ...")?;
            assert!(said.contains(reason), "{reason}: {said}");
            assert!(
                !said.contains("Starting kernel") && !said.contains("=> "),
                "{said}"
            );
            Ok(())
        })
    }
}

#[test]
fn a_changed_card_is_refused_and_an_updated_one_keeps_its_key() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let here = scratch.path();
    card::prepare(here)?;
    // It does not compress, so it can be found on the card.
    shell(
        here,
        "mkdir files; head -c 4000000 /dev/urandom >files/noise",
    )?;
    image(
        here,
        &format!("--out ./image {} --root-files ./files", card::GATEWAY),
    )?;
    shell(&here.join("image"), "sha256sum --check SHA256SUMS")?;
    image(here, "--out ./other --root-files ./example")?;

    let file = here.join("image/sdcard.img");
    let original = fs::read(&file)?;
    let card = Card { original, file };
    u_boot_refuses_a_changed_fit(&card, here)?;
    linux_refuses_a_changed_root(&card, here)?;

    let (_, key) = card::serves_tls(&card.file)?;
    let update = &store::documented("deployment.md", "The SD card")?[1];
    let update = update.replace("sudo ", "").replace("target/image", "other");
    shell(here, &update.replace("/dev/YOUR-CARD", "image/sdcard.img"))?;
    let (mut console, kept) = card::serves_tls(&card.file)?;
    assert_eq!(kept, key);
    console.type_line(
        "test ! -e /noise && ! touch /etc/x && teasel doctor; echo status=$?,$((6 * 7))",
    )?;
    let said = console.expect(",42")?;
    assert!(said.ends_with("status=0,42"), "{said}");
    Ok(())
}

fn u_boot_refuses_a_changed_fit(card: &Card, here: &Path) -> Result<()> {
    let mut optee = fs::read(here.join("image/tee-raw.bin"))?;
    let in_optee = card.find(FIT, &optee)? + 4096;
    let z_image_magic = 0x016f_2818_u32.to_le_bytes();
    let gzip_header = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 2, 3];
    for (name, at) in [
        ("optee", in_optee),
        ("linux", card.find(FIT, &z_image_magic)? + (1 << 20)),
        ("fdt", card.find(FIT, b"ROOT_HASH=")? + 20),
        ("initramfs", card.find(FIT, &gzip_header)? + 4096),
    ] {
        let reason = format!("Bad hash value for 'hash' hash node in '{name}' image node");
        card.is_refused(&[card.flipped(at)], &reason)?;
    }

    let hash = card.find(FIT, &sha256(&optee))?;
    optee[4096] ^= 1;
    let mended = (hash, sha256(&optee).to_vec());
    card.is_refused(&[card.flipped(in_optee), mended], UNSIGNED)?;
    let signature = card.find(FIT, b"\0\0\0\x01signature\0")? + 4;
    card.is_refused(&[card.flipped(signature)], UNSIGNED)?;
    card.is_refused(&[(FIT, fs::read(here.join("other/boot.itb"))?)], UNSIGNED)
}

fn linux_refuses_a_changed_root(card: &Card, here: &Path) -> Result<()> {
    let restarts = |console: &mut SerialConsole| {
        console.expect("is corrupted")?;
        console.expect("Restarting system").map(drop)
    };
    card.with(&[card.flipped(ROOT + 2000)], restarts)?;

    // A block is checked when it is read.
    let noise = fs::read(here.join("files/noise"))?;
    let in_file = card.find(ROOT, &noise[2_000_000..][..64])?;
    card.with(&[card.flipped(in_file)], |console| {
        console.expect("END PUBLIC KEY")?;
        console.type_line("cat /noise >/dev/null")?;
        restarts(console)
    })
}
