//! Linking against the C library of another root.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::Target;
use crate::cache::Key;
use crate::product::sysroot::Sysroot;

/// Makes `cargo` link against `root`, which must hold the C library's development files.
pub fn link_against(cargo: &mut Command, target: &Target, root: &Path) -> Result<()> {
    let (sysroot, links) = open(target, root)?;
    let flags = sysroot.linker_flags(&links);
    let flags: Vec<_> = flags.iter().map(|it| format!("-Clink-arg={it}")).collect();
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
    Ok(())
}

/// The flags that build a C program for `root`, if one is given.
pub fn c_flags(target: &Target, root: Option<&Path>) -> Result<Vec<String>> {
    let Some(root) = root else {
        return Ok(Vec::new());
    };
    let (sysroot, links) = open(target, root)?;
    Ok(sysroot.c_flags(&links))
}

/// The root, and a cache entry with its mended links.
fn open(target: &Target, root: &Path) -> Result<(Sysroot, PathBuf)> {
    let sysroot = Sysroot::open(root, target.triplet)?;
    let key = Key::new("sysroot-links").text(target.triplet);
    let key = key.text(sysroot.root.as_os_str().as_encoded_bytes());
    let links = key.get_or_build(|out| sysroot.mend_links(out))?;
    Ok((sysroot, links))
}
