//! SHA-1, straight from RustCrypto.

/// Aligned, so that it is read a word at a time.
#[repr(C, align(4))]
struct Block([u8; 64]);

#[unsafe(no_mangle)]
extern "C" fn teasel_sha1_block(state: &mut [u32; 5], block: &Block) {
    sha1::block_api::compress(state, core::slice::from_ref(&block.0));
}
