//! Says which chunks of an array differ between two copies of it, without reading them.
//!
//! A write erases its chunk's stamp, and sealing gives each erased chunk a number that has never been used before.
//! A copy takes the stamps along with the data, so two chunks with the same stamp are the same, wherever they are.
//! Groups of chunks are stamped likewise, so that little has to be compared where little has changed.

use alloc::vec::Vec;
use core::ops::Range;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

use crate::support::buffer::reserved;

const ERASED: u64 = 0;
const CHUNKS_PER_GROUP: usize = 32;

/// Gives out stamps. It is not copied with its owner.
#[derive(Debug, Default)]
pub(crate) struct Clock {
    unused: Range<u64>,
}

impl Clock {
    /// A stamp that no clock in this process has given before.
    pub fn tick(&mut self) -> u64 {
        /// Stamps are claimed in blocks, so that the count of those fits a target with 32-bit atomics.
        const BLOCK: u64 = 1 << 20;
        static BLOCKS: AtomicUsize = AtomicUsize::new(1);

        self.unused.next().unwrap_or_else(|| {
            let first = BLOCKS.fetch_add(1, Relaxed) as u64 * BLOCK;
            self.unused = first + 1..first + BLOCK;
            first
        })
    }
}

/// The stamps of an array, or of several that share their indices, in chunks of `CHUNK` elements.
///
/// Only whole chunks have stamps, and only once they have been sealed. So an array may grow at its end unannounced,
/// unless it has been longer since.
#[derive(Debug, Default)]
pub(crate) struct Stamps<const CHUNK: usize> {
    chunks: Vec<u64>,
    groups: Vec<u64>,
}

impl<const CHUNK: usize> Stamps<CHUNK> {
    /// Notes that an element is written.
    #[inline(always)]
    pub fn touch(&mut self, index: usize) {
        if let Some(chunk) = self.chunks.get_mut(index / CHUNK) {
            *chunk = ERASED;
            if let Some(group) = self.groups.get_mut(index / CHUNK / CHUNKS_PER_GROUP) {
                *group = ERASED;
            }
        }
    }

    /// Notes that anything may have been written.
    pub fn forget(&mut self) {
        self.chunks.clear();
        self.groups.clear();
    }

    /// Stamps what has changed in an array of this length.
    pub fn seal(&mut self, len: usize, stamp: u64) {
        self.chunks.resize(len / CHUNK, ERASED);
        self.groups.resize(self.chunks.len() / CHUNKS_PER_GROUP, ERASED);
        let renew = |stamps: &mut [u64]| {
            stamps.iter_mut().for_each(|old| *old = if *old == ERASED { stamp } else { *old });
        };
        let (whole, rest) = self.chunks.as_chunks_mut::<CHUNKS_PER_GROUP>();
        renew(rest);
        if self.groups.contains(&ERASED) {
            for (group, chunks) in self.groups.iter_mut().zip(whole).filter(|(group, _)| **group == ERASED) {
                *group = stamp;
                renew(chunks);
            }
        }
    }

    /// Takes the stamps of `source`, and has `copy` copy the elements that may differ. The last range is open.
    #[inline]
    pub fn copy_from(&mut self, source: &Self, mut copy: impl FnMut(Range<usize>)) {
        self.chunks.resize(source.chunks.len(), ERASED);
        self.groups.resize(source.groups.len(), ERASED);
        let differs = |own: u64, other: u64| (own != other) | (own == ERASED);
        // Neighbouring chunks are copied in one call.
        let mut run = 0..0;
        let mut add = |chunks: Range<usize>| {
            if chunks.start != run.end {
                copy(run.start * CHUNK..run.end * CHUNK);
                run.start = chunks.start;
            }
            run.end = chunks.end;
        };
        for_each_where(
            source.groups.len() + 1,
            |group| self.groups.get(group).is_none_or(|&own| differs(own, source.groups[group])),
            |group| {
                let first = group * CHUNKS_PER_GROUP;
                let chunks = first..source.chunks.len().min(first + CHUNKS_PER_GROUP);
                let (own, other) = (&mut self.chunks[chunks.clone()], &source.chunks[chunks]);
                for_each_where(
                    own.len(),
                    |at| differs(own[at], other[at]),
                    |at| add(first + at..first + at + 1),
                );
                own.copy_from_slice(other);
            },
        );
        self.groups.copy_from_slice(&source.groups);
        add(source.chunks.len()..source.chunks.len());
        copy(run.start * CHUNK..usize::MAX);
    }

    pub fn reserved(&self) -> usize {
        reserved(&self.chunks) + reserved(&self.groups)
    }
}

/// Visits the numbers below `count` that pass a test. It tests many before it branches on any.
#[inline(always)]
fn for_each_where(count: usize, test: impl Fn(usize) -> bool, mut visit: impl FnMut(usize)) {
    for first in (0..count).step_by(u32::BITS as usize) {
        let numbers = first..count.min(first + u32::BITS as usize);
        let mut passed = numbers.rev().fold(0u32, |bits, number| bits << 1 | u32::from(test(number)));
        while passed != 0 {
            visit(first + passed.trailing_zeros() as usize);
            passed &= passed - 1;
        }
    }
}

/// Makes `target` as long as `source`, and copies a part of it. Each index stands for `width` elements.
#[inline]
pub(crate) fn copy_part<T: Copy>(target: &mut Vec<T>, source: &[T], part: &Range<usize>, width: usize) {
    let shared = target.len().min(source.len());
    if target.len() != source.len() {
        target.truncate(shared);
        target.extend_from_slice(&source[shared..]);
    }
    let part = scaled(part, width, shared);
    target[part.clone()].copy_from_slice(&source[part]);
}

/// The elements of some indices that stand for `width` each, as far as they are below `len`.
#[inline]
pub(crate) fn scaled(part: &Range<usize>, width: usize, len: usize) -> Range<usize> {
    len.min(part.start * width)..len.min(part.end.saturating_mul(width))
}
