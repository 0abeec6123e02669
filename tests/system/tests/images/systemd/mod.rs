//! A device's life under systemd, following docs/systemd.md. Boots are slow, so it is one test.

mod disk;
mod services;

use std::fs;

use anyhow::{Context, Result, ensure};
use store::Device;
use xtask::image::systemd::{write_disk, write_packages};
use xtask::{Board, Options};

const STORE_MOUNT: &str = r"var-lib-optee\x2dclient-data.mount";
const SUPPLICANT: &str = "tee-supplicant.service";
const DISK: &str = "teasel-disk@data.service";

/// Holds the store's mount back until all that fails to wait for it has started.
const LATE_STORE: &str = r"cd /etc/systemd/system
printf '%s\n' '[Service]' Type=oneshot RemainAfterExit=yes 'ExecStart=sleep 10' >late.service
mkdir 'var-lib-optee\x2dclient-data.mount.d'
printf '%s\n' '[Unit]' Wants=late.service After=late.service >'var-lib-optee\x2dclient-data.mount.d/late.conf'";

/// An ordinary user's service, with the drop-in for those that have no sandbox.
const PLAIN_SERVICE: &str = r"cd /etc/systemd/system
printf '%s\n' '[Service]' Type=oneshot RemainAfterExit=yes User=alice 'ExecStart=teasel key list' \
    '[Install]' WantedBy=multi-user.target >plain.service
mkdir plain.service.d
ln -s /usr/lib/systemd/system/teasel/service.conf plain.service.d
systemctl enable plain.service";

#[test]
fn a_device_boots_with_its_keys_secrets_and_disk_and_another_cannot_open_that() -> Result<()> {
    let (device, other) = (Device::new()?, Device::new()?);
    make_image(&device)?;
    fs::copy(device.path("disk"), other.path("disk"))?;

    let mut board = boot(&device, "the first boot")?;
    assert_no_failure(&mut board)?;
    assert_order(&mut board, &[STORE_MOUNT, SUPPLICANT, "plain.service"])?;
    assert_order(&mut board, &[SUPPLICANT, DISK, "data.mount"])?;
    services::check_devices_and_restart(&mut board)?;
    let key = services::use_a_key(&mut board)?;
    services::check_sandbox_errors(&mut board)?;
    services::load_a_credential(&mut board)?;
    disk::use_and_repeat(&mut board)?;
    disk::check_refusals(&mut board)?;
    disk::interrupt_each_stage(&mut board)?;
    follow(&mut board, "A partition that early services need")?;
    board.check("rm /etc/systemd/system/*.mount.d/late.conf /var/lib/report/signature; sync")?;
    disk::cut_the_power_while_formatting(board)?;

    let mut board = boot(
        &device,
        "the boot after a power cut, with an early supplicant",
    )?;
    assert_no_failure(&mut board)?;
    let order = [
        STORE_MOUNT,
        SUPPLICANT,
        DISK,
        "data.mount",
        "sysinit.target",
    ];
    assert_order(&mut board, &order)?;
    services::check_after_boot(&mut board, &key)?;
    disk::check_after_the_cut(&mut board)?;
    halt_in_order(board)?;

    let partition = disk::move_partition(&device, &other)?;
    let mut board = boot(&other, "another device")?;
    disk::check_on_another_device(&mut board)?;
    board.halt_systemd()?;
    ensure!(disk::partition(&other)? == partition, "it was changed");
    Ok(())
}

/// Installs the packages while Debian's supplicant runs, and sets up all that needs no TEE.
fn make_image(device: &Device) -> Result<()> {
    write_disk(&device.path("disk"))?;
    write_packages(&device.path("share"))?;
    let mut board = boot(device, "installing the packages")?;
    board.check(
        "systemctl restart tee-supplicant; tar -C /run -xf /dev/mmcblk1; cd /run/share
         dpkg --install teasel-tas_*.deb teasel_*.deb teasel-provider_*.deb",
    )?;
    let running = board.check(
        "systemctl is-active tee-supplicant; stat -c %G /dev/tee0
         readlink /proc/$(systemctl show -P MainPID tee-supplicant)/exe",
    )?;
    assert_eq!(running, "active\ntee\n/usr/sbin/tee-supplicant\n");
    board.check(LATE_STORE)?;
    board.check(PLAIN_SERVICE)?;
    follow(&mut board, "An encrypted data partition")?;
    board.halt_systemd().map(drop)
}

fn boot(device: &Device, occasion: &str) -> Result<Board> {
    eprintln!("==> Booting systemd: {occasion}");
    let mut board = Board::boot_systemd(&Options {
        timeout: Some(1200),
        ..device.options()
    })?;
    board.run("systemctl is-system-running --wait")?;
    Ok(board)
}

fn follow(board: &mut Board, heading: &str) -> Result<()> {
    let commands = store::documented("systemd.md", heading)?.concat();
    let outcome = board.check(&commands).map(drop);
    outcome.with_context(|| journal(board, "--lines 40").unwrap_or_default())
}

fn journal(board: &mut Board, options: &str) -> Result<String> {
    board.check(&format!("journalctl --sync; journalctl -o cat {options}"))
}

fn assert_no_failure(board: &mut Board) -> Result<()> {
    let state = board.run("systemctl is-system-running")?.stdout;
    let log = journal(board, "--priority info")?;
    let is_sound = !log.contains("ordering cycle") && !log.contains("Dependency failed");
    ensure!(state == b"running\n" && is_sound, "{log}");
    Ok(())
}

/// Each of `units` is active, and was so before the next began to start.
fn assert_order(board: &mut Board, units: &[&str]) -> Result<()> {
    let mut times = Vec::new();
    for unit in units {
        let shown = board.check(&format!(
            "systemctl show -p ActiveState,InactiveExitTimestampMonotonic,ActiveEnterTimestampMonotonic '{unit}'"
        ))?;
        ensure!(shown.contains("ActiveState=active"), "{unit}: {shown}");
        for event in ["InactiveExit", "ActiveEnter"] {
            let prefix = format!("{event}TimestampMonotonic=");
            let time = shown.lines().find_map(|line| line.strip_prefix(&prefix));
            times.push(time.context(prefix)?.parse::<u64>()?);
        }
    }
    ensure!(times.is_sorted(), "{units:?} started at {times:?}");
    Ok(())
}

fn halt_in_order(board: Board) -> Result<()> {
    let console = board.halt_systemd()?;
    let mut rest = console.as_str();
    for event in [
        "Unmounted data.mount",
        "Stopped teasel-disk@data.service",
        "Stopped tee-supplicant.service",
        "Unmounted var-lib-optee",
    ] {
        let found = rest.split_once(event);
        rest = found
            .with_context(|| format!("no {event:?} in its turn:\n{console}"))?
            .1;
    }
    ensure!(!console.contains("FAILED"), "{console}");
    Ok(())
}
