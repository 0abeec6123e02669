//! A TA that proves that it is licensed, and runs a model that Linux has only in encrypted form.
//!
//! Each command reads parameter 0 and writes parameter 1. docs/own-ta.md says how to build it, and
//! how its licence and its key reach the device.

#![no_std]
#![no_main]

extern crate alloc;

use optee_utee::prelude::*;
use optee_utee::{
    AlgorithmId, AttributeId, AttributeMemref, Error, ErrorKind, Mac, Result, TransientObject,
    TransientObjectType,
};
use teasel_ta_client::{Bytes, Client, MessageSeal, OpTee, Trust};

include!(concat!(env!("OUT_DIR"), "/user_ta_header.rs"));

/// The factory's public key ends its DER form. It is signed as part of this TA, so root cannot
/// change it.
const FACTORY: [u8; 65] = *include_bytes!(env!("FACTORY_KEY")).last_chunk().unwrap();
const FROM_FACTORY: Trust = Trust::Senders(&[FACTORY]);

/// Takes a server's challenge, and gives its HMAC-SHA256 under the licence.
const PROVE_LICENCE: u32 = 0;
/// Takes a sample followed by the encrypted model, and gives the sample's class as one byte.
const CLASSIFY: u32 = 1;

const SAMPLE_LEN: usize = 64;
const INPUT_LEN: usize = 4096;

type Parameters<'a> = (
    ParameterMemrefInput<'a>,
    ParameterMemrefOutput<'a>,
    ParameterNone,
    ParameterNone,
);

struct Session(Client<OpTee>);

impl Default for Session {
    fn default() -> Self {
        Session(Client::new(OpTee::default()))
    }
}

#[ta_create]
fn create() -> Result<()> {
    Ok(())
}

#[ta_open_session]
fn open_session(_: &mut ParametersNone, _: &mut Session) -> Result<()> {
    Ok(())
}

#[ta_invoke_command]
fn invoke(session: &mut Session, command: u32, parameters: &mut Parameters) -> Result<()> {
    let (input, output, ..) = parameters;
    if !(1..=INPUT_LEN).contains(&input.buffer_len()) {
        return Err(ErrorKind::BadParameters.into());
    }
    // The model is decrypted in this copy, never in the buffer that Linux shares.
    let mut input = Bytes::new(input.read_to_vec());
    match command {
        PROVE_LICENCE => output.set_output(prove_licence(&mut session.0, &input)?),
        CLASSIFY => output.set_output([classify(&mut session.0, &mut input)?]),
        _ => Err(ErrorKind::NotSupported.into()),
    }
}

#[ta_close_session]
fn close_session(_: &mut Session) {}

#[ta_destroy]
fn destroy() {}

/// Reads a secret.
fn prove_licence(teasel: &mut Client<OpTee>, challenge: &[u8]) -> Result<[u8; 32]> {
    const BITS: usize = 256;
    let licence = teasel.secret("licence", FROM_FACTORY).map_err(code)?;
    if licence.len() != BITS / 8 {
        return Err(ErrorKind::BadFormat.into());
    }
    let mut key = TransientObject::allocate(TransientObjectType::HmacSha256, BITS)?;
    key.populate(&[AttributeMemref::from_ref(AttributeId::SecretValue, &licence).into()])?;
    let (mac, mut proof) = (Mac::allocate(AlgorithmId::HmacSha256, BITS)?, [0; 32]);
    mac.set_key(&key)?;
    // HMAC has no IV, but OP-TEE before 4.8 refuses the dangling address of `&[]`.
    mac.init(&challenge[..0]);
    mac.compute_final(challenge, &mut proof)?;
    Ok(proof)
}

/// Uses a key. The model is a weight for each byte of a sample, as AES-GCM: nonce, ciphertext, tag.
fn classify(teasel: &mut Client<OpTee>, input: &mut [u8]) -> Result<u8> {
    let short = ErrorKind::BadParameters;
    let (sample, model) = input.split_first_chunk_mut::<SAMPLE_LEN>().ok_or(short)?;
    let (&mut nonce, rest) = model.split_first_chunk_mut().ok_or(short)?;
    let (weights, &mut tag) = rest.split_last_chunk_mut().ok_or(short)?;

    let key = teasel.key("model", FROM_FACTORY).map_err(code)?;
    let seal = MessageSeal { nonce, tag };
    (teasel.decrypt_message(&key, b"", seal, weights)).map_err(code)?;
    let term = |(&weight, &value): (&u8, &u8)| i32::from(weight as i8) * i32::from(value);
    let score: i32 = weights.iter().zip(&*sample).map(term).sum();
    Ok((score > 0).into())
}

fn code(error: teasel_ta_client::Error) -> Error {
    Error::from_raw_error(error.gp_code())
}
