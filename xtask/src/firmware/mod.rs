//! OP-TEE OS: its source, the firmwares, and the kit that TAs are built with.

mod build;
pub mod debian;
mod production;
mod source;
pub mod tuned;

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;

pub use self::build::{Core, IMAGES, options};
pub use self::production::{Crypto, Production, SHIM_PROPERTY, refuse_shim};
pub use self::source::{untested, version};
use crate::cache::Key;
use crate::{Target, files, step};

const PKCS11_TA: &str = "fd02c9da-306c-48c7-a49c-bbd827ae86ee.ta";

/// Which OP-TEE the board runs. The TAs are the same on all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Firmware {
    /// With Teasel's faster cryptography, and room for more clients.
    #[default]
    Tuned,
    /// With OP-TEE's own cryptography, optimisation and resources.
    Stock,
    /// What `image --production` builds, with a shim for the hardware that the emulator lacks.
    Production,
}

impl fmt::Display for Firmware {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Tuned => "tuned",
            Self::Stock => "stock",
            Self::Production => "production",
        })
    }
}

/// Changes to OP-TEE's tree and build.
#[derive(Default)]
pub struct Tuning {
    /// Applied with `patch -p1`.
    patches: Vec<PathBuf>,
    /// Files to add, each with its place in the tree.
    files: Vec<(PathBuf, String)>,
    /// Variables for `make`.
    options: Vec<String>,
}

impl Core {
    /// A core for the emulated i.MX7.
    pub fn emulated(firmware: Firmware, dynamic_shm: bool) -> Result<Self> {
        anyhow::ensure!(
            firmware != Firmware::Production,
            "--firmware production is the emulator's; for a device, use --production"
        );
        let mut core = Self {
            name: firmware.to_string(),
            firmware,
            options: options("emulated.conf")?,
            ..Self::default()
        };
        if !dynamic_shm {
            core.name += "-static-shm";
            core.options.push("CFG_CORE_DYN_SHM=n".into());
        }
        Ok(core)
    }
}

/// The headers, libraries, signing script and development key for the TAs of an emulated board.
pub fn dev_kit(target: &Target) -> Result<PathBuf> {
    if *target == Target::ARMHF {
        Ok(stock()?.join("dev-kit"))
    } else {
        debian::dev_kit()
    }
}

/// The untouched OP-TEE OS tree that the emulated i.MX7's firmware is built from.
pub fn optee_source() -> Result<PathBuf> {
    Ok(source::tree(None)?.join("tree"))
}

/// OP-TEE's own PKCS#11 TA for the i.MX7, which the benchmarks compare with.
pub fn pkcs11_ta() -> Result<PathBuf> {
    Ok(stock()?.join(PKCS11_TA))
}

/// OP-TEE with no change but the emulated board's options, and all that its build makes.
fn stock() -> Result<PathBuf> {
    let (source, options) = (source::tree(None)?, options("emulated.conf")?);
    let key = Key::new("optee-stock")
        .entry(&source)
        .text(options.join(" "));
    key.get_or_build(|out| {
        step::perform(
            "Building stock OP-TEE and its TA kit",
            build::REMEDY,
            |step| {
                let tree = out.join("tree");
                source::copy(step, &source, &tree)?;
                build::make(step, &tree, &options, Some("all"), out)?;
                files::install(
                    &tree.join("out/ta/pkcs11").join(PKCS11_TA),
                    &out.join(PKCS11_TA),
                )?;
                files::remove_dir(&tree)
            },
        )
    })
}
