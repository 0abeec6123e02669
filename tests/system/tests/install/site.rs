//! An ordinary user's directory, with only what a build system would provide, and no network.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use xtask::{Target, checkout, cross};

/// The manual and the manifests state the same.
const OLDEST_RUST: &str = concat!(env!("CARGO_PKG_RUST_VERSION"), ".0");
const NOBODY: &str = "65534";

/// The variables of a Yocto SDK for the i.MX7, and those that the manual's commands use.
const ENVIRONMENT: &str = r#"
    export PATH="$PWD/forbidden:$PWD/rust/bin:/usr/bin:/bin" HOME=/nonexistent CARGO_HOME="$PWD/cargo"
    export CC="arm-linux-gnueabihf-gcc -mthumb -mfpu=neon -mfloat-abi=hard -mcpu=cortex-a7 \
-fstack-protector-strong -O2 -D_FORTIFY_SOURCE=2"
    export LDFLAGS="-Wl,-O1 -Wl,--hash-style=gnu -Wl,--as-needed -Wl,-z,relro,-z,now"
    SITE=$PWD SYSROOT=$PWD/bookworm KIT=$PWD/kit KEY=$PWD/kit/keys/default_ta.pem
    CLIENT=$PWD/optee_client-4.5.0
    umask 077
"#;

/// Fills the site. Files that are there keep their times, so that a kept site builds quickly.
const FILL: &str = r#"
    copy() { mkdir -p "$2"; rsync -a "$1/" "$2"; }
    rustup toolchain install "$RUST" --profile minimal --target armv7-unknown-linux-gnueabihf --no-self-update
    copy "$(rustc "+$RUST" --print sysroot)" rust
    (cd "$CHECKOUT"; cargo fetch --locked; cargo fetch --locked --manifest-path tas/Cargo.toml)
    for directory in cache index; do
        copy "${CARGO_HOME:-$HOME/.cargo}/registry/$directory" "cargo/registry/$directory"
    done
    rsync -a --delete --exclude target --exclude .git "$CHECKOUT/" teasel
    copy "$BOOKWORM" bookworm; copy "$BULLSEYE" bullseye; copy "$KIT" kit; copy "$BITBAKE" python
    copy "$OPTEE/core" optee/core
    mkdir -p downloads forbidden
    cp -p cargo/registry/cache/*/*.crate "$CLIENT"/*.orig.tar.gz downloads
    tar -xf downloads/optee-client_*.orig.tar.gz
    for name in apt apt-get dpkg dpkg-query rustup sudo; do
        printf '#!/bin/sh\necho "$0" >>"$(dirname "$0")/../trespass"\nexit 1\n' >"forbidden/$name"
        chmod +x "forbidden/$name"
    done
    rm -rf trespass out; mkdir out
    chmod 755 .
    [ "$(id -u)" != 0 ] || chown -R "$NOBODY:$NOBODY" .
"#;

pub struct Site(PathBuf);

impl Site {
    /// Waits for sole use of the site, where the manual's command has installed to `out/first`.
    pub fn enter() -> MutexGuard<'static, Site> {
        static SITE: LazyLock<Mutex<Site>> = LazyLock::new(|| Mutex::new(Site::new().unwrap()));
        SITE.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn new() -> Result<Self> {
        xtask::install_packages(&["make", "patch", "rsync"])?;
        let root = |suite| xtask::debian_root(suite, &Target::ARMHF, &["libc6-dev", "libssl-dev"]);
        let site = Self(Self::directory()?);
        let mut fill = Command::new("sh");
        fill.args(["-ec", FILL]).current_dir(&site.0);
        fill.envs([("RUST", OLDEST_RUST), ("NOBODY", NOBODY)])
            .envs([
                ("CHECKOUT", checkout("")),
                ("BOOKWORM", root("bookworm")?),
                ("BULLSEYE", root("bullseye")?),
                ("KIT", cross::dev_kit(&Target::ARMHF)?),
                ("OPTEE", xtask::optee_source()?),
                ("CLIENT", xtask::debian_source("trixie", "optee-client")?),
                (
                    "BITBAKE",
                    xtask::python::packages(&["bitbake-setup==2.19.0"])?,
                ),
            ]);
        succeeded(fill.output()?)?;

        let found = site.check("id -u; rustc --version; tail -n +3 /proc/net/dev")?;
        let lines: Vec<_> = found.lines().collect();
        ensure!(lines[0] != "0" && lines[1].contains(OLDEST_RUST), "{found}");
        ensure!(!found.contains("eth") && site.check("cat /proc/net/route")?.lines().count() <= 1);
        let [fetch, install] = &documented("Build and install")?[..2] else {
            unreachable!("the slice has two elements");
        };
        site.check(&format!(
            "cd teasel; ROOT=$SITE/out/first\n{fetch}{install}"
        ))?;
        Ok(site)
    }

    /// A place that the other user can reach, as the checkout may not be. Without
    /// `TEASEL_INSTALL_SITE`, what the last run left there is removed.
    fn directory() -> Result<PathBuf> {
        let kept = env::var_os("TEASEL_INSTALL_SITE").map(PathBuf::from);
        let directory = kept
            .clone()
            .unwrap_or(env::temp_dir().join("teasel-install-site"));
        if kept.is_none() {
            if directory.exists() {
                fs::remove_dir_all(&directory)?;
            }
            fs::create_dir(&directory)?;
        }
        fs::create_dir_all(&directory)?;
        Ok(directory.canonicalize()?)
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.join(name)
    }

    /// Runs a script as the user, in the site.
    pub fn run(&self, script: &str) -> Result<Output> {
        let mut command = Command::new("unshare");
        command.arg("--net").current_dir(&self.0);
        if Command::new("id").arg("-u").output()?.stdout == b"0\n" {
            command.args([
                "setpriv",
                "--clear-groups",
                "--reuid",
                NOBODY,
                "--regid",
                NOBODY,
            ]);
        } else {
            command.arg("--map-current-user");
        }
        command.args(["env", "-i", "LANG=C.UTF-8", "/bin/sh", "-ec"]);
        let output = command.arg(format!("{ENVIRONMENT}\n{script}")).output()?;
        if let Ok(programs) = fs::read_to_string(self.path("trespass")) {
            anyhow::bail!("the build ran {programs}");
        }
        Ok(output)
    }

    /// The same for a script that must succeed. Returns its output.
    pub fn check(&self, script: &str) -> Result<String> {
        succeeded(self.run(script)?).with_context(|| script.to_owned())
    }

    /// The files below `directory`, sorted, each as its mode and name.
    pub fn listing(&self, directory: &str) -> Result<Vec<String>> {
        let script = format!("cd {directory}; find . -type f -printf '%m /%P\\n' | sort -k2");
        Ok(self.check(&script)?.lines().map(str::to_owned).collect())
    }
}

/// The commands under `heading` in the manual's page on building.
pub fn documented(heading: &str) -> Result<Vec<String>> {
    store::documented("building.md", heading)
}

fn succeeded(output: Output) -> Result<String> {
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    ensure!(output.status.success(), "{stdout}{stderr}");
    Ok(stdout.into_owned())
}
