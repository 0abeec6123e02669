//! Links the provider to OpenSSL 3's libcrypto.

fn main() {
    println!("cargo::rerun-if-env-changed=TEASEL_LIBCRYPTO_3_DIR");
    if let Ok(directory) = std::env::var("TEASEL_LIBCRYPTO_3_DIR") {
        println!("cargo::rustc-link-search=native={directory}");
    }
    // By soname, and ahead of what openssl-sys names, so that no other version's is picked up.
    println!("cargo::rustc-link-lib=dylib:+verbatim=libcrypto.so.3");
    // OpenSSL keeps pointers to our error strings, and the C library to our fork handlers.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
}
