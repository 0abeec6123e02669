//! Sealing, secrets and whole messages.

use std::collections::HashSet;

use serde_json::json;

use crate::rig::Rig;

#[test]
fn the_manual_s_commands_work() {
    let said = Rig::new().follow("docs/vault.md", "");
    for words in [
        "apn = internet.example",
        "correct horse",
        "meter 7 reads 42",
    ] {
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn data_of_any_size_comes_back() {
    Rig::new().run(
        "for size in 0 1 65535 65536 140000; do
             head -c $size /dev/urandom >plain
             teasel seal <plain | tee sealed | teasel unseal | cmp - plain
             [ $(wc -c <sealed) = $((48 + size + 16 * (size / 65536 + 1))) ]
         done",
    );
}

#[test]
fn a_failed_unseal_leaves_the_output_file_as_it_was() {
    let rig = Rig::new();
    rig.run("mkdir work; echo old >work/out; head -c 70000 /dev/zero | teasel seal --out sealed");
    rig.flip("sealed", 69_000, "changed");
    rig.run("head -c 65600 sealed >cut");
    for input in ["changed", "cut"] {
        rig.fails(
            &format!("teasel unseal --out work/out <{input}"),
            7,
            "teasel: ",
        );
        rig.fails(
            &format!("teasel unseal --out work/new <{input}"),
            7,
            "teasel: ",
        );
    }
    rig.fails("teasel unseal <work/out", 6, "not sealed data");
    rig.fails(
        "TEASEL_SOFT_STORE=$PWD/other teasel unseal <sealed",
        7,
        "authentication failed",
    );
    assert_eq!(rig.run("ls -A work; cat work/out"), "out\nold\n");
}

#[test]
fn secrets_keep_their_exact_bytes() {
    let rig = Rig::new();
    rig.run(
        "for size in 0 65536 5; do
             head -c $size /dev/urandom | tee value | teasel secret put s --allow-empty
             teasel secret get s | cmp - value
         done",
    );
    rig.fails("head -c 65537 /dev/zero | teasel secret put s", 6, "65536");
    let listed = json!([{"name": "s", "size": 5, "owner": rig.json("id -u"), "group": null, "owner_ta": null}]);
    assert_eq!(rig.json("teasel secret list --json"), listed);
    rig.run("teasel secret delete s");
    rig.fails("teasel secret get s", 3, "nothing is stored");
}

#[test]
fn a_failed_pipe_does_not_empty_a_secret() {
    let rig = Rig::new();
    rig.run("printf keep | teasel secret put disk");
    for script in [
        "cat absent | teasel secret put disk",
        "teasel secret put disk <&-",
    ] {
        rig.fails(script, 6, "--allow-empty");
        assert_eq!(rig.run("teasel secret get disk"), "keep");
    }
}

#[test]
fn a_failed_pipe_does_not_replace_an_encrypted_file() {
    let rig = Rig::new();
    rig.run("teasel key create aes --type aes256");
    for (lock, unlock) in [("seal", "unseal"), ("encrypt aes", "decrypt aes")] {
        let content = || rig.run(&format!("teasel {unlock} <locked"));
        rig.run(&format!("rm -f locked; : | teasel {lock} --out locked"));
        assert_eq!(content(), "");
        rig.run(&format!("printf keep | teasel {lock} --out locked"));
        let failed = format!("cat absent | teasel {lock} --out locked");
        rig.fails(&failed, 6, "--allow-empty");
        assert_eq!(content(), "keep");
        rig.run(&format!(": | teasel {lock} --out locked --allow-empty"));
        assert_eq!(content(), "");
    }
}

#[test]
fn a_new_secret_never_replaces_one() {
    let rig = Rig::new();
    let winners = rig.run(
        "for value in 1 2 3 4 5 6; do
             { printf $value | teasel secret put disk --new && printf $value; } &
         done; wait",
    );
    assert_eq!(winners.len(), 1, "{winners}");
    rig.fails("printf 7 | teasel secret put disk --new", 4, "in use");
    rig.fails("teasel secret generate disk --bytes 8", 4, "in use");
    assert_eq!(rig.run("teasel secret get disk"), winners);
}

#[test]
fn generated_secrets_have_their_size_and_differ() {
    let rig = Rig::new();
    let stored = rig.json("teasel secret generate a --bytes 65536 --json");
    assert_eq!(stored, json!({"name": "a", "size": 65536}));
    rig.run(
        "teasel secret generate b --bytes 32
         for name in a b; do teasel secret get $name --out $name; done",
    );
    let values = [rig.read("a"), rig.read("b")];
    assert_eq!(values.each_ref().map(Vec::len), [65536, 32]);
    let blocks: HashSet<_> = values.iter().flat_map(|value| value.chunks(16)).collect();
    assert_eq!(blocks.len(), (65536 + 32) / 16);
    for size in [0, 65537] {
        rig.fails(
            &format!("teasel secret generate c --bytes {size}"),
            2,
            "65536",
        );
    }
}

#[test]
fn a_secret_keeps_its_group_when_its_value_changes() {
    let rig = Rig::new();
    let listed = rig.json(
        "teasel secret put s --group $(id -g) <<<one; teasel secret put s <<<two
         teasel secret list --json",
    );
    assert_eq!(listed[0]["group"], rig.json("id -g"));
}

#[test]
fn a_message_goes_only_to_a_named_destination() {
    let rig = Rig::new();
    // GCM's ciphertext is CTR from the counter 2, which `openssl enc` can undo.
    let plaintext = rig.run(
        "openssl rand -hex 32 >cloud.hex
         teasel key import cloud cloud.hex --type aes256 --encoding hex --uses encrypt
         teasel key create other --type aes128
         teasel key create in --type aes128 --uses encrypt,reencrypt --destination cloud
         printf reading | teasel encrypt in --aad topic >message
         teasel reencrypt in cloud --aad topic <message >forwarded
         nonce=$(od -An -N12 -tx1 forwarded | tr -d ' ')
         head -c 19 forwarded | tail -c 7 |
             openssl enc -d -aes-256-ctr -K $(<cloud.hex) -iv ${nonce}00000002",
    );
    assert_eq!(plaintext, "reading");
    rig.fails(
        "teasel reencrypt in other --aad topic <message",
        5,
        "destination",
    );
    rig.fails(
        "teasel reencrypt in cloud --aad other <message",
        7,
        "authentication failed",
    );
    rig.fails("teasel decrypt in --aad topic <message", 5, "uses");
    rig.fails("head -c 65537 /dev/zero | teasel encrypt in", 6, "65536");
    rig.run("head -c 65536 /dev/zero >most; teasel encrypt other <most | teasel decrypt other | cmp - most");
}
