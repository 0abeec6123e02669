//! Tells a TEE device that is kept from this process from one that the system lacks.

use std::fs::OpenOptions;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use crate::{ErrorKind, os};

const NODE: &str = "/dev/tee0";
/// Sandboxes that replace /dev leave /sys as it is.
const CLASSES: &str = "/sys/class";
const REMEDY: &str = "under systemd add Teasel's drop-in sandbox.conf, \
                      and in a container bind-mount the device and allow it";

/// Why this process cannot open the first TEE device, if it cannot.
pub(super) fn obstacle() -> Option<(ErrorKind, String)> {
    let cause = OpenOptions::new().read(true).write(true).open(NODE).err()?;
    // InaccessiblePaths= covers a node with one that stands for no device.
    let is_covered = Path::new(NODE).metadata().is_ok_and(|it| it.rdev() == 0);
    Some(explain(&cause, is_covered, Path::new(CLASSES)))
}

fn explain(cause: &io::Error, is_covered: bool, classes: &Path) -> (ErrorKind, String) {
    let is_missing = cause.kind() == io::ErrorKind::NotFound;
    if is_covered || is_missing && classes.join("tee/tee0").exists() {
        let message = format!("a sandbox hides {NODE} from this process; {REMEDY}");
        return (ErrorKind::DeviceHidden, message);
    }
    match cause.raw_os_error() {
        // The file's mode gives EACCES. This comes from the control group's list of devices.
        Some(libc::EPERM) => (
            ErrorKind::DeviceHidden,
            format!("a sandbox forbids this process to open {NODE}; {REMEDY}"),
        ),
        Some(libc::EACCES) => (
            ErrorKind::NoPermission,
            format!(
                "no permission to open {NODE} as uid {}; \
                 add the user to the device's group (tee) and log in again",
                os::effective_uid()
            ),
        ),
        _ if is_missing && !classes.exists() => (
            ErrorKind::DeviceHidden,
            format!(
                "this process sees neither {NODE} nor /sys, as in a sandbox or chroot; {REMEDY}"
            ),
        ),
        _ if is_missing => (
            ErrorKind::NoDevice,
            format!("there is no {NODE}; boot with OP-TEE and a kernel that has CONFIG_OPTEE"),
        ),
        _ => (ErrorKind::NoDevice, format!("cannot open {NODE}: {cause}")),
    }
}

#[cfg(test)]
mod tests {
    use std::{env, fs, process};

    use super::*;

    #[test]
    fn only_a_kernel_without_the_device_is_told_to_boot_optee() {
        let classes = env::temp_dir().join(format!("teasel-classes-{}", process::id()));
        let check = |errno, is_covered, expected, words: &str| {
            let cause = io::Error::from_raw_os_error(errno);
            let (kind, message) = explain(&cause, is_covered, &classes);
            assert!(kind == expected && message.contains(words), "{message}");
        };
        check(libc::ENOENT, false, ErrorKind::DeviceHidden, "chroot");
        fs::create_dir_all(classes.join("tee")).unwrap();
        check(libc::ENOENT, false, ErrorKind::NoDevice, "boot with OP-TEE");
        fs::create_dir(classes.join("tee/tee0")).unwrap();
        check(libc::ENOENT, false, ErrorKind::DeviceHidden, "hides");
        check(libc::EACCES, true, ErrorKind::DeviceHidden, "hides");
        check(libc::EPERM, false, ErrorKind::DeviceHidden, "forbids");
        check(libc::EACCES, false, ErrorKind::NoPermission, "group (tee)");
        fs::remove_dir_all(&classes).unwrap();
    }
}
