//! ML-DSA and ML-KEM. `openssl35` and the OpenSSL suite compare them with OpenSSL 3.5.

use gp_transport::descriptor::command as c;
use gp_transport::{
    Fault, KeyParts, KeyType, MlDsa, MlDsaHasher, MlKem, PublicParts, Rules, Scheme, Ta, limits,
};
use shake::{ExtendableOutput, Shake128, Update, XofReader};
use teasel_conformance::raw::Raw;
use teasel_conformance::{Names, calls, refusal, tee};
use teasel_requests::Call;

const DSA: [MlDsa; 3] = [MlDsa::MlDsa44, MlDsa::MlDsa65, MlDsa::MlDsa87];
const KEM: [MlKem; 2] = [MlKem::MlKem768, MlKem::MlKem1024];

fn public_key(raw: &mut Raw, key_type: KeyType, seed: &[u8]) -> Vec<u8> {
    let call = raw.ask(&c::ExpandSeed { key_type, seed }).unwrap();
    call.reply::<c::ExpandSeed>().to_vec()
}

/// The accumulated vectors of C2SP's CCTV: inputs are drawn from SHAKE-128 of nothing, and the
/// outputs of 100 rounds go into another.
fn accumulate(mut round: impl FnMut(&mut dyn FnMut(usize) -> Vec<u8>, &mut Shake128)) -> String {
    let (mut inputs, mut outputs) = (Shake128::default().finalize_xof(), Shake128::default());
    let mut draw = |len| {
        let mut bytes = vec![0; len];
        inputs.read(&mut bytes);
        bytes
    };
    (0..100).for_each(|_| round(&mut draw, &mut outputs));
    let mut sum = [0; 32];
    outputs.finalize_xof_into(&mut sum);
    sum.map(|byte| format!("{byte:02x}")).concat()
}

#[test]
fn ml_dsa_gives_the_published_answers() {
    let expected = [
        "d51148e1f9f4fa1a723a6cf42e25f2a99eb5c1b378b3d2dbbd561b1203beeae4",
        "8358a1843220194417cadbc2651295cd8fc65125b5a5c1a239a16dc8b57ca199",
        "8c3ad714777622b8f21ce31bb35f71394f23bc0fcf3c78ace5d608990f3b061b",
    ];
    let mut raw = Raw::open(&tee(), Ta::Lattice);
    let sums = DSA.map(|set| {
        accumulate(|draw, outputs| {
            let seed = &draw(32);
            outputs.update(&public_key(&mut raw, KeyType::MlDsa(set), seed));
            let request = c::SignWithSeed {
                set,
                seed,
                scheme: Scheme::MlDsa,
                digest: &[],
                randomness: [0; 32],
            };
            outputs.update(raw.ask(&request).unwrap().reply::<c::SignWithSeed>());
        })
    });
    assert_eq!(sums, expected);
}

#[test]
fn ml_kem_gives_the_published_answers() {
    let (mut raw, set) = (Raw::open(&tee(), Ta::Lattice), MlKem::MlKem768);
    let sum = accumulate(|draw, outputs| {
        let seed = &draw(64);
        let bytes = &public_key(&mut raw, KeyType::MlKem(set), seed);
        let request = c::Encapsulate(PublicParts::MlKem { set, bytes });
        let randomness = draw(32).try_into().unwrap();
        let call = raw
            .ask(&c::EncapsulateWith {
                request,
                randomness,
            })
            .unwrap();
        let made = call.reply::<c::EncapsulateWith>();
        let mut open = |ciphertext: &[u8]| {
            let call = raw.ask(&c::DecapsulateWithSeed {
                set,
                seed,
                ciphertext,
                combine_with: None,
            });
            call.unwrap().reply::<c::DecapsulateWithSeed>().to_vec()
        };
        assert_eq!(open(made.ciphertext), made.secret);
        for part in [bytes, made.ciphertext, made.secret, &open(&draw(1088))] {
            outputs.update(part);
        }
    });
    assert_eq!(
        sum,
        "1114b1b6699ed191734fa339376afa7e285c9e6acf6ff0177d346696ce564415"
    );
}

/// The two are computed by different libraries.
#[test]
fn a_message_and_its_representative_have_the_same_signature() {
    let (tee, seed, message) = (tee(), &[7; 32], b"a message");
    let mut raw = Raw::open(&tee, Ta::Lattice);
    for set in DSA {
        let bytes = public_key(&mut raw, KeyType::MlDsa(set), seed);
        let key = gp_transport::PublicKey::from_bytes(KeyType::MlDsa(set), &bytes).unwrap();
        let mut hasher = MlDsaHasher::new(&key, b"context").unwrap();
        hasher.update(message);
        let mu = hasher.finish();
        let [whole, of_mu] = [
            (Scheme::MlDsa, &b"context"[..], &message[..]),
            (Scheme::MlDsaMu, &mu, &[]),
        ]
        .map(|(scheme, digest, input)| {
            let request = c::SignWithSeed {
                set,
                seed,
                scheme,
                digest,
                randomness: [9; 32],
            };
            let call = raw.send(Call::new(&request).reading(input.into())).unwrap();
            call.reply::<c::SignWithSeed>().to_vec()
        });
        assert_eq!(whole, of_mu);
        assert!(key.verify(&tee, Scheme::MlDsaMu, &mu, &whole).unwrap());
    }
}

#[test]
fn a_stored_key_signs_any_length_hedged_and_under_its_context() {
    let (tee, other) = (tee(), tee());
    let names = Names::new(&tee);
    for set in DSA {
        let made = names.create(KeyType::MlDsa(set), &Rules::default());
        let (key, public) = (
            other.open_key(&made.info().name).unwrap(),
            made.public_key().unwrap(),
        );
        let longest = limits::ML_DSA_WHOLE_LEN;
        for (context, len) in [(&[][..], 0), (&[1; 255], longest), (b"c", longest + 1)] {
            let message = vec![5; len];
            let sign = || key.sign_with_context(context, &message).unwrap();
            let mut signature = sign();
            assert_eq!(calls(&other, || assert_ne!(sign(), signature)), 1);
            let verify = |context, it: &[u8]| {
                public
                    .verify_with_context(&tee, context, &message, it)
                    .unwrap()
            };
            assert!(verify(context, &signature) && !verify(b"other", &signature));
            signature[99] ^= 1;
            assert!(!verify(context, &signature) && !verify(context, &signature[1..]));
        }
        assert!(key.sign_with_context(&[0; 256], b"").is_err());
        assert_eq!(
            refusal(key.sign(Scheme::MlDsaMu, &[0; 63])),
            Fault::BadLength
        );
        assert_eq!(
            refusal(key.sign(Scheme::Ecdsa, &[0; 32])),
            Fault::WrongKeyType
        );
        assert_eq!(refusal(key.decapsulate(&[0; 1088])), Fault::WrongKeyType);
        made.delete().unwrap();
        assert_eq!(refusal(key.sign(Scheme::MlDsa, b"")), Fault::KeyGone);
    }
}

#[test]
fn a_stored_key_decapsulates_and_rejects_implicitly() {
    let tee = tee();
    let names = Names::new(&tee);
    for key_type in KEM.map(KeyType::MlKem) {
        let key = names.create(key_type, &Rules::default());
        let encapsulate = || key.public_key().unwrap().encapsulate(&tee).unwrap();
        let (mut ciphertext, secret) = encapsulate();
        assert_ne!(encapsulate().1, secret);
        assert_eq!(key.decapsulate(&ciphertext).unwrap(), secret);
        ciphertext[0] ^= 1;
        assert_ne!(key.decapsulate(&ciphertext).unwrap(), secret);
        assert_eq!(refusal(key.decapsulate(&ciphertext[1..])), Fault::BadLength);

        let unreduced = vec![0xff; key_type.spec().public.unwrap().len];
        let unreduced = gp_transport::PublicKey::from_bytes(key_type, &unreduced).unwrap();
        assert_eq!(refusal(unreduced.encapsulate(&tee)), Fault::BadKey);
    }
}

#[test]
fn an_imported_seed_must_come_with_its_own_public_key() {
    let tee = tee();
    let (names, mut raw) = (Names::new(&tee), Raw::open(&tee, Ta::Lattice));
    for key_type in [KeyType::MlDsa(DSA[1]), KeyType::MlKem(KEM[1])] {
        let seed = vec![3; key_type.spec().secret_len];
        let mut public = public_key(&mut raw, key_type, &seed);
        let import = |public: &[u8]| {
            let parts = KeyParts::from_seed(key_type, &seed, public).unwrap();
            tee.import_key(&names.key(), parts, &Rules::default())
        };
        import(&public).unwrap();
        public[40] ^= 1;
        assert_eq!(refusal(import(&public)), Fault::BadKey);
    }
}

#[test]
fn more_keys_than_stay_expanded_are_not_confused() {
    let tee = tee();
    let names = Names::new(&tee);
    let keys = [(); 10].map(|()| names.create(KeyType::MlKem(KEM[0]), &Rules::default()));
    for key in keys.iter().chain(&keys) {
        let (ciphertext, secret) = key.public_key().unwrap().encapsulate(&tee).unwrap();
        assert_eq!(key.decapsulate(&ciphertext).unwrap(), secret);
    }
}
