//! Digests and ciphers.
//!
//! The logic keeps to the platform traits' preconditions. If it did not, libutee would panic the
//! TA, so memory safety rests only on the pointers and lengths given here.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use sys::TEE_OperationMode::{TEE_MODE_DECRYPT, TEE_MODE_DIGEST, TEE_MODE_ENCRYPT};
use teasel_descriptor::command::Tag;
use teasel_descriptor::limits::{AAD_LEN, CAAM_AAD_LEN};
use teasel_descriptor::{Direction, Fault, Hash, Mode};
use teasel_ta_logic::Result;
use teasel_ta_logic::platform::{CipherOperation, Data, DigestOperation, GcmOperation, Input};

use crate::object::{Attribute, Object, require_core_heap};
use crate::{address, outcome, sys};

/// Bytes of ciphertext that are set aside at a time, to decrypt in place.
const BOUNCE_LEN: usize = 4096;

/// A `TEE_OperationHandle`.
pub struct Operation {
    handle: sys::TEE_OperationHandle,
    kind: Kind,
}

#[derive(Clone, Copy)]
struct Kind {
    algorithm: u32,
    mode: u32,
    key_bits: usize,
}

impl Operation {
    pub fn digest(hash: Hash) -> Result<Self> {
        let algorithm = match hash {
            Hash::Sha1 => sys::TEE_ALG_SHA1,
            Hash::Sha224 => sys::TEE_ALG_SHA224,
            Hash::Sha256 => sys::TEE_ALG_SHA256,
            Hash::Sha384 => sys::TEE_ALG_SHA384,
            Hash::Sha512 => sys::TEE_ALG_SHA512,
            _ => return Err(Fault::Unsupported),
        };
        Self::allocate(Kind {
            algorithm,
            mode: TEE_MODE_DIGEST as u32,
            key_bits: 0,
        })
    }

    pub fn cipher(mode: Mode, direction: Direction) -> Result<Self> {
        let algorithm = match mode {
            Mode::Ecb => sys::TEE_ALG_AES_ECB_NOPAD,
            Mode::Cbc => sys::TEE_ALG_AES_CBC_NOPAD,
            Mode::Ctr => sys::TEE_ALG_AES_CTR,
            _ => return Err(Fault::Unsupported),
        };
        Self::aes(algorithm, direction)
    }

    pub fn aes(algorithm: u32, direction: Direction) -> Result<Self> {
        let mode = match direction {
            Direction::Encrypt => TEE_MODE_ENCRYPT,
            Direction::Decrypt => TEE_MODE_DECRYPT,
        };
        Self::allocate(Kind {
            algorithm,
            mode: mode as u32,
            key_bits: 256,
        })
    }

    fn allocate(kind: Kind) -> Result<Self> {
        let mut handle = core::ptr::null_mut();
        // SAFETY: the handle is writable.
        let code = unsafe {
            sys::TEE_AllocateOperation(&mut handle, kind.algorithm, kind.mode, kind.key_bits as u32)
        };
        outcome(code, Fault::Internal)?;
        Ok(Operation { handle, kind })
    }

    fn load_key(&mut self, key: &[u8]) -> Result<()> {
        let secret = Attribute::bytes(sys::TEE_ATTR_SECRET_VALUE, key);
        let object = Object::with_attributes(sys::TEE_TYPE_AES, 8 * key.len(), &[secret])?;
        // SAFETY: both handles are open, and the operation takes a copy of the key.
        outcome(
            unsafe { sys::TEE_SetOperationKey(self.handle, object.handle()) },
            Fault::Internal,
        )
    }

    fn init_gcm(&mut self, nonce: &[u8], tag_len: usize, aad_len: usize) -> Result<()> {
        let (len, tag_bits) = (nonce.len(), 8 * tag_len as u32);
        // SAFETY: the nonce is readable for its length. Only CCM needs the data's in advance.
        let code =
            unsafe { sys::TEE_AEInit(self.handle, address(nonce), len, tag_bits, aad_len, 0) };
        outcome(code, Fault::Internal)
    }

    /// Not for ciphers, whose copies would point into the original's key schedule.
    fn duplicate(&self) -> Result<Self> {
        let copy = Self::allocate(self.kind)?;
        // SAFETY: both handles are open.
        unsafe { sys::TEE_CopyOperation(copy.handle, self.handle) };
        Ok(copy)
    }
}

impl Drop for Operation {
    fn drop(&mut self) {
        // SAFETY: the handle is open, and is not used again.
        unsafe { sys::TEE_FreeOperation(self.handle) }
    }
}

impl DigestOperation for Operation {
    fn update(&mut self, input: Input) {
        // SAFETY: the input is readable for its size.
        unsafe { sys::TEE_DigestUpdate(self.handle, source(input), input.size()) }
    }

    fn finish(&mut self, last: Input, digest: &mut [u8]) {
        let mut len = digest.len();
        // SAFETY: the input is readable for its size, and the digest writable for `len`.
        done(unsafe {
            sys::TEE_DigestDoFinal(
                self.handle,
                source(last),
                last.size(),
                address(&raw mut *digest),
                &mut len,
            )
        });
    }

    fn try_clone(&self) -> Result<Self> {
        self.duplicate()
    }
}

impl CipherOperation for Operation {
    fn set_key(&mut self, key: &[u8]) -> Result<()> {
        self.load_key(key)
    }

    fn run(&mut self, iv: &[u8], mut data: Data) {
        let iv_address = if iv.is_empty() {
            core::ptr::null()
        } else {
            iv.as_ptr()
        };
        let (from, to, mut len) = ends(&mut data);
        // SAFETY: the IV is readable for its length, and the data's ends for `len`.
        unsafe {
            sys::TEE_CipherInit(self.handle, iv_address.cast(), iv.len());
            done(sys::TEE_CipherDoFinal(self.handle, from, len, to, &mut len));
        }
    }
}

impl GcmOperation for Operation {
    fn set_key(&mut self, key: &[u8]) -> Result<()> {
        self.load_key(key)
    }

    fn start(&mut self, nonce: &[u8], tag_len: usize, aad_len: Option<usize>) -> Result<()> {
        if let Some(short @ ..=AAD_LEN) = aad_len {
            return self.init_gcm(nonce, tag_len, short);
        }
        // OP-TEE's own code ignores the length. The CAAM's driver refuses this one, because it
        // gathers associated data in the core's heap, and libutee panics if that runs out.
        match (self.init_gcm(nonce, tag_len, CAAM_AAD_LEN + 1), aad_len) {
            (Err(Fault::Unsupported), Some(len @ ..=CAAM_AAD_LEN)) => {
                require_core_heap((len + AAD_LEN).div_ceil(1024))?;
                self.init_gcm(nonce, tag_len, len)
            }
            (Err(Fault::Unsupported), _) => Err(Fault::GcmTooLong),
            (outcome, _) => outcome,
        }
    }

    fn aad(&mut self, aad: &[u8]) {
        if !aad.is_empty() {
            // SAFETY: the data is readable for its length.
            unsafe { sys::TEE_AEUpdateAAD(self.handle, address(aad), aad.len()) }
        }
    }

    fn update(&mut self, mut data: Data) {
        let (from, to, len) = ends(&mut data);
        if self.kind.mode != TEE_MODE_DECRYPT as u32 || from != to.cast_const() {
            // SAFETY: the data's ends are good for `len`.
            return done(unsafe { sys::TEE_AEUpdate(self.handle, from, len, to, &mut { len }) });
        }
        // With Armv8's AES instructions, OP-TEE 4.5 hashes some blocks after it has decrypted them.
        let mut ciphertext = MaybeUninit::<[u8; BOUNCE_LEN]>::uninit();
        for at in (0..len).step_by(BOUNCE_LEN) {
            let (copy, mut len) = (ciphertext.as_mut_ptr().cast(), BOUNCE_LEN.min(len - at));
            // SAFETY: the data has `len` bytes from `at`, and the copy is filled before it is read.
            unsafe {
                let piece = to.byte_add(at);
                sys::TEE_MemMove(copy, piece, len);
                done(sys::TEE_AEUpdate(self.handle, copy, len, piece, &mut len));
            }
        }
    }

    fn make_tag(&mut self, mut last: Data) -> Tag {
        let (from, to, mut len) = ends(&mut last);
        let (mut tag, mut tag_len) = (Tag::default(), size_of::<Tag>());
        // SAFETY: the data's ends are good for `len`, and the tag is writable for `tag_len`.
        done(unsafe {
            sys::TEE_AEEncryptFinal(
                self.handle,
                from,
                len,
                to,
                &mut len,
                tag.as_mut_ptr().cast(),
                &mut tag_len,
            )
        });
        tag
    }

    fn check_tag(&mut self, mut last: Data, tag: &[u8]) -> bool {
        let (from, to, mut len) = ends(&mut last);
        if from == to.cast_const() && len > 0 {
            GcmOperation::update(self, last);
            len = 0;
        }
        // SAFETY: the data's ends are good for `len`, and the tag is only read.
        let code = unsafe {
            sys::TEE_AEDecryptFinal(
                self.handle,
                from,
                len,
                to,
                &mut len,
                address(tag),
                tag.len(),
            )
        };
        if code != sys::TEE_SUCCESS {
            // After a bad tag libutee leaves the operation active, and it could not start again.
            // SAFETY: the handle is open.
            unsafe { sys::TEE_ResetOperation(self.handle) };
        }
        code == sys::TEE_SUCCESS
    }

    fn try_clone(&self) -> Result<Self> {
        self.duplicate()
    }
}

fn source(input: Input) -> *const c_void {
    match input {
        Input::Private(bytes) => address(bytes),
        Input::Shared(bytes) => address(bytes),
    }
}

/// Where to read, where to write, and how much.
fn ends(data: &mut Data) -> (*const c_void, *mut c_void, usize) {
    match data {
        Data::Private(bytes) => {
            let (len, both) = (bytes.len(), address(&raw mut **bytes));
            (both, both, len)
        }
        Data::Shared { input, output } => (
            address(*input),
            address(*output),
            input.len().min(output.len()),
        ),
    }
}

/// The only error that these calls return is a short buffer, which would mean a wrong result.
fn done(code: sys::TEE_Result) {
    if code != sys::TEE_SUCCESS {
        crate::runtime::die();
    }
}
