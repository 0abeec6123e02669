//! The tables that sum the results up.

use super::plan::Setup::{self, Production, Stock, TaArithmetic, TwoCores};
use super::plan::{KIB, LARGEST, MIB};
use super::results::{Measurement, Results};
use super::tables::{Table, figure, ratio, scaled};

#[rustfmt::skip]
const HEADLINES: [(&str, &str, u64); 14] = [
    ("P-256 signature", "sign-p256", 0),
    ("P-256 ECDH", "derive-p256", 0),
    ("RSA-2048 signature", "sign-rsa2048", 0),
    ("Ed25519 signature", "sign-ed25519", 0),
    ("X25519", "derive-x25519", 0),
    ("TLS 1.3 handshake, P-256", "tls13-p256", 0),
    ("AES-256-CBC encryption, 1 MiB", "aes-256-cbc", MIB),
    ("AES-256-CBC decryption, 1 MiB", "decrypt-aes-256-cbc", MIB),
    ("AES-256-CTR, 1 MiB", "aes-256-ctr", MIB),
    ("AES-256-GCM, 1 MiB", "aes-256-gcm", MIB),
    ("SHA-256, 1 KiB", "sha256", KIB),
    ("SHA-256, 16 KiB", "sha256", 16 * KIB),
    ("SHA-256, 1 MiB", "sha256", MIB),
    ("A whole `openssl dgst` process, 16 KiB", "process-sha256", 16 * KIB),
];

/// Production firmware beside native OpenSSL, in instructions and in estimated cycles.
pub fn headline_table(results: &Results) -> Table {
    let header =
        "Operation | Native | Teasel | Speed | Native, cycles | Teasel, cycles | Speed by cycles";
    let mut table = Table::new("headlines", header);
    for (title, operation, size) in HEADLINES {
        let compare = |cost: fn(&Measurement) -> Option<f64>| {
            let [native, ours] = ["native", "shared"].map(|route| {
                results
                    .find(Production, operation, route, size)
                    .and_then(cost)
            });
            let speed = native.zip(ours).map(|(native, ours)| native / ours);
            [scaled(native, 1e3), scaled(ours, 1e3), ratio(speed)]
        };
        let cells = [compare(|m| Some(m.value)), compare(|m| m.cycles)];
        table.row(title, cells.concat());
    }
    table
}

/// Speed over native on each firmware.
pub fn firmware_table(results: &Results) -> Table {
    let header = "Operation | Production | Stock | Stock, arithmetic in the TAs";
    let mut table = Table::new("firmwares", header);
    for (title, operation, size) in HEADLINES {
        let speed = |setup: Setup| figure(results.speed(setup, operation, "shared", size));
        table.row(title, [Production, Stock, TaArithmetic].map(speed));
    }
    table
}

/// The gain from a second core.
pub fn cores_table(results: &Results) -> Table {
    let mut table = Table::new("cores", "Work | Native | Teasel");
    for (title, operation, size) in [
        ("Two processes sign with one P-256 key", "signers-p256", 0),
        (
            "Two processes sign with one RSA-2048 key",
            "signers-rsa2048",
            0,
        ),
        ("Two threads hash with SHA-256", "threads-sha256", MIB),
        (
            "Two threads encrypt with AES-256-CBC",
            "threads-aes-256-cbc",
            MIB,
        ),
    ] {
        let gain = |route| ratio(results.value(TwoCores, operation, route, size));
        table.row(title, ["native", "shared"].map(gain));
    }
    table
}

pub fn memory_table(results: &Results) -> Table {
    let mut table = Table::new("memory", "Work | MiB");
    let bytes = results.value(Production, "memory-sha256", "shared", LARGEST);
    table.row("Hashing 128 MiB", [scaled(bytes, MIB as f64)]);
    table
}
