//! Debian packages and the plain overlay.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::product::Overlay;
use crate::step::{self, Step};
use crate::tasks::builds;
use crate::{checkout, files, host};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const UNITS: &str = "usr/lib/systemd/system";

/// Each package takes the files whose place contains one of its words. The last takes the rest.
const PACKAGES: [(&str, &[&str]); 5] = [
    (
        "teasel-tas",
        &[
            "optee_armtz",
            "tee-supplicant",
            "tee-standby",
            "udev",
            "teasel.target",
            "systemd/system/teasel/",
            "development-image",
        ],
    ),
    ("teasel-engine", &["engine", "include"]),
    ("teasel-provider", &["provider", "ossl-modules"]),
    ("teasel-pkcs11", &["pkcs11", "p11-kit"]),
    ("teasel", &[""]),
];

/// What the command prints about itself, and where that goes.
const GENERATED: [(&str, &str); 4] = [
    ("man", "usr/share/man/man1/teasel.1"),
    (
        "completions bash",
        "usr/share/bash-completion/completions/teasel",
    ),
    (
        "completions fish",
        "usr/share/fish/vendor_completions.d/teasel.fish",
    ),
    (
        "completions zsh",
        "usr/share/zsh/vendor-completions/_teasel",
    ),
];

/// Completes `overlay`, writes it to `out` in both forms, and returns the packages.
pub fn write(overlay: &Overlay, out: &Path) -> Result<Vec<PathBuf>> {
    files::create_dir(out)?;
    overlay.add(
        &checkout("packaging/60-teasel.rules"),
        "usr/lib/udev/rules.d/60-teasel.rules",
    )?;
    let units = checkout("packaging/systemd");
    for unit in files::walk(&units)? {
        overlay.add(&unit, Path::new(UNITS).join(unit.strip_prefix(&units)?))?;
    }
    overlay.add(&checkout("LICENSE"), "usr/share/doc/teasel/copyright")?;
    builds::host()?;
    step::routine("Making the packages", "mend the errors above", |step| {
        for (arguments, place) in GENERATED {
            let mut teasel = Command::new(checkout("target/debug/teasel"));
            let text = tempfile::NamedTempFile::new()?;
            fs::write(&text, step.read(teasel.args(arguments.split(' ')))?)?;
            overlay.add(text.path(), place)?;
        }
        let arch = overlay.target.debian;
        step.run(
            Command::new("tar")
                .args([
                    "--owner=0",
                    "--group=0",
                    "--mode=a+rX,go-w",
                    "--sort=name",
                    "-czf",
                ])
                .arg(out.join(format!("teasel-overlay_{VERSION}_{arch}.tar.gz")))
                .arg("-C")
                .arg(&overlay.root)
                .args(["etc", "usr"]),
        )?;

        let mut left = files::walk(&overlay.root)?;
        let mut packages = Vec::new();
        for (name, words) in PACKAGES {
            let is_taken = |file: &mut PathBuf| {
                let place = file
                    .strip_prefix(&overlay.root)
                    .unwrap_or(file)
                    .to_string_lossy();
                words.iter().any(|word| place.contains(word))
            };
            let content: Vec<_> = left.extract_if(.., is_taken).collect();
            let package = out.join(format!("{name}_{VERSION}_{arch}.deb"));
            build(step, overlay, name, &content, &package)?;
            packages.push(package);
        }
        Ok(packages)
    })
}

fn build(
    step: &Step,
    overlay: &Overlay,
    name: &str,
    content: &[PathBuf],
    package: &Path,
) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let (root, mut conffiles) = (scratch.path().join("root"), String::new());
    for file in content {
        let place = file.strip_prefix(&overlay.root)?;
        files::install(file, &root.join(place))?;
        if place
            .extension()
            .is_some_and(|extension| extension == "cnf")
        {
            conffiles += &format!("/{}\n", place.display());
        }
    }

    let metadata = root.join("DEBIAN");
    files::create_dir(&metadata)?;
    let source = checkout("packaging").join(name);
    let details = String::from_utf8(files::read(&source.with_extension("control"))?)?
        .replace("@VERSION@", VERSION)
        .replace("@GLIBC@", &glibc_needed(overlay, content)?);
    let arch = overlay.target.debian;
    let control = format!(
        "Package: {name}\nVersion: {VERSION}\nArchitecture: {arch}\nSection: utils\n\
         Priority: optional\nMaintainer: The Teasel project\n{details}"
    );
    fs::write(metadata.join("control"), control)?;
    if !conffiles.is_empty() {
        fs::write(metadata.join("conffiles"), conffiles)?;
    }
    for script in ["preinst", "postinst", "postrm"] {
        if source.with_extension(script).exists() {
            files::install(&source.with_extension(script), &metadata.join(script))?;
        }
    }
    step.run(Command::new("chmod").args(["-R", "a+rX,go-w"]).arg(&root))?;
    step.run(
        Command::new("dpkg-deb")
            .args(["--root-owner-group", "-Zgzip", "--build"])
            .args([&root, package]),
    )
}

/// The newest version of glibc whose symbols any of `content` asks for.
fn glibc_needed(overlay: &Overlay, content: &[PathBuf]) -> Result<String> {
    let headers = host::ask(
        Command::new(overlay.target.tool("objdump"))
            .arg("-p")
            .args(content),
    )?;
    let minor = |word: &str| {
        word.strip_prefix("GLIBC_2.")?
            .split('.')
            .next()?
            .parse::<u32>()
            .ok()
    };
    Ok(format!(
        "2.{}",
        headers
            .split_whitespace()
            .filter_map(minor)
            .max()
            .unwrap_or(0)
    ))
}
