//! Turns running out of memory into a message and exit status 1, where Rust would abort.

#![expect(unsafe_code, reason = "an allocator is the one place that sees every failure")]

use std::{
    alloc::{GlobalAlloc, Layout, System},
    io::{self, Write},
    process,
};

const MESSAGE: &[u8] = b"error: the job needs more memory than the limit of this machine or process; \
    give it fewer boxes, count pairs without listing them, or raise the limit (ulimit -v)\n";

struct OrExit;

#[global_allocator]
static ALLOCATOR: OrExit = OrExit;

fn or_exit(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        // Nothing here allocates, and the lock is kept so that only one thread speaks.
        let mut messages = io::stderr().lock();
        let _ = messages.write_all(MESSAGE);
        process::exit(1);
    }
    block
}

// SAFETY: each call goes to `System` as it came, and `or_exit` does not unwind.
unsafe impl GlobalAlloc for OrExit {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        or_exit(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
