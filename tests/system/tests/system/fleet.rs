//! Attestation and provisioning between a board and an operator on the host, whose HPKE is the
//! `hpke` crate's and so independent of the TA's.

use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use memchr::memmem;
use openssl::bn::BigNumContext;
use openssl::ec::{EcGroup, EcKey, PointConversionForm};
use openssl::nid::Nid;
use openssl::pkey::{PKey, Public};
use openssl::rsa::Rsa;
use openssl::x509::X509;
use teasel_descriptor::{Curve, Origin, PrivateKey, RsaCrt, limits};
use teasel_fleet::{Contents, Parcel, Secret, Sender, Statement, Verifier};
use xtask::{Board, Firmware, Options};

use crate::power_cuts;
use store::Device;

/// The maker and operator of one device.
struct Operator<'a> {
    device: &'a Device,
    verifier: Verifier,
    provisioning: Statement,
}

/// A key that the operator has wrapped into `/share/NAME.wrapped`.
struct Sent {
    public: PKey<Public>,
    secret: Vec<u8>,
}

#[test]
fn a_provisioned_key_or_secret_never_appears_in_the_normal_world() -> Result<()> {
    let device = Device::new()?;
    let (operator, board) = Operator::enrol(&device)?;
    let sent = [
        ("ec", operator.send_ec("ec")?),
        ("rsa", operator.send_rsa("rsa")?),
    ];
    let secret = operator.send_secret("secret", 32, None)?;
    // The control is an ordinary key file, which the same search must find.
    let control = EcKey::generate(&*p256()?)?;
    fs::write(
        device.path("share/control.der"),
        control.private_key_to_der()?,
    )?;

    let mut board = board.reboot()?;
    board.check("cp /share/control.der /data; sync")?;
    for (name, key) in &sent {
        board.check(&format!("teasel provision /share/{name}.wrapped"))?;
        store::check_signs(&mut board, name, &key.public)?;
        let statement = attest(&mut board, &operator.verifier, name)?;
        assert_eq!(statement.origin(), Origin::Provisioned);
        assert_eq!(statement.public_key(), key.public.public_key_to_der()?);
    }
    board.check("teasel provision /share/secret.wrapped")?;
    board.dump_normal_memory(&device.path("memory"))?;
    assert_eq!(board.run("teasel secret get secret")?.stdout, secret);
    board.shut_down()?;

    for place in ["memory", "disk"] {
        let content = fs::read(device.path(place))?;
        assert!(
            holds(&content, &control.private_key().to_vec()),
            "the search is blind in {place}"
        );
        assert!(!holds(&content, &secret), "the secret is in {place}");
        for (name, key) in &sent {
            assert!(!holds(&content, &key.secret), "{name} is in {place}");
        }
    }
    Ok(())
}

#[test]
#[ignore = "soak"]
fn nothing_made_for_one_device_passes_on_another() -> Result<()> {
    let device = Device::new()?;
    let (operator, mut board) = Operator::enrol(&device)?;
    operator.send_ec("key")?;
    assert_eq!(
        operator.provisioning.measurement().map(<[u8]>::len),
        Some(32)
    );
    board.check("echo password | teasel seal >/share/sealed")?;
    board.shut_down()?;

    fs::remove_file(device.path("disk"))?;
    let mut other = device.boot()?;
    other.check("teasel enrol; echo other | teasel seal >/dev/null")?;
    let refusal = attest(&mut other, &operator.verifier, "--provisioning-key").err();
    let refusal = refusal.context("another device's statement was accepted")?;
    assert!(refusal.is::<teasel_fleet::Error>(), "{refusal}");
    for command in ["provision /share/key.wrapped", "unseal </share/sealed"] {
        let said = store::refusal(&mut other, &format!("teasel {command}"))?;
        assert!(
            said.contains("authentication failed") && !said.contains("password"),
            "{said}"
        );
    }
    Ok(())
}

/// There no TA may call another. With `--ta-arithmetic`, the vault needs the most stack.
#[test]
#[ignore = "soak"]
fn deliveries_handovers_and_resets_work_on_vendor_firmware() -> Result<()> {
    let device = Device::new()?;
    let (operator, mut board) = Operator::enrol(&device)?;
    let keys = [EcKey::generate(&*p256()?)?, EcKey::generate(&*p256()?)?];
    let first = String::from_utf8(keys[0].public_key_to_pem()?)?;
    board.check(&format!("echo '{first}' | teasel pin - --yes"))?;
    board.shut_down()?;
    let sender = |key: &EcKey<_>| -> Result<_> {
        let (curve, scalar) = (Curve::P256, &key.private_key().to_vec_padded(32)?);
        let point = &[];
        Ok(Sender::new(PrivateKey::Ec {
            curve,
            scalar,
            point,
        })?)
    };
    let senders = [sender(&keys[0])?, sender(&keys[1])?];

    for (round, ta_arithmetic) in [false, true].into_iter().enumerate() {
        let (old, new) = (&senders[round], &senders[1 - round]);
        let handover = old.hand_over(&new.point(), None, 1 + round as u64)?;
        fs::write(device.path("share/handover"), handover)?;
        let secret = operator.send_secret("secret", limits::SECRET_LEN, Some(new))?;
        let mut board = Board::boot(&Options {
            firmware: Firmware::Stock,
            ta_arithmetic,
            ..device.options()
        })?;
        let said = store::refusal(&mut board, "teasel provision /share/secret.wrapped")?;
        assert!(said.contains("pinned to another"), "{said}");
        board.check("teasel provision /share/handover; teasel provision /share/secret.wrapped")?;
        assert!(board.run("teasel secret get secret")?.stdout == secret);
        board.check("teasel key create customer --type aes256; teasel reset --yes")?;
        assert_eq!(board.check("teasel secret list; teasel key list")?, "");
        board.shut_down()?;
    }
    Ok(())
}

#[test]
#[ignore = "soak"]
fn power_cuts_neither_spoil_a_wrapped_key_nor_let_it_be_replayed() -> Result<()> {
    let (cuts, seed) = power_cuts::settings()?;
    let mut random = fastrand::Rng::with_seed(seed);
    let device = Device::new()?;
    let (operator, board) = Operator::enrol(&device)?;
    // A delivery is one change among the five kinds that the cuts are shared between.
    let cuts = cuts.div_ceil(5);
    let keys = (0..2 * cuts).map(|index| operator.send_ec(&format!("k{index}")));
    let keys = keys.collect::<Result<Vec<_>>>()?;

    let mut board = board.reboot()?;
    for (timed, cut) in (0..cuts as usize).map(|round| (2 * round, 2 * round + 1)) {
        let provision = |index| format!("teasel provision /share/k{index}.wrapped >&2");
        let start = Instant::now();
        board.check(&provision(timed))?;
        let delay = start.elapsed().mul_f64(1.1 * random.f64());
        board.start(
            &format!("echo ready; {} && echo done", provision(cut)),
            "ready",
        )?;
        thread::sleep(delay);
        let acknowledged = board.cut_power()?.stdout.ends_with(b"done\n");

        board = device.boot()?;
        let name = format!("k{cut}");
        if !store::names(&mut board)?.contains(&name) {
            ensure!(
                !acknowledged,
                "{name} was acknowledged and lost, with seed {seed}"
            );
            board.check(&provision(cut))?;
        }
        store::check_signs(&mut board, &name, &keys[cut].public)?;
        for index in [timed, cut] {
            board.check(&format!("teasel key delete k{index} --yes"))?;
            let said = store::refusal(&mut board, &provision(index))?;
            assert!(said.contains("imported before"), "{said}");
        }
    }
    Ok(())
}

impl<'a> Operator<'a> {
    /// Boots a new device, and certifies its attestation key under a new root.
    fn enrol(device: &'a Device) -> Result<(Self, Board)> {
        let mut board = device.boot()?;
        fs::write(device.path("device.csr"), board.check("teasel enrol")?)?;
        let directory = device.path("");
        openssl(
            &directory,
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout root.key \
             -subj /CN=root -outform der -out root.der",
        )?;
        openssl(
            &directory,
            "x509 -req -in device.csr -copy_extensions copy -CA root.der -CAform der \
             -CAkey root.key -outform der -out device.der",
        )?;
        let read = |name| fs::read(device.path(name));
        let verifier =
            Verifier::new(&read("root.der")?, &[], &read("device.der")?)?.allow_development(true);
        let provisioning = attest(&mut board, &verifier, "--provisioning-key")?;
        let strict = verifier.clone().allow_development(false);
        assert!(attest(&mut board, &strict, "--provisioning-key").is_err());
        assert_eq!(provisioning.protection().closed, Some(false));
        let operator = Self {
            device,
            verifier,
            provisioning,
        };
        Ok((operator, board))
    }

    fn send_ec(&self, name: &str) -> Result<Sent> {
        let key = EcKey::generate(&*p256()?)?;
        let scalar = key.private_key().to_vec_padded(32)?;
        let (form, mut context) = (PointConversionForm::UNCOMPRESSED, BigNumContext::new()?);
        let point = key.public_key().to_bytes(key.group(), form, &mut context)?;
        let parts = PrivateKey::Ec {
            curve: Curve::P256,
            scalar: &scalar,
            point: &point,
        };
        self.send(name, parts, &key.public_key_to_der()?, &scalar)
    }

    fn send_rsa(&self, name: &str) -> Result<Sent> {
        let key = Rsa::generate(2048)?;
        let [n, e, d] = &[key.n(), key.e(), key.d()].map(|number| number.to_vec());
        let [p, q, dp, dq, qinv] = &[key.p(), key.q(), key.dmp1(), key.dmq1(), key.iqmp()]
            .map(|number| number.expect("OpenSSL makes all the CRT values").to_vec());
        let crt = Some(RsaCrt { p, q, dp, dq, qinv });
        self.send(
            name,
            PrivateKey::Rsa { n, e, d, crt },
            &key.public_key_to_der()?,
            p,
        )
    }

    /// Wraps `len` random bytes as a secret, and returns them.
    fn send_secret(&self, name: &str, len: usize, sender: Option<&Sender>) -> Result<Vec<u8>> {
        let mut value = vec![0; len];
        openssl::rand::rand_bytes(&mut value)?;
        let mut contents = Contents::default();
        contents.secrets.push(Secret::new(name, &value));
        let wrapped = self.provisioning.wrap_all(&contents, sender)?;
        fs::write(self.device.path(&format!("share/{name}.wrapped")), wrapped)?;
        Ok(value)
    }

    fn send(&self, name: &str, key: PrivateKey, public: &[u8], secret: &[u8]) -> Result<Sent> {
        let wrapped = self.provisioning.wrap(&Parcel::new(name, key), None)?;
        fs::write(self.device.path(&format!("share/{name}.wrapped")), wrapped)?;
        Ok(Sent {
            public: PKey::public_key_from_der(public)?,
            secret: secret.to_vec(),
        })
    }
}

fn attest(board: &mut Board, verifier: &Verifier, subject: &str) -> Result<Statement> {
    let nonce = fastrand::u64(..);
    let pem = board.check(&format!("teasel attest {subject} --nonce {nonce:016x}"))?;
    let der = X509::from_pem(pem.as_bytes())?.to_der()?;
    Ok(verifier.verify(&der, &nonce.to_be_bytes())?)
}

/// Whether `content` has a 16-byte part of `secret`, in either byte order.
fn holds(content: &[u8], secret: &[u8]) -> bool {
    let part = &secret[secret.len() - 16..];
    let reversed: Vec<_> = part.iter().rev().copied().collect();
    [part, &reversed]
        .iter()
        .any(|needle| memmem::find(content, needle).is_some())
}

fn p256() -> Result<EcGroup> {
    Ok(EcGroup::from_curve_name(Nid::X9_62_PRIME256V1)?)
}

fn openssl(directory: &Path, arguments: &str) -> Result<()> {
    let mut command = Command::new("openssl");
    let output = command
        .current_dir(directory)
        .args(arguments.split_whitespace())
        .output();
    let output = output.context("cannot run openssl")?;
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(())
}
