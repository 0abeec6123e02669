//! What CI runs: one development image, and the refusals that come before any build.

use std::os::unix::fs::symlink;

use anyhow::Result;
use store::Device;
use xtask::{Target, cross};

use crate::{card, hab, image, packages, refusal, shell};

#[test]
fn the_signed_card_serves_tls_and_the_packages_install() -> Result<()> {
    let device = Device::new()?;
    let here = device.path("");
    card::prepare(&here)?;
    image(&here, &format!("--out ./image {}", card::GATEWAY))?;
    shell(
        &device.path("image"),
        r#"grep -v -e sdcard.img -e squashfs SHA256SUMS | sha256sum --check
           grep '"development"' manifest.json; tar -tzf acceptance.tar.gz acceptance/run"#,
    )?;
    // This firmware does not program the TZASC, which would then keep Linux from all RAM.
    assert!(!hab::enables_tzasc_first(&hab::check(&here)?));
    card::serves_tls(&device.path("image/sdcard.img"))?;
    packages::install_and_keep_a_key(&device)
}

#[test]
fn an_insecure_or_impossible_build_is_refused() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let here = scratch.path();
    symlink(cross::dev_kit(&Target::ARMHF)?, here.join("kit"))?;
    shell(
        here,
        "openssl rsa -in kit/keys/default_ta.pem -traditional >copy.pem; openssl genrsa 1024 >small.pem",
    )?;
    for (flags, complaint) in [
        ("--production", "--ta-key"),
        ("--production --ta-key ./copy.pem", "everybody has"),
        ("--production --ta-key ./small.pem", "1024 bits"),
        (
            "--production --ta-key ./copy.pem --optee-option CFG_INSECURE=y",
            "decides CFG_INSECURE",
        ),
        ("--boot-keys ./kit", "needs --production"),
        ("--boot-keys ./kit --sign-development", "has no crts/"),
        ("--root-files ./copy.pem", "not a directory"),
        ("--board qemu-arm64 --root-files ./kit", "only the SABRE"),
    ] {
        let said = refusal(here, &format!("--out ./image {flags}"))?;
        assert!(said.contains(complaint), "{said}");
    }
    assert!(!here.join("image").exists());

    let error = xtask::image::generate_keys(here, 2048).unwrap_err();
    assert!(error.to_string().contains("never replaced"), "{error}");
    Ok(())
}
