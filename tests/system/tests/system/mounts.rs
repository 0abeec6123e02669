//! A store that is not there is never taken for a new device's, and is used once it is there.

use anyhow::Result;
use store::{Device, STOP_SUPPLICANT};
use xtask::Board;

const DATA: &str = "/var/lib/optee-client/data";
const IDENTITY: &str = "teasel enrol | openssl req -noout -pubkey";
const FORGET_NOTES: &str = "rm -rf /run/teasel-supplicant /var/lib/teasel-supplicant";

#[test]
fn a_store_that_is_hidden_or_late_is_waited_for() -> Result<()> {
    let device = Device::new()?;
    let mut board = device.boot()?;
    let key = store::create(&mut board, "gateway", "p256")?;
    board.check("printf real | teasel secret put pw; printf old | teasel seal >/data/old")?;
    let identity = board.check(IDENTITY)?;
    let mount = mount_command(&mut board)?;
    let unmount = format!("busybox umount {DATA}");

    for (hide, show) in [
        (&unmount[..], &mount[..]),
        ("mv /data/tee /data/away", "mv /data/away /data/tee"),
        ("mount -t tmpfs none /data/tee", "umount /data/tee"),
    ] {
        board.check(hide)?;
        assert_absent(&mut board)?;
        board.check(show)?;
        assert_eq!(board.check("teasel unseal </data/old")?, "old");
    }

    // A device whose root remembers nothing knows of the partition from fstab.
    let restart_unaware = format!("{STOP_SUPPLICANT}; {FORGET_NOTES}; board-supplicant");
    board.check(&format!(
        "{unmount}; echo 'LABEL=data {DATA} ext4 nofail' >>/etc/fstab; {restart_unaware}"
    ))?;
    assert_absent(&mut board)?;

    // With no sign of it at all, a store is started. The real one takes over when it comes.
    board.check(&format!(
        "sed -i /LABEL=data/d /etc/fstab; {restart_unaware}; teasel key create gateway --type p256
         printf early | teasel secret put pw; teasel seal </dev/null >/dev/null; {mount}"
    ))?;
    assert!(store::public_key(&mut board, "gateway")?.public_eq(&key));
    assert_eq!(board.check("teasel secret get pw")?, "real");
    assert_eq!(board.check(IDENTITY)?, identity);
    board.check("printf new | teasel seal >/data/new; mv /data/tee /data/away")?;

    // Now only the partition tells, and no TA is loaded.
    let mut board = board.reboot()?;
    assert_absent(&mut board)?;
    board.check("mv /data/away /data/tee")?;
    assert_eq!(board.check("teasel unseal </data/new")?, "new");
    store::check_signs(&mut board, "gateway", &key)
}

#[test]
fn no_key_is_kept_in_ram_unless_the_supplicant_is_told_to() -> Result<()> {
    let device = Device::new()?;
    let mut board = device.boot()?;
    let key = store::create(&mut board, "gateway", "p256")?;
    let mount = mount_command(&mut board)?;
    let tmpfs = format!("busybox mount -t tmpfs none {DATA}");
    let overlay = format!(
        "mkdir /tmp/lower /tmp/upper /tmp/work
         busybox mount -t overlay -o lowerdir=/tmp/lower,upperdir=/tmp/upper,workdir=/tmp/work none {DATA}"
    );
    let stop = format!("{STOP_SUPPLICANT}; {FORGET_NOTES}; busybox umount -l {DATA}");

    for volatile in [&tmpfs, &overlay] {
        board.check(&format!("{stop}; {volatile}; board-supplicant"))?;
        for command in [
            "teasel seal </dev/null",
            "teasel key create early --type p256",
            "printf early | teasel secret put pw",
            "teasel enrol",
        ] {
            let said = store::refusal(&mut board, command)?;
            assert!(said.contains("its disk is mounted"), "{command}: {said}");
        }
        let said = store::refusal(&mut board, "teasel doctor")?;
        assert!(said.contains("is in ram"), "{said}");
        board.check(&mount)?;
        store::check_signs(&mut board, "gateway", &key)?;
    }

    board.check(&format!(
        "{stop}; {tmpfs}; tee-supplicant --daemonize --fs-parent-path {DATA}/tee"
    ))?;
    let trial = store::create(&mut board, "trial", "p256")?;
    store::check_signs(&mut board, "trial", &trial)
}

/// The command that mounts the store's disk again. It must still be mounted now.
fn mount_command(board: &mut Board) -> Result<String> {
    let disk = board.check(&format!("findmnt --noheadings --output SOURCE {DATA}"))?;
    Ok(format!("busybox mount -t ext4 {} {DATA}", disk.trim()))
}

fn assert_absent(board: &mut Board) -> Result<()> {
    let files = format!("find {DATA} -printf '%p %s %T@\\n'");
    let before = board.check(&files)?;
    for command in ["teasel seal </dev/null", "teasel key list", "teasel doctor"] {
        let said = store::refusal(board, command)?;
        assert!(said.contains("its disk is mounted"), "{command}: {said}");
    }
    assert_eq!(board.check(&files)?, before);
    Ok(())
}
