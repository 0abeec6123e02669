//! RSA.

use teasel_accel::rsa::{self, Key, KeyPair};

use crate::{Span, random, status};

/// `struct teasel_rsa_call`.
#[repr(C)]
struct Call<'a> {
    components: [Span<'a, u32>; 8],
    len: usize,
    block: [u8; 512],
}

impl<'a> Call<'a> {
    fn key(&self) -> Key<'a> {
        let [n, e, d, p, q, dp, dq, q_inverse] = self.components.each_ref().map(Span::get);
        Key {
            n,
            e,
            d,
            p,
            q,
            dp,
            dq,
            q_inverse,
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn teasel_rsa_public(call: &mut Call) -> u32 {
    status(call.key().apply_public(&mut call.block[..call.len]))
}

#[unsafe(no_mangle)]
extern "C" fn teasel_rsa_private(call: &mut Call) -> u32 {
    status(
        call.key()
            .apply_private(&mut call.block[..call.len], &mut random),
    )
}

#[unsafe(no_mangle)]
extern "C" fn teasel_rsa_generate(pair: &mut KeyPair, bits: usize, e: &Span<u32>) -> u32 {
    status(rsa::generate(pair, bits, e.get(), &mut random))
}
