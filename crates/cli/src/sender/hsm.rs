//! A sender whose key stays in a PKCS#11 token, which is only ever asked to sign.

use const_oid::db::rfc5912::SECP_256_R_1;
use cryptoki::context::{CInitializeArgs, CInitializeFlags, Pkcs11};
use cryptoki::error::{Error, RvError};
use cryptoki::mechanism::Mechanism;
use cryptoki::object::{Attribute, AttributeType, ObjectClass, ObjectHandle};
use cryptoki::session::{Session, UserType};
use cryptoki::slot::{Slot, TokenInfo};
use cryptoki::types::AuthPin;
use der::asn1::OctetStringRef;
use der::{Decode, Encode};
use teasel_fleet::Sender;

use super::uri::Uri;
use crate::failure::{Cause, Failure, Result};
use crate::files;
use crate::key_source::Password;

/// Bytes in an uncompressed P-256 point.
const POINT_LEN: usize = 65;

pub fn open(uri: &Uri, password: &Password) -> Result<Sender<'static>> {
    let module = Pkcs11::new(&uri.module).map_err(|error| {
        let message = format!("cannot load {}: {error}", files::name_of(&uri.module));
        Failure::new(Cause::BadInput, message)
    })?;
    module.initialize(CInitializeArgs::new(CInitializeFlags::OS_LOCKING_OK))?;
    let (slot, token) = find_token(&module, uri)?;
    let session = module.open_ro_session(slot)?;
    let pin = pin(uri, &token, password)?;
    if pin.is_some() || token.login_required() {
        session.login(UserType::User, pin.as_ref())?;
    }

    let mut template = vec![Attribute::Class(ObjectClass::PRIVATE_KEY)];
    template.extend(uri.object.clone().map(Attribute::Label));
    template.extend(uri.id.clone().map(Attribute::Id));
    let key = only(
        session.find_objects(&template)?,
        "private key",
        "object or id",
    )?;
    let point = public_point(&session, key)?;
    let sign = move |digest: &[u8; 32]| {
        (session.sign(&Mechanism::Ecdsa, key, digest)).map_err(|error| error.to_string())
    };
    Ok(Sender::elsewhere(&point, Box::new(sign))?)
}

/// There must be just one, or the PIN might be tried on another token and lock it.
fn find_token(module: &Pkcs11, uri: &Uri) -> Result<(Slot, TokenInfo)> {
    let mut found = Vec::new();
    for slot in module.get_slots_with_initialized_token()? {
        let token = module.get_token_info(slot)?;
        let fields = [
            (&uri.token, token.label()),
            (&uri.manufacturer, token.manufacturer_id()),
            (&uri.model, token.model()),
            (&uri.serial, token.serial_number()),
        ];
        let fits = |(wanted, is): (&Option<Vec<u8>>, &str)| {
            wanted.as_ref().is_none_or(|wanted| wanted == is.as_bytes())
        };
        if fields.into_iter().all(fits) && uri.slot.is_none_or(|id| id == slot.id()) {
            found.push((slot, token));
        }
    }
    only(found, "token", "token or serial")
}

/// `None` for a token that needs no PIN, or has a keypad of its own.
fn pin(uri: &Uri, token: &TokenInfo, password: &Password) -> Result<Option<AuthPin>> {
    let subject = format!("the token {}", crate::terminal::plain(token.label()));
    let must_ask = token.login_required() && !token.protected_authentication_path();
    let pin = match (&uri.pin, &uri.pin_file, password) {
        (Some(pin), ..) => pin.clone(),
        (_, Some(file), _) => Password::File(file).fetch(&subject)?,
        (.., Password::Prompt(_)) if !must_ask => return Ok(None),
        _ => password.fetch(&subject)?,
    };
    let pin = str::from_utf8(&pin).map_err(|_| Failure::new(Cause::BadInput, "a PIN is UTF-8"))?;
    Ok(Some(pin.into()))
}

/// A private key does not tell its public half, which is an object of the same identifier.
fn public_point(session: &Session, key: ObjectHandle) -> Result<Vec<u8>> {
    let wanted = [
        AttributeType::EcParams,
        AttributeType::Id,
        AttributeType::Label,
    ];
    let attributes = session.get_attributes(key, &wanted)?;
    if !attributes.contains(&Attribute::EcParams(SECP_256_R_1.to_der()?)) {
        return Err(teasel_fleet::Error::BadSender.into());
    }
    let tie = attributes.into_iter().find(|attribute| {
        matches!(attribute, Attribute::Id(bytes) | Attribute::Label(bytes) if !bytes.is_empty())
    });
    let mut template = vec![Attribute::Class(ObjectClass::PUBLIC_KEY)];
    template.extend(tie);
    let found = session.find_objects(&template)?;
    let public = only(found, "public half of the key", "an id to both halves")?;
    match session
        .get_attributes(public, &[AttributeType::EcPoint])?
        .pop()
    {
        // The standard wraps it in an octet string, but some modules do not.
        Some(Attribute::EcPoint(point)) if point.len() == POINT_LEN => Ok(point),
        Some(Attribute::EcPoint(der)) => Ok(<&OctetStringRef>::from_der(&der)?.as_bytes().to_vec()),
        _ => Err(teasel_fleet::Error::BadSender.into()),
    }
}

fn only<T>(mut found: Vec<T>, what: &str, remedy: &str) -> Result<T> {
    match (found.pop(), found.is_empty()) {
        (Some(one), true) => Ok(one),
        (None, _) => Err(Failure::new(
            Cause::NotFound,
            format!("it matches no {what}"),
        )),
        _ => {
            let message = format!("it matches more than one {what}; add {remedy}");
            Err(Failure::new(Cause::Usage, message))
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Pkcs11(RvError::PinIncorrect | RvError::PinLenRange, _) => {
                Failure::new(Cause::Denied, "the token refused the PIN")
            }
            Error::Pkcs11(RvError::PinLocked, _) => {
                Failure::new(Cause::Denied, "the PIN is locked")
            }
            _ => Failure::new(Cause::Other, error),
        }
    }
}
