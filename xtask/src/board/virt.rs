//! QEMU's 64-bit virt machine, started by Trusted Firmware-A.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::Options;
use super::emulator::{self, escape};
use crate::step;

/// Secure memory is a separate device here.
pub const NORMAL_MEMORY: &[Range<u64>] = &[Range {
    start: 0x4000_0000,
    end: 0x8000_0000,
}];
const INITRD: u64 = 0x4800_0000;

/// The emulator's command. Files for one boot go in `scratch`.
pub fn machine(
    options: &Options,
    boot: &Path,
    cards: &[String],
    scratch: &Path,
) -> Result<Command> {
    let initrd = boot.join("initrd.cpio");
    let bare = || {
        let mut qemu = emulator::command("qemu-system-aarch64", options)?;
        qemu.args([
            "-machine",
            "virt,secure=on,gic-version=3,acpi=off",
            "-cpu",
            "cortex-a53",
        ]);
        qemu.arg("-bios").arg(boot.join("flash.bin"));
        anyhow::Ok(qemu)
    };
    let mut qemu = bare()?;
    qemu.arg("-dtb")
        .arg(device_tree(bare()?, options, &initrd, scratch)?);
    qemu.args([
        "-device",
        &format!(
            "loader,force-raw=on,addr={INITRD:#x},file={}",
            escape(&initrd)?
        ),
    ]);

    // The second port carries OP-TEE's log, which Debian builds at its most verbose.
    qemu.args(["-serial", "chardev:console", "-serial", "null"]);
    qemu.args([
        "-device",
        "pci-serial,chardev=agent",
        "-device",
        "pci-serial,chardev=shell",
    ]);
    for (index, card) in cards.iter().enumerate() {
        qemu.args(["-drive", &format!("if=none,id=card{index},{card}")]);
        qemu.args(["-device", &format!("virtio-blk-pci,drive=card{index}")]);
    }
    Ok(qemu)
}

/// QEMU's own device tree, with what a boot loader would add.
fn device_tree(
    mut qemu: Command,
    options: &Options,
    initrd: &Path,
    scratch: &Path,
) -> Result<PathBuf> {
    let file = scratch.join("boot.dtb");
    let arguments = format!(
        "console=ttyAMA0 cryptomgr.notests {}",
        options.kernel_arguments()
    );
    let end = INITRD + initrd.metadata()?.len();
    step::routine(
        "Completing the device tree",
        "check QEMU's version",
        |step| {
            step.run(qemu.args(["-machine", &format!("dumpdtb={}", escape(&file)?)]))?;
            for (kind, name, value) in [
                ("s", "bootargs", arguments),
                ("u", "linux,initrd-start", INITRD.to_string()),
                ("u", "linux,initrd-end", end.to_string()),
            ] {
                step.run(
                    Command::new("fdtput")
                        .args(["-t", kind])
                        .arg(&file)
                        .args(["/chosen", name, &value]),
                )?;
            }
            Ok(())
        },
    )?;
    Ok(file)
}
