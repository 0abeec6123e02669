//! `cargo xtask run`, as a user calls it.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Output, Stdio};
use std::thread;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use anyhow::{Result, ensure};

fn xtask_run(flags: &[&str]) -> Command {
    let mut cargo = xtask::cross::host_cargo(&xtask::checkout(""));
    cargo.args(["xtask", "run"]).args(flags);
    cargo
}

fn run(flags: &[&str], command: &str) -> Result<Output> {
    Ok(xtask_run(flags).args(["--", command]).output()?)
}

fn stdout(flags: &[&str], command: &str) -> Result<String> {
    let output = run(flags, command)?;
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}

#[test]
fn output_and_status_come_back_exactly() -> Result<()> {
    // A cold cache would report its progress.
    xtask::tasks::builds::board(xtask::Machine::Imx7)?;
    let command = r#"printf 'a\r\n\0\377 "$x"'; seq 20000; echo 'é' >&2; sleep 600 & exit 42"#;
    let output = run(&[], command)?;
    let numbers: String = (1..=20000).map(|number| format!("{number}\n")).collect();
    assert_eq!(String::from_utf8(output.stderr)?, "é\n");
    assert!(output.stdout == [b"a\r\n\0\xff \"$x\"", numbers.as_bytes()].concat());
    assert_eq!(output.status.code(), Some(42));
    Ok(())
}

#[test]
fn the_guest_is_as_documented() -> Result<()> {
    let now = || {
        SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .map(|time| time.as_secs())
    };
    let before = now()?;
    let facts = stdout(
        &[],
        "date +%s; id -u; nproc; cat /sys/class/net/lo/carrier; stat -c %G:%a /dev/tee0
         for openssl in openssl openssl3 openssl35; do $openssl version | cut -c 9-11; done",
    )?;
    let facts: Vec<_> = facts.lines().collect();
    assert!(
        (before..=now()? + 2).contains(&facts[0].parse()?),
        "{facts:?}"
    );
    assert_eq!(facts[1..], ["0", "2", "1", "tee:660", "1.1", "3.0", "3.5"]);
    Ok(())
}

#[test]
fn shared_files_go_both_ways_and_the_disk_persists() -> Result<()> {
    let scratch = tempfile::Builder::new().prefix("a, 'b' ").tempdir()?;
    let (share, disk) = (scratch.path().join("share"), scratch.path().join("disk"));
    fs::create_dir(&share)?;
    fs::write(share.join(".edited"), "old")?;
    fs::write(share.join("untouched"), "input")?;
    let untouched = share.join("untouched").metadata()?.modified()?;
    let flags = [
        "--share",
        &share.to_string_lossy(),
        "--disk",
        &disk.to_string_lossy(),
    ];

    let command = "cd /share; printf new >.edited; mkdir -- '-a b'; cp untouched './-a b/c
d'; echo kept >/data/file; echo lost >/etc/file; false";
    assert_eq!(run(&flags, command)?.status.code(), Some(1));
    assert_eq!(fs::read_to_string(share.join(".edited"))?, "new");
    assert_eq!(fs::read_to_string(share.join("-a b/c\nd"))?, "input");
    assert_eq!(share.join("untouched").metadata()?.modified()?, untouched);

    let flags = [&flags[..], &["--cpus", "1"]].concat();
    assert_eq!(
        stdout(&flags, "cat /data/file; test ! -e /etc/file && nproc")?,
        "kept\n1\n"
    );
    Ok(())
}

#[test]
#[ignore = "soak"]
fn icount_makes_the_clock_count_instructions() -> Result<()> {
    let command = "nproc; for round in 0 1 2; do start=$(date +%s%N)
        awk 'BEGIN { for (i = 0; i < 500000; i++); }'; echo $(($(date +%s%N) - start)); done";
    let output = stdout(&["--icount"], command)?;
    let numbers: Vec<u64> = output.lines().map(str::parse).collect::<Result<_, _>>()?;
    assert_eq!(numbers[0], 1);
    assert!(
        numbers[2].abs_diff(numbers[3]) < numbers[2] / 100,
        "{numbers:?}"
    );
    Ok(())
}

#[test]
#[ignore = "soak"]
fn without_a_command_there_is_a_shell() -> Result<()> {
    let mut shell = xtask_run(&["--timeout", "120"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let mut screen = BufReader::new(shell.stdout.take().expect("piped"));
    screen.skip_until(b'#')?;
    let mut keyboard = shell.stdin.take().expect("piped");
    keyboard.write_all(b"test -t 0 && exit 7\n")?;
    assert_eq!(shell.wait()?.code(), Some(7));
    Ok(())
}

#[test]
fn mistakes_are_explained_and_destroy_nothing() -> Result<()> {
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, "precious")?;
    let path = file.path().to_string_lossy();
    for (flags, command, complaint) in [
        (&["--disk", &path][..], "true", "not an ext4 image"),
        (&["--share", &path], "true", "not a directory"),
        (&["--icount", "--cpus", "2"], "true", "one core"),
        (&["--timeout", "1"], "sleep 600", "time ran out"),
    ] {
        let output = run(flags, command)?;
        let stderr = String::from_utf8(output.stderr)?;
        assert!(stderr.contains(complaint), "{stderr}");
        assert_eq!(output.status.code(), Some(125));
    }
    assert_eq!(fs::read_to_string(&file)?, "precious");
    Ok(())
}

#[test]
#[ignore = "soak"]
fn no_emulator_outlives_a_killed_run() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let console = scratch
        .path()
        .join("console")
        .to_string_lossy()
        .into_owned();
    let is_running = || {
        let commands = fs::read_dir("/proc")?
            .filter_map(|process| fs::read(process.ok()?.path().join("cmdline")).ok());
        let needle = format!("path={console}");
        anyhow::Ok(
            commands
                .into_iter()
                .any(|line| String::from_utf8_lossy(&line).contains(&needle)),
        )
    };
    let mut run = xtask_run(&["--console", &console, "--", "echo up; sleep 600"])
        .stdout(Stdio::piped())
        .spawn()?;
    BufReader::new(run.stdout.as_mut().expect("piped")).skip_until(b'\n')?;
    assert!(is_running()?);

    run.kill()?;
    run.wait()?;
    let deadline = Instant::now() + Duration::from_secs(30);
    while is_running()? {
        assert!(Instant::now() < deadline, "the emulator is still running");
        thread::sleep(Duration::from_millis(50));
    }
    Ok(())
}
