use gp_transport::{CopyTransfer, Flow, Login, Param, Tee, Transfer};

/// OP-TEE's statistics service, which the emulated board's firmware includes.
const STATS_TA: u128 = 0xd96a5b40_e2c7_b1af_8794_1002a5d5c61b;
const ALLOC_STATS: u32 = 1;
const CORE_HEAP: u32 = 1;

/// Bytes in use in OP-TEE's own heap, if there is a service that tells.
pub fn core_heap_used(tee: &Tee) -> Option<u32> {
    let opened = tee.open_session(STATS_TA, Login::Public, &mut Param::none());
    let (mut session, mut stats) = (opened.ok()?, [0; 128]);
    let mut params = Param::none();
    params[0] = Param::Value(Flow::In, [CORE_HEAP, 0]);
    params[1] = Param::Output(&mut stats, 0);
    CopyTransfer
        .invoke(&mut session, ALLOC_STATS, &mut params)
        .unwrap();
    let Param::Output(stats, len) = &params[1] else {
        unreachable!()
    };
    // In every version it ends with six numbers, of which the first is the bytes allocated.
    stats[len - 24..]
        .first_chunk()
        .copied()
        .map(u32::from_ne_bytes)
}
