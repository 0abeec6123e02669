//! Shows how the cost of an operation varies with its secrets. Run it on the emulated board with
//! `--icount`, where a nanosecond is an instruction: docs/internals/firmware.md has the commands.

use std::sync::LazyLock;
use std::thread;
use std::time::{Duration, Instant};

use gp_transport::{
    Cipher, Curve, Direction, Gcm, Hash, Mode, Padding, PublicKey, Scheme, Secret, Tee,
};
use openssl::bn::{BigNum, BigNumContext};
use teasel_conformance::{Data, Pair, reference, tee};

/// Interrupts and reseeding only ever add to a call, so the least of several is its own cost.
const REPEATS: usize = 12;
const RANDOM_SECRETS: usize = 6;
/// The period of Linux's timer interrupt.
const TICK_NANOS: u64 = 10_000_000;

/// Calls that start at the same point between two ticks meet the same number of them.
fn wait_for_turn() {
    static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
    let past = u64::from(ORIGIN.elapsed().subsec_nanos()) % TICK_NANOS;
    thread::sleep(Duration::from_nanos(TICK_NANOS - past));
}

fn cost<T>(mut call: impl FnMut() -> gp_transport::Result<T>) -> u128 {
    let mut once = || {
        wait_for_turn();
        let start = Instant::now();
        call().unwrap();
        start.elapsed().as_nanos()
    };
    (0..REPEATS).map(|_| once()).min().unwrap()
}

fn report(name: &str, costs: impl Iterator<Item = u128>) {
    let costs: Vec<_> = costs.collect();
    let (least, most) = (costs.iter().min().unwrap(), costs.iter().max().unwrap());
    println!("| {name} | {} | {least} | {} |", costs.len(), most - least);
}

/// Byte patterns that are extreme for windows, signed digits and carries, then random bytes.
fn secrets(data: &mut Data, len: usize) -> Vec<Vec<u8>> {
    let patterns = [0x00, 0x11, 0x77, 0x88, 0xff].map(|byte| vec![byte; len]);
    patterns
        .into_iter()
        .chain((0..RANDOM_SECRETS).map(|_| data.bytes(len)))
        .collect()
}

/// The first prime from `start`, with its top two bits set so that all keys are of one size.
fn prime(start: &[u8], offset: u32) -> BigNum {
    let mut prime = BigNum::from_slice(start).unwrap();
    let (top, context) = (
        8 * start.len() as i32 - 1,
        &mut BigNumContext::new().unwrap(),
    );
    [top, top - 1, 0]
        .into_iter()
        .for_each(|bit| prime.set_bit(bit).unwrap());
    prime.clear_bit(24).unwrap();
    prime.add_word(offset).unwrap();
    while !prime.is_prime_fasttest(1, context, true).unwrap() {
        prime.add_word(2).unwrap();
    }
    prime
}

fn rsa(tee: &Tee, data: &mut Data) {
    let scheme = Scheme::RsaPkcs1(Hash::Sha256);
    let pairs = secrets(data, 128)
        .into_iter()
        .map(|start| Pair::rsa_from_primes(&prime(&start, 0), &prime(&start, 1 << 20)));
    let keys = pairs.map(|pair| pair.raw(tee));
    report(
        "RSA-2048 sign, by key",
        keys.map(|key| cost(|| key.sign(scheme, &[1; 32]))),
    );

    let pair = Pair::rsa("2048");
    let (key, public) = (pair.raw(tee), pair.public());
    let decrypt = |plaintext: Vec<u8>| {
        let ciphertext = reference::encrypt(&public, Padding::Raw, &plaintext);
        cost(|| key.decrypt(Padding::Raw, &ciphertext))
    };
    let plaintexts = secrets(data, 255)
        .into_iter()
        .map(|tail| [&[1], &tail[..]].concat());
    report("RSA-2048 decrypt, by plaintext", plaintexts.map(decrypt));
    let shortened = [0, 1, 2, 3, 4].map(|zeroes| [vec![0; zeroes], vec![1; 256 - zeroes]].concat());
    report(
        "RSA-2048 decrypt, by 0 to 4 leading zero bytes",
        shortened.into_iter().map(decrypt),
    );

    let n = pair.openssl.rsa().unwrap().n().to_vec();
    let keys = [[1, 0, 1], [1, 0, 3]].map(|e| PublicKey::rsa(&n, &e).unwrap());
    let costs = keys
        .iter()
        .map(|key| cost(|| key.encrypt(tee, Padding::Raw, &[1; 256])));
    report(
        "Control: RSA-2048 encrypt, by one bit of the public exponent",
        costs,
    );
}

fn nist(tee: &Tee, data: &mut Data, curve: Curve) {
    let scalars = secrets(data, curve.field_len())
        .into_iter()
        .map(|mut bytes| {
            // Below the order, and as long as it in bytes.
            bytes[0] = 1;
            bytes[1] &= 0x7f;
            BigNum::from_slice(&bytes).unwrap()
        });
    let keys: Vec<_> = scalars
        .map(|scalar| Pair::ec_from_scalar(curve, &scalar).raw(tee))
        .collect();
    let costs = keys
        .iter()
        .map(|key| cost(|| key.sign(Scheme::Ecdsa, &[1; 32])));
    report(&format!("{curve:?} sign, by key and nonce"), costs);
    let peer = Pair::ec(curve).public();
    report(
        &format!("{curve:?} ECDH, by key"),
        keys.iter().map(|key| cost(|| key.derive(&peer))),
    );
}

fn curve25519(tee: &Tee, data: &mut Data) {
    let (secrets, peer) = (secrets(data, 32), Pair::x25519().public());
    let keys = secrets.iter().map(|seed| Pair::ed25519_from(seed).raw(tee));
    report(
        "Ed25519 sign, by key",
        keys.map(|key| cost(|| key.sign(Scheme::Ed25519, &[1; 32]))),
    );
    let keys = secrets
        .iter()
        .map(|scalar| Pair::x25519_from(scalar).raw(tee));
    report("X25519, by key", keys.map(|key| cost(|| key.derive(&peer))));
}

fn symmetric(tee: &Tee, data: &mut Data) {
    let (secrets, mut output) = (secrets(data, 1024), vec![0; 1024]);
    let key = |secret: &[u8]| Secret::raw(&secret[..32]);
    for (mode, direction) in [
        (Mode::Cbc, Direction::Encrypt),
        (Mode::Cbc, Direction::Decrypt),
    ] {
        let costs = secrets.iter().map(|secret| {
            let mut cipher = Cipher::new(tee, key(secret), mode, direction).unwrap();
            cost(|| cipher.update(secret, &mut output))
        });
        report(
            &format!("AES-256-CBC {direction:?}, 1 KiB, by key and data"),
            costs,
        );
    }
    let costs = secrets.iter().map(|secret| {
        cost(|| {
            let mut gcm = Gcm::new(tee, key(secret), Direction::Encrypt, &[1; 12])?;
            gcm.update(secret, &mut output)?;
            gcm.tag()
        })
    });
    report("AES-256-GCM, 1 KiB, by key and data", costs);
    let costs = secrets
        .iter()
        .map(|secret| cost(|| tee.digest(Hash::Sha256, secret)));
    report("SHA-256, 1 KiB, by data", costs);
}

fn main() {
    let (tee, data) = (&tee(), &mut Data::new(910));
    println!("| Operation | Secrets | Least cost | Spread |\n|---|--:|--:|--:|");
    symmetric(tee, data);
    curve25519(tee, data);
    for curve in [Curve::P256, Curve::P384, Curve::P521] {
        nist(tee, data, curve);
    }
    rsa(tee, data);
}
