//! Links the engine to OpenSSL 1.1.1's libcrypto, where the build names one.

use std::env;
use std::path::Path;

const DIRECTORY_VARIABLE: &str = "TEASEL_LIBCRYPTO_1_1_DIR";

fn main() {
    println!("cargo::rerun-if-env-changed={DIRECTORY_VARIABLE}");
    // OpenSSL unloads an engine before the last callbacks on keys have run.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");

    // Without the library, the loading program must supply the symbols.
    let Some(directory) = env::var_os(DIRECTORY_VARIABLE) else {
        return;
    };
    let library = Path::new(&directory).join("libcrypto.so.1.1");
    if !library.is_file() {
        let library = library.display();
        println!("cargo::error={DIRECTORY_VARIABLE} is wrong: there is no {library}");
    }
    // By path, since `-lcrypto` could find OpenSSL 3 or a static archive.
    println!("cargo::rustc-cdylib-link-arg={}", library.display());
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,defs");
}
