//! Teasel itself, built for a board and laid out as on its root.

pub mod signing;
mod supplicant;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use teasel_descriptor::Ta;

use self::signing::Signer;
use crate::step::{self, Step};
use crate::{Options, Target, cache, checkout, cross, files, firmware};

pub const PACKAGES: [&str; 4] = [
    "teasel-engine",
    "teasel-provider",
    "teasel-pkcs11",
    "teasel-cli",
];
/// Features of the TAs.
pub const CRASH_COMMAND: &str = "teasel-ta-optee/crash-command";
const ARITHMETIC: &str = "teasel-ta-optee/arithmetic";
const REMEDY: &str = "mend the errors above";
const TA_DIRECTORY: &str = "usr/lib/optee_armtz";

/// Files of the checkout, each with its place on the board.
const DATA: [(&str, &str); 4] = [
    ("crates/engine-ffi/engine.cnf", "etc/teasel/engine.cnf"),
    ("crates/engine-ffi/include/teasel.h", "usr/include/teasel.h"),
    (
        "crates/provider-ffi/provider.cnf",
        "etc/teasel/provider.cnf",
    ),
    (
        "packaging/teasel.module",
        "usr/share/p11-kit/modules/teasel.module",
    ),
];

/// A tree of Teasel's files.
pub struct Overlay {
    pub target: &'static Target,
    pub root: PathBuf,
    /// Whether its TAs have the command that panics them.
    crashable: bool,
    /// Whether its TAs do public-key arithmetic themselves.
    pub ta_arithmetic: bool,
}

impl Overlay {
    pub fn new(target: &'static Target, root: PathBuf) -> Self {
        Self {
            target,
            root,
            crashable: false,
            ta_arithmetic: false,
        }
    }

    /// The tree that the emulated board boots with.
    pub fn for_board(options: &Options) -> Self {
        let (target, crashable) = (options.machine.target(), options.crashable_tas);
        let name = format!(
            "{}{}{}",
            target.debian,
            if crashable { "-crashable" } else { "" },
            if options.ta_arithmetic {
                "-arithmetic"
            } else {
                ""
            }
        );
        Self {
            target,
            root: checkout("target/xtask").join(name),
            crashable,
            ta_arithmetic: options.ta_arithmetic,
        }
    }

    /// Keeps other processes from changing the tree.
    pub fn lock(&self) -> Result<fs::File> {
        cache::lock(&self.root)
    }

    /// Brings a development build up to date.
    pub fn update(&self) -> Result<()> {
        let signer = Signer::development(firmware::dev_kit(self.target)?)?;
        self.add_tas(&signer, &checkout("tas/target"))?;
        let cargo = cross::linux_cargo(self.target)?;
        self.add_programs(cargo, &checkout("target"))?;
        self.add_supplicant(&[])?;
        self.add_data()?;
        self.mark_as_development()?;
        if *self.target == Target::ARMHF {
            let peer = firmware::pkcs11_ta()?;
            let place = Path::new(TA_DIRECTORY).join(peer.file_name().unwrap_or_default());
            self.add(&peer, place)?;
        }
        Ok(())
    }

    pub fn add(&self, file: &Path, place: impl AsRef<Path>) -> Result<()> {
        let _lock = self.lock()?;
        files::install(file, &self.root.join(place))
    }

    pub fn add_data(&self) -> Result<()> {
        DATA.iter()
            .try_for_each(|(file, place)| self.add(&checkout(file), place))
    }

    /// `teasel doctor` warns of this file.
    pub fn mark_as_development(&self) -> Result<()> {
        self.add(
            &checkout("packaging/development-image"),
            "etc/teasel/development-image",
        )
    }

    /// Has `cargo` build the front ends and the command in `directory`.
    pub fn add_programs(&self, mut cargo: Command, directory: &Path) -> Result<()> {
        cargo.env("CARGO_TARGET_DIR", directory);
        cargo.args([
            "build",
            "--release",
            "--keep-going",
            "--target",
            self.target.rust,
        ]);
        for package in PACKAGES {
            cargo.args(["--package", package]);
        }
        let built = directory.join(self.target.rust).join("release");
        let libraries = format!("usr/lib/{}", self.target.triplet);
        let programs = [
            (
                "libteasel_engine.so",
                format!("{libraries}/engines-1.1/teasel.so"),
            ),
            (
                "libteasel_provider.so",
                format!("{libraries}/ossl-modules/teasel.so"),
            ),
            (
                "libteasel_pkcs11.so",
                format!("{libraries}/pkcs11/teasel.so"),
            ),
            ("teasel", "usr/bin/teasel".to_owned()),
        ];
        step::routine("Building the front ends and the command", REMEDY, |step| {
            step.run(&mut cargo)?;
            programs.iter().try_for_each(|(file, place)| {
                self.stage(step, &built.join(file), place, |_| Ok(()))
            })
        })
    }

    /// Builds the TAs in `directory`, and signs them.
    pub fn add_tas(&self, signer: &Signer, directory: &Path) -> Result<()> {
        // TAs with other features are linked under the same names, and must not be staged here.
        let _lock = cache::lock(&directory.join("staging"))?;
        let mut features = Vec::new();
        features.extend(self.crashable.then_some(CRASH_COMMAND));
        features.extend(self.ta_arithmetic.then_some(ARITHMETIC));
        let built = link_tas(self.target, &signer.dev_kit, directory, &features)?;
        let remedy = "check the key and any signatures, as docs/deployment.md describes";
        step::routine("Signing the TAs", remedy, |step| {
            // All are tried, so that one run leaves every digest that needs a signature.
            let failures: Vec<_> = Ta::ALL
                .iter()
                .filter_map(|&ta| {
                    let place = format!("{TA_DIRECTORY}/{}.ta", ta.uuid());
                    let staged = self.stage(step, &built.join(ta.name()), &place, |elf| {
                        signer.sign(step, ta, elf)
                    });
                    staged.err().map(|error| format!("\n  {error:#}"))
                })
                .collect();
            ensure!(failures.is_empty(), "{}", failures.concat());
            Ok(())
        })
    }

    /// Strips `program`, lets `finish` rework it, and puts it at `place`, unless it is there.
    fn stage(
        &self,
        step: &Step,
        program: &Path,
        place: &str,
        finish: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<()> {
        let _lock = self.lock()?;
        let staged = self.root.join(place);
        // The staged file carries the time of the build that it came from.
        let built = program.metadata()?.modified()?;
        if staged.metadata().and_then(|file| file.modified()).ok() == Some(built) {
            return Ok(());
        }
        let scratch = tempfile::tempdir()?;
        let stripped = scratch.path().join("stripped");
        step.run(
            Command::new(self.target.tool("objcopy"))
                .arg("--strip-unneeded")
                .args([program, &stripped]),
        )?;
        finish(&stripped)?;
        files::install(&stripped, &staged)?;
        Ok(fs::File::open(&staged)?.set_modified(built)?)
    }
}

/// Builds the TAs in `directory`, whose staging lock the caller holds, and returns their folder.
pub fn link_tas(
    target: &Target,
    dev_kit: &Path,
    directory: &Path,
    features: &[&str],
) -> Result<PathBuf> {
    let mut cargo = cross::ta_cargo_with(target, dev_kit)?;
    cargo.env("CARGO_TARGET_DIR", directory);
    cargo.args(["build", "--release"]);
    for feature in features {
        cargo.args(["--features", feature]);
    }
    step::routine("Building the TAs", REMEDY, |step| step.run(&mut cargo))?;
    Ok(directory.join(target.rust).join("release"))
}
