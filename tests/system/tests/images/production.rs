//! The production build, with keys that are kept elsewhere.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use anyhow::Result;
use xtask::{Target, cross};

use crate::{card, hab, image, refusal, shell};

const FLAGS: &str = "--production --out ./image --root-files ./example \
                     --boot-keys ./public --ta-key ./public/crts/ta.pub --signatures ./signing";

/// Carries the requests to the keys, signs them as the manual says, and brings the answers back.
fn sign(here: &Path, round: usize) -> Result<()> {
    let commands = &store::documented("secure-boot.md", "Keeping the keys elsewhere")?[1 + round];
    let script =
        format!("cp -r signing keys; (cd keys; {commands}); cp keys/signing/*.sig signing");
    shell(here, &script).map(drop)
}

#[test]
fn production_is_built_with_keys_that_are_kept_elsewhere() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let here = scratch.path();
    symlink(cross::dev_kit(&Target::ARMHF)?, here.join("kit"))?;
    card::prepare(here)?;
    shell(here, "mkdir public; cp -r keys/crts public")?;

    // The root holds the signed TAs, so the boot chain is signed in a second round.
    for (round, wanted) in [
        (0, ["keys.sig", "vault.sig"]),
        (1, ["fit.sig", "u-boot.sig"]),
    ] {
        let said = refusal(here, FLAGS)?;
        assert!(wanted.iter().all(|name| said.contains(name)), "{said}");
        sign(here, round)?;
    }
    image(here, FLAGS)?;
    assert!(hab::enables_tzasc_first(&hab::check(here)?));
    shell(
        here,
        r#"for ta in image/overlay/usr/lib/optee_armtz/*.ta; do
            /usr/bin/python3 kit/scripts/sign_encrypt.py verify --key keys/crts/ta.pub \
                --uuid "$(basename "$ta" .ta)" --in "$ta"
        done
        test ! -e image/overlay/etc/teasel/development-image
        grep '"kind": "production"' image/manifest.json
        unsquashfs -offset 16M -cat image/sdcard.img etc/inittab >inittab
        grep serve-https inittab; test "$(grep -c bash inittab)" = 0"#,
    )?;

    let firmware = fs::read(here.join("image/tee-raw.bin"))?;
    let holds = |bytes: &[u8]| memchr::memmem::find(&firmware, bytes).is_some();
    let key = openssl::rsa::Rsa::public_key_from_pem(&fs::read(here.join("keys/crts/ta.pub"))?)?;
    assert!(
        holds(&key.n().to_vec()),
        "the firmware does not trust the key"
    );
    assert!(holds(b"fsl,sec-v4.0"), "the firmware has no CAAM driver");
    assert!(!holds(b"seeding RNG with zeroes"));

    // Another key for the FIT changes U-Boot too, and neither signature fits any more.
    shell(here, "cp public/crts/img_crt.pem public/crts/fit_crt.pem")?;
    let said = refusal(here, FLAGS)?;
    for name in ["fit.sig", "u-boot.sig"] {
        assert!(
            said.contains(&format!("{name} is not of this build")),
            "{said}"
        );
    }
    Ok(())
}

#[test]
fn the_production_firmware_serves_tls_from_the_card() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let example = xtask::checkout("firmware/device/example");
    xtask::image::card_for_the_emulator(&example, scratch.path())?;
    card::serves_tls(&scratch.path().join("sdcard.img")).map(drop)
}
