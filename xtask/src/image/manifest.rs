//! The record of what an image is made from, and its checksums.

use std::fs;
use std::path::{Component, Path};
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};

use super::Arguments;
use crate::{checkout, dependencies, files, firmware, host, step};

const CHECKSUMS: &str = "SHA256SUMS";

#[derive(Default)]
pub struct Manifest(Value);

impl Manifest {
    pub fn new(arguments: &Arguments) -> Self {
        let ask = |program, words: &[&str]| {
            host::ask(Command::new(program).args(words).current_dir(checkout("")))
                .unwrap_or_default()
        };
        let mut manifest = Self(json!({
            "format": 1,
            "kind": if arguments.is_development() { "development" } else { "production" },
            "architecture": arguments.machine.target().debian,
            "options": std::env::args_os().skip(2).map(|word| word.to_string_lossy().into_owned()).collect::<Vec<_>>(),
            "commit": ask("git", &["describe", "--always", "--dirty", "--abbrev=40"]),
            "rustc": ask("rustc", &["--version"]),
            "sources": {},
        }));
        manifest.add_source(
            "Teasel",
            env!("CARGO_PKG_VERSION"),
            env!("CARGO_PKG_LICENSE"),
        );
        manifest
    }

    pub fn add_source(&mut self, name: &str, version: &str, licence: &str) {
        let version = version.trim().replace('\t', " ").replace('\n', ", ");
        self.0["sources"][name] = json!({ "version": version, "licence": licence });
    }

    pub fn set(&mut self, name: &str, value: Value) {
        self.0[name] = value;
    }

    pub fn add_optee(&mut self, tree: Option<&Path>, core: &Path) -> Result<()> {
        self.add_source("OP-TEE OS", &firmware::version(tree)?, "BSD-2-Clause");
        self.0["optee_options"] = fs::read_to_string(core.join("options"))?.lines().collect();
        Ok(())
    }

    /// Lists a root's packages. Debian's archive has the source and the licence of each.
    pub fn add_root(&mut self, root: &Path) -> Result<()> {
        let mut query = Command::new("dpkg-query");
        query.arg("--admindir").arg(root.join("var/lib/dpkg"));
        let packages = host::ask(query.args(["--show", "--showformat=${Package} ${Version}\n"]))?;
        self.0["debian_packages"] = packages.lines().collect();
        Ok(())
    }

    /// Adds the manifest and checksums to `draft`, which then replaces the image in `out`.
    pub fn publish(mut self, draft: &Path, out: &Path) -> Result<()> {
        for (name, licence) in dependencies::shipped()? {
            self.0["crates"][name] = licence.into();
        }
        fs::write(draft.join("manifest.json"), format!("{:#}\n", self.0))?;
        step::routine("Writing the image", "check the free disk space", |step| {
            let content = files::walk(draft)?;
            let names = content
                .iter()
                .filter_map(|file| file.strip_prefix(draft).ok());
            let sums = step.read(Command::new("sha256sum").current_dir(draft).args(names))?;
            fs::write(draft.join(CHECKSUMS), sums)?;
            remove_earlier(out)?;
            files::create_dir(out)?;
            step.run(
                Command::new("cp")
                    .args(["-RT", "--sparse=always"])
                    .args([draft, out]),
            )
        })
    }
}

/// Removes the files of an earlier image, so that no development file is left among production
/// ones. The user's own files stay.
fn remove_earlier(out: &Path) -> Result<()> {
    let read = |name| fs::read_to_string(out.join(name)).unwrap_or_default();
    let manifest: Value = serde_json::from_str(&read("manifest.json")).unwrap_or_default();
    if manifest["sources"]["Teasel"].is_null() {
        return Ok(());
    }
    for line in read(CHECKSUMS).lines() {
        let name = Path::new(line.split_once("  ").unwrap_or_default().1);
        let is_inside = name
            .components()
            .all(|part| matches!(part, Component::Normal(_)));
        if is_inside && out.join(name).is_file() {
            fs::remove_file(out.join(name))?;
        }
    }
    Ok(())
}
