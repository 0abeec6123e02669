//! Gives the input to a verifier as a statement, as a device's certificate and as a revocation list.

#![no_main]

use std::sync::LazyLock;

use teasel_fleet::{Result, Statement, Verifier};

/// The root, the device and the statement that the seeds belong to.
static GOOD: LazyLock<[Vec<u8>; 3]> = LazyLock::new(|| {
    [
        &include_bytes!("../../crates/fleet/tests/fixtures/root-v3.pem")[..],
        include_bytes!("../../crates/fleet/tests/fixtures/device-v3.pem"),
        include_bytes!("../../crates/fleet/tests/fixtures/provisioning-v3.pem"),
    ]
    .map(|pem| teasel_keyfile::certificates(pem).unwrap().remove(0))
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [_, device, statement] = &*GOOD;
    let verdicts = [
        verify(device, input, None),
        verify(input, statement, None),
        verify(device, statement, Some(input)),
    ];
    for verdict in verdicts {
        match verdict {
            Ok(proved) => assert_eq!(Ok(proved), verify(device, statement, None)),
            Err(error) => assert!(!error.to_string().contains(char::is_control)),
        }
    }
    let _ = teasel_keyfile::revocation_lists(input);
});

fn verify(device: &[u8], statement: &[u8], list: Option<&[u8]>) -> Result<Statement> {
    let mut verifier = Verifier::new(&GOOD[0], &[], device)?.allow_software(true);
    if let Some(list) = list {
        verifier = verifier.revocation_list(list)?;
    }
    verifier.verify(statement, b"\x00\x11\x22\x33\x44\x55\x66\x77")
}
