//! The command line of `cargo xtask`.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::Result;
use clap::Parser;
use xtask::cross::{self, OpenSsl};
use xtask::{Machine, Options, SerialConsole, image, install, step, tasks};

/// Tells a failure of `run` itself from that of its command, as `timeout` and `env` do.
const RUN_FAILED: u8 = 125;

/// Builds Teasel, boots it on an emulated i.MX7, and tests it.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Set everything up, boot the board, and show Teasel at work.
    Demo,
    /// Set everything up, and run the tests, on the host and on the board.
    Test(tasks::test::Arguments),
    /// Run the OpenSSL suite against the engine and the provider.
    Suite(tasks::suite::Arguments),
    /// Run Debian's VPNs, proxies and other programs as their guides say, on the software backend.
    Programs(tasks::programs::Arguments),
    /// Run Debian's programs with the PKCS#11 module, and with SoftHSM as the control.
    Pkcs11(tasks::pkcs11::Arguments),
    /// Measure Teasel beside native OpenSSL on the board, and write tables and plots.
    Bench(tasks::bench::Arguments),
    /// Estimate the Cortex-A7 cycles of an Arm program, without booting: `cycles -- ./program`.
    Cycles(tasks::cycles::Arguments),
    /// Run the criterion sweep on the board, as `cargo bench` does where there is no TEE.
    Sweep {
        /// For criterion.
        #[arg(last = true)]
        arguments: Vec<String>,
    },
    /// Fuzz descriptor parsing, each TA's commands and key import, on the host.
    Fuzz(tasks::fuzz::Arguments),
    /// Check formatting, and run clippy, rustdoc and shellcheck with warnings denied.
    Lint,
    /// Check that the linked TAs can panic only where tas/panics.txt says.
    Panics,
    /// Generate the front ends' declarations of OpenSSL again.
    Bindings {
        /// Write nothing, and fail if they are stale.
        #[arg(long)]
        check: bool,
    },
    /// Run the tests that are too long for `test`.
    Soak(tasks::soak::Arguments),
    /// The part of `soak` that watches the memory of both worlds.
    #[command(hide = true)]
    SoakMemory,
    /// The part of `soak` that builds for riscv64, and tests that under qemu-user.
    #[command(hide = true)]
    SoakRiscv64,
    /// The build that tests on the workstation wait for.
    #[command(hide = true)]
    BuildHost,
    /// The build that tests on the board wait for.
    #[command(hide = true)]
    BuildBoard {
        #[arg(long, value_enum)]
        board: Machine,
    },
    /// Build what goes onto a device: firmware, an SD card image and packages.
    Image(image::Arguments),
    /// Build what goes onto a device with your own compiler, and lay it out in a directory.
    Install(Box<install::Arguments>),
    /// Make every key that signs an image: for the boot ROM, for U-Boot and for the TAs.
    Keys {
        /// A new directory.
        #[arg(value_name = "DIR")]
        directory: PathBuf,
        /// The size of the RSA keys: 2048, 3072 or 4096.
        #[arg(long, default_value_t = 4096)]
        bits: usize,
    },
    /// Boot a development SD card image in the emulator, from its U-Boot.
    Card {
        #[arg(default_value = "target/image/sdcard.img")]
        file: PathBuf,
    },
    /// Run a command on the board and return its output and status; without one, a shell.
    Run {
        #[command(flatten)]
        options: Options,
        /// Given to `sh -c`, as root. Several words are joined with spaces.
        #[arg(last = true)]
        command: Vec<String>,
    },
    /// Run Cargo for the board: `cross -- build --release --example NAME`.
    Cross {
        #[arg(long, value_enum, default_value_t)]
        board: Machine,
        /// Work in the TAs' workspace.
        #[arg(long)]
        tas: bool,
        #[arg(last = true, required = true)]
        arguments: Vec<OsString>,
    },
    /// Run a package's Cargo tests on the board.
    CrossTest(tasks::cross_test::Arguments),
    /// Run the C compiler for the board: `cc -- main.c -lcrypto -o main`.
    Cc {
        #[arg(long, value_enum, default_value_t)]
        board: Machine,
        /// Whose headers and libraries to use.
        #[arg(long, value_enum, default_value = "1.1")]
        openssl: OpenSsl,
        #[arg(last = true, required = true)]
        arguments: Vec<OsString>,
    },
}

fn main() -> ExitCode {
    let task = Task::parse();
    let is_run = matches!(task, Task::Run { .. });
    if !is_run || io::stderr().is_terminal() {
        step::show_routine_steps();
    }
    ExitCode::from(perform(task).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        if is_run { RUN_FAILED } else { 1 }
    }))
}

fn perform(task: Task) -> Result<u8> {
    match task {
        Task::Demo => tasks::demo::demo(),
        Task::Test(arguments) => tasks::test::test(&arguments).map(status),
        Task::Suite(arguments) => tasks::suite::suite(&arguments).map(status),
        Task::Programs(arguments) => tasks::programs::programs(&arguments).map(status),
        Task::Pkcs11(arguments) => tasks::pkcs11::pkcs11(&arguments).map(status),
        Task::Bench(arguments) => tasks::bench::bench(&arguments).map(|()| 0),
        Task::Cycles(arguments) => tasks::cycles::cycles(&arguments).map(|()| 0),
        Task::Sweep { arguments } => tasks::bench::sweep(&arguments),
        Task::Fuzz(arguments) => tasks::fuzz::fuzz(&arguments).map(status),
        Task::Lint => tasks::lint::lint().map(status),
        Task::Panics => tasks::panics::panics().map(status),
        Task::Bindings { check } => tasks::bindings::bindings(check).map(|()| 0),
        Task::Soak(arguments) => tasks::soak::soak(&arguments).map(status),
        Task::SoakMemory => tasks::soak::memory().map(status),
        Task::SoakRiscv64 => tasks::riscv64::riscv64().map(status),
        Task::BuildHost => tasks::builds::host_tests().map(|()| 0),
        Task::BuildBoard { board } => tasks::builds::board(board).map(|()| 0),
        Task::Image(arguments) => image::image(&arguments).map(|()| 0),
        Task::Install(arguments) => install::install(&arguments).map(|()| 0),
        Task::Keys { directory, bits } => image::generate_keys(&directory, bits).map(|()| 0),
        Task::Card { file } => SerialConsole::boot(&file)?.attach().map(|()| 0),
        Task::CrossTest(arguments) => tasks::cross_test::cross_test(arguments).map(status),
        Task::Run { options, command } => {
            let command = (!command.is_empty()).then(|| command.join(" "));
            tasks::run::run(&options, command.as_deref())
        }
        Task::Cross {
            board,
            tas,
            arguments,
        } => {
            let cargo = if tas {
                cross::ta_cargo
            } else {
                cross::linux_cargo
            };
            exec(cargo(board.target())?, &arguments)
        }
        Task::Cc {
            board,
            openssl,
            arguments,
        } => exec(cross::cc(board.target(), openssl)?, &arguments),
    }
}

fn status(passed: bool) -> u8 {
    u8::from(!passed)
}

fn exec(mut command: Command, arguments: &[OsString]) -> Result<u8> {
    Err(command.args(arguments).exec().into())
}
