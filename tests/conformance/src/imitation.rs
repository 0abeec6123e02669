//! Other firmware, which the software backend imitates.

use std::env;
use std::process::Command;

/// Whether the backend has the quirks of the CAAM's drivers.
pub fn is_caam() -> bool {
    is("caam")
}

/// Whether the backend has the quirks of OP-TEE before 4.2.
pub fn is_old() -> bool {
    is("old")
}

/// Runs this program's tests that match `filter` again, on the software backend as it imitates
/// `firmware`. The calling test's name must contain `imitation`.
pub fn repeat_imitating(firmware: &str, filter: &str) {
    let output = Command::new(env::current_exe().expect("the program has a path"))
        .args([filter, "--skip", "imitation"])
        .env("TEASEL_SOFT_FIRMWARE", firmware)
        .env_remove("TEASEL_CONFORMANCE_LIBRARY")
        .output()
        .expect("the program starts");
    // Indented, so that nothing counts its results as this run's.
    let report = String::from_utf8_lossy(&output.stdout).replace('\n', "\n    ");
    let has_passed = output.status.success() && !report.contains("ok. 0 passed");
    assert!(has_passed, "{report}");
}

fn is(firmware: &str) -> bool {
    let variables = ["TEASEL_FIRMWARE", "TEASEL_SOFT_FIRMWARE"].map(env::var_os);
    variables.into_iter().flatten().any(|name| name == firmware)
}
