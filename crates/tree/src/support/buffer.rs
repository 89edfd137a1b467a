//! How vectors grow and are shared out, so that a warm frame allocates nothing.

use alloc::vec::Vec;
use core::ops::{DerefMut, Range};

/// The bytes that a vector has reserved.
pub(crate) fn reserved<T>(vec: &Vec<T>) -> usize {
    vec.capacity() * size_of::<T>()
}

/// The bytes that a list of vectors has reserved, with theirs.
pub(crate) fn reserved_in_all<T>(parts: &Vec<Vec<T>>) -> usize {
    reserved(parts) + parts.iter().map(reserved).sum::<usize>()
}

/// The first `count` elements of a list of reusable buffers, which grows if it must and never shrinks.
pub(crate) fn first_parts<T: Default>(parts: &mut Vec<T>, count: usize) -> &mut [T] {
    if parts.len() < count {
        parts.resize_with(count, T::default);
    }
    &mut parts[..count]
}

/// Splits `len` elements off the front of a slice.
pub(crate) fn take_front<'a, T>(slice: &mut &'a mut [T], len: usize) -> &'a mut [T] {
    let (front, rest) = core::mem::take(slice).split_at_mut(len);
    *slice = rest;
    front
}

/// Empties a task's vector and fills it again. It grows in a local, as it shares a cache line with others.
///
/// One that had to grow is left with room to double, so that later frames that vary do not allocate.
pub(crate) fn refill<T, R>(part: &mut Vec<T>, fill: impl FnOnce(&mut Vec<T>) -> R) -> R {
    let mut own = core::mem::take(part);
    own.clear();
    let capacity = own.capacity();
    let outcome = fill(&mut own);
    if own.capacity() > capacity {
        // The room is a courtesy: go without it rather than run out of memory.
        let _ = own.try_reserve_exact(own.len());
    }
    *part = own;
    outcome
}

/// Makes room for `len` elements in all. It is for the arrays that are most of a tree, so it does not double.
pub(crate) fn make_room<T>(vec: &mut Vec<T>, len: usize) {
    if len > vec.capacity() {
        vec.reserve_exact(len + (len / 8).max(len.min(256)) - vec.len());
    }
}

/// Resizes a vector whose length varies from frame to frame, with room to spare if it must grow.
pub(crate) fn resize_with_room<T: Clone>(vec: &mut Vec<T>, len: usize, filler: T) {
    if len > vec.capacity() {
        vec.reserve(len + len / 2 - vec.len());
    }
    vec.resize(len, filler);
}

/// A `Vec`, or an aligned one.
pub(crate) trait Array<T>: DerefMut<Target = [T]> {
    /// Keeps the first `len` elements, and makes room for `room` in all.
    fn truncate_for(&mut self, len: usize, room: usize);

    /// There must be room for them.
    fn append_slice(&mut self, items: &[T]);
}

impl<T: Copy> Array<T> for Vec<T> {
    fn truncate_for(&mut self, len: usize, room: usize) {
        self.truncate(len);
        self.reserve(room - len);
    }

    fn append_slice(&mut self, items: &[T]) {
        self.extend_from_slice(items);
    }
}

/// Makes `target` as long as `source`, and copies a part of it. Each index stands for `width` elements.
#[inline]
pub(crate) fn copy_part<T: Copy>(
    target: &mut impl Array<T>,
    source: &[T],
    part: &Range<usize>,
    width: usize,
) {
    let shared = target.len().min(source.len());
    if target.len() != source.len() {
        target.truncate_for(shared, source.len());
        target.append_slice(&source[shared..]);
    }
    let part = scaled(part, width, shared);
    target[part.clone()].copy_from_slice(&source[part]);
}

/// The elements of some indices that stand for `width` each, as far as they are below `len`.
#[inline]
pub(crate) fn scaled(part: &Range<usize>, width: usize, len: usize) -> Range<usize> {
    len.min(part.start * width)..len.min(part.end.saturating_mul(width))
}
