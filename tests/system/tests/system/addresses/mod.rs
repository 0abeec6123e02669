//! No address that the production core runs, reads or writes may depend on a secret, because Linux
//! shares the caches.
//!
//! Each case runs with several secrets, checks its results with OpenSSL, and must leave the same
//! trace of addresses each time.

mod machine;
mod public_key;
mod storage;
mod symmetric;
mod unicorn;

use anyhow::{Context, Result, bail};

use self::machine::Machine;

/// A source of keys and data.
enum Secrets {
    Repeated(u8),
    Random(fastrand::Rng),
}

impl Secrets {
    fn random(seed: u64) -> Self {
        Self::Random(fastrand::Rng::with_seed(seed))
    }

    fn take(&mut self, len: usize) -> Vec<u8> {
        match self {
            Self::Repeated(byte) => vec![*byte; len],
            Self::Random(rng) => (0..len).map(|_| rng.u8(..)).collect(),
        }
    }
}

/// The place in the code after which the traces of `case` first differ, if they do.
fn leak(
    machine: &mut Machine,
    mut case: impl FnMut(&mut Machine, &mut Secrets) -> Result<()>,
) -> Result<Option<String>> {
    let mut run = |machine: &mut Machine, mut secrets| {
        machine.reset()?;
        case(machine, &mut secrets)?;
        anyhow::Ok(machine.cpu.take_trace())
    };
    let first = run(machine, Secrets::random(1))?;
    for secrets in [
        Secrets::random(2),
        Secrets::Repeated(0),
        Secrets::Repeated(0xff),
    ] {
        let trace = run(machine, secrets)?;
        if trace != first {
            let same = first.iter().zip(trace).take_while(|(a, b)| *a == b);
            return machine.last_function(&first[..same.count()]).map(Some);
        }
    }
    Ok(None)
}

fn check_no_leak(
    machine: &mut Machine,
    name: &str,
    case: impl FnMut(&mut Machine, &mut Secrets) -> Result<()>,
) -> Result<()> {
    match leak(machine, case).context(name.to_owned())? {
        Some(place) => bail!("{name}: an address depends on a secret, after {place}"),
        None => Ok(()),
    }
}
