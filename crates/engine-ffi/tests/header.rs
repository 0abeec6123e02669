//! Keeps `include/teasel.h` in step with the source. `TEASEL_UPDATE_HEADER=1` rewrites it.

use std::error::Error;
use std::{env, fs};

#[test]
fn the_header_is_fresh() -> Result<(), Box<dyn Error>> {
    let mut generated = Vec::new();
    cbindgen::Builder::new()
        .with_config(cbindgen::Config::from_file("cbindgen.toml")?)
        .with_src("src/ffi/api.rs")
        .generate()?
        .write(&mut generated);
    if env::var_os("TEASEL_UPDATE_HEADER").is_some() {
        fs::write("include/teasel.h", &generated)?;
    }
    assert!(
        fs::read("include/teasel.h")? == generated,
        "include/teasel.h is stale; run this test with TEASEL_UPDATE_HEADER=1"
    );
    Ok(())
}
