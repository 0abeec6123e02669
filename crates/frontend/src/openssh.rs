//! Keeps key files away from OpenSSH, which would crash on them.
//!
//! It takes the private numbers out of every key that OpenSSL gives it, and follows the pointers
//! without a check. Nothing in its calls differs from those of a program that can use the key, so
//! it is known by its name.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::{env, path::Path};

use crate::{Result, invalid};

/// Those that read private keys.
const PROGRAMS: [&str; 7] = [
    "ssh",
    "ssh-add",
    "ssh-keygen",
    "ssh-keysign",
    "sshd",
    "sshd-auth",
    "sshd-session",
];

const CAUSE: &str = "OpenSSH cannot use a key file that stands for a stored key; \
                     give it Teasel's PKCS#11 module instead";

/// Whether this process is one of OpenSSH's.
pub fn is_running() -> bool {
    env::current_exe().is_ok_and(|path| is_openssh(&path))
}

/// Fails if this process is one of OpenSSH's. That never shows OpenSSL's errors, so the cause also
/// goes to the standard error.
pub fn check_program() -> Result<()> {
    if !is_running() {
        return Ok(());
    }
    // A closed descriptor leaves nobody to tell.
    let _ = writeln!(io::stderr(), "teasel: {CAUSE}");
    Err(invalid(CAUSE))
}

fn is_openssh(program: &Path) -> bool {
    let name = program
        .file_name()
        .and_then(OsStr::to_str)
        .unwrap_or_default();
    // Linux marks a program that an upgrade has replaced, and Yocto adds the package's name.
    let name = name
        .trim_end_matches(" (deleted)")
        .trim_end_matches(".openssh");
    PROGRAMS.contains(&name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_openssh_s_own_programs_are_known() {
        for program in [
            "/usr/bin/ssh.openssh",
            "/usr/sbin/sshd (deleted)",
            "/bin/ssh-keygen",
        ] {
            assert!(is_openssh(Path::new(program)), "{program}");
        }
        for program in [
            "/opt/ssh/agent",
            "/usr/bin/ssh-tunnel",
            "/usr/bin/sshfs",
            "/",
        ] {
            assert!(!is_openssh(Path::new(program)), "{program}");
        }
    }
}
