//! The command, as the manual gives it.

use anyhow::Result;
use store::Device;
use teasel_descriptor::Ta;

use crate::site::{Site, documented};
use crate::{boot, check_provider};

const INSTALL: &str = "cd teasel; cargo xtask install --target armv7-unknown-linux-gnueabihf";

#[test]
fn an_ordinary_users_offline_build_boots_and_signs_through_every_front_end() -> Result<()> {
    let (site, device) = (Site::enter(), Device::new()?);
    assert_eq!(site.check("find out/first ! -perm 644 ! -perm 755")?, "");
    site.check("test -s out/first/usr/share/man/man1/teasel.1; test -s out/first/etc/teasel/development-image")?;
    assert_eq!(site.check("grep -rlF \"$SITE\" out/first || true")?, "");
    // The first root has OpenSSL 3, and this one has 1.1.1.
    site.check(&format!(
        "{INSTALL} --sysroot $SITE/bullseye --only engine --build-dir $SITE/engine --destdir $SITE/out/engine"
    ))?;
    assert_eq!(site.listing("out/engine")?.len(), 3);

    let mut board = boot(&site, &device, &["out/first", "out/engine"])?;
    board.check("board-supplicant")?;
    let key = store::create(&mut board, "gateway", "p256")?;
    store::check_signs(&mut board, "gateway", &key)?;
    check_provider(&mut board, "")?;
    let checks = board.run("teasel doctor")?.stdout;
    println!("{}", String::from_utf8_lossy(&checks));
    board.check(
        "echo value | teasel secret put note; test \"$(teasel secret get note)\" = value
         pkcs11-tool --module /usr/lib/*/pkcs11/teasel.so --list-objects | grep gateway",
    )?;
    Ok(())
}

#[test]
fn tas_that_are_signed_elsewhere_or_later_load() -> Result<()> {
    let site = Site::enter();
    let tas = format!("{INSTALL} --sysroot $SYSROOT --dev-kit $KIT --only tas --ta-arithmetic");
    let elsewhere = format!(
        "{tas} --ta-key $SITE/out/ta.pub --signatures $SITE/out/signing --destdir $SITE/out/elsewhere"
    );
    site.check(
        "openssl rsa -in $KEY -pubout -out out/ta.pub; mkdir out/keys; cp $KEY out/keys/ta_key.pem",
    )?;
    let stopped = site.run(&elsewhere)?;
    let said = String::from_utf8(stopped.stderr)?;
    assert!(!stopped.status.success() && !site.path("out/elsewhere").exists());
    assert_eq!(said.matches(".digest as ").count(), Ta::ALL.len(), "{said}");
    let sign = &store::documented("secure-boot.md", "Keeping the keys elsewhere")?[1];
    site.check(&format!("cd out\n{sign}"))?;
    site.check(&elsewhere)?;

    site.check(&format!(
        "{tas} --unsigned-tas $SITE/out/unsigned --destdir $SITE/out/later"
    ))?;
    assert_eq!(site.check("find out/later -name '*.ta'")?, "");
    let sign = &documented("Signing the TAs")?[0];
    site.check(&format!("cd out; ROOT=later; umask 022\n{sign}"))?;

    for tas in ["out/elsewhere", "out/later"] {
        let directory = format!("{tas}/usr/lib/optee_armtz");
        assert_eq!(site.listing(&directory)?.len(), Ta::ALL.len());
        let device = Device::new()?;
        let mut board = boot(&site, &device, &["out/first", tas])?;
        board.check("board-supplicant; teasel key create gateway --type p256; echo value | teasel secret put note")?;
        check_provider(&mut board, "")?;
    }
    Ok(())
}
