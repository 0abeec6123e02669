//! The AES ciphers on offer, and what their modes have in common.

use std::ffi::CStr;

use gp_transport::{Direction, Mode};
use teasel_frontend::{AesKey, Class, STORED_KEY_LEN, offloads};

use super::block::BlockCipher;
use super::gcm::GcmCipher;
use crate::error::{Result, invalid};
use crate::ffi::builtin::Builtin;
use crate::ffi::entry::{Opaque, entry, frees};
use crate::ffi::sys::OSSL_OP_CIPHER;
use crate::ffi::{Algorithms, Functions, Params, Passed, Query, names, slot};

/// What a cipher takes for its key.
#[derive(Clone, Copy)]
pub enum Keying {
    /// A key of this many bits.
    Raw(usize),
    /// The name of a stored key.
    Stored,
}

impl Keying {
    /// OpenSSL's key length.
    pub fn key_len(self) -> usize {
        match self {
            Keying::Raw(bits) => bits / 8,
            Keying::Stored => STORED_KEY_LEN,
        }
    }

    /// The key, if one is given.
    pub fn read(self, key: Passed<'_>) -> Option<Result<AesKey>> {
        Some(match self {
            Keying::Stored => AesKey::stored(key.until_nul()?).map_err(Into::into),
            Keying::Raw(bits) => match key.bytes()? {
                key if key.len() == self.key_len() => AesKey::raw(key).map_err(Into::into),
                key => Err(invalid(format!(
                    "an AES-{bits} key cannot have {} bytes",
                    key.len()
                ))),
            },
        })
    }

    /// The default provider's cipher that looks the same from outside.
    fn builtin(self, mode: &str) -> Result<Builtin> {
        let bits = match self {
            Keying::Raw(bits) => bits,
            Keying::Stored => 256,
        };
        Builtin::find(OSSL_OP_CIPHER, &format!("AES-{bits}-{mode}"))
    }

    fn describe(self, mode: &str, mut query: Query<'_>) -> Result<()> {
        self.builtin(mode)?
            .get::<slot::cipher_get_params>(&mut query)?;
        query.integer(names::KEY_LEN, self.key_len())
    }
}

/// The entry points that work on a context of this type.
macro_rules! of_context {
    ($context:ty, $like:literal) => {
        [
            frees!(cipher_freectx, $context),
            entry!(cipher_dupctx, |own: &$context| own.try_clone()),
            entry!(
                cipher_encrypt_init,
                |own: &mut $context, key: Passed, iv: Passed, params: Params| {
                    own.start(Direction::Encrypt, key, iv.bytes())?;
                    own.set_params(params)
                }
            ),
            entry!(
                cipher_decrypt_init,
                |own: &mut $context, key: Passed, iv: Passed, params: Params| {
                    own.start(Direction::Decrypt, key, iv.bytes())?;
                    own.set_params(params)
                }
            ),
            entry!(cipher_update, |own: &mut $context, data: InOut| own
                .update(data)),
            entry!(cipher_final, |own: &mut $context, output: Output| own
                .finish(output)),
            entry!(cipher_cipher, |own: &mut $context, data: InOut| own
                .apply(data)),
            entry!(cipher_get_ctx_params, |own: &mut $context, query: Query| {
                own.get_params(query)
            }),
            entry!(
                cipher_set_ctx_params,
                |own: &mut $context, params: Params| own.set_params(params)
            ),
            entry!(cipher_gettable_params, |_: Opaque| {
                Keying::Stored
                    .builtin($like)?
                    .describe::<slot::cipher_gettable_params>()
            }),
            entry!(cipher_gettable_ctx_params, |_: Opaque, _: Opaque| {
                let builtin = Keying::Stored.builtin($like)?;
                builtin.describe_context::<slot::cipher_gettable_ctx_params>(None)
            }),
            entry!(cipher_settable_ctx_params, |_: Opaque, _: Opaque| {
                let builtin = Keying::Stored.builtin($like)?;
                builtin.describe_context::<slot::cipher_settable_ctx_params>(None)
            }),
        ]
    };
}

/// The entry points that differ with the key, for each keying of one mode.
macro_rules! of_mode {
    ($mode:literal, $new:expr) => {
        of_mode!($mode, $new, Keying::Raw(128), Keying::Raw(192), Keying::Raw(256), Keying::Stored)
    };
    ($mode:literal, $new:expr, $($keying:expr),*) => {
        [$((
            $mode,
            $keying,
            [
                entry!(cipher_newctx, |_: Opaque| Ok($new($keying))),
                entry!(cipher_get_params, |query: Query| $keying.describe($mode, query)),
            ],
        )),*]
    };
}

pub fn algorithms() -> Result<Algorithms> {
    let (block, gcm) = (
        of_context!(BlockCipher, "CBC"),
        of_context!(GcmCipher, "GCM"),
    );
    let modes: [(&CStr, _, _); 4] = [
        (
            c"teasel-aes-ecb",
            &block,
            of_mode!("ECB", |keying| BlockCipher::new(keying, Mode::Ecb)),
        ),
        (
            c"teasel-aes-cbc",
            &block,
            of_mode!("CBC", |keying| BlockCipher::new(keying, Mode::Cbc)),
        ),
        (
            c"teasel-aes-ctr",
            &block,
            of_mode!("CTR", |keying| BlockCipher::new(keying, Mode::Ctr)),
        ),
        (c"teasel-aes-gcm", &gcm, of_mode!("GCM", GcmCipher::new)),
    ];
    let mut algorithms = Algorithms::default();
    for (stored_name, common, ciphers) in modes {
        for (mode, keying, own) in ciphers {
            let names = match keying {
                Keying::Stored => stored_name,
                Keying::Raw(_) if offloads(Class::Cipher) => keying.builtin(mode)?.names(),
                Keying::Raw(_) => continue,
            };
            algorithms.add(names, "", Functions::new(&[common, &own]));
        }
    }
    Ok(algorithms)
}
