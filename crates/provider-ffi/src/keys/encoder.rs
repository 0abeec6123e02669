//! Writes keys. The private form of a stored key is its key file.

use std::ffi::c_int;

use super::key::Key;
use super::kind::{Kind, each_kind};
use crate::ffi::builtin::{Builtin, Object};
use crate::ffi::sys::{
    OSSL_KEYMGMT_SELECT_PRIVATE_KEY as PRIVATE, OSSL_KEYMGMT_SELECT_PUBLIC_KEY as PUBLIC,
    OSSL_OP_ENCODER,
};
use crate::ffi::{Bio, Offers, Params, Passphrase, Result, dispatch, slot};

struct Encoder {
    format: Format,
    builtin: Object,
}

#[derive(Clone, Copy)]
enum Format {
    PrivatePem,
    PrivateDer,
    PublicPem,
    PublicDer,
    Text,
}

pub fn offer(offers: &mut Offers) {
    let common = dispatch::Encoder::<Encoder, Key>::new()
        .encoder_set_ctx_params(|own, params| {
            own.builtin.set::<slot::encoder_set_ctx_params>(params)
        })
        .encoder_encode(Encoder::encode);
    macro_rules! of_kind {
        ($kind:expr) => {
            of_kind!($kind, PrivatePem, PrivateDer, PublicPem, PublicDer, Text)
        };
        ($kind:expr, $($format:ident),*) => {{$(
            let table = common
                .clone()
                .encoder_newctx(|| Encoder::new($kind, Format::$format))
                .encoder_does_selection(|parts| Format::$format.builtin($kind)?.encodes(parts))
                .encoder_settable_ctx_params(|| Format::$format.settable($kind));
            offers.add($kind.name(), Format::$format.properties(), table);
        )*}};
    }
    each_kind!(of_kind);
}

impl Format {
    fn properties(self) -> &'static str {
        match self {
            Format::PrivatePem => "output=pem,structure=PrivateKeyInfo",
            Format::PrivateDer => "output=der,structure=PrivateKeyInfo",
            Format::PublicPem => "output=pem,structure=SubjectPublicKeyInfo",
            Format::PublicDer => "output=der,structure=SubjectPublicKeyInfo",
            Format::Text => "output=text",
        }
    }

    fn settable(self, kind: Kind) -> Result<Params<'static>> {
        let builtin = self.builtin(kind)?;
        let settable = builtin.describe::<slot::encoder_settable_ctx_params>();
        Ok(settable.unwrap_or(Params::NONE))
    }

    fn builtin(self, kind: Kind) -> Result<Builtin> {
        Builtin::find_with(
            OSSL_OP_ENCODER,
            &kind.name().to_string_lossy(),
            self.properties(),
        )
    }
}

impl Encoder {
    fn new(kind: Kind, format: Format) -> Result<Encoder> {
        let builtin = format.builtin(kind)?.create()?;
        Ok(Encoder { format, builtin })
    }

    fn encode(
        &mut self,
        mut output: Bio<'_>,
        key: &Key,
        mut selection: c_int,
        passphrase: Passphrase<'_>,
    ) -> Result<()> {
        match (&key.stored, self.format) {
            (Some(stored), Format::PrivatePem) => {
                return output.write(stored.key_file()?.to_pem()?.as_bytes());
            }
            (Some(stored), Format::PrivateDer) => {
                return output.write(&stored.key_file()?.to_der()?);
            }
            (Some(stored), Format::Text) if selection & PRIVATE != 0 => {
                output.write(
                    format!("Private half: in the TEE, as {}\n", stored.label()).as_bytes(),
                )?;
                selection = selection & !PRIVATE | PUBLIC;
            }
            _ => {}
        }
        self.builtin
            .encode(&mut output, &key.builtin, selection, passphrase)
    }
}
