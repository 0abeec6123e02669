//! Measures the store as it fills with P-256 keys, for `cargo xtask bench`.
//!
//! Usage: `measure-store open|create|delete|secret KEYS...`. For each count it prints the count,
//! a mean, and the number of samples. The mean is of the nanoseconds to open a key, or of the bytes
//! that the disk is sent for one change. It leaves its keys, so it is for the emulated board.
#![forbid(unsafe_code)]

use std::error::Error;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use gp_transport::{Curve, KeyType, Rules, Tee};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const CHANGES: usize = 5;
/// The emulated board's `--disk`.
const DISK_STATISTICS: &str = "/sys/block/mmcblk2/stat";

fn main() -> Result<()> {
    let mut arguments = env::args().skip(1);
    let work = arguments.next().unwrap_or_default();
    let tee = Tee::open()?;
    for keys in arguments {
        let keys: usize = keys.parse()?;
        let present = tee.list_keys()?;
        let present = present.iter().filter(|key| key.name.starts_with("bench-"));
        (present.count()..keys).try_for_each(|number| create(&tee, &name(number)))?;
        let (total, samples) = match &*work {
            "open" => (open_all(&tee, keys)?, keys),
            _ => (change(&tee, &work)?, CHANGES),
        };
        println!("{keys} {} {samples}", total / samples as u128);
    }
    Ok(())
}

fn open_all(tee: &Tee, keys: usize) -> Result<u128> {
    let start = Instant::now();
    for number in 0..keys {
        tee.open_key(&name(number))?;
    }
    Ok(start.elapsed().as_nanos())
}

/// Each change is written back alone, so none shares a commit of the journal with another.
fn change(tee: &Tee, kind: &str) -> Result<u128> {
    let mut total = 0;
    tee.put_secret("changed", &[0; 32], None)?;
    for _ in 0..CHANGES {
        let created = bytes_written_by(|| create(tee, "changed"))?;
        let deleted = bytes_written_by(|| Ok(tee.delete_key("changed")?))?;
        let replaced = bytes_written_by(|| Ok(tee.put_secret("changed", &[7; 32], None)?))?;
        total += match kind {
            "create" => created,
            "delete" => deleted,
            "secret" => replaced,
            _ => return Err("usage: measure-store open|create|delete|secret KEYS...".into()),
        };
    }
    Ok(total)
}

fn bytes_written_by(work: impl FnOnce() -> Result<()>) -> Result<u128> {
    let written = || -> Result<u128> {
        Command::new("sync").status()?;
        let statistics = fs::read_to_string(DISK_STATISTICS)?;
        let sectors = statistics.split_whitespace().nth(6);
        Ok(512
            * sectors
                .ok_or("the disk has no statistics")?
                .parse::<u128>()?)
    };
    let before = written()?;
    work()?;
    let bytes = Some(written()? - before).filter(|&bytes| bytes > 0);
    Ok(bytes.ok_or("the store is not on that disk")?)
}

fn create(tee: &Tee, name: &str) -> Result<()> {
    tee.create_key(name, KeyType::Ec(Curve::P256), &Rules::default())?;
    Ok(())
}

fn name(number: usize) -> String {
    format!("bench-{number}")
}
