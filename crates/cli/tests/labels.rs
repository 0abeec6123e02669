//! Labels, which the command shows but only other front ends set. This test has a program to itself
//! because the software backend takes its store from the environment.

use std::env;
use std::process::Command;

use gp_transport::descriptor::tags::{Part, Tag};
use gp_transport::{KeyType, Rules, TagList, Tee};
use serde_json::Value;

#[test]
fn a_label_is_listed_as_plain_text() {
    const LABEL: &str = "device key\x1b[2J\n";
    let store = tempfile::tempdir().unwrap();
    let program = env::current_exe().unwrap();
    // SAFETY: this is the program's only test, so no other thread reads the environment.
    unsafe {
        env::set_var(
            "TEASEL_LIBRARY",
            program.with_file_name("libteasel_soft_tee.so"),
        );
        env::set_var("TEASEL_SOFT_STORE", store.path());
    }
    let mut rules = Rules::default();
    let tags = [
        Tag::Label(Part::Key, LABEL),
        Tag::ObjectId(Part::Key, &[1, 0xab]),
    ];
    rules.tags = TagList::new(tags).unwrap();
    let tee = Tee::open().unwrap();
    tee.create_key("k", KeyType::Ed25519, &rules).unwrap();

    let list = |options: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_teasel"));
        let output = command.args(["key", "list"]).args(options).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    let table = list(&[]);
    assert!(table.ends_with("  device key\\u{1b}[2J\\n\n"), "{table}");
    let keys: Value = serde_json::from_str(&list(&["--json"])).unwrap();
    assert_eq!([&keys[0]["label"], &keys[0]["object_id"]], [LABEL, "01ab"]);
}
