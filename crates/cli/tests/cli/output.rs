//! `--out`: what it replaces, what it never does, and what it leaves behind.

use crate::rig::Rig;

#[test]
fn output_files_are_private_unless_they_were_not() {
    let modes = Rig::new().run(
        "umask 022; echo text | teasel seal --out data
         touch shared; chmod 640 shared; ln -s shared link
         teasel unseal --out new <data
         teasel unseal --out link <data
         teasel unseal --out >(cat) <data; wait $!
         teasel unseal --out data <data
         stat -c '%a %s' new shared data; readlink link",
    );
    assert_eq!(modes, "text\n600 5\n640 5\n600 5\nshared\n");
}

#[test]
fn a_full_output_is_an_error() {
    let rig = Rig::new();
    rig.fails("echo text | teasel seal >/dev/full", 1, "No space left");
    rig.fails(
        "echo text | teasel seal --out absent/out",
        1,
        "cannot write absent/out",
    );
}

#[test]
fn an_open_descriptor_is_written_to_and_never_replaced() {
    let rig = Rig::new();
    rig.run("printf value | teasel secret put s; ln -s /proc/self/fd/1 link");
    // The test's own link stands for /dev/stdout, which a fault would replace for everybody.
    for (out, fd) in [
        ("link", 1),
        ("/dev/fd/1", 1),
        ("/dev/fd/2", 2),
        ("/dev/fd/7", 7),
    ] {
        let log = rig.run(&format!(
            "echo earlier >log
             {{ teasel secret get s --out {out}; teasel secret get s --out {out}; }} {fd}>>log
             cat log"
        ));
        assert_eq!(log, "earlier\nvaluevalue", "{out}");
    }
    let both = rig.run("{ echo a; teasel secret get s --out link; echo b; } >both; cat both");
    assert_eq!(both, "a\nvalueb\n");
    rig.run("{ rm gone; teasel secret get s --out link; } >gone");
    assert_eq!(
        rig.run("readlink link; ls"),
        "/proc/self/fd/1\nboth\nlink\nlog\nstore\n"
    );
}

#[test]
fn a_link_to_a_missing_file_is_followed() {
    let rig = Rig::new();
    let seen = rig.run(
        "printf value | teasel secret put s
         mkdir etc data; ln -s ../data/next etc/first; ln -s last data/next
         teasel secret get s --out etc/first
         stat -c %F etc/first data/next; stat -c %a data/last; cat data/last",
    );
    assert_eq!(seen, "symbolic link\nsymbolic link\n600\nvalue");
    rig.run("ln -s loop loop; ln -s absent/file astray");
    rig.fails("teasel secret get s --out loop", 1, "symbolic links");
    rig.fails("teasel secret get s --out astray", 1, "No such file");
    assert_eq!(rig.run("readlink loop astray"), "loop\nabsent/file\n");
}

#[test]
fn an_interrupted_unseal_leaves_no_plaintext() {
    let rig = Rig::new();
    rig.run("mkdir work; mkfifo pipe; head -c 1000000 /dev/zero | teasel seal --out sealed");
    for signal in ["TERM", "KILL"] {
        // A pipe holds 64 KiB, so most of this input has been unsealed when `head` ends.
        let left = rig.run(&format!(
            "teasel unseal --out work/plain <pipe &
             exec 3>pipe; head -c 900000 sealed >&3
             kill -{signal} $!; wait $! || kill -l $?; ls -A work"
        ));
        assert_eq!(left, format!("{signal}\n"));
    }
}
