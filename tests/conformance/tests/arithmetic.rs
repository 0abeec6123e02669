//! Inputs that strain the tuned firmware's arithmetic: carries, the ends of ranges, and lengths
//! either side of its blocks and batches. Every backend must give OpenSSL's results for them.

use gp_transport::Direction::{Decrypt, Encrypt};
use gp_transport::{Cipher, Curve, Fault, Gcm, Hash, Mode, Padding, PublicKey, Scheme, Secret};
use openssl::bn::{BigNum, BigNumContext};
use teasel_conformance::{Data, Pair, affordable, is_old, is_stock, reference, refusal, tee};

/// The firmware lets interrupts in after this many bytes.
const STRETCH: usize = 4096;

fn small(value: u32) -> BigNum {
    BigNum::from_u32(value).unwrap()
}

/// Random bytes, or else words that set carries going.
fn strained(data: &mut Data, len: usize) -> Vec<u8> {
    let mut bytes = data.bytes(len);
    if data.coin() {
        for word in bytes.rchunks_mut(4) {
            let value: u32 = data.pick(&[0, 1, 1 << 31, u32::MAX - 1, u32::MAX, u32::MAX]);
            word.copy_from_slice(&value.to_be_bytes()[4 - word.len()..]);
        }
    }
    bytes
}

fn below(data: &mut Data, bound: &BigNum) -> BigNum {
    &BigNum::from_slice(&strained(data, bound.num_bytes() as usize)).unwrap() % bound
}

/// Every count of blocks up to two batches of eight and a few, and those around a stretch.
fn block_counts() -> impl Iterator<Item = usize> {
    let stretch = STRETCH / 16;
    (1..20).chain([stretch - 1, stretch, stretch + 1, 2 * stretch + 7])
}

#[test]
fn digests_of_every_length_around_a_block_or_a_stretch() {
    let (tee, mut data) = (tee(), Data::new(900));
    for hash in [
        Hash::Sha1,
        Hash::Sha224,
        Hash::Sha256,
        Hash::Sha384,
        Hash::Sha512,
    ] {
        for len in (0..260).chain([STRETCH - 1, STRETCH, STRETCH + 64, 3 * STRETCH + 129]) {
            let message = strained(&mut data, len);
            let digest = tee.digest(hash, &message).unwrap();
            assert_eq!(
                *digest,
                reference::digest(hash, &message),
                "{hash:?}, {len} bytes"
            );
        }
    }
}

#[test]
fn shared_buffers_work_at_every_alignment() {
    let (tee, mut data) = (tee(), Data::new(901));
    let mut buffer = tee.allocate(2 * STRETCH).unwrap();
    for offset in 0..16 {
        let (key, iv, input) = (data.bytes(32), data.array(), data.bytes(STRETCH + 48));
        let window = &mut buffer[offset..][..input.len()];
        for hash in [Hash::Sha1, Hash::Sha256, Hash::Sha512] {
            window.copy_from_slice(&input);
            assert_eq!(
                *tee.digest(hash, window).unwrap(),
                reference::digest(hash, &input)
            );
        }
        for (mode, direction) in [
            (Mode::Cbc, Encrypt),
            (Mode::Cbc, Decrypt),
            (Mode::Ctr, Encrypt),
        ] {
            window.copy_from_slice(&input);
            let mut cipher = Cipher::new(&tee, Secret::raw(&key), mode, direction).unwrap();
            cipher.set_iv(&iv);
            cipher.update_in_place(window).unwrap();
            assert_eq!(window, reference::aes(&key, mode, direction, &iv, &input));
        }
    }
}

#[test]
fn aes_on_every_count_of_blocks_around_a_batch() {
    let (tee, mut data) = (tee(), Data::new(902));
    for (blocks, key_len) in block_counts().flat_map(|count| [16, 24, 32].map(|len| (count, len))) {
        let (key, input) = (
            strained(&mut data, key_len),
            strained(&mut data, 16 * blocks),
        );
        // The counter overflows inside the message, and carries through one to four words.
        let mut iv: [u8; 16] = data.array();
        iv[4 * data.number(..4)..].fill(0xff);
        iv[15] -= data.number(..blocks) as u8;
        for mode in [Mode::Ecb, Mode::Cbc, Mode::Ctr] {
            for direction in [Encrypt, Decrypt] {
                let mut cipher = Cipher::new(&tee, Secret::raw(&key), mode, direction).unwrap();
                let mut output = vec![0; input.len()];
                cipher.set_iv(&iv);
                cipher.update(&input, &mut output).unwrap();
                let right = reference::aes(&key, mode, direction, &iv, &input);
                assert_eq!(output, right, "{mode:?} {direction:?}, {blocks} blocks");
            }
        }
    }
}

fn check_gcm(key: &[u8], nonce: &[u8], aad: &[u8], plaintext: &[u8]) {
    let (ciphertext, tag) = reference::gcm(key, nonce, aad, plaintext);
    let mut buffer = plaintext.to_vec();
    let [mut sealer, mut opener] =
        [Encrypt, Decrypt].map(|way| Gcm::new(&tee(), Secret::raw(key), way, nonce).unwrap());
    sealer.aad(aad).unwrap();
    sealer.update_in_place(&mut buffer).unwrap();
    assert_eq!((&buffer, sealer.tag().unwrap()), (&ciphertext, tag));

    opener.aad(aad).unwrap();
    opener.expect_tag(&tag).unwrap();
    opener.update_in_place(&mut buffer).unwrap();
    opener.verify().unwrap();
    assert_eq!(buffer, plaintext);
}

#[test]
fn gcm_on_every_count_of_blocks_around_a_batch() {
    let mut data = Data::new(903);
    for (blocks, key_len) in block_counts().flat_map(|count| [16, 24, 32].map(|len| (count, len))) {
        let nonce_len = data.pick(&[12, 12, 1, 16, 33]);
        let aad_len = data.pick(&[0, 13, 16, 128, STRETCH + 17]);
        let len = 16 * blocks + data.pick(&[0, 0, 1, 15]);
        let [key, nonce, aad, text] =
            [key_len, nonce_len, aad_len, len].map(|len| strained(&mut data, len));
        check_gcm(&key, &nonce, &aad, &text);
    }
}

/// The product in GCM's field, of blocks read as big-endian numbers.
fn gcm_product(a: u128, mut b: u128) -> u128 {
    (0..128).rev().fold(0, |product, bit| {
        let term = b * (a >> bit & 1);
        b = (b >> 1) ^ ((b & 1) * (0xe1 << 120));
        product ^ term
    })
}

#[test]
fn gcms_counter_wraps_at_32_bits() {
    let mut data = Data::new(904);
    for blocks_left in 0..12 {
        let key = data.bytes(32);
        let block = |input: u128, direction| {
            let output = reference::aes(&key, Mode::Ecb, direction, &[0; 16], &input.to_be_bytes());
            u128::from_be_bytes(output.try_into().unwrap())
        };
        let h = block(0, Encrypt);
        let (inverse, _) = (1..128).fold((1 << 127, h), |(inverse, power), _| {
            let square = gcm_product(power, power);
            (gcm_product(inverse, square), square)
        });
        // A nonce of one block gives the first counter (nonce * H + its length) * H.
        let counter = (u128::from_be_bytes(data.array()) | 0xffff_ffff) - blocks_left;
        let nonce = gcm_product(gcm_product(counter, inverse) ^ 128, inverse).to_be_bytes();
        let (_, mask) = reference::gcm(&key, &nonce, &[], &[]);
        assert_eq!(block(u128::from_be_bytes(mask), Decrypt), counter);
        check_gcm(&key, &nonce, &[], &data.bytes(16 * blocks_left as usize));

        let plaintext = data.bytes(300);
        let (ciphertext, _) = reference::gcm(&key, &nonce, &[], &plaintext);
        let attempts = [(Encrypt, &plaintext), (Decrypt, &ciphertext)].map(|(way, input)| {
            let mut gcm = Gcm::new(&tee(), Secret::raw(&key), way, &nonce).unwrap();
            gcm.update_in_place(&mut input.clone())
        });
        match attempts.into_iter().find(Result::is_err) {
            // Other firmware may be unable to wrap, and must then say so.
            Some(refused) if is_stock() || is_old() => {
                assert_eq!(refusal(refused), Fault::GcmCounter);
            }
            _ => check_gcm(&key, &nonce, &[], &plaintext),
        }
    }
}

#[cfg(not(feature = "board"))]
#[test]
fn gcm_is_never_wrong_on_an_imitation_of_old_firmware() {
    teasel_conformance::repeat_imitating("old", "gcm");
}

#[test]
fn rsa_public_powers_modulo_numbers_of_every_shape() {
    let (tee, mut data) = (tee(), Data::new(905));
    let sizes = (1024..4096)
        .step_by(97)
        .chain([1025, 1151, 1152, 2047, 2048, 2049, 4095, 4096]);
    for bits in affordable(sizes) {
        let top = &small(1) << (bits - 1);
        let mut random = &top + &below(&mut data, &top);
        random.set_bit(0).unwrap();
        for n in [random, &top + &small(1), &(&top + &top) - &small(1)] {
            let e = data.pick(&[3u32, 65537, u32::MAX]).to_be_bytes();
            let key = PublicKey::rsa(&n.to_vec(), &e).unwrap();
            for input in affordable([below(&mut data, &n), below(&mut data, &n), &n - &small(1)]) {
                let (mut right, context) = (small(0), &mut BigNumContext::new().unwrap());
                right
                    .mod_exp(&input, &BigNum::from_slice(&e).unwrap(), &n, context)
                    .unwrap();
                let [input, right] =
                    [input, right].map(|x| x.to_vec_padded(n.num_bytes()).unwrap());
                assert_eq!(
                    key.encrypt(&tee, Padding::Raw, &input).unwrap(),
                    right,
                    "modulo {n}"
                );
            }
        }
    }
}

#[test]
fn rsa_private_powers_with_strained_primes_and_inputs() {
    let (tee, mut data) = (tee(), Data::new(906));
    // Powers of two plus or minus these are prime: their limbs are all zeroes or all ones.
    let above = |bits: i32, offset| &(&small(1) << bits) + &small(offset);
    let beneath = |bits: i32, offset| &(&small(1) << bits) - &small(offset);
    let primes = [
        (beneath(512, 569), above(512, 75)),
        (above(512, 75), beneath(512, 569)),
        (beneath(521, 1), beneath(607, 1)),
        (beneath(1279, 1), beneath(127, 1)),
        (beneath(127, 1), beneath(1279, 1)),
        (beneath(1024, 105), above(1024, 643)),
    ];
    let strained = primes.iter().map(|(p, q)| Pair::rsa_from_primes(p, q));
    for pair in affordable(strained.chain(Pair::rsa_names().map(Pair::rsa))) {
        let (key, rsa) = (pair.raw(&tee), pair.openssl.rsa().unwrap());
        let [n, p, q] =
            [rsa.n(), rsa.p().unwrap(), rsa.q().unwrap()].map(|x| x.to_owned().unwrap());
        let count = if n.num_bits() < 2048 { 16 } else { 2 };
        let random: Vec<_> = (0..count).map(|_| below(&mut data, &n)).collect();
        for input in
            affordable(
                random
                    .into_iter()
                    .chain([small(0), small(1), &n - &small(1), p, q]),
            )
        {
            let input = input.to_vec_padded(n.num_bytes()).unwrap();
            let right = reference::decrypt(&pair, Padding::Raw, &input);
            assert_eq!(
                *key.decrypt(Padding::Raw, &input).unwrap(),
                right,
                "modulo {n}"
            );
        }
    }
}

#[cfg(not(feature = "board"))]
#[test]
fn all_of_this_passes_on_an_imitation_of_the_caam() {
    teasel_conformance::repeat_imitating("caam", "");
}

#[test]
fn curves_with_strained_scalars_and_digests() {
    let (tee, mut data) = (tee(), Data::new(907));
    for curve in affordable([Curve::P256, Curve::P384, Curve::P521]) {
        let (_, order) = reference::prime_and_order(curve);
        let repeated = |byte| &BigNum::from_slice(&vec![byte; curve.field_len()]).unwrap() % &order;
        // Signed digits carry from 8 up; the ends of the range meet the identity on the way.
        let mut scalars = Vec::from([0x78, 0x77, 0x88, 0xff].map(repeated));
        scalars.extend(
            [1, 2, 8]
                .into_iter()
                .flat_map(|k| [small(k), &order - &small(k)]),
        );
        let count = if curve == Curve::P256 { 40 } else { 6 };
        scalars.extend((0..count).map(|_| &below(&mut data, &(&order - &small(1))) + &small(1)));

        let mut peer = Pair::ec_from_scalar(curve, &small(1)).public();
        for scalar in affordable(scalars) {
            let pair = Pair::ec_from_scalar(curve, &scalar);
            let (key, public) = (pair.raw(&tee), pair.public());
            assert_eq!(
                *key.derive(&peer).unwrap(),
                reference::derive(&pair, &peer),
                "{scalar}"
            );

            let len = data.pick(&[20, 32, 48, 64]);
            let digest = strained(&mut data, len);
            let ours = key.sign(Scheme::Ecdsa, &digest).unwrap();
            assert!(
                reference::verify(&public, Scheme::Ecdsa, &digest, &ours),
                "{scalar}"
            );
            let theirs = reference::sign(&pair, Scheme::Ecdsa, &digest);
            let verdicts = [&theirs, &data.flipped(&theirs)].map(|signature| {
                public
                    .verify(&tee, Scheme::Ecdsa, &digest, signature)
                    .unwrap()
            });
            assert_eq!(verdicts, [true, false], "{scalar}");
            peer = public;
        }
    }
}

#[test]
fn curve25519_with_many_keys() {
    let (tee, mut data) = (tee(), Data::new(908));
    for _ in affordable(0..40) {
        let pair = Pair::x25519_from(&strained(&mut data, 32));
        let peer = Pair::x25519_from(&strained(&mut data, 32)).public();
        assert_eq!(
            *pair.raw(&tee).derive(&peer).unwrap(),
            reference::derive(&pair, &peer)
        );

        let (pair, message) = (
            Pair::ed25519_from(&strained(&mut data, 32)),
            data.message(9),
        );
        let signature = pair.raw(&tee).sign(Scheme::Ed25519, &message).unwrap();
        assert_eq!(signature, reference::sign(&pair, Scheme::Ed25519, &message));
        assert!(
            pair.public()
                .verify(&tee, Scheme::Ed25519, &message, &signature)
                .unwrap()
        );
    }
}
