//! The operations with private keys. Each trace begins once the key is in the core's own form.

use anyhow::{Result, ensure};
use openssl::bn::{BigNum, BigNumContext, BigNumRef};
use openssl::derive::Deriver;
use openssl::ec::{EcGroup, EcKey, EcPoint};
use openssl::ecdsa::EcdsaSig;
use openssl::nid::Nid;
use openssl::pkey::{Id, PKey, Private};
use openssl::rsa::{Padding, Rsa};
use openssl::sign::Signer;

use super::{Machine, Secrets, check_no_leak};

const ECDSA_PAIR: u32 = 0xa100_0041;
const ECDH_PAIR: u32 = 0xa100_0042;
const ECDH_PUBLIC: u32 = 0xa000_0042;
/// Room for the frames of the C functions that call the arithmetic, which wipe their own secrets.
const CALLERS_BYTES: usize = 6 * 1024;

#[test]
fn p256() -> Result<()> {
    nist(Nid::X9_62_PRIME256V1, 3)
}

#[test]
#[ignore = "slow"]
fn p384_and_p521() -> Result<()> {
    nist(Nid::SECP384R1, 4)?;
    nist(Nid::SECP521R1, 5)
}

#[test]
fn ed25519_and_x25519() -> Result<()> {
    let mut machine = Machine::boot()?;
    check_no_leak(&mut machine, "Ed25519", |machine, secrets| {
        let (seed, message) = (secrets.take(32), secrets.take(64));
        let key = PKey::private_key_from_raw_bytes(&seed, Id::ED25519)?;
        let pair = [machine.put(&seed)?, machine.put(&key.raw_public_key()?)?, 0];
        let (pair, len_at) = (machine.put_words(&pair)?, machine.put_words(&[64])?);
        let at = machine.put(&message)?;
        machine.check("crypto_acipher_ed25519_sign", &[pair, at, 64, at, len_at])?;
        let expected = Signer::new_without_digest(&key)?.sign_oneshot_to_vec(&message)?;
        ensure!(machine.cpu.read(at, 64)? == expected);
        Ok(())
    })?;
    let peer = PKey::generate_x25519()?;
    check_no_leak(&mut machine, "X25519", |machine, secrets| {
        let scalar = secrets.take(32);
        let key = PKey::private_key_from_raw_bytes(&scalar, Id::X25519)?;
        let pair = [machine.put(&scalar)?, machine.put(&key.raw_public_key()?)?];
        let (pair, len_at) = (machine.put_words(&pair)?, machine.put_words(&[32])?);
        let (peer_at, at) = (
            machine.put(&peer.raw_public_key()?)?,
            machine.put(&[0; 32])?,
        );
        machine.check(
            "crypto_acipher_x25519_shared_secret",
            &[pair, peer_at, at, len_at],
        )?;
        ensure!(machine.cpu.read(at, 32)? == agree(&key, &peer)?);
        Ok(())
    })
}

#[test]
#[ignore = "slow"]
fn rsa_2048() -> Result<()> {
    check_no_leak(&mut Machine::boot()?, "RSA", |machine, secrets| {
        let key = Rsa::generate(2048)?;
        let (plain, mut block) = ([vec![0], secrets.take(255)].concat(), [0; 256]);
        key.public_encrypt(&plain, &mut block, Padding::NONE)?;
        let numbers = [
            Some(key.e()),
            Some(key.d()),
            Some(key.n()),
            key.p(),
            key.q(),
            key.iqmp(),
            key.dmp1(),
            key.dmq1(),
        ];
        let pair = machine.put_words(&[0; 8])?;
        machine.check("crypto_acipher_alloc_rsa_keypair", &[pair, 2048])?;
        fill(machine, pair, 256, numbers.into_iter().flatten())?;
        let (at, len_at) = (machine.put(&block)?, machine.put_words(&[256])?);
        begin(machine, secrets)?;
        machine.check(
            "crypto_acipher_rsanopad_decrypt",
            &[pair, at, 256, at, len_at],
        )?;
        let result = machine.cpu.read(at, machine.word(len_at)? as usize)?;
        ensure!(BigNum::from_slice(&result)? == BigNum::from_slice(&plain)?);
        Ok(())
    })
}

/// Generation ends with a signature, so it goes deepest. Its frames are the same for any size of key.
#[test]
fn the_wipe_reaches_all_the_stack_that_rsa_uses() -> Result<()> {
    let stack_left = |mut machine: Machine| {
        let pair = machine.put_words(&[0; 8])?;
        machine.check("crypto_acipher_alloc_rsa_keypair", &[pair, 256])?;
        fill(&mut machine, pair, 4, [&*BigNum::from_u32(65537)?])?;
        begin(&mut machine, &mut Secrets::random(1))?;
        machine.check("crypto_acipher_gen_rsa_key", &[pair, 256])?;
        machine.stack_left()
    };
    let mut control = Machine::boot()?;
    control.stub("teasel_wipe_stack")?;
    let (used, left) = (stack_left(control)?, stack_left(Machine::boot()?)?);
    ensure!(
        left < CALLERS_BYTES && CALLERS_BYTES < used,
        "{left} of {used} bytes are left"
    );
    Ok(())
}

/// `curve` is its number in the Internal Core API.
fn nist(name: Nid, curve: u32) -> Result<()> {
    let (mut machine, group) = (Machine::boot()?, EcGroup::from_curve_name(name)?);
    let width = group.degree().div_ceil(8);
    check_no_leak(&mut machine, "ECDSA", |machine, secrets| {
        let (key, digest) = (ec_key(&group, secrets)?, secrets.take(32));
        let pair = ec_object(machine, &key, ECDSA_PAIR, curve)?;
        let (digest_at, at) = (machine.put(&digest)?, machine.put(&[0; 132])?);
        let len_at = machine.put_words(&[132])?;
        begin(machine, secrets)?;
        let algorithm = 0x7000_0042 | curve << 12;
        machine.check(
            "crypto_acipher_ecc_sign",
            &[algorithm, pair, digest_at, 32, at, len_at],
        )?;
        let number = |at| anyhow::Ok(BigNum::from_slice(&machine.cpu.read(at, width as usize)?)?);
        let signature = EcdsaSig::from_private_components(number(at)?, number(at + width)?)?;
        ensure!(signature.verify(&digest, &key)?);
        ensure!(machine.stack_left()? < CALLERS_BYTES);
        Ok(())
    })?;
    let peer = EcKey::generate(&group)?;
    check_no_leak(&mut machine, "ECDH", |machine, secrets| {
        let key = ec_key(&group, secrets)?;
        let pair = ec_object(machine, &key, ECDH_PAIR, curve)?;
        let public = ec_object(machine, &peer, ECDH_PUBLIC, curve)?;
        let (at, len_at) = (machine.put(&[0; 66])?, machine.put_words(&[66])?);
        begin(machine, secrets)?;
        machine.check(
            "crypto_acipher_ecc_shared_secret",
            &[pair, public, at, len_at],
        )?;
        let expected = agree(&key.try_into()?, &peer.clone().try_into()?)?;
        ensure!(machine.cpu.read(at, width as usize)? == expected);
        ensure!(machine.stack_left()? < CALLERS_BYTES);
        Ok(())
    })
}

/// Seeds the generator, and starts the trace.
fn begin(machine: &mut Machine, secrets: &mut Secrets) -> Result<()> {
    let seed = machine.put(&secrets.take(32))?;
    machine.check("crypto_rng_init", &[seed, 32])?;
    machine.cpu.take_trace();
    Ok(())
}

/// From repeated bytes come the least key, and one whose bits are nearly all set.
fn ec_key(group: &EcGroup, secrets: &mut Secrets) -> Result<EcKey<Private>> {
    let mut scalar = BigNum::from_slice(&secrets.take((group.degree() as usize - 1) / 8))?;
    scalar.set_bit(0)?;
    let (mut point, mut context) = (EcPoint::new(group)?, BigNumContext::new()?);
    point.mul_generator2(group, &scalar, &mut context)?;
    Ok(EcKey::from_private_components(group, &scalar, &point)?)
}

/// A `struct ecc_keypair` or `struct ecc_public_key`.
fn ec_object(machine: &mut Machine, key: &EcKey<Private>, kind: u32, curve: u32) -> Result<u32> {
    let (mut x, mut y, mut context) = (BigNum::new()?, BigNum::new()?, BigNumContext::new()?);
    (key.public_key()).affine_coordinates(key.group(), &mut x, &mut y, &mut context)?;
    let (allocate, numbers) = match kind {
        ECDH_PUBLIC => ("crypto_acipher_alloc_ecc_public_key", vec![&*x, &y]),
        _ => (
            "crypto_acipher_alloc_ecc_keypair",
            vec![key.private_key(), &x, &y],
        ),
    };
    let object = machine.put_words(&[0; 5])?;
    machine.check(allocate, &[object, kind, key.group().degree()])?;
    machine
        .cpu
        .write(object + 4 * numbers.len() as u32, &curve.to_le_bytes())?;
    fill(machine, object, key.group().degree().div_ceil(8), numbers)?;
    Ok(object)
}

/// Sets the numbers that the first fields of `object` point to.
fn fill<'a>(
    machine: &mut Machine,
    object: u32,
    width: u32,
    numbers: impl IntoIterator<Item = &'a BigNumRef>,
) -> Result<()> {
    for (field, number) in (object..).step_by(4).zip(numbers) {
        let at = machine.put(&number.to_vec_padded(width as i32)?)?;
        machine.check("crypto_bignum_bin2bn", &[at, width, machine.word(field)?])?;
    }
    Ok(())
}

fn agree(key: &PKey<Private>, peer: &PKey<Private>) -> Result<Vec<u8>> {
    let mut deriver = Deriver::new(key)?;
    deriver.set_peer(peer)?;
    Ok(deriver.derive_to_vec()?)
}
