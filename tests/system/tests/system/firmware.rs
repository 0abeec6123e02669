//! What must hold on each build of the firmware.

use anyhow::Result;
use xtask::{Board, Firmware, Options};

use store::Device;

#[test]
fn two_fresh_boots_never_generate_the_same_key() -> Result<()> {
    first_keys_differ(Firmware::Stock)
}

#[test]
#[ignore = "soak"]
fn nor_do_they_on_tuned_firmware() -> Result<()> {
    first_keys_differ(Firmware::Tuned)
}

/// Both firmwares seed their generator with zeroes, and counting instructions removes the jitter
/// that might hide it.
fn first_keys_differ(firmware: Firmware) -> Result<()> {
    let first_key = || {
        let options = Options {
            firmware,
            icount: true,
            ..Options::default()
        };
        store::create(&mut Board::boot(&options)?, "first", "p256")
    };
    assert!(!first_key()?.public_eq(&*first_key()?));
    Ok(())
}

#[test]
fn keys_survive_a_reboot_and_a_change_of_firmware() -> Result<()> {
    let device = Device::new()?;
    let mut board = device.boot()?;
    let rsa = store::create(&mut board, "rsa", "rsa2048")?;
    let ec = store::create(&mut board, "ec", "p256")?;
    store::create(&mut board, "deleted", "p256")?;
    board.check("teasel key delete deleted --yes")?;

    let mut board = board.reboot()?;
    assert_eq!(store::names(&mut board)?, ["ec", "rsa"]);
    store::check_signs(&mut board, "rsa", &rsa)?;
    board.shut_down()?;

    let mut board = Board::boot(&Options {
        firmware: Firmware::Stock,
        ..device.options()
    })?;
    store::check_signs(&mut board, "ec", &ec)
}

#[test]
#[ignore = "soak"]
fn results_are_right_without_dynamic_shared_memory() -> Result<()> {
    let mut board = Board::boot(&Options {
        no_dynamic_shm: true,
        ..Options::default()
    })?;
    // The input is larger than the firmware's whole pool of shared memory.
    board.check(
        r#"cd /tmp; head -c 3000001 /dev/urandom >data
        cipher="-aes-256-cbc -K $(openssl rand -hex 32) -iv $(openssl rand -hex 16) -in data"
        openssl dgst -sha256 -binary data >digest; openssl enc $cipher >ciphertext
        for transfer in shared copy; do
            export TEASEL_TRANSFER=$transfer TEASEL_CALL_LOG=/tmp/calls
            for openssl in "openssl %s -engine teasel" \
                "openssl3 %s -provider teasel -provider default -propquery ?provider=teasel"; do
                : >calls
                $(printf "$openssl" dgst) -sha256 -binary data | cmp - digest
                $(printf "$openssl" enc) $cipher | cmp - ciphertext
                grep -q class=digest calls; grep -q class=cipher calls
            done
        done"#,
    )?;
    let key = store::create(&mut board, "key", "p256")?;
    store::check_signs(&mut board, "key", &key)?;
    assert!(
        board
            .console()?
            .contains("Dynamic shared memory is disabled")
    );
    Ok(())
}
