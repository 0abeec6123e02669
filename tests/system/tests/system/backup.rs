//! The commands of docs/recovery.md.

use anyhow::Result;
use store::Device;
use xtask::Board;

fn follow(board: &mut Board, heading: &str) -> Result<String> {
    board.check(&store::documented("recovery.md", heading)?.concat())
}

#[test]
#[ignore = "soak"]
fn a_store_is_backed_up_rotated_restored_and_wiped() -> Result<()> {
    let device = Device::new()?;
    let mut board = device.boot()?;
    let old = store::create(&mut board, "gateway", "p256")?;
    board.check("printf hunter2 | teasel secret put password")?;
    follow(&mut board, "Back up")?;

    follow(&mut board, "Rotate a key")?;
    assert_eq!(store::names(&mut board)?, ["gateway-2"]);
    board.check(
        "cd /data; openssl req -in gateway-2.csr -pubkey -noout >new.pub
         OPENSSL_CONF=/etc/teasel/engine.cnf openssl dgst -sign gateway.key new.pub >signature
         openssl dgst -verify new.pub -signature signature new.pub",
    )?;

    follow(&mut board, "Restore")?;
    assert_eq!(store::names(&mut board)?, ["gateway"]);
    follow(&mut board, "Undo a restore")?;
    assert_eq!(store::names(&mut board)?, ["gateway-2"]);
    follow(&mut board, "Restore")?;
    let mut board = board.reboot()?;
    assert_eq!(store::names(&mut board)?, ["gateway"]);
    store::check_signs(&mut board, "gateway", &old)?;
    assert_eq!(board.check("teasel secret get password")?, "hunter2");

    follow(&mut board, "Wipe the store")?;
    let mut board = board.reboot()?;
    assert_eq!(store::names(&mut board)?, [""; 0]);
    store::refusal(&mut board, "teasel secret get password")?;
    assert!(!store::create(&mut board, "gateway", "p256")?.public_eq(&old));
    Ok(())
}
