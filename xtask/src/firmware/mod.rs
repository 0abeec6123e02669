//! OP-TEE OS: its source, the two firmwares, and the kit that TAs are built with.

mod source;
mod tuned;

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

use anyhow::Result;

use crate::cache::{self, Key};
use crate::product::reuse::Part;
use crate::step::{self, Step};
use crate::{Target, checkout, files, host};

const REMEDY: &str = "check any change to firmware/. If OP-TEE itself has changed, \
                      set TEASEL_OPTEE_SOURCE to a tree of version 4.10";
const CORE: &str = "out/core/tee-raw.bin";
const PKCS11_TA: &str = "fd02c9da-306c-48c7-a49c-bbd827ae86ee.ta";

/// Which OP-TEE the board runs. The TAs are the same on both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Firmware {
    /// With Teasel's faster cryptography, and room for more clients.
    #[default]
    Tuned,
    /// With OP-TEE's own cryptography, optimisation and resources.
    Stock,
}

impl Firmware {
    pub const ALL: [Self; 2] = [Self::Tuned, Self::Stock];
}

impl fmt::Display for Firmware {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Tuned => "tuned",
            Self::Stock => "stock",
        })
    }
}

/// Changes to OP-TEE's tree and build.
#[derive(Default)]
struct Tuning {
    /// Applied with `patch -p1`.
    patches: Vec<PathBuf>,
    /// Files to add, each with its place in the tree.
    files: Vec<(PathBuf, String)>,
    /// Variables for `make`.
    options: Vec<String>,
}

/// The core's image, to be loaded at the start of secure memory.
pub fn core(firmware: Firmware, dynamic_shm: bool) -> Result<PathBuf> {
    let name = format!("{firmware}{}", if dynamic_shm { "" } else { "-static-shm" });
    let build = || {
        let mut tuning = Tuning::default();
        if firmware == Firmware::Tuned {
            tuning = tuned::tuning()?;
            tuning.options.extend(options("resources.conf")?);
        }
        let tree = source::patched(&name, &tuning.patches).or_else(|error| {
            eprintln!("{error:#}\nWARNING: building {name} OP-TEE with its stock cryptography");
            tuning = Tuning::default();
            source::patched(&name, &[])
        })?;
        if !dynamic_shm {
            tuning.options.push("CFG_CORE_DYN_SHM=n".into());
        }
        variant(&name, &tree, &tuning)
    };
    let image = |entry: PathBuf| entry.join("tee-raw.bin");
    if firmware == Firmware::Stock && dynamic_shm {
        return stock().map(image);
    }
    let kept = checkout("target/xtask/firmware").join(&name);
    Part::Firmware.build(|| files::install(&image(build()?), &kept))?;
    if kept.exists() {
        return Ok(kept);
    }
    eprintln!("WARNING: there is no earlier {name} firmware; using the stock one");
    stock().map(image)
}

/// The headers, libraries, signing script and development key for TAs.
pub fn dev_kit() -> Result<PathBuf> {
    Ok(stock()?.join("dev-kit"))
}

/// OP-TEE's own PKCS#11 TA, which the benchmarks compare with.
pub fn pkcs11_ta() -> Result<PathBuf> {
    Ok(stock()?.join(PKCS11_TA))
}

/// Which source the firmware is built from.
pub fn version() -> Result<String> {
    source::version()
}

fn stock() -> Result<PathBuf> {
    let source = source::tree()?;
    let key = Key::new("optee-stock")
        .entry(&source)
        .text(options("emulated.conf")?.join(" "));
    key.get_or_build(|out| {
        step::perform("Building stock OP-TEE and its TA kit", REMEDY, |step| {
            let tree = out.join("tree");
            source::copy(step, &source, &tree)?;
            make(step, &tree, &[], "all")?;
            files::install(&tree.join(CORE), &out.join("tee-raw.bin"))?;
            let pkcs11 = tree.join("out/ta/pkcs11").join(PKCS11_TA);
            files::install(&pkcs11, &out.join(PKCS11_TA))?;
            files::install_tree(&tree.join("out/export-ta_arm32"), &out.join("dev-kit"))?;
            files::remove_dir(&tree)
        })
    })
}

/// Builds a core in a tree that is kept, so that a change to an added file only relinks.
fn variant(name: &str, tree: &Path, tuning: &Tuning) -> Result<PathBuf> {
    let mut key = Key::new(format!("optee-{name}"))
        .entry(tree)
        .text(options("emulated.conf")?.join(" "))
        .text(tuning.options.join(" "));
    for (file, place) in &tuning.files {
        key = key.text(place).content(file)?;
    }
    key.get_or_build(|out| {
        let _lock = cache::lock(tree)?;
        step::perform(&format!("Building {name} OP-TEE"), REMEDY, |step| {
            for (file, place) in &tuning.files {
                files::install(file, &tree.join(place))?;
            }
            make(step, tree, &tuning.options, CORE)?;
            files::install(&tree.join(CORE), &out.join("tee-raw.bin"))
        })
    })
}

fn make(step: &Step, tree: &Path, extra: &[String], goal: &str) -> Result<()> {
    step.run(
        Command::new("make")
            .current_dir(tree)
            // Some of OP-TEE's scripts take the first python3 that they find.
            .env("PATH", "/usr/bin:/bin")
            .arg(format!("-j{}", thread::available_parallelism()?))
            .arg(format!("CROSS_COMPILE={}", Target::ARMHF.tool("")))
            .arg(format!("PYTHON3={}", host::PYTHON))
            .args(options("emulated.conf")?)
            .args(extra)
            .args(["O=out", goal]),
    )
}

/// The variables in a file of firmware/optee.
fn options(file: &str) -> Result<Vec<String>> {
    let text = String::from_utf8(files::read(&checkout("firmware/optee").join(file))?)?;
    let settings = text
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    Ok(settings.map(str::to_owned).collect())
}
