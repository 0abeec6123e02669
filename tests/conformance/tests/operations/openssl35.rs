//! ML-DSA and ML-KEM beside the board's OpenSSL 3.5, which gives the same bytes for the same seeds.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use gp_transport::descriptor::command as c;
use gp_transport::{KeyType, MlDsa, MlKem, PublicKey, Scheme, Ta};
use teasel_conformance::raw::Raw;
use teasel_conformance::{Data, scratch, tee};
use teasel_requests::Call;

/// A key in OpenSSL, in a directory of its own.
struct Native(PathBuf);

impl Native {
    /// Also checks that the TA derives the same public key.
    fn new(raw: &mut Raw, key_type: KeyType, seed: &[u8]) -> (Native, PublicKey) {
        let native = Native(scratch().join(key_type.to_string()));
        fs::create_dir(&native.0).unwrap();
        let hex = hex(seed);
        native.run(&format!(
            "genpkey -algorithm {key_type} -pkeyopt hexseed:{hex} -outform der -out key -outpubkey public"
        ));
        let call = raw.ask(&c::ExpandSeed { key_type, seed }).unwrap();
        let public = PublicKey::from_bytes(key_type, call.reply::<c::ExpandSeed>()).unwrap();
        assert_eq!(public.to_der(), native.read("public"), "{key_type}");
        (native, public)
    }

    fn run(&self, arguments: &str) {
        let mut openssl = Command::new("openssl35");
        openssl.args(arguments.split(' ')).current_dir(&self.0);
        assert!(openssl.status().unwrap().success(), "{arguments}");
    }

    fn read(&self, file: &str) -> Vec<u8> {
        fs::read(self.0.join(file)).unwrap()
    }
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn signatures_are_the_same() {
    let (tee, mut data) = (tee(), Data::new(1));
    let mut raw = Raw::open(&tee, Ta::Lattice);
    for set in [MlDsa::MlDsa44, MlDsa::MlDsa65, MlDsa::MlDsa87] {
        let [seed, randomness, context, message] = &[32, 32, 9, 1000].map(|len| data.bytes(len));
        let (native, public) = Native::new(&mut raw, KeyType::MlDsa(set), seed);
        fs::write(native.0.join("message"), message).unwrap();
        native.run(&format!(
            "pkeyutl -sign -inkey key -in message -out signature -pkeyopt hexcontext-string:{} \
             -pkeyopt hextest-entropy:{}",
            hex(context),
            hex(randomness)
        ));
        let theirs = native.read("signature");
        let request = c::SignWithSeed {
            set,
            seed,
            scheme: Scheme::MlDsa,
            digest: context,
            randomness: randomness[..].try_into().unwrap(),
        };
        let call = raw.send(Call::new(&request).reading(message.clone()));
        assert_eq!(call.unwrap().reply::<c::SignWithSeed>(), theirs);
        let verdict = public.verify_with_context(&tee, context, message, &theirs);
        assert!(verdict.unwrap());
    }
}

#[test]
fn ciphertexts_and_secrets_are_the_same() {
    let (mut raw, mut data) = (Raw::open(&tee(), Ta::Lattice), Data::new(2));
    for set in [MlKem::MlKem768, MlKem::MlKem1024] {
        let [seed, randomness] = &[64, 32].map(|len| data.bytes(len));
        let (native, public) = Native::new(&mut raw, KeyType::MlKem(set), seed);
        native.run(&format!(
            "pkeyutl -encap -inkey key -out ciphertext -secret secret -pkeyopt hexikme:{}",
            hex(randomness)
        ));
        let (ciphertext, secret) = (&native.read("ciphertext"), native.read("secret"));
        let request = c::EncapsulateWith {
            request: c::Encapsulate(public.parts()),
            randomness: randomness[..].try_into().unwrap(),
        };
        let call = raw.ask(&request).unwrap();
        let made = call.reply::<c::EncapsulateWith>();
        assert_eq!([made.ciphertext, made.secret], [ciphertext, &secret]);
        let request = c::DecapsulateWithSeed {
            set,
            seed,
            ciphertext,
            combine_with: None,
        };
        let call = raw.ask(&request).unwrap();
        assert_eq!(call.reply::<c::DecapsulateWithSeed>(), secret);
    }
}
