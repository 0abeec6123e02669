//! A power cut loses nothing that was acknowledged, and leaves nothing half made.
//!
//! `TEASEL_POWER_CUTS` and `TEASEL_SEED` choose how many cuts there are, and when.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use openssl::ec::{EcGroup, EcKey};
use openssl::nid::Nid;
use openssl::pkey::{PKey, Public};
use xtask::{Board, Firmware, Options};

use store::Device;

const KEYS: [&str; 3] = ["a", "b", "c"];

#[derive(Clone, Debug)]
enum Change {
    Create(&'static str),
    Import(&'static str),
    Delete(&'static str),
    PutSecret(u64),
}

/// What the store holds. A key that was just created has a public half that we have yet to see.
#[derive(Clone, Default)]
struct Model {
    keys: BTreeMap<&'static str, Option<PKey<Public>>>,
    secret: u64,
}

#[test]
fn power_cuts_lose_no_key_and_leave_no_half_key() -> Result<()> {
    cut_power(Firmware::Tuned)
}

/// Here a cut can also fall between writing the store and recording that in RPMB.
#[test]
#[ignore = "soak"]
fn nor_do_they_on_production_firmware() -> Result<()> {
    cut_power(Firmware::Production)
}

fn cut_power(firmware: Firmware) -> Result<()> {
    let (cuts, seed) = settings()?;
    let mut random = fastrand::Rng::with_seed(seed);

    let device = Device::new()?;
    let options = Options {
        firmware,
        ..device.options()
    };
    let curve = EcGroup::from_curve_name(Nid::X9_62_PRIME256V1)?;
    let imported = EcKey::generate(&curve)?;
    fs::write(device.path("share/key.pem"), imported.private_key_to_pem()?)?;
    let imported = PKey::public_key_from_der(&imported.public_key_to_der()?)?;

    let mut board = Board::boot(&options)?;
    let identity = store::create(&mut board, "identity", "p256")?;
    board.check(&Change::PutSecret(0).command())?;
    let mut model = Model::default();
    let mut completed = 0;

    for cut in 0..cuts {
        // The first change is timed, so that the cut falls in those after it at any host speed.
        let changes = plan(&model, &imported, &mut random);
        let start = Instant::now();
        board.check(&changes[0].command())?;
        let delay = start
            .elapsed()
            .mul_f64(2.0 * random.f64())
            .min(Duration::from_secs(30));
        let script: String = changes[1..]
            .iter()
            .map(|change| format!("{}; echo done\n", change.command()))
            .collect();
        board.start(&format!("set -e; echo ready\n{script}"), "ready")?;
        thread::sleep(delay);
        let output = board.cut_power()?;
        ensure!(
            output.status == 0,
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );

        let acknowledged = 1 + String::from_utf8(output.stdout)?.matches("done").count();
        for change in &changes[..acknowledged] {
            model.apply(change, &imported);
        }
        board = Board::boot(&options)?;
        let mut later = model.clone();
        let in_flight = changes.get(acknowledged);
        if let Some(change) = in_flight {
            later.apply(change, &imported);
        }
        let context = || format!("cut {cut} of seed {seed}, during {in_flight:?}");
        let contents = contents(&mut board).with_context(context)?;
        if contents != model.contents() {
            ensure!(
                contents == later.contents(),
                "{}: the store holds {contents:?}",
                context()
            );
            model = later;
            completed += 1;
        }
        model.check_keys(&mut board).with_context(context)?;
        store::check_signs(&mut board, "identity", &identity).with_context(context)?;
    }
    board.check("teasel doctor")?;
    eprintln!("{cuts} power cuts; {completed} of the interrupted changes had taken effect");
    Ok(())
}

/// How many cuts to make, and the seed of their moments.
pub fn settings() -> Result<(u64, u64)> {
    let setting = |name, default| env::var(name).map_or(Ok(default), |value| value.parse());
    Ok((setting("TEASEL_POWER_CUTS", 4)?, setting("TEASEL_SEED", 1)?))
}

/// Changes that are all valid, in order, from the state `model`.
fn plan(model: &Model, imported: &PKey<Public>, random: &mut fastrand::Rng) -> Vec<Change> {
    let mut model = model.clone();
    let next = |_| {
        let name = KEYS[random.usize(..KEYS.len())];
        let change = match (random.u8(..5), model.keys.contains_key(name)) {
            (0, _) => Change::PutSecret(model.secret + 1),
            (_, true) => Change::Delete(name),
            (1 | 2, false) => Change::Import(name),
            (_, false) => Change::Create(name),
        };
        model.apply(&change, imported);
        change
    };
    (0..20).map(next).collect()
}

/// The names of the keys, and the value of the secret.
fn contents(board: &mut Board) -> Result<(Vec<String>, String)> {
    let mut names = store::names(board)?;
    names.retain(|name| name != "identity");
    Ok((names, board.check("teasel secret get counter")?))
}

impl Change {
    fn command(&self) -> String {
        match self {
            Self::Create(name) => format!("teasel key create {name} --type p256 >&2"),
            Self::Import(name) => format!("teasel key import {name} /share/key.pem >&2"),
            Self::Delete(name) => format!("teasel key delete {name} --yes >&2"),
            Self::PutSecret(value) => format!("printf {value} | teasel secret put counter >&2"),
        }
    }
}

impl Model {
    fn apply(&mut self, change: &Change, imported: &PKey<Public>) {
        match *change {
            Change::Create(name) => drop(self.keys.insert(name, None)),
            Change::Import(name) => drop(self.keys.insert(name, Some(imported.clone()))),
            Change::Delete(name) => drop(self.keys.remove(name)),
            Change::PutSecret(value) => self.secret = value,
        }
    }

    fn contents(&self) -> (Vec<String>, String) {
        (
            self.keys.keys().map(|&name| name.to_owned()).collect(),
            self.secret.to_string(),
        )
    }

    fn check_keys(&mut self, board: &mut Board) -> Result<()> {
        for (name, public) in &mut self.keys {
            let public = match public {
                Some(known) => known,
                None => public.insert(store::public_key(board, name)?),
            };
            store::check_signs(board, name, public)?;
        }
        Ok(())
    }
}
