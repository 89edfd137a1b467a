//! A few boxes from anywhere, packed side by side so that whole vectors of them can be tested.

use bytemuck::Zeroable;
use fearless_simd::{Simd, SimdFloatElement};

use crate::geometry::block::{Block, chunk_at};
use crate::geometry::bounds::Bounds;
use crate::geometry::space::Space;
use crate::lanes::LANES;
use crate::lanes::compress::{compress, compress_words, count_from};
use crate::lanes::float::FloatExt;
use crate::lanes::mask::LaneMask;
use crate::storage::link::{LEAF_CAPACITY, Link};
use crate::storage::view::Geometry;
use crate::support::work::Tally;

/// Up to `N` boxes, each with a tag: its slot, or the link to a leaf. `N` is a multiple of [`LANES`].
#[repr(C, align(64))]
pub(crate) struct Shortlist<B: Space, const N: usize> {
    rows: B::Rows<[B::Float; N]>,
    pub tags: [u32; N],
    pub len: usize,
}

impl<B: Space, const N: usize> Shortlist<B, N> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { rows: Zeroable::zeroed(), tags: [0; N], len: 0 }
    }

    #[inline(always)]
    pub fn has_room_for(&self, more: usize) -> bool {
        self.len <= N - more
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> B {
        B::from_rows(
            #[inline(always)]
            |row| self.rows[row][at],
        )
    }

    /// How many blocks of [`LANES`] boxes it has.
    #[inline(always)]
    pub fn blocks(&self) -> usize {
        self.len.div_ceil(LANES).min(N / LANES)
    }

    /// One of those blocks, and its tags. Lanes past the length hold anything.
    #[inline(always)]
    pub fn block(&self, number: usize) -> (Block<'_, B, LANES>, &[u32; LANES]) {
        let block = Block::from_rows(
            #[inline(always)]
            |row| chunk_at(&self.rows[row], number * LANES),
        );
        (block, chunk_at(&self.tags, number * LANES))
    }

    /// Makes the lanes past the length overlap nothing. It needs room for a block.
    #[inline(always)]
    pub fn seal(&mut self) {
        self.rows[0][self.len..][..LANES].fill(B::Float::infinity());
    }

    /// Adds some lanes of a block. It needs room for all of them.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn add<S: Simd, const M: usize>(
        &mut self,
        simd: S,
        block: &Block<'_, B, M>,
        tags: &[u32; M],
        chosen: LaneMask,
    ) {
        debug_assert!(self.has_room_for(M));
        let len = self.len.min(N - M);
        for row in 0..B::ROWS {
            compress::<S, <B::Float as SimdFloatElement>::Native<S>, M>(
                simd,
                &mut self.rows[row][len..],
                block.row(row),
                chosen,
            );
        }
        compress_words(simd, &mut self.tags[len..], tags, chosen);
        self.len = len + chosen.len();
    }

    /// Replaces the contents with the boxes of `leaves` that overlap `reach`, each with its slot. It stops when it
    /// has no room for another leaf.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn gather<S: Simd>(
        &mut self,
        simd: S,
        tree: &Geometry<'_, B>,
        mut leaves: &[u32],
        reach: &B,
        tally: &Tally,
    ) {
        self.len = 0;
        while self.has_room_for(LEAF_CAPACITY)
            && let Some(&link) = leaves.split_off_first()
        {
            let leaf = tree.leaf(Link(link));
            tally.add(1, leaf.len);
            self.add(simd, &leaf.block, &count_from(simd, leaf.first), leaf.overlapping(simd, reach));
        }
    }
}
