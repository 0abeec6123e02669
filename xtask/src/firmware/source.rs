//! OP-TEE's source: Debian's current package, or a tree that the user names.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::apt;
use crate::cache::Key;
use crate::step::{self, Step};
use crate::{files, host};

/// Where the source is looked for, newest first. A package can leave a suite, and a suite can move
/// to a signing key that Debian 12 does not know.
const SUITES: [&str; 3] = ["sid", "testing", "trixie"];

/// A cache entry with the untouched source: the `chosen` tree, `TEASEL_OPTEE_SOURCE`, or Debian's.
pub fn tree(chosen: Option<&Path>) -> Result<PathBuf> {
    host::install_packages()?;
    match chosen
        .map(Path::to_owned)
        .or(env::var_os("TEASEL_OPTEE_SOURCE").map(PathBuf::from))
    {
        Some(tree) => from_user(&tree),
        None => from_debian(),
    }
}

/// Which source that is.
pub fn version(chosen: Option<&Path>) -> Result<String> {
    Ok(fs::read_to_string(tree(chosen)?.join("version"))?)
}

/// A warning, if production firmware has not been tested on that source's version.
pub fn untested(chosen: Option<&Path>) -> Result<Option<String>> {
    let config = files::read(&tree(chosen)?.join("tree/mk/config.mk"))?;
    let release = release(&String::from_utf8_lossy(&config))?;
    let tested = super::options("tested-versions")?;
    Ok((!tested.contains(&release)).then(|| {
        let tested = tested.join(", ");
        format!("OP-TEE {release} is untested: production firmware was tested only on {tested}")
    }))
}

/// Such as `4.10`, from the text of `mk/config.mk`.
fn release(config: &str) -> Result<String> {
    let number = |part: &str| {
        let name = format!("CFG_OPTEE_REVISION_{part}");
        let line = config.lines().find(|line| line.starts_with(&name));
        let value = line.and_then(|line| line.split_whitespace().last());
        value.with_context(|| format!("OP-TEE's mk/config.mk does not set {name}"))
    };
    Ok(format!("{}.{}", number("MAJOR")?, number("MINOR")?))
}

/// Whether `source` has the fault that `fix` mends. One that neither takes the fix nor reads as if
/// it had is refused, since the fault may be there in another form. A fix to code that some
/// versions lack has a line `Only where FILE says TEXT`.
pub fn needs(source: &Path, fix: &Path) -> Result<bool> {
    let text = fs::read_to_string(fix)?;
    let mut conditions =
        (text.lines()).filter_map(|line| line.strip_prefix("Only where ")?.split_once(" says "));
    if let Some((file, sign)) = conditions.next()
        && !String::from_utf8(files::read(&source.join("tree").join(file))?)?.contains(sign)
    {
        return Ok(false);
    }
    let fits = |direction: &[&str]| {
        let mut trial = patch(&source.join("tree"), fix);
        trial.args(["--dry-run", "--fuzz=0"]).args(direction);
        anyhow::Ok(trial.output()?.status.success())
    };
    let takes_it = fits(&[])?;
    ensure!(
        takes_it || fits(&["--reverse"])?,
        "this OP-TEE neither takes {} nor has its change; make that change in your tree, or adapt the patch",
        fix.display()
    );
    Ok(takes_it)
}

/// A patched copy of `source`, to build the firmware `name` in while holding its lock.
pub fn patched(source: &Path, name: &str, patches: &[PathBuf]) -> Result<PathBuf> {
    let mut key = Key::new(format!("optee-{name}-tree")).entry(source);
    for patch in patches {
        key = key.content(patch)?;
    }
    key.get_or_build(|out| {
        step::routine("Patching OP-TEE", "check the free disk space", |step| {
            copy(step, source, out)?;
            patches
                .iter()
                .try_for_each(|file| step.run(&mut patch(out, file)))
        })
    })
}

/// Copies the source in the entry that [`tree`] gave, to be built in.
pub fn copy(step: &Step, entry: &Path, to: &Path) -> Result<()> {
    step.run(
        Command::new("cp")
            .arg("-aT")
            .arg(entry.join("tree"))
            .arg(to),
    )
}

fn patch(tree: &Path, file: &Path) -> Command {
    let mut command = Command::new("patch");
    command
        .current_dir(tree)
        .args(["--strip=1", "--batch", "--forward", "--input"])
        .arg(file);
    command
}

fn from_debian() -> Result<PathBuf> {
    Key::new("optee-source").text("sid").get_or_build(|out| {
        let remedy = "set TEASEL_OPTEE_SOURCE to an OP-TEE OS tree";
        let from = |suite| {
            let download = apt::source(suite, "optee-os");
            download.inspect_err(|error| eprintln!("WARNING: {error:#}"))
        };
        let download = (SUITES.into_iter().find_map(|suite| from(suite).ok()))
            .with_context(|| format!("no suite of Debian gave OP-TEE's source; {remedy}"))?;
        step::perform("Unpacking OP-TEE", remedy, |step| {
            apt::unpack_source(step, &download, &out.join("tree"))
        })
    })
}

fn from_user(tree: &Path) -> Result<PathBuf> {
    ensure!(
        tree.join("mk/config.mk").exists(),
        "{} is not an OP-TEE OS tree",
        tree.display()
    );
    Key::new("optee-source").content(tree)?.get_or_build(|out| {
        files::install_tree(tree, &out.join("tree"))?;
        files::remove_dir(&out.join("tree/out"))?;
        let version = format!("optee-os\t{}", tree.display());
        Ok(fs::write(out.join("version"), version)?)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fix_is_applied_where_its_fault_is_and_stops_the_build_where_that_is_unknown() {
        let source = tempfile::tempdir().unwrap();
        let fix = source.path().join("fix.patch");
        let change = "--- a/f.c\n+++ b/f.c\n@@ -1 +1 @@\n-drop();\n+keep();\n";
        fs::write(&fix, format!("Only where f.c says open()\n\n{change}")).unwrap();
        fs::create_dir(source.path().join("tree")).unwrap();
        let needs = |code: &str| {
            fs::write(source.path().join("tree/f.c"), code).unwrap();
            needs(source.path(), &fix)
        };
        assert!(needs("open();\ndrop();\n").unwrap());
        assert!(!needs("open();\nkeep();\n").unwrap());
        assert!(!needs("discard();\n").unwrap());
        let refusal = needs("open();\ndiscard();\n").unwrap_err();
        assert!(refusal.to_string().contains("fix.patch"), "{refusal}");
    }
}
