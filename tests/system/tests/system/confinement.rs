//! No private key in the normal world's memory, or on its disk.
//!
//! The scan knows only public keys. It tries runs of bytes, in both orders, as a factor of an RSA
//! modulus and as the scalar of a P-256 point, and forwards as an ML-DSA or ML-KEM seed. To bound that work it looks only at pages that have
//! changed since before the keys existed, and at runs that are as varied as random bytes.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::Path;

use anyhow::Result;
use openssl::bn::{BigNum, BigNumContext};
use openssl::ec::EcPoint;
use openssl::hash::{MessageDigest, hash, hash_xof};
use openssl::pkey::{Id, PKey, Public};
use xtask::Board;

use store::{Device, ENGINE};

const PAGE: usize = 4096;

/// The length of a secret, and a number of distinct bytes that a random one falls short of less
/// than once in a million.
const FACTOR: (usize, usize) = (128, 80);
const SCALAR: (usize, usize) = (32, 22);

type Keys = Vec<(String, PKey<Public>)>;

#[test]
fn a_scan_finds_software_keys_but_no_stored_key() -> Result<()> {
    let device = Device::new()?;
    let mut board = device.boot()?;
    // Loads the programs, whose code would otherwise count as changed pages.
    board.check("cat /usr/bin/teasel /usr/bin/openssl /usr/lib/*/libssl.so.1.1 /usr/lib/*/libcrypto.so.1.1 | wc -c; sync")?;
    board.dump_normal_memory(&device.path("memory-before"))?;
    fs::copy(device.path("disk"), device.path("disk-before"))?;

    let mut keys = Keys::new();
    for (port, key_type, parameters) in [
        (4430, "rsa2048", "RSA -pkeyopt rsa_keygen_bits:2048"),
        (4440, "p256", "EC -pkeyopt ec_paramgen_curve:P-256"),
    ] {
        let name = format!("stored-{key_type}");
        keys.push((name.clone(), store::create(&mut board, &name, key_type)?));
        serve(&mut board, port, &format!("{ENGINE} -key teasel:{name}"))?;

        let file = format!("/data/{key_type}.der");
        let pem = board.check(&format!(
            "openssl genpkey -algorithm {parameters} -outform der -out {file}
             openssl pkey -inform der -in {file} -pubout"
        ))?;
        keys.push((
            format!("software-{key_type}"),
            PKey::public_key_from_pem(pem.as_bytes())?,
        ));
        serve(&mut board, port + 1, &format!("-keyform der -key {file}"))?;
    }
    board.dump_normal_memory(&device.path("memory"))?;
    board.shut_down()?;

    for place in ["memory", "disk"] {
        let changed = changed_runs(
            &device.path(&format!("{place}-before")),
            &device.path(place),
        )?;
        let found = Vec::from_iter(scan(&changed, &keys)?);
        assert_eq!(found, ["software-p256", "software-rsa2048"], "in {place}");
    }
    Ok(())
}

#[test]
#[ignore = "soak"]
fn a_scan_finds_imported_seeds_but_no_generated_one() -> Result<()> {
    let device = Device::new()?;
    let mut board = device.boot()?;
    board.check("cat /usr/bin/teasel | wc -c; sync")?;
    board.dump_normal_memory(&device.path("memory-before"))?;
    fs::copy(device.path("disk"), device.path("disk-before"))?;
    // The controls are PKCS#8 files that hold only a seed.
    board.check(
        r"cd /data; export OPENSSL_CONF=/etc/teasel/provider.cnf
          pkcs8() { echo $1 | xxd -r -p; head -c $2 /dev/urandom; }
          pkcs8 3034020100300b060960864801650304031204228020 32 >mldsa65
          pkcs8 3054020100300b060960864801650304040204428040 64 >mlkem768
          for type in mldsa65 mlkem768; do
              teasel key import imported-$type $type; teasel key create generated-$type --type $type
          done
          echo short | teasel sign generated-mldsa65 >signature
          head -c 40000 /dev/zero | teasel sign generated-mldsa65 >signature
          head -c 1088 /dev/zero | openssl35 pkeyutl -decap -inkey teasel:generated-mlkem768 -secret secret",
    )?;
    // A public key holds the seed of its matrix, which is the start of a hash of the key's own.
    let mut matrices = Vec::new();
    for origin in ["generated", "imported"] {
        for (key_type, part) in [("mldsa65", "tail -c 1952 | head"), ("mlkem768", "tail")] {
            let name = format!("{origin}-{key_type}");
            let der = format!("teasel key public {name} | sed /-----/d | base64 -d");
            matrices.push((name, board.run(&format!("{der} | {part} -c 32"))?.stdout));
        }
    }
    board.dump_normal_memory(&device.path("memory"))?;
    board.shut_down()?;

    for place in ["memory", "disk"] {
        let before = device.path(&format!("{place}-before"));
        let (changed, mut found) = (changed_runs(&before, &device.path(place))?, BTreeSet::new());
        for seed in candidates(&changed, SCALAR) {
            let mut of_dsa = [0; 32];
            hash_xof(
                MessageDigest::shake_256(),
                &[seed, &[6, 5]].concat(),
                &mut of_dsa,
            )?;
            let of_kem = hash(MessageDigest::sha3_512(), &[seed, &[3]].concat())?;
            let hits = matrices
                .iter()
                .filter(|it| it.1 == of_dsa || it.1 == of_kem[..32]);
            found.extend(hits.map(|(name, _)| name.as_str()));
        }
        let expected = ["imported-mldsa65", "imported-mlkem768"];
        assert_eq!(Vec::from_iter(found), expected, "in {place}");
    }
    Ok(())
}

/// Leaves a TLS server running that has done one handshake with `key`.
fn serve(board: &mut Board, port: u16, key: &str) -> Result<()> {
    board.check(&format!(
        "cd /tmp; openssl req -x509 -subj /CN=localhost {key} -out {port}.crt
         openssl s_server {key} -cert {port}.crt -accept 127.0.0.1:{port} -www >{port}.log 2>&1 &
         until grep -qs ACCEPT {port}.log; do kill -0 $!; sleep 0.2; done
         openssl s_client -connect 127.0.0.1:{port} -CAfile {port}.crt -verify_return_error"
    ))?;
    Ok(())
}

/// The runs of consecutive pages that differ between two files of one size.
fn changed_runs(before: &Path, after: &Path) -> Result<Vec<Vec<u8>>> {
    let (before, after) = (File::open(before)?, File::open(after)?);
    let (mut old, mut new) = ([0; PAGE], [0; PAGE]);
    let mut runs = Vec::new();
    let mut run = Vec::new();
    for offset in (0..after.metadata()?.len()).step_by(PAGE) {
        before.read_exact_at(&mut old, offset)?;
        after.read_exact_at(&mut new, offset)?;
        if old != new {
            run.extend(new);
        } else if !run.is_empty() {
            runs.push(std::mem::take(&mut run));
        }
    }
    runs.push(run);
    Ok(runs)
}

/// The distinct windows of `runs` that could be a random secret of this shape.
fn candidates(runs: &[Vec<u8>], (length, variety): (usize, usize)) -> HashSet<&[u8]> {
    let mut windows = HashSet::new();
    for run in runs {
        let mut counts = [0u16; 256];
        let mut distinct = 0;
        for (end, &byte) in run.iter().enumerate() {
            distinct += usize::from(counts[usize::from(byte)] == 0);
            counts[usize::from(byte)] += 1;
            if let Some(start) = (end + 1).checked_sub(length) {
                if distinct >= variety {
                    windows.insert(&run[start..=end]);
                }
                counts[usize::from(run[start])] -= 1;
                distinct -= usize::from(counts[usize::from(run[start])] == 0);
            }
        }
    }
    windows
}

/// Each candidate as a number, read in both byte orders.
fn numbers(runs: &[Vec<u8>], shape: (usize, usize)) -> impl Iterator<Item = Result<BigNum>> {
    let windows = candidates(runs, shape);
    eprintln!("trying {} windows of {} bytes", windows.len(), shape.0);
    windows.into_iter().flat_map(|window| {
        let reversed: Vec<_> = window.iter().rev().copied().collect();
        [window, &reversed].map(|bytes| Ok(BigNum::from_slice(bytes)?))
    })
}

/// The names of the keys whose secret is in `runs`.
fn scan<'a>(runs: &[Vec<u8>], keys: &'a Keys) -> Result<BTreeSet<&'a str>> {
    let mut found = BTreeSet::new();
    let mut context = BigNumContext::new()?;
    let (mut moduli, mut points) = (Vec::new(), Vec::new());
    for (name, key) in keys {
        match key.id() {
            Id::RSA => moduli.push((name.as_str(), key.rsa()?)),
            _ => points.push((name.as_str(), key.ec_key()?)),
        }
    }

    let mut remainder = BigNum::new()?;
    for factor in numbers(runs, FACTOR) {
        let factor = factor?;
        for (name, key) in &moduli {
            remainder.checked_rem(key.n(), &factor, &mut context)?;
            if remainder.num_bits() == 0 {
                found.insert(*name);
            }
        }
    }

    let group = points[0].1.group();
    let mut point = EcPoint::new(group)?;
    for scalar in numbers(runs, SCALAR) {
        point.mul_generator2(group, &*scalar?, &mut context)?;
        for (name, key) in &points {
            if point.eq(group, key.public_key(), &mut context)? {
                found.insert(*name);
            }
        }
    }
    Ok(found)
}
