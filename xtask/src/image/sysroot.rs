//! Linking against the C library of another root.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::Target;
use crate::cache::Key;

/// Makes `cargo` link against `root`, which must hold the C library's development files.
pub fn link_against(cargo: &mut Command, target: &Target, root: &Path) -> Result<()> {
    let flags = linker_flags(target, root)?;
    let flags: Vec<_> = flags.iter().map(|it| format!("-Clink-arg={it}")).collect();
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
    Ok(())
}

/// The flags that build a C program for `root`, if one is given.
pub fn c_flags(target: &Target, root: Option<&Path>) -> Result<Vec<String>> {
    let Some(root) = root else {
        return Ok(Vec::new());
    };
    let mut flags = linker_flags(target, root)?;
    let headers = root.canonicalize()?.join("usr/include");
    for directory in [headers.join(target.triplet), headers] {
        flags.push(format!("-isystem{}", directory.display()));
    }
    Ok(flags)
}

fn linker_flags(target: &Target, root: &Path) -> Result<Vec<String>> {
    let root = root
        .canonicalize()
        .with_context(|| format!("--sysroot: {}", root.display()))?;
    let directories = ["usr/lib", "lib"].map(|name| root.join(name));
    let multiarch = directories
        .clone()
        .map(|directory| directory.join(target.triplet));
    let mut directories = [multiarch, directories].concat();
    directories.retain(|directory| directory.is_dir());
    ensure!(
        directories
            .iter()
            .any(|directory| directory.join("libc.so").exists()),
        "--sysroot: {} has no libc.so for {}; it needs the C library's development files",
        root.display(),
        target.debian
    );

    // A root's absolute links lead nowhere on the host, and the linker would take static archives.
    let key = Key::new("sysroot-links").text(format!("{directories:?}"));
    let mended = key.get_or_build(|out| {
        for directory in &directories {
            for entry in directory.read_dir()? {
                let entry = entry?;
                let link = out.join(entry.file_name());
                if let Ok(destination) = entry.path().read_link()
                    && let Ok(inside) = destination.strip_prefix("/")
                    && !link.is_symlink()
                {
                    symlink(root.join(inside), link)?;
                }
            }
        }
        Ok(())
    })?;

    // Debian's cross compiler looks in its own directories before any sysroot.
    let mut flags = vec![format!("--sysroot={}", root.display())];
    for directory in [mended].iter().chain(&directories) {
        flags.extend(["-B", "-L"].map(|flag| format!("{flag}{}", directory.display())));
    }
    Ok(flags)
}
