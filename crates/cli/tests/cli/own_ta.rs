//! Keys and secrets of another TA. The test plays that TA, with the real client crate, on the store
//! that the command uses. tests/system has a real TA on OP-TEE.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use gp_transport::descriptor::command::{self, OpenKey, OpenedKey};
use gp_transport::descriptor::{Name, Ta, limits, wire};
use sha2::{Digest, Sha256};
use teasel_soft_tee::{Login, SoftTee};
use teasel_ta_client::{Bulk, Client, Error, Fault, Hash, MessageSeal, Padding, PublicKey, Scheme};
use teasel_ta_client::{Transport, Trust};
use teasel_ta_logic::{Flow, Param};

use crate::attestation::{TRUST, enrolled};
use crate::power_cuts::at_each_write;
use crate::provisioning::wrap;
use crate::reset::AS_USER;
use crate::rig::{NEW_EC_KEY, Rig, checkout};

const UUID: u128 = 0x5b1c0de5_73a4_4c8e_9f21_d06e8a47b3c9;
const OWNER: &str = "--owner-ta 5b1c0de5-73a4-4c8e-9f21-d06e8a47b3c9";
const OTHER_OWNER: &str = "--owner-ta 00000000-0000-0000-0000-000000000001";
const ONLY_THE_TA: &str = "only that TA";

struct Soft(SoftTee, Login);

impl Transport for Soft {
    fn invoke(
        &mut self,
        ta: Ta,
        command: u32,
        header: &mut [u32; 2],
        message: &mut [u8],
        bulk: Bulk,
    ) -> Result<bool, Error> {
        let share = |bytes: &[u8]| Vec::from_iter(bytes.iter().copied().map(AtomicU8::new));
        let (at, flow, data, back): (_, _, _, &mut [u8]) = match bulk {
            Bulk::None => (2, Flow::In, Vec::new(), &mut []),
            Bulk::In(data) => (2, Flow::In, share(data), &mut []),
            Bulk::InPlace(data) => (2, Flow::InOut, share(data), data),
            Bulk::Out(data) => (3, Flow::Out, share(data), data),
        };
        let (entropy, shared) = (share(&[0; wire::ENTROPY_LEN]), share(message));
        let mut params = [Param::None; 4];
        params[0] = Param::Value(Flow::In, [0, 0]);
        params[1] = Param::Memref(Flow::In, &entropy);
        let session = self.0.open_session(ta, self.1, &params).unwrap();

        params[0] = Param::Value(Flow::InOut, *header);
        params[1] = Param::Memref(Flow::InOut, &shared);
        if !data.is_empty() {
            params[at] = Param::Memref(flow, &data);
        }
        let is_done = session.invoke(command, &mut params).is_ok();
        if let Param::Value(_, values) = params[0] {
            *header = values;
        }
        for (byte, copy) in (message.iter_mut().zip(&shared)).chain(back.iter_mut().zip(&data)) {
            *byte = copy.load(Relaxed);
        }
        Ok(is_done)
    }
}

fn client(rig: &Rig, login: Login) -> Client<Soft> {
    Client::new(Soft(SoftTee::in_directory(rig.path("store")), login))
}

fn secret(rig: &Rig, name: &str, trust: Trust) -> Result<Vec<u8>, Error> {
    Ok(client(rig, Login::Ta(UUID)).secret(name, trust)?.to_vec())
}

/// The point of the public key in `NAME.pub`.
fn point(rig: &Rig, name: &str) -> [u8; 65] {
    rig.run(&format!(
        "openssl pkey -pubin -in {name}.pub -outform der -out {name}.der"
    ));
    *rig.read(&format!("{name}.der")).last_chunk().unwrap()
}

fn deliver(arguments: &str) -> String {
    format!("{} | teasel provision -", wrap(arguments))
}

#[test]
fn a_wrapped_secret_and_key_reach_their_ta_and_nobody_else() {
    let rig = enrolled();
    let factory = Trust::Senders(&[point(&rig, "spare"), point(&rig, "sender")]);
    rig.run(&format!(
        "head -c {} /dev/urandom >licence; openssl rand 32 >model
         teasel key import copy model --type aes256; printf weights | teasel encrypt copy >message",
        limits::SECRET_LEN
    ));
    let contents = "--secret licence=licence --key model=model --type aes256 --sender sender.key";
    let delivery = rig.json(&format!(
        "{} --json",
        deliver(&format!("{contents} {OWNER}"))
    ));
    for kind in ["keys", "secrets"] {
        assert!(OWNER.ends_with(delivery[kind][0]["owner_ta"].as_str().unwrap()));
    }
    assert!(secret(&rig, "licence", factory) == Ok(rig.read("licence")));
    let (mut ta, message) = (client(&rig, Login::Ta(UUID)), rig.read("message"));
    let key = ta.key("model", factory).unwrap();
    let seal = MessageSeal {
        nonce: *message.first_chunk().unwrap(),
        tag: *message.last_chunk().unwrap(),
    };
    let mut text = message[12..message.len() - 16].to_vec();
    let forged = ta.decrypt_message(&key, b"other", seal, &mut text);
    assert_eq!(forged, Err(Fault::NotAuthentic.into()));
    ta.decrypt_message(&key, b"", seal, &mut text).unwrap();
    assert_eq!(text, b"weights");
    let seal = ta.encrypt_message(&key, b"", &mut text).unwrap();
    rig.write("answer", [&seal.nonce[..], &text, &seal.tag].concat());
    assert_eq!(rig.run("teasel decrypt copy <answer"), "weights");

    for command in [
        "teasel secret get licence",
        "teasel secret put licence <model",
        "teasel decrypt model <message",
        "teasel encrypt model <message",
        "teasel key import relay model --type aes256 --destination model
         teasel reencrypt relay model <message",
        // A right guess must not be told from a wrong one.
        &deliver("--secret licence=licence --sender sender.key"),
        &deliver("--secret licence=model --replace --sender sender.key"),
    ] {
        rig.fails(command, 5, ONLY_THE_TA);
    }
    for login in [Login::Ta(UUID + 1), Login::User(0), Login::Public] {
        let mut other = client(&rig, login);
        assert_eq!(
            other.secret("licence", Trust::Anyone).err(),
            Some(Fault::Denied.into())
        );
        assert_eq!(
            other.key("model", Trust::Anyone).err(),
            Some(Fault::Denied.into())
        );
    }
    for listing in ["teasel secret list", "teasel key list"] {
        assert!(rig.run(listing).contains("ta:5b1c0de5-73a4-"));
    }
}

#[test]
fn a_ta_has_no_way_to_what_belongs_to_linux() {
    let rig = Rig::as_root();
    rig.run("teasel key create k --type p256; echo value | teasel secret put s");
    let (mut ta, denied) = (client(&rig, Login::Ta(UUID)), Some(Fault::Denied.into()));
    let [k, s] = ["k", "s"].map(|name| Name::new(name).unwrap());
    assert_eq!(ta.secret("s", Trust::Anyone).err(), denied);
    assert_eq!(ta.key("k", Trust::Anyone).err(), denied);
    assert_eq!(
        ta.call(Ta::Keys, &OpenKey::ByName(k), Bulk::None).err(),
        denied
    );
    assert_eq!(
        ta.call(Ta::Vault, &command::GetSecret(s), Bulk::None).err(),
        denied
    );
    assert_eq!(
        ta.call(Ta::Vault, &command::DeleteSecret(s), Bulk::None)
            .err(),
        denied
    );
    assert_eq!(
        ta.secret("absent", Trust::Anyone).err(),
        Some(Fault::NotFound.into())
    );
    assert_eq!(
        ta.secret("a/b", Trust::Anyone).err(),
        Some(Fault::BadName.into())
    );
}

#[test]
fn the_ta_notices_whatever_root_puts_in_place_of_the_factory_s() {
    let rig = Rig::as_root();
    let factory = Trust::Senders(&[*include_bytes!("../fixtures/own-ta/sender.der")
        .last_chunk()
        .unwrap()]);
    // Root may have wiped the store, so no pin stands in its way.
    rig.run(&format!(
        "openssl rand 32 >value; {NEW_EC_KEY} -out mine.key
         openssl req -new -x509 -key mine.key -subj /CN=root -out root.pem
         teasel enrol | openssl x509 -req -copy_extensions copy -CA root.pem -CAkey mine.key >device.pem
         teasel attest --provisioning-key --nonce 0011223344556677 >provisioning.pem"
    ));
    let both = format!("--secret it=value --key it=value --type aes256 {OWNER}");
    let made = format!(
        "teasel secret generate it --bytes 32 {OWNER}; teasel key create it --type aes256 {OWNER}"
    );
    for swap in [
        &format!(
            "teasel secret put it {OWNER} <value; teasel key import it value --type aes256 {OWNER}"
        ),
        &deliver(&both),
        &deliver(&format!("{both} --sender mine.key")),
        &made,
    ] {
        rig.run(swap);
        let mut ta = client(&rig, Login::Ta(UUID));
        let is_made = (swap != &made).then_some(Error::Untrusted);
        for (trust, verdict) in [
            (factory, Some(Error::Untrusted)),
            (Trust::Generated, is_made),
            (Trust::Anyone, None),
        ] {
            assert_eq!(ta.secret("it", trust).err(), verdict, "{swap}");
            assert_eq!(ta.key("it", trust).err(), verdict, "{swap}");
        }
        let value = ta.secret("it", Trust::Anyone).unwrap();
        assert_eq!(*value == rig.read("value"), swap != &made);
        assert!(value.len() == 32 && *value != [0; 32]);
        rig.run("teasel secret delete it; teasel key delete it --yes");
    }
    // Nor can it claim a sender to the vault itself.
    let request = command::DeliverSecret {
        name: Name::new("it").unwrap(),
        ta: UUID.to_be_bytes(),
        sender: Some(&[4; 65]),
        file: [0; 16],
        replace: true,
        check_only: false,
    };
    for login in [Login::User(0), Login::Ta(UUID)] {
        let outcome = client(&rig, login).call(Ta::Vault, &request, Bulk::In(b"x"));
        assert_eq!(outcome.err(), Some(Fault::Denied.into()));
    }
}

#[test]
fn root_sees_and_attests_a_ta_s_key_pair_and_only_the_ta_uses_it() {
    let rig = enrolled();
    let mut ta = client(&rig, Login::Ta(UUID));
    rig.run("printf text >text");
    let [p256, ed25519, rsa, hmac] = ["p256", "ed25519", "rsa2048", "hmac"].map(|name| {
        rig.run(&format!("teasel key create {name} --type {name} {OWNER}"));
        rig.fails(&format!("teasel sign {name} <text"), 5, ONLY_THE_TA);
        ta.key(name, Trust::Generated).unwrap()
    });
    rig.fails("teasel key csr p256", 5, ONLY_THE_TA);
    rig.run(&format!(
        "for name in p256 ed25519 rsa2048; do teasel key public $name >$name.pub; done
         teasel attest p256 --nonce 0011223344556677 | teasel verify - {TRUST} --origin generated
         openssl x509 -new -force_pubkey p256.pub -key root.key -subj /CN=ta -out p256.crt
         teasel cert put p256 p256.crt; teasel cert get p256 | cmp - p256.crt
         openssl pkeyutl -encrypt -pubin -inkey rsa2048.pub -pkeyopt rsa_padding_mode:oaep -in text -out sent
         openssl pkeyutl -derive -inkey sender.key -peerkey p256.pub -out agreed"
    ));
    // Storing a certificate rewrites the record, and must leave its owner.
    rig.fails("teasel sign p256 <text", 5, ONLY_THE_TA);

    rig.write(
        "whole",
        ta.sign(&ed25519, Scheme::Ed25519, b"text").unwrap(),
    );
    let scheme = Scheme::RsaPkcs1(Hash::Sha256);
    rig.write(
        "hashed",
        ta.sign(&rsa, scheme, &Sha256::digest("text")).unwrap(),
    );
    rig.run(
        "openssl pkeyutl -verify -pubin -inkey ed25519.pub -rawin -in text -sigfile whole
         openssl dgst -sha256 -verify rsa2048.pub -signature hashed text",
    );
    let (hash, mgf, label) = (Hash::Sha1, Hash::Sha1, &[]);
    let plain = ta.decrypt(&rsa, Padding::Oaep { hash, mgf, label }, &rig.read("sent"));
    assert_eq!(*plain.unwrap(), b"text");
    let Some(PublicKey::Ec { curve, point: own }) = p256.public() else {
        panic!("the key has no public half");
    };
    assert_eq!(own, point(&rig, "p256"));
    let point = &point(&rig, "sender");
    assert_eq!(
        *ta.derive(&p256, PublicKey::Ec { curve, point }).unwrap(),
        rig.read("agreed")
    );

    // The token that root gets can do nothing, here with a key that has no public half.
    let mut root = client(&rig, Login::User(0));
    let reply = root
        .call(
            Ta::Keys,
            &OpenKey::ByName(Name::new("hmac").unwrap()),
            Bulk::None,
        )
        .unwrap();
    let token = wire::decode::<OpenedKey>(&reply).unwrap().token;
    assert!(token.id == hmac.id() && token.proof[..16] == [0; 16]);

    rig.run(&format!(
        "printf Jefe | teasel key import jefe - --type hmac --encoding raw {OWNER}"
    ));
    let jefe = ta.key("jefe", Trust::Anyone).unwrap();
    let mac = ta
        .hmac(&jefe, Hash::Sha256, b"what do ya want for nothing?")
        .unwrap();
    assert_eq!(
        mac[..8],
        *b"\x5b\xdc\xc1\x46\xbf\x60\x75\x4e",
        "RFC 4231, case 2"
    );
    rig.run("teasel key delete jefe --yes");
    assert_eq!(
        ta.hmac(&jefe, Hash::Sha256, b"").err(),
        Some(Fault::KeyGone.into())
    );
}

#[test]
fn nothing_is_generated_for_a_ta_that_root_could_guess() {
    let rig = Rig::as_root();
    rig.fails(
        &format!("teasel secret generate it --bytes 15 {OWNER}"),
        6,
        "could guess",
    );
    rig.run(&format!("teasel secret generate it --bytes 16 {OWNER}"));
}

#[test]
fn a_ta_settles_a_reset_that_was_cut_short() {
    let rig = Rig::as_root();
    rig.run(&format!(
        "teasel key create it --type aes256 --permanent {OWNER}"
    ));
    let cuts = at_each_write(&rig, "teasel reset --yes", || {
        let key = client(&rig, Login::Ta(UUID)).key("it", Trust::Generated);
        assert_eq!(key.err(), None);
    });
    assert!(cuts > 3, "{cuts}");
}

#[test]
fn only_root_gives_things_to_a_ta_and_no_name_changes_hands() {
    let rig = enrolled();
    rig.run(&format!(
        "echo 1 >one; echo 2 >two; teasel secret put linux <one; teasel secret put ta {OWNER} <one"
    ));
    for command in [
        "secret put new",
        "secret generate new --bytes 16",
        "key create new --type aes128",
    ] {
        rig.fails(&format!("{AS_USER} teasel {command} {OWNER} <one"), 5, "");
        rig.fails(
            &format!("teasel {command} {OWNER} --group 0"),
            2,
            "cannot be used with",
        );
        rig.fails(
            &format!("teasel {command} --owner-ta 5b1c0de5"),
            2,
            "expected a UUID",
        );
    }
    let signed = |arguments: &str| wrap(&format!("{arguments} --sender sender.key"));
    let wrapped = signed(&format!("--secret new=one {OWNER}"));
    rig.fails(&format!("{wrapped} | {AS_USER} teasel provision -"), 5, "");
    for command in [
        format!("teasel secret put linux {OWNER} <two"),
        format!("teasel secret put ta {OTHER_OWNER} <two"),
        format!("teasel secret put ta {OWNER} --new <two"),
        format!(
            "{} | teasel provision -",
            signed(&format!("--secret new=one --secret ta=one {OWNER}"))
        ),
        format!(
            "{} | teasel provision -",
            signed(&format!("--secret ta=two --replace {OTHER_OWNER}"))
        ),
    ] {
        rig.fails(&command, 4, "in use");
    }
    assert_eq!(
        secret(&rig, "new", Trust::Anyone),
        Err(Fault::NotFound.into())
    );
    rig.run(&format!(
        "{} | teasel provision -",
        signed(&format!("--secret ta=two --replace {OWNER}"))
    ));
    assert_eq!(secret(&rig, "ta", Trust::Anyone).unwrap(), b"2\n");

    rig.run(&format!(
        "teasel key create kept --type aes128 --permanent {OWNER}; teasel reset --yes"
    ));
    assert_eq!(
        secret(&rig, "ta", Trust::Anyone),
        Err(Fault::NotFound.into())
    );
    assert!(
        client(&rig, Login::Ta(UUID))
            .key("kept", Trust::Generated)
            .is_ok()
    );
}

#[test]
fn tas_have_a_limited_number_of_secrets() {
    let rig = Rig::as_root();
    let mut root = Client::new(Soft(SoftTee::in_memory(), Login::User(0)));
    let mut put = |number: usize, generate| {
        let name = number.to_string();
        let request = command::PutOwnedSecret {
            name: Name::new(&name).unwrap(),
            ta: UUID.to_be_bytes(),
            generate: Some(generate),
            only_new: false,
        };
        root.call(Ta::Vault, &request, Bulk::None).err()
    };
    assert_eq!(put(0, 0), Some(Fault::Guessable.into()));
    for len in [limits::SECRET_LEN as u32 + 1, u32::MAX] {
        assert_eq!(put(0, len), Some(Fault::BadLength.into()));
    }
    assert_eq!(
        (0..limits::TA_SECRETS).find_map(|number| put(number, 16)),
        None
    );
    assert_eq!(put(limits::TA_SECRETS, 16), Some(Fault::Quota.into()));
    assert_eq!(put(0, 32), None);
    let large = format!("head -c {} /dev/zero", limits::SECRET_LEN + 1);
    rig.fails(
        &format!("{large} | teasel secret put s {OWNER}"),
        6,
        "too large",
    );
}

#[test]
fn a_delivery_to_a_ta_goes_on_where_it_stopped() {
    let rig = enrolled();
    let factory = Trust::Senders(&[point(&rig, "sender")]);
    let contents = "--secret a=value --secret b=value --key k=value --type aes256";
    rig.run("openssl rand 32 >value");
    rig.run(&wrap(&format!(
        "{contents} {OWNER} --sender sender.key --out wrapped"
    )));
    let cuts = at_each_write(&rig, "teasel provision wrapped", || {
        let (status, _, errors) = rig.attempt("teasel provision wrapped");
        assert!(
            status == 0 || errors.contains("imported before"),
            "{errors}"
        );
        for name in ["a", "b"] {
            assert_eq!(secret(&rig, name, factory), Ok(rig.read("value")));
        }
        assert!(client(&rig, Login::Ta(UUID)).key("k", factory).is_ok());
    });
    assert!(cuts >= 4, "{cuts}");
}

/// The backup has a TA's secret and key in its store, and the identity that the file is wrapped for.
#[test]
fn the_first_backup_and_what_it_holds_for_a_ta_still_open() {
    let rig = Rig::as_root();
    rig.run(
        r#"teasel restore "$FIXTURES/own-ta/backup-v1" --yes
           teasel provision "$FIXTURES/own-ta/later.wrapped""#,
    );
    let sender = std::fs::read(checkout("crates/cli/tests/fixtures/own-ta/sender.der")).unwrap();
    let factory = Trust::Senders(&[*sender.last_chunk().unwrap()]);
    for name in ["stored", "later"] {
        assert_eq!(secret(&rig, name, factory).unwrap(), b"sixteen bytes ok");
        assert!(client(&rig, Login::Ta(UUID)).key(name, factory).is_ok());
        rig.fails(&format!("teasel secret get {name}"), 5, ONLY_THE_TA);
        rig.fails(
            &format!("echo text | teasel encrypt {name}"),
            5,
            ONLY_THE_TA,
        );
    }
}
