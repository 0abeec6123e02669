//! The results as Markdown tables.

use anyhow::{Context, Result};

use super::plan::Setup::{self, NoDynamicShm, Production, Stock, TaArithmetic, Tuned};
use super::plan::{BESIDE, FLASH_KEYS, KIB, MIB, PAPER_SIZES, SIGNERS, TOKEN_KEYS};
use super::results::Results;
use super::summary;

/// The algorithms that are swept over sizes, each with its title.
pub const SWEPT: [(&str, &str); 2] = [("sha256", "SHA-256"), ("aes-256-cbc", "AES-256-CBC")];

/// The paper's MB/s for those, at each of its sizes: native, copy and shared.
#[rustfmt::skip]
const PAPER: [[[f64; 3]; 6]; 2] = [
    [[0.99, 0.23, 0.23], [4.05, 0.99, 1.03], [10.70, 3.49, 3.76], [11.70, 5.15, 5.73], [12.00, 6.68, 7.49], [12.25, 6.82, 7.34]],
    [[1.15, 0.14, 0.14], [3.59, 0.61, 0.65], [8.22, 2.02, 2.30], [8.39, 2.92, 3.66], [8.53, 3.92, 5.50], [8.65, 4.01, 5.74]],
];

pub struct Table {
    /// Marks the table's place in docs/performance.md.
    pub name: &'static str,
    pub text: String,
}

pub fn tables(results: &Results) -> Vec<Table> {
    vec![
        summary::headline_table(results),
        summary::firmware_table(results),
        paper_table(results),
        transfer_table(results),
        key_table(results),
        provider_table(results),
        lattice_table(results),
        token_table(results),
        stall_table(results),
        summary::cores_table(results),
        summary::memory_table(results),
        opening_table(results),
        flash_table(results),
        vault_table(results),
        tuned_table(results),
    ]
}

impl Table {
    /// Replaces the table, if any, that follows `<!-- NAME -->`.
    pub fn splice_into(&self, page: &str) -> Result<String> {
        let marker = format!("<!-- {} -->\n", self.name);
        let (before, rest) = page
            .split_once(&marker)
            .with_context(|| format!("the page lacks {marker}"))?;
        let lines = rest.split_inclusive('\n');
        let after: String = lines.skip_while(|line| line.starts_with('|')).collect();
        Ok(format!("{before}{marker}{}{after}", self.text))
    }

    pub fn new(name: &'static str, header: &str) -> Self {
        let rule = "---:|".repeat(header.matches('|').count());
        let text = format!("| {header} |\n|---|{rule}\n");
        Self { name, text }
    }

    pub fn row(&mut self, title: &str, cells: impl IntoIterator<Item = String>) {
        let cells: Vec<_> = cells.into_iter().collect();
        self.text += &format!("| {title} | {} |\n", cells.join(" | "));
    }
}

fn paper_table(results: &Results) -> Table {
    let header = "Payload | Paper, copy | Paper, shared | Stock, copy | Stock, shared | Production, copy | Production, shared";
    let mut table = Table::new("paper", header);
    for ((operation, title), papers) in SWEPT.into_iter().zip(PAPER) {
        for (size, [native, copy, shared]) in PAPER_SIZES.into_iter().zip(papers) {
            let ours = |setup| {
                ["copy", "shared"].map(|route| results.speed(setup, operation, route, size))
            };
            let cells = [
                [Some(copy / native), Some(shared / native)],
                ours(Stock),
                ours(Production),
            ];
            let title = format!("{title}, {:.1} kB", size as f64 / 1000.0);
            table.row(&title, cells.concat().into_iter().map(ratio));
        }
    }
    table
}

fn transfer_table(results: &Results) -> Table {
    let header = "Message | Native | Copy | Shared | Zero-copy | Copy, static | Shared, static";
    let mut table = Table::new("transfers", header);
    let columns = [
        (Production, "native"),
        (Production, "copy"),
        (Production, "shared"),
        (Production, "zero-copy"),
        (NoDynamicShm, "copy"),
        (NoDynamicShm, "shared"),
    ];
    for (operation, title) in SWEPT {
        for size in [16, KIB, 16 * KIB, MIB] {
            let cost = |(setup, route)| scaled(results.value(setup, operation, route, size), 1e3);
            table.row(&format!("{title}, {}", size_text(size)), columns.map(cost));
        }
    }
    table
}

const KEY_OPERATIONS: [(&str, &str); 13] = [
    ("sign-rsa1024", "RSA-1024 signature"),
    ("sign-rsa2048", "RSA-2048 signature"),
    ("sign-rsa4096", "RSA-4096 signature"),
    ("sign-p256", "P-256 signature"),
    ("sign-p384", "P-384 signature"),
    ("sign-ed25519", "Ed25519 signature"),
    ("derive-p256", "P-256 ECDH"),
    ("derive-x25519", "X25519"),
    ("generate-rsa2048", "RSA-2048 generation"),
    ("tls12-rsa2048", "TLS 1.2, RSA-2048"),
    ("tls13-rsa2048", "TLS 1.3, RSA-2048"),
    ("tls12-p256", "TLS 1.2, P-256"),
    ("tls13-p256", "TLS 1.3, P-256"),
];

fn key_table(results: &Results) -> Table {
    let header = "Operation | Native | Production, shared | Production, copy | Production, PKCS#11 | Stock, shared | Stock, copy | Stock, PKCS#11 | Stock, arithmetic in the TAs";
    let mut table = Table::new("keys", header);
    for (operation, title) in KEY_OPERATIONS {
        let cost = |setup: Setup, route| scaled(results.value(setup, operation, route, 0), 1e6);
        let in_tee = |setup| ["shared", "copy", "pkcs11"].map(|route| cost(setup, route));
        let native = [cost(Production, "native")];
        table.row(
            title,
            [
                &native[..],
                &in_tee(Production),
                &in_tee(Stock),
                &[cost(TaArithmetic, "shared")],
            ]
            .concat(),
        );
    }
    table
}

fn provider_table(results: &Results) -> Table {
    let mut table = Table::new(
        "provider",
        "Operation | Cost over the engine | Speed over native OpenSSL 3",
    );
    let mut row = |title: &str, operation, size| {
        let cost = |route| results.value(Production, operation, route, size);
        if let (Some(provider), Some(engine)) = (cost("provider"), cost("shared")) {
            let speed = results.speed(Production, operation, "provider", size);
            table.row(title, [Some(provider / engine), speed].map(ratio));
        }
    };
    for (operation, title) in [SWEPT[0], SWEPT[1], ("aes-256-gcm", "AES-256-GCM")] {
        for size in [16 * KIB, MIB] {
            row(&format!("{title}, {}", size_text(size)), operation, size);
        }
    }
    for (operation, title) in KEY_OPERATIONS {
        row(title, operation, 0);
    }
    table
}

fn lattice_table(results: &Results) -> Table {
    let header = "Operation | Native OpenSSL 3.5 | Teasel | Speed over native";
    let mut table = Table::new("lattice", header);
    for (operation, title) in [
        ("lattice-mldsa65", "ML-DSA-65 signature"),
        ("lattice-mlkem768", "ML-KEM-768 decapsulation"),
    ] {
        let cost = |route| scaled(results.value(Production, operation, route, 0), 1e6);
        let speed = ratio(results.speed(Production, operation, "provider", 0));
        table.row(title, [cost("native-3"), cost("provider"), speed]);
    }
    table
}

fn token_table(results: &Results) -> Table {
    let header = "Operation | Native | Teasel's engine | Teasel's module | OP-TEE's PKCS#11 TA";
    let mut table = Table::new("token", header);
    let mut row = |title: &str, operation, size| {
        let cost = |route| scaled(results.value(Production, operation, route, size), 1e3);
        table.row(title, ["native", "shared", "module", "pkcs11"].map(cost));
    };
    row("P-256 signature", "token-p256", 0);
    row("RSA-2048 signature", "token-rsa2048", 0);
    for keys in TOKEN_KEYS {
        row(&format!("Finding a key among {keys}"), "token-find", keys);
    }
    table
}

fn stall_table(results: &Results) -> Table {
    let mut table = Table::new("stalls", "Beside | Slowest signature or digest");
    for (operation, title) in BESIDE {
        let slowest = results.value(Production, operation, "shared", SIGNERS);
        table.row(title, [scaled(slowest, 1e6)]);
    }
    table
}

fn opening_table(results: &Results) -> Table {
    let mut table = Table::new("opening", "Keys | Opening one");
    for keys in [100, 1000] {
        let cost = results.value(Production, "open", "open", keys);
        table.row(&keys.to_string(), [scaled(cost, 1e3)]);
    }
    table
}

fn flash_table(results: &Results) -> Table {
    let header = "Keys | Creating a key | Deleting a key | Replacing a secret";
    let mut table = Table::new("flash", header);
    for keys in FLASH_KEYS {
        let kib = |route| scaled(results.value(Setup::Disk, "flash", route, keys), 1024.0);
        table.row(&keys.to_string(), ["create", "delete", "secret"].map(kib));
    }
    table
}

fn vault_table(results: &Results) -> Table {
    let mut table = Table::new("vault", "Entries | From the cache | From storage");
    for entries in [200, 2000] {
        let cost = |route| scaled(results.value(Production, "secret", route, entries), 1e3);
        table.row(&entries.to_string(), ["cached", "stored"].map(cost));
    }
    table
}

fn tuned_table(results: &Results) -> Table {
    let mut table = Table::new("tuned", "Operation | Production | Tuned | Ratio");
    for row in Tuned.rows(false) {
        for route in &row.routes {
            for &size in &row.sizes {
                let [ours, tuned] = [Production, Tuned]
                    .map(|setup| results.value(setup, row.operation, route, size));
                let title = match (row.operation, size) {
                    ("secret", _) => format!("`secret`, {route}"),
                    (operation, 0) => format!("`{operation}`"),
                    (operation, _) => format!("`{operation}`, {}", size_text(size)),
                };
                let quotient = ours
                    .zip(tuned)
                    .map(|(ours, tuned)| format!("{:.3}", ours / tuned));
                table.row(
                    &title,
                    [
                        scaled(ours, 1e3),
                        scaled(tuned, 1e3),
                        quotient.unwrap_or_default(),
                    ],
                );
            }
        }
    }
    table
}

pub fn size_text(size: u64) -> String {
    match size {
        MIB.. => format!("{} MiB", size / MIB),
        KIB.. => format!("{} KiB", size / KIB),
        _ => format!("{size} B"),
    }
}

pub fn ratio(value: Option<f64>) -> String {
    value.map_or(String::new(), |value| format!("{value:.2}"))
}

pub fn scaled(value: Option<f64>, unit: f64) -> String {
    figure(value.map(|value| value / unit))
}

/// At least three significant digits.
pub fn figure(value: Option<f64>) -> String {
    value.map_or(String::new(), |value| {
        let decimals = [100.0, 10.0, 1.0]
            .iter()
            .filter(|&&limit| value < limit)
            .count();
        format!("{value:.decimals$}")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splicing_replaces_only_the_marked_table() -> Result<()> {
        let table = Table::new("sizes", "A | B");
        let page = table.splice_into("Text.\n\n<!-- sizes -->\n| old |\n| 1 |\n\nMore.\n")?;
        assert_eq!(
            page,
            "Text.\n\n<!-- sizes -->\n| A | B |\n|---|---:|\n\nMore.\n"
        );
        let first = table.splice_into("Text.\n\n<!-- sizes -->\n\nMore.\n")?;
        assert_eq!(first, page);
        assert!(table.splice_into("Text.\n").is_err());
        Ok(())
    }
}
