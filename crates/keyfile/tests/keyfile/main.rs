//! Key files, against those of the system's `openssl`.

mod accepted;
mod bundles;
mod openssh;
mod refused;
mod stand_ins;

use std::io::Write;
use std::process::{Command, Output, Stdio};

use teasel_descriptor::{PrivateKey, wire};
use teasel_keyfile::import::private_key;

const PASSWORD: &str = "pässword";

/// Runs `openssl` with the words of `arguments`, and `input` on its standard input.
fn try_openssl(arguments: &str, input: &[u8]) -> Output {
    let mut child = Command::new("openssl")
        .args(arguments.split(' '))
        .env("OPENSSL_CONF", "/dev/null")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("these tests need the openssl command");
    // A command that fails early does not read its input.
    let _ = child.stdin.take().unwrap().write_all(input);
    child.wait_with_output().unwrap()
}

fn openssl(arguments: &str, input: &[u8]) -> Vec<u8> {
    let output = try_openssl(arguments, input);
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "openssl {arguments}: {said}");
    output.stdout
}

/// Cargo runs tests in their package's directory.
fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("tests/fixtures/{name}")).unwrap()
}

fn rsa_key() -> Vec<u8> {
    openssl("genpkey -algorithm RSA -pkeyopt rsa_keygen_bits:1024", b"")
}

fn ec_key(curve: &str) -> Vec<u8> {
    openssl(
        &format!("genpkey -algorithm EC -pkeyopt ec_paramgen_curve:{curve}"),
        b"",
    )
}

fn certificate(key: &[u8]) -> Vec<u8> {
    openssl("req -new -x509 -subj /CN=test -key /dev/stdin", key)
}

fn encrypt(conversion: &str, key: &[u8]) -> Vec<u8> {
    openssl(&format!("{conversion} -passout pass:{PASSWORD}"), key)
}

/// Every number of a key, for comparison.
fn numbers(key: PrivateKey<'_>) -> Vec<u8> {
    let mut buffer = vec![0; wire::encoded_len(&key).unwrap()];
    wire::encode(&key, &mut buffer).unwrap();
    buffer
}

fn read(file: &[u8]) -> teasel_keyfile::Result<Vec<u8>> {
    private_key(file, Some(PASSWORD.as_bytes())).map(|key| numbers(key.parts()))
}

fn contains(whole: &[u8], part: &[u8]) -> bool {
    whole.windows(part.len()).any(|window| window == part)
}
