//! Doctor's findings. The board's cases add real firmware and real modules.

use serde_json::Value;

use crate::rig::{Rig, checkout};

/// Requires `check` to have this status and to say `words`, and the exit status to agree.
#[track_caller]
fn finds(rig: &Rig, variables: &str, check: &str, status: &str, words: &str) {
    let (exit, output, errors) = rig.attempt(&format!("{variables} teasel doctor --json"));
    let report: Value = serde_json::from_str(&output).expect(&errors);
    let mut checks = report["checks"].as_array().unwrap().iter();
    let finding = checks.find(|one| one["check"] == check).expect(&output);
    assert_eq!(finding["status"], status, "{finding}");
    assert!(finding.to_string().contains(words), "{finding}");
    let failed = status == "failed";
    assert_eq!(
        (exit, &report["ok"]),
        (i32::from(failed), &Value::from(!failed)),
        "{output}"
    );
}

#[test]
fn the_software_backend_works_and_protects_nothing() {
    let rig = Rig::new();
    finds(&rig, "", "backend", "warning", "protects nothing");
    finds(&rig, "", "self-test", "ok", "ECDSA");
    finds(&rig, "", "ta-vault", "ok", env!("CARGO_PKG_VERSION"));
    finds(
        &rig,
        "TEASEL_TRANSFER=copy",
        "shared-memory",
        "ok",
        "copied",
    );
    assert!(
        rig.run("teasel doctor")
            .contains("cannot check:\n  - secure boot")
    );
}

#[test]
fn bad_settings_are_named() {
    let rig = Rig::new();
    finds(&rig, "TEASEL_LIBRAY=x", "settings", "failed", "LIBRAY");
    rig.fails("TEASEL_LIBRAY=x teasel key list", 2, "TEASEL_LIBRAY");
    finds(
        &rig,
        "TEASEL_TRANSFER=pigeon",
        "settings",
        "failed",
        "TRANSFER",
    );
    finds(
        &rig,
        "TEASEL_LIBRARY=$PWD/absent.so",
        "library",
        "failed",
        "absent.so",
    );
}

#[test]
fn a_damaged_store_is_not_an_empty_one_and_is_left_alone() {
    let rig = Rig::new();
    finds(&rig, "", "storage-keys", "ok", "empty");
    rig.run("teasel key create gateway --type p256");
    finds(&rig, "", "storage-keys", "ok", "1 key");
    rig.run("truncate -s -3 $(grep -rl gateway store)");
    let contents = "find store/keys -type f ! -name lock -exec cksum {} + | cut -d' ' -f1 | sort";
    let before = rig.run(contents);
    for _ in 0..2 {
        finds(&rig, "", "storage-keys", "failed", "backup");
    }
    assert_eq!(rig.run(contents), before);
}

#[test]
fn a_login_that_the_tee_cannot_confirm_is_explained() {
    let rig = Rig::new();
    finds(&rig, "", "login", "ok", "which user");
    rig.run(
        r#"cc -shared -fPIC -o mapped.so "$FIXTURES/mapped_ids.c" -Wl,--no-as-needed "$TEASEL_LIBRARY" -ldl"#,
    );
    let mapped = "TEASEL_LIBRARY=$PWD/mapped.so";
    for words in ["Linux 5.8", "user namespace"] {
        finds(&rig, mapped, "login", "failed", words);
        for command in ["key list", "key public web", "secret get token"] {
            rig.fails(&format!("{mapped} teasel {command}"), 8, words);
        }
    }
}

/// The shipped configuration of `module`, changed by a sed script.
fn configuration(rig: &Rig, module: &str, edit: &str) -> &'static str {
    let shipped = checkout(&format!("crates/{module}-ffi/{module}.cnf"));
    rig.run(&format!(
        "sed -E '{edit}' '{}' >test.cnf",
        shipped.display()
    ));
    "OPENSSL_CONF=$PWD/test.cnf OPENSSL_ENGINES=$PWD OPENSSL_MODULES=$PWD"
}

#[test]
fn mistakes_in_a_configuration_are_found() {
    let rig = Rig::new();
    rig.write("broken.cnf", "nonsense\n");
    for (module, edit, words) in [
        ("engine", "", "is not installed"),
        ("engine", "s/^LOCAL = all/LOCAL = most/", "LOCAL must be"),
        ("engine", "s/^LOCAL = all/LOKAL = all/", "LOKAL"),
        ("engine", "/^default_algorithms/d", "key files do not load"),
        ("engine", "s/= ALL/= RSA,EC/", "key files do not load"),
        (
            "engine",
            r"s/^\[teasel_engine\]/[teasel_motor]/",
            "no section",
        ),
        ("engine", "1i nonsense", "line 1 of"),
        ("engine", "1i a = $b", "has no value"),
        ("engine", "1i .include test.cnf", "includes itself"),
        (
            "engine",
            "1i .include test.cnf\\n.include test.cnf",
            "includes itself",
        ),
        ("engine", "8i nonsense", "line 8 of"),
        (
            "engine",
            "1i .include broken.cnf",
            "or the file that it includes",
        ),
        (
            "provider",
            "s/^providers =/providers.1 =/",
            "is not installed",
        ),
        ("provider", "/^activate/d; 1i activate = 1", "not activated"),
        ("provider", "", "is not installed"),
        ("provider", "/^activate/d", "not activated"),
        ("provider", "/^default *=/d", "default provider"),
    ] {
        finds(
            &rig,
            configuration(&rig, module, edit),
            "openssl",
            "failed",
            words,
        );
    }
    finds(
        &rig,
        "OPENSSL_CONF=absent.cnf",
        "openssl",
        "failed",
        "absent.cnf",
    );
    finds(
        &rig,
        "OPENSSL_CONF=/dev/null",
        "openssl",
        "warning",
        "does not load Teasel",
    );
}

#[test]
fn an_include_that_openssl_passes_over_is_named() {
    let rig = Rig::new();
    rig.write("teasel.so", "");
    // Without a program to try the module, its file is enough.
    rig.run("mkdir bin; ln -s \"$(command -v teasel)\" bin");
    let variables = configuration(&rig, "engine", "s|^.include .*|.include /no/such.cnf|");
    finds(
        &rig,
        &format!("{variables} PATH=$PWD/bin"),
        "openssl",
        "warning",
        "includes /no/such.cnf, which does not exist",
    );
}

#[test]
fn a_module_that_openssl_cannot_load_is_found() {
    let rig = Rig::new();
    rig.write("teasel.so", "no library");
    let variables = configuration(&rig, "provider", "");
    finds(
        &rig,
        variables,
        "openssl",
        "failed",
        "does not load the provider",
    );
}
