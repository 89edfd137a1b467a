//! The boxes of other leaves that reach one leaf. They are listed by place, and read where they lie.

use fearless_simd::Simd;

use crate::geometry::space::Space;
use crate::lanes::compress::{compress_words, count_from};
use crate::storage::link::{LEAF_CAPACITY, Link};
use crate::storage::view::Geometry;
use crate::support::work::Tally;

/// How many are gathered before they are tested.
pub(super) const VISITORS: usize = 64;

#[repr(C, align(64))]
pub(super) struct Visitors {
    pub slots: [u32; VISITORS],
    leaves: [u32; VISITORS],
    pub len: usize,
}

impl Visitors {
    #[inline(always)]
    pub fn new() -> Self {
        Self { slots: [0; VISITORS], leaves: [0; VISITORS], len: 0 }
    }

    /// Replaces the contents with the boxes of `leaves` that overlap `reach`. If it runs out of room, `leaves` is
    /// left with those that it has not opened.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn gather<B: Space, S: Simd>(
        &mut self,
        simd: S,
        tree: &Geometry<'_, B>,
        leaves: &mut &[u32],
        reach: &B,
        tally: &Tally,
    ) {
        let mut len = 0;
        while len <= VISITORS - LEAF_CAPACITY
            && let Some(&link) = leaves.split_off_first()
        {
            let leaf = tree.leaf(Link(link));
            tally.add(1, leaf.len);
            let hits = leaf.overlapping(simd, reach);
            compress_words(simd, &mut self.slots[len..], &count_from(simd, leaf.first), hits);
            self.leaves[len..][..LEAF_CAPACITY].fill(link);
            len += hits.len();
        }
        self.len = len;
    }

    #[inline(always)]
    pub fn get<B: Space>(&self, tree: &Geometry<'_, B>, at: usize) -> B {
        let leaf = tree.leaf(Link(self.leaves[at]));
        leaf.get(self.slots[at] as usize - leaf.first)
    }
}
