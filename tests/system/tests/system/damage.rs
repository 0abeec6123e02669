//! A full or damaged disk gives a clear error, and costs no more than it must.

use anyhow::Result;
use store::Device;

/// Keeps a copy of a file in `/data/intact`, and overwrites the part that OP-TEE checks first.
fn damage(file: &str) -> String {
    format!("cp {file} /data/intact; head -c 4096 /dev/urandom | dd of={file} conv=notrunc")
}

#[test]
fn a_full_disk_refuses_new_keys_and_keeps_the_old() -> Result<()> {
    let device = Device::new()?;
    let mut board = device.boot()?;
    let old = store::create(&mut board, "old", "p256")?;
    board.check(
        "fallocate --length 1G /data/filler || true; cat /dev/zero >/data/rest || true; sync
         cat /dev/zero >>/data/rest || true",
    )?;
    for change in [
        "teasel key create new --type p256",
        "echo value | teasel secret put new",
    ] {
        let said = store::refusal(&mut board, change)?;
        assert!(said.contains("disk may be full"), "{said}");
    }
    store::check_signs(&mut board, "old", &old)?;

    let mut board = board.reboot()?;
    assert_eq!(store::names(&mut board)?, ["old"]);
    board.check("rm /data/filler /data/rest; sync")?;
    let new = store::create(&mut board, "new", "p256")?;
    store::check_signs(&mut board, "new", &new)?;
    board.check("teasel doctor").map(drop)
}

#[test]
fn a_damaged_object_spares_the_other_keys() -> Result<()> {
    let device = Device::new()?;
    let mut board = device.boot()?;
    let spared = store::create(&mut board, "spared", "p256")?;
    board.check("ls /data/tee >/tmp/before")?;
    store::create(&mut board, "victim", "p256")?;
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
    Ok(())
}

#[test]
fn an_unreadable_store_is_not_taken_for_an_empty_one_or_replaced() -> Result<()> {
    let device = Device::new()?;
    let mut board = device.boot()?;
    let key = store::create(&mut board, "key", "p256")?;
    board.check(&damage("/data/tee/dirf.db"))?;
    let damaged = board.check("sha256sum /data/tee/*")?;

    let mut board = board.reboot()?;
    let said = store::refusal(&mut board, "teasel doctor")?;
    assert!(said.contains("unreadable"), "{said}");
    for command in ["teasel key list", "teasel key create new --type p256"] {
        let said = store::refusal(&mut board, command)?;
        assert!(said.contains("damaged"), "{said}");
    }
    assert_eq!(board.check("sha256sum /data/tee/*")?, damaged);

    board.check("cp /data/intact /data/tee/dirf.db")?;
    store::check_signs(&mut board.reboot()?, "key", &key)
}

#[test]
fn a_lost_index_is_told_from_a_new_device() -> Result<()> {
    let device = Device::new()?;
    let mut board = device.boot()?;
    let said = board.check("teasel doctor")?;
    assert!(!said.contains("storage-files"), "{said}");
    store::create(&mut board, "key", "p256")?;
    board.check("rm /data/tee/dirf.db")?;
    let said = store::refusal(&mut board.reboot()?, "teasel doctor")?;
    assert!(said.contains("unreadable"), "{said}");
    Ok(())
}
