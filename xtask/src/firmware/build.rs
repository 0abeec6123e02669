//! Building an OP-TEE core from source, with changes.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

use anyhow::Result;

use super::{Firmware, Tuning, source, tuned};
use crate::cache::{self, Key};
use crate::step::{self, Step};
use crate::{Target, checkout, files, host};

pub const REMEDY: &str = "check any change to firmware/. If OP-TEE itself has changed, \
                          set TEASEL_OPTEE_SOURCE to a tree of version 4.10";
/// The bare core, and the core with OP-TEE's header.
pub const IMAGES: [&str; 2] = ["tee-raw.bin", "tee.bin"];

/// The fixes without which OP-TEE discards stored objects after a failure that may pass.
pub const KEEP_STORE: [&str; 3] = [
    "keep-index.patch",
    "keep-new-object.patch",
    "keep-unread-object.patch",
];

/// A core to build.
#[derive(Default)]
pub struct Core {
    /// Cores of one name share a build tree. `stock` is the unchanged one.
    pub name: String,
    pub firmware: Firmware,
    /// A tree to build instead of the usual one. Its TA kit is built too.
    pub source: Option<PathBuf>,
    /// Variables for `make`. The last setting of each wins.
    pub options: Vec<String>,
    /// Patches in firmware/optee, which the tree must take unless it has them already.
    pub fixes: Vec<&'static str>,
    /// The public key that TAs are checked with.
    pub ta_key: Option<PathBuf>,
    /// See [`Core::with_shim`].
    pub(super) shim: bool,
}

impl Core {
    /// A cache entry with the images, the `options` that they were built with, and any `dev-kit`.
    pub fn build(&self) -> Result<PathBuf> {
        if self.name == "stock" {
            return super::stock();
        }
        let (tree, mut changes) = self.prepare()?;
        self.build_in(&tree, &changes).or_else(|error| {
            if self.firmware != Firmware::Tuned
                || source::untested(self.source.as_deref())?.is_none()
            {
                return Err(error);
            }
            eprintln!(
                "{error:#}\nWARNING: this version of OP-TEE is untested; \
                 trying it with its own, slower cryptography"
            );
            changes.options.push("CFG_TEASEL_ACCEL=n".into());
            self.build_in(&tree, &changes)
        })
    }

    /// Every variable of the build, as OP-TEE's makefiles settle it. Nothing is compiled.
    pub fn configuration(&self) -> Result<BTreeMap<String, String>> {
        let (tree, changes) = self.prepare()?;
        let (_lock, out) = (cache::lock(&tree)?, tempfile::tempdir()?);
        let file = out.path().join("conf.mk");
        step::routine("Configuring OP-TEE", REMEDY, |step| {
            changes.add_files(&tree)?;
            step.run(make_in(&tree, &changes.options, out.path())?.arg(&file))
        })?;
        let text = fs::read_to_string(file)?;
        let settings = text.lines().filter_map(|line| line.split_once('='));
        Ok(settings
            .map(|(name, value)| (name.into(), value.into()))
            .collect())
    }

    /// The patched tree to build in, and what else to change.
    fn prepare(&self) -> Result<(PathBuf, Tuning)> {
        let source = source::tree(self.source.as_deref())?;
        let mut changes = Tuning::default();
        let mut fixes = self.fixes.clone();
        if self.firmware == Firmware::Tuned {
            fixes.extend(KEEP_STORE);
            fixes.extend(["gcm-counter.patch", "long-gcm.patch"]);
            changes = tuned::tuning()?;
            changes.options.extend(options("resources.conf")?);
        }
        if self.shim {
            (changes.files).extend(tuned::directory("firmware/shim", "teasel-shim")?);
        }
        fixes.sort_unstable();
        fixes.dedup();
        for fix in fixes {
            let patch = checkout("firmware/optee").join(fix);
            match source::needs(&source, &patch) {
                Ok(needed) => changes.patches.extend(needed.then_some(patch)),
                Err(error) if self.may_lack_fixes()? => eprintln!("WARNING: {error:#}"),
                Err(error) => return Err(error),
            }
        }
        changes.options.extend_from_slice(&self.options);
        if let Some(key) = &self.ta_key {
            changes.files.push((key.clone(), "keys/teasel.pub".into()));
            changes.options.push("TA_PUBLIC_KEY=keys/teasel.pub".into());
        }
        let tree = source::patched(&source, &self.name, &changes.patches)?;
        Ok((tree, changes))
    }

    /// The emulated board must still boot when Debian moves to a version that nobody has tried.
    fn may_lack_fixes(&self) -> Result<bool> {
        let is_emulated = self.shim || self.name.starts_with("tuned");
        Ok(is_emulated && source::untested(self.source.as_deref())?.is_some())
    }

    /// The tree is kept, so that a change to an added file only relinks.
    fn build_in(&self, tree: &Path, changes: &Tuning) -> Result<PathBuf> {
        let name = &self.name;
        let mut key = Key::new(format!("optee-{name}"))
            .entry(tree)
            .text(changes.options.join(" "));
        for (file, place) in &changes.files {
            key = key.text(place).content(file)?;
        }
        key.get_or_build(|out| {
            let _lock = cache::lock(tree)?;
            step::perform(&format!("Building {name} OP-TEE"), REMEDY, |step| {
                changes.add_files(tree)?;
                make(
                    step,
                    tree,
                    &changes.options,
                    self.source.as_ref().map(|_| "ta_dev_kit"),
                    out,
                )
            })
        })
    }
}

impl Tuning {
    fn add_files(&self, tree: &Path) -> Result<()> {
        (self.files.iter()).try_for_each(|(file, place)| files::install(file, &tree.join(place)))
    }
}

/// Builds the core, and perhaps a `goal` that includes the TA kit, and copies them to `out`.
pub fn make(
    step: &Step,
    tree: &Path,
    options: &[String],
    goal: Option<&str>,
    out: &Path,
) -> Result<()> {
    step.run(
        make_in(tree, options, Path::new("out"))?
            .args(IMAGES.map(|image| format!("out/core/{image}")))
            .args(goal),
    )?;
    // Tests and profiles need the symbols.
    for image in IMAGES.into_iter().chain(["tee.elf"]) {
        files::install(&tree.join("out/core").join(image), &out.join(image))?;
    }
    if goal.is_some() {
        files::install_tree(&tree.join("out/export-ta_arm32"), &out.join("dev-kit"))?;
    }
    Ok(fs::write(out.join("options"), options.join("\n"))?)
}

fn make_in(tree: &Path, options: &[String], out: &Path) -> Result<Command> {
    let mut make = Command::new("make");
    make.current_dir(tree)
        // Some of OP-TEE's scripts take the first python3 that they find.
        .env("PATH", "/usr/bin:/bin")
        .arg(format!("-j{}", thread::available_parallelism()?))
        .arg(format!("CROSS_COMPILE={}", Target::ARMHF.tool("")))
        .arg(format!("PYTHON3={}", host::PYTHON))
        .args(options)
        .arg(format!("O={}", out.display()));
    Ok(make)
}

/// The variables in a file of firmware/optee.
pub fn options(file: &str) -> Result<Vec<String>> {
    let text = String::from_utf8(files::read(&checkout("firmware/optee").join(file))?)?;
    let settings = text
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    Ok(settings.map(str::to_owned).collect())
}
