//! Links the TAs as the dev kit's own makefiles do.

use std::error::Error;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let dev_kit = PathBuf::from(setting("TA_DEV_KIT_DIR", "OP-TEE's TA dev kit")?);
    let compiler = setting("CC", "the C compiler for the board")?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let architecture = match env::var("CARGO_CFG_TARGET_ARCH")?.as_str() {
        "arm" => "-DARM32=1",
        "aarch64" => "-DARM64=1",
        other => return Err(format!("TAs are built for Arm, not for {other}").into()),
    };

    let (template, script) = (dev_kit.join("src/ta.ld.S"), out.join("ta.lds"));
    let mut words = compiler.split_whitespace();
    let mut preprocess = Command::new(words.next().ok_or("CC is empty")?);
    preprocess
        .args(words)
        .args(["-E", "-P", "-x", "c", architecture]);
    if !preprocess
        .arg(&template)
        .arg("-o")
        .arg(&script)
        .status()?
        .success()
    {
        return Err(format!("could not preprocess {}", template.display()).into());
    }
    // The loader finds these by name.
    let exports = out.join("exports");
    fs::write(
        &exports,
        "{ __elf_phdr_info; trace_ext_prefix; trace_level; ta_head; };\n",
    )?;

    let libraries = dev_kit.join("lib");
    for input in [&template, &libraries] {
        println!("cargo::rerun-if-changed={}", input.display());
    }
    for argument in [
        "-nostartfiles",
        "-Wl,-e__ta_entry,--sort-section=alignment,--hash-style=sysv,--build-id=none",
        "-Wl,-z,max-page-size=4096,-z,norelro",
        &format!("-T{}", script.display()),
        &format!("-Wl,--dynamic-list={}", exports.display()),
        &format!("-L{}", libraries.display()),
        "-Wl,-Bstatic,--start-group,-lutee,-lutils,--end-group",
    ] {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    Ok(())
}

fn setting(name: &str, meaning: &str) -> Result<String, String> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name).map_err(|_| format!("set {name} to {meaning}, or build with cargo xtask"))
}
