//! The layout of sealed data: a header, then segments.
//!
//! | Header bytes | Content |
//! |---|---|
//! | 8 | `TEASELSD` |
//! | 4 | Format version, 1, big-endian |
//! | 4 | The owner's uid, big-endian |
//! | 32 | Random salt |
//!
//! The stream's key is HKDF-SHA-256 of the vault's master key, with the whole header as `info`.
//! Each segment is AES-256-GCM ciphertext followed by its tag. Its nonce is three zero bytes, its
//! index as eight big-endian bytes, and a byte that is 1 in the last segment and 0 elsewhere (the
//! STREAM construction). Every segment holds [`SEGMENT_LEN`] bytes of plaintext but the last, which
//! holds fewer, perhaps none.

/// The first bytes of sealed data.
pub const MAGIC: &[u8; 8] = b"TEASELSD";
/// The format version that this release writes.
pub const VERSION: u32 = 1;
/// Bytes in the header.
pub const HEADER_LEN: usize = 48;
/// Bytes of plaintext in every segment but the last.
pub const SEGMENT_LEN: usize = 64 * 1024;
/// Bytes in the tag after each segment.
pub const TAG_LEN: usize = 16;
