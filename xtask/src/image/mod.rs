//! `cargo xtask image`: what goes onto a device.

mod keys;
mod manifest;
mod packages;
mod sd_card;
mod sysroot;

use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail, ensure};

use self::manifest::Manifest;
use crate::firmware::{self, Core};
use crate::product::Overlay;
use crate::product::signing::Signer;
use crate::{Firmware, Machine, checkout, cross, files, kernel, rootfs};

const SABRE: &str = "imx-mx7dsabresd";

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
    /// Do without an eMMC's RPMB, and accept that root can roll the storage back.
    #[arg(long, requires = "production", conflicts_with = "dev_kit")]
    no_rpmb: bool,
    /// Sign the TAs with this RSA key. With --signatures, the public half is enough.
    #[arg(long, value_name = "FILE")]
    ta_key: Option<PathBuf>,
    /// Sign elsewhere: write each TA's NAME.digest to DIR, and take its NAME.sig from there.
    #[arg(long, value_name = "DIR", requires = "ta_key")]
    signatures: Option<PathBuf>,
    /// Build no firmware, and build the TAs with the kit of the firmware that you have.
    #[arg(long, value_name = "DIR", conflicts_with_all = ["optee_src", "platform", "optee_options"])]
    dev_kit: Option<PathBuf>,
    /// Build this OP-TEE OS tree.
    #[arg(long, value_name = "DIR")]
    optee_src: Option<PathBuf>,
    /// OP-TEE's 32-bit PLATFORM, such as imx-mx7dclsom.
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
    let overlay = Overlay::new(arguments.machine.target(), scratch.path().join("overlay"));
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
    if !arguments.production {
        overlay.mark_as_development()?;
    }
    let packages = packages::write(&overlay, &draft)?;
    files::install_tree(&overlay.root, &draft.join("overlay"))?;

    if let Some(built) = &built {
        for image in firmware::IMAGES {
            files::install(&built.join(image), &draft.join(image))?;
        }
        manifest.add_optee(arguments.optee_src.as_deref(), built)?;
        if arguments.platform == SABRE {
            sd_card::write(
                built,
                &packages,
                arguments.production,
                &draft,
                &mut manifest,
            )?;
        }
    }
    if arguments.is_emulated() {
        add_emulated(arguments.machine, &draft, &mut manifest)?;
    }

    let out = arguments.out.clone().unwrap_or(checkout("target/image"));
    manifest.publish(&draft, &out)?;
    if !arguments.production {
        eprint!(
            "{}",
            String::from_utf8(files::read(&checkout("packaging/development-image"))?)?
        );
    }
    eprintln!("Written to {}. Next: docs/deployment.md", out.display());
    Ok(())
}

/// The rest of what `run` boots.
fn add_emulated(machine: Machine, draft: &Path, manifest: &mut Manifest) -> Result<()> {
    files::install(
        &rootfs::image(machine.target())?,
        &draft.join("root.squashfs"),
    )?;
    match machine {
        Machine::Imx7 => files::install(
            &kernel::device_tree()?.join("board.dtb"),
            &draft.join("imx7d-emulated.dtb"),
        ),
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
        if let Some(kit) = &self.dev_kit {
            let is_kit = kit.join("lib/libutee.a").exists();
            ensure!(
                is_kit,
                "--dev-kit: {} has no lib/libutee.a; name OP-TEE's export-ta_arm32 or export-ta_arm64",
                kit.display()
            );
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
        let mut fixed = firmware::options("production.conf")?;
        fixed.extend(["TA_PUBLIC_KEY=", "TA_SIGN_KEY=", "CFG_RPMB_FS="].map(String::from));
        for option in &self.optee_options {
            let is_name = |name: &str| {
                name.bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            };
            let Some((name, _)) = option.split_once('=').filter(|(name, _)| is_name(name)) else {
                bail!("--optee-option: {option:?} is not NAME=VALUE");
            };
            let is_fixed = fixed
                .iter()
                .any(|setting| setting.starts_with(&format!("{name}=")));
            ensure!(
                !(self.production && is_fixed),
                "--optee-option: --production decides {name}"
            );
        }
        Ok(())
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
        let mut core = Core::emulated(self.firmware, true)?;
        if self.platform != SABRE {
            core.options
                .retain(|option| !option.starts_with("CFG_IMX_CSU="));
            core.options.push(format!("PLATFORM={}", self.platform));
        }
        if ta_key.is_some() || self.optee_src.is_some() || !self.optee_options.is_empty() {
            core.name = if self.production {
                "production"
            } else {
                "custom"
            }
            .into();
        }
        core.source = self.optee_src.clone();
        core.ta_key = ta_key;
        core.options.extend_from_slice(&self.optee_options);
        if self.production {
            core.options.extend(firmware::options("production.conf")?);
            core.fixes.extend(firmware::KEEP_STORE);
            if self.no_rpmb {
                core.fixes.push("no-rpmb.patch");
            } else {
                core.options.push("CFG_RPMB_FS=y".into());
            }
        }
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
