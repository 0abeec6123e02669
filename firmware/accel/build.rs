//! Computes the tables of `src/comb.rs` for the generators of P-256 and Ed25519.

use std::path::Path;
use std::{env, fs, io};

use num_bigint::BigUint;

const ROWS: usize = 13;
const BITS_PER_ROW: usize = 20;
const ENTRIES: usize = 16;

type Point = [BigUint; 2];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let out = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    fs::write(Path::new(&out).join("p256.rs"), p256())?;
    fs::write(Path::new(&out).join("ed25519.rs"), ed25519())
}

fn p256() -> String {
    let p = &hex("ffffffff00000001000000000000000000000000ffffffffffffffffffffffff");
    let generator = [
        hex("6b17d1f2e12c4247f8bce6e563a440f277037d812deb33a0f4a13945d898c296"),
        hex("4fe342e2fe1a7f9b8ee7eb4a7c0f9e162bce33576b315ececbb6406837bf51f5"),
    ];
    let add = |[x1, y1]: &Point, [x2, y2]: &Point| {
        let slope = match x1 == x2 {
            true => divide(3u8 * (x1 * x1 + p - 1u8), 2u8 * y1, p),
            false => divide(y2 + p - y1, x2 + p - x1, p),
        };
        let x = (&slope * &slope + 2u8 * p - x1 - x2) % p;
        let y = (slope * (x1 + p - &x) + p - y1) % p;
        [x, y]
    };
    table(generator, add, |[x, y]| [(x << 256) % p, (y << 256) % p])
}

fn ed25519() -> String {
    let p = &hex("7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffed");
    let d = &divide(p - 121_665u32, 121_666u32.into(), p);
    let base = [
        hex("216936d3cd6e53fec0a4e231fdd6dc5c692cc7609525a7b2c9562d608f25d51a"),
        divide(4u8.into(), 5u8.into(), p),
    ];
    let add = |[x1, y1]: &Point, [x2, y2]: &Point| {
        let term = d * x1 * x2 * y1 * y2 % p;
        [
            divide(x1 * y2 + x2 * y1, &term + 1u8, p),
            divide(y1 * y2 + x1 * x2, p + 1u8 - &term, p),
        ]
    };
    let half = |x: BigUint| divide(x, 2u8.into(), p);
    table(base, add, |[x, y]| {
        [half(y + x), half(y + p - x), d * x * y % p]
    })
}

/// Rust's text for the rows, with each point in the form that `entry` gives it.
fn table<const COORDINATES: usize>(
    mut base: Point,
    add: impl Fn(&Point, &Point) -> Point,
    entry: impl Fn(&Point) -> [BigUint; COORDINATES],
) -> String {
    let mut text = String::from("[");
    for _ in 0..ROWS {
        let (mut multiple, twice) = (base.clone(), add(&base, &base));
        let mut row = vec![Vec::new(); 2 * COORDINATES];
        for _ in 0..ENTRIES {
            for (halves, coordinate) in row.chunks_mut(2).zip(entry(&multiple)) {
                let mut limbs = coordinate.to_u32_digits();
                limbs.resize(8, 0);
                halves[0].push(limbs[..4].to_vec());
                halves[1].push(limbs[4..].to_vec());
            }
            multiple = add(&multiple, &twice);
        }
        text += &format!("Row({row:?}),\n");
        base = (0..BITS_PER_ROW).fold(base, |point, _| add(&point, &point));
    }
    text + "]"
}

fn divide(a: BigUint, b: BigUint, p: &BigUint) -> BigUint {
    a * b.modinv(p).expect("no divisor here is zero") % p
}

fn hex(digits: &str) -> BigUint {
    BigUint::parse_bytes(digits.as_bytes(), 16).expect("the constants are hexadecimal")
}
