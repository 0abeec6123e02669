//! File operations whose errors name the file.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn create_dir(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("cannot create {}", path.display()))
}

pub fn remove_dir(path: &Path) -> Result<()> {
    if path.exists() {
        fs::remove_dir_all(path).with_context(|| format!("cannot remove {}", path.display()))?;
    }
    Ok(())
}

/// Copies a file atomically, for all to read. An identical file is left alone, so that `make`
/// sees no change.
pub fn install(from: &Path, to: &Path) -> Result<()> {
    let content = read(from)?;
    if fs::read(to).is_ok_and(|old| old == content) {
        return Ok(());
    }
    let directory = to.parent().context("no directory to install into")?;
    create_dir(directory)?;
    let executable = from.metadata()?.permissions().mode() & 0o100 != 0;
    let mode = if executable { 0o755 } else { 0o644 };
    let draft = tempfile::NamedTempFile::new_in(directory)?;
    fs::write(&draft, content)?;
    fs::set_permissions(&draft, fs::Permissions::from_mode(mode))?;
    draft
        .persist(to)
        .with_context(|| format!("cannot write {}", to.display()))?;
    Ok(())
}

/// Installs every file under `from` at the same place under `to`.
pub fn install_tree(from: &Path, to: &Path) -> Result<()> {
    for file in walk(from)? {
        install(&file, &to.join(file.strip_prefix(from)?))?;
    }
    Ok(())
}

/// The files at or under `path`, sorted, without build output and hidden directories.
pub fn walk(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(path).with_context(|| format!("cannot list {}", path.display()))? {
        let entry = entry?;
        let name = entry.file_name();
        if name != "target" && !name.as_encoded_bytes().starts_with(b".") {
            files.extend(walk(&entry.path())?);
        }
    }
    files.sort();
    Ok(files)
}

/// `path` with more at the end of its name.
pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// The last lines of a log.
pub fn tail(log: &[u8], lines: usize) -> String {
    let text = String::from_utf8_lossy(log);
    let all: Vec<_> = text.lines().collect();
    all[all.len().saturating_sub(lines)..].join("\n")
}

/// Bytes from the kernel's generator.
pub fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    std::io::Read::read_exact(&mut File::open("/dev/urandom")?, &mut bytes)?;
    Ok(bytes)
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
