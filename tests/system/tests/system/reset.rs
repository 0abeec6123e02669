//! `teasel reset` on OP-TEE, where the TAs outlive the command and workers hold keys.

use std::thread;
use std::time::Instant;

use anyhow::{Result, ensure};
use store::{Device, ENGINE};
use xtask::{Board, Firmware, Options};

use crate::power_cuts;

const CUSTOMER: &str = "teasel key create customer --type p256; echo a | teasel secret put a
    echo sealed | teasel seal --out /data/sealed; sync";

/// Whether the customer's secret, sealed data and key are there. It asks the vault first.
fn remains(board: &mut Board) -> Result<[bool; 3]> {
    let secret = !board.check("teasel secret list")?.is_empty();
    let sealed = board.run("teasel unseal </data/sealed")?.status == 0;
    Ok([
        secret,
        sealed,
        store::names(board)?.contains(&"customer".into()),
    ])
}

#[test]
fn a_reset_takes_effect_at_once_even_for_a_key_in_use() -> Result<()> {
    let device = Device::new()?;
    let mut board = device.boot()?;
    board.check("teasel key create maker --type p256 --permanent")?;
    let maker = store::public_key(&mut board, "maker")?;
    board.check(CUSTOMER)?;
    assert_eq!(remains(&mut board)?, [true; 3]);
    let handshake = "openssl s_client -tls1_3 -connect 127.0.0.1:4433 </dev/null";
    board.check(&format!(
        "cd /tmp; teasel key reference customer >key; export OPENSSL_CONF=/etc/teasel/engine.cnf
         openssl req -x509 -new {ENGINE} -key teasel:customer -subj /CN=customer -out crt
         openssl s_server -key key -cert crt -accept 127.0.0.1:4433 -www </dev/null >log 2>&1 &
         until grep -q ACCEPT log; do kill -0 $! || exit; sleep 0.2; done"
    ))?;
    board.check(handshake)?;

    board.check("teasel reset --yes")?;
    store::refusal(&mut board, handshake)?;
    assert_eq!(remains(&mut board)?, [false; 3]);
    store::check_signs(&mut board, "maker", &maker)
}

/// Production firmware also records each write in RPMB.
#[test]
#[ignore = "soak"]
fn power_cuts_leave_a_reset_whole_or_absent() -> Result<()> {
    let (cuts, seed) = power_cuts::settings()?;
    let mut random = fastrand::Rng::with_seed(seed);
    let device = Device::new()?;
    let options = Options {
        firmware: Firmware::Production,
        ..device.options()
    };
    let mut board = Board::boot(&options)?;
    board.check(&format!(
        "teasel key create maker --type p256 --permanent; {CUSTOMER}"
    ))?;
    let maker = store::public_key(&mut board, "maker")?;
    let (cuts, mut completed) = (cuts.div_ceil(5).max(4), 0);

    for cut in 0..cuts {
        let start = Instant::now();
        board.check("teasel reset --yes")?;
        // Each cut falls in its own part of the command's time.
        let delay = (start.elapsed()).mul_f64((cut as f64 + random.f64()) / cuts as f64);
        board.check(CUSTOMER)?;
        board.start("echo ready; teasel reset --yes && echo done", "ready")?;
        thread::sleep(delay);
        let acknowledged = board.cut_power()?.stdout.ends_with(b"done\n");

        board = Board::boot(&options)?;
        let left = remains(&mut board)?;
        let is_whole = left == [false; 3] || (left == [true; 3] && !acknowledged);
        ensure!(is_whole, "cut {cut} of seed {seed} left {left:?}");
        completed += u64::from(!left[0]);
        store::check_signs(&mut board, "maker", &maker)?;
    }
    eprintln!("{cuts} power cuts; {completed} of the interrupted resets had taken effect");
    Ok(())
}
