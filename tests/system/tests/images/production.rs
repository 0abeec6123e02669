//! Signing keys, and the production build, which the emulator cannot boot.

use std::os::unix::fs::symlink;

use anyhow::Result;
use xtask::{Target, cross};

use crate::{image, shell, try_image};

#[test]
fn an_insecure_production_build_is_refused() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let here = scratch.path();
    symlink(cross::dev_kit(&Target::ARMHF)?, here.join("kit"))?;
    shell(
        here,
        "openssl rsa -in kit/keys/default_ta.pem -traditional >copy.pem; openssl genrsa 1024 >small.pem",
    )?;
    for (flags, complaint) in [
        ("", "--ta-key"),
        ("--ta-key ./copy.pem", "everybody has"),
        ("--ta-key ./small.pem", "1024 bits"),
        (
            "--ta-key ./copy.pem --optee-option CFG_INSECURE=y",
            "decides CFG_INSECURE",
        ),
    ] {
        let output = try_image(here, &format!("--production --out ./image {flags}"))?;
        let said = String::from_utf8(output.stderr)?;
        assert!(
            !output.status.success() && said.contains(complaint),
            "{said}"
        );
    }
    assert!(!here.join("image").exists());
    Ok(())
}

#[test]
fn production_is_built_with_a_key_that_is_kept_elsewhere() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let here = scratch.path();
    symlink(cross::dev_kit(&Target::ARMHF)?, here.join("kit"))?;
    shell(
        here,
        "openssl genrsa 2048 >ta-key.pem; openssl rsa -in ta-key.pem -pubout >ta-key.pub",
    )?;
    let flags = "--production --out ./image --ta-key ./ta-key.pub --signatures ./signing";

    let unsigned = try_image(here, flags)?;
    let said = String::from_utf8(unsigned.stderr)?;
    assert!(
        !unsigned.status.success() && said.contains("vault.sig"),
        "{said}"
    );
    shell(
        here,
        &store::documented("deployment.md", "The signing key")?[2],
    )?;
    image(here, flags)?;

    shell(
        here,
        r#"for ta in image/overlay/usr/lib/optee_armtz/*.ta; do
            /usr/bin/python3 kit/scripts/sign_encrypt.py verify --key ta-key.pub \
                --uuid "$(basename "$ta" .ta)" --in "$ta"
        done
        test ! -e image/overlay/etc/teasel/development-image
        grep '"production"' image/manifest.json"#,
    )?;

    let firmware = std::fs::read(here.join("image/tee-raw.bin"))?;
    let holds = |bytes: &[u8]| memchr::memmem::find(&firmware, bytes).is_some();
    let key = openssl::rsa::Rsa::public_key_from_pem(&std::fs::read(here.join("ta-key.pub"))?)?;
    assert!(
        holds(&key.n().to_vec()),
        "the firmware does not trust the key"
    );
    assert!(holds(b"fsl,sec-v4.0"), "the firmware has no CAAM driver");
    assert!(!holds(b"seeding RNG with zeroes"));
    Ok(())
}
