//! QEMU's i.MX7 SABRE board, and the little that a boot loader would do on it.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::Options;
use super::emulator::{self, escape};
use crate::{Target, files, firmware, kernel, rootfs, step};

const STUB: u32 = 0x8000_0000;
const KERNEL: u32 = 0x8080_0000;
const DEVICE_TREE: u32 = 0x8300_0000;
const OPTEE: u32 = 0xbe00_0000;

/// All of the RAM but OP-TEE's. The second range is its static pool of shared memory.
pub const NORMAL_MEMORY: [Range<u64>; 2] = [0x8000_0000..0xbe00_0000, 0xbfe0_0000..0xc000_0000];

/// Enters OP-TEE, in secure mode, with the registers that it expects.
const STUB_CODE: [u32; 6] = [
    0xe3a0_0000, // mov r0, #0
    0xe3e0_1000, // mvn r1, #0
    0xe59f_2000, // ldr r2, [pc]
    0xe59f_f000, // ldr pc, [pc]
    DEVICE_TREE,
    OPTEE,
];

/// What the board boots.
pub struct Parts {
    pub optee: PathBuf,
    pub kernel: PathBuf,
    pub device_tree: PathBuf,
    pub root: PathBuf,
    emulator: PathBuf,
}

impl Parts {
    pub fn build(options: &Options) -> Result<Self> {
        Ok(Self {
            optee: firmware::core(options.firmware, !options.no_dynamic_shm)?,
            kernel: kernel::build()?,
            device_tree: kernel::device_tree()?,
            root: rootfs::image(&Target::ARMHF)?,
            emulator: emulator::install()?,
        })
    }

    /// The emulator's command, but for its serial lines. Files for one boot go in `scratch`.
    pub fn machine(&self, options: &Options, exchange: &Path, scratch: &Path) -> Result<Command> {
        let cpus = options.cpus.unwrap_or(if options.icount { 1 } else { 2 });
        let stub = scratch.join("stub");
        fs::write(&stub, STUB_CODE.map(u32::to_le_bytes).as_flattened())?;
        let device_tree = self.chosen(options, cpus, scratch)?;

        let mut qemu = emulator::command(&self.emulator, "qemu-system-arm")?;
        qemu.args([
            "-machine",
            "mcimx7d-sabre",
            "-m",
            "1G",
            "-smp",
            &cpus.to_string(),
        ]);
        if options.icount {
            qemu.args(["-icount", "shift=0,sleep=off"]);
        }
        let kernel = self.kernel.join("zImage");
        for (file, address) in [
            (&stub, STUB),
            (&kernel, KERNEL),
            (&device_tree, DEVICE_TREE),
            (&self.optee, OPTEE),
        ] {
            let loader = format!(
                "loader,force-raw=on,addr={address:#x},file={}",
                escape(file)?
            );
            qemu.args(["-device", &loader]);
        }
        qemu.args(["-device", &format!("loader,addr={STUB:#x},cpu-num=0")]);

        // A write that reaches the host's page cache survives the emulator's death.
        let mut card = |index: u8, file: &Path, extra: &str| {
            let file = escape(file)?;
            let drive = format!("if=sd,index={index},format=raw,cache=unsafe,file={file}{extra}");
            qemu.args(["-drive", &drive]);
            anyhow::Ok(())
        };
        card(0, &self.root, ",snapshot=on")?;
        card(1, exchange, "")?;
        if let Some(disk) = &options.disk {
            card(2, disk, "")?;
        }
        Ok(qemu)
    }

    /// The device tree with this boot's command line and seeds. OP-TEE takes the seed of its
    /// address layout from here, but not that of its generator.
    fn chosen(&self, options: &Options, cpus: u8, scratch: &Path) -> Result<PathBuf> {
        let disk = if options.disk.is_some() {
            " BOARD_DISK=/dev/mmcblk2"
        } else {
            ""
        };
        let linux_seed = files::hex(&files::random::<64>()?);
        let layout_seed = files::hex(&files::random::<8>()?);
        let source = format!(
            r#"/include/ "board.dts"
/ {{
    chosen {{
        bootargs = "console=ttymxc0 loglevel=5 panic=-1 nr_cpus={cpus} root=/dev/mmcblk0 rootwait ro rootfstype=squashfs init=/usr/sbin/board-init{disk}";
        rng-seed = [{linux_seed}];
    }};
    secure-chosen {{
        stdout-path = &uart1;
        kaslr-seed = [{layout_seed}];
    }};
}};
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
                        .arg(&self.device_tree),
                )
            },
        )?;
        Ok(scratch.join("boot.dtb"))
    }
}
