//! `cargo xtask install`, and the Yocto layer and Buildroot package over it, with the oldest Rust.
//! This is the part `install` of `cargo xtask soak`.

mod command;
mod recipes;
mod site;

use anyhow::Result;
use store::{Device, STOP_SUPPLICANT};
use xtask::{Board, Options};

use crate::site::Site;

/// Boots the board with no Teasel but the `trees` of the site, and without a supplicant.
fn boot(site: &Site, device: &Device, trees: &[&str]) -> Result<Board> {
    let trees: Vec<_> = trees
        .iter()
        .map(|tree| format!("-C $SITE/{tree} ."))
        .collect();
    site.check(&format!(
        "tar --owner=0 --group=0 -cf out/teasel.tar {}",
        trees.join(" ")
    ))?;
    std::fs::copy(site.path("out/teasel.tar"), device.path("share/teasel.tar"))?;
    let mut board = Board::boot(&Options {
        without_teasel: true,
        ..device.options()
    })?;
    board.check(STOP_SUPPLICANT)?;
    board.check(
        "if command -v teasel; then false; fi
         tar -C / --no-overwrite-dir --keep-directory-symlink -xf /share/teasel.tar",
    )?;
    Ok(board)
}

/// Has the key `gateway` sign through the provider, with these `variables`, and verifies that.
fn check_provider(board: &mut Board, variables: &str) -> Result<()> {
    board.check(&format!(
        "cd /tmp; echo text >message; teasel key public gateway >public.pem
         {variables} OPENSSL_CONF=/etc/teasel/provider.cnf openssl3 dgst -sha256 -sign teasel:gateway message >signature
         openssl dgst -sha256 -verify public.pem -signature signature message"
    ))?;
    Ok(())
}
