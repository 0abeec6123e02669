//! The crates that Teasel depends on: their licences, and whether each is used.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::cross::host_cargo;
use crate::{Target, checkout, files, product, step};

/// The licences that ask nothing of a device's maker but a notice.
const ALLOWED: [&str; 9] = [
    "0BSD",
    "Apache-2.0",
    "BSD-1-Clause",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "ISC",
    "MIT",
    "Unicode-3.0",
    "Zlib",
];

/// The name and version of every crate that goes onto a device, with its licence.
pub fn shipped() -> Result<BTreeMap<String, String>> {
    let programs = product::package_options()?;
    let all = ["--workspace".to_owned()];
    let mut crates = BTreeMap::new();
    for (workspace, scope) in [
        (".", &programs[..]),
        ("tas", &all),
        ("firmware/accel", &all),
    ] {
        let options = [
            "tree",
            "--edges=normal,no-proc-macro",
            "--prefix=none",
            "--format={l}|{p}",
        ];
        let target = ["--target", Target::ARMHF.rust];
        for line in cargo(workspace, &[&options[..], &target].concat(), scope)?.lines() {
            if let Some((licence, package)) = line.split_once('|') {
                let name = package.split(" (").next().unwrap_or(package);
                crates.insert(name.to_owned(), licence.to_owned());
            }
        }
    }
    Ok(crates)
}

/// A complaint for each shipped crate whose licence is not allowed.
pub fn licence_problems() -> Result<Vec<String>> {
    let refused = shipped()?
        .into_iter()
        .filter(|(_, licence)| !is_allowed(licence));
    Ok(refused
        .map(|(name, licence)| format!("{name} has the licence {licence:?}"))
        .collect())
}

/// A complaint for each dependency that the source of its package never names.
pub fn unused(workspace: &str) -> Result<Vec<String>> {
    let metadata: Value = serde_json::from_str(&cargo(
        workspace,
        &["metadata", "--no-deps", "--format-version=1"],
        &[],
    )?)?;
    let mut complaints = Vec::new();
    for package in metadata["packages"].as_array().context("no packages")? {
        let manifest = Path::new(package["manifest_path"].as_str().context("no manifest")?);
        let mut source = String::new();
        for file in files::walk(manifest.parent().context("no directory")?)? {
            if file.extension().is_some_and(|extension| extension == "rs") {
                source += &String::from_utf8(files::read(&file)?)?;
            }
        }
        let words: Vec<_> = source
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .collect();
        // Some are there only to be built, or to turn on a feature.
        let ignored = package["metadata"]["cargo-machete"]["ignored"].as_array();
        for dependency in package["dependencies"].as_array().into_iter().flatten() {
            let name = dependency["rename"]
                .as_str()
                .or(dependency["name"].as_str())
                .context("no name")?;
            let is_ignored = ignored.is_some_and(|names| names.contains(&name.into()));
            if !is_ignored && !words.contains(&name.replace('-', "_").as_str()) {
                complaints.push(format!("{} does not use {name}", package["name"]));
            }
        }
    }
    Ok(complaints)
}

fn cargo(workspace: &str, arguments: &[&str], scope: &[String]) -> Result<String> {
    step::routine("Listing dependencies", "mend the errors above", |step| {
        step.read(host_cargo(&checkout(workspace)).args(arguments).args(scope))
    })
}

/// Reads the forms of SPDX that crates use: alternatives, perhaps joined by AND.
fn is_allowed(licence: &str) -> bool {
    licence.split(" AND ").all(|part| {
        let mut choices = part
            .trim_matches(['(', ')'])
            .split(" OR ")
            .flat_map(|choice| choice.split('/'));
        choices.any(|choice| ALLOWED.contains(&choice.trim()))
    })
}

#[cfg(test)]
mod tests {
    use super::is_allowed;

    #[test]
    fn every_condition_of_a_licence_must_be_allowed() {
        for licence in [
            "MIT/Apache-2.0",
            "GPL-2.0 OR MIT",
            "(MIT OR Apache-2.0) AND Unicode-3.0",
        ] {
            assert!(is_allowed(licence), "{licence}");
        }
        for licence in ["", "GPL-3.0-only", "MIT AND GPL-2.0", "MIT-advertising"] {
            assert!(!is_allowed(licence), "{licence}");
        }
    }
}
