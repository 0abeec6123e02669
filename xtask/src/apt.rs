//! Downloads from any Debian suite, through an apt state of our own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::cache::Key;
use crate::step::{self, Step};
use crate::{files, host};

const REMEDY: &str =
    "check the network, or set TEASEL_DEBIAN_MIRROR to a Debian mirror that carries this suite";

/// What to fetch for the packages named.
#[derive(Clone, Copy, Debug)]
pub enum Fetch {
    /// Just those packages.
    Only,
    /// Those and all that they depend on.
    Closure,
    /// Those, from the suite's backports, and the dependencies that the workstation lacks.
    HostBackport,
    /// Those, from the suite's backports, and all that they depend on.
    BackportClosure,
    /// Their source packages.
    Source,
}

/// A cached directory of packages, whose signatures apt has checked.
pub fn download(suite: &str, arch: &str, fetch: Fetch, packages: &[&str]) -> Result<PathBuf> {
    let key = Key::new(format!("debian-{suite}-{arch}"))
        .text(format!("{fetch:?}"))
        .text(packages.join(" "));
    key.get_or_build(|out| {
        host::install_packages()?;
        let title = format!("Downloading from {suite} ({arch}): {}", packages.join(" "));
        step::perform(&title, REMEDY, |step| {
            let state = out.join("apt");
            let config = configure(&state, out, suite, arch, fetch)?;
            let apt_get = |arguments: &[&str]| {
                let mut command = Command::new("apt-get");
                command.current_dir(out).arg("-c").arg(&config);
                command.args(arguments);
                command
            };
            step.run(&mut apt_get(&["update", "--error-on=any"]))?;
            let backports = format!("{suite}-backports");
            let action: &[&str] = match fetch {
                Fetch::Only => &["download"],
                Fetch::Closure => &["install"],
                Fetch::HostBackport => &["install", "--reinstall", "-t", &backports],
                Fetch::BackportClosure => &["install", "-t", &backports],
                Fetch::Source => &["source"],
            };
            step.run(apt_get(action).args(packages))?;
            files::remove_dir(&state)
        })
    })
}

/// A cached directory with a source package.
pub fn source(suite: &str, package: &str) -> Result<PathBuf> {
    download(suite, host::architecture(), Fetch::Source, &[package])
}

/// Unpacks and patches a source package as `tree`, and notes its `version` beside that.
pub fn unpack_source(step: &Step, download: &Path, tree: &Path) -> Result<()> {
    let description = files_in(download, "dsc")?;
    step.run(
        Command::new("dpkg-source")
            .args(["--no-copy", "--extract"])
            .args(&description)
            .arg(tree),
    )?;
    let name = description
        .first()
        .and_then(|file| file.file_stem())
        .context("no source package")?;
    Ok(fs::write(
        tree.with_file_name("version"),
        name.to_string_lossy().replace('_', "\t"),
    )?)
}

/// The name and version of each package of a download, a line each.
pub fn versions(download: &Path) -> Result<String> {
    let show = |package| Ok(host::ask(Command::new("dpkg-deb").arg("--show").arg(package))? + "\n");
    files_in(download, "deb")?.into_iter().map(show).collect()
}

/// The files of a download that have this extension.
pub fn files_in(download: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let mut found = files::walk(download)?;
    found.retain(|file| file.extension().is_some_and(|other| other == extension));
    Ok(found)
}

/// Unpacks the packages of a download without installing them.
pub fn unpack(step: &Step, download: &Path, into: &Path) -> Result<()> {
    for package in files_in(download, "deb")? {
        step.run(Command::new("dpkg-deb").arg("-x").arg(package).arg(into))?;
    }
    Ok(())
}

/// Writes a configuration that keeps the host's proxies but none of its state or hooks.
fn configure(state: &Path, out: &Path, suite: &str, arch: &str, fetch: Fetch) -> Result<PathBuf> {
    files::create_dir(&state.join("lists/partial"))?;
    files::create_dir(&state.join("none"))?;
    let source = |kind: &str, suite: &str| {
        let keys = "/usr/share/keyrings/debian-archive-keyring.gpg";
        anyhow::Ok(format!(
            "{kind} [signed-by={keys}] {} {suite} main\n",
            mirror()?
        ))
    };
    let sources = match fetch {
        Fetch::Only | Fetch::Closure => source("deb", suite)?,
        Fetch::Source => source("deb-src", suite)?,
        Fetch::HostBackport | Fetch::BackportClosure => {
            source("deb", suite)? + &source("deb", &format!("{suite}-backports"))?
        }
    };
    let installed = match fetch {
        Fetch::HostBackport => files::read(Path::new("/var/lib/dpkg/status"))?,
        _ => Vec::new(),
    };
    fs::write(state.join("sources.list"), sources)?;
    fs::write(state.join("status"), installed)?;

    let config = state.join("apt.conf");
    let (state, out) = (state.display(), out.display());
    let settings = format!(
        r#"#clear APT::Update;
#clear APT::Architectures;
#clear APT::Default-Release;
#clear DPkg;
APT::Architecture "{arch}";
APT::Architectures {{ "{arch}"; }};
APT::Get::Assume-Yes "true";
APT::Get::Download-Only "true";
APT::Install-Recommends "false";
APT::Sandbox::User "root";
Acquire::GzipIndexes "false";
Acquire::IndexTargets::deb::DEP-11::DefaultEnabled "false";
Acquire::Languages "none";
Acquire::Retries "3";
Debug::NoLocking "true";
Dir::Cache "{state}";
Dir::Cache::archives "{out}";
Dir::Cache::pkgcache "pkgcache.bin";
Dir::Etc::Preferences "{state}/none/preferences";
Dir::Etc::PreferencesParts "{state}/none";
Dir::Etc::SourceList "{state}/sources.list";
Dir::Etc::SourceParts "{state}/none";
Dir::State "{state}";
Dir::State::status "{state}/status";
"#
    );
    fs::write(&config, settings)?;
    Ok(config)
}

/// `TEASEL_DEBIAN_MIRROR`, or the mirror that the workstation gets Debian 12 from.
fn mirror() -> Result<String> {
    if let Ok(mirror) = std::env::var("TEASEL_DEBIAN_MIRROR") {
        return Ok(mirror);
    }
    let query = |filter: &[&str]| {
        host::ask(
            Command::new("apt-get")
                .args(["indextargets", "--format", "$(REPO_URI)", "Component: main"])
                .args(filter),
        )
    };
    // The first needs package lists, but tells Debian from other archives for bookworm.
    let labelled = query(&["Label: Debian"])?;
    let named = query(&["--no-release-info", "Release: bookworm"])?;
    let first = labelled.lines().chain(named.lines()).next();
    first
        .map(str::to_owned)
        .context("apt knows no Debian mirror")
}
