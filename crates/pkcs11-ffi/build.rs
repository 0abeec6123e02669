//! Keeps the module loaded once it has been.

fn main() {
    // Threads keep pointers to our thread-local storage, and a program may unload us without
    // `C_Finalize`, which would leave the TEE's sessions open with nothing to close them.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
}
