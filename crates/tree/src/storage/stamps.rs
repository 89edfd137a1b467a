//! Says which chunks of an array differ between two copies of it, without reading them.
//!
//! A write erases its chunk's stamp, and sealing gives each erased chunk a number that has never been used before.
//! A copy takes the stamps along with the data, so two chunks with the same stamp are the same, wherever they are.
//! Groups of chunks are stamped likewise, so that little has to be compared where little has changed.

use alloc::vec::Vec;
use core::ops::Range;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

use fearless_simd::{prelude::*, u64x8};

use crate::lanes::level::dispatch;
use crate::lanes::mask::LaneMask;
use crate::storage::pages::Paging;
use crate::support::buffer::reserved;

const ERASED: u64 = 0;
const ROW: usize = 32;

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

/// The stamps of a group of chunks, or of as many groups.
type Row = [u64; ROW];

/// The stamps of an array, or of several that share their indices, in chunks of `CHUNK` elements.
///
/// Only the chunks that were whole when it was last sealed have stamps. So an array may grow at its end unannounced,
/// unless it has been longer since.
#[derive(Debug, Default)]
pub(crate) struct Stamps<const CHUNK: usize> {
    table: Table,
}

#[derive(Debug, Default)]
struct Table {
    /// The number of chunks that have stamps.
    len: usize,
    chunks: Vec<Row>,
    groups: Vec<Row>,
}

impl<const CHUNK: usize> Stamps<CHUNK> {
    /// Whether it has any stamps, without which writes need not be noted.
    #[inline(always)]
    pub fn is_in_use(&self) -> bool {
        self.table.len > 0
    }

    /// Notes that an element is written.
    #[inline(always)]
    pub fn touch(&mut self, index: usize) {
        if index / CHUNK < self.table.len {
            self.table.erase(index / CHUNK);
        }
    }

    /// Notes that some elements are written.
    pub fn touch_range(&mut self, indices: Range<usize>) {
        (indices.start / CHUNK..indices.end.div_ceil(CHUNK).min(self.table.len))
            .for_each(|chunk| self.table.erase(chunk));
    }

    /// How an array with `width` elements for each index is cut into pages, each of which is a group of chunks.
    #[inline(always)]
    pub fn paging(&self, width: usize) -> Paging {
        Paging { width, indices: ROW * CHUNK }
    }

    /// The stamp of each whole page, as of the last seal.
    #[inline]
    pub fn of_pages(&self) -> &[u64] {
        &self.table.groups.as_flattened()[..self.table.len / ROW]
    }

    /// Notes that anything may have been written.
    pub fn forget(&mut self) {
        self.table.len = 0;
    }

    /// Stamps what has changed in an array of this length.
    #[inline]
    pub fn seal(&mut self, len: usize, stamp: u64) {
        if len >= CHUNK || self.is_in_use() {
            self.table.seal(len / CHUNK, stamp);
        }
    }

    /// Takes the stamps of `source`, and has `copy` copy the elements that may differ. The last range is open.
    #[inline]
    pub fn copy_from(&mut self, source: &Self, mut copy: impl FnMut(Range<usize>)) {
        self.copy_by_page_from(source, |parts| parts.iter().cloned().for_each(&mut copy));
    }

    /// The same, with all the ranges of one page in one call. The open range comes alone.
    #[inline]
    pub fn copy_by_page_from(&mut self, source: &Self, mut copy: impl FnMut(&[Range<usize>])) {
        let shared = self.table.len.min(source.table.len);
        if source.is_in_use() {
            self.table.copy_from(&source.table, CHUNK, &mut copy);
        }
        self.table.len = source.table.len;
        copy(core::slice::from_ref(&(shared * CHUNK..usize::MAX)));
    }

    pub fn reserved(&self) -> usize {
        reserved(&self.table.chunks) + reserved(&self.table.groups)
    }
}

impl Table {
    /// It is out of line, so that a structure which is never sealed pays just a comparison.
    #[cold]
    #[inline(never)]
    fn erase(&mut self, chunk: usize) {
        self.chunks[chunk / ROW][chunk % ROW] = ERASED;
        self.groups[chunk / ROW / ROW][chunk / ROW % ROW] = ERASED;
    }

    fn resize(&mut self, len: usize) {
        self.chunks.resize(len.div_ceil(ROW), [ERASED; ROW]);
        self.groups.resize(self.chunks.len().div_ceil(ROW), [ERASED; ROW]);
    }

    fn seal(&mut self, len: usize, stamp: u64) {
        self.resize(len);
        (self.len..len).for_each(|chunk| self.erase(chunk));
        self.len = len;
        dispatch!(simd => for (groups, rows) in self.groups.iter_mut().zip(self.chunks.chunks_mut(ROW)) {
            for group in differing(simd, groups, groups) & LaneMask::below(rows.len()) {
                groups[group] = stamp;
                rows[group].iter_mut().for_each(|old| *old = if *old == ERASED { stamp } else { *old });
            }
        });
    }

    /// Has `copy` copy the chunks of `chunk_len` elements that differ, among those for which both tables have stamps.
    fn copy_from(&mut self, source: &Self, chunk_len: usize, copy: &mut dyn FnMut(&[Range<usize>])) {
        let shared = self.len.min(source.len);
        self.resize(source.len);
        // Neighbouring chunks make one run.
        let mut runs = [const { 0..0 }; ROW / 2];
        let whole_rows = shared / ROW;
        dispatch!(simd => for (number, (own, other)) in self.groups.iter_mut().zip(&source.groups).enumerate() {
            let first = number * ROW;
            let unshared = !LaneMask::below(whole_rows.saturating_sub(first).min(ROW));
            let rows = (differing(simd, own, other) | unshared) & LaneMask::below((source.chunks.len() - first).min(ROW));
            for row in rows.map(|group| first + group) {
                let shared_chunks = LaneMask::below(shared.saturating_sub(row * ROW).min(ROW));
                let mut chunks = differing(simd, &self.chunks[row], &source.chunks[row]) & shared_chunks;
                let mut count = 0;
                while !chunks.is_empty() {
                    let start = chunks.lowest();
                    let end = start + (chunks.0 >> start).trailing_ones() as usize;
                    runs[count] = (row * ROW + start) * chunk_len..(row * ROW + end) * chunk_len;
                    (chunks, count) = (chunks & !LaneMask::below(end), count + 1);
                }
                if count > 0 {
                    copy(&runs[..count]);
                }
                self.chunks[row] = source.chunks[row];
                own[row % ROW] = other[row % ROW];
            }
        });
    }
}

/// The stamps that are not the same in two rows, or are erased.
#[cfg_attr(not(unoptimized), inline(always))]
fn differing<S: Simd>(simd: S, own: &Row, other: &Row) -> LaneMask {
    let mut same = 0;
    for first in (0..ROW).step_by(8) {
        let own = u64x8::from_slice(simd, &own[first..][..8]);
        let other = u64x8::from_slice(simd, &other[first..][..8]);
        same |= LaneMask::of(own.simd_eq(other) & own.simd_ne(ERASED)).0 << first;
    }
    !LaneMask(same)
}
