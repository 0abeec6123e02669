//! A device of its own for each test, driven through a shell as a user would.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

/// An empty directory to work in, with a key store under `store`.
pub struct Rig {
    directory: TempDir,
    needs_root: bool,
}

impl Rig {
    pub fn new() -> Rig {
        Rig {
            directory: tempfile::tempdir().unwrap(),
            needs_root: false,
        }
    }

    /// For commands that only root may run. Other users become root of a user namespace.
    pub fn as_root() -> Rig {
        Rig {
            needs_root: true,
            ..Rig::new()
        }
    }

    /// Runs a script that must succeed, and returns its standard output.
    #[track_caller]
    pub fn run(&self, script: &str) -> String {
        let (status, output, errors) = self.attempt(script);
        assert_eq!(status, 0, "{script}\n{output}{errors}");
        output
    }

    #[track_caller]
    pub fn json(&self, script: &str) -> Value {
        serde_json::from_str(&self.run(script)).unwrap()
    }

    /// Runs a script that must end with `status`, say `words`, and print no result.
    #[track_caller]
    pub fn fails(&self, script: &str, status: i32, words: &str) {
        let (got, output, errors) = self.attempt(script);
        assert_eq!((got, output.as_str()), (status, ""), "{script}\n{errors}");
        assert!(errors.contains(words), "{script}\n{errors}");
    }

    /// The script's status, standard output and standard error.
    pub fn attempt(&self, script: &str) -> (i32, String, String) {
        let output = self.shell(script).stdin(Stdio::null()).output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        (
            output.status.code().unwrap(),
            text(&output.stdout),
            text(&output.stderr),
        )
    }

    pub fn shell(&self, script: &str) -> Command {
        let programs = Path::new(env!("CARGO_BIN_EXE_teasel")).parent().unwrap();
        // Cargo builds this dependency beside the test.
        let library = env::current_exe()
            .unwrap()
            .with_file_name("libteasel_soft_tee.so");
        let mut shell = Command::new("bash");
        if self.needs_root && !nix::unistd::geteuid().is_root() {
            shell = Command::new("unshare");
            shell.args(["--map-root-user", "bash"]);
        }
        shell
            .args(["-euo", "pipefail", "-c", script])
            .current_dir(&self.directory)
            .env_clear()
            .env(
                "PATH",
                format!("{}:{}", programs.display(), env::var("PATH").unwrap()),
            )
            .env("TEASEL_LIBRARY", library)
            .env("TEASEL_SOFT_STORE", self.path("store"))
            .env("FIXTURES", checkout("crates/cli/tests/fixtures"));
        shell
    }

    /// Runs the blocks of a page of the manual that are fenced as plain `sh`.
    pub fn follow(&self, page: &str, preamble: &str) -> String {
        let text = fs::read_to_string(checkout(page)).unwrap();
        let blocks = text.split("```sh\n").skip(1);
        let script: String = blocks
            .map(|block| block.split_once("```").unwrap().0)
            .collect();
        self.run(&format!("{preamble}\n{script}"))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    /// Writes `copy`, which is `original` with one bit of the byte `at` changed.
    pub fn flip(&self, original: &str, at: usize, copy: &str) {
        let mut content = self.read(original);
        content[at] ^= 1;
        self.write(copy, content);
    }
}

pub fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(path)
}

pub const NEW_EC_KEY: &str = "openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256";
