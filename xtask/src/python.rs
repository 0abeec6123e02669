//! Tools from PyPI, for Debian's Python.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::cache::Key;
use crate::{host, step};

/// A cached directory with these `packages` and what they depend on. Their commands are in `bin`.
pub fn packages(packages: &[&str]) -> Result<PathBuf> {
    let names = packages.join(" ");
    Key::new("python").text(&names).get_or_build(|out| {
        host::install(&["python3-pip"])?;
        let remedy = "check that pip can reach its index";
        step::perform(&format!("Downloading {names}"), remedy, |step| {
            let mut pip = Command::new(host::PYTHON);
            pip.args(["-m", "pip", "install", "--target"]);
            step.run(pip.arg(out).args(packages))
        })
    })
}

/// The command `name` of one of these `packages`.
pub fn tool(name: &str, packages: &[&str]) -> Result<Command> {
    let directory = self::packages(packages)?;
    let mut command = Command::new(directory.join("bin").join(name));
    command.env("PYTHONPATH", directory);
    Ok(command)
}
