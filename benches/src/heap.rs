//! Counts the bytes that a thread holds from the allocator.
//!
//! The counter is not atomic, unlike those of the usual crates, so peers that allocate are not slowed by it.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    static LIVE: Cell<usize> = const { Cell::new(0) };
}

/// The bytes that this thread has allocated less those that it has freed. Only differences mean anything.
pub fn live_bytes() -> usize {
    LIVE.get()
}

fn count(gained: usize, lost: usize) {
    LIVE.set(LIVE.get().wrapping_add(gained).wrapping_sub(lost));
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to `System` unchanged, and counting neither allocates nor panics.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), 0);
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), 0);
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size, layout.size());
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(0, layout.size());
        unsafe { System.dealloc(block, layout) }
    }
}

#[test]
fn live_bytes_follow_a_vec() {
    let before = live_bytes();
    let mut bytes = std::hint::black_box(vec![0_u8; 100]);
    bytes.reserve_exact(900);
    assert_eq!(live_bytes().wrapping_sub(before), 1000);
    drop(bytes);
    assert_eq!(live_bytes(), before);
}
