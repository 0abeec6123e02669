//! What is measured, by which routes, and on which firmware.

use serde::{Deserialize, Serialize};

use self::Setup::{Disk, NoDynamicShm, Production, Stock, TaArithmetic, Tuned, TwoCores};
use crate::{Firmware, Options};

pub const KIB: u64 = 1024;
pub const MIB: u64 = 1024 * KIB;
pub const LARGEST: u64 = 128 * MIB;
/// The paper's payloads, to the nearest AES block.
pub const PAPER_SIZES: [u64; 6] = [16_384, 82_896, 417_792, 913_408, 2_970_000, LARGEST];
/// The processes that sign beside a slow operation.
pub const SIGNERS: u64 = 8;
/// The keys in a store whose changes are measured.
pub const FLASH_KEYS: [u64; 2] = [2, 40];
/// The keys in a token that is searched.
pub const TOKEN_KEYS: [u64; 2] = [10, 100];
/// Each slow operation, with its title.
pub const BESIDE: [(&str, &str); 6] = [
    ("beside-nothing", "Nothing"),
    ("beside-generate", "Generating an RSA-4096 key"),
    ("beside-attest", "The first `attest`"),
    ("beside-import", "Importing and using an RSA-4096 key"),
    ("beside-secret", "Storing a secret of 64 KiB"),
    ("beside-doctor", "`teasel doctor`"),
];
const OTHER_SIZES: [u64; 6] = [16, 64, 256, KIB, 4 * KIB, MIB];

/// A way to boot the board.
#[derive(
    Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize, clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum Setup {
    Production,
    /// A sample of production's rows, to compare them with.
    Tuned,
    Stock,
    /// Stock firmware, under TAs that do public-key arithmetic themselves.
    TaArithmetic,
    /// Production firmware without dynamic shared memory.
    NoDynamicShm,
    /// Tuned firmware on both cores, by wall clock.
    TwoCores,
    /// Tuned firmware with its store on an ext4 disk.
    Disk,
}

/// One run of a program in benches/ for each route.
pub struct Row {
    /// As benches/evp/main.c reads it, or `secret`, `open`, `flash` or `token-find`.
    pub operation: &'static str,
    pub routes: Vec<&'static str>,
    /// Bytes; entries of a store; signers; zero where there is no size.
    pub sizes: Vec<u64>,
}

impl Setup {
    pub const ALL: [Self; 7] = [
        Production,
        Tuned,
        Stock,
        TaArithmetic,
        NoDynamicShm,
        TwoCores,
        Disk,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Production => "production",
            Tuned => "tuned",
            Stock => "stock",
            TaArithmetic => "stock, arithmetic in the TAs",
            NoDynamicShm => "production, no dynamic shared memory",
            TwoCores => "tuned, two cores",
            Disk => "tuned, on a disk",
        }
    }

    pub fn options(self) -> Options {
        Options {
            firmware: match self {
                Production | NoDynamicShm => Firmware::Production,
                Stock | TaArithmetic => Firmware::Stock,
                Tuned | TwoCores | Disk => Firmware::Tuned,
            },
            no_dynamic_shm: self == NoDynamicShm,
            ta_arithmetic: self == TaArithmetic,
            icount: self != TwoCores,
            ..Options::default()
        }
    }

    /// Stock firmware takes seconds for each signature, so it has fewer routes.
    pub fn rows(self, full: bool) -> Vec<Row> {
        let mut rows = Vec::new();
        let mut add = |operations: &'static str, routes: &'static str, sizes: &[u64]| {
            for operation in operations.split(' ') {
                let mut routes: Vec<_> = routes.split(' ').collect();
                routes.retain(|route| self == Production || !on_openssl_3(route));
                routes.retain(|route| self != NoDynamicShm || *route != "zero-copy");
                rows.push(Row {
                    operation,
                    routes,
                    sizes: sizes.to_vec(),
                });
            }
        };
        if self == TwoCores {
            add(
                "threads-sha256 threads-aes-256-cbc",
                "native shared",
                &[MIB],
            );
            add("signers-p256 signers-rsa2048", "native shared", &[0]);
            return rows;
        }
        if self == Disk {
            for keys in FLASH_KEYS {
                add("flash", "create delete secret", &[keys]);
            }
            return rows;
        }
        if self == TaArithmetic {
            for operations in [
                "sign-rsa1024 sign-rsa2048 sign-rsa4096 sign-p256 sign-p384 sign-ed25519",
                "derive-p256 derive-x25519 tls12-rsa2048 tls13-rsa2048 tls12-p256 tls13-p256",
            ] {
                add(operations, "native shared", &[0]);
            }
            return rows;
        }
        if self == Tuned {
            add("sha256 aes-256-cbc", "shared", &[16, 16 * KIB, MIB]);
            add("aes-256-gcm", "shared", &[16 * KIB, MIB]);
            add(
                "sign-rsa2048 sign-p256 derive-p256 tls13-p256",
                "shared",
                &[0],
            );
            add("process-sha256", "shared", &[16 * KIB]);
            add("secret", "stored cached", &[200]);
            return rows;
        }

        let mut sweep = [OTHER_SIZES, PAPER_SIZES].concat();
        sweep.retain(|&size| size != LARGEST);
        sweep.sort_unstable();
        let every_transfer = "native copy shared zero-copy native-3 provider";
        add("sha256 aes-256-cbc", every_transfer, &sweep);
        if self == NoDynamicShm {
            return rows;
        }
        if full {
            add("sha256 aes-256-cbc", "native copy shared", &[LARGEST]);
        }
        add(
            "decrypt-aes-256-cbc aes-256-ctr aes-256-gcm",
            every_transfer,
            &[16 * KIB, MIB],
        );
        add("process-sha256", "native copy shared", &[16 * KIB]);
        add("memory-sha256", "shared", &[LARGEST]);
        add("sign-rsa1024 sign-rsa4096 sign-p384", "native shared", &[0]);
        add(
            "sign-ed25519 derive-x25519",
            "native shared native-3 provider",
            &[0],
        );
        add(
            "sign-rsa2048 sign-p256 derive-p256 tls12-rsa2048 tls13-rsa2048 tls12-p256 tls13-p256",
            "native copy shared pkcs11 native-3 provider",
            &[0],
        );
        if self == Production {
            for (operation, _) in BESIDE {
                add(operation, "shared", &[SIGNERS]);
            }
            add(
                "token-p256 token-rsa2048",
                "native shared module pkcs11",
                &[0],
            );
            add(
                "lattice-mldsa65 lattice-mlkem768",
                "native-3 provider",
                &[0],
            );
            add("token-find", "module", &TOKEN_KEYS);
            // OP-TEE's TA, as it is built by default, fails before it has 100 pairs.
            add("token-find", "pkcs11", &TOKEN_KEYS[..1]);
            add("secret", "stored cached", &[200]);
        }
        if full {
            add("generate-rsa2048", "native shared", &[0]);
        }
        if full && self == Production {
            add("secret", "stored cached", &[2000]);
            add("open", "open", &[100, 1000]);
        }
        rows
    }
}

impl Row {
    /// The shell command, for a board whose working directory holds the programs.
    pub fn command(&self, route: &str) -> String {
        let operation = self.operation;
        let sizes: Vec<_> = self.sizes.iter().map(u64::to_string).collect();
        let sizes = sizes.join(" ");
        if operation == "secret" {
            return format!("./measure-vault {route} {sizes}");
        }
        if ["open", "flash"].contains(&operation) {
            return format!("./measure-store {route} {sizes}");
        }
        if operation == "token-find" {
            return format!("./install-key.sh pkcs11 p256 >&2 && ./measure-pkcs11 {route} {sizes}");
        }
        if operation.starts_with("lattice") {
            return format!("./measure-3.5.sh {route} {operation} {sizes}");
        }
        let measure = format!("{} {sizes}", self.program(route));
        match (operation.split_once('-'), route) {
            (_, "native" | "native-3") => measure,
            (Some(("beside", _)), _) => format!("./install-key.sh teasel p256 >&2 && {measure}"),
            (Some(("sign" | "signers" | "derive" | "tls12" | "tls13" | "token", key)), _) => {
                let holder = if route == "pkcs11" { route } else { "teasel" };
                format!("./install-key.sh {holder} {key} >&2 && {measure}")
            }
            _ => measure,
        }
    }

    /// The command of benches/evp, without its sizes.
    pub fn program(&self, route: &str) -> String {
        let release = if on_openssl_3(route) { "3" } else { "1.1" };
        format!("./measure-{release} {route} {}", self.operation)
    }

    /// Whether the row repeats one piece of work, which can therefore be traced.
    pub fn is_repeated(&self) -> bool {
        let others = [
            "beside", "flash", "open", "signers", "generate", "memory", "process", "secret",
            "threads", "token", "lattice",
        ];
        !others.iter().any(|other| self.operation.starts_with(other))
    }
}

pub fn on_openssl_3(route: &str) -> bool {
    matches!(route, "native-3" | "provider")
}
