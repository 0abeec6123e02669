//! `acceptance.tar.gz`, on the emulator in place of a real board.

use std::fs;

use anyhow::Result;
use store::Device;
use xtask::{Board, Options, SerialConsole};

use crate::{image, shell};

#[test]
fn it_passes_on_the_board_and_leaves_the_store_as_it_was() -> Result<()> {
    let device = Device::new()?;
    image(&device.path(""), "--out ./image --no-card")?;
    shell(&device.path(""), "cp image/acceptance.tar.gz share")?;

    let mut board = Board::boot(&Options {
        timeout: Some(3600),
        ..device.options()
    })?;
    // The benchmarks' keys have these names in the source.
    let key = store::create(&mut board, "p256", "p256")?;
    board.check("printf old | teasel secret put rsa2048; echo old | teasel seal >/tmp/sealed")?;
    let commands = &store::documented("acceptance.md", "Running it")?[0];
    let output = board.run(&format!("cd /share\n{commands}"))?;
    store::check_signs(&mut board, "p256", &key)?;
    assert_eq!(store::names(&mut board)?, ["p256"]);
    let kept = board.check("teasel secret get rsa2048; teasel unseal </tmp/sealed")?;
    assert_eq!(kept, "oldold\n");
    board.shut_down()?;

    let report = fs::read_to_string(device.path("share/report.txt"))?;
    println!("{report}");
    let verdicts = |word| -> Vec<_> {
        let rest = report.lines().filter_map(|line| line.strip_prefix(word));
        rest.map(str::trim).collect()
    };
    assert_eq!(
        verdicts("pass "),
        [
            "doctor finds no fault",
            "conformance: operations",
            "conformance: arithmetic",
            "benchmarks with OpenSSL 1.1",
            "benchmarks with OpenSSL 3",
            "the store lists the same keys and secrets as before",
        ]
    );
    assert_eq!(
        verdicts("FAIL "),
        ["doctor warns that the device is not fit for real keys"]
    );
    assert!(verdicts("not run ")[0].contains("no /dev/mem"));
    assert_eq!(output.status, 1);
    Ok(())
}

/// The card's kernel has /dev/mem, and QEMU protects nothing.
#[test]
fn its_hardware_checks_fail_on_a_board_that_is_open() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let here = scratch.path();
    image(here, "--out ./image --no-card")?;
    shell(
        here,
        "mkdir -p files/opt; tar -C files/opt -xf image/acceptance.tar.gz",
    )?;
    image(here, "--out ./image --root-files ./files")?;

    let mut console = SerialConsole::boot(&here.join("image/sdcard.img"))?;
    console.expect("DEVELOPMENT")?;
    console.expect("# ")?;
    console.type_line("/opt/acceptance/run /tmp/report hardware bypass")?;
    let said = console.expect(" failed, ")?;
    println!("{said}");
    for line in [
        "FAIL     the device is open",
        "FAIL     the TZASC is bypassed",
        "FAIL     Linux reads OP-TEE's memory at 0xbe000000",
        // QEMU has no RAM there.
        "pass     Linux gets a bus error at 0xfe000000",
        "not run  bypassing the TZASC",
        "FAIL     Linux can write to the reset controller",
        "watchdog: /dev/watchdog0",
        "clock: /dev/rtc0",
    ] {
        assert!(said.contains(line), "{line}");
    }
    Ok(())
}
