//! `cargo xtask cross-test`: a package's Cargo tests, built for the board and run on it.

use std::{env, io};

use anyhow::{Result, ensure};

use crate::{Board, Options, cross, files, step};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    options: Options,
    #[arg(long, short)]
    package: String,
    #[arg(long, default_value = "", hide_default_value = true)]
    features: String,
    /// For each test program: a name to filter by, `--nocapture`.
    #[arg(last = true)]
    arguments: Vec<String>,
}

/// Runs each test program as root, all in one boot, and returns whether all passed.
pub fn cross_test(arguments: Arguments) -> Result<bool> {
    let Arguments {
        mut options,
        package,
        features,
        arguments,
    } = arguments;
    ensure!(
        options.share.is_none(),
        "cross-test needs /share for the test programs"
    );
    let mut cargo = cross::linux_cargo(options.machine.target())?;
    cargo.args([
        "test",
        "--release",
        "--no-run",
        "--package",
        &package,
        "--features",
        &features,
    ]);
    let title = format!("Building the tests of {package}");
    let mut programs = step::routine(&title, "mend the errors above", |step| {
        let (artifacts, outcome) = cross::build(step, &mut cargo)?;
        outcome.map(|()| artifacts)
    })?;
    programs.retain(|artifact| artifact.is_test);
    programs.sort_by(|a, b| a.name.cmp(&b.name));

    let share = tempfile::tempdir()?;
    for program in &programs {
        files::install(&program.path, &share.path().join(&program.name))?;
    }
    options.share = Some(share.path().to_owned());
    let mut board = Board::boot(&options)?;
    let arguments: Vec<_> = arguments.iter().map(|word| quote(word)).collect();
    let mut settings = format!("TEASEL_FIRMWARE={}", options.firmware);
    if options.ta_arithmetic {
        settings += " TEASEL_TA_ARITHMETIC=1";
    }
    if options.crashable_tas {
        settings += " TEASEL_CRASHABLE=1";
    }
    for name in ["TEASEL_SEED", "TEASEL_KILLS"] {
        if let Ok(value) = env::var(name) {
            settings += &format!(" {name}={}", quote(&value));
        }
    }
    let mut passed = true;
    for program in &programs {
        println!("Running {} on {} firmware", program.name, options.firmware);
        let command = format!("{settings} /share/{} {}", program.name, arguments.join(" "));
        passed &= board.stream(&command, &mut io::stdout(), &mut io::stderr())? == 0;
    }
    Ok(passed)
}

/// One word for the board's shell.
pub(super) fn quote(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}
