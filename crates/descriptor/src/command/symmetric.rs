use serde::{Deserialize, Serialize};

use crate::{Direction, Hash, Mode, SecretRef, Token};

/// Names a stream within the session that opened it. A failed step closes the stream.
pub type StreamId = u32;

/// A full AES-GCM tag.
pub type Tag = [u8; 16];

/// Whether a step begins a computation or carries on an open stream.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub enum Step<T> {
    Start(T),
    Continue(StreamId),
}

/// Opens a second stream in the same state as the first.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct CopyStream(pub StreamId);

/// Abandons a stream.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct CloseStream(pub StreamId);

/// Feeds the input to a digest or HMAC. Starting and finishing at once opens no stream.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Digest<'a> {
    #[serde(borrow)]
    pub step: Step<DigestStart<'a>>,
    pub finish: bool,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct DigestStart<'a> {
    pub hash: Hash,
    /// Makes it an HMAC. A raw key may be empty.
    #[serde(borrow)]
    pub key: Option<SecretRef<'a>>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub enum Progress<'a> {
    Open(StreamId),
    Finished(&'a [u8]),
}

/// Runs AES over whole blocks of input, giving output. It keeps no state.
///
/// Choosing the IV lets a caller turn one direction into the other, so a stored key needs both
/// the `encrypt` and `decrypt` uses, here and for [`Gcm`].
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Cipher<'a> {
    #[serde(borrow)]
    pub key: SecretRef<'a>,
    pub mode: Mode,
    pub direction: Direction,
    /// Ignored by ECB.
    pub iv: [u8; 16],
}

/// Feeds `aad`, then the input, to AES-GCM, giving output, which is not yet authenticated.
///
/// Associated data may not follow input. Starting and ending at once opens no stream.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Gcm<'a> {
    #[serde(borrow)]
    pub step: Step<GcmStart<'a>>,
    pub aad: &'a [u8],
    #[serde(borrow)]
    pub end: GcmEnd<'a>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct GcmStart<'a> {
    #[serde(borrow)]
    pub key: SecretRef<'a>,
    pub direction: Direction,
    pub nonce: &'a [u8],
    /// 12 to 16, and 16 when encrypting. The Internal Core API wants it at the start.
    pub tag_len: u8,
    /// The most associated data in all steps together, if known. The CAAM's driver needs it.
    pub aad_len: Option<u32>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub enum GcmEnd<'a> {
    /// Keeps the stream open.
    More,
    /// Ends an encryption.
    MakeTag,
    /// Ends a decryption. The output is delivered whatever the verdict.
    CheckTag(&'a [u8]),
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub enum GcmReply {
    Open(StreamId),
    Tag(Tag),
    Authentic(bool),
}

/// Asks the cipher TA for this many random bytes.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Random(pub u32);

/// What accompanies the ciphertext of a whole AES-GCM message.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct MessageSeal {
    pub nonce: [u8; 12],
    pub tag: Tag,
}

/// Encrypts the input to the output under a nonce that the TA draws. Needs `encrypt`.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct EncryptMessage<'a> {
    pub key: Token,
    pub aad: &'a [u8],
}

/// Decrypts the input, and writes the output only if it is authentic. Needs `decrypt`.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct DecryptMessage<'a> {
    pub key: Token,
    pub aad: &'a [u8],
    pub seal: MessageSeal,
}

/// Decrypts as `source` and encrypts for `destination`, with the same associated data. The source
/// needs `reencrypt` and must name the destination, which needs `encrypt`.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Reencrypt<'a> {
    #[serde(borrow)]
    pub source: DecryptMessage<'a>,
    pub destination: Token,
}
