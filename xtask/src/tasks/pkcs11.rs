//! `cargo xtask pkcs11`: Debian's programs with the PKCS#11 module, as tests/pkcs11 has them.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::cross_test::quote;
use super::{builds, suite};
use crate::apt::{self, Fetch};
use crate::cache::Key;
use crate::cross::OpenSsl;
use crate::{Board, Options, Target, checkout, files, host, rootfs, step};

/// What the cases' own commands need. The board has these.
const BASE: &str = "base-files base-passwd bash coreutils dash diffutils findutils grep \
    libc-bin libgcc-s1 mawk mount openssl opensc sed tar util-linux";
const CLIENTS: &str = "gnutls-bin openssh-client openssh-server wget";
const HOST_CLIENTS: &str = "libengine-pkcs11-openssl libnss3-tools";
const P11_KIT: &str = "p11-kit p11-kit-modules";
const RUNTIMES: &str = "openjdk-17-jdk-headless golang-go golang-github-thalesignite-crypto11-dev \
    gcc libc6-dev";

/// Where the cases run. Each is also the tag of the cases that need it.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Place {
    /// Debian 12 on the workstation, with the software backend.
    Bookworm,
    /// Debian 13 likewise, which adds pkcs11-provider.
    Trixie,
    /// Debian 12 likewise, with Java and Go.
    Runtimes,
    /// The emulated board.
    Board,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// Where to run.
    #[arg(long, value_enum, default_value = "bookworm")]
    on: Place,
    /// Run only the quick cases.
    #[arg(long)]
    quick: bool,
    /// Run only the cases whose name contains one of these, such as teasel/ssh or softhsm/.
    filters: Vec<String>,
}

/// Runs the chosen cases, and returns whether all passed.
pub fn pkcs11(arguments: &Arguments) -> Result<bool> {
    let stage = tempfile::Builder::new()
        .prefix("teasel-pkcs11-")
        .tempdir()?;
    let stage = stage.path();
    let quick = arguments.quick.then_some("--quick").into_iter();
    let choice: Vec<_> = quick
        .chain(arguments.filters.iter().map(String::as_str))
        .collect();
    let (place, suite, more) = match arguments.on {
        Place::Board => return on_board(stage, &choice),
        Place::Bookworm => ("bookworm", "bookworm", ""),
        Place::Trixie => ("trixie", "trixie", "pkcs11-provider"),
        Place::Runtimes => ("runtimes", "bookworm", RUNTIMES),
    };
    host::install(&["iproute2"])?;
    let packages = format!("{BASE} {CLIENTS} {HOST_CLIENTS} {P11_KIT} softhsm2 {more}");
    let root = root(suite, host::architecture(), &packages, None)?;
    let older = unpacked("bullseye", &["libssl1.1", "openssh-server"])?;
    lay_out(stage, None)?;
    builds::host()?;

    let is_root = Path::new("/proc/self").metadata()?.uid() == 0;
    let mut run = Command::new(if is_root { "env" } else { "sudo" });
    run.args([
        "unshare",
        "--mount",
        "--net",
        "--pid",
        "--fork",
        "--kill-child",
    ]);
    run.arg(stage.join("enter"));
    run.args([&root, &older, &checkout("")]).arg(place);
    Ok(run.args(choice).status()?.success())
}

fn on_board(stage: &Path, choice: &[&str]) -> Result<bool> {
    let target = &Target::ARMHF;
    let board_root = rootfs::tree(target)?;
    let packages = format!("{CLIENTS} {P11_KIT}");
    let clients = root("bookworm", target.debian, &packages, Some(&board_root))?;
    lay_out(stage, Some(target))?;
    step::routine("Adding the clients", "check the free disk space", |step| {
        let mut copy = Command::new("cp");
        step.run(copy.arg("-a").arg(&clients).arg(stage.join("debian")))
    })?;
    let mut board = Board::boot(&Options {
        share: Some(stage.to_owned()),
        cpus: Some(1),
        ..Options::default()
    })?;
    let choice: Vec<_> = choice.iter().map(|word| quote(word)).collect();
    let run = format!(
        "cp -al /share/debian/etc /share/debian/usr / && /share/run board {}",
        choice.join(" ")
    );
    Ok(board.stream(&run, &mut io::stdout(), &mut io::stderr())? == 0)
}

/// These packages and what they depend on, unpacked, without those that the board's tree has.
fn root(suite: &str, arch: &str, packages: &str, board: Option<&Path>) -> Result<PathBuf> {
    let packages: Vec<_> = packages.split_whitespace().collect();
    let download = apt::download(suite, arch, Fetch::Closure, &packages)?;
    let script = checkout("tests/pkcs11/unpack.sh");
    let mut key = Key::new("root-pkcs11").entry(&download).content(&script)?;
    if let Some(board) = board {
        key = key.entry(board);
    }
    key.get_or_build(|out| {
        let remedy = "check that 2 GB of disk are free";
        step::perform("Unpacking the PKCS#11 clients", remedy, |step| {
            let present = board.map(|tree| tree.join("root"));
            step.run(Command::new(&script).args([out, &download]).args(present))
        })
    })
}

/// Puts scripts, guides, keys and programs for `target`, or else the workstation, in `stage`.
fn lay_out(stage: &Path, target: Option<&Target>) -> Result<()> {
    files::install_tree(&checkout("tests/pkcs11"), stage)?;
    for shared in ["case.sh", "guide.sh", "tls.sh"] {
        let source = checkout("tests/openssl/lib").join(shared);
        files::install(&source, &stage.join("lib").join(shared))?;
    }
    files::install_tree(&checkout("docs/guides"), &stage.join("guides"))?;
    files::install_tree(&suite::fixtures()?, &stage.join("fixtures"))?;

    let flags = ["-shared", "-fPIC", "-Wl,-z,nodelete"];
    let witness = suite::compile(target, OpenSsl::V3, &[&checkout("tests/witness")], &flags)?;
    files::install(&witness, &stage.join("witness.so"))?;
    let replay = compile(target, &checkout("tests/pkcs11/replay"))?;
    files::install(&replay, &stage.join("bin/replay"))
}

/// Builds a C program with p11-kit's `pkcs11.h`, which is the same for every architecture.
pub fn compile(target: Option<&Target>, source: &Path) -> Result<PathBuf> {
    let headers = unpacked("bookworm", &["libp11-kit-dev"])?.join("usr/include/p11-kit-1");
    let headers = headers.to_str().context("the cache's path is not text")?;
    suite::compile(target, OpenSsl::V3, &[source], &["-isystem", headers])
}

/// Just these packages, for the workstation.
fn unpacked(suite: &str, packages: &[&str]) -> Result<PathBuf> {
    let download = apt::download(suite, host::architecture(), Fetch::Only, packages)?;
    Key::new("pkcs11-packages")
        .entry(&download)
        .get_or_build(|out| {
            step::routine("Unpacking packages", "check the free disk space", |step| {
                apt::unpack(step, &download, out)
            })
        })
}
