//! What Rust needs from its surroundings: a heap, and somewhere for a panic to go.

use core::alloc::{GlobalAlloc, Layout};
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

use crate::sys;

/// OP-TEE's own hint, which unlike GlobalPlatform's is in every dev kit.
const NO_FILL: u32 = 0x8000_0000;
const MALLOC_ALIGNMENT: usize = 2 * size_of::<usize>();

#[global_allocator]
static HEAP: Heap = Heap {
    used: AtomicUsize::new(0),
};

struct Heap {
    used: AtomicUsize,
}

pub fn heap_used() -> usize {
    HEAP.used.load(Relaxed)
}

// SAFETY: libutee's allocator gives distinct blocks with the alignment checked here, or null.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.align() > MALLOC_ALIGNMENT {
            return core::ptr::null_mut();
        }
        // SAFETY: any size may be asked for.
        let block = unsafe { sys::TEE_Malloc(layout.size(), NO_FILL) };
        if !block.is_null() {
            self.used.fetch_add(layout.size(), Relaxed);
        }
        block.cast()
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.used.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller got the block from `alloc`.
        unsafe { sys::TEE_Free(block.cast()) }
    }
}

/// The message is not printed, because it could hold a secret. OP-TEE prints the call stack.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    teasel_panic_is_possible()
}

/// Only the panic handler calls this, so the linker keeps it only if the TA's Rust code can panic.
/// `cargo xtask panics` looks for it.
#[inline(never)]
fn teasel_panic_is_possible() -> ! {
    // This keeps it from being merged with another function that only dies.
    core::hint::black_box(());
    die()
}

pub fn die() -> ! {
    loop {
        // SAFETY: it takes any code, and does not return.
        unsafe { sys::TEE_Panic(sys::TEE_ERROR_GENERIC) }
    }
}

/// The precompiled `core` and `alloc` refer to an unwinder, which is never reached.
macro_rules! no_unwinder {
    ($($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name() -> ! {
            die()
        }
    )*};
}

no_unwinder!(rust_eh_personality _Unwind_Resume);
#[cfg(target_arch = "arm")]
no_unwinder!(__aeabi_unwind_cpp_pr0 __aeabi_unwind_cpp_pr1);

/// libutee calls this to prepare its big-number functions, which no TA here uses. Without it the
/// linker leaves out Mbed TLS, a third of the digest TA, which every client has to load.
#[unsafe(export_name = "_TEE_MathAPI_Init")]
extern "C" fn no_big_numbers() {}

/// Takes the place of the dev kit's, which needs four instructions a byte. The TAs clear much memory.
///
/// # Safety
/// `to` is writable for `len` bytes.
#[cfg(target_arch = "arm")]
#[unsafe(no_mangle)]
#[unsafe(naked)]
unsafe extern "C" fn memset(to: *mut u8, byte: core::ffi::c_int, len: usize) -> *mut u8 {
    core::arch::naked_asm!(
        "and r1, r1, #255",
        "orr r1, r1, r1, lsl #8",
        "orr r1, r1, r1, lsl #16",
        "mov r3, r0",
        "mov r12, r1",
        // Bytes, while the address is unaligned or less than a word is left.
        "2: tst r3, #3",
        "bne 5f",
        // Then blocks, and words.
        "3: cmp r2, #32",
        "blo 4f",
        ".rept 4",
        "stm r3!, {{r1, r12}}",
        ".endr",
        "sub r2, r2, #32",
        "b 3b",
        "4: cmp r2, #4",
        "blo 5f",
        "str r1, [r3], #4",
        "sub r2, r2, #4",
        "b 4b",
        "5: subs r2, r2, #1",
        "blo 6f",
        "strb r1, [r3], #1",
        "b 2b",
        "6: bx lr",
    )
}
