//! Services that use a key or get a secret.

use anyhow::{Result, ensure};
use openssl::hash::MessageDigest;
use openssl::pkey::{PKey, Public};
use openssl::sign::Verifier;
use xtask::Board;

use super::{follow, journal};

pub fn check_devices_and_restart(board: &mut Board) -> Result<()> {
    let modes = board.check("stat -c '%a %U:%G' /dev/tee0 /dev/teepriv0")?;
    assert_eq!(modes, "660 root:tee\n600 root:root\n");
    let identify = "systemctl show -P InvocationID plain.service";
    let before = board.check(identify)?;
    board.check(
        r#"systemctl kill --kill-whom main --signal KILL tee-supplicant
           until [ "$(systemctl show -P NRestarts tee-supplicant)" -gt 0 ] &&
               systemctl --quiet is-active tee-supplicant; do sleep 1; done
           teasel secret list"#,
    )?;
    assert_eq!(board.check(identify)?, before);
    Ok(())
}

pub fn use_a_key(board: &mut Board) -> Result<PKey<Public>> {
    follow(board, "A key in a sandboxed service")?;
    let key = store::public_key(board, "report")?;
    check_signature(board, &key)?;
    Ok(key)
}

fn check_signature(board: &mut Board, key: &PKey<Public>) -> Result<()> {
    let message = board.run("cat /etc/os-release")?.stdout;
    let signature = board.run("cat /var/lib/report/signature")?.stdout;
    let mut verifier = Verifier::new(MessageDigest::sha256(), key)?;
    ensure!(verifier.verify_oneshot(&signature, &message)?);
    Ok(())
}

pub fn check_sandbox_errors(board: &mut Board) -> Result<()> {
    const SIGN: &str = "OPENSSL_CONF=/etc/teasel/provider.cnf \
                        openssl dgst -sha256 -sign teasel:report -out /dev/null /etc/os-release";
    const PUBLIC: &str = "teasel key public report";
    let (hides, forbids) = ("a sandbox hides /dev/tee0", "a sandbox forbids");
    let cases = [
        ("PrivateDevices=yes", PUBLIC, hides),
        ("PrivateDevices=yes", "teasel doctor", hides),
        ("PrivateDevices=yes", SIGN, "bind it into the sandbox"),
        ("InaccessiblePaths=/dev/tee0", PUBLIC, hides),
        ("DevicePolicy=closed", PUBLIC, forbids),
        ("DynamicUser=yes", PUBLIC, "no permission to open /dev/tee0"),
        // The drop-in opens the TEE to a service, but not another service's key.
        (
            "DynamicUser=yes sandbox.conf",
            PUBLIC,
            "belongs to another user",
        ),
        (
            "DynamicUser=yes PrivateUsers=yes SupplementaryGroups=report-key sandbox.conf",
            PUBLIC,
            "the TEE cannot confirm",
        ),
        // The supplicant's lock shows in the sandbox, although its process does not.
        (
            "DynamicUser=yes PrivateDevices=yes ProtectProc=invisible sandbox.conf",
            "teasel doctor",
            "Teasel's tee-supplicant is running",
        ),
    ];
    for (index, (settings, command, words)) in cases.into_iter().enumerate() {
        let unit = format!("/run/systemd/system/case{index}.service");
        let lines = settings.replace("sandbox.conf", "");
        board.check(&format!(
            "printf '%s\\n' '[Service]' Type=oneshot 'ExecStart=env {command}' {lines} >{unit}"
        ))?;
        if lines != settings {
            let drop_in = "/usr/lib/systemd/system/teasel/sandbox.conf";
            board.check(&format!("mkdir {unit}.d; ln -s {drop_in} {unit}.d"))?;
        }
        let status = board.run(&format!("systemctl start case{index}"))?.status;
        let said = journal(board, &format!("--unit case{index}"))?;
        let misleads = said.contains("boot OP-TEE") || said.contains("boot with OP-TEE");
        ensure!(
            said.contains(words) && !misleads,
            "{settings}, {command}: {said}"
        );
        assert_eq!(status == 0, words.ends_with("is running"), "{said}");
    }
    Ok(())
}

pub fn load_a_credential(board: &mut Board) -> Result<()> {
    follow(board, "A secret as a credential")?;
    assert_loaded(board, &["correct horse"])?;
    let as_alice = "setpriv --reuid alice --regid alice --groups tee";
    let read = format!("{as_alice} cat /run/teasel-credentials/broker-password");
    assert!(store::refusal(board, &read)?.contains("permission denied"));

    // Neither a missing secret nor another user's lets the service start.
    board.check("teasel secret delete broker-password")?;
    store::refusal(board, "systemctl start uplink")?;
    board.check(&format!(
        "test ! -e /run/teasel-credentials/broker-password
         printf chosen | {as_alice} teasel secret put broker-password"
    ))?;
    store::refusal(board, "systemctl start uplink")?;
    let said = journal(board, "--unit teasel-credential@broker-password")?;
    assert!(said.contains("does not belong to root"), "{said}");

    board.check(
        "printf rotated | teasel secret put broker-password --owner root; systemctl start uplink",
    )?;
    assert_loaded(board, &["correct horse", "rotated"])
}

pub fn check_after_boot(board: &mut Board, key: &PKey<Public>) -> Result<()> {
    check_signature(board, key)?;
    assert_loaded(board, &["rotated"])
}

/// The values that the guide's service has been given in this boot.
fn assert_loaded(board: &mut Board, values: &[&str]) -> Result<()> {
    let said = journal(board, "--identifier sha256sum")?;
    let digests: Vec<_> = said.lines().filter_map(|it| it.split(' ').next()).collect();
    let hex = |value: &&str| -> String {
        let digest = openssl::sha::sha256(value.as_bytes());
        digest.iter().map(|byte| format!("{byte:02x}")).collect()
    };
    assert_eq!(digests, values.iter().map(hex).collect::<Vec<_>>());
    Ok(())
}
