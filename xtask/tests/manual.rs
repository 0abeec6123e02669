//! The manual's links, and the paths to it that the source gives, all lead somewhere.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use xtask::checkout;

/// What builds and fuzzing leave in the checkout.
const GENERATED: [&str; 4] = [".git", "target", "corpus", "artifacts"];
/// Anything larger is a disk image or the like.
const SOURCE_LEN: u64 = 1024 * 1024;

#[test]
fn every_relative_link_and_anchor_resolves() {
    let mut broken = Vec::new();
    for (page, text) in pages(&checkout("")) {
        let dead = links(&text).into_iter().filter(|it| !resolves(&page, it));
        broken.extend(dead.map(|link| format!("{}: {link}", page.display())));
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn every_page_that_the_source_names_exists() {
    let (mut named, mut broken) = (0, Vec::new());
    for (file, text) in texts(&checkout("")) {
        let words = text.split(|c: char| !c.is_alphanumeric() && !"/._-#".contains(c));
        for path in words.filter(|word| word.starts_with("docs/")) {
            named += 1;
            if !resolves(&checkout("README.md"), path.trim_end_matches('.')) {
                broken.push(format!("{}: {path}", file.display()));
            }
        }
    }
    assert!(named > 0 && broken.is_empty(), "{broken:#?}");
}

#[test]
fn every_page_is_in_an_index() {
    let pages = pages(&checkout("docs"));
    let mut listed = BTreeSet::from([checkout("docs/README.md")]);
    for (index, text) in pages.iter().filter(|(page, _)| page.ends_with("README.md")) {
        listed.extend(links(text).iter().map(|link| index.with_file_name(link)));
    }
    let names = pages.iter().map(|(page, _)| page);
    let missing: Vec<_> = names.filter(|page| !listed.contains(*page)).collect();
    assert!(missing.is_empty(), "{missing:#?}");
}

#[test]
fn a_missing_page_or_heading_is_noticed() {
    let directory = tempfile::tempdir().unwrap();
    let page = directory.path().join("page.md");
    let text = "## 1. What `verify` does\n```sh\n# comment [code](code.md)\n```\n\
                [a](#1-what-verify-does) [b](page.md#comment) [c\nd](gone.md) [e](https://e.example)";
    fs::write(&page, text).unwrap();
    let verdicts: Vec<_> = links(text).iter().map(|it| resolves(&page, it)).collect();
    assert_eq!(verdicts, [true, false, false]);
}

fn resolves(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = match file {
        "" => page.to_owned(),
        _ => page.with_file_name(file),
    };
    if anchor.is_empty() {
        return target.exists();
    }
    let text = fs::read_to_string(target).unwrap_or_default();
    let mut headings = prose(&text).filter(|line| line.starts_with('#'));
    headings.any(|heading| anchor_of(heading) == anchor)
}

/// As GitHub makes it.
fn anchor_of(heading: &str) -> String {
    let title = heading.trim_start_matches('#').trim().to_lowercase();
    let kept = |c: &char| c.is_alphanumeric() || "-_".contains(*c);
    title.replace(' ', "-").chars().filter(kept).collect()
}

/// The targets of a page's relative links.
fn links(text: &str) -> Vec<&str> {
    let starts = prose(text).flat_map(|line| line.split("](").skip(1));
    let targets = starts.filter_map(|start| Some(start.split_once(')')?.0));
    targets.filter(|target| !target.contains("://")).collect()
}

/// The lines outside fenced blocks.
fn prose(text: &str) -> impl Iterator<Item = &str> {
    text.split("\n```").step_by(2).flat_map(str::lines)
}

fn pages(directory: &Path) -> Vec<(PathBuf, String)> {
    let mut pages = texts(directory);
    pages.retain(|(path, _)| path.extension().is_some_and(|it| it == "md"));
    assert!(!pages.is_empty());
    pages
}

/// Every text file below `directory`.
fn texts(directory: &Path) -> Vec<(PathBuf, String)> {
    let mut found = Vec::new();
    for entry in fs::read_dir(directory).unwrap().map(Result::unwrap) {
        let (path, about) = (entry.path(), entry.metadata().unwrap());
        if GENERATED.iter().any(|name| path.ends_with(name)) {
            continue;
        }
        if about.is_dir() {
            found.extend(texts(&path));
        } else if about.is_file() && about.len() <= SOURCE_LEN {
            let text = String::from_utf8(fs::read(&path).unwrap());
            found.extend(text.map(|text| (path, text)));
        }
    }
    found
}
