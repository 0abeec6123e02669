//! Teasel itself, built for a board and laid out as on its root.

pub mod reuse;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use teasel_descriptor::Ta;

use self::reuse::Part;
use crate::cross::{self, Artifact};
use crate::step::{self, Step};
use crate::{Target, cache, checkout, files, firmware, host};

const REMEDY: &str = "mend the errors above, or boot the last good build with XTASK_REUSE=broken";
const TA_DIRECTORY: &str = "usr/lib/optee_armtz";

/// Each package, with its directory.
const PACKAGES: [(&str, &str); 3] = [
    ("teasel-engine", "crates/engine-ffi"),
    ("teasel-provider", "crates/provider-ffi"),
    ("teasel-cli", "crates/cli"),
];

/// Files of the checkout, each with its place on the board.
const DATA: [(&str, &str); 3] = [
    ("crates/engine-ffi/engine.cnf", "etc/teasel/engine.cnf"),
    ("crates/engine-ffi/include/teasel.h", "usr/include/teasel.h"),
    (
        "crates/provider-ffi/provider.cnf",
        "etc/teasel/provider.cnf",
    ),
];

/// A tree of Teasel's files, which no other process changes while this value lives.
pub struct Overlay {
    pub root: PathBuf,
    _lock: fs::File,
}

/// Brings the engine, provider, command and TAs up to date.
pub fn build(target: &Target) -> Result<()> {
    let pkcs11 = firmware::pkcs11_ta()?;
    Part::Tas.build(|| tas(target))?;
    Part::Programs.build(|| programs(target))?;

    let overlay = overlay(target)?;
    let name = pkcs11.file_name().unwrap_or_default();
    files::install(&pkcs11, &overlay.root.join(TA_DIRECTORY).join(name))?;
    files::create_dir(&overlay.root.join("etc"))?;
    for (file, place) in DATA {
        if checkout(file).exists() {
            files::install(&checkout(file), &overlay.root.join(place))?;
        }
    }
    Ok(())
}

/// What [`build`] last made.
pub fn overlay(target: &Target) -> Result<Overlay> {
    let root = checkout("target/xtask").join(target.debian);
    let lock = cache::lock(&root)?;
    Ok(Overlay { root, _lock: lock })
}

fn programs(target: &Target) -> Result<()> {
    let mut cargo = cross::linux_cargo(target)?;
    cargo.args(["build", "--release", "--keep-going"]);
    let members = String::from_utf8(files::read(&checkout("Cargo.toml"))?)?;
    let present: Vec<_> = PACKAGES
        .iter()
        .filter(|(_, directory)| members.contains(directory))
        .collect();
    anyhow::ensure!(!present.is_empty(), "no programs yet");
    for (package, _) in present {
        cargo.args(["--package", package]);
    }
    step::routine(
        "Building the engine, provider and command",
        REMEDY,
        |step| {
            let (artifacts, outcome) = cross::build(step, &mut cargo)?;
            let libraries = format!("usr/lib/{}", target.triplet);
            for artifact in artifacts {
                let place = match artifact.name.as_str() {
                    "teasel_engine" => format!("{libraries}/engines-1.1/teasel.so"),
                    "teasel_provider" => format!("{libraries}/ossl-modules/teasel.so"),
                    "teasel" => "usr/bin/teasel".to_owned(),
                    _ => continue,
                };
                stage(step, target, &artifact, &place, |_| Ok(()))?;
            }
            outcome
        },
    )
}

fn tas(target: &Target) -> Result<()> {
    let dev_kit = firmware::dev_kit()?;
    let mut cargo = cross::ta_cargo(target)?;
    cargo.args(["build", "--release", "--keep-going"]);
    step::routine("Building and signing the TAs", REMEDY, |step| {
        let (artifacts, outcome) = cross::build(step, &mut cargo)?;
        for artifact in artifacts {
            if let Some(ta) = Ta::ALL.iter().find(|ta| ta.name() == artifact.name) {
                let uuid = ta.uuid().to_string();
                let place = format!("{TA_DIRECTORY}/{uuid}.ta");
                stage(step, target, &artifact, &place, |elf| {
                    sign(step, &dev_kit, &uuid, elf)
                })?;
            }
        }
        outcome
    })
}

/// Strips `artifact`, lets `finish` rework it, and puts it at `place`, unless it is there already.
fn stage(
    step: &Step,
    target: &Target,
    artifact: &Artifact,
    place: &str,
    finish: impl FnOnce(&Path) -> Result<()>,
) -> Result<()> {
    let overlay = overlay(target)?;
    let staged = overlay.root.join(place);
    // The staged file carries the time of the build that it came from.
    let built = artifact.path.metadata()?.modified()?;
    if staged.metadata().and_then(|file| file.modified()).ok() == Some(built) {
        return Ok(());
    }
    let scratch = tempfile::tempdir()?;
    let stripped = scratch.path().join("stripped");
    step.run(
        Command::new(target.tool("objcopy"))
            .arg("--strip-unneeded")
            .args([&artifact.path, &stripped]),
    )?;
    finish(&stripped)?;
    files::install(&stripped, &staged)?;
    Ok(fs::File::open(&staged)?.set_modified(built)?)
}

/// Replaces `elf` with a TA signed by the kit's key.
fn sign(step: &Step, dev_kit: &Path, uuid: &str, elf: &Path) -> Result<()> {
    let signed = elf.with_extension("ta");
    step.run(
        Command::new(host::PYTHON)
            .arg(dev_kit.join("scripts/sign_encrypt.py"))
            .args(["sign-enc", "--uuid", uuid, "--key"])
            .arg(dev_kit.join("keys/default_ta.pem"))
            .arg("--in")
            .arg(elf)
            .arg("--out")
            .arg(&signed),
    )?;
    Ok(fs::rename(signed, elf)?)
}
