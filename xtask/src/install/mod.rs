//! `cargo xtask install`: all that goes on a device, for any build system.
//!
//! Unlike the other tasks, this one downloads nothing, installs nothing on the workstation, and has
//! no cache. It writes only to the directories that it is given.

mod builds;
mod plan;
mod tools;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};

use self::plan::Plan;
use self::tools::Tools;
pub use crate::product::contents::Part;
use crate::product::contents::{self, DEVELOPMENT_MARK, Directories, Item, Source};
use crate::{cache, checkout, files};

#[derive(clap::Args, Debug)]
pub struct Arguments {
    /// Rust's target, such as armv7-unknown-linux-gnueabihf.
    #[arg(long, value_name = "TRIPLE")]
    target: String,
    /// The device's root, with the development files of its C library and OpenSSL.
    #[arg(long, value_name = "DIR")]
    sysroot: PathBuf,
    /// Where to lay the files out.
    #[arg(long, value_name = "DIR")]
    destdir: PathBuf,
    /// The TA kit of the device's OP-TEE.
    #[arg(long, value_name = "DIR")]
    dev_kit: Option<PathBuf>,
    /// Sign the TAs with this RSA key. With --signatures, the public half is enough.
    #[arg(long, value_name = "FILE")]
    ta_key: Option<PathBuf>,
    /// Sign elsewhere: write each TA's digest to DIR, and take each NAME.sig from there.
    #[arg(long, value_name = "DIR", requires = "ta_key")]
    signatures: Option<PathBuf>,
    /// Sign later: install no TA, and write each to DIR as UUID.stripped.elf.
    #[arg(long, value_name = "DIR", conflicts_with = "ta_key")]
    unsigned_tas: Option<PathBuf>,
    /// The source of optee-client 4.5.0, which Teasel's tee-supplicant is built from.
    #[arg(long, value_name = "DIR")]
    optee_client: Option<PathBuf>,
    /// Build this place of the store into tee-supplicant, which then looks nowhere else.
    #[arg(long, value_name = "DIR", value_parser = contents::absolute)]
    store: Option<String>,
    /// Build for devices that will hold real keys.
    #[arg(long)]
    production: bool,
    /// Link the tuned public-key code into the TAs, for firmware whose own is slow.
    #[arg(long)]
    ta_arithmetic: bool,
    /// Leave out these parts, which commas separate.
    #[arg(long, value_name = "PARTS", value_enum, value_delimiter = ',')]
    without: Vec<Part>,
    /// Install just these parts.
    #[arg(long, value_name = "PARTS", value_enum, value_delimiter = ',')]
    #[arg(conflicts_with = "without", hide_possible_values = true)]
    only: Vec<Part>,
    /// Where to compile [default: target/install].
    #[arg(long, value_name = "DIR")]
    build_dir: Option<PathBuf>,
    #[command(flatten)]
    directories: Directories,
}

/// Builds everything, and only then writes to the destination.
pub fn install(arguments: &Arguments) -> Result<()> {
    let build = (arguments.build_dir.clone()).unwrap_or(checkout("target/install"));
    let build = path::absolute(build)?;
    let _lock = cache::lock(&build.join("install"))?;
    let scratch = build.join("draft");
    files::remove_dir(&scratch)?;
    files::create_dir(&scratch)?;

    let plan = Plan::new(arguments, &scratch)?;
    let tools = Tools::prepare(&arguments.target, &plan.sysroot, &build)?;
    let is_compiled =
        |item: &Item| !matches!(item.source, Source::Checkout(_) | Source::Printed(_));
    if plan.items.iter().any(is_compiled) {
        tools.try_compiler()?;
    }
    let mut ready = make(arguments, &plan, &tools, &scratch)?;

    let (mark, marked) = (
        DEVELOPMENT_MARK.0,
        arguments.destdir.join(DEVELOPMENT_MARK.1),
    );
    // The mark goes with the TAs, so that the parts can be packaged apart.
    let is_development = plan.has(Part::Tas) && !arguments.production;
    ready.extend(is_development.then(|| (checkout(mark), marked.clone())));
    for (file, destination) in &ready {
        create_parents(destination)?;
        files::install(file, destination)?;
        println!("{}", destination.display());
    }
    if plan.has(Part::Tas) && arguments.production && marked.exists() {
        fs::remove_file(&marked).with_context(|| format!("cannot remove {}", marked.display()))?;
    }
    for warning in &plan.warnings {
        eprintln!("WARNING: {warning}");
    }
    if is_development {
        eprintln!("WARNING: without --production, this is marked as a development build");
    }
    Ok(())
}

/// Makes every file of the plan, and returns each with its destination.
fn make(
    arguments: &Arguments,
    plan: &Plan,
    tools: &Tools,
    scratch: &Path,
) -> Result<Vec<(PathBuf, PathBuf)>> {
    // The quick ones come first, so that a mistake in their inputs shows soon.
    let supplicant = (plan.optee_client)
        .map(|source| builds::supplicant(tools, arguments, source, scratch))
        .transpose()?;
    let tas = (plan.dev_kit.as_deref())
        .map(|kit| builds::tas(tools, arguments, kit))
        .transpose()?;
    let packages = contents::package_options(&plan.items);
    let programs = (!packages.is_empty())
        .then(|| builds::programs(tools, &arguments.target, &plan.sysroot, &packages))
        .transpose()?;
    if plan.has(Part::Manual) {
        builds::host_command(tools)?;
    }

    let (mut ready, mut unsigned) = (Vec::new(), String::new());
    for (number, item) in plan.items.iter().enumerate() {
        let built = |directory: &Option<PathBuf>, name: &str| {
            anyhow::Ok(directory.as_ref().context("it was not built")?.join(name))
        };
        let mut file = scratch.join(number.to_string());
        let mut destination = arguments.destdir.join(&item.place);
        match &item.source {
            Source::Checkout(unit) if item.part == Part::Systemd => {
                let text = String::from_utf8(files::read(unit)?)?;
                fs::write(&file, relocated(&text, &arguments.directories))?;
            }
            Source::Checkout(source) => file = source.clone(),
            Source::Supplicant(name) => file = built(&supplicant, name)?,
            Source::Cargo { file: name, .. } => tools.strip(&built(&programs, name)?, &file)?,
            Source::Printed(words) => builds::printed(tools, words, &file)?,
            Source::Ta(ta) => {
                tools.strip(&built(&tas, ta.name())?, &file)?;
                if let Some(directory) = &arguments.unsigned_tas {
                    destination = directory.join(format!("{}.stripped.elf", ta.uuid()));
                }
                // All are tried, so that one run leaves every digest that needs a signature.
                if let Some(signer) = &plan.signer
                    && let Err(error) = signer.sign(&tools::run, *ta, &file)
                {
                    unsigned += &format!("\n  {error:#}");
                }
            }
        }
        ready.push((file, destination));
    }
    ensure!(
        unsigned.is_empty(),
        "nothing is installed until every TA is signed:{unsigned}"
    );
    Ok(ready)
}

/// A unit's text, with the programs where they are installed.
fn relocated(unit: &str, chosen: &Directories) -> String {
    let usual = Directories::default();
    let moves = [
        (&usual.bindir, &chosen.bindir, "teasel"),
        (&usual.sbindir, &chosen.sbindir, "tee-supplicant"),
    ];
    moves
        .iter()
        .fold(unit.to_owned(), |text, (from, to, name)| {
            text.replace(&format!("{from}/{name}"), &format!("{to}/{name}"))
        })
}

/// Every user of the device must be able to enter them, whatever the builder's umask.
fn create_parents(file: &Path) -> Result<()> {
    let is_missing = |it: &&Path| !it.as_os_str().is_empty() && !it.exists();
    let missing: Vec<_> = file.ancestors().skip(1).take_while(is_missing).collect();
    for directory in missing.into_iter().rev() {
        files::create_dir(directory)?;
        fs::set_permissions(directory, Permissions::from_mode(0o755))?;
    }
    Ok(())
}
