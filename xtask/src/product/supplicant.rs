//! Teasel's tee-supplicant: Debian's optee-client source, with firmware/supplicant.

use std::fs;
use std::process::Command;

use anyhow::Result;

use super::Overlay;
use super::contents::Source;
use crate::cache::Key;
use crate::{apt, checkout, files, host, step};

const REMEDY: &str = "check any change to firmware/supplicant";

impl Overlay {
    /// Builds it with these flags for the C compiler, and returns the version of its source.
    pub fn add_supplicant(&self, flags: &[String]) -> Result<String> {
        let (ours, source) = (
            checkout("firmware/supplicant"),
            apt::source("trixie", "optee-client")?,
        );
        let key = Key::new(format!("supplicant-{}", self.target.debian))
            .entry(&source)
            .text(flags.join("\n"));
        let built = key.content(&ours)?.get_or_build(|out| {
            host::install_compiler(self.target)?;
            step::perform("Building tee-supplicant", REMEDY, |step| {
                let tree = out.join("tree");
                apt::unpack_source(step, &source, &tree)?;
                step.run(
                    Command::new(ours.join("build.sh"))
                        .args([&tree, out])
                        .arg(self.target.tool("gcc"))
                        .args(flags),
                )?;
                files::install(&tree.join("debian/copyright"), &out.join("copyright"))?;
                files::remove_dir(&tree)
            })
        })?;
        for item in self.contents()? {
            if let Source::Supplicant(file) = item.source {
                self.add(&built.join(file), item.place)?;
            }
        }
        Ok(fs::read_to_string(built.join("version"))?)
    }
}
