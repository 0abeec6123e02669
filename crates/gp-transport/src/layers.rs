//! Checks that each layer's source names only the layers below it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// From the bottom. Any other module is shared, and counts as below them all.
const LAYERS: [&str; 5] = ["gp", "optee", "transfer", "pool", "ops"];

#[test]
fn no_layer_uses_one_above_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let exports = exports(&fs::read_to_string(root.join("lib.rs")).unwrap());
    let mut faults = Vec::new();
    for file in files_in(&root) {
        let path = file.strip_prefix(&root).unwrap().to_str().unwrap();
        if !["lib.rs", "layers.rs"].contains(&path) {
            let names = forbidden_names(path, &fs::read_to_string(&file).unwrap(), &exports);
            faults.extend(names.iter().map(|name| format!("{path} uses {name}")));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn every_spelling_of_an_upward_import_is_caught() {
    let exports = exports(include_str!("lib.rs"));
    for (path, source, caught) in [
        ("gp/a.rs", "use crate::optee::Connection;", "optee"),
        ("gp/a.rs", "use crate::{Error, os::{fork}, Tee};", "Tee"),
        ("pool/a.rs", "fn f() { crate::signing::g() }", "signing"),
        ("pool/mod.rs", "use super::ops::keys;", "ops"),
        ("optee/a.rs", "use super::super::Session;", "Session"),
        ("error.rs", "use crate::{Fault, Param};", "Param"),
        ("gp/a.rs", "use crate::*;", "*"),
        ("pool/a.rs", "use crate::optee::Connection;", "optee"),
    ] {
        assert_eq!(forbidden_names(path, source, &exports), [caught]);
    }
}

/// The names at the crate's root that the file at `path` uses and may not.
fn forbidden_names(path: &str, source: &str, exports: &BTreeMap<String, String>) -> Vec<String> {
    let rank = |module: &str| LAYERS.iter().position(|&layer| layer == module);
    let own = path.split('/').next().unwrap();
    let depth = path.trim_end_matches("/mod.rs").split('/').count();
    let mut names = names_at_root(source, depth);
    names.retain(|name| {
        let module = exports.get(name).unwrap_or(name);
        // Pooling is the same on every TEE, so it does not reach past `transfer` to this one.
        name == "*" || rank(module) > rank(own) || (own == "pool" && module == "optee")
    });
    names
}

/// The first name of each path that starts at the root, in a module `depth` levels below it.
fn names_at_root(source: &str, depth: usize) -> Vec<String> {
    let code = source.split("#[cfg(test)]\nmod tests").next().unwrap();
    let lines = code.lines().map(|line| line.split("//").next().unwrap());
    let code = lines.collect::<Vec<_>>().join(" ");
    let code = code.replace(&"super::".repeat(depth), "crate::");
    code.split("crate::").skip(1).flat_map(heads).collect()
}

/// Which module each name that `lib.rs` exports comes from.
fn exports(lib: &str) -> BTreeMap<String, String> {
    let mut exports = BTreeMap::new();
    for item in lib.split("\npub use ").skip(1) {
        let path = item.split(';').next().unwrap();
        if let Some(((module, _), (_, names))) = path.split_once("::").zip(path.rsplit_once("::")) {
            exports.extend(heads(names).into_iter().map(|name| (name, module.into())));
        }
    }
    exports
}

/// The name that `text` starts with or, if it starts with a group, the first name of each member.
fn heads(text: &str) -> Vec<String> {
    let head = |text: &str| {
        let is_in_name = |c: &char| c.is_alphanumeric() || "_*".contains(*c);
        text.trim_start().chars().take_while(is_in_name).collect()
    };
    if !text.starts_with('{') {
        return vec![head(text)];
    }
    let (mut heads, mut depth) = (Vec::new(), 0);
    for (at, c) in text.char_indices() {
        depth += i32::from(c == '{') - i32::from(c == '}');
        match (c, depth) {
            (_, 0) => break,
            ('{' | ',', 1) => heads.push(head(&text[at + 1..])),
            _ => {}
        }
    }
    heads
}

fn files_in(directory: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(directory)
        .unwrap()
        .map(|it| it.unwrap().path());
    let files = paths.flat_map(|it| if it.is_dir() { files_in(&it) } else { vec![it] });
    files.collect()
}
