//! A licence and a model key go from the factory to the example TA, as docs/own-ta.md has it.

mod example;

use std::fs;

use anyhow::{Result, ensure};
use memchr::memmem;
use openssl::hash::MessageDigest;
use openssl::pkey::PKey;
use openssl::sign::Signer;
use openssl::symm::{Cipher, encrypt_aead};
use store::Device;
use teasel_descriptor::Ta;
use xtask::{Board, Firmware, Options, Target, checkout, cross};

use self::example::{SINGLE_INSTANCE, UUID, variant, workstation};

const OTHER_UUID: &str = "5b1c0de5-73a4-4c8e-9f21-000000000002";
const ACCESS_DENIED: &str = "code 0xffff0001";
const SECURITY: &str = "code 0xffff000f";
const CHALLENGE: &str = "challenge";

/// What the factory knows.
struct Factory {
    licence: Vec<u8>,
    key: Vec<u8>,
    weights: [u8; 64],
}

#[test]
#[ignore = "soak"]
fn what_is_wrapped_for_a_ta_reaches_it_and_never_linux() -> Result<()> {
    let device = Device::new()?;
    let factory = Factory::prepare(&device)?;
    variant(&device.path("share"), OTHER_UUID, OTHER_UUID, 1 << 15, 0)?;
    let mut board = Board::boot(&device.options())?;
    follow(&mut board, "Deliver", 1)?;
    factory.check(&mut board)?;

    for command in [
        "teasel secret get licence",
        "tail -c +65 /share/high | teasel decrypt model",
    ] {
        let said = store::refusal(&mut board, command)?;
        assert!(said.contains("only that ta"), "{said}");
    }
    board.check(&format!("cp /share/{OTHER_UUID}.ta /lib/optee_armtz"))?;
    for command in [0, 1] {
        let said = store::refusal(&mut board, &call(OTHER_UUID, command, "high"))?;
        assert!(said.contains(ACCESS_DENIED), "{said}");
    }
    // The login of a TA is not Linux's to claim.
    let login = format!(
        "/share/call_ta {} 0xf0000000 0 </dev/null",
        Ta::Vault.uuid()
    );
    let said = store::refusal(&mut board, &login)?;
    assert!(said.contains("the driver refuses"), "{said}");

    // The control takes the same way as far as root, and is written to the disk.
    board.check(
        "teasel provision /share/control.wrapped; teasel secret get control >/data/control; sync",
    )?;
    board.dump_normal_memory(&device.path("memory"))?;

    let owner = format!("--owner-ta {UUID}");
    board.check(&format!(
        "teasel secret put licence {owner} </data/control
         teasel key delete model --yes; teasel key import model /data/control --type aes256 {owner}"
    ))?;
    for command in [0, 1] {
        let said = store::refusal(&mut board, &call(UUID, command, "high"))?;
        assert!(said.contains(SECURITY), "{said}");
    }
    follow(&mut board, "Keys and secrets that are made", 0)?;
    board.shut_down()?;

    let control = fs::read(device.path("control"))?;
    for place in ["memory", "disk"] {
        let content = fs::read(device.path(place))?;
        let holds = |value: &[u8]| {
            value
                .chunks(16)
                .any(|part| memmem::find(&content, part).is_some())
        };
        assert!(holds(&control), "the search is blind in {place}");
        assert!(!holds(&factory.licence), "the licence is in {place}");
        assert!(!holds(&factory.key), "the key is in {place}");
        assert!(!holds(&factory.weights), "the model is in {place}");
    }
    Ok(())
}

/// Stock firmware has eight page tables for all TAs, and a TA keeps its own while it waits for its
/// turn in another. One that is single-instance never waits so, and a small one leaves enough.
#[test]
#[ignore = "soak"]
fn on_vendor_firmware_a_ta_that_is_small_or_single_instance_is_served_under_load() -> Result<()> {
    let device = Device::new()?;
    let factory = Factory::prepare(&device)?;
    let share = device.path("share");
    variant(&share, "small", UUID, 2 << 20, 0)?;
    variant(&share, "large", UUID, 5 << 20, SINGLE_INSTANCE)?;
    let mut board = Board::boot(&Options {
        firmware: Firmware::Stock,
        cpus: Some(2),
        ..device.options()
    })?;
    follow(&mut board, "Deliver", 1)?;
    board.check("teasel key create load --type aes256; echo load | teasel secret put load")?;
    for name in ["small", "large"] {
        board.check(&format!("cp /share/{name}.ta /lib/optee_armtz/{UUID}.ta"))?;
        factory.check(&mut board)?;
        let (prove, classify) = (call(UUID, 0, CHALLENGE), call(UUID, 1, "high"));
        let sizes = board.check(&format!(
            "cd /tmp; rm -f done
             (until [ -e done ]; do teasel secret get load | teasel encrypt load >/dev/null; done) & linux=$!
             {prove} 100 >proofs & first=$!
             {classify} 100 >classes; wait $first; touch done; wait $linux
             stat -c %s proofs classes"
        ))?;
        assert_eq!(sizes, "3200\n100\n", "{name}");
    }
    Ok(())
}

impl Factory {
    /// Enrols a device, builds the TA and wraps for it. Only what may be public goes to `/share`.
    fn prepare(device: &Device) -> Result<Factory> {
        let mut board = device.boot()?;
        fs::write(device.path("device.csr"), board.check("teasel enrol")?)?;
        let statement = board.check("teasel attest --provisioning-key --nonce 0011223344556677")?;
        fs::write(device.path("provisioning.pem"), statement)?;
        board.shut_down()?;

        let guide =
            |heading| Ok::<_, anyhow::Error>(store::documented("own-ta.md", heading)?.remove(0));
        let (build, wrap) = (guide("Build")?, guide("Deliver")?);
        let script = format!(
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout root.key \
                 -subj /CN=root -out root.pem
             openssl x509 -req -in device.csr -copy_extensions copy -CA root.pem -CAkey root.key >device.pem
             openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out sender.key
             openssl pkey -in sender.key -pubout -out sender.pub
             nonce=0011223344556677
             {build}{wrap}
             openssl rand -out control 32
             teasel wrap --secret control=control --sender sender.key --out control.wrapped \
                 --statement provisioning.pem --root root.pem --device device.pem --nonce $nonce
             cp *.ta *.wrapped share"
        );
        workstation(&device.path(""), &script)?;
        let mut compiler = cross::cc(&Target::ARMHF, cross::OpenSsl::V3)?;
        compiler
            .args(["-O1", "-Wall", "-Wextra", "-Werror", "-o"])
            .arg(device.path("share/call_ta"));
        compiler.arg(checkout("tests/system/tests/system/own_ta/call_ta.c"));
        ensure!(compiler.status()?.success(), "cannot compile call_ta.c");

        let factory = Factory {
            licence: fs::read(device.path("licence"))?,
            key: fs::read(device.path("model.key"))?,
            weights: std::array::from_fn(|at| fastrand::u8(1..128) | (at as u8 % 2) << 7),
        };
        let (cipher, nonce, mut tag) = (Cipher::aes_256_gcm(), [7; 12], [0; 16]);
        let model = encrypt_aead(
            cipher,
            &factory.key,
            Some(&nonce),
            &[],
            &factory.weights,
            &mut tag,
        )?;
        // Weights at even places are positive, and the others negative.
        for (name, pair) in [("high", [1, 0]), ("low", [0, 1])] {
            let input = [&pair.repeat(32)[..], &nonce, &model, &tag].concat();
            fs::write(device.path("share").join(name), input)?;
        }
        fs::write(device.path("share").join(CHALLENGE), CHALLENGE)?;
        Ok(factory)
    }

    /// Checks that the TA has the licence and the key.
    fn check(&self, board: &mut Board) -> Result<()> {
        let key = PKey::hmac(&self.licence)?;
        let proof = Signer::new(MessageDigest::sha256(), &key)?
            .sign_oneshot_to_vec(CHALLENGE.as_bytes())?;
        for (command, input, expected) in [
            (0, CHALLENGE, &proof[..]),
            (1, "high", &[1]),
            (1, "low", &[0]),
        ] {
            let output = board.run(&call(UUID, command, input))?;
            let said = String::from_utf8_lossy(&output.stderr);
            ensure!(
                output.stdout == expected,
                "{input}: {said}\n{}",
                board.console()?
            );
        }
        Ok(())
    }
}

fn call(uuid: &str, command: u32, input: &str) -> String {
    format!("/share/call_ta </share/{input} {uuid} 0 {command}")
}

fn follow(board: &mut Board, heading: &str, block: usize) -> Result<String> {
    let commands = &store::documented("own-ta.md", heading)?[block];
    board.check(&format!("cd /share; uuid={UUID}\n{commands}"))
}
