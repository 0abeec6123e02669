//! What `install` is to make. Everything that can be checked before a build is checked here.

use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;

use super::{Arguments, tools};
use crate::files;
use crate::product::contents::{Item, Part};
use crate::product::signing::{self, Signer};
use crate::product::sysroot::Sysroot;

const NO_SUPPLICANT: &str = "Teasel's tee-supplicant needs --optee-client DIR. The usual one lets \
    OP-TEE delete keys after a passing failure. If you build Teasel's apart, give --without supplicant";

pub struct Plan<'a> {
    pub items: Vec<Item>,
    pub sysroot: Sysroot,
    /// Each of these is there if a part needs it.
    pub dev_kit: Option<PathBuf>,
    pub signer: Option<Signer>,
    pub optee_client: Option<&'a Path>,
    pub warnings: Vec<&'static str>,
}

impl<'a> Plan<'a> {
    pub fn new(arguments: &'a Arguments, scratch: &Path) -> Result<Self> {
        let target = &arguments.target;
        ensure!(
            target.contains("-linux-") && !target.contains('/'),
            "--target: {target:?} is not one of Rust's Linux targets, such as armv7-unknown-linux-gnueabihf"
        );
        let sysroot = Sysroot::open(&arguments.sysroot, &tools::triplet(target))?;
        let mut parts = arguments.only.clone();
        if parts.is_empty() {
            parts.extend(Part::value_variants());
            parts.retain(|part| !arguments.without.contains(part));
        }
        let is_named = !arguments.only.is_empty();
        choose_front_ends(&mut parts, is_named, &sysroot)?;

        let mut warnings = Vec::new();
        let wants_supplicant = parts.contains(&Part::Supplicant);
        let optee_client = arguments
            .optee_client
            .as_deref()
            .filter(|_| wants_supplicant);
        if let Some(source) = optee_client {
            ensure!(
                source.join("tee-supplicant/src/tee_supplicant.c").exists(),
                "--optee-client: {} is not the unpacked source of optee-client",
                source.display()
            );
        } else if wants_supplicant {
            let is_needed = is_named || arguments.production || arguments.store.is_some();
            ensure!(!is_needed, NO_SUPPLICANT);
            warnings.push(NO_SUPPLICANT);
            parts.retain(|&part| part != Part::Supplicant);
        }

        let dev_kit = parts
            .contains(&Part::Tas)
            .then(|| dev_kit(arguments))
            .transpose()?;
        let signer = (dev_kit.as_ref())
            .filter(|_| arguments.unsigned_tas.is_none())
            .map(|kit| signer(arguments, kit, scratch))
            .transpose()?;
        let mut items = arguments.directories.contents(&sysroot.libdir)?;
        items.retain(|item| parts.contains(&item.part));
        ensure!(!items.is_empty(), "every part is left out");
        Ok(Self {
            items,
            sysroot,
            dev_kit,
            signer,
            optee_client,
            warnings,
        })
    }

    pub fn has(&self, part: Part) -> bool {
        self.items.iter().any(|item| item.part == part)
    }
}

/// A root has one generation of OpenSSL as a rule, so the other front end goes unless it `is_named`.
fn choose_front_ends(parts: &mut Vec<Part>, is_named: bool, sysroot: &Sysroot) -> Result<()> {
    let mut lacking = Vec::new();
    for (part, name, library, header) in [
        (
            Part::Engine,
            "engine",
            "libcrypto.so.1.1",
            "openssl/opensslv.h",
        ),
        (
            Part::Provider,
            "provider",
            "libcrypto.so.3",
            "openssl/core.h",
        ),
    ] {
        let fits = sysroot
            .with_library(library)
            .and(sysroot.with_header(header));
        if parts.contains(&part) && fits.is_none() {
            parts.retain(|&other| other != part);
            lacking.push(format!("the {name} needs {library} and {header}"));
        }
    }
    if lacking.is_empty() {
        return Ok(());
    }
    let lacking = format!("{}, which the sysroot lacks", lacking.join(", and "));
    let has_one = parts.contains(&Part::Engine) || parts.contains(&Part::Provider);
    ensure!(
        has_one && !is_named,
        "{lacking}; for a device without OpenSSL, give --without engine,provider"
    );
    eprintln!("Left out: {lacking}");
    Ok(())
}

fn dev_kit(arguments: &Arguments) -> Result<PathBuf> {
    let target = &arguments.target;
    let kind = match tools::triplet(target).split('-').next() {
        Some("arm") => "ta_arm32",
        Some("aarch64") => "ta_arm64",
        _ => bail!("the TAs are built only for Arm; for {target}, give --without tas"),
    };
    let kit = arguments.dev_kit.as_ref();
    let kit = kit.context("the TAs need --dev-kit DIR; or give --without tas")?;
    signing::check_kit(kit)?;
    let settings = files::read(&kit.join("mk/conf.mk"))?;
    ensure!(
        String::from_utf8_lossy(&settings).contains(&format!("sm := {kind}")),
        "--dev-kit: {} is for another processor; {target} needs export-{kind}",
        kit.display()
    );
    Ok(path::absolute(kit)?)
}

fn signer(arguments: &Arguments, dev_kit: &PathBuf, scratch: &Path) -> Result<Signer> {
    let key = arguments.ta_key.as_ref();
    let key =
        key.context("the TAs need --ta-key FILE, or --unsigned-tas DIR to sign them later")?;
    signing::check_key(key, arguments.signatures.is_some(), scratch)?;
    if arguments.production {
        signing::refuse_published(key, [dev_kit])?;
    }
    Ok(Signer {
        dev_kit: dev_kit.clone(),
        key: key.clone(),
        signatures: arguments.signatures.clone(),
        python: tools::python()?,
    })
}
