//! Building against the libraries of another root.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::files;

pub struct Sysroot {
    pub root: PathBuf,
    /// Where it has the C library's development files, such as `/usr/lib`.
    pub libdir: String,
    /// Those that exist of the places where a root keeps such files.
    libraries: Vec<PathBuf>,
    headers: Vec<PathBuf>,
}

impl Sysroot {
    /// `triplet` names the architecture's own directories, in a root like Debian's.
    pub fn open(root: &Path, triplet: &str) -> Result<Self> {
        let root =
            (root.canonicalize()).with_context(|| format!("--sysroot: {}", root.display()))?;
        let own = |directory| format!("{directory}/{triplet}");
        let plain = ["usr/lib", "lib", "usr/lib64", "lib64"].map(String::from);
        let places = [&[own("usr/lib"), own("lib")], &plain[..]].concat();
        let libdir = places
            .iter()
            .find(|it| root.join(it).join("libc.so").exists());
        let libdir = libdir.with_context(|| {
            format!(
                "--sysroot: {} has no libc.so for {triplet}; it needs the C library's development files",
                root.display()
            )
        })?;
        let existing = |places: &[String]| {
            let directories = places.iter().map(|place| root.join(place));
            directories.filter(|directory| directory.is_dir()).collect()
        };
        Ok(Self {
            libdir: format!("/{libdir}"),
            libraries: existing(&places),
            headers: existing(&[own("usr/include"), "usr/include".into()]),
            root,
        })
    }

    /// The directory that holds the library `name`.
    pub fn with_library(&self, name: &str) -> Option<&PathBuf> {
        self.libraries.iter().find(|it| it.join(name).exists())
    }

    /// The directory that holds the header `name`.
    pub fn with_header(&self, name: &str) -> Option<&PathBuf> {
        self.headers.iter().find(|it| it.join(name).exists())
    }

    /// Fills the empty `directory` with the root's absolute links, mended. They lead nowhere on the
    /// host, and the linker would take static archives in their place.
    pub fn mend_links(&self, directory: &Path) -> Result<()> {
        files::create_dir(directory)?;
        for libraries in &self.libraries {
            for entry in libraries.read_dir()? {
                let entry = entry?;
                let link = directory.join(entry.file_name());
                if let Ok(destination) = entry.path().read_link()
                    && let Ok(inside) = destination.strip_prefix("/")
                    && !link.is_symlink()
                {
                    symlink(self.root.join(inside), link)?;
                }
            }
        }
        Ok(())
    }

    /// For a C compiler that links. Debian's looks in its own directories before any sysroot.
    pub fn linker_flags(&self, mended_links: &Path) -> Vec<String> {
        let mut flags = vec![format!("--sysroot={}", self.root.display())];
        let libraries = self.libraries.iter().map(PathBuf::as_path);
        for directory in [mended_links].into_iter().chain(libraries) {
            flags.extend(["-B", "-L"].map(|flag| format!("{flag}{}", directory.display())));
        }
        flags
    }

    /// For one that compiles and links.
    pub fn c_flags(&self, mended_links: &Path) -> Vec<String> {
        let mut flags = self.linker_flags(mended_links);
        flags.extend((self.headers.iter()).map(|it| format!("-isystem{}", it.display())));
        flags
    }
}
