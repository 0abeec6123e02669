//! `cargo xtask image`: what goes onto a device.

mod acceptance;
mod card;
mod keys;
mod manifest;
mod packages;
mod sysroot;
pub mod systemd;

use std::fs;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail, ensure};

use self::card::Card;
pub use self::card::with_signing_tools;
pub use self::keys::generate as generate_keys;
use self::manifest::Manifest;
use crate::firmware::{self, Core, Production};
use crate::product::Overlay;
use crate::product::signing::{self, Signer};
use crate::{Firmware, Machine, Options, checkout, cross, files, host, kernel, rootfs};

const SABRE: &str = "imx-mx7dsabresd";
const NO_CARD: [&str; 2] = ["no_card", "dev_kit"];

#[derive(clap::Args, Debug)]
pub struct Arguments {
    /// Where to write [default: target/image].
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Which board, or with --dev-kit just which architecture.
    #[arg(long = "board", value_name = "BOARD", value_enum, default_value_t)]
    machine: Machine,
    /// Which OP-TEE to build.
    #[arg(long, value_enum, default_value_t)]
    firmware: Firmware,
    /// Build for devices that will hold real keys.
    #[arg(long, requires = "ta_key")]
    production: bool,
    #[command(flatten)]
    choices: Production,
    /// Sign the TAs with this RSA key. With --signatures, the public half is enough.
    #[arg(long, value_name = "FILE")]
    ta_key: Option<PathBuf>,
    /// Sign the card's U-Boot and FIT with the keys that `cargo xtask keys DIR` made.
    #[arg(long, value_name = "DIR", conflicts_with_all = NO_CARD)]
    boot_keys: Option<PathBuf>,
    /// Let --boot-keys sign a development card, with which anybody can take over a closed device.
    #[arg(long, requires = "boot_keys", conflicts_with = "production")]
    sign_development: bool,
    /// Lay this tree over the card's root, which is read-only on the device.
    #[arg(long, value_name = "DIR", conflicts_with_all = NO_CARD)]
    root_files: Vec<PathBuf>,
    /// Write no SD card, as for a board that has its own boot loader and kernel.
    #[arg(long)]
    no_card: bool,
    /// Sign elsewhere: write what needs a signature to DIR, and take each NAME.sig from there.
    #[arg(long, value_name = "DIR", requires = "ta_key")]
    signatures: Option<PathBuf>,
    /// Build no firmware, and build the TAs with the kit of the firmware that you have.
    #[arg(long, value_name = "DIR", conflicts_with_all = ["optee_src", "platform", "optee_options"])]
    dev_kit: Option<PathBuf>,
    /// Link the tuned public-key code into the TAs, for firmware whose own is slow.
    #[arg(long)]
    ta_arithmetic: bool,
    /// Build this OP-TEE OS tree.
    #[arg(long, value_name = "DIR")]
    optee_src: Option<PathBuf>,
    /// OP-TEE's 32-bit PLATFORM, for a board other than the SABRE.
    #[arg(long, requires = "optee_src", default_value = SABRE)]
    platform: String,
    /// One more variable for OP-TEE's make.
    #[arg(long = "optee-option", value_name = "NAME=VALUE")]
    optee_options: Vec<String>,
    /// Link against the C library in this root.
    #[arg(long, value_name = "DIR")]
    sysroot: Option<PathBuf>,
    /// Build the programs in a container, with `cross`.
    #[arg(long, conflicts_with = "sysroot")]
    cross: bool,
}

/// Builds everything in a scratch directory, and only then replaces any earlier image.
pub fn image(arguments: &Arguments) -> Result<()> {
    arguments.check()?;
    let scratch = tempfile::tempdir()?;
    let draft = scratch.path().join("image");
    let public_key = keys::check(arguments, scratch.path())?;
    let mut manifest = Manifest::new(arguments);

    let core = arguments.core(public_key)?;
    let built = core.as_ref().map(Core::build).transpose()?;
    built.as_deref().map(firmware::refuse_shim).transpose()?;
    let mut warnings = Vec::new();
    if arguments.production
        && built.is_some()
        && let Some(warning) = firmware::untested(arguments.optee_src.as_deref())?
    {
        manifest.set("untested", warning.clone().into());
        warnings.push(warning);
    }
    let mut overlay = Overlay::new(arguments.machine.target(), scratch.path().join("overlay"));
    overlay.ta_arithmetic = arguments.ta_arithmetic;
    // A TA built with another kit must never be taken for the emulated board's.
    let own_kit = arguments.dev_kit.is_some() || arguments.optee_src.is_some();
    let directory = checkout(if own_kit {
        "tas/target/own-kit"
    } else {
        "tas/target"
    });
    overlay.add_tas(&arguments.signer(built.as_deref())?, &directory)?;
    arguments.add_programs(&overlay)?;
    let flags = sysroot::c_flags(overlay.target, arguments.sysroot.as_deref())?;
    let version = overlay.add_supplicant(&flags)?;
    manifest.add_source("tee-supplicant", &version, "BSD-2-Clause AND Apache-2.0");
    overlay.add_data()?;
    if arguments.is_development() {
        overlay.mark_as_development()?;
    }
    let packages = packages::write(&overlay, &draft)?;
    files::install_tree(&overlay.root, &draft.join("overlay"))?;

    if let Some(built) = &built {
        for image in firmware::IMAGES {
            files::install(&built.join(image), &draft.join(image))?;
        }
        manifest.add_optee(arguments.optee_src.as_deref(), built)?;
        if arguments.has_card() {
            arguments
                .card(built, &packages)
                .write(&draft, &mut manifest)?;
        }
    }
    acceptance::write(overlay.target, &draft)?;
    if arguments.is_emulated() {
        add_emulated(arguments.machine, &draft, &mut manifest)?;
    }

    let out = arguments.out.clone().unwrap_or(checkout("target/image"));
    manifest.publish(&draft, &out)?;
    if arguments.boot_keys.is_some() {
        eprintln!("{}", fs::read_to_string(out.join("fuses.txt"))?);
    } else if arguments.production && arguments.has_card() {
        warnings.push("without --boot-keys, no closed device starts this card".into());
    }
    for warning in warnings {
        eprintln!("WARNING: {warning}");
    }
    if arguments.is_development() {
        eprint!(
            "{}",
            String::from_utf8(files::read(&checkout("packaging/development-image"))?)?
        );
    }
    eprintln!("Written to {}. Next: docs/deployment.md", out.display());
    Ok(())
}

/// For tests: writes to `out` an unsigned card whose firmware is the production one on the shim.
pub fn card_for_the_emulator(root_files: &Path, out: &Path) -> Result<()> {
    let choices = Production {
        no_rpmb: true,
        ..Production::default()
    };
    let overlay = Overlay::for_board(&Options::default());
    overlay.update()?;
    let card = Card {
        core: &Core::production(&choices)?.with_shim()?.build()?,
        packages: &[],
        root_files: vec![overlay.root, root_files.to_owned()],
        keys: None,
        signatures: None,
    };
    card.write(out, &mut Manifest::default())
}

/// The rest of what `run` boots.
fn add_emulated(machine: Machine, draft: &Path, manifest: &mut Manifest) -> Result<()> {
    files::install(
        &rootfs::image(machine.target())?,
        &draft.join("root.squashfs"),
    )?;
    match machine {
        Machine::Imx7 => {
            let linux = kernel::build()?;
            let version = fs::read_to_string(linux.join("version"))?;
            manifest.add_source("The emulated board's Linux", &version, "GPL-2.0-only");
            files::install(&linux.join("zImage"), &draft.join("zImage"))?;
            files::install(
                &kernel::device_tree()?.join("board.dtb"),
                &draft.join("imx7d-emulated.dtb"),
            )
        }
        Machine::QemuArm64 => {
            manifest.add_source(
                "Debian's firmware",
                &firmware::debian::versions()?,
                "BSD-2-Clause AND BSD-3-Clause AND GPL-2.0-only",
            );
            manifest.add_root(&rootfs::tree(machine.target())?.join("root"))?;
            files::install_tree(&firmware::debian::boot_files()?, draft)
        }
    }
}

impl Arguments {
    fn check(&self) -> Result<()> {
        ensure!(
            self.boot_keys.is_none() || self.production || self.sign_development,
            "--boot-keys needs --production: every device that is closed with those keys would boot \
             this unprotected card; for keys that close no real device, add --sign-development"
        );
        if let Some(kit) = &self.dev_kit {
            signing::check_kit(kit)?;
        } else if self.machine == Machine::QemuArm64 {
            let changes_firmware =
                self.ta_key.is_some() || self.optee_src.is_some() || !self.optee_options.is_empty();
            ensure!(
                !changes_firmware,
                "64-bit firmware is not built here; build yours, and name its TA kit with --dev-kit"
            );
        } else if self.production {
            ensure!(
                self.platform.starts_with("imx-"),
                "--production builds only i.MX firmware; build yours, and name its TA kit with --dev-kit"
            );
        }
        ensure!(
            self.has_card() || self.boot_keys.is_none() && self.root_files.is_empty(),
            "--boot-keys and --root-files are for the SD card, which only the SABRE board gets"
        );
        if let Some(keys) = &self.boot_keys {
            card::check_keys(keys, self.signatures.is_some())?;
        }
        for tree in &self.root_files {
            let name = tree.display();
            ensure!(tree.is_dir(), "--root-files: {name} is not a directory");
        }
        for option in &self.optee_options {
            let is_name = |name: &str| {
                name.bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            };
            let Some((name, _)) = option.split_once('=').filter(|(name, _)| is_name(name)) else {
                bail!("--optee-option: {option:?} is not NAME=VALUE");
            };
            ensure!(
                !(self.production && Production::decides(name)?),
                "--optee-option: --production decides {name}"
            );
        }
        Ok(())
    }

    /// Whether real keys must stay away from this image.
    fn is_development(&self) -> bool {
        let gives_rpmb_key_away =
            (self.optee_options.iter()).any(|option| option == "CFG_RPMB_WRITE_KEY=y");
        !self.production || self.choices.allow_open_device || gives_rpmb_key_away
    }

    fn has_card(&self) -> bool {
        let is_sabre = self.machine == Machine::Imx7 && self.platform == SABRE;
        is_sabre && self.dev_kit.is_none() && !self.no_card
    }

    fn card<'a>(&'a self, core: &'a Path, packages: &'a [PathBuf]) -> Card<'a> {
        let console = self
            .is_development()
            .then(|| checkout("firmware/device/console"));
        Card {
            core,
            packages,
            root_files: console.into_iter().chain(self.root_files.clone()).collect(),
            keys: self.boot_keys.as_deref(),
            signatures: self.signatures.as_deref(),
        }
    }

    /// Whether this is what `run` boots.
    fn is_emulated(&self) -> bool {
        !self.production && self.dev_kit.is_none() && self.platform == SABRE
    }

    /// The firmware to build, if any.
    fn core(&self, ta_key: Option<PathBuf>) -> Result<Option<Core>> {
        if self.dev_kit.is_some() || self.machine == Machine::QemuArm64 {
            return Ok(None);
        }
        let mut core = if self.production {
            Core::production(&self.choices)?
        } else {
            Core::emulated(self.firmware, true)?
        };
        if self.production && self.firmware == Firmware::Stock {
            core.options.push("CFG_TEASEL_ACCEL=n".into());
        }
        if self.platform != SABRE {
            core.options.push(format!("PLATFORM={}", self.platform));
        }
        let is_changed =
            ta_key.is_some() || self.optee_src.is_some() || !self.optee_options.is_empty();
        if is_changed && !self.production {
            core.name = "custom".into();
        }
        core.source = self.optee_src.clone();
        core.ta_key = ta_key;
        core.options.extend_from_slice(&self.optee_options);
        Ok(Some(core))
    }

    fn signer(&self, core: Option<&Path>) -> Result<Signer> {
        let dev_kit = match (&self.dev_kit, core.filter(|_| self.optee_src.is_some())) {
            (Some(kit), _) => path::absolute(kit)?,
            (None, Some(core)) => core.join("dev-kit"),
            (None, None) => firmware::dev_kit(self.machine.target())?,
        };
        match self.ta_key.clone() {
            Some(key) => Ok(Signer {
                dev_kit,
                key,
                signatures: self.signatures.clone(),
                python: host::PYTHON.into(),
            }),
            None => Signer::development(dev_kit),
        }
    }

    fn add_programs(&self, overlay: &Overlay) -> Result<()> {
        let mut cargo = cross::linux_cargo(overlay.target)?;
        let mut directory = checkout("target");
        if let Some(root) = &self.sysroot {
            directory.push("sysroot");
            sysroot::link_against(&mut cargo, overlay.target, root)?;
        } else if self.cross {
            directory.push("cross");
            let found = Command::new("cross").arg("--version").output().is_ok();
            ensure!(
                found,
                "--cross needs a container engine, and `cargo install cross`"
            );
            let mut in_container = Command::new("cross");
            in_container.current_dir(checkout(""));
            in_container.envs(
                cargo
                    .get_envs()
                    .filter_map(|(name, value)| Some((name, value?))),
            );
            cargo = in_container;
        }
        overlay.add_programs(cargo, &directory)
    }
}
