use std::ptr::null_mut;

use cryptoki_sys::*;
use gp_transport::Hash::{Sha1, Sha256, Sha384, Sha512};
use gp_transport::descriptor::PublicForm;
use gp_transport::{Curve, KeyParts, Padding, Scheme, Uses};
use teasel_conformance::{Pair, only, reference};

use crate::rig::*;

const MESSAGE: &[u8] = b"a message";

#[test]
fn signatures_agree_with_openssl_in_both_directions() {
    let rig = Rig::new();
    let (rsa, ec, ed) = (Pair::rsa("2048"), Pair::ec(Curve::P521), Pair::ed25519());
    let keys =
        [("rsa", &rsa), ("ec", &ec), ("ed", &ed)].map(|(name, it)| (it, rig.store(name, it)));
    let pss = CK_RSA_PKCS_PSS_PARAMS {
        hashAlg: CKM_SHA384,
        mgf: CKG_MGF1_SHA1,
        sLen: 20,
    };
    let pss_scheme = Scheme::RsaPss {
        hash: Sha384,
        mgf: Sha1,
        salt_len: Some(20),
    };
    let digest = |hash| reference::digest(hash, MESSAGE);
    for (key, mechanism, input, scheme, signed) in [
        (
            0,
            plain(CKM_RSA_PKCS),
            MESSAGE.into(),
            Scheme::RsaPkcs1Bare,
            MESSAGE.into(),
        ),
        (
            0,
            plain(CKM_SHA256_RSA_PKCS),
            MESSAGE.into(),
            Scheme::RsaPkcs1(Sha256),
            digest(Sha256),
        ),
        (
            0,
            with(CKM_RSA_PKCS_PSS, &pss),
            digest(Sha384),
            pss_scheme,
            digest(Sha384),
        ),
        (
            0,
            with(CKM_SHA384_RSA_PKCS_PSS, &pss),
            MESSAGE.into(),
            pss_scheme,
            digest(Sha384),
        ),
        (
            1,
            plain(CKM_ECDSA),
            digest(Sha256),
            Scheme::Ecdsa,
            digest(Sha256),
        ),
        (
            1,
            plain(CKM_ECDSA_SHA512),
            MESSAGE.into(),
            Scheme::Ecdsa,
            digest(Sha512),
        ),
        (
            2,
            plain(CKM_EDDSA),
            MESSAGE.into(),
            Scheme::Ed25519,
            MESSAGE.into(),
        ),
    ] {
        let (pair, [public, private]) = keys[key];
        let ours = sign(rig.session, mechanism, private, &input).unwrap();
        assert!(
            reference::verify(&pair.public(), scheme, &signed, &ours),
            "{scheme:?}"
        );
        let mut theirs = reference::sign(pair, scheme, &signed);
        assert_eq!(rig.verify(mechanism, public, &input, &theirs), CKR_OK);
        assert_eq!(
            rig.verify(mechanism, public, &input, &theirs[1..]),
            CKR_SIGNATURE_LEN_RANGE
        );
        theirs[9] ^= 1;
        assert_eq!(
            rig.verify(mechanism, public, &input, &theirs),
            CKR_SIGNATURE_INVALID
        );
    }
    let mismatch = sign(
        rig.session,
        with(CKM_SHA256_RSA_PKCS_PSS, &pss),
        keys[0].1[1],
        MESSAGE,
    );
    assert_eq!(mismatch, Err(CKR_MECHANISM_PARAM_INVALID));
    let wrong_type = sign(rig.session, plain(CKM_ECDSA), keys[0].1[1], MESSAGE);
    assert_eq!(wrong_type, Err(CKR_KEY_TYPE_INCONSISTENT));
}

#[test]
fn rsa_decrypts_each_padding_and_reports_a_bad_one() {
    let (rig, pair) = (Rig::new(), Pair::rsa("2048"));
    let [public, private] = rig.store("rsa", &pair);
    let oaep = CK_RSA_PKCS_OAEP_PARAMS {
        hashAlg: CKM_SHA256,
        mgf: CKG_MGF1_SHA256,
        source: CKZ_DATA_SPECIFIED,
        pSourceData: pointer(b"label").cast(),
        ulSourceDataLen: 5,
    };
    let padding = Padding::Oaep {
        hash: Sha256,
        mgf: Sha256,
        label: b"label",
    };
    let block = [7; 256];
    let unpadded = reference::encrypt(&pair.public(), Padding::Raw, &block);
    for (mechanism, padding, text) in [
        (plain(CKM_RSA_PKCS), Padding::Pkcs1, &b"\0a\0"[..]),
        (with(CKM_RSA_PKCS_OAEP, &oaep), padding, MESSAGE),
        (plain(CKM_RSA_X_509), Padding::Raw, &block),
    ] {
        let theirs = reference::encrypt(&pair.public(), padding, text);
        assert_eq!(rig.decrypt(mechanism, private, &theirs).unwrap(), text);
        let ours = rig.encrypt(mechanism, public, text).unwrap();
        assert_eq!(reference::decrypt(&pair, padding, &ours), text);
        assert_eq!(
            rig.decrypt(mechanism, private, &ours[1..]),
            Err(CKR_ENCRYPTED_DATA_LEN_RANGE)
        );
        if padding != Padding::Raw {
            assert_eq!(
                rig.decrypt(mechanism, private, &unpadded),
                Err(CKR_ENCRYPTED_DATA_INVALID)
            );
        }
    }
    let raw = plain(CKM_RSA_X_509);
    assert_eq!(sign(rig.session, raw, private, &unpadded).unwrap(), block);
    assert_eq!(rig.verify(raw, public, &unpadded, &block), CKR_OK);
}

#[test]
fn an_agreed_secret_is_a_session_key_that_can_be_read() {
    let rig = Rig::new();
    let pairs = [
        [(); 2].map(|()| Pair::ec(Curve::P384)),
        [(); 2].map(|()| Pair::x25519()),
    ];
    for (name, [ours, peer]) in ["ec", "x"].into_iter().zip(pairs) {
        let ([_, private], public) = (rig.store(name, &ours), peer.public());
        let PublicForm::Bytes(bare) = public.parts().form() else {
            unreachable!()
        };
        let derive = |point: &[u8], template: Attributes| {
            let parameters = CK_ECDH1_DERIVE_PARAMS {
                kdf: CKD_NULL,
                pPublicData: pointer(point),
                ulPublicDataLen: point.len() as _,
                ..Default::default()
            };
            let (mut mechanism, mut raw, mut key) =
                (with(CKM_ECDH1_DERIVE, &parameters), raw(&template), 0);
            checked(call!(C_DeriveKey(
                rig.session,
                &mut mechanism,
                private,
                raw.as_mut_ptr(),
                raw.len() as _,
                &mut key
            )))?;
            rig.get(key, CKA_VALUE)
        };
        let secret = reference::derive(&peer, &ours.public());
        assert_eq!(derive(bare, vec![]).unwrap(), secret);
        let wrapped = [&[4, bare.len() as u8], bare].concat();
        let short = derive(
            &wrapped,
            template![CKA_KEY_TYPE: CKK_AES, CKA_VALUE_LEN: 16],
        );
        assert_eq!(short.unwrap(), secret[secret.len() - 16..]);
        assert_eq!(
            derive(bare, template![CKA_SENSITIVE: true]),
            Err(CKR_ATTRIBUTE_SENSITIVE)
        );
        assert_eq!(derive(&bare[1..], vec![]), Err(CKR_MECHANISM_PARAM_INVALID));
    }
}

fn gcm(nonce: &[u8], tag_bits: CK_ULONG) -> CK_GCM_PARAMS {
    CK_GCM_PARAMS {
        pIv: pointer(nonce),
        ulIvLen: nonce.len() as _,
        ulIvBits: 0,
        pAAD: pointer(b"aad"),
        ulAADLen: 3,
        ulTagBits: tag_bits,
    }
}

#[test]
fn gcm_and_hmac_agree_with_openssl_for_stored_and_session_keys() {
    let (rig, secret) = (Rig::new(), [9; 32]);
    for is_stored in [true, false] {
        let [aes, hmac] = [CKK_AES, CKK_GENERIC_SECRET].map(|code| {
            let template = template![CKA_CLASS: CKO_SECRET_KEY, CKA_KEY_TYPE: code, CKA_TOKEN: is_stored, CKA_VALUE: &secret];
            rig.create(template).unwrap()
        });
        for (nonce, tag_len, len) in [
            (&[1; 12][..], 16, 0),
            (&[1; 12], 16, 70_000),
            (&[2; 16], 12, 33),
        ] {
            let (parameters, text) = (gcm(nonce, 8 * tag_len), vec![5; len]);
            let mechanism = with(CKM_AES_GCM, &parameters);
            let (data, tag) = reference::gcm(&secret, nonce, b"aad", &text);
            let mut message = [&data, &tag[..tag_len as usize]].concat();
            assert_eq!(rig.encrypt(mechanism, aes, &text).unwrap(), message);
            assert_eq!(rig.decrypt(mechanism, aes, &message).unwrap(), text);
            message[0] ^= 1;
            assert_eq!(
                rig.decrypt(mechanism, aes, &message),
                Err(CKR_ENCRYPTED_DATA_INVALID)
            );
        }
        let (mechanism, mac) = (
            plain(CKM_SHA256_HMAC),
            reference::hmac(Sha256, &secret, MESSAGE),
        );
        assert_eq!(sign(rig.session, mechanism, hmac, MESSAGE).unwrap(), mac);
        assert_eq!(rig.verify(mechanism, hmac, MESSAGE, &mac), CKR_OK);
        assert_eq!(
            rig.verify(mechanism, hmac, b"another", &mac),
            CKR_SIGNATURE_INVALID
        );
    }
}

#[test]
fn input_may_come_in_parts_and_a_size_query_takes_none_of_it() {
    let (rig, pair) = (Rig::new(), Pair::rsa("2048"));
    let ([_, private], session) = (rig.store("rsa", &pair), rig.session);
    let aes = rig
        .tee
        .import_key("aes", KeyParts::Aes(&[9; 16]), &Default::default());
    let aes = rig.one(CKO_SECRET_KEY, &aes.unwrap().info().name);
    let parameters = gcm(&[1; 12], 128);
    assert_eq!(
        call!(C_SignInit(
            session,
            &mut plain(CKM_SHA256_RSA_PKCS),
            private
        )),
        CKR_OK
    );
    assert_eq!(call!(C_DigestInit(session, &mut plain(CKM_SHA256))), CKR_OK);
    assert_eq!(
        call!(C_EncryptInit(
            session,
            &mut with(CKM_AES_GCM, &parameters),
            aes
        )),
        CKR_OK
    );
    for part in MESSAGE.chunks(4) {
        let (data, len) = (pointer(part), part.len() as _);
        assert_eq!(call!(C_SignUpdate(session, data, len)), CKR_OK);
        assert_eq!(call!(C_DigestUpdate(session, data, len)), CKR_OK);
        let early = output(|to, room| call!(C_EncryptUpdate(session, data, len, to, room)));
        assert_eq!(early, Ok(vec![]));
    }
    let digest = reference::digest(Sha256, MESSAGE);
    let signature = reference::sign(&pair, Scheme::RsaPkcs1(Sha256), &digest);
    let (data, tag) = reference::gcm(&[9; 16], &[1; 12], b"aad", MESSAGE);
    assert_eq!(
        output(|to, len| call!(C_SignFinal(session, to, len))),
        Ok(signature)
    );
    assert_eq!(
        output(|to, len| call!(C_DigestFinal(session, to, len))),
        Ok(digest)
    );
    assert_eq!(
        output(|to, len| call!(C_EncryptFinal(session, to, len))),
        Ok([&data[..], &tag].concat())
    );
}

#[test]
fn a_keys_uses_hold() {
    let (rig, pair) = (Rig::new(), Pair::rsa("2048"));
    rig.tee
        .import_key("rsa", pair.parts(), &only(Uses::SIGN))
        .unwrap();
    let key = rig.one(CKO_PRIVATE_KEY, "rsa");
    rig.assert_has(key, template![CKA_SIGN: true, CKA_DECRYPT: false]);
    let ciphertext = reference::encrypt(&pair.public(), Padding::Pkcs1, MESSAGE);
    let refused = Err(CKR_KEY_FUNCTION_NOT_PERMITTED);
    assert_eq!(rig.decrypt(plain(CKM_RSA_PKCS), key, &ciphertext), refused);
    assert_eq!(
        sign(rig.session, plain(CKM_RSA_X_509), key, &ciphertext),
        refused
    );

    rig.tee
        .import_key("aes", KeyParts::Aes(&[9; 16]), &only(Uses::DECRYPT))
        .unwrap();
    let (key, parameters) = (rig.one(CKO_SECRET_KEY, "aes"), gcm(&[1; 12], 128));
    let mechanism = with(CKM_AES_GCM, &parameters);
    let message = reference::gcm_message(&[9; 16], &[1; 12], b"aad", MESSAGE);
    assert_eq!(
        rig.decrypt(mechanism, key, &message[12..]).unwrap(),
        MESSAGE
    );
    assert_eq!(rig.encrypt(mechanism, key, MESSAGE), refused);
}

#[test]
fn random_bytes_come_from_the_tee() {
    let (rig, mut bytes) = (Rig::new(), [[0u8; 32]; 2]);
    for one in &mut bytes {
        let fill = || {
            assert_eq!(
                call!(C_GenerateRandom(rig.session, one.as_mut_ptr(), 32)),
                CKR_OK
            )
        };
        assert_eq!(calls(fill), 1);
    }
    assert_ne!(bytes[0], bytes[1]);
    assert_eq!(
        call!(C_GenerateRandom(rig.session, null_mut(), 1)),
        CKR_ARGUMENTS_BAD
    );
}
