//! Times reads from the vault TA's cache and from storage, for `cargo xtask bench`.
//!
//! Usage: `measure-vault cached|stored ENTRIES...`. It prints `ENTRIES NANOSECONDS SAMPLES` for
//! each count, and leaves its secrets in the store, so it is for the emulated board.
#![forbid(unsafe_code)]

use std::env;
use std::error::Error;
use std::time::Instant;

use gp_transport::{Tee, limits};

/// Secrets of the largest size, which together push all others out of the TA's cache.
const BALLAST: usize = 7;
const SAMPLES: usize = 9;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let cached = match arguments.next().as_deref() {
        Some("cached") => true,
        Some("stored") => false,
        _ => return Err("usage: measure-vault cached|stored ENTRIES...".into()),
    };
    let tee = Tee::open()?;
    for entries in arguments {
        let entries: usize = entries.parse()?;
        fill(&tee, entries)?;
        for number in 0..BALLAST {
            tee.get_secret(&name(number))?;
        }
        // Storage finds early entries sooner, so the samples are spread over all.
        let mut times = Vec::new();
        for sample in 0..SAMPLES {
            let name = name(BALLAST + (entries - BALLAST - 1) * sample / (SAMPLES - 1));
            if cached {
                tee.get_secret(&name)?;
            }
            let start = Instant::now();
            tee.get_secret(&name)?;
            times.push(start.elapsed());
        }
        times.sort();
        println!("{entries} {} {SAMPLES}", times[SAMPLES / 2].as_nanos());
    }
    Ok(())
}

fn fill(tee: &Tee, entries: usize) -> Result<(), Box<dyn Error>> {
    let present = tee.list_secrets()?.len();
    if present > entries || entries < BALLAST + SAMPLES {
        return Err(format!("cannot go from {present} entries to {entries}").into());
    }
    for number in present..entries {
        let len = if number < BALLAST {
            limits::SECRET_LEN
        } else {
            32
        };
        tee.put_secret(&name(number), &vec![7; len], None)?;
    }
    Ok(())
}

fn name(number: usize) -> String {
    format!("bench-{number}")
}
