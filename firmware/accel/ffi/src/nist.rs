//! P-256, P-384 and P-521.

use teasel_accel::Result;
use teasel_accel::nist::{Curve, Curves};

use crate::{Span, random, status};

const MAX_WIDTH: usize = 66;

/// `struct teasel_ecc_call`. Numbers are `width` bytes wide and packed to the front.
#[repr(C)]
struct Call<'a> {
    width: usize,
    digest: Span<'a, u8>,
    private: [u8; MAX_WIDTH],
    public: [u8; 2 * MAX_WIDTH],
    result: [u8; 2 * MAX_WIDTH],
}

static mut CURVES: Curves = Curves::EMPTY;

/// # Safety
///
/// Runs once, during boot, while no other thread is in this module.
#[unsafe(no_mangle)]
unsafe extern "C" fn teasel_ecc_init() {
    let curves = &raw mut CURVES;
    // SAFETY: the caller excludes every other access.
    unsafe { &mut *curves }.fill();
}

#[unsafe(no_mangle)]
extern "C" fn teasel_ecc_generate(call: &mut Call) -> u32 {
    on_curve(call.width, |curve, width| {
        curve.generate(
            &mut call.private[..width],
            &mut call.public[..2 * width],
            &mut random,
        )
    })
}

#[unsafe(no_mangle)]
extern "C" fn teasel_ecc_sign(call: &mut Call) -> u32 {
    on_curve(call.width, |curve, width| {
        let signature = &mut call.result[..2 * width];
        curve.sign(
            &call.private[..width],
            call.digest.get(),
            signature,
            &mut random,
        )
    })
}

#[unsafe(no_mangle)]
extern "C" fn teasel_ecc_validate(call: &Call) -> u32 {
    on_curve(call.width, |curve, width| {
        curve.validate(&call.public[..2 * width])
    })
}

#[unsafe(no_mangle)]
extern "C" fn teasel_ecc_verify(call: &Call) -> u32 {
    on_curve(call.width, |curve, width| {
        curve.verify(
            &call.public[..2 * width],
            call.digest.get(),
            &call.result[..2 * width],
        )
    })
}

#[unsafe(no_mangle)]
extern "C" fn teasel_ecc_agree(call: &mut Call) -> u32 {
    on_curve(call.width, |curve, width| {
        curve.agree(
            &call.private[..width],
            &call.public[..2 * width],
            &mut call.result[..width],
        )
    })
}

fn on_curve(width: usize, operation: impl FnOnce(&dyn Curve, usize) -> Result<()>) -> u32 {
    let curves = &raw const CURVES;
    // SAFETY: nothing writes the tables after boot.
    let curve = unsafe { &*curves }.of_width(width);
    status(curve.and_then(|curve| operation(curve, width)))
}
