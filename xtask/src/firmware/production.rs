//! The core that ships, and the shim that lets the emulator boot it.

use std::path::Path;

use anyhow::{Result, ensure};

use super::{Core, Firmware, IMAGES, options};
use crate::files;

/// The shim reads this property of the device tree, so a core that holds it has the name too.
pub const SHIM_PROPERTY: &str = "teasel,shim-device";

/// The choices within a production build.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Production {
    /// What does the cryptography. The CAAM gives the device key and random numbers either way.
    #[arg(long, value_enum, default_value_t)]
    #[arg(requires = "production", conflicts_with = "dev_kit")]
    pub crypto: Crypto,
    /// Do without an eMMC's RPMB, and accept that root can roll the storage back.
    #[arg(long, requires = "production", conflicts_with = "dev_kit")]
    pub no_rpmb: bool,
    /// For bring-up: make keys on an open or unprotected device too. The image is a development
    /// one, and leaves RPMB alone.
    #[arg(long, requires = "production", conflicts_with = "dev_kit")]
    pub allow_open_device: bool,
}

/// What does a production core's cryptography.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Crypto {
    /// Teasel's tuned code, which is tested and measured.
    #[default]
    Tuned,
    /// OP-TEE's drivers for the CAAM. Only they open the keys that they generate.
    Caam,
}

impl Production {
    /// Whether the make variable `name` is the build's to set, and not the user's.
    pub fn decides(name: &str) -> Result<bool> {
        let mut settings = Self::default().settings()?;
        settings.extend(["TA_PUBLIC_KEY=", "TA_SIGN_KEY="].map(String::from));
        let prefix = format!("{name}=");
        Ok(settings.iter().any(|line| line.starts_with(&prefix)))
    }

    /// RPMB takes its key once and for ever, and an open device would give it a public one.
    fn uses_rpmb(&self) -> bool {
        !self.no_rpmb && !self.allow_open_device
    }

    fn settings(&self) -> Result<Vec<String>> {
        let mut settings = options("production.conf")?;
        for (name, is_on) in [
            ("CFG_CRYPTO_DRIVER", self.crypto == Crypto::Caam),
            ("CFG_RPMB_FS", self.uses_rpmb()),
            ("CFG_TEASEL_ALLOW_OPEN_DEVICE", self.allow_open_device),
        ] {
            settings.push(format!("{name}={}", if is_on { "y" } else { "n" }));
        }
        Ok(settings)
    }
}

impl Core {
    /// A production core for the SABRE board.
    pub fn production(choices: &Production) -> Result<Self> {
        let mut core = Self::emulated(Firmware::Tuned, true)?;
        core.name = "production".into();
        core.options.extend(options("production-board.conf")?);
        core.options.extend(choices.settings()?);
        core.fixes.push("open-device.patch");
        if choices.uses_rpmb() {
            (core.fixes).extend(["check-anchor.patch", "resume-rpmb.patch"]);
        } else {
            core.fixes.push("no-rpmb.patch");
        }
        Ok(core)
    }

    /// The same core for the emulator, where it protects nothing.
    pub fn with_shim(mut self) -> Result<Self> {
        ensure!(
            self.options.iter().all(|it| it != "CFG_CRYPTO_DRIVER=y"),
            "the emulator has no CAAM to do the cryptography"
        );
        self.name += "-shim";
        self.shim = true;
        Ok(self)
    }
}

/// Fails if the core that [`Core::build`] left in `built` holds the shim.
pub fn refuse_shim(built: &Path) -> Result<()> {
    let mark = SHIM_PROPERTY.as_bytes();
    for image in IMAGES {
        let core = files::read(&built.join(image))?;
        ensure!(
            !core.windows(mark.len()).any(|bytes| bytes == mark),
            "this core holds the emulator's shim, which must never enter an image"
        );
    }
    Ok(())
}
