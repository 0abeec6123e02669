//! Links the engine to OpenSSL 1.1.1's libcrypto where the build names one, and never to another.
//!
//! openssl-sys asks for `-lssl -lcrypto`, which are usually OpenSSL 3's. The linker finds two
//! scripts of those names here first. They stand for the named library, or else for nothing, and
//! the program that loads the engine then supplies the symbols.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

const DIRECTORY_VARIABLE: &str = "TEASEL_LIBCRYPTO_1_1_DIR";
const NOTHING: &str = "/* No library. */";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed={DIRECTORY_VARIABLE}");
    // OpenSSL unloads an engine before the last callbacks on keys have run.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");

    let mut libcrypto = NOTHING.to_owned();
    if let Some(directory) = env::var_os(DIRECTORY_VARIABLE) {
        let library = Path::new(&directory).join("libcrypto.so.1.1");
        let name = library.display();
        if !library.is_file() {
            println!("cargo::error={DIRECTORY_VARIABLE} is wrong: there is no {name}");
        }
        libcrypto = format!("INPUT(\"{name}\")");
        // A function that only OpenSSL 3 has then fails the build.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,defs");
    }

    let scripts = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(scripts.join("libcrypto.so"), libcrypto)?;
    fs::write(scripts.join("libssl.so"), NOTHING)?;
    println!("cargo::rustc-link-search=native={}", scripts.display());
    Ok(())
}
