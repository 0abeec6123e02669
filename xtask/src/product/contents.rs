//! All that goes on a device, and where. The overlay and `install` both work from this list.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use teasel_descriptor::Ta;

use crate::{checkout, files};

/// The last name of every directory that tee-supplicant loads TAs from.
pub const TA_DIRECTORY_NAME: &str = "optee_armtz";
/// `teasel doctor` warns of this file, so it is in no part.
pub const DEVELOPMENT_MARK: (&str, &str) = (
    "packaging/development-image",
    "etc/teasel/development-image",
);

/// Files that are wanted or left out together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Part {
    /// The Trusted Applications.
    Tas,
    /// Teasel's tee-supplicant.
    Supplicant,
    /// The `teasel` command.
    Command,
    /// Its man page and completions.
    Manual,
    /// The engine for OpenSSL 1.1.1, and its header.
    Engine,
    /// The provider for OpenSSL 3.
    Provider,
    /// The PKCS#11 module.
    Pkcs11,
    /// The units and drop-ins for systemd.
    Systemd,
    /// The udev rule.
    Udev,
}

/// Where a file comes from.
pub enum Source {
    /// A file of the checkout.
    Checkout(PathBuf),
    /// What Cargo makes of a package of the root workspace.
    Cargo {
        package: &'static str,
        file: &'static str,
    },
    Ta(Ta),
    /// A file of the supplicant's build.
    Supplicant(&'static str),
    /// What the command prints when it is given these words.
    Printed(&'static str),
}

pub struct Item {
    pub part: Part,
    pub source: Source,
    /// Relative to the root.
    pub place: PathBuf,
}

/// The directories that can be chosen. Teasel's programs know the other places by heart.
#[derive(Clone, Debug, clap::Parser)]
#[command(next_help_heading = "Directories on the device", about = None)]
pub struct Directories {
    /// For the command.
    #[arg(long, value_name = "DIR", value_parser = absolute, default_value = "/usr/bin")]
    pub bindir: String,
    /// For tee-supplicant.
    #[arg(long, value_name = "DIR", value_parser = absolute, default_value = "/usr/sbin")]
    pub sbindir: String,
    /// Holds engines-1.1, ossl-modules and pkcs11 [default: where the sysroot has libc.so].
    #[arg(long, value_name = "DIR", value_parser = absolute)]
    pub libdir: Option<String>,
    /// For the engine's header.
    #[arg(long, value_name = "DIR", value_parser = absolute, default_value = "/usr/include")]
    pub includedir: String,
    /// For the man page, completions, licences and p11-kit's file.
    #[arg(long, value_name = "DIR", value_parser = absolute, default_value = "/usr/share")]
    pub datadir: String,
    /// For the TAs. Give /lib/optee_armtz if /lib is not a link to /usr/lib.
    #[arg(long, value_name = "DIR", value_parser = ta_directory, default_value = "/usr/lib/optee_armtz")]
    pub ta_dir: String,
    /// For systemd's units.
    #[arg(long, value_name = "DIR", value_parser = absolute, default_value = "/usr/lib/systemd/system")]
    pub systemd_dir: String,
    /// For udev's rule.
    #[arg(long, value_name = "DIR", value_parser = absolute, default_value = "/usr/lib/udev/rules.d")]
    pub udev_dir: String,
}

impl Default for Directories {
    fn default() -> Self {
        clap::Parser::parse_from([""])
    }
}

impl Directories {
    /// Every file, for a root that keeps its libraries in `libraries` unless another place is chosen.
    #[rustfmt::skip]
    pub fn contents(&self, libraries: &str) -> Result<Vec<Item>> {
        use Part::*;
        use Source::Printed;

        let Self { bindir, sbindir, includedir, datadir, ta_dir, systemd_dir, udev_dir, .. } = self;
        let libdir = self.libdir.as_deref().unwrap_or(libraries);
        let file = |path| Source::Checkout(checkout(path));
        let cargo = |package, file| Source::Cargo { package, file };
        let mut list = vec![
            (Supplicant, Source::Supplicant("tee-supplicant"), format!("{sbindir}/tee-supplicant")),
            (Supplicant, Source::Supplicant("tee-standby"), "/usr/libexec/teasel/tee-standby".into()),
            (Supplicant, Source::Supplicant("copyright"), format!("{datadir}/doc/teasel-tas/tee-supplicant.copyright")),
            (Command, cargo("teasel-cli", "teasel"), format!("{bindir}/teasel")),
            (Command, file("LICENSE"), format!("{datadir}/doc/teasel/copyright")),
            (Manual, Printed("man"), format!("{datadir}/man/man1/teasel.1")),
            (Manual, Printed("completions bash"), format!("{datadir}/bash-completion/completions/teasel")),
            (Manual, Printed("completions fish"), format!("{datadir}/fish/vendor_completions.d/teasel.fish")),
            (Manual, Printed("completions zsh"), format!("{datadir}/zsh/vendor-completions/_teasel")),
            (Engine, cargo("teasel-engine", "libteasel_engine.so"), format!("{libdir}/engines-1.1/teasel.so")),
            (Engine, file("crates/engine-ffi/engine.cnf"), "/etc/teasel/engine.cnf".into()),
            (Engine, file("crates/engine-ffi/include/teasel.h"), format!("{includedir}/teasel.h")),
            (Provider, cargo("teasel-provider", "libteasel_provider.so"), format!("{libdir}/ossl-modules/teasel.so")),
            (Provider, file("crates/provider-ffi/provider.cnf"), "/etc/teasel/provider.cnf".into()),
            (Pkcs11, cargo("teasel-pkcs11", "libteasel_pkcs11.so"), format!("{libdir}/pkcs11/teasel.so")),
            (Pkcs11, file("packaging/teasel.module"), format!("{datadir}/p11-kit/modules/teasel.module")),
            (Udev, file("packaging/60-teasel.rules"), format!("{udev_dir}/60-teasel.rules")),
        ];
        list.extend(Ta::ALL.iter().map(|&ta| (Tas, Source::Ta(ta), format!("{ta_dir}/{}.ta", ta.uuid()))));
        let units = checkout("packaging/systemd");
        for unit in files::walk(&units)? {
            let place = format!("{systemd_dir}/{}", unit.strip_prefix(&units)?.display());
            list.push((Systemd, Source::Checkout(unit), place));
        }
        let item = |(part, source, place): (_, _, String)| Item { part, source, place: place.trim_start_matches('/').into() };
        Ok(list.into_iter().map(item).collect())
    }
}

/// Cargo's options that choose the packages which these `items` come from.
pub fn package_options(items: &[Item]) -> Vec<String> {
    let option = |item: &Item| match item.source {
        Source::Cargo { package, .. } => Some(format!("--package={package}")),
        _ => None,
    };
    items.iter().filter_map(option).collect()
}

/// A directory of the device, in a form that is safe in a unit file and in a C string.
pub fn absolute(text: &str) -> Result<String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "/._+-".contains(c);
    ensure!(
        text.starts_with('/')
            && text.chars().all(is_plain)
            && !text.split('/').any(|it| it == ".."),
        "give an absolute path without `..`, made of letters, digits and / . _ + -"
    );
    let trimmed = text.trim_end_matches('/');
    ensure!(!trimmed.is_empty(), "give a directory below the root");
    Ok(trimmed.to_owned())
}

fn ta_directory(text: &str) -> Result<String> {
    let directory = absolute(text)?;
    ensure!(
        directory.rsplit('/').next() == Some(TA_DIRECTORY_NAME),
        "tee-supplicant loads TAs only from a directory named {TA_DIRECTORY_NAME}"
    );
    Ok(directory)
}
