//! Measures the heap that a TA holds, although it shares the process's allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

thread_local! {
    // It has no destructor, so the library can be unloaded while threads live.
    static BALANCE: Cell<isize> = const { Cell::new(0) };
}

/// Runs `work` on the account of one instance, which holds `held` bytes.
pub fn charged_to<T>(held: &mut isize, work: impl FnOnce() -> T) -> T {
    let outer = BALANCE.replace(*held);
    let outcome = work();
    *held = BALANCE.replace(outer);
    outcome
}

/// Runs `work` on nobody's account.
pub fn uncharged<T>(work: impl FnOnce() -> T) -> T {
    charged_to(&mut 0, work)
}

/// Bytes on the running instance's account.
pub fn held() -> usize {
    BALANCE.get().try_into().unwrap_or(0)
}

struct Counting;

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the contract of `alloc`.
        let block = unsafe { System.alloc(layout) };
        if !block.is_null() {
            BALANCE.set(BALANCE.get().wrapping_add_unsigned(layout.size()));
        }
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        BALANCE.set(BALANCE.get().wrapping_sub_unsigned(layout.size()));
        // SAFETY: the caller keeps the contract of `dealloc`.
        unsafe { System.dealloc(block, layout) }
    }
}
