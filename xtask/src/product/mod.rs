//! Teasel itself, built for a board and laid out as on its root.

pub mod contents;
pub mod signing;
mod supplicant;
pub mod sysroot;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use self::contents::{DEVELOPMENT_MARK, Directories, Item, Source};
use self::signing::Signer;
use crate::step::{self, Step};
use crate::{Options, Target, cache, checkout, cross, files, firmware};

/// Features of the TAs.
pub const CRASH_COMMAND: &str = "teasel-ta-optee/crash-command";
pub const ARITHMETIC: &str = "teasel-ta-optee/arithmetic";
const REMEDY: &str = "mend the errors above";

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
            let directory = Directories::default().ta_dir;
            let directory = Path::new(directory.trim_start_matches('/'));
            self.add(&peer, directory.join(peer.file_name().unwrap_or_default()))?;
        }
        Ok(())
    }

    pub fn add(&self, file: &Path, place: impl AsRef<Path>) -> Result<()> {
        let _lock = self.lock()?;
        files::install(file, &self.root.join(place))
    }

    /// All that belongs in the tree.
    pub fn contents(&self) -> Result<Vec<Item>> {
        Directories::default().contents(&format!("/usr/lib/{}", self.target.triplet))
    }

    /// Adds the files that need no build.
    pub fn add_data(&self) -> Result<()> {
        for item in self.contents()? {
            if let Source::Checkout(file) = item.source {
                self.add(&file, item.place)?;
            }
        }
        Ok(())
    }

    pub fn mark_as_development(&self) -> Result<()> {
        let (file, place) = DEVELOPMENT_MARK;
        self.add(&checkout(file), place)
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
        cargo.args(package_options()?);
        let built = directory.join(self.target.rust).join("release");
        step::routine("Building the front ends and the command", REMEDY, |step| {
            step.run(&mut cargo)?;
            for item in self.contents()? {
                if let Source::Cargo { file, .. } = item.source {
                    self.stage(step, &built.join(file), &item.place, |_| Ok(()))?;
                }
            }
            Ok(())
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
            let mut failures = Vec::new();
            for item in self.contents()? {
                if let Source::Ta(ta) = item.source {
                    let staged = self.stage(step, &built.join(ta.name()), &item.place, |elf| {
                        signer.sign(&|command| step.run(command), ta, elf)
                    });
                    failures.extend(staged.err().map(|error| format!("\n  {error:#}")));
                }
            }
            ensure!(failures.is_empty(), "{}", failures.concat());
            Ok(())
        })
    }

    /// Strips `program`, lets `finish` rework it, and puts it at `place`, unless it is there.
    fn stage(
        &self,
        step: &Step,
        program: &Path,
        place: &Path,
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

/// Cargo's options that choose the packages which go on a device.
pub fn package_options() -> Result<Vec<String>> {
    Ok(contents::package_options(
        &Directories::default().contents("/usr/lib")?,
    ))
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
