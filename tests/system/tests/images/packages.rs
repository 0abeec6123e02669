//! The packages, on the emulated board and in an older root.

use anyhow::Result;
use store::{Device, STOP_SUPPLICANT};
use xtask::{Board, Options, Target, cross};

use crate::{image, shell};

fn boot_without_teasel(device: &Device) -> Result<Board> {
    let mut board = Board::boot(&Options {
        without_teasel: true,
        ..device.options()
    })?;
    board.check("if command -v teasel; then false; fi")?;
    Ok(board)
}

/// Installs the packages of the `image` in the device's directory, and purges them.
pub fn install_and_keep_a_key(device: &Device) -> Result<()> {
    shell(&device.path("image"), "cp *.deb ../share")?;
    let install = "dpkg --install /share/*.deb";
    let mut board = boot_without_teasel(device)?;
    board.check(&format!(
        "groupdel tee; {install}; getent group tee; test -s /usr/share/man/man1/teasel.1"
    ))?;
    board.check(
        "unit=$(ls /usr/lib/systemd/system/tee-supplicant*.service); grep -x Restart=always $unit.d/*.conf",
    )?;
    let key = store::create(&mut board, "gateway", "p256")?;
    board.check(
        "OPENSSL_CONF=/etc/teasel/provider.cnf openssl3 req -new -subj /CN=gateway -key teasel:gateway",
    )?;
    board.check(
        "module=/usr/lib/arm-linux-gnueabihf/pkcs11/teasel.so
         dpkg --listfiles teasel-pkcs11 | grep -cx -e $module -e /usr/share/p11-kit/modules/teasel.module | grep -x 2
         pkcs11-tool --module $module --list-objects --type privkey | grep 'label: *gateway'",
    )?;
    board.check(&format!("{install}; dpkg --purge teasel teasel-engine teasel-pkcs11 teasel-provider teasel-tas; test ! -e /etc/teasel/engine.cnf"))?;

    let mut board = board.reboot()?;
    board.check(install)?;
    store::check_signs(&mut board, "gateway", &key)
}

#[test]
fn a_build_for_a_bullseye_sysroot_and_a_given_kit_runs_in_a_bullseye_root() -> Result<()> {
    let device = Device::new()?;
    let root = xtask::debian_root(
        "bullseye",
        &Target::ARMHF,
        &["libc6-dev", "dash", "openssl"],
    )?;
    let kit = cross::dev_kit(&Target::ARMHF)?;
    std::os::unix::fs::symlink(&root, device.path("root"))?;
    std::os::unix::fs::symlink(&kit, device.path("kit"))?;
    image(
        &device.path(""),
        "--out ./image --sysroot ./root --dev-kit ./kit",
    )?;
    shell(
        &device.path(""),
        "test ! -e image/sdcard.img; cp image/teasel-overlay_*.tar.gz share
         tar -C root/ --exclude '*.a' --exclude usr/include --exclude usr/share --exclude gconv -cf share/root.tar .",
    )?;

    // bullseye has no libteec, and its /lib is not /usr/lib.
    let mut board = boot_without_teasel(&device)?;
    board.check(STOP_SUPPLICANT)?;
    board.check(
        "mkdir -p /tmp/old/dev; cd /tmp/old; tar -xf /share/root.tar; tar -xf /share/*.tar.gz
         cp /usr/lib/*/libteec.so.1 usr/lib; mount --bind /dev dev; cp -r usr/lib/optee_armtz lib
         test -e lib/*/libc-2.31.so
         chroot . tee-supplicant --daemonize --fs-parent-path /var/lib/tee
         chroot . teasel key create old --type p256
         OPENSSL_CONF=/etc/teasel/engine.cnf chroot . openssl req -x509 -subj /CN=old \
             -engine teasel -keyform engine -key teasel:old >/tmp/old.crt
         openssl verify -check_ss_sig -CAfile /tmp/old.crt /tmp/old.crt",
    )?;
    Ok(())
}
