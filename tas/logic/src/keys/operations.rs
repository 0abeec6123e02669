//! The public-key commands.

use teasel_descriptor::command::{CommandId, Decrypt, Derive, Encrypt, GenerateRsa, Sign, Verify};
use teasel_descriptor::limits::{ECDSA_DIGEST_LEN, ML_DSA_CONTEXT_LEN, ML_DSA_MU_LEN};
use teasel_descriptor::{
    Curve, Fault, KeyRef, KeyType, Padding, PrivateKey, PublicKey, Scheme, Uses, wire,
};

use super::loaded::{Granted, Loaded, StoredKeys};
use super::validate::{self, check_public, signature_len};
use super::{curves, rsa};
use crate::call::{Call, snapshot};
use crate::memory::{Bytes, copied, zeroed};
use crate::platform::{AsymmetricOperation, Platform, Purpose, Shared};
use crate::{Result, SessionId, entropy};

/// Serves a public-key command, in the keys TA or a worker. Any other command is unsupported.
#[expect(
    clippy::wildcard_enum_match_arm,
    reason = "the other commands are not about key types"
)]
pub fn serve<P: Platform>(
    platform: &P,
    loaded: &mut Loaded<P>,
    stored: &mut impl StoredKeys<P>,
    session: SessionId,
    call: &mut Call,
) -> Result<()> {
    match call.id {
        CommandId::Sign => loaded.sign(platform, stored, session, call),
        CommandId::Verify => verify(platform, loaded, call),
        CommandId::Encrypt => encrypt(platform, call),
        CommandId::Decrypt => loaded.decrypt(platform, stored, session, call),
        CommandId::Derive => loaded.derive(platform, stored, session, call),
        CommandId::Encapsulate => loaded.encapsulate(platform, call),
        CommandId::Decapsulate => loaded.decapsulate(platform, stored, session, call),
        CommandId::GenerateRsa => generate_rsa(platform, call),
        _ => Err(Fault::Unsupported),
    }
}

impl<P: Platform> Loaded<P> {
    fn sign(
        &mut self,
        platform: &P,
        stored: &mut impl StoredKeys<P>,
        session: SessionId,
        call: &mut Call,
    ) -> Result<()> {
        let request @ Sign {
            key,
            scheme,
            digest,
        } = call.request()?;
        let granted = Granted::new(platform, stored, session, key, Uses::SIGN)?;
        let public = granted.key.public_half().ok_or(Fault::WrongKeyType)?;
        let message = signed_message::<P>(&public, scheme, digest, call.input()?)?;
        if let PrivateKey::MlDsa { set, seed, .. } = granted.key {
            let reply =
                self.sign_ml_dsa(platform, (set, seed), request, &message, call.cache_only)?;
            return call.reply::<Sign>(&wire::decode(&reply)?);
        }
        let signature = match public {
            PublicKey::Rsa { n, .. } => {
                let may_decrypt = granted.uses.contains(Uses::RAW_RSA);
                let key = self.get(platform, granted, Purpose::Rsa)?;
                let mut block = rsa::encode_signature(platform, n, scheme, &message, may_decrypt)?;
                key.rsa(&mut block)?;
                block
            }
            PublicKey::Ec { .. } | PublicKey::Ed25519(_) => {
                let mut signature = zeroed(signature_len(&public)?)?;
                let loaded = self.get(platform, granted, Purpose::Sign)?;
                if scheme == Scheme::Ecdsa
                    && matches!(key, KeyRef::Stored(_))
                    && !loaded.is_hardened()
                {
                    entropy::bind_nonce(platform, &message)?;
                }
                loaded.sign(&message, &mut signature)?;
                signature
            }
            PublicKey::X25519(_) | PublicKey::MlDsa { .. } | PublicKey::MlKem { .. } => {
                return Err(Fault::WrongKeyType);
            }
        };
        call.reply::<Sign>(&&signature[..])
    }

    fn decrypt(
        &mut self,
        platform: &P,
        stored: &mut impl StoredKeys<P>,
        session: SessionId,
        call: &mut Call,
    ) -> Result<()> {
        let Decrypt {
            key,
            padding,
            ciphertext,
        } = call.plain_request()?;
        let least_use = match padding {
            Padding::Raw => Uses::SIGN,
            Padding::Oaep { .. } => Uses::DECRYPT,
            Padding::Pkcs1 | Padding::Pkcs1Block => Uses::DECRYPT_PKCS1,
            _ => return Err(Fault::Unsupported),
        };
        let granted = Granted::new(platform, stored, session, key, least_use)?;
        let PrivateKey::Rsa { n, e, d, .. } = granted.key else {
            return Err(Fault::WrongKeyType);
        };
        let may_decrypt = padding != Padding::Raw || granted.uses.contains(Uses::RAW_RSA);
        let key = self.slot(platform, granted, Purpose::Rsa)?;
        rsa::check_block(n, ciphertext)?;
        if !may_decrypt && !rsa::is_signature_encoding(platform, n, ciphertext)? {
            return Err(Fault::UseDenied);
        }
        let mut block = copied(ciphertext)?;
        (key.blinding).decrypt(platform, (n, e), &mut key.operation, &mut block)?;
        let plaintext = rsa::unpad(platform, padding, d, ciphertext, &mut block)?;
        call.reply::<Decrypt>(&plaintext)
    }

    fn derive(
        &mut self,
        platform: &P,
        stored: &mut impl StoredKeys<P>,
        session: SessionId,
        call: &mut Call,
    ) -> Result<()> {
        let Derive { key, peer } = call.plain_request()?;
        let granted = Granted::new(platform, stored, session, key, Uses::DERIVE)?;
        let key_type = granted.key.key_type();
        let len = key_type.spec().shared_secret_len;
        let mut secret = zeroed(len.ok_or(Fault::WrongKeyType)?)?;
        let peer = match peer {
            _ if peer.key_type() != key_type => None,
            PublicKey::Ec { curve, point } => curves::is_point(curve, point)?.then_some(point),
            PublicKey::X25519(peer) => curves::is_x25519_peer(peer).then_some(peer),
            PublicKey::Rsa { .. } | PublicKey::Ed25519(_) | PublicKey::MlDsa { .. } => None,
            PublicKey::MlKem { .. } => return Err(Fault::WrongKeyType),
        };
        let peer = peer.ok_or(Fault::BadPeer)?;
        self.get(platform, granted, Purpose::Derive)?
            .derive(peer, &mut secret)?;
        call.reply::<Derive>(&&secret[..])
    }
}

fn verify<P: Platform>(platform: &P, loaded: &mut Loaded<P>, call: &mut Call) -> Result<()> {
    let request @ Verify {
        key,
        scheme,
        digest,
        signature,
    } = call.request()?;
    let message = signed_message::<P>(&key, scheme, digest, call.input()?)?;
    check_public(&key)?;
    let valid = match key {
        PublicKey::Rsa { n, .. } if rsa::check_block(n, signature).is_ok() => {
            let mut block = copied(signature)?;
            platform.load_public(&key)?.rsa(&mut block)?;
            rsa::check_signature(platform, n, scheme, &message, &mut block)?
        }
        PublicKey::Ec { curve, .. } => {
            is_ecdsa_signature(curve, signature)?
                && platform.load_public(&key)?.verify(&message, signature)?
        }
        PublicKey::Ed25519(_) => {
            curves::is_ed25519_signature(signature)
                && platform.load_public(&key)?.verify(&message, signature)?
        }
        PublicKey::Rsa { .. } => false,
        PublicKey::MlDsa { .. } => {
            loaded.verify_ml_dsa(platform, &request, &message, call.cache_only)?
        }
        PublicKey::X25519(_) | PublicKey::MlKem { .. } => return Err(Fault::WrongKeyType),
    };
    call.reply::<Verify>(&valid)
}

fn encrypt(platform: &impl Platform, call: &mut Call) -> Result<()> {
    let Encrypt {
        key,
        padding,
        plaintext,
    } = call.plain_request()?;
    let PublicKey::Rsa { n, .. } = key else {
        return Err(Fault::WrongKeyType);
    };
    check_public(&key)?;
    let mut block = rsa::pad(platform, n, padding, plaintext)?;
    platform.load_public(&key)?.rsa(&mut block)?;
    call.reply::<Encrypt>(&&block[..])
}

fn generate_rsa(platform: &impl Platform, call: &mut Call) -> Result<()> {
    let GenerateRsa { bits } = call.plain_request()?;
    validate::check_type(KeyType::Rsa(bits))?;
    let key = rsa::generate(platform, bits)?;
    let key = validate::normalised(key.parts()?);
    validate::check_private(&key)?;
    call.reply::<GenerateRsa>(&key)
}

/// What a signature covers, once the scheme is known to fit the key and the input the scheme.
fn signed_message<P: Platform>(
    key: &PublicKey,
    scheme: Scheme,
    digest: &[u8],
    input: Shared,
) -> Result<Bytes> {
    if !scheme.fits(key.key_type()) {
        return Err(Fault::WrongKeyType);
    }
    let fits = match scheme {
        Scheme::RsaPkcs1(hash) | Scheme::RsaPss { hash, .. } => digest.len() == hash.digest_len(),
        Scheme::RsaPkcs1Bare => true,
        Scheme::Ecdsa => (1..=ECDSA_DIGEST_LEN).contains(&digest.len()),
        Scheme::Ed25519 => digest.is_empty(),
        Scheme::MlDsa => digest.len() <= ML_DSA_CONTEXT_LEN,
        Scheme::MlDsaMu => digest.len() == ML_DSA_MU_LEN,
    };
    // A whole message is hashed twice. Were it to change in between, the key would leak.
    if let Some(limit) = scheme.max_message_len().filter(|_| fits) {
        return snapshot::<P>(input, limit);
    }
    if !input.is_empty() {
        return Err(Fault::Malformed);
    }
    if fits {
        copied(digest)
    } else {
        Err(Fault::BadLength)
    }
}

fn is_ecdsa_signature(curve: Curve, signature: &[u8]) -> Result<bool> {
    let (r, s) = signature.split_at(signature.len() / 2);
    Ok(curves::is_scalar(curve, r)? && curves::is_scalar(curve, s)?)
}
