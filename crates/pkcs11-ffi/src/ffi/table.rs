//! The lists of functions, and the three symbols that hand them out.

use std::ffi::CStr;

use cryptoki_sys::*;

use super::arguments::{Buffer, Out};
use super::{crypto, entry, objects, slots};

const NAME: &CStr = c"PKCS 11";

/// Each version's list begins with all of the one before, so one layout serves them all. The
/// newest comes first, and the last is the one from before there were interfaces.
static LISTS: [CK_FUNCTION_LIST_3_2; 4] = [
    list::<3, 2>(),
    list::<3, 1>(),
    list::<3, 0>(),
    list::<2, 40>(),
];

/// Only a caller that asks for version 3.2 is given it, as others may refuse what they do not know.
static DEFAULT: usize = 2;

static INTERFACES: Interfaces =
    Interfaces([interface(0), interface(1), interface(2), interface(3)]);

struct Interfaces([CK_INTERFACE; 4]);

// SAFETY: the pointers are to statics, which nobody writes.
unsafe impl Sync for Interfaces {}

/// Gives the functions of version 2.40.
///
/// # Safety
/// `list` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn C_GetFunctionList(list: *mut *mut CK_FUNCTION_LIST) -> CK_RV {
    // SAFETY: the caller's promise.
    entry(|| unsafe { Out::new(list) }?.set(INTERFACES.0[3].pFunctionList.cast()))
}

/// Lists the interfaces.
///
/// # Safety
/// `count` is null or writable, and `list` is null or has room for that many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn C_GetInterfaceList(
    list: *mut CK_INTERFACE,
    count: *mut CK_ULONG,
) -> CK_RV {
    // SAFETY: the caller's promise.
    entry(|| unsafe { Buffer::new(list, count) }?.fill(&INTERFACES.0))
}

/// Gives the interface that has a name, a version and some flags.
///
/// # Safety
/// `name` is null or a C string, `version` is null or readable, and `found` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn C_GetInterface(
    name: *mut CK_UTF8CHAR,
    version: *mut CK_VERSION,
    found: *mut *mut CK_INTERFACE,
    flags: CK_FLAGS,
) -> CK_RV {
    entry(|| {
        // SAFETY: the caller's promise.
        let (is_ours, version, found) = unsafe {
            (
                name.is_null() || CStr::from_ptr(name.cast()) == NAME,
                version.as_ref(),
                Out::new(found)?,
            )
        };
        let numbers = |version: &CK_VERSION| (version.major, version.minor);
        let at = version.map_or(Some(DEFAULT), |wanted| {
            LISTS
                .iter()
                .position(|list| numbers(&list.version) == numbers(wanted))
        });
        let at = at.filter(|_| is_ours && flags == 0);
        found.set((&raw const INTERFACES.0[at.ok_or(CKR_ARGUMENTS_BAD)?]).cast_mut())
    })
}

const fn interface(at: usize) -> CK_INTERFACE {
    CK_INTERFACE {
        pInterfaceName: NAME.as_ptr().cast_mut().cast(),
        pFunctionList: (&raw const LISTS[at]).cast_mut().cast(),
        // Not CKF_INTERFACE_FORK_SAFE: a long digest under way stays with the parent.
        flags: 0,
    }
}

/// A function that refuses, with as many arguments as there are letters.
macro_rules! unsupported {
    ($($argument:ident)*) => {{
        extern "C" fn refuse<$($argument),*>($(_: $argument),*) -> CK_RV {
            CKR_FUNCTION_NOT_SUPPORTED
        }
        Some(refuse)
    }};
}

const fn list<const MAJOR: u8, const MINOR: u8>() -> CK_FUNCTION_LIST_3_2 {
    CK_FUNCTION_LIST_3_2 {
        version: CK_VERSION {
            major: MAJOR,
            minor: MINOR,
        },
        C_Initialize: Some(slots::initialize),
        C_Finalize: Some(slots::finalize),
        C_GetInfo: Some(slots::info::<MAJOR, MINOR>),
        C_GetFunctionList: Some(C_GetFunctionList),
        C_GetSlotList: Some(slots::slot_list),
        C_GetSlotInfo: Some(slots::slot_info),
        C_GetTokenInfo: Some(slots::token_info),
        C_GetMechanismList: Some(slots::mechanism_list),
        C_GetMechanismInfo: Some(slots::mechanism_info),
        // It would have to destroy every key.
        C_InitToken: unsupported!(A B C D),
        C_InitPIN: Some(slots::init_pin),
        C_SetPIN: Some(slots::set_pin),
        C_OpenSession: Some(slots::open_session),
        C_CloseSession: Some(slots::close_session),
        C_CloseAllSessions: Some(slots::close_all_sessions),
        C_GetSessionInfo: Some(slots::session_info),
        C_GetOperationState: unsupported!(A B C),
        C_SetOperationState: unsupported!(A B C D E),
        C_Login: Some(slots::log_in),
        C_Logout: Some(slots::log_out),
        C_CreateObject: Some(objects::create),
        C_CopyObject: unsupported!(A B C D E),
        C_DestroyObject: Some(objects::destroy),
        C_GetObjectSize: Some(objects::size),
        C_GetAttributeValue: Some(objects::get),
        C_SetAttributeValue: Some(objects::set),
        C_FindObjectsInit: Some(objects::start_search),
        C_FindObjects: Some(objects::search),
        C_FindObjectsFinal: Some(objects::end_search),
        C_EncryptInit: Some(crypto::start::<CKF_ENCRYPT>),
        C_Encrypt: Some(crypto::whole::<CKF_ENCRYPT>),
        C_EncryptUpdate: Some(crypto::update_cipher::<CKF_ENCRYPT>),
        C_EncryptFinal: Some(crypto::finish::<CKF_ENCRYPT>),
        C_DecryptInit: Some(crypto::start::<CKF_DECRYPT>),
        C_Decrypt: Some(crypto::whole::<CKF_DECRYPT>),
        C_DecryptUpdate: Some(crypto::update_cipher::<CKF_DECRYPT>),
        C_DecryptFinal: Some(crypto::finish::<CKF_DECRYPT>),
        C_DigestInit: Some(crypto::start_digest),
        C_Digest: Some(crypto::whole::<CKF_DIGEST>),
        C_DigestUpdate: Some(crypto::update::<CKF_DIGEST>),
        C_DigestKey: unsupported!(A B),
        C_DigestFinal: Some(crypto::finish::<CKF_DIGEST>),
        C_SignInit: Some(crypto::start::<CKF_SIGN>),
        C_Sign: Some(crypto::whole::<CKF_SIGN>),
        C_SignUpdate: Some(crypto::update::<CKF_SIGN>),
        C_SignFinal: Some(crypto::finish::<CKF_SIGN>),
        C_SignRecoverInit: unsupported!(A B C),
        C_SignRecover: unsupported!(A B C D E),
        C_VerifyInit: Some(crypto::start::<CKF_VERIFY>),
        C_Verify: Some(crypto::verify),
        C_VerifyUpdate: Some(crypto::update::<CKF_VERIFY>),
        C_VerifyFinal: Some(crypto::finish_verifying),
        C_VerifyRecoverInit: unsupported!(A B C),
        C_VerifyRecover: unsupported!(A B C D E),
        C_DigestEncryptUpdate: unsupported!(A B C D E),
        C_DecryptDigestUpdate: unsupported!(A B C D E),
        C_SignEncryptUpdate: unsupported!(A B C D E),
        C_DecryptVerifyUpdate: unsupported!(A B C D E),
        C_GenerateKey: Some(objects::generate_secret),
        C_GenerateKeyPair: Some(objects::generate_pair),
        C_WrapKey: unsupported!(A B C D E F),
        C_UnwrapKey: unsupported!(A B C D E F G H),
        C_DeriveKey: Some(objects::derive),
        C_SeedRandom: Some(crypto::seed),
        C_GenerateRandom: Some(crypto::random),
        C_GetFunctionStatus: Some(slots::not_parallel),
        C_CancelFunction: Some(slots::not_parallel),
        C_WaitForSlotEvent: Some(slots::wait_for_event),
        C_GetInterfaceList: Some(C_GetInterfaceList),
        C_GetInterface: Some(C_GetInterface),
        C_LoginUser: Some(slots::log_in_by_name),
        C_SessionCancel: Some(slots::cancel),
        C_MessageEncryptInit: unsupported!(A B C),
        C_EncryptMessage: unsupported!(A B C D E F G H I),
        C_EncryptMessageBegin: unsupported!(A B C D E),
        C_EncryptMessageNext: unsupported!(A B C D E F G H),
        C_MessageEncryptFinal: unsupported!(A),
        C_MessageDecryptInit: unsupported!(A B C),
        C_DecryptMessage: unsupported!(A B C D E F G H I),
        C_DecryptMessageBegin: unsupported!(A B C D E),
        C_DecryptMessageNext: unsupported!(A B C D E F G H),
        C_MessageDecryptFinal: unsupported!(A),
        C_MessageSignInit: unsupported!(A B C),
        C_SignMessage: unsupported!(A B C D E F G),
        C_SignMessageBegin: unsupported!(A B C),
        C_SignMessageNext: unsupported!(A B C D E F G),
        C_MessageSignFinal: unsupported!(A),
        C_MessageVerifyInit: unsupported!(A B C),
        C_VerifyMessage: unsupported!(A B C D E F G),
        C_VerifyMessageBegin: unsupported!(A B C),
        C_VerifyMessageNext: unsupported!(A B C D E F G),
        C_MessageVerifyFinal: unsupported!(A),
        C_EncapsulateKey: Some(objects::encapsulate),
        C_DecapsulateKey: Some(objects::decapsulate),
        C_VerifySignatureInit: unsupported!(A B C D E),
        C_VerifySignature: unsupported!(A B C),
        C_VerifySignatureUpdate: unsupported!(A B C),
        C_VerifySignatureFinal: unsupported!(A),
        C_GetSessionValidationFlags: unsupported!(A B C),
        C_AsyncComplete: unsupported!(A B C),
        C_AsyncGetID: unsupported!(A B C),
        C_AsyncJoin: unsupported!(A B C D E),
        C_WrapKeyAuthenticated: unsupported!(A B C D E F G H),
        C_UnwrapKeyAuthenticated: unsupported!(A B C D E F G H I J),
    }
}
