//! `cargo xtask bindings`: has bindgen declare what the front ends need and `openssl-sys` lacks.
//!
//! Each front end lists those names in `bindings.txt`. The words before the first `[section]` are
//! headers, and each section becomes one committed file.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::cross::OpenSsl;
use crate::step::{self, Step};
use crate::{Target, checkout, files, host};

const FRONT_ENDS: [(&str, OpenSsl); 2] = [
    ("crates/engine-ffi", OpenSsl::V1_1),
    ("crates/provider-ffi", OpenSsl::V3),
];
const GENERATED: &str = "src/ffi/sys/generated";
const PREAMBLE: &str = "//! Written by `cargo xtask bindings` from `bindings.txt`. Do not edit.\n\n\
                        use super::*;\n\n";

/// Types that are not listed keep their C names, and so refer to those of `openssl-sys`.
const OPTIONS: [&str; 7] = [
    "--no-recursive-allowlist",
    "--default-macro-constant-type=signed",
    "--size_t-is-usize",
    "--no-derive-debug",
    "--no-doc-comments",
    "--no-layout-tests",
    "--disable-header-comment",
];

/// Writes the files. With `check` it writes nothing, and fails if any of them would change.
pub fn bindings(check: bool) -> Result<()> {
    host::install_compiler(&Target::ARMHF)?;
    host::install(&["bindgen", "libclang1-14", "libclang-common-14-dev"])?;
    for (package, openssl) in FRONT_ENDS {
        let directory = checkout(package).join(GENERATED);
        let fresh = generate(&checkout(package), openssl)?;
        if !check {
            files::remove_dir(&directory)?;
            files::create_dir(&directory)?;
            for (name, source) in &fresh {
                fs::write(directory.join(name), source)?;
            }
        }
        let is_there = |(name, source): &(PathBuf, String)| {
            fs::read_to_string(directory.join(name)).is_ok_and(|found| found == *source)
        };
        ensure!(
            fresh.iter().all(is_there) && files::walk(&directory)?.len() == fresh.len(),
            "{package}/{GENERATED} is stale; run `cargo xtask bindings`"
        );
    }
    Ok(())
}

/// The name and content of each file. One file serves every target, so a 32-bit and a 64-bit one
/// must agree on it.
fn generate(package: &Path, openssl: OpenSsl) -> Result<Vec<(PathBuf, String)>> {
    let list = String::from_utf8(files::read(&package.join("bindings.txt"))?)?;
    let lines: Vec<_> = list.lines().filter(|line| !line.starts_with('#')).collect();
    let list = lines.join("\n");
    let mut sections = list.split("\n[");

    let scratch = tempfile::tempdir()?;
    let header = scratch.path().join("all.h");
    let headers = sections.next().unwrap_or_default().split_whitespace();
    let includes = headers.map(|name| format!("#include <openssl/{name}>\n"));
    let macros = list
        .split_whitespace()
        .filter_map(|it| it.strip_prefix('='));
    fs::write(
        &header,
        includes.chain(macros.map(as_constant)).collect::<String>(),
    )?;

    let (board, workstation) = (&Target::ARMHF, openssl.host_root()?.join("usr/include"));
    let wide = [format!("-isystem{}", workstation.display())];
    let narrow = [
        format!("--target={}", board.triplet),
        format!("-isystem{}", openssl.headers(board)?.display()),
        format!("-idirafter/usr/{}/include", board.triplet),
    ];
    step::routine("Running bindgen", "correct bindings.txt", |step| {
        let generate = |section: &str| {
            let (name, names) = section.split_once(']').context("a section lacks its ]")?;
            let source = bindgen(step, &header, names, &wide)?;
            ensure!(
                source == bindgen(step, &header, names, &narrow)?,
                "the section {name} differs between 32 and 64 bits"
            );
            let file = PathBuf::from(format!("{name}.rs"));
            let source = modernise(step, &source, &scratch.path().join(&file))?;
            Ok((file, source))
        };
        sections.map(generate).collect()
    })
}

/// C that turns a macro into a constant. bindgen passes over a macro whose value has a cast.
fn as_constant(name: &str) -> String {
    format!(
        "static const __auto_type value_of_{name} = {name};\n#undef {name}\n\
         static const __auto_type {name} = value_of_{name};\n"
    )
}

fn bindgen(step: &Step, header: &Path, names: &str, clang: &[String]) -> Result<String> {
    let names = names.split_whitespace().collect::<Vec<_>>().join("|");
    let names = names.replace('=', "");
    let mut command = Command::new("/usr/bin/bindgen");
    command.arg(header).args(OPTIONS);
    command.args(["function", "type", "var"].map(|kind| format!("--allowlist-{kind}=({names})")));
    step.read(command.arg("--").args(clang))
}

/// Debian's bindgen predates Rust 2024, spells out every path, and gives each function a block.
fn modernise(step: &Step, source: &str, file: &Path) -> Result<String> {
    let mut in_block = false;
    let mut merged = String::from(PREAMBLE);
    for line in source.lines() {
        match line {
            "extern \"C\" {" if in_block && merged.ends_with("\n}\n") => {
                merged.truncate(merged.len() - "}\n".len());
            }
            "extern \"C\" {" => {
                in_block = true;
                merged += "unsafe extern \"C\" {\n";
            }
            _ => {
                in_block &= line == "}" || line.starts_with(' ');
                merged += &format!("{line}\n");
            }
        }
    }
    let short = merged.replace("::std::os::raw::", "");
    fs::write(file, short.replace("::std::option::", ""))?;
    step.run(Command::new("rustfmt").arg("--edition=2024").arg(file))?;
    Ok(fs::read_to_string(file)?)
}
