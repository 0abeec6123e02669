//! A vendor's OP-TEE tree, for a board that the emulator does not model.

use std::os::unix::fs::symlink;
use std::path::Path;

use anyhow::Result;

use crate::{shell, try_image};

const WARNING: &str = "does not take the tuned firmware's patch";

/// Builds the tree `optee` after `change`, and returns xtask's messages and the image's manifest.
fn build(here: &Path, change: &str) -> Result<(String, String)> {
    symlink(xtask::optee_source()?, here.join("original"))?;
    let sums = "find optee -type f | sort | xargs cat | sha256sum";
    let before = shell(here, &format!("cp -a original/ optee; {change}; {sums}"))?;

    let flags = "--out ./image --optee-src ./optee --platform imx-mx7dclsom";
    let output = try_image(here, flags)?;
    let said = String::from_utf8(output.stderr)?;
    assert!(output.status.success(), "{said}");
    assert_eq!(shell(here, sums)?, before, "the vendor's tree was changed");

    let manifest = shell(
        here,
        "cd image; sha256sum --check --quiet SHA256SUMS; test -s tee.bin; test ! -e sdcard.img
         test $(ls overlay/usr/lib/optee_armtz/*.ta | wc -l) = 4; cat manifest.json",
    )?;
    assert!(manifest.contains("PLATFORM=imx-mx7dclsom"), "{manifest}");
    Ok((said, manifest))
}

#[test]
fn a_tree_that_takes_the_patch_is_tuned() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let (said, manifest) = build(scratch.path(), "true")?;
    assert!(!said.contains(WARNING), "{said}");
    assert!(manifest.contains("CFG_CC_OPT_LEVEL=2"), "{manifest}");
    Ok(())
}

#[test]
fn a_tree_that_does_not_is_built_stock_with_a_warning() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let change = "sed -i '/^ifneq ($(CFG_CRYPTO_WITH_CE),y)/s/,y/, y/' optee/core/crypto/sub.mk";
    let (said, manifest) = build(scratch.path(), change)?;
    assert!(said.contains(WARNING), "{said}");
    assert!(!manifest.contains("CFG_CC_OPT_LEVEL=2"), "{manifest}");
    Ok(())
}
