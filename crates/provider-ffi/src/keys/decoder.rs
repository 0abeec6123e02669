//! Reads key files, and both kinds of version 1.
//!
//! OpenSSL tries the decoders that it heard of last first, and [`crate::provider`] makes those
//! ours. Input that is not ours is passed over without a word, for the next decoder.

use der::{Decode, Encode, Length, SliceReader};
use gp_transport::{PublicKey, marker};
use teasel_frontend::{needs_newer_openssl, openssh};
use teasel_keyfile::KeyFile;
use zeroize::Zeroizing;

use super::key::Key;
use super::kind::{Kind, each_kind};
use super::refusal::{SEEN_UNDER_FIPS, check_properties, offer_unusable_key};
use super::stored::Stored;
use crate::ffi::evp::{DecodedKey, read_pem};
use crate::ffi::sys::{self, OSSL_KEYMGMT_SELECT_ALL, OSSL_KEYMGMT_SELECT_PRIVATE_KEY};
use crate::ffi::{Bio, Callback, Host, Offers, ParamList, Result, dispatch, invalid, names};

/// A DER decoder, for one kind of key.
struct Decoder {
    kind: Kind,
    host: Host,
}

/// The PEM decoder.
struct Unarmor(Host);

/// What a file of ours holds.
enum Found {
    File(KeyFile, PublicKey),
    Marked(DecodedKey),
}

/// Well above any key file of ours.
const FILE_LEN: usize = 16 * 1024;
const SEQUENCE: u8 = 0x30;
/// Replaces the outer tag of what our PEM decoder passes on. A property query can rank OpenSSL's
/// DER decoders before ours, and they must not take a marker for a key.
const CLAIMED: u8 = 0xf0;

pub fn offer(offers: &mut Offers) {
    let from_pem = dispatch::Decoder::<Unarmor>::new()
        .decoder_newctx(|host| Ok(Unarmor(host)))
        .decoder_decode(|own, input, next| unarmor(own.0, input, next));
    offers.add(c"DER", &format!("input=pem,{SEEN_UNDER_FIPS}"), from_pem);

    let from_der = dispatch::Decoder::<Decoder>::new()
        .decoder_does_selection(|selection| {
            Ok(selection == 0 || selection & OSSL_KEYMGMT_SELECT_PRIVATE_KEY != 0)
        })
        .decoder_decode(Decoder::decode)
        .decoder_export_object(|| Err(invalid("a stored key cannot move to another provider")));
    macro_rules! of_kind {
        ($kind:expr) => {
            let table = from_der.clone();
            let table = table.decoder_newctx(|host| Ok(Decoder { kind: $kind, host }));
            offer_kind($kind, &table, offers);
        };
    }
    each_kind!(of_kind);
}

fn offer_kind(kind: Kind, table: &dispatch::Decoder<Decoder>, offers: &mut Offers) {
    let structures: &[_] = match kind {
        Kind::Rsa | Kind::Ec => &["teasel", "type-specific", "PrivateKeyInfo"],
        Kind::Ed25519 | Kind::X25519 | Kind::MlDsa(_) | Kind::MlKem(_) => {
            &["teasel", "PrivateKeyInfo"]
        }
        // Its file is that of an RSA key.
        Kind::RsaPss => &[],
    };
    for structure in structures {
        let properties = format!("input=der,structure={structure},{SEEN_UNDER_FIPS}");
        offers.add(kind.name(), &properties, table.clone());
    }
}

fn unarmor(host: Host, mut input: Bio<'_>, next: Callback<'_>) -> Result<()> {
    let Some((_, mut der)) = private_key_block(&mut input)?.and_then(|block| read_pem(&block))
    else {
        return Ok(());
    };
    match Found::in_der(&der)? {
        Some(found) if found.kind().is_some() => {}
        Some(Found::File(_, public)) => return Err(needs_newer_openssl(public.key_type()).into()),
        Some(Found::Marked(_)) | None => return Ok(()),
    }
    der[0] = CLAIMED;
    // It names no type, because an RSA key's is known only once the key is open.
    let object = ParamList::new()
        .integer(names::OBJECT_TYPE, &sys::OSSL_OBJECT_PKEY)
        .text(names::OBJECT_STRUCTURE, c"teasel")
        .bytes(names::OBJECT_DATA, &der);
    // The loader for files drops the errors of the next decoder, but keeps ours.
    let outcome = next.call(object.params());
    outcome.or_else(|error| check_properties(host, None).and(Err(error)))
}

impl Decoder {
    fn decode(&self, mut input: Bio<'_>, next: Callback<'_>) -> Result<()> {
        let found = match sequence(&mut input)? {
            Some(der) => Found::in_der(&der)?,
            None => None,
        };
        let Some(found) = found.filter(|found| found.kind() == Some(self.kind)) else {
            return Ok(());
        };
        if openssh::check_program().is_err() {
            return offer_unusable_key(next);
        }
        // A marker must load whatever happens, or OpenSSL would take it for a key.
        if matches!(found, Found::File(..)) {
            // OpenSSL does not pass a program's own query on to the decoders that it runs.
            check_properties(self.host, None)?;
        }
        let key = found.into_key(self.kind)?;
        next.offer(key.kind.name(), key)
    }
}

impl Found {
    fn in_der(der: &[u8]) -> Result<Option<Found>> {
        if let Some(file) = KeyFile::from_der(der)? {
            let public = PublicKey::from_der(&file.public_key)?;
            return Ok(Some(Found::File(file, public)));
        }
        // Spares ordinary keys a second decoding. Every place is examined, as they are secret.
        let markers = der.windows(marker::LEN).filter_map(marker::parse).count();
        if markers == 0 {
            return Ok(None);
        }
        Ok(DecodedKey::from_der(der)?.map(Found::Marked))
    }

    fn kind(&self) -> Option<Kind> {
        match self {
            Found::File(_, public) => Kind::of(public.key_type()),
            Found::Marked(key) => [Kind::Rsa, Kind::Ec]
                .into_iter()
                .find(|kind| key.is(kind.name())),
        }
    }

    fn into_key(self, kind: Kind) -> Result<Key> {
        match self {
            Found::File(file, public) => {
                let stored = Stored::from_file(file);
                match stored.if_open().cloned() {
                    Some(opened) => Key::opened(&opened, Some(stored)),
                    None => Key::new(&public, Some(stored)),
                }
            }
            Found::Marked(decoded) => {
                let mut key = Key::empty(kind)?;
                Callback::collect(
                    |callback| decoded.export(callback),
                    |parts| key.import(OSSL_KEYMGMT_SELECT_ALL, parts),
                )?;
                Ok(key)
            }
        }
    }
}

/// The text of the next PEM block, if its label is one that a file of ours can have.
fn private_key_block(input: &mut Bio<'_>) -> Result<Option<Zeroizing<Vec<u8>>>> {
    const LABELS: [&str; 4] = [
        "PRIVATE KEY",
        "TEASEL PRIVATE KEY",
        "RSA PRIVATE KEY",
        "EC PRIVATE KEY",
    ];
    let (mut buffer, mut block) = (Zeroizing::new([0; 256]), Zeroizing::new(Vec::new()));
    loop {
        let line = input.read_line(&mut buffer)?;
        if line.is_empty() || block.len() + line.len() > FILE_LEN {
            return Ok(None);
        }
        if block.is_empty() {
            let text = line
                .strip_prefix("\u{feff}".as_bytes())
                .unwrap_or(line)
                .trim_ascii_end();
            match text
                .strip_prefix(b"-----BEGIN ")
                .and_then(|rest| rest.strip_suffix(b"-----"))
            {
                // All the room at once, so that growing leaves no copy of a secret behind.
                Some(label) if LABELS.iter().any(|own| own.as_bytes() == label) => {
                    block.reserve(FILE_LEN)
                }
                Some(_) => return Ok(None),
                None => continue,
            }
        }
        block.extend_from_slice(line);
        if line.starts_with(b"-----END ") {
            return Ok(Some(block));
        }
    }
}

/// The next DER object, if it is a SEQUENCE small enough to be a file of ours.
fn sequence(input: &mut Bio<'_>) -> Result<Option<Zeroizing<Vec<u8>>>> {
    let mut start = [0; 4];
    if !input.read_exact(&mut start)? || !matches!(start[0], SEQUENCE | CLAIMED) {
        return Ok(None);
    }
    let len = whole_len(&start[1..]).unwrap_or(0);
    if !(start.len()..=FILE_LEN).contains(&len) {
        return Ok(None);
    }
    let mut der = Zeroizing::new(vec![SEQUENCE; len]);
    der[1..start.len()].copy_from_slice(&start[1..]);
    Ok(input.read_exact(&mut der[start.len()..])?.then_some(der))
}

/// Bytes in a DER object, given those that follow its tag.
fn whole_len(after_tag: &[u8]) -> der::Result<usize> {
    let content = Length::decode(&mut SliceReader::new(after_tag)?)?;
    ((Length::ONE + content.encoded_len()?)? + content)?.try_into()
}
