//! Hints that memory is about to be read, so that cache misses overlap. Where stable Rust has no such
//! instruction, they do nothing.

use crate::support::aligned::CACHE_LINE;

/// The bytes of boxes that are likely to be in the cache.
const IN_CACHE: usize = 480_000;

/// Whether fetching ahead pays among this many boxes of type `B`.
#[inline(always)]
pub(crate) fn is_past_cache<B>(boxes: usize) -> bool {
    boxes > IN_CACHE / size_of::<B>()
}

/// The same, where little is done with what is fetched.
#[inline(always)]
pub(crate) fn is_far_past_cache<B>(boxes: usize) -> bool {
    boxes > 4 * IN_CACHE / size_of::<B>()
}

/// Starts to fetch the cache line at an address, which need not be valid.
#[inline(always)]
pub(crate) fn prefetch_address(address: usize) {
    #[cfg(target_arch = "x86_64")]
    {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        use fearless_simd::Level;

        fearless_simd::kernel!(
            #[inline(always)]
            fn hint(sse2: Sse2, address: usize) {
                _mm_prefetch::<_MM_HINT_T0>(core::ptr::without_provenance(address));
            }
        );
        if let Some(sse2) = Level::baseline().as_sse2() {
            hint(sse2, address);
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Starts to fetch a cache line for every 64 bytes from an address on.
#[inline(always)]
pub(crate) fn prefetch_bytes(address: usize, len: usize) {
    for line in 0..len.div_ceil(CACHE_LINE) {
        prefetch_address(address + line * CACHE_LINE);
    }
}

/// Starts to fetch the first byte of an element, which need not exist.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], index: usize) {
    prefetch_address(items.as_ptr().wrapping_add(index).addr());
}

/// Starts to fetch all of an element, which may lie across cache lines.
#[inline(always)]
pub(crate) fn prefetch_whole<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index).addr();
    prefetch_bytes(address, size_of::<T>());
    // Allocators align to 16 bytes.
    if size_of::<T>() > align_of::<T>().max(16) {
        prefetch_address(address.wrapping_add(size_of::<T>() - 1));
    }
}
