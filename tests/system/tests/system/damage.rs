//! A full or damaged disk gives a clear error, and costs no more than it must.

use anyhow::Result;
use store::Device;

/// Keeps a copy of a file in `/data/intact`, and overwrites the part that OP-TEE checks first.
fn damage(file: &str) -> String {
    format!("cp {file} /data/intact; head -c 4096 /dev/urandom | dd of={file} conv=notrunc")
}

const FILL: &str = "fallocate --length 1G /data/filler || true
    for _ in 1 2; do cat /dev/zero >>/data/rest || true; sync; done";

#[test]
fn a_full_or_read_only_disk_is_named_and_keys_can_still_be_deleted() -> Result<()> {
    let device = Device::new()?;
    let mut board = device.boot()?;
    let old = store::create(&mut board, "old", "p256")?;
    board.check(
        "for name in a b; do teasel key create $name --type aes128; done
         head -c 60000 /dev/urandom | teasel secret put large",
    )?;
    // OP-TEE writes to the store when it first loads a TA, which leaves the cipher TA for `doctor`.
    store::check_signs(&mut board, "old", &old)?;

    board.check("busybox mount -o remount,ro /var/lib/optee-client/data")?;
    for command in ["teasel key delete a --yes", "teasel doctor"] {
        let said = store::refusal(&mut board, command)?;
        assert!(said.contains("its disk is read-only"), "{said}");
        assert!(!said.contains("fewer clients"), "{said}");
    }
    store::check_signs(&mut board, "old", &old)?;
    board.check("busybox mount -o remount,rw /var/lib/optee-client/data")?;

    board.check(FILL)?;
    for change in [
        "teasel key create new --type p256",
        "echo value | teasel secret put new",
    ] {
        let said = store::refusal(&mut board, change)?;
        assert!(said.contains("disk may be full"), "{said}");
    }
    // Whatever one deletion frees is gone again before the next.
    for deletion in [
        "key delete a --yes",
        "secret delete large",
        "key delete b --yes",
    ] {
        board.check(&format!("teasel {deletion}; {FILL}"))?;
    }

    let mut board = board.reboot()?;
    assert_eq!(store::names(&mut board)?, ["old"]);
    store::check_signs(&mut board, "old", &old)?;
    board.check("rm /data/filler /data/rest; sync")?;
    let new = store::create(&mut board, "new", "p256")?;
    store::check_signs(&mut board, "new", &new)?;
    board.check("teasel doctor").map(drop)
}

#[test]
#[ignore = "soak"]
fn a_device_with_a_full_disk_can_be_reset() -> Result<()> {
    let device = Device::new()?;
    let mut board = device.boot()?;
    board.check("teasel key create old --type p256; echo value | teasel secret put old")?;
    board.check(FILL)?;
    board.check("teasel reset --yes")?;
    assert_eq!(board.check("teasel key list; teasel secret list")?, "");
    Ok(())
}

#[test]
fn a_damaged_object_spares_the_other_keys() -> Result<()> {
    let device = Device::new()?;
    let mut board = device.boot()?;
    let spared = store::create(&mut board, "spared", "p256")?;
    board.check("ls /data/tee >/tmp/before")?;
    let victim = store::create(&mut board, "victim", "p256")?;
    // The key's shard is written first, and then the catalog.
    let object = board.check("ls /data/tee | comm -13 /tmp/before - | head -n 1")?;
    board.check(&damage(&format!("/data/tee/{}", object.trim())))?;

    // The second boot shows that looking at the damage has not hidden it.
    for _ in 0..2 {
        board = board.reboot()?;
        store::check_signs(&mut board, "spared", &spared)?;
        let said = store::refusal(&mut board, "teasel key public victim")?;
        assert!(said.contains("damaged"), "{said}");
        let said = store::refusal(&mut board, "teasel doctor")?;
        assert!(said.contains("damaged objects: 1"), "{said}");
    }
    board.check(&format!("cp /data/intact /data/tee/{}", object.trim()))?;
    board.check("teasel doctor")?;
    store::check_signs(&mut board, "victim", &victim)
}

#[test]
fn a_store_without_a_readable_index_is_not_taken_for_an_empty_one_or_replaced() -> Result<()> {
    const INDEX: &str = "/data/tee/dirf.db";
    let device = Device::new()?;
    let mut board = device.boot()?;
    let key = store::create(&mut board, "key", "p256")?;
    board.check(&damage(INDEX))?;

    let mut board = board.reboot()?;
    let blank = format!("dd if=/dev/zero of={INDEX} bs=4096 count=1 conv=notrunc");
    for accident in ["true", &blank, &format!("rm {INDEX}")] {
        let damaged = board.check(&format!("{accident}; sha256sum /data/tee/*"))?;
        let said = store::refusal(&mut board, "teasel doctor")?;
        assert!(said.contains("unreadable"), "{said}");
        for command in ["teasel key list", "teasel key create new --type p256"] {
            let said = store::refusal(&mut board, command)?;
            assert!(said.contains("damaged"), "{said}");
        }
        assert_eq!(board.check("sha256sum /data/tee/*")?, damaged);
    }

    board.check(&format!("cp /data/intact {INDEX}"))?;
    store::check_signs(&mut board, "key", &key)
}
