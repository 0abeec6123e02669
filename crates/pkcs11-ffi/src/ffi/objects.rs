//! The entry points that make, read, change and find objects.

use cryptoki_sys::*;

use super::arguments::{Buffer, Out, bytes, template};
use super::{in_session, mechanism};
use crate::error::{Result, require};
use crate::mechanism::Kind;
use crate::objects::{self, Object};
use crate::operations;
use crate::session::Output;

type Session = CK_SESSION_HANDLE;
type Handle = CK_OBJECT_HANDLE;

pub unsafe extern "C" fn create(
    session: Session,
    attributes: *mut CK_ATTRIBUTE,
    count: CK_ULONG,
    object: *mut Handle,
) -> CK_RV {
    in_session(session, |session| {
        // SAFETY: the standard's contract.
        let (template, object) = unsafe { (template(attributes, count)?, Out::new(object)?) };
        object.set(objects::create(session, &template)?)
    })
}

pub extern "C" fn destroy(session: Session, object: Handle) -> CK_RV {
    in_session(session, |session| objects::destroy(session, object))
}

pub unsafe extern "C" fn size(session: Session, object: Handle, size: *mut CK_ULONG) -> CK_RV {
    in_session(session, |_| {
        objects::resolve(object)?;
        // SAFETY: the standard's contract.
        unsafe { Out::new(size) }?.set(CK_UNAVAILABLE_INFORMATION)
    })
}

/// An attribute that cannot be given does not keep the others from being given.
pub unsafe extern "C" fn get(
    session: Session,
    object: Handle,
    attributes: *mut CK_ATTRIBUTE,
    count: CK_ULONG,
) -> CK_RV {
    const PARTIAL: [CK_RV; 3] = [
        CKR_ATTRIBUTE_SENSITIVE,
        CKR_ATTRIBUTE_TYPE_INVALID,
        CKR_BUFFER_TOO_SMALL,
    ];
    in_session(session, |_| {
        require(count == 0 || !attributes.is_null(), CKR_ARGUMENTS_BAD)?;
        let (object, mut outcome) = (objects::resolve(object)?, Ok(()));
        for at in 0..count as usize {
            // SAFETY: the standard's contract.
            match unsafe { fill(&object, attributes.add(at)) } {
                Err(error) if PARTIAL.contains(&error.code) => outcome = outcome.and(Err(error)),
                other => other?,
            }
        }
        outcome
    })
}

/// # Safety
/// `place` is an attribute whose value is null or has room for its length.
unsafe fn fill(object: &Object, place: *mut CK_ATTRIBUTE) -> Result {
    // SAFETY: the caller's promise.
    unsafe {
        let (wanted, len) = (place.read_unaligned(), &raw mut (*place).ulValueLen);
        let value = object.attribute(wanted.type_);
        let outcome =
            value.and_then(|value| Buffer::new(wanted.pValue.cast(), len)?.fill(&value[..]));
        outcome.inspect_err(|_| len.write_unaligned(CK_UNAVAILABLE_INFORMATION))
    }
}

pub unsafe extern "C" fn set(
    session: Session,
    object: Handle,
    attributes: *mut CK_ATTRIBUTE,
    count: CK_ULONG,
) -> CK_RV {
    in_session(session, |session| {
        // SAFETY: the standard's contract.
        objects::change(session, object, &unsafe { template(attributes, count) }?)
    })
}

pub unsafe extern "C" fn start_search(
    session: Session,
    attributes: *mut CK_ATTRIBUTE,
    count: CK_ULONG,
) -> CK_RV {
    in_session(session, |session| {
        // SAFETY: the standard's contract.
        session.start_search(&unsafe { template(attributes, count) }?)
    })
}

pub unsafe extern "C" fn search(
    session: Session,
    found: *mut Handle,
    mut most: CK_ULONG,
    count: *mut CK_ULONG,
) -> CK_RV {
    in_session(session, |session| {
        require(!found.is_null(), CKR_ARGUMENTS_BAD)?;
        // SAFETY: the standard's contract.
        let count = unsafe { Out::new(count) }?;
        let handles = session.next_found(most as usize)?;
        // SAFETY: by that contract there is room for `most`.
        unsafe { Buffer::new(found, &raw mut most) }?.fill(&handles)?;
        count.set(most)
    })
}

pub extern "C" fn end_search(session: Session) -> CK_RV {
    in_session(session, |session| session.end_search())
}

pub unsafe extern "C" fn generate_secret(
    session: Session,
    mechanism: *mut CK_MECHANISM,
    attributes: *mut CK_ATTRIBUTE,
    count: CK_ULONG,
    key: *mut Handle,
) -> CK_RV {
    in_session(session, |session| {
        // SAFETY: the standard's contract.
        let (mechanism, template, key) = unsafe {
            (
                mechanism::read(mechanism)?,
                template(attributes, count)?,
                Out::new(key)?,
            )
        };
        let Kind::GenerateSecret(code) = mechanism.kind else {
            return Err(CKR_MECHANISM_INVALID.into());
        };
        key.set(objects::generate_secret(session, code, &template)?)
    })
}

pub unsafe extern "C" fn generate_pair(
    session: Session,
    mechanism: *mut CK_MECHANISM,
    public: *mut CK_ATTRIBUTE,
    public_count: CK_ULONG,
    private: *mut CK_ATTRIBUTE,
    private_count: CK_ULONG,
    public_key: *mut Handle,
    private_key: *mut Handle,
) -> CK_RV {
    in_session(session, |session| {
        // SAFETY: the standard's contract.
        let (mechanism, public, private, public_key, private_key) = unsafe {
            (
                mechanism::read(mechanism)?,
                template(public, public_count)?,
                template(private, private_count)?,
                Out::new(public_key)?,
                Out::new(private_key)?,
            )
        };
        let Kind::GeneratePair(code) = mechanism.kind else {
            return Err(CKR_MECHANISM_INVALID.into());
        };
        let [public, private] = objects::generate_pair(session, code, &public, &private)?;
        public_key.set(public).and(private_key.set(private))
    })
}

pub unsafe extern "C" fn derive(
    session: Session,
    mechanism: *mut CK_MECHANISM,
    base: Handle,
    attributes: *mut CK_ATTRIBUTE,
    count: CK_ULONG,
    key: *mut Handle,
) -> CK_RV {
    in_session(session, |session| {
        // SAFETY: the standard's contract.
        let (mechanism, template, key) = unsafe {
            (
                mechanism::read(mechanism)?,
                template(attributes, count)?,
                Out::new(key)?,
            )
        };
        key.set(operations::derive(session, &mechanism, base, &template)?)
    })
}

pub unsafe extern "C" fn encapsulate(
    session: Session,
    mechanism: *mut CK_MECHANISM,
    public: Handle,
    attributes: *mut CK_ATTRIBUTE,
    count: CK_ULONG,
    ciphertext: *mut u8,
    len: *mut CK_ULONG,
    key: *mut Handle,
) -> CK_RV {
    in_session(session, |session| {
        // SAFETY: the standard's contract.
        let (mechanism, template, buffer) = unsafe {
            (
                mechanism::read(mechanism)?,
                template(attributes, count)?,
                Buffer::new(ciphertext, len)?,
            )
        };
        let needed = operations::ciphertext_len(&mechanism, public)?;
        if buffer.room().is_none_or(|room| room < needed) {
            return buffer.deliver(Output::Needs(needed));
        }
        // SAFETY: the standard's contract.
        let key = unsafe { Out::new(key) }?;
        let (ciphertext, handle) = operations::encapsulate(session, &mechanism, public, &template)?;
        buffer.fill(&ciphertext).and(key.set(handle))
    })
}

pub unsafe extern "C" fn decapsulate(
    session: Session,
    mechanism: *mut CK_MECHANISM,
    private: Handle,
    attributes: *mut CK_ATTRIBUTE,
    count: CK_ULONG,
    ciphertext: *mut u8,
    len: CK_ULONG,
    key: *mut Handle,
) -> CK_RV {
    in_session(session, |session| {
        // SAFETY: the standard's contract.
        let (mechanism, template, ciphertext, key) = unsafe {
            (
                mechanism::read(mechanism)?,
                template(attributes, count)?,
                bytes(ciphertext, len)?,
                Out::new(key)?,
            )
        };
        key.set(operations::decapsulate(
            session, &mechanism, private, &template, ciphertext,
        )?)
    })
}
