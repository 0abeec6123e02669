//! Writes keys. The private form of a stored key is its key file.

use std::ffi::c_int;

use super::key::Key;
use super::kind::{Kind, each_kind};
use crate::error::Result;
use crate::ffi::builtin::{Builtin, Object};
use crate::ffi::entry::{Handle, Opaque, entry, frees};
use crate::ffi::sys::{
    OSSL_KEYMGMT_SELECT_PRIVATE_KEY as PRIVATE, OSSL_KEYMGMT_SELECT_PUBLIC_KEY as PUBLIC,
    OSSL_OP_ENCODER,
};
use crate::ffi::{Algorithms, Bio, Functions, Params, slot};

struct Encoder {
    format: Format,
    builtin: Object,
}

impl Handle for Encoder {}

#[derive(Clone, Copy)]
enum Format {
    PrivatePem,
    PrivateDer,
    PublicPem,
    PublicDer,
    Text,
}

macro_rules! of_format {
    ($kind:expr, $format:expr) => {{
        let functions = [
            entry!(encoder_newctx, |_: Opaque| Encoder::new($kind, $format)),
            entry!(encoder_does_selection, |_: Opaque, selection: c_int| {
                $format.builtin($kind)?.encodes(selection)
            }),
            entry!(encoder_settable_ctx_params, |_: Opaque| {
                let settable = $format
                    .builtin($kind)?
                    .describe::<slot::encoder_settable_ctx_params>();
                Ok(settable.unwrap_or(Params::NONE))
            }),
        ];
        ($kind, $format, functions)
    }};
}

macro_rules! of_kind {
    ($kind:expr) => {
        [
            of_format!($kind, Format::PrivatePem),
            of_format!($kind, Format::PrivateDer),
            of_format!($kind, Format::PublicPem),
            of_format!($kind, Format::PublicDer),
            of_format!($kind, Format::Text),
        ]
    };
}

pub fn algorithms() -> Algorithms {
    let common = [
        frees!(encoder_freectx, Encoder),
        entry!(
            encoder_set_ctx_params,
            |own: &mut Encoder, params: Params| {
                own.builtin.set::<slot::encoder_set_ctx_params>(params)
            }
        ),
        entry!(
            encoder_encode,
            |own: &mut Encoder,
             output: Bio,
             key: &Key,
             _: Params,
             selection: c_int,
             ask: Opaque,
             argument: Opaque| { own.encode(output, key, selection, [ask, argument]) }
        ),
    ];
    let mut algorithms = Algorithms::default();
    for (kind, format, own) in each_kind!(of_kind).into_iter().flatten() {
        algorithms.add(
            kind.name(),
            format.properties(),
            Functions::new(&[&common, &own]),
        );
    }
    algorithms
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
        let builtin = format
            .builtin(kind)?
            .create::<slot::encoder_newctx, slot::encoder_freectx>()?;
        Ok(Encoder { format, builtin })
    }

    fn encode(
        &mut self,
        mut output: Bio<'_>,
        key: &Key,
        mut selection: c_int,
        passphrase: [Opaque; 2],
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
