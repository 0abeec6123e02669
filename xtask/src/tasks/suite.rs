//! `cargo xtask suite`: the cases in tests/openssl, on the board or on the software backend.

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::builds;
use super::cross_test::quote;
use crate::apt::{self, Fetch};
use crate::cache::Key;
use crate::cross::{self, OpenSsl};
use crate::{Board, Firmware, Options, Target, checkout, files, host, rootfs, step};

const REMEDY: &str = "mend the errors above";
const FRONTENDS: [(&str, OpenSsl); 2] = [("engine", OpenSsl::V1_1), ("provider", OpenSsl::V3)];

#[derive(clap::Args)]
pub struct Arguments {
    /// Run on the workstation, with the software backend.
    #[arg(long)]
    host: bool,
    /// Run the EVP cases on the workstation under Valgrind.
    #[arg(long)]
    valgrind: bool,
    /// Run each case once for each front end: with one transfer and set-up, and not on OpenSSL 3.5.
    #[arg(long)]
    once: bool,
    /// Run only the quick cases, as stock firmware does unless a filter is given.
    #[arg(long)]
    quick: bool,
    /// Print the names of the cases instead.
    #[arg(long)]
    list: bool,
    /// Use one release of OpenSSL.
    #[arg(long, value_parser = ["engine", "provider", "provider35"])]
    frontend: Option<String>,
    /// Run only the cases with this tag.
    #[arg(long, value_name = "TAG")]
    only: Option<String>,
    /// Leave out the cases with any of these tags, which commas separate.
    #[arg(long, value_name = "TAGS")]
    without: Option<String>,
    /// Chooses the random lengths, splits and data.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    board: Options,
    /// Run only the cases whose name contains one of these.
    filters: Vec<String>,
}

/// Runs the chosen cases, and returns whether all passed.
pub fn suite(arguments: &Arguments) -> Result<bool> {
    let on_host = arguments.host || arguments.valgrind;
    let stage = tempfile::Builder::new().prefix("teasel-suite-").tempdir()?;
    let stage = stage.path();
    lay_out(
        stage,
        (!on_host).then_some(arguments.board.machine.target()),
    )?;

    if on_host {
        if arguments.valgrind {
            host::install(&["valgrind"])?;
        }
        add_host_build(&stage.join("host"))?;
        let mut run = Command::new(stage.join("run"));
        run.args(arguments.for_runner());
        run.env("SUITE_SEED", arguments.seed.to_string());
        return Ok(run.status()?.success());
    }

    let mut board = Board::boot(&Options {
        share: Some(stage.to_owned()),
        ..arguments.board.clone()
    })?;
    let words: Vec<_> = arguments.for_runner().into_iter().map(quote).collect();
    let run = format!(
        "SUITE_SEED={} /share/run {}",
        arguments.seed,
        words.join(" ")
    );
    Ok(board.stream(&run, &mut io::stdout(), &mut io::stderr())? == 0)
}

impl Arguments {
    fn for_runner(&self) -> Vec<&str> {
        let slow_board = self.board.firmware == Firmware::Stock && self.filters.is_empty();
        let flags = [
            (self.quick || slow_board, "--quick"),
            (self.once, "--once"),
            (self.list, "--list"),
            (self.valgrind, "--valgrind"),
        ];
        let mut words: Vec<_> = flags.iter().filter(|f| f.0).map(|f| f.1).collect();
        for (option, value) in [
            ("--frontend", &self.frontend),
            ("--only", &self.only),
            ("--without", &self.without),
        ] {
            words.extend(value.iter().flat_map(|value| [option, value]));
        }
        words.extend(self.filters.iter().map(String::as_str));
        words
    }
}

/// The directory of test keys and certificates.
pub fn fixtures() -> Result<PathBuf> {
    let script = checkout("tests/openssl/fixtures.sh");
    let key = Key::new("suite-fixtures").content(&script)?;
    let key = key.content(&checkout("tests/openssl/rsa-oaep.asn1"))?;
    key.get_or_build(|out| {
        host::install(&["openssl"])?;
        step::routine("Making the test keys", REMEDY, |step| {
            step.run(Command::new(&script).arg(out))
        })
    })
}

/// Puts scripts, guides, keys and programs for `target`, or else the workstation, in `stage`.
fn lay_out(stage: &Path, target: Option<&Target>) -> Result<()> {
    let source = checkout("tests/openssl");
    files::install(&source.join("run"), &stage.join("run"))?;
    for directory in ["bin", "cases", "lib"] {
        files::install_tree(&source.join(directory), &stage.join(directory))?;
    }
    files::install_tree(&checkout("docs/guides"), &stage.join("guides"))?;
    for page in ["fleet.md", "provider.md"] {
        files::install(
            &checkout("docs").join(page),
            &stage.join("guides").join(page),
        )?;
    }
    files::install_tree(&fixtures()?, &stage.join("fixtures"))?;

    let witness = checkout("tests/witness");
    let flags = ["-shared", "-fPIC", "-Wl,-z,nodelete"];
    let built = compile(target, OpenSsl::V3, &[&witness], &flags)?;
    files::install(&built, &stage.join("witness.so"))?;
    for (frontend, openssl) in FRONTENDS {
        let (shared, own) = (source.join("evp"), source.join("evp").join(frontend));
        let built = compile(
            target,
            openssl,
            &[&shared, &own, &witness.join("tally.h")],
            &["-lcrypto"],
        )?;
        files::install(&built, &stage.join(format!("evp-{frontend}")))?;
    }
    Ok(())
}

/// Builds one program from the C files directly in the directories among `inputs`.
pub fn compile(
    target: Option<&Target>,
    openssl: OpenSsl,
    inputs: &[&Path],
    flags: &[&str],
) -> Result<PathBuf> {
    let mut cc = match target {
        Some(target) => cross::cc(target, openssl)?,
        None => host_cc(openssl)?,
    };
    cc.args(["-O1", "-g", "-Wall", "-Wextra", "-Werror"]);
    cc.args(["-D_GNU_SOURCE", "-DOPENSSL_SUPPRESS_DEPRECATED"]);
    let mut key = Key::new("suite-program").content(&checkout("crates/engine-ffi/include"))?;
    for input in inputs {
        key = key.content(input)?;
        let is_source = |file: &PathBuf| {
            file.parent() == Some(input) && file.extension() == Some(OsStr::new("c"))
        };
        cc.args(files::walk(input)?.into_iter().filter(is_source));
    }
    cc.args(flags);
    let entry = key.text(format!("{cc:?}")).get_or_build(|out| {
        step::routine("Compiling a test program", REMEDY, |step| {
            step.run(cc.arg("-o").arg(out.join("program")))
        })
    })?;
    Ok(entry.join("program"))
}

fn host_cc(openssl: OpenSsl) -> Result<Command> {
    host::install_packages()?;
    let root = openssl.host_root()?;
    let mut cc = Command::new("cc");
    cc.arg("-isystem").arg(root.join("usr/include"));
    cc.arg("-I").arg(checkout("crates/engine-ffi/include"));
    cc.arg("-L").arg(root.join(host::library_directory()));
    Ok(cc)
}

/// Puts the workstation's Teasel and each release of OpenSSL where lib/place.sh expects them.
fn add_host_build(place: &Path) -> Result<()> {
    for (frontend, openssl) in FRONTENDS {
        let (root, own) = (openssl.host_root()?, place.join(frontend));
        let libraries = root.join(host::library_directory());
        files::create_dir(&own)?;
        symlink(root.join("usr/bin"), own.join("bin"))?;
        symlink(libraries, own.join("lib"))?;
        let config = format!("{frontend}.cnf");
        symlink(
            checkout(&format!("crates/{frontend}-ffi/{config}")),
            place.join(config),
        )?;
    }
    add_openssl35(&place.join("openssl35"))?;
    add_fips_module(&place.join("fips.so"))?;
    add_openssh(place)?;
    builds::host()?;

    let built = checkout("target/debug");
    files::create_dir(&place.join("engines"))?;
    files::create_dir(&place.join("modules"))?;
    for (file, name) in [
        ("libteasel_engine.so", "engines/teasel.so"),
        ("libteasel_provider.so", "modules/teasel.so"),
        ("libteasel_soft_tee.so", "libteasel_soft_tee.so"),
        ("teasel", "teasel"),
    ] {
        symlink(built.join(file), place.join(name))?;
    }
    Ok(())
}

/// Writes a script like the board's `openssl35`, which runs Debian 13's OpenSSL on its own C library.
fn add_openssl35(script: &Path) -> Result<()> {
    let root = rootfs::unpacked("trixie", host::architecture(), &["openssl"])?;
    let libraries = root.join(host::library_directory());
    let loader = libraries.join(host::loader());
    let [root, libraries, loader] =
        [root, libraries, loader].map(|path| quote(&path.to_string_lossy()));
    let line = format!("exec {loader} --library-path {libraries} {root}/usr/bin/openssl \"$@\"");
    fs::write(script, format!("#!/bin/sh\n{line}\n"))?;
    Ok(fs::set_permissions(script, Permissions::from_mode(0o755))?)
}

/// Links to the FIPS module of Debian 13, which goes with its OpenSSL 3.5.
fn add_fips_module(link: &Path) -> Result<()> {
    let root = unpack_only("trixie", &["openssl-provider-fips"])?;
    Ok(symlink(
        root.join(host::library_directory())
            .join("ossl-modules/fips.so"),
        link,
    )?)
}

/// Links to the OpenSSH that Debian builds for each front end's OpenSSL.
fn add_openssh(place: &Path) -> Result<()> {
    let packages = ["openssh-client", "openssh-server"];
    // The libraries that both releases need. Installing the server itself would start it.
    host::install(&["openssh-client", "libwrap0"])?;
    for (frontend, suite) in [("engine", "bullseye"), ("provider", "bookworm")] {
        symlink(
            unpack_only(suite, &packages)?,
            place.join(format!("openssh-{frontend}")),
        )?;
    }
    Ok(())
}

fn unpack_only(suite: &str, packages: &[&str]) -> Result<PathBuf> {
    let download = apt::download(suite, host::architecture(), Fetch::Only, packages)?;
    Key::new("suite-packages")
        .entry(&download)
        .get_or_build(|out| {
            step::routine("Unpacking programs to test", REMEDY, |step| {
                apt::unpack(step, &download, out)
            })
        })
}
