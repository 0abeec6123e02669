//! The symbols that describe a TA to OP-TEE's loader and to libutee.

use core::cell::UnsafeCell;

pub use optee_utee_sys::{TEE_Result, ta_head};
pub use teasel_descriptor::Ta;
pub use teasel_ta_logic as logic;

pub use crate::entry::create;
pub use crate::platform::OpTee;
use crate::sys;

/// Makes a binary the TA `Ta::$ta`, whose logic is the type `$logic`.
#[macro_export]
macro_rules! trusted_application {
    ($ta:ident, $logic:ident, heap_kib: $heap:literal, stack_kib: $stack:literal) => {
        const _: () = {
            use $crate::header::{self, Heap, OpTee, Ta};

            #[unsafe(export_name = "ta_head")]
            #[unsafe(link_section = ".ta_head")]
            static HEAD: header::ta_head = header::head(Ta::$ta, $stack * 1024);

            #[unsafe(export_name = "ta_heap")]
            static HEAP: Heap<{ $heap * 1024 }> = Heap::zeroed();

            #[unsafe(export_name = "ta_heap_size")]
            static HEAP_SIZE: usize = $heap * 1024;

            #[unsafe(export_name = "TA_CreateEntryPoint")]
            extern "C" fn create() -> header::TEE_Result {
                // SAFETY: this is the entry point that `create` asks to be called from.
                unsafe { header::create(header::logic::$logic::new(OpTee::default())) }
            }
        };
    };
}

/// The memory that libutee's allocator manages.
#[repr(C, align(16))]
pub struct Heap<const LEN: usize>(UnsafeCell<[u8; LEN]>);

// SAFETY: Rust code has no way to reach the bytes.
unsafe impl<const LEN: usize> Sync for Heap<LEN> {}

impl<const LEN: usize> Heap<LEN> {
    pub const fn zeroed() -> Self {
        Heap(UnsafeCell::new([0; LEN]))
    }
}

pub const fn head(ta: Ta, stack_size: u32) -> ta_head {
    let shared = sys::TA_FLAG_SINGLE_INSTANCE
        | sys::TA_FLAG_MULTI_SESSION
        | sys::TA_FLAG_INSTANCE_KEEP_ALIVE;
    ta_head {
        uuid: uuid(ta.uuid_bits()),
        stack_size,
        flags: if ta.is_single_instance() { shared } else { 0 },
        depr_entry: u64::MAX,
    }
}

pub(crate) const fn uuid(bits: u128) -> sys::TEE_UUID {
    sys::TEE_UUID {
        timeLow: (bits >> 96) as u32,
        timeMid: (bits >> 80) as u16,
        timeHiAndVersion: (bits >> 64) as u16,
        clockSeqAndNode: (bits as u64).to_be_bytes(),
    }
}

/// Only the TA itself can ask for its properties, and it never does.
#[unsafe(export_name = "ta_props")]
static PROPERTIES: [sys::user_ta_property; 0] = [];
#[unsafe(export_name = "ta_num_props")]
static PROPERTY_COUNT: usize = 0;

#[unsafe(export_name = "__ta_no_share_heap")]
static SECOND_HEAP: Heap<0> = Heap::zeroed();
#[unsafe(export_name = "__ta_no_share_heap_size")]
static SECOND_HEAP_SIZE: usize = 0;

/// libutee's own errors are all that a TA prints.
const TRACE_ERRORS: i32 = 1;
#[unsafe(export_name = "trace_level")]
static TRACE_LEVEL: core::sync::atomic::AtomicI32 =
    core::sync::atomic::AtomicI32::new(TRACE_ERRORS);
#[unsafe(export_name = "trace_ext_prefix")]
static TRACE_PREFIX: [u8; 3] = *b"TA\0";

#[unsafe(no_mangle)]
extern "C" fn tahead_get_trace_level() -> i32 {
    TRACE_ERRORS
}
