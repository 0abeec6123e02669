//! The AES ciphers on offer.

use std::ffi::CStr;

use gp_transport::{Direction, Mode};
use teasel_frontend::{Class, offloads};

use super::block::BlockCipher;
use super::gcm::GcmCipher;
use super::keying::{GivenKey, Keying};
use super::secret_key::SecretKey;
use crate::ffi::{Offers, Result, dispatch, slot};

/// The entry points that work on a context of this type, whose parameters are those of `$like`.
macro_rules! of_context {
    ($context:ty, $like:literal) => {{
        let builtin = || Keying::Stored.builtin($like);
        dispatch::Cipher::<$context, SecretKey>::new()
            .cipher_dupctx(<$context>::try_clone)
            .cipher_encrypt_init(|own, key, iv, params| {
                own.start(Direction::Encrypt, GivenKey::Bytes(key), iv)?;
                own.set_params(params)
            })
            .cipher_decrypt_init(|own, key, iv, params| {
                own.start(Direction::Decrypt, GivenKey::Bytes(key), iv)?;
                own.set_params(params)
            })
            .cipher_encrypt_skey_init(|own, key, iv, params| {
                own.start(Direction::Encrypt, GivenKey::Object(key), iv)?;
                own.set_params(params)
            })
            .cipher_decrypt_skey_init(|own, key, iv, params| {
                own.start(Direction::Decrypt, GivenKey::Object(key), iv)?;
                own.set_params(params)
            })
            .cipher_update(<$context>::update)
            .cipher_final(<$context>::finish)
            .cipher_cipher(<$context>::apply)
            .cipher_get_ctx_params(<$context>::get_params)
            .cipher_set_ctx_params(<$context>::set_params)
            .cipher_gettable_params(move || builtin()?.describe::<slot::cipher_gettable_params>())
            .cipher_gettable_ctx_params(move || {
                builtin()?.describe_context::<slot::cipher_gettable_ctx_params>()
            })
            .cipher_settable_ctx_params(move || {
                builtin()?.describe_context::<slot::cipher_settable_ctx_params>()
            })
    }};
}

pub fn offer(offers: &mut Offers) -> Result<()> {
    let block = of_context!(BlockCipher, "CBC");
    let gcm = of_context!(GcmCipher, "GCM");
    macro_rules! of_mode {
        ($mode:literal, $stored_name:literal, $common:ident, $new:expr) => {
            of_mode!($mode, $stored_name, $common, $new,
                Keying::Raw(128), Keying::Raw(192), Keying::Raw(256), Keying::Stored)
        };
        ($mode:literal, $stored_name:literal, $common:ident, $new:expr, $($keying:expr),*) => {{$(
            if let Some(names) = names($keying, $mode, $stored_name)? {
                let table = $common
                    .clone()
                    .cipher_newctx(|| Ok($new($keying)))
                    .cipher_get_params(|query| $keying.describe($mode, query));
                offers.add(names, "", table);
            }
        )*}};
    }
    of_mode!("ECB", c"teasel-aes-ecb", block, in_mode(Mode::Ecb));
    of_mode!("CBC", c"teasel-aes-cbc", block, in_mode(Mode::Cbc));
    of_mode!("CTR", c"teasel-aes-ctr", block, in_mode(Mode::Ctr));
    of_mode!("GCM", c"teasel-aes-gcm", gcm, GcmCipher::new);
    Ok(())
}

fn in_mode(mode: Mode) -> impl Fn(Keying) -> BlockCipher {
    move |keying| BlockCipher::new(keying, mode)
}

/// The names under which a cipher is offered, if it is.
fn names(keying: Keying, mode: &str, stored: &'static CStr) -> Result<Option<&'static CStr>> {
    Ok(match keying {
        Keying::Stored => Some(stored),
        Keying::Raw(_) if offloads(Class::Cipher) => Some(keying.builtin(mode)?.names()),
        Keying::Raw(_) => None,
    })
}
