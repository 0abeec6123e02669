//! QEMU's i.MX7 SABRE board, and the little that a boot loader would do on it.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use clap::ValueEnum;

use super::emulator::{self, escape};
use super::{Options, emmc};
use crate::firmware::SHIM_PROPERTY;
use crate::{files, kernel, step};

const STUB: u32 = 0x8000_0000;
const KERNEL: u32 = 0x8080_0000;
const DEVICE_TREE: u32 = 0x8300_0000;
const INITRAMFS: u32 = 0x8800_0000;
const OPTEE: u32 = 0xbe00_0000;

const EMMC_SLOT: &str = "&usdhc3 { /delete-property/ no-mmc; no-sd; };";

/// All of the RAM but OP-TEE's. The second range is its static pool of shared memory.
pub const NORMAL_MEMORY: &[Range<u64>] = &[0x8000_0000..0xbe00_0000, 0xbfe0_0000..0xc000_0000];

/// Enters OP-TEE, in secure mode, with the registers that it expects.
const STUB_CODE: [u32; 6] = [
    0xe3a0_0000, // mov r0, #0
    0xe3e0_1000, // mvn r1, #0
    0xe59f_2000, // ldr r2, [pc]
    0xe59f_f000, // ldr pc, [pc]
    DEVICE_TREE,
    OPTEE,
];

/// A kernel, and how it finds its root.
pub struct Linux {
    pub kernel: PathBuf,
    pub initramfs: Option<PathBuf>,
    pub arguments: &'static str,
}

/// Builds what the board boots, and returns its OP-TEE.
pub fn build(options: &Options) -> Result<PathBuf> {
    kernel::device_tree()?;
    Ok(options.core()?.build()?.join("tee-raw.bin"))
}

/// The emulator's command. Files for one boot go in `scratch`.
pub fn machine(
    options: &Options,
    optee: &Path,
    cards: &[String],
    scratch: &Path,
) -> Result<Command> {
    let linux = Linux {
        kernel: kernel::build()?.join("zImage"),
        initramfs: None,
        arguments: "root=/dev/mmcblk0 rootwait ro rootfstype=squashfs init=/usr/sbin/board-init",
    };
    machine_with(&linux, options, optee, cards, scratch)
}

/// The same for another Linux.
pub fn machine_with(
    linux: &Linux,
    options: &Options,
    optee: &Path,
    cards: &[String],
    scratch: &Path,
) -> Result<Command> {
    let stub = scratch.join("stub");
    fs::write(&stub, STUB_CODE.map(u32::to_le_bytes).as_flattened())?;

    let mut qemu = emulator::command("qemu-system-arm", options)?;
    qemu.args(["-machine", "mcimx7d-sabre"]);
    let mut loaded = vec![
        (stub, STUB),
        (linux.kernel.clone(), KERNEL),
        (device_tree(linux, options, scratch)?, DEVICE_TREE),
        (optee.to_owned(), OPTEE),
    ];
    loaded.extend(linux.initramfs.clone().map(|file| (file, INITRAMFS)));
    for (file, address) in loaded {
        let file = escape(&file)?;
        qemu.args([
            "-device",
            &format!("loader,force-raw=on,addr={address:#x},file={file}"),
        ]);
    }
    qemu.args(["-device", &format!("loader,addr={STUB:#x},cpu-num=0")]);
    for line in ["console", "agent", "shell"] {
        qemu.args(["-serial", &format!("chardev:{line}")]);
    }
    if options.has_emmc() {
        qemu.args(emmc::arguments(options, scratch)?);
    }
    for (index, card) in cards.iter().enumerate() {
        qemu.args(["-drive", &format!("if=sd,index={index},{card}")]);
    }
    Ok(qemu)
}

/// The device tree with this boot's command line and seeds. OP-TEE takes the seed of its
/// address layout from here, but not that of its generator.
fn device_tree(linux: &Linux, options: &Options, scratch: &Path) -> Result<PathBuf> {
    let (base, common) = (kernel::device_tree()?, options.kernel_arguments());
    let linux_seed = files::hex(&files::random::<64>()?);
    let layout_seed = files::hex(&files::random::<8>()?);
    let device = options.device.to_possible_value().unwrap_or_default();
    let device = device.get_name();
    let emmc = if options.has_emmc() { EMMC_SLOT } else { "" };
    let (arguments, mut initramfs) = (linux.arguments, String::new());
    if let Some(file) = &linux.initramfs {
        let end = u64::from(INITRAMFS) + file.metadata()?.len();
        initramfs = format!("linux,initrd-start = <{INITRAMFS}>; linux,initrd-end = <{end}>;");
    }
    let source = format!(
        r#"/include/ "board.dts"
/ {{
    chosen {{
        bootargs = "console=ttymxc0 {common} {arguments}";
        {initramfs}
        rng-seed = [{linux_seed}];
    }};
    secure-chosen {{
        stdout-path = &uart1;
        kaslr-seed = [{layout_seed}];
        {SHIM_PROPERTY} = "{device}";
    }};
}};
{emmc}
"#
    );
    fs::write(scratch.join("boot.dts"), source)?;
    step::routine(
        "Completing the device tree",
        "check firmware/linux",
        |step| {
            step.run(
                Command::new("dtc")
                    .current_dir(scratch)
                    // OP-TEE adds its own nodes in the padding.
                    .args([
                        "--quiet", "--pad", "8192", "-o", "boot.dtb", "boot.dts", "-i",
                    ])
                    .arg(base),
            )
        },
    )?;
    Ok(scratch.join("boot.dtb"))
}
