//! `teasel credential`, and what `teasel disk` refuses before it needs a block device.

use crate::rig::Rig;

#[test]
fn a_credential_is_the_exact_value_and_for_root_alone() {
    let rig = Rig::as_root();
    let mode = rig.run(
        r"mkdir run; umask 0
          printf 'old' | teasel secret put token; teasel credential token run
          printf 'a\0b\n' | teasel secret put token; teasel credential token run
          ls -A run; stat -c %a run/token",
    );
    assert_eq!(mode, "token\n600\n");
    assert_eq!(rig.read("run/token"), b"a\0b\n");
    rig.fails("teasel credential token absent", 1, "absent/token");
    rig.fails("teasel credential ../token run", 2, "a name is");
}

#[test]
fn a_secret_that_is_gone_or_another_users_leaves_no_credential() {
    let rig = Rig::as_root();
    let put = "printf ours | teasel secret put token; teasel credential token .";
    rig.run(&format!("{put}; teasel secret delete token"));
    rig.fails("teasel credential token .", 3, "token");
    assert!(!rig.path("token").exists());

    rig.run(&format!(
        "{put}; printf theirs | teasel secret put token --owner 1001"
    ));
    rig.fails("teasel credential token .", 5, "does not belong to root");
    assert!(!rig.path("token").exists());
}

#[test]
fn a_disk_needs_a_block_device_and_a_name_that_fits() {
    let rig = Rig::as_root();
    rig.run("truncate --size 16M file; mkfifo pipe");
    for verb in ["create", "open"] {
        for device in ["file", "pipe", "."] {
            let command = format!("teasel disk {verb} data {device}");
            rig.fails(&command, 6, "not a block device");
        }
        rig.fails(&format!("teasel disk {verb} data absent"), 6, "absent");
        for name in ["''", "a/b", &"x".repeat(60)] {
            rig.fails(&format!("teasel disk {verb} {name} file"), 2, "1 to 59");
        }
    }
    assert_eq!(rig.run("cmp -n 16M file /dev/zero; teasel secret list"), "");
}
