//! Help, errors, and what happens only on a terminal.

use std::io::{Read, Write};
use std::process::Stdio;

use serde_json::Value;

use crate::rig::{NEW_EC_KEY, Rig};

/// Runs `command` on a terminal, types `answer` once it shows `prompt`, and returns all it showed.
fn converse(rig: &Rig, command: &str, prompt: &str, answer: &str) -> String {
    let script = format!("TERM=xterm timeout 120 script -qec '{command}' /dev/null");
    let mut shell = rig.shell(&script);
    let mut child = shell
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut keys, mut screen) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let mut shown = Vec::new();
    while !shown.ends_with(prompt.as_bytes()) {
        let mut byte = [0];
        screen.read_exact(&mut byte).expect(prompt);
        shown.extend(byte);
    }
    keys.write_all(answer.as_bytes()).unwrap();
    screen.read_to_end(&mut shown).unwrap();
    child.wait().unwrap();
    String::from_utf8_lossy(&shown).into_owned()
}

#[test]
fn deleting_asks_first() {
    let rig = Rig::new();
    rig.run("teasel key create k --type p256");
    let delete = |answer| converse(&rig, "teasel key delete k", "[y/N] ", answer);
    assert!(delete("\n").contains("nothing was changed"));
    assert!(delete("yes\n").contains("Deleted teasel:k"));
    assert_eq!(rig.run("teasel key list"), "");
}

#[test]
fn a_password_is_asked_for() {
    let rig = Rig::new();
    rig.run(&format!("{NEW_EC_KEY} -des3 -pass pass:sesame -out key"));
    let shown = converse(
        &rig,
        "teasel key import k key",
        "Password for key: ",
        "sesame\n",
    );
    assert!(shown.contains("Stored teasel:k"), "{shown}");
}

#[test]
fn a_challenge_password_is_asked_for() {
    let rig = Rig::new();
    rig.run("teasel key create k --type p256");
    let command = "teasel key csr k --ask-challenge-password --out request";
    converse(&rig, command, "Password for the request: ", "sesame\n");
    let request = rig.run("openssl asn1parse -in request");
    assert!(request.contains(":sesame\n"), "{request}");
}

#[test]
fn the_spinner_shows_only_on_a_terminal() {
    let rig = Rig::new();
    let shown = converse(&rig, "teasel key create a --type rsa2048", "Generating", "");
    assert!(shown.contains("Stored teasel:a"), "{shown}");
    let said = rig.run("teasel key create b --type ed25519 2>&1");
    assert_eq!(said, "Stored teasel:b (ed25519, generated; uses: sign)\n");
}

#[test]
fn what_users_type_is_shown_as_plain_text() {
    let rig = Rig::new();
    for script in [
        r"teasel key create $'a\e[2Jb\r\a' --type p256",
        r"teasel key import k $'a\e[2Jb\r\a'",
        r"teasel doctor --openssl-conf $'a\e[2Jb\r\a'",
    ] {
        let (status, output, errors) = rig.attempt(script);
        let said = output + &errors;
        assert!(status != 0 && said.contains(r"b\r"), "{said}");
        assert!(!said.contains(['\x1b', '\r', '\x07']), "{said:?}");
    }
    for name in ["''", "a/b", "../a", "'a b'", "é", &"x".repeat(65)] {
        rig.fails(
            &format!("teasel key create {name} --type p256"),
            2,
            "a name is 1 to 64",
        );
    }
}

#[test]
fn errors_are_json_when_asked() {
    let rig = Rig::new();
    for (script, expected) in [
        ("teasel key public absent --json", (3, "not-found")),
        ("teasel --json key create", (2, "usage")),
    ] {
        let (status, _, errors) = rig.attempt(script);
        let error: Value = serde_json::from_str(&errors).unwrap();
        assert_eq!(
            (status, error["error"]["cause"].as_str().unwrap()),
            expected
        );
    }
}

#[test]
fn every_command_has_an_example_a_man_section_and_completions() {
    let rig = Rig::new();
    let (page, completions) = (rig.run("teasel man"), rig.run("teasel completions bash"));
    assert!(page.contains(".TH teasel 1") && page.contains(".SH \"EXIT STATUS\""));
    let mut pending = vec!["teasel".to_owned()];
    let mut leaves = 0;
    while let Some(command) = pending.pop() {
        let help = rig.run(&format!("{command} --help"));
        let Some((_, list)) = help.split_once("Commands:\n") else {
            assert!(help.contains("Example"), "{command}");
            assert!(page.contains(&format!(".SS \"{command}\"")), "{command}");
            leaves += 1;
            continue;
        };
        let lines = list.lines().take_while(|line| !line.is_empty());
        let names = lines.filter_map(|line| line[2..].split(' ').next());
        for name in names.filter(|name| !["", "help"].contains(name)) {
            assert!(completions.contains(name), "{name}");
            pending.push(format!("{command} {name}"));
        }
    }
    assert!(leaves >= 25, "{leaves}");
}

#[test]
fn bash_completes_key_types() {
    let offered = Rig::new().run(
        "source <(teasel completions bash)
         COMP_WORDS=(teasel key create k --type rsa) COMP_CWORD=5
         _teasel teasel rsa --type; echo ${COMPREPLY[@]}",
    );
    assert_eq!(offered, "rsa2048 rsa3072 rsa4096\n");
}

#[test]
fn the_command_links_no_openssl() {
    let libraries = Rig::new().run("ldd $(command -v teasel)");
    assert!(
        libraries.contains("libc.so") && !libraries.contains("libcrypto"),
        "{libraries}"
    );
}
