//! The operations of the soak.

use gp_transport::{
    Cipher, Curve, Digest, Direction, Fault, Gcm, Hash, KeyParts, KeyType, Mode, Rules, Scheme,
    Secret, StoredKey, Tee,
};
use teasel_conformance::{Data, Names, Pair, reference, refusal};

const AES_KEY: [u8; 32] = [7; 32];

pub struct Mix<'a> {
    tees: &'a [Tee; 2],
    data: Data,
    aes: StoredKey,
    signers: [(StoredKey, Scheme); 3],
    passing_key: String,
    secret: (String, Vec<u8>),
    _names: Names,
}

impl<'a> Mix<'a> {
    pub fn new(tees: &'a [Tee; 2]) -> Mix<'a> {
        let (names, any) = (Names::new(&tees[0]), Rules::default());
        let secret = (names.secret(), Vec::new());
        tees[0].put_secret(&secret.0, &secret.1, None).unwrap();
        Mix {
            tees,
            data: Data::new(200),
            aes: names.import(KeyParts::Aes(&AES_KEY), &any),
            signers: [
                (names.create(KeyType::Ec(Curve::P256), &any), Scheme::Ecdsa),
                (names.create(KeyType::Ed25519, &any), Scheme::Ed25519),
                (
                    names.import(Pair::rsa("2048").parts(), &any),
                    Scheme::RsaPkcs1(Hash::Sha256),
                ),
            ],
            passing_key: names.key(),
            secret,
            _names: names,
        }
    }

    /// One operation, in either transfer mode. The arms' widths are shares of a thousand.
    pub fn step(&mut self) {
        let tee = &self.tees[self.data.number(..2)];
        let input = self.data.message(13);
        match self.data.number(..1000) {
            0..300 => self.hash(tee, &input),
            300..500 => self.encrypt(tee, input),
            500..750 => self.protect(tee, input),
            750..800 => tee.random(&mut [0; 48]).unwrap(),
            800..850 => {
                let message = self.aes.encrypt_message(b"", &input).unwrap();
                assert_eq!(*self.aes.decrypt_message(b"", &message).unwrap(), input);
            }
            850..890 => assert_eq!(*tee.get_secret(&self.secret.0).unwrap(), self.secret.1),
            890..920 => assert_eq!(
                tee.open_key(&self.aes.info().name).unwrap().info(),
                self.aes.info()
            ),
            920..940 => assert_eq!(refusal(tee.open_key(&self.passing_key)), Fault::NotFound),
            940..955 => {
                let (mut sealed, mut unsealed) = (Vec::new(), Vec::new());
                tee.seal(&input[..], &mut sealed).unwrap();
                tee.unseal(&sealed[..], &mut unsealed).unwrap();
                assert_eq!(unsealed, input);
            }
            955..975 => {
                let (key, scheme) = &self.signers[self.data.number(..3)];
                let digest = self.data.bytes(32);
                let signature = key.sign(*scheme, &digest).unwrap();
                assert!(reference::verify(
                    key.public_key().unwrap(),
                    *scheme,
                    &digest,
                    &signature
                ));
            }
            975..985 => self.copy_and_abandon_a_stream(tee),
            985..990 => {
                tee.put_secret(&self.secret.0, &input, None).unwrap();
                self.secret.1 = input;
            }
            990..995 => {
                tee.create_key(&self.passing_key, KeyType::Hmac, &Rules::default())
                    .unwrap();
                tee.delete_key(&self.passing_key).unwrap();
            }
            // Only the second connection, so that the first one's TA instances live throughout.
            _ => self.tees[1].close(),
        }
    }

    fn hash(&mut self, tee: &Tee, input: &[u8]) {
        let (hash, key) = (self.data.pick(Hash::ALL), self.data.message(7));
        let (mut digest, right) = match self.data.coin() {
            true => (Digest::new(tee, hash), reference::digest(hash, input)),
            false => (
                Digest::hmac(tee, hash, Secret::raw(&key)),
                reference::hmac(hash, &key, input),
            ),
        };
        digest.update(input).unwrap();
        assert_eq!(digest.finish().unwrap(), right);
    }

    fn encrypt(&mut self, tee: &Tee, mut text: Vec<u8>) {
        let mode = self.data.pick(&[Mode::Ecb, Mode::Cbc, Mode::Ctr]);
        let direction = self.data.pick(&[Direction::Encrypt, Direction::Decrypt]);
        text.truncate(text.len() / 16 * 16);
        let (secret, key) = self.aes_key();
        let right = reference::aes(&key, mode, direction, &[0; 16], &text);
        Cipher::new(tee, secret, mode, direction)
            .unwrap()
            .update_in_place(&mut text)
            .unwrap();
        assert_eq!(text, right);
    }

    fn protect(&mut self, tee: &Tee, mut text: Vec<u8>) {
        let ((secret, key), nonce) = (self.aes_key(), self.data.bytes(12));
        let right = reference::gcm(&key, &nonce, &[], &text);
        let mut gcm = Gcm::new(tee, secret, Direction::Encrypt, &nonce).unwrap();
        for piece in self.data.pieces(text.len(), 1) {
            gcm.update_in_place(&mut text[piece]).unwrap();
        }
        assert_eq!((text, gcm.tag().unwrap()), right);
    }

    fn copy_and_abandon_a_stream(&mut self, tee: &Tee) {
        let mut buffer = tee.allocate(70_000).unwrap();
        buffer.fill(self.data.number(..256) as u8);
        let mut digest = Digest::new(tee, Hash::Sha256);
        digest.update(&buffer).unwrap();
        let copied = digest.try_clone().unwrap().finish().unwrap();
        assert_eq!(copied, reference::digest(Hash::Sha256, &buffer));
    }

    /// The stored key, or a new raw one.
    fn aes_key(&mut self) -> (Secret, Vec<u8>) {
        match self.data.pick(&[0, 16, 24, 32]) {
            0 => (Secret::from(&self.aes), AES_KEY.to_vec()),
            len => {
                let key = self.data.bytes(len);
                (Secret::raw(&key), key)
            }
        }
    }
}
