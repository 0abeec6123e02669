//! Builds the client library that injects faults. The tests embed it, so that they run anywhere.

use std::env;
use std::path::Path;

const SOURCE: &str = "../witness/witness.c";

fn main() {
    println!("cargo::rerun-if-changed=../witness");
    let out_dir = env::var_os("OUT_DIR").expect("cargo sets it");
    let status = cc::Build::new()
        .get_compiler()
        .to_command()
        .args([
            "-shared", "-Wall", "-Wextra", "-Werror", SOURCE, "-ldl", "-o",
        ])
        .arg(Path::new(&out_dir).join("witness.so"))
        .status();
    assert!(
        status.is_ok_and(|status| status.success()),
        "cannot compile {SOURCE}"
    );
}
