//! A growable array that starts on a cache line.
//!
//! It aligns itself within a plain vector: an allocator can grow that in place, but copies an aligned one.

use alloc::vec::Vec;
use core::ops::{Deref, DerefMut};

use bytemuck::Pod;

use crate::support::buffer::{Array, make_room, reserved};

pub(crate) const CACHE_LINE: usize = 64;

#[derive(Debug, Default)]
pub(crate) struct AlignedVec<T> {
    padded: Vec<T>,
    /// The number of elements of padding.
    start: usize,
}

impl<T: Pod> AlignedVec<T> {
    const PER_LINE: usize = CACHE_LINE / size_of::<T>();

    /// Makes room for `len` elements in all.
    pub fn make_room(&mut self, len: usize) {
        if self.start + len > self.padded.capacity() {
            make_room(&mut self.padded, len + Self::PER_LINE);
            self.realign();
        }
    }

    pub fn resize(&mut self, len: usize) {
        self.make_room(len);
        self.padded.resize(self.start + len, T::zeroed());
    }

    pub fn reserved(&self) -> usize {
        reserved(&self.padded)
    }

    /// Moves the elements to the first cache line of a vector that has been reallocated.
    fn realign(&mut self) {
        let old = self.start..self.padded.len();
        self.start = self.padded.as_ptr().addr().wrapping_neg() % CACHE_LINE / size_of::<T>();
        if self.start != old.start {
            let end = self.start + old.len();
            self.padded.resize(old.end.max(end), T::zeroed());
            self.padded.copy_within(old, self.start);
            self.padded.truncate(end);
        }
    }
}

impl<T: Pod> Array<T> for AlignedVec<T> {
    fn truncate_for(&mut self, len: usize, room: usize) {
        self.padded.truncate(self.start + len);
        if self.start + room > self.padded.capacity() {
            self.padded.reserve(room + Self::PER_LINE - self.padded.len());
            self.realign();
        }
    }

    fn append_slice(&mut self, items: &[T]) {
        debug_assert!(self.padded.len() + items.len() <= self.padded.capacity());
        self.padded.extend_from_slice(items);
    }
}

impl<T> Deref for AlignedVec<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.padded[self.start..]
    }
}

impl<T> DerefMut for AlignedVec<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.padded[self.start..]
    }
}
