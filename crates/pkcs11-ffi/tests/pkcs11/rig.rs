//! A caller of the module. A process has one token, so the tests take turns.

use std::ptr::null_mut;
use std::sync::{Mutex, MutexGuard, PoisonError};

use cryptoki_sys::*;
use gp_transport::{PublicKey, Tee};

pub type Attributes = Vec<(CK_ATTRIBUTE_TYPE, Vec<u8>)>;
pub type Handle = CK_OBJECT_HANDLE;
pub type Outcome<T> = Result<T, CK_RV>;

pub const P256: &[u8] = b"\x06\x08\x2a\x86\x48\xce\x3d\x03\x01\x07";

/// Calls a function of the module.
macro_rules! call {
    ($name:ident($($argument:expr),*)) => {{
        let function = $crate::rig::functions().$name.unwrap();
        // SAFETY: the tests' pointers are null or to their own variables, with the true lengths.
        unsafe { function($($argument),*) }
    }};
}

macro_rules! template {
    ($($attribute:ident: $value:expr),* $(,)?) => {
        vec![$(($attribute, $crate::rig::Encode::encode($value))),*]
    };
}

pub(crate) use {call, template};

pub trait Encode {
    fn encode(self) -> Vec<u8>;
}

impl Encode for bool {
    fn encode(self) -> Vec<u8> {
        vec![self.into()]
    }
}

impl Encode for CK_ULONG {
    fn encode(self) -> Vec<u8> {
        self.to_ne_bytes().into()
    }
}

impl<T: AsRef<[u8]> + ?Sized> Encode for &T {
    fn encode(self) -> Vec<u8> {
        self.as_ref().into()
    }
}

pub struct Rig {
    pub session: CK_SESSION_HANDLE,
    /// Another front end on the same store.
    pub tee: Tee,
    _turn: MutexGuard<'static, ()>,
}

pub fn functions() -> &'static CK_FUNCTION_LIST_3_2 {
    let (mut version, mut found) = (CK_VERSION { major: 3, minor: 2 }, null_mut());
    // SAFETY: both are ours, and the module's lists are static.
    unsafe {
        assert_eq!(
            teasel_pkcs11::C_GetInterface(null_mut(), &mut version, &mut found, 0),
            CKR_OK
        );
        &*(*found).pFunctionList.cast()
    }
}

pub fn checked(code: CK_RV) -> Outcome<()> {
    (code == CKR_OK).then_some(()).ok_or(code)
}

pub fn open(flags: CK_FLAGS) -> CK_SESSION_HANDLE {
    let (flags, mut session) = (CKF_SERIAL_SESSION | flags, 0);
    assert_eq!(
        call!(C_OpenSession(0, flags, null_mut(), None, &mut session)),
        CKR_OK
    );
    session
}

pub fn plain(mechanism: CK_MECHANISM_TYPE) -> CK_MECHANISM {
    CK_MECHANISM {
        mechanism,
        ..Default::default()
    }
}

pub fn with<T>(mechanism: CK_MECHANISM_TYPE, parameter: &T) -> CK_MECHANISM {
    CK_MECHANISM {
        mechanism,
        pParameter: (&raw const *parameter).cast_mut().cast(),
        ulParameterLen: size_of::<T>() as _,
    }
}

pub fn pointer(bytes: &[u8]) -> *mut u8 {
    bytes.as_ptr().cast_mut()
}

pub fn raw(attributes: &Attributes) -> Vec<CK_ATTRIBUTE> {
    let one = |(attribute, value): &(_, Vec<u8>)| CK_ATTRIBUTE {
        type_: *attribute,
        pValue: pointer(value).cast(),
        ulValueLen: value.len() as _,
    };
    attributes.iter().map(one).collect()
}

/// Asks `step` for the length, and then for the output.
pub fn output(step: impl Fn(*mut u8, &mut CK_ULONG) -> CK_RV) -> Outcome<Vec<u8>> {
    let mut len = 0;
    checked(step(null_mut(), &mut len))?;
    let mut bytes = vec![0; len as usize];
    checked(step(bytes.as_mut_ptr(), &mut len))?;
    bytes.truncate(len as usize);
    Ok(bytes)
}

pub fn sign(
    session: CK_SESSION_HANDLE,
    mut mechanism: CK_MECHANISM,
    key: Handle,
    data: &[u8],
) -> Outcome<Vec<u8>> {
    checked(call!(C_SignInit(session, &mut mechanism, key)))?;
    output(|to, len| call!(C_Sign(session, pointer(data), data.len() as _, to, len)))
}

/// How many calls the module makes to the TEE during `work`.
pub fn calls(work: impl FnOnce()) -> u64 {
    let before = teasel_frontend::counter("calls").unwrap();
    work();
    teasel_frontend::counter("calls").unwrap() - before
}

impl Rig {
    /// An empty token, and a session that may write.
    pub fn new() -> Rig {
        static TURN: Mutex<()> = Mutex::new(());
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let tee = teasel_conformance::tee();
        let library = tee.config().library.as_ref().unwrap();
        teasel_frontend::settings::set("LIBRARY", library.to_str().unwrap()).unwrap();
        for key in tee.list_keys().unwrap() {
            tee.delete_key(&key.name).unwrap();
        }
        for secret in tee.list_secrets().unwrap() {
            tee.delete_secret(&secret.name).unwrap();
        }
        assert_eq!(call!(C_Initialize(null_mut())), CKR_OK);
        Rig {
            session: open(CKF_RW_SESSION),
            tee,
            _turn: turn,
        }
    }

    pub fn find(&self, template: Attributes) -> Vec<Handle> {
        let (mut raw, mut found, mut count) = (raw(&template), vec![0; 4096], 0);
        assert_eq!(
            call!(C_FindObjectsInit(
                self.session,
                raw.as_mut_ptr(),
                raw.len() as _
            )),
            CKR_OK
        );
        assert_eq!(
            call!(C_FindObjects(
                self.session,
                found.as_mut_ptr(),
                4096,
                &mut count
            )),
            CKR_OK
        );
        assert_eq!(call!(C_FindObjectsFinal(self.session)), CKR_OK);
        found[..count as usize].into()
    }

    #[track_caller]
    pub fn one(&self, class: CK_OBJECT_CLASS, label: &str) -> Handle {
        let found = self.find(template![CKA_CLASS: class, CKA_LABEL: label]);
        assert_eq!(found.len(), 1, "{label}");
        found[0]
    }

    pub fn get(&self, object: Handle, type_: CK_ATTRIBUTE_TYPE) -> Outcome<Vec<u8>> {
        output(|to, len| {
            let mut attribute = CK_ATTRIBUTE {
                type_,
                pValue: to.cast(),
                ulValueLen: *len,
            };
            let code = call!(C_GetAttributeValue(self.session, object, &mut attribute, 1));
            *len = attribute.ulValueLen;
            code
        })
    }

    #[track_caller]
    pub fn assert_has(&self, object: Handle, expected: Attributes) {
        for (attribute, value) in expected {
            assert_eq!(self.get(object, attribute), Ok(value), "{attribute:#x}");
        }
    }

    pub fn public_key(&self, object: Handle) -> PublicKey {
        PublicKey::from_der(&self.get(object, CKA_PUBLIC_KEY_INFO).unwrap()).unwrap()
    }

    pub fn set(&self, object: Handle, template: Attributes) -> CK_RV {
        let mut raw = raw(&template);
        call!(C_SetAttributeValue(
            self.session,
            object,
            raw.as_mut_ptr(),
            raw.len() as _
        ))
    }

    pub fn create(&self, template: Attributes) -> Outcome<Handle> {
        let (mut raw, mut object) = (raw(&template), 0);
        checked(call!(C_CreateObject(
            self.session,
            raw.as_mut_ptr(),
            raw.len() as _,
            &mut object
        )))?;
        Ok(object)
    }

    pub fn destroy(&self, object: Handle) -> CK_RV {
        call!(C_DestroyObject(self.session, object))
    }

    /// The handles of the public and the private key.
    pub fn generate_pair(
        &self,
        mechanism: CK_MECHANISM_TYPE,
        public: Attributes,
        private: Attributes,
    ) -> Outcome<[Handle; 2]> {
        let (mut first, mut second, mut keys) = (raw(&public), raw(&private), [0; 2]);
        let [public_key, private_key] = &mut keys;
        checked(call!(C_GenerateKeyPair(
            self.session,
            &mut plain(mechanism),
            first.as_mut_ptr(),
            first.len() as _,
            second.as_mut_ptr(),
            second.len() as _,
            public_key,
            private_key
        )))?;
        Ok(keys)
    }

    pub fn generate_p256(&self, private: Attributes) -> Outcome<[Handle; 2]> {
        let private = [template![CKA_TOKEN: true], private].concat();
        self.generate_pair(CKM_EC_KEY_PAIR_GEN, template![CKA_EC_PARAMS: P256], private)
    }

    pub fn generate(&self, mechanism: CK_MECHANISM_TYPE, template: Attributes) -> Outcome<Handle> {
        let (mut raw, mut key) = (raw(&template), 0);
        checked(call!(C_GenerateKey(
            self.session,
            &mut plain(mechanism),
            raw.as_mut_ptr(),
            raw.len() as _,
            &mut key
        )))?;
        Ok(key)
    }

    pub fn verify(
        &self,
        mut mechanism: CK_MECHANISM,
        key: Handle,
        data: &[u8],
        signature: &[u8],
    ) -> CK_RV {
        assert_eq!(
            call!(C_VerifyInit(self.session, &mut mechanism, key)),
            CKR_OK
        );
        call!(C_Verify(
            self.session,
            pointer(data),
            data.len() as _,
            pointer(signature),
            signature.len() as _
        ))
    }

    pub fn encrypt(
        &self,
        mut mechanism: CK_MECHANISM,
        key: Handle,
        data: &[u8],
    ) -> Outcome<Vec<u8>> {
        checked(call!(C_EncryptInit(self.session, &mut mechanism, key)))?;
        output(|to, len| {
            call!(C_Encrypt(
                self.session,
                pointer(data),
                data.len() as _,
                to,
                len
            ))
        })
    }

    pub fn decrypt(
        &self,
        mut mechanism: CK_MECHANISM,
        key: Handle,
        data: &[u8],
    ) -> Outcome<Vec<u8>> {
        checked(call!(C_DecryptInit(self.session, &mut mechanism, key)))?;
        output(|to, len| {
            call!(C_Decrypt(
                self.session,
                pointer(data),
                data.len() as _,
                to,
                len
            ))
        })
    }

    /// Stores `pair` through the other front end, and finds its public and private key.
    pub fn store(&self, name: &str, pair: &teasel_conformance::Pair) -> [Handle; 2] {
        self.tee
            .import_key(name, pair.parts(), &Default::default())
            .unwrap();
        [CKO_PUBLIC_KEY, CKO_PRIVATE_KEY].map(|class| self.one(class, name))
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        call!(C_Finalize(null_mut()));
    }
}
