//! Runs as many mixed operations as the argument says, each checked against OpenSSL, and fails if
//! memory grows in either world.

mod mix;

use std::process::ExitCode;
use std::{env, fs};

use gp_transport::{Ta, Tee};
use teasel_conformance::{MODES, ON_BOARD, connect, core_heap_used};

const ROUNDS: usize = 10;

/// What is measured, and by how much it may exceed its early peak.
const GAUGES: [(&str, u64); 7] = [
    ("Resident KiB", 512),
    ("Descriptors", 0),
    ("Digest TA heap", 1024),
    ("Cipher TA heap", 1024),
    ("Keys TA heap", 4096),
    ("Vault TA heap", 4096),
    ("OP-TEE heap", 4096),
];

fn main() -> ExitCode {
    let operations = env::args().nth(1).and_then(|count| count.parse().ok());
    let Some(operations @ ROUNDS..) = operations else {
        eprintln!("usage: teasel-soak OPERATIONS, which are at least {ROUNDS}");
        return ExitCode::from(2);
    };
    let tees = MODES.map(connect);
    let mut mix = mix::Mix::new(&tees);
    println!(
        "| Operations | {} |",
        GAUGES.map(|(name, _)| name).join(" | ")
    );
    println!("{}|", "|--:".repeat(GAUGES.len() + 1));
    let readings: [_; ROUNDS] = std::array::from_fn(|round| {
        (0..operations / ROUNDS).for_each(|_| mix.step());
        let reading = read_gauges(&tees[0]);
        let done = (round + 1) * (operations / ROUNDS);
        println!(
            "| {done} | {} |",
            reading.map(|value| value.to_string()).join(" | ")
        );
        reading
    });

    // Caches fill during the first rounds.
    let (early, late) = readings.split_at(3);
    let mut code = ExitCode::SUCCESS;
    for (at, (name, allowance)) in GAUGES.into_iter().enumerate() {
        let [early, late] =
            [early, late].map(|rows| rows.iter().fold(0, |peak, row| row[at].max(peak)));
        if late > early + allowance {
            eprintln!("{name} grew from {early} to {late}");
            code = ExitCode::FAILURE;
        }
    }
    code
}

fn read_gauges(tee: &Tee) -> [u64; GAUGES.len()] {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let (_, resident) = status.split_once("VmRSS:").unwrap();
    let heap = |ta| tee.status(ta).unwrap().heap_used.into();
    let core_heap = core_heap_used(tee);
    assert!(
        core_heap.is_some() || !ON_BOARD,
        "the firmware keeps no statistics"
    );
    [
        resident.split_whitespace().next().unwrap().parse().unwrap(),
        fs::read_dir("/proc/self/fd").unwrap().count() as u64,
        heap(Ta::Digest),
        heap(Ta::Cipher),
        heap(Ta::Keys),
        heap(Ta::Vault),
        core_heap.unwrap_or(0).into(),
    ]
}
