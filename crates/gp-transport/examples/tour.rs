//! Hashes, encrypts and signs inside the TEE, and undoes or checks each result.

use gp_transport::{
    Cipher, Direction, Hash, Mode, Padding, PrivateKey, Result, Scheme, Secret, Tee,
};

fn main() -> Result<()> {
    let tee = Tee::open()?;
    let message = *b"thirty-two bytes, or two blocks.";

    let digest = tee.digest(Hash::Sha256, &message)?;
    println!("SHA-256: {digest:x}");

    let (mut key, mut iv) = ([0; 32], [0; 16]);
    tee.random(&mut key)?;
    tee.random(&mut iv)?;
    let mut blocks = message;
    for direction in [Direction::Encrypt, Direction::Decrypt] {
        let mut cipher = Cipher::new(&tee, Secret::raw(&key), Mode::Cbc, direction)?;
        cipher.set_iv(&iv);
        cipher.update_in_place(&mut blocks)?;
        println!("AES-256-CBC {direction:?}: {}", blocks.escape_ascii());
    }
    assert_eq!(blocks, message);

    let private = PrivateKey::generate_rsa(&tee, 2048)?;
    let public = private.public_key().expect("RSA keys have a public half");
    let scheme = Scheme::RsaPkcs1(Hash::Sha256);
    let signature = private.sign(scheme, &digest)?;
    assert!(public.verify(&tee, scheme, &digest, &signature)?);

    let padding = Padding::Oaep {
        hash: Hash::Sha256,
        mgf: Hash::Sha256,
        label: &[],
    };
    let ciphertext = public.encrypt(&tee, padding, &message)?;
    assert_eq!(*private.decrypt(padding, &ciphertext)?, message);
    println!("RSA-2048: signed, verified, encrypted and decrypted");

    println!("{} calls to the TEE", tee.counters().calls);
    Ok(())
}
