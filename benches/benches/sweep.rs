//! SHA-256, AES-256-CBC and RSA against message size: in native OpenSSL, and in the TEE by each
//! transfer. `SWEEP=full` adds 128 MiB and RSA-2048. Without a TEE it runs on the emulated board.

use std::env;
use std::hint::black_box;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use gp_transport::{
    Cipher, Config, Direction, Hash, KeyParts, Mode, PrivateKey, RsaCrt, Scheme, Secret, Tee,
    TransferMode,
};
use openssl::cipher_ctx::CipherCtx;
use openssl::hash::{MessageDigest, hash};
use openssl::pkey::{PKey, Private};
use openssl::rsa::Rsa;
use openssl::sign::Signer;

/// The last six are the paper's, to the nearest AES block.
const SIZES: [usize; 8] = [
    16,
    1024,
    16_384,
    82_896,
    417_792,
    913_408,
    2_970_000,
    128 << 20,
];
const KEY: [u8; 32] = [1; 32];

/// Processes a message, with room for output of the same length and a block more.
type Work<'a> = Box<dyn FnMut(&[u8], &mut [u8]) + 'a>;

struct Sweep {
    criterion: Criterion,
    sizes: &'static [usize],
}

fn main() -> ExitCode {
    let config = Config::from_env().expect("the TEASEL_ variables are valid");
    if config.library.is_none() && !Path::new("/dev/tee0").exists() {
        return on_the_emulated_board();
    }
    let full = env::var("SWEEP").is_ok_and(|sweep| sweep == "full");
    let criterion = Criterion::default()
        .sample_size(10)
        .nresamples(1001)
        .warm_up_time(Duration::from_millis(if full { 500 } else { 1 }))
        .measurement_time(Duration::from_millis(if full { 2000 } else { 50 }));
    let mut sweep = Sweep {
        criterion: criterion.configure_from_args(),
        sizes: &SIZES[..SIZES.len() - usize::from(!full)],
    };

    sweep.compare(&config, "sha256", native_digest(), tee_digest);
    sweep.compare(&config, "aes-256-cbc", native_cipher(), tee_cipher);
    for bits in [1024, 2048].into_iter().take(if full { 2 } else { 1 }) {
        let key = Rsa::generate(bits).unwrap();
        let name = format!("sign-rsa{bits}");
        sweep.compare(&config, &name, native_signer(&key), |tee| {
            tee_signer(tee, &key)
        });
    }
    sweep.criterion.final_summary();
    ExitCode::SUCCESS
}

impl Sweep {
    fn compare(
        &mut self,
        config: &Config,
        name: &str,
        native: Work,
        in_tee: impl Fn(Tee) -> Work<'static>,
    ) {
        let by = |transfer| {
            let mut config = config.clone();
            config.transfer = transfer;
            let tee = Tee::new(config);
            tee.connect().expect("the TEE can be reached");
            in_tee(tee)
        };
        let mut routes = [
            ("native", native),
            ("copy", by(TransferMode::Copy)),
            ("shared", by(TransferMode::Shared)),
        ];
        // Loads the TAs, and shows that all routes do the same work.
        let results = routes.each_mut().map(|(_, work)| {
            let mut output = [0; 512];
            work(&[7; 64], &mut output);
            output
        });
        assert!(results.iter().all(|result| *result == results[0]));

        let mut group = self.criterion.benchmark_group(name);
        group.sampling_mode(SamplingMode::Flat);
        for &size in self.sizes {
            let (input, mut output) = (vec![7; size], vec![1; size + 512]);
            group.throughput(Throughput::BytesDecimal(size as u64));
            for (route, work) in &mut routes {
                group.bench_function(BenchmarkId::new(*route, size), |bencher| {
                    bencher.iter(|| work(black_box(&input), &mut output));
                });
            }
        }
        group.finish();
    }
}

fn native_digest() -> Work<'static> {
    Box::new(|input, output| put(output, &hash(MessageDigest::sha256(), input).unwrap()))
}

fn tee_digest(tee: Tee) -> Work<'static> {
    Box::new(move |input, output| put(output, &tee.digest(Hash::Sha256, input).unwrap()))
}

fn native_cipher() -> Work<'static> {
    let (mut context, aes) = (
        CipherCtx::new().unwrap(),
        openssl::cipher::Cipher::aes_256_cbc(),
    );
    context
        .encrypt_init(Some(aes), Some(&KEY), Some(&[0; 16]))
        .unwrap();
    Box::new(move |input, output| {
        context.cipher_update(input, Some(output)).unwrap();
    })
}

fn tee_cipher(tee: Tee) -> Work<'static> {
    let mut cipher = Cipher::new(&tee, Secret::raw(&KEY), Mode::Cbc, Direction::Encrypt).unwrap();
    cipher.set_iv(&[0; 16]);
    Box::new(move |input, output| cipher.update(input, &mut output[..input.len()]).unwrap())
}

fn native_signer(key: &Rsa<Private>) -> Work<'static> {
    let key = PKey::from_rsa(key.clone()).unwrap();
    Box::new(move |input, output| {
        let mut signer = Signer::new(MessageDigest::sha256(), &key).unwrap();
        signer.sign_oneshot(output, input).unwrap();
    })
}

fn tee_signer(tee: Tee, key: &Rsa<Private>) -> Work<'static> {
    let [n, e, d] = [key.n(), key.e(), key.d()].map(|number| number.to_vec());
    let crt = [key.p(), key.q(), key.dmp1(), key.dmq1(), key.iqmp()];
    let [p, q, dp, dq, qinv] = &crt.map(|number| number.unwrap().to_vec());
    let parts = KeyParts::Rsa {
        n: &n,
        e: &e,
        d: &d,
        crt: Some(RsaCrt { p, q, dp, dq, qinv }),
    };
    let key = PrivateKey::raw(&tee, parts).unwrap();
    Box::new(move |input, output| {
        let digest = tee.digest(Hash::Sha256, input).unwrap();
        put(
            output,
            &key.sign(Scheme::RsaPkcs1(Hash::Sha256), &digest).unwrap(),
        );
    })
}

fn put(output: &mut [u8], result: &[u8]) {
    output[..result.len()].copy_from_slice(result);
}

fn on_the_emulated_board() -> ExitCode {
    let status = Command::new("cargo")
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
        .args(["xtask", "sweep", "--"])
        .args(env::args_os().skip(1))
        .status()
        .expect("there is no TEE here, and Cargo is needed to emulate one");
    ExitCode::from(u8::from(!status.success()))
}
