//! Firmware for boards that the emulator does not model.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use anyhow::Result;

use crate::{shell, try_image};

const UNTESTED: &str = "OP-TEE 4.99 is untested";

/// Builds an image without a card, and returns xtask's messages and the manifest.
fn build(here: &Path, flags: &str) -> Result<(String, String)> {
    shell(here, "openssl genrsa 2048 >ta-key.pem")?;
    let output = try_image(here, &format!("--out ./image {flags}"))?;
    let said = String::from_utf8(output.stderr)?;
    assert!(output.status.success(), "{said}");
    let manifest = shell(
        here,
        "cd image; sha256sum --check --quiet SHA256SUMS; test -s tee.bin; test ! -e sdcard.img
         test $(ls overlay/usr/lib/optee_armtz/*.ta | wc -l) = 6; cat manifest.json",
    )?;
    Ok((said, manifest))
}

/// The same from a copy of OP-TEE's tree, after `change`.
fn build_tree(change: &str, flags: &str) -> Result<(String, String)> {
    let scratch = tempfile::tempdir()?;
    let here = scratch.path();
    symlink(xtask::optee_source()?, here.join("original"))?;
    let sums = "find optee -type f | sort | xargs cat | sha256sum";
    let before = shell(here, &format!("cp -a original/ optee; {change}; {sums}"))?;
    let flags = format!("--optee-src ./optee --platform imx-mx7dclsom {flags}");
    let (said, manifest) = build(here, &flags)?;
    assert_eq!(shell(here, sums)?, before, "the vendor's tree was changed");
    assert!(manifest.contains("PLATFORM=imx-mx7dclsom"), "{manifest}");
    Ok((said, manifest))
}

#[test]
fn a_vendors_tree_is_tuned() -> Result<()> {
    let (said, manifest) = build_tree("true", "")?;
    assert!(!said.contains("WARNING"), "{said}");
    assert!(manifest.contains("CFG_CC_OPT_LEVEL=2"), "{manifest}");
    assert!(!manifest.contains("CFG_TEASEL_ACCEL=n"), "{manifest}");
    Ok(())
}

#[test]
fn an_untested_version_is_named_and_built_without_code_that_does_not_fit() -> Result<()> {
    let change = "(cd optee; sed -i '/^CFG_OPTEE_REVISION_MINOR/s/[0-9]*$/99/' mk/config.mk
        grep -rl hash_subkey core | xargs sed -i s/hash_subkey/subkey/)";
    let (said, manifest) = build_tree(change, "--production --ta-key ./ta-key.pem")?;
    assert!(said.contains(UNTESTED) && said.contains("slower"), "{said}");
    for text in [UNTESTED, "CFG_TEASEL_ACCEL=n", r#""kind": "production""#] {
        assert!(manifest.contains(text), "{manifest}");
    }
    Ok(())
}

#[test]
fn the_var_som_mx7_builds_as_documented_and_bring_up_is_marked() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let here = scratch.path();
    let command = &store::documented("deployment.md", "The VAR-SOM-MX7")?[0];
    let flags = (command.trim_start_matches("cargo xtask image")).replace(" ta-key.", " ./ta-key.");
    let (said, manifest) = build(here, &format!("{flags} --crypto caam --allow-open-device"))?;

    let load_address = &fs::read(here.join("image/tee.bin"))?[16..20];
    assert_eq!(load_address, 0x9e00_0000_u32.to_le_bytes());
    assert!(
        said.contains("DEVELOPMENT") && !said.contains("untested"),
        "{said}"
    );
    for text in ["CFG_CRYPTO_DRIVER=y", r#""kind": "development""#] {
        assert!(manifest.contains(text), "{manifest}");
    }
    shell(here, "test -s image/overlay/etc/teasel/development-image").map(drop)
}
