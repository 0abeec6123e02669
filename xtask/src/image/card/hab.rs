//! U-Boot's signature for the boot ROM's High Assurance Boot, and the fuses that make it count.
//!
//! The signature is a command sequence file (CSF) behind the image. A closed device never starts
//! from a wrong one, so each is checked here as the ROM would check it.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha256};

use super::{Signer, fill_in, signed_elsewhere};
use crate::apt::{self, Fetch};
use crate::cache::Key;
use crate::step::{self, Step};
use crate::{files, host};

const TABLE: &str = "crts/srk_table.bin";
const ROOT: &str = "crts/srk1_crt.pem";
pub const PUBLIC_FILES: [&str; 4] = [TABLE, ROOT, "crts/csf_crt.pem", "crts/img_crt.pem"];
pub const KEYS: [&str; 2] = ["keys/csf_key.pem", "keys/img_key.pem"];

/// What the boot ROM loads behind the image, by U-Boot's `CONFIG_CSF_SIZE`.
const ROOM: usize = 0x2060;
/// Where the image says at which address it is loaded.
const OWN_ADDRESS: std::ops::Range<usize> = 20..24;

const INSTALL_KEY: u8 = 0xbe;
const AUTHENTICATE: u8 = 0xca;
const UNLOCK_CAAM: [u8; 4] = [0xb2, 0, 8, 0x1d];
const FEATURE_MID: u8 = 1;

/// A value for `PATH` that finds NXP's `cst`, `srktool` and `csf_parser` first. They are Debian
/// 13's, because Debian 12's `cst` is not linked with libcrypto, and crashes.
pub fn search_path() -> Result<OsString> {
    let package = ["imx-code-signing-tool"];
    let download = apt::download("trixie", host::architecture(), Fetch::Only, &package)?;
    let tools = Key::new("cst").entry(&download).get_or_build(|out| {
        step::routine("Unpacking cst", "check the free disk space", |step| {
            apt::unpack(step, &download, out)
        })
    })?;
    let mut path = tools.join("usr/bin:").into_os_string();
    path.push(env::var_os("PATH").unwrap_or_default());
    Ok(path)
}

/// Appends the signature of `blocks` to `image`, and returns the commands that close a device.
pub(super) fn sign(step: &Step, signer: &Signer, image: &Path, blocks: &str) -> Result<String> {
    let work = signer.directory.join("signing");
    let requests = ["u-boot.imx", "u-boot.csf"].map(|name| work.join(name));
    files::install(image, &requests[0])?;
    let script = fill_in("firmware/u-boot/u-boot.csf", &[("BLOCKS", blocks)])?;
    fs::write(&requests[1], script)?;

    let (answer, blame) = if let Some(signatures) = signer.signatures {
        let answer = signed_elsewhere(signatures, &requests, "u-boot.sig")?;
        let blame = format!("{} is not of this build; sign again", answer.display());
        (answer, blame)
    } else {
        let mut cst = Command::new("cst");
        cst.current_dir(&work).env("PATH", search_path()?);
        step.run(cst.args(["-i", "u-boot.csf", "-o", "u-boot.sig"]))?;
        let blame = "the boot ROM would refuse U-Boot".to_owned();
        (work.join("u-boot.sig"), blame)
    };
    let (mut signed, csf) = (files::read(image)?, files::read(&answer)?);
    let table = files::read(&signer.directory.join(TABLE))?;
    verify(step, &signer.directory, &signed, &csf, &table).context(blame)?;

    let end = signed.len() + ROOM;
    signed.extend(csf);
    signed.resize(end, 0);
    fs::write(image, signed)?;
    fuse_commands(&table)
}

fn verify(step: &Step, keys: &Path, image: &[u8], csf: &[u8], table: &[u8]) -> Result<()> {
    ensure!(csf.len() <= ROOM, "the CSF is longer than {ROOM} bytes");
    let header = record(csf, 0)?;
    let commands = records(&header[4..])?;
    let unlocks =
        |command: &&[u8]| command.starts_with(&UNLOCK_CAAM) && command[7] & FEATURE_MID != 0;
    ensure!(
        commands.iter().any(unlocks),
        "the CSF does not unlock the CAAM's MID"
    );
    let with_tag = |tag| -> Vec<&[u8]> {
        let is_wanted = |command: &&[u8]| command[0] == tag && command.len() >= 12;
        commands.iter().copied().filter(is_wanted).collect()
    };
    let (installs, checks) = (with_tag(INSTALL_KEY), with_tag(AUTHENTICATE));
    let ([srk, csf_key, image_key], [csf_check, image_check]) = (&installs[..], &checks[..]) else {
        bail!("the CSF does not install three keys and check two signatures");
    };
    // Each of these commands points at a record.
    let operand = |command: &[u8]| {
        let offset = u32::from_be_bytes(command[8..12].try_into()?);
        record(csf, usize::try_from(offset)?)
    };
    ensure!(operand(srk)? == table, "the CSF has other root keys");

    let mut whole_image = image[OWN_ADDRESS].to_vec();
    whole_image.reverse();
    whole_image.extend(u32::try_from(image.len())?.to_be_bytes());
    ensure!(
        image_check[12..] == whole_image,
        "the CSF does not cover all of U-Boot"
    );

    let scratch = tempfile::tempdir()?;
    let openssl = |words: &str| {
        let mut openssl = Command::new("openssl");
        openssl.current_dir(&scratch).args(words.split(' '));
        step.run(&mut openssl)
    };
    files::install(&keys.join(ROOT), &scratch.path().join("root"))?;
    for (key, check, content) in [
        (csf_key, csf_check, header),
        (image_key, image_check, image),
    ] {
        fs::write(scratch.path().join("der"), &operand(key)?[4..])?;
        fs::write(scratch.path().join("signature"), &operand(check)?[4..])?;
        fs::write(scratch.path().join("content"), content)?;
        openssl("x509 -inform der -in der -out signer")?;
        openssl(
            "cms -verify -binary -inform der -in signature -content content -out /dev/null \
             -certfile signer -CAfile root -no-CApath -no-CAstore -purpose any -no_check_time",
        )?;
    }
    Ok(())
}

/// For the prompt of U-Boot on an i.MX7. Nothing here ever runs them.
fn fuse_commands(table: &[u8]) -> Result<String> {
    let mut hash = Sha256::new();
    for key in records(&record(table, 0)?[4..])? {
        hash.update(Sha256::digest(key));
    }
    let (mut program, mut read) = (Vec::new(), Vec::new());
    for (index, word) in hash.finalize().as_chunks().0.iter().enumerate() {
        let (bank, word) = (6 + index / 4, u32::from_le_bytes(*word));
        program.push(format!("fuse prog {bank} {} {word:#010x}", index % 4));
        read.push(format!("{word:08x}"));
    }
    let values = [
        ("PROGRAM", &*program.join("\n")),
        ("WORDS", &read.join(" ")),
    ];
    fill_in("firmware/u-boot/fuses.txt", &values)
}

/// All of HAB's structures begin with a tag, a length that counts these four bytes, and one more.
fn record(bytes: &[u8], at: usize) -> Result<&[u8]> {
    let rest = bytes.get(at..).unwrap_or_default();
    let whole = rest.first_chunk().and_then(|&[_, high, low, _]| {
        let length = usize::from(u16::from_be_bytes([high, low]));
        rest.get(..length).filter(|_| length >= 4)
    });
    whole.context("a record is cut short")
}

fn records(mut bytes: &[u8]) -> Result<Vec<&[u8]>> {
    let mut found = Vec::new();
    while !bytes.is_empty() {
        let next = record(bytes, 0)?;
        bytes = &bytes[next.len()..];
        found.push(next);
    }
    Ok(found)
}
