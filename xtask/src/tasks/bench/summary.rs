//! The figures that Teasel aims for.

use super::plan::Setup::{self, Production, Stock, TwoCores};
use super::plan::{KIB, LARGEST, MIB};
use super::results::Results;

pub struct Goal {
    pub title: &'static str,
    pub figure: Option<f64>,
    pub bound: Bound,
}

#[derive(Clone, Copy)]
pub enum Bound {
    AtLeast(f64),
    AtMost(f64),
}

impl Goal {
    /// `None` if it has not been measured.
    pub fn is_met(&self) -> Option<bool> {
        self.figure.map(|figure| match self.bound {
            Bound::AtLeast(least) => figure >= least,
            Bound::AtMost(most) => figure <= most,
        })
    }
}

pub fn goals(results: &Results) -> Vec<Goal> {
    use Bound::{AtLeast, AtMost};

    let shared = |setup: Setup, operation, size| results.value(setup, operation, "shared", size);
    let speed = |setup, operation, size| results.speed(setup, operation, "shared", size);
    let slowdown = |operation, size| speed(Production, operation, size).map(f64::recip);
    let over_stock =
        |operation| Some(shared(Stock, operation, 0)? / shared(Production, operation, 0)?);
    let cache_gain = |entries| {
        let read = |route| results.value(Production, "secret", route, entries);
        Some(read("stored")? / read("cached")?)
    };
    let memory = shared(Production, "memory-sha256", LARGEST).map(|bytes| bytes / MIB as f64);
    let stall = shared(Production, "stall-sha256", KIB).map(|instructions| instructions / 1e6);

    #[rustfmt::skip]
    let goals = [
        ("SHA-256, 1 MiB, speed over native", speed(Production, "sha256", MIB), AtLeast(0.85)),
        ("SHA-256, 16 KiB", speed(Production, "sha256", 16 * KIB), AtLeast(0.78)),
        ("AES-256-CBC encryption, 1 MiB", speed(Production, "aes-256-cbc", MIB), AtLeast(0.9)),
        ("AES-256-CBC decryption, 1 MiB", speed(Production, "decrypt-aes-256-cbc", MIB), AtLeast(0.6)),
        ("AES-256-CTR, 1 MiB", speed(Production, "aes-256-ctr", MIB), AtLeast(0.6)),
        ("AES-256-GCM, 1 MiB", speed(Production, "aes-256-gcm", MIB), AtLeast(0.5)),
        ("RSA-2048 signature", speed(Production, "sign-rsa2048", 0), AtLeast(0.625)),
        ("P-256 signature", speed(Production, "sign-p256", 0), AtLeast(0.25)),
        ("Stock firmware: SHA-256, 1 MiB", speed(Stock, "sha256", MIB), AtLeast(0.47)),
        ("Stock firmware: SHA-256, 1 KiB", speed(Stock, "sha256", KIB), AtLeast(0.27)),
        ("Stock firmware: AES-256-CBC encryption, 1 MiB", speed(Stock, "aes-256-cbc", MIB), AtLeast(0.53)),
        ("P-256 ECDH, cost over native", slowdown("derive-p256", 0), AtMost(4.0)),
        ("A whole `openssl dgst` process on 16 KiB, cost over native", slowdown("process-sha256", 16 * KIB), AtMost(2.5)),
        ("P-384 signature, speed over stock", over_stock("sign-p384"), AtLeast(10.0)),
        ("RSA-4096 signature, speed over stock", over_stock("sign-rsa4096"), AtLeast(10.0)),
        ("RSA-2048 generation, speed over stock", over_stock("generate-rsa2048"), AtLeast(5.0)),
        ("SHA-256, two threads over one, by wall clock", shared(TwoCores, "threads-sha256", MIB), AtLeast(1.6)),
        ("AES-256-CBC, two threads over one, by wall clock", shared(TwoCores, "threads-aes-256-cbc", MIB), AtLeast(1.6)),
        ("Slowest digest while another process generates RSA-4096, millions of instructions", stall, AtMost(50.0)),
        ("Memory added by hashing 128 MiB, MiB", memory, AtMost(4.0)),
        ("A secret from storage over one from the cache, 200 entries", cache_gain(200), AtLeast(20.0)),
        ("A secret from storage over one from the cache, 2,000 entries", cache_gain(2000), AtLeast(20.0)),
    ];
    let goals = goals.map(|(title, figure, bound)| Goal {
        title,
        figure,
        bound,
    });
    goals.into()
}
