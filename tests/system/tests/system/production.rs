//! Production firmware: storage anchored in RPMB, and no keys on a device that would expose them.

use std::fs;

use anyhow::Result;
use openssl::ec::{EcGroup, EcKey};
use openssl::nid::Nid;
use xtask::{Board, DeviceState, Firmware, Options};

use store::{Device, STOP_SUPPLICANT};

use crate::accidents;

/// Every way of entrusting something new to the device.
const MAKERS: [&str; 7] = [
    "teasel key create new --type p256",
    "teasel key import new /share/key.pem",
    "echo value | teasel secret put new",
    "echo value | teasel seal >/tmp/sealed",
    "teasel enrol",
    "teasel attest --provisioning-key --nonce 0011223344556677",
    "teasel pin /share/key.pub --yes",
];
const STORE: &str = "cd /var/lib/optee-client/data";

fn options(device: &Device, state: DeviceState) -> Options {
    Options {
        firmware: Firmware::Production,
        device: state,
        ..device.options()
    }
}

fn boot(device: &Device, state: DeviceState) -> Result<Board> {
    Board::boot(&options(device, state))
}

/// The statuses of `device-closed`, `secure-ram` and `rollback`.
fn doctor(board: &mut Board) -> Result<String> {
    board.check(
        r#"teasel doctor --json | jq -j '[.checks[]
            | select(.check | IN("device-closed", "secure-ram", "rollback")).status] | join(" ")'"#,
    )
}

fn assert_makes_nothing(device: &Device, state: DeviceState, remedy: &str) -> Result<Board> {
    let key = EcKey::generate(&*EcGroup::from_curve_name(Nid::X9_62_PRIME256V1)?)?;
    fs::write(device.path("share/key.pem"), key.private_key_to_pem()?)?;
    fs::write(device.path("share/key.pub"), key.public_key_to_pem()?)?;
    let mut board = boot(device, state)?;
    for command in MAKERS {
        let said = store::refusal(&mut board, command)?;
        assert!(said.contains(remedy), "{command}: {said}");
    }
    Ok(board)
}

#[test]
fn keys_outlive_a_power_cut_and_an_older_store_is_refused() -> Result<()> {
    let device = Device::new()?;
    let mut board = boot(&device, DeviceState::Ready)?;
    assert_eq!(doctor(&mut board)?, "ok ok ok");
    board.check("cd /proc/device-tree/soc; grep -a disabled */reset-controller@30390000/status")?;
    // Linux must not learn the seed of the core's layout.
    board.check("cd /proc/device-tree/secure-chosen; test ! -e kaslr-seed")?;
    store::create(&mut board, "revoked", "p256")?;
    board.check(&format!("{STORE}; cp -a tee older; sync"))?;
    board.check("teasel key delete revoked --yes")?;
    let kept = store::create(&mut board, "kept", "p256")?;
    board.cut_power()?;

    let mut board = boot(&device, DeviceState::BypassedTzasc)?;
    // A device that has lost its protection still serves the keys that it has.
    store::check_signs(&mut board, "kept", &kept)?;
    board.check(&format!("{STORE}; mv tee newer; mv older tee"))?;
    board.shut_down()?;

    let mut board = boot(&device, DeviceState::Ready)?;
    let said = store::refusal(&mut board, "teasel key public revoked")?;
    assert!(said.contains("storage"), "{said}");
    // Refusing it has harmed nothing.
    board.check(&format!("{STORE}; rm tee/*; cp -a newer/* tee"))?;
    assert_eq!(store::names(&mut board)?, ["kept"]);
    store::check_signs(&mut board, "kept", &kept)
}

#[test]
fn wrong_answers_about_rpmb_neither_roll_the_store_back_nor_stop_it() -> Result<()> {
    let device = Device::new()?;
    accidents::compile(&device, "faulty_answers", &["-shared", "-fPIC"])?;
    let mut board = boot(&device, DeviceState::Ready)?;
    board.check(&format!(
        "{STOP_SUPPLICANT}; LD_PRELOAD=/share/faulty_answers board-supplicant
         printf old | teasel secret put pw; {STORE}; cp -a tee older"
    ))?;

    for (fault, value) in [("unwritten", "old"), ("unconfirmed", "unconfirmed")] {
        let change = format!("touch /tmp/rpmb-{fault}; printf {fault} | teasel secret put pw");
        store::refusal(&mut board, &change)?;
        let read = format!("rm /tmp/rpmb-{fault}; teasel secret get pw");
        assert_eq!(board.check(&read)?, value);
    }
    board.check("printf new | teasel secret put pw")?;

    // `doctor` has the TAs read everything again.
    board.check("teasel doctor; touch /tmp/rpmb-not-found; teasel doctor")?;
    board.check(&format!("{STORE}; rm tee/*; cp -a older/* tee"))?;
    for fault in ["not-found", "not-found-twice"] {
        board.run(&format!("touch /tmp/rpmb-{fault}; teasel doctor"))?;
        store::refusal(&mut board, "teasel secret get pw | grep old")?;
    }
    board.check("test ! -e /tmp/rpmb-not-found-twice").map(drop)
}

#[test]
fn an_open_device_makes_nothing_and_says_why() -> Result<()> {
    let device = Device::new()?;
    let mut board = assert_makes_nothing(&device, DeviceState::Open, "close the device")?;
    assert!(doctor(&mut board)?.starts_with("failed ok"));
    Ok(())
}

#[test]
#[ignore = "soak"]
fn unprotected_ram_makes_nothing_and_says_why() -> Result<()> {
    let device = Device::new()?;
    let mut board = assert_makes_nothing(&device, DeviceState::BypassedTzasc, "enable the tzasc")?;
    assert_eq!(doctor(&mut board)?, "ok failed ok");
    Ok(())
}

#[test]
#[ignore = "soak"]
fn an_alias_of_secure_ram_is_found() -> Result<()> {
    assert_makes_nothing(&Device::new()?, DeviceState::AliasedRam, "true size").map(drop)
}

#[test]
#[ignore = "soak"]
fn without_rpmb_an_open_device_begins_no_store_that_closing_would_lock() -> Result<()> {
    let device = Device::new()?;
    let without_rpmb = |state| Options {
        no_rpmb: true,
        ..options(&device, state)
    };
    let mut board = Board::boot(&without_rpmb(DeviceState::Open))?;
    assert_eq!(doctor(&mut board)?, "failed ok warning");
    let said = store::refusal(&mut board, "teasel key list")?;
    assert!(said.contains("close the device"), "{said}");
    board.check(&format!("{STORE}; test ! -e tee/dirf.db"))?;
    board.shut_down()?;

    let mut board = Board::boot(&without_rpmb(DeviceState::Ready))?;
    let key = store::create(&mut board, "key", "p256")?;
    board.shut_down()?;
    // Earlier releases made keys on open devices. The shim's device key is the same in both states.
    let mut board = Board::boot(&without_rpmb(DeviceState::Open))?;
    store::check_signs(&mut board, "key", &key)
}

#[test]
#[ignore = "soak"]
fn a_build_for_bring_up_makes_keys_on_an_open_device_and_admits_it() -> Result<()> {
    let device = Device::new()?;
    let mut board = Board::boot(&Options {
        allow_open_device: true,
        ..options(&device, DeviceState::Open)
    })?;
    let key = store::create(&mut board, "key", "p256")?;
    store::check_signs(&mut board, "key", &key)?;
    assert_eq!(doctor(&mut board)?, "warning ok warning");
    let said = board.check("rm -f /etc/teasel/development-image; teasel doctor")?;
    assert!(said.contains("a development image"), "{said}");
    Ok(())
}

#[test]
#[ignore = "soak"]
fn only_a_build_for_the_factory_writes_the_rpmb_key_or_resets_the_store() -> Result<()> {
    let device = Device::new()?;
    let factory = |state| Options {
        optee_options: ["CFG_RPMB_WRITE_KEY=y", "CFG_REE_FS_ALLOW_RESET=y"]
            .map(String::from)
            .into(),
        ..options(&device, state)
    };
    let mut board = boot(&device, DeviceState::BlankRpmb)?;
    let said = store::refusal(&mut board, "teasel doctor")?;
    assert!(said.contains("rpmb key is written"), "{said}");
    board.shut_down()?;
    let mut board = Board::boot(&factory(DeviceState::BlankRpmb))?;
    assert_eq!(doctor(&mut board)?, "ok ok warning");
    board.shut_down()?;

    let mut board = boot(&device, DeviceState::Ready)?;
    store::create(&mut board, "old", "p256")?;
    board.check(&format!("{STORE}; cp -a tee before"))?;
    board.check(&store::documented("recovery.md", "Wipe the store")?[0])?;
    let mut board = board.reboot()?;
    store::refusal(&mut board, "teasel key create new --type p256")?;
    board.shut_down()?;
    let mut board = Board::boot(&factory(DeviceState::Ready))?;
    board.check("teasel doctor")?;
    board.shut_down()?;

    let mut board = boot(&device, DeviceState::Ready)?;
    store::create(&mut board, "new", "p256")?;
    assert_eq!(store::names(&mut board)?, ["new"]);
    board.check(&format!("{STORE}; rm -r tee; mv before tee"))?;
    store::refusal(&mut board.reboot()?, "teasel key public old").map(drop)
}

/// The firmware calls itself production, and only its public device key gives the shim away.
#[test]
#[ignore = "soak"]
fn a_statement_carries_the_state_and_the_emulator_is_not_called_genuine() -> Result<()> {
    let device = Device::new()?;
    let mut board = boot(&device, DeviceState::Ready)?;
    board.check(
        "openssl3 req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout root.key \
            -subj /CN=root -out root.pem
        teasel enrol >device.csr
        openssl3 x509 -req -in device.csr -copy_extensions copy -CA root.pem -CAkey root.key >device.pem
        teasel attest --provisioning-key --nonce 0011223344556677 >statement.pem",
    )?;
    let verify =
        "teasel verify statement.pem --root root.pem --device device.pem --nonce 0011223344556677";
    let said = store::refusal(&mut board, verify)?;
    assert!(said.contains("--allow-development"), "{said}");
    board.check(&format!(
        "{verify} --allow-development --json |
            jq -e '[.development, .device_closed, .secure_ram, .rollback_protected] | all'"
    ))?;
    Ok(())
}
