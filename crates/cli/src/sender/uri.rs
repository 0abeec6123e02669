//! The part of a PKCS#11 URI (RFC 7512) that picks a private key.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use zeroize::Zeroizing;

#[derive(Default)]
pub struct Uri {
    pub module: PathBuf,
    pub token: Option<Vec<u8>>,
    pub manufacturer: Option<Vec<u8>>,
    pub model: Option<Vec<u8>>,
    pub serial: Option<Vec<u8>>,
    pub slot: Option<u64>,
    pub object: Option<Vec<u8>>,
    pub id: Option<Vec<u8>>,
    pub pin: Option<Zeroizing<Vec<u8>>>,
    pub pin_file: Option<PathBuf>,
}

const KNOWN: &str = "token, manufacturer, model, serial, slot-id, object, id and type, \
                     and after '?' module-path, pin-source and pin-value";

impl Uri {
    /// `None` if `text` is no such URI at all.
    pub fn parse(text: &str) -> Option<Result<Uri, String>> {
        let (scheme, rest) = text.split_once(':')?;
        (scheme.eq_ignore_ascii_case("pkcs11")).then(|| Uri::from_attributes(rest))
    }

    fn from_attributes(text: &str) -> Result<Uri, String> {
        let (path, query) = text.split_once('?').unwrap_or((text, ""));
        let as_path = |bytes: &[u8]| PathBuf::from(OsString::from_vec(bytes.to_vec()));
        let (mut uri, mut seen) = (Uri::default(), Vec::new());
        let attributes = path.split(';').chain(query.split('&'));
        for attribute in attributes.filter(|attribute| !attribute.is_empty()) {
            let (name, value) =
                (attribute.split_once('=')).ok_or("a part of it is not NAME=VALUE")?;
            if seen.contains(&name) {
                return Err(format!("it has {name} twice"));
            }
            seen.push(name);
            let bytes: Vec<u8> = percent_decode_str(value).collect();
            match name {
                "token" => uri.token = Some(bytes),
                "manufacturer" => uri.manufacturer = Some(bytes),
                "model" => uri.model = Some(bytes),
                "serial" => uri.serial = Some(bytes),
                "slot-id" => uri.slot = Some(value.parse().or(Err("slot-id is not a number"))?),
                "object" => uri.object = Some(bytes),
                "id" => uri.id = Some(bytes),
                "type" if value == "private" => {}
                "type" => return Err("its type must be private".into()),
                "module-path" => uri.module = as_path(&bytes),
                "pin-value" => uri.pin = Some(bytes.into()),
                "pin-source" => {
                    uri.pin_file = Some(as_path(bytes.strip_prefix(b"file:").unwrap_or(&bytes)));
                }
                // Ignoring it might pick another key than the one meant.
                _ => return Err(format!("it may have only {KNOWN}")),
            }
        }
        if uri.module.as_os_str().is_empty() {
            return Err("it must end with ?module-path= and the HSM's library".into());
        }
        Ok(uri)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_decoded() {
        let text = "PKCS11:token=A%20b;id=%00%ff;type=private?module-path=/m.so&pin-source=file:/p";
        let uri = Uri::parse(text).unwrap().unwrap();
        assert_eq!(
            [uri.token, uri.id],
            [Some(b"A b".into()), Some(vec![0, 0xff])]
        );
        assert_eq!(
            (uri.module, uri.pin_file),
            ("/m.so".into(), Some("/p".into()))
        );
        assert!(Uri::parse("keys/pkcs11:sender").is_none());
    }
}
