//! Each front end's `ffi` is a layer that knows nothing above it.

use std::fs;
use std::path::Path;

#[test]
fn the_providers_ffi_names_nothing_else_of_its_crate() {
    check(Path::new("../provider-ffi/src/ffi"), 0);
}

#[test]
fn the_engines_ffi_names_nothing_else_of_its_crate() {
    check(Path::new("../engine-ffi/src/ffi"), 0);
}

#[test]
fn every_way_out_is_noticed() {
    for line in [
        "use crate::keys;",
        "use crate::{ffi, keys};",
        "super::super::keys::f()",
    ] {
        assert!(leaves_ffi(line, 1), "{line}");
    }
    for line in [
        "use crate::ffi::sys;",
        "use super::sys;",
        "pub(crate) use table;",
    ] {
        assert!(!leaves_ffi(line, 1), "{line}");
    }
}

/// `depth` is how many modules below `ffi` the directory's own module is.
fn check(directory: &Path, depth: usize) {
    for entry in directory.read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            check(&path, depth + 1);
            continue;
        }
        let depth = depth + usize::from(!path.ends_with("mod.rs"));
        for line in fs::read_to_string(&path).unwrap().lines() {
            assert!(!leaves_ffi(line, depth), "{}: {line}", path.display());
        }
    }
}

fn leaves_ffi(line: &str, depth: usize) -> bool {
    let mut paths = line.split("crate::").skip(1);
    paths.any(|path| !path.starts_with("ffi::") && !path.starts_with("ffi)"))
        || line.contains(&"super::".repeat(depth + 1))
}
