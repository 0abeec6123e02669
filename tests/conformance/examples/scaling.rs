//! What a unit of work costs at a usual size, and at ten times that size. Where cost is linear, the
//! ratio is near 1. Run it on the emulated board with `--icount`: docs/internals/reliability.md
//! has the commands.

use std::io;
use std::time::{Duration, Instant};

use gp_transport::{Cipher, Digest, Direction, Gcm, Hash, KeyType, Mode, Rules, Secret};
use teasel_conformance::{Names, tee};

fn main() {
    let tee = &tee();
    println!("| Work | Usual size | µs a unit | At ten times | Ratio |");
    println!("|---|--:|--:|--:|--:|");
    let data = |kib: usize| vec![0; kib * 1024];
    rows(["Hash KiB", "Encrypt KiB", "Seal KiB"], 1024, |kib| {
        let mut cipher =
            Cipher::new(tee, Secret::raw(&[1; 32]), Mode::Cbc, Direction::Encrypt).unwrap();
        let mut data = data(kib);
        [
            timed(|| tee.digest(Hash::Sha256, &data).unwrap()),
            timed(|| cipher.update_in_place(&mut data).unwrap()),
            timed(|| tee.seal(&data[..], io::sink()).unwrap()),
        ]
    });
    rows(["Live GCM contexts"], 1000, |count| {
        let start = |_| {
            let mut gcm =
                Gcm::new(tee, Secret::raw(&[1; 32]), Direction::Encrypt, &[2; 12]).unwrap();
            gcm.update_in_place(&mut [0; 64]).unwrap();
            gcm
        };
        [timed(|| (0..count).map(start).collect::<Vec<_>>())]
    });
    rows(["Open long streams"], 6, |count| {
        let start = |_| {
            let mut digest = Digest::new(tee, Hash::Sha256);
            digest.update(&data(65)).unwrap();
            digest
        };
        [timed(|| (0..count).map(start).collect::<Vec<_>>())]
    });
    rows(
        ["Create keys", "Open keys", "List keys", "Delete keys"],
        100,
        |count| {
            let names = Names::new(tee);
            let all: Vec<_> = (0..count).map(|_| names.key()).collect();
            [
                each(&all, |name| {
                    tee.create_key(name, KeyType::Aes(256), &Rules::default())
                        .unwrap()
                }),
                each(&all, |name| tee.open_key(name).unwrap()),
                timed(|| tee.list_keys().unwrap()),
                each(&all, |name| tee.delete_key(name).unwrap()),
            ]
        },
    );
    rows(
        [
            "Put secrets",
            "Get secrets",
            "List secrets",
            "Delete secrets",
        ],
        20,
        |count| {
            let names = Names::new(tee);
            let all: Vec<_> = (0..count).map(|_| names.secret()).collect();
            [
                each(&all, |name| tee.put_secret(name, &[1; 64], None).unwrap()),
                each(&all, |name| tee.get_secret(name).unwrap()),
                timed(|| tee.list_secrets().unwrap()),
                each(&all, |name| tee.delete_secret(name).unwrap()),
            ]
        },
    );
}

fn rows<const N: usize>(titles: [&str; N], usual: usize, work: impl Fn(usize) -> [Duration; N]) {
    // Loads the TA and sizes the shared memory.
    work(usual / 5);
    let [small, large] = [usual, 10 * usual]
        .map(|size| work(size).map(|time| time.as_secs_f64() * 1e6 / size as f64));
    for ((title, small), large) in titles.into_iter().zip(small).zip(large) {
        println!(
            "| {title} | {usual} | {small:.0} | {large:.0} | {:.2} |",
            large / small
        );
    }
}

fn each<T>(names: &[String], work: impl Fn(&str) -> T) -> Duration {
    timed(|| names.iter().for_each(|name| drop(work(name))))
}

fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}
