use std::ptr::null_mut;

use cryptoki_sys::*;
use gp_transport::{KeyType, MlDsa};

use crate::rig::*;

#[test]
fn ml_dsa_signs_any_length_under_a_context() {
    let rig = Rig::new();
    let [public, private] = rig
        .generate_pair(
            CKM_ML_DSA_KEY_PAIR_GEN,
            template![CKA_PARAMETER_SET: CKP_ML_DSA_65],
            template![CKA_TOKEN: true, CKA_LABEL: "k"],
        )
        .unwrap();
    let key = rig.tee.open_key("k").unwrap();
    assert_eq!(key.info().key_type, KeyType::MlDsa(MlDsa::MlDsa65));
    assert_eq!(rig.get(public, CKA_VALUE).unwrap().len(), 1952);
    assert_eq!(rig.get(private, CKA_SEED), Err(CKR_ATTRIBUTE_SENSITIVE));
    let mut more = CK_SIGN_ADDITIONAL_CONTEXT {
        hedgeVariant: CKH_HEDGE_REQUIRED,
        pContext: pointer(b"ctx"),
        ulContextLen: 3,
    };
    for len in [0, 20_000, 100_000] {
        let (message, mut mechanism) = (vec![1; len], with(CKM_ML_DSA, &more));
        assert_eq!(
            call!(C_SignInit(rig.session, &mut mechanism, private)),
            CKR_OK
        );
        for part in message.chunks(15_000) {
            assert_eq!(
                call!(C_SignUpdate(rig.session, pointer(part), part.len() as _)),
                CKR_OK
            );
        }
        let signature = output(|to, len| call!(C_SignFinal(rig.session, to, len))).unwrap();
        assert!(
            key.public_key()
                .unwrap()
                .verify_with_context(&rig.tee, b"ctx", &message, &signature)
                .unwrap()
        );
        assert_eq!(rig.verify(mechanism, public, &message, &signature), CKR_OK);
        assert_eq!(
            rig.verify(plain(CKM_ML_DSA), public, &message, &signature),
            CKR_SIGNATURE_INVALID
        );
    }
    more.hedgeVariant = CKH_DETERMINISTIC_REQUIRED;
    assert_eq!(
        sign(rig.session, with(CKM_ML_DSA, &more), private, b""),
        Err(CKR_MECHANISM_PARAM_INVALID)
    );
}

#[test]
fn an_ml_kem_seed_is_imported_and_both_sides_get_one_secret() {
    let rig = Rig::new();
    let key = template![CKA_CLASS: CKO_PRIVATE_KEY, CKA_TOKEN: true, CKA_KEY_TYPE: CKK_ML_KEM, CKA_LABEL: "k", CKA_PARAMETER_SET: CKP_ML_KEM_768];
    let import = |more: Attributes| rig.create([key.clone(), more].concat());
    assert_eq!(
        import(template![CKA_VALUE: &[0; 2400]]),
        Err(CKR_TEMPLATE_INCOMPLETE)
    );
    assert_eq!(
        import(template![CKA_SEED: &[1; 64], CKA_VALUE: &[0; 2400]]),
        Err(CKR_ATTRIBUTE_VALUE_INVALID)
    );
    assert_eq!(
        import(template![CKA_SEED: &[1; 64], CKA_PARAMETER_SET: CKP_ML_KEM_512]),
        Err(CKR_PARAMETER_SET_NOT_SUPPORTED)
    );
    let (private, public) = (
        import(template![CKA_SEED: &[1; 64]]).unwrap(),
        rig.one(CKO_PUBLIC_KEY, "k"),
    );
    rig.assert_has(
        private,
        template![CKA_DECAPSULATE: true, CKA_DERIVE: false, CKA_ALLOWED_MECHANISMS: CKM_ML_KEM],
    );

    let (sent, mut received) = (std::cell::Cell::new(0), 0);
    let ciphertext = output(|to, len| {
        call!(C_EncapsulateKey(
            rig.session,
            &mut plain(CKM_ML_KEM),
            public,
            null_mut(),
            0,
            to,
            len,
            sent.as_ptr()
        ))
    })
    .unwrap();
    assert_eq!(rig.find(template![CKA_TOKEN: false]), [sent.get()]);
    for (len, code) in [(1087, CKR_WRAPPED_KEY_LEN_RANGE), (1088, CKR_OK)] {
        assert_eq!(
            call!(C_DecapsulateKey(
                rig.session,
                &mut plain(CKM_ML_KEM),
                private,
                null_mut(),
                0,
                pointer(&ciphertext),
                len,
                &mut received
            )),
            code
        );
    }
    let secret = rig
        .tee
        .open_key("k")
        .unwrap()
        .decapsulate(&ciphertext)
        .unwrap();
    for key in [sent.get(), received] {
        rig.assert_has(key, template![CKA_VALUE: &*secret]);
    }
}
