//! The standard's rules for buffers, sessions, threads and `fork`.

use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use cryptoki_sys::*;
use gp_transport::{Curve, Padding, Scheme};
use teasel_conformance::{Pair, reference};

use crate::rig::*;

#[test]
fn a_size_query_or_a_short_buffer_keeps_the_operation_and_any_other_end_does_not() {
    let (rig, pair) = (Rig::new(), Pair::rsa("2048"));
    let ([_, key], session, mut room) = (rig.store("k", &pair), rig.session, [0; 256]);
    let (mut mechanism, to) = (plain(CKM_RSA_PKCS), room.as_mut_ptr());
    let step = |data: &[u8], to, mut len| {
        (
            call!(C_Sign(
                session,
                pointer(data),
                data.len() as _,
                to,
                &mut len
            )),
            len,
        )
    };
    assert_eq!(call!(C_SignInit(session, &mut mechanism, key)), CKR_OK);
    assert_eq!(
        call!(C_SignInit(session, &mut mechanism, key)),
        CKR_OPERATION_ACTIVE
    );
    let ask = || {
        assert_eq!(step(b"a", null_mut(), 0), (CKR_OK, 256));
        assert_eq!(step(b"a", to, 255), (CKR_BUFFER_TOO_SMALL, 256));
    };
    assert_eq!(calls(ask), 0);
    assert_eq!(step(b"a", to, 256), (CKR_OK, 256));
    assert_eq!(step(b"a", to, 256).0, CKR_OPERATION_NOT_INITIALIZED);
    assert_eq!(call!(C_SignInit(session, &mut mechanism, key)), CKR_OK);
    assert_eq!(step(&[0; 250], to, 256).0, CKR_DATA_LEN_RANGE);
    assert_eq!(step(b"a", to, 256).0, CKR_OPERATION_NOT_INITIALIZED);

    // The plaintext's length is known only afterwards, and it may replace the ciphertext.
    let mut text = reference::encrypt(&pair.public(), Padding::Pkcs1, b"abc");
    let (both, mut len) = (text.as_mut_ptr(), 2);
    assert_eq!(call!(C_DecryptInit(session, &mut mechanism, key)), CKR_OK);
    for expected in [CKR_BUFFER_TOO_SMALL, CKR_OK] {
        assert_eq!(
            (call!(C_Decrypt(session, both, 256, both, &mut len)), len),
            (expected, 3)
        );
    }
    assert_eq!(text[..3], *b"abc");
}

#[test]
fn every_attribute_that_can_be_given_is() {
    let rig = Rig::new();
    let [_, key] = rig.store("key", &Pair::ec(Curve::P256));
    let mut room = [[0u8; 8]; 4];
    let wanted = [CKA_VALUE, CKA_ID, CKA_MODULUS, CKA_LABEL]
        .into_iter()
        .zip(&mut room);
    let mut wanted = Vec::from_iter(wanted.map(|(type_, room)| CK_ATTRIBUTE {
        type_,
        pValue: room.as_mut_ptr().cast(),
        ulValueLen: 8,
    }));
    assert_eq!(
        call!(C_GetAttributeValue(
            rig.session,
            key,
            wanted.as_mut_ptr(),
            4
        )),
        CKR_ATTRIBUTE_SENSITIVE
    );
    let none = CK_UNAVAILABLE_INFORMATION;
    assert_eq!(
        Vec::from_iter(wanted.iter().map(|it| it.ulValueLen)),
        [none, none, none, 3]
    );
    assert_eq!(room, [[0; 8], [0; 8], [0; 8], *b"key\0\0\0\0\0"]);
}

#[test]
fn sessions_own_their_objects_and_a_reader_changes_nothing() {
    let mut rig = Rig::new();
    let [_, key] = rig.store("k", &Pair::ec(Curve::P256));
    let writer = std::mem::replace(&mut rig.session, open(0));
    assert_eq!(rig.destroy(key), CKR_SESSION_READ_ONLY);
    assert_eq!(
        rig.set(key, template![CKA_LABEL: "x"]),
        CKR_SESSION_READ_ONLY
    );
    assert_eq!(rig.generate_p256(vec![]), Err(CKR_SESSION_READ_ONLY));
    let temporary = rig
        .generate(CKM_AES_KEY_GEN, template![CKA_VALUE_LEN: 16])
        .unwrap();
    let reader = std::mem::replace(&mut rig.session, writer);
    assert_eq!(rig.find(template![CKA_TOKEN: false]), [temporary]);
    assert_eq!(
        [reader; 2].map(|it| call!(C_CloseSession(it))),
        [CKR_OK, CKR_SESSION_HANDLE_INVALID]
    );
    assert_eq!(
        rig.get(temporary, CKA_VALUE),
        Err(CKR_OBJECT_HANDLE_INVALID)
    );
    assert_eq!(rig.tee.list_keys().unwrap().len(), 1);
}

#[test]
fn any_pin_logs_in_until_the_last_session_closes() {
    let rig = Rig::new();
    let state = |session| {
        let mut info = CK_SESSION_INFO::default();
        assert_eq!(call!(C_GetSessionInfo(session, &mut info)), CKR_OK);
        info.state
    };
    let log_in = || call!(C_Login(rig.session, CKU_USER, pointer(b"any"), 3));
    assert_eq!([log_in(), log_in()], [CKR_OK, CKR_USER_ALREADY_LOGGED_IN]);
    assert_eq!(state(open(0)), CKS_RO_USER_FUNCTIONS);
    assert_eq!(call!(C_CloseAllSessions(0)), CKR_OK);
    assert_eq!(state(open(0)), CKS_RO_PUBLIC_SESSION);
}

#[test]
fn bad_calls_get_the_standards_codes() {
    let (rig, mut count) = (Rig::new(), 0);
    let [_, key] = rig.store("k", &Pair::ec(Curve::P256));
    let session = rig.session;
    assert_eq!(
        call!(C_Initialize(null_mut())),
        CKR_CRYPTOKI_ALREADY_INITIALIZED
    );
    assert_eq!(call!(C_GetTokenInfo(0, null_mut())), CKR_ARGUMENTS_BAD);
    assert_eq!(call!(C_GetTokenInfo(1, null_mut())), CKR_SLOT_ID_INVALID);
    assert_eq!(
        (call!(C_GetSlotList(CK_TRUE, &mut 9, &mut count)), count),
        (CKR_BUFFER_TOO_SMALL, 1)
    );
    assert_eq!(
        call!(C_FindObjectsInit(session, null_mut(), 1)),
        CKR_ARGUMENTS_BAD
    );
    assert_eq!(
        call!(C_FindObjectsFinal(session)),
        CKR_OPERATION_NOT_INITIALIZED
    );
    assert_eq!(
        call!(C_SignInit(session, &mut plain(CKM_MD5), key)),
        CKR_MECHANISM_INVALID
    );
    assert_eq!(
        call!(C_SignInit(session, &mut plain(CKM_RSA_PKCS_PSS), key)),
        CKR_MECHANISM_PARAM_INVALID
    );
    assert_eq!(
        call!(C_SignInit(session, &mut plain(CKM_ECDSA), 99)),
        CKR_KEY_HANDLE_INVALID
    );
    assert_eq!(
        call!(C_InitToken(0, null_mut(), 0, null_mut())),
        CKR_FUNCTION_NOT_SUPPORTED
    );
    assert_eq!(call!(C_Finalize(null_mut())), CKR_OK);
    assert_eq!(call!(C_CloseSession(session)), CKR_CRYPTOKI_NOT_INITIALIZED);
}

#[test]
fn threads_sign_while_children_go_on_or_start_afresh() {
    let (mut rig, pair) = (Rig::new(), Pair::ed25519());
    let [_, key] = rig.store("k", &pair);
    let expected = Ok(reference::sign(&pair, Scheme::Ed25519, b"m"));
    let signs = |session, key| sign(session, plain(CKM_EDDSA), key, b"m") == expected;
    let is_over = AtomicBool::new(false);
    let statuses = thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                let session = open(0);
                assert!(signs(session, key));
                while !is_over.load(Relaxed) {
                    assert!(signs(session, key));
                }
            });
        }
        let statuses = [false, true, false, true].map(|starts_afresh| {
            in_child(|| {
                if !starts_afresh {
                    return signs(rig.session, key);
                }
                let is_new = call!(C_Initialize(null_mut())) == CKR_OK
                    && call!(C_CloseSession(rig.session)) == CKR_SESSION_HANDLE_INVALID;
                rig.session = open(0);
                is_new && signs(rig.session, rig.one(CKO_PRIVATE_KEY, "k"))
            })
        });
        is_over.store(true, Relaxed);
        statuses
    });
    assert_eq!(statuses, [0; 4]);
    assert!(signs(rig.session, key));
}

/// The status of a child that exits with zero if `work` says so.
fn in_child(work: impl FnOnce() -> bool) -> i32 {
    let mut status = -1;
    // SAFETY: the child runs `work` and ends without returning to the harness.
    unsafe {
        match libc::fork() {
            0 => {
                let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
                libc::_exit(i32::from(!outcome.unwrap_or(false)))
            }
            child => libc::waitpid(child, &mut status, 0),
        }
    };
    status
}
