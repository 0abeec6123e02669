//! Stores made by each release, which every later release must open. Never remake one.

use anyhow::Result;
use xtask::{Board, Options, checkout};

/// Names that have changed since the first release, as the changelog says: the two ways in which an
/// RSA key decrypts, and the type of an HMAC key under the engine.
const RENAMED: &str =
    r#"/^\["rsa2048"/s/"decrypt"]/"decrypt","decrypt-pkcs1"]/; s/^HMAC-/TEASEL-&/"#;

#[test]
fn the_store_of_each_release_still_opens() -> Result<()> {
    let fixtures = checkout("tests/system/fixtures");
    let mut opened = 0;
    for entry in fixtures.read_dir()? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if name.ends_with(".tar.gz") {
            let share = Some(fixtures.clone());
            let mut board = Board::boot(&Options {
                share,
                ..Options::default()
            })?;
            board.check(&format!(
                "cd /data; tar -xzf /share/{name}; cd fixture; sed -i '{RENAMED}' expected; sh check.sh"
            ))?;
            opened += 1;
        }
    }
    assert!(opened > 0);
    Ok(())
}
