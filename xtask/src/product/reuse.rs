//! `XTASK_REUSE`: boots an earlier build of a part, while working on another.

use std::env;

use anyhow::Result;

/// Something built from the checkout.
#[derive(Clone, Copy)]
pub enum Part {
    Firmware,
    Tas,
    Programs,
}

impl Part {
    /// Runs `build`, unless the variable names this part. If it names `broken`, a failure is only
    /// a warning. The last good build stays in place in both cases.
    pub fn build(self, build: impl FnOnce() -> Result<()>) -> Result<()> {
        let name = match self {
            Self::Firmware => "firmware",
            Self::Tas => "tas",
            Self::Programs => "programs",
        };
        if requested(name) {
            eprintln!("WARNING: XTASK_REUSE: not building {name}; using the last good build");
            return Ok(());
        }
        match build() {
            Err(error) if requested("broken") => {
                let report = error.to_string();
                let cause = report.lines().next().unwrap_or_default();
                eprintln!("WARNING: XTASK_REUSE: using the last good build of {name}. {cause}");
                Ok(())
            }
            outcome => outcome,
        }
    }
}

fn requested(word: &str) -> bool {
    env::var("XTASK_REUSE").is_ok_and(|list| list.split(',').any(|item| item == word))
}
