//! Collects the results of tests, one box against one leaf at a time, and turns them into pairs of slots.

use core::ops::ControlFlow;

use fearless_simd::{prelude::*, u32x16};

use crate::lanes::LANES;
use crate::lanes::compress::count_from;
use crate::lanes::level::dispatch;
use crate::lanes::mask::LaneMask;
use crate::storage::link::LEAF_CAPACITY;

const ROWS: usize = 512;

/// Takes a batch of pairs, as the slots of their two sides.
pub(crate) type Emit<'a> = dyn FnMut(&[u32], &[u32]) -> ControlFlow<()> + 'a;

/// A row is the slot of a box, the first slot of a leaf, and the lanes of the leaf that the box overlaps.
#[repr(C, align(64))]
pub(super) struct Hits<'a, 'b> {
    slots: [u32; ROWS + LANES],
    leaves: [u32; ROWS + LANES],
    masks: [u32; ROWS + LANES],
    partners: [u32; ROWS + LANES],
    len: usize,
    /// Whether the boxes are those of the swept tree. Usually the leaves are.
    swapped: bool,
    emit: &'a mut Emit<'b>,
}

impl<'a, 'b> Hits<'a, 'b> {
    #[inline(always)]
    pub fn new(emit: &'a mut Emit<'b>) -> Self {
        const ZEROS: [u32; ROWS + LANES] = [0; ROWS + LANES];
        Self { slots: ZEROS, leaves: ZEROS, masks: ZEROS, partners: ZEROS, len: 0, swapped: false, emit }
    }

    /// Adds `count` rows, with room to write `room`, and gives the first.
    #[inline(always)]
    fn claim(&mut self, count: usize, room: usize) -> ControlFlow<(), usize> {
        let mut at = self.len;
        if at > ROWS - room {
            self.flush()?;
            at = 0;
        }
        self.len = at + count;
        ControlFlow::Continue(at)
    }

    #[inline(always)]
    pub fn add(&mut self, slot: usize, leaf: usize, hits: LaneMask) -> ControlFlow<()> {
        let at = self.claim(usize::from(!hits.is_empty()), 1)?;
        self.set(at, slot, leaf, hits);
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn set(&mut self, at: usize, slot: usize, leaf: usize, hits: LaneMask) {
        self.slots[at] = slot as u32;
        self.leaves[at] = leaf as u32;
        self.masks[at] = hits.0;
    }

    /// Adds a row for each box of a leaf against that leaf.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn add_leaf<S: Simd>(
        &mut self,
        simd: S,
        first: usize,
        len: usize,
        [low, high]: [u32x16<S>; 2],
    ) -> ControlFlow<()> {
        let at = self.claim(len, LEAF_CAPACITY)?;
        self.slots[at..][..LEAF_CAPACITY].copy_from_slice(&count_from(simd, first));
        self.leaves[at..][..LEAF_CAPACITY].fill(first as u32);
        low.store_slice(&mut self.masks[at..][..LANES]);
        high.store_slice(&mut self.masks[at + LANES..][..LANES]);
        ControlFlow::Continue(())
    }

    /// Adds a row for each number below `count`, which is at most `N`.
    #[inline(always)]
    pub fn add_each<const N: usize>(
        &mut self,
        count: usize,
        mut row: impl FnMut(usize) -> (usize, usize, LaneMask),
    ) -> ControlFlow<()> {
        let first = self.claim(count, N)?;
        for number in 0..count.min(N) {
            let (slot, leaf, hits) = row(number);
            self.set(first + number, slot, leaf, hits);
        }
        ControlFlow::Continue(())
    }

    /// Says whether the boxes of later rows are those of the swept tree.
    #[inline(always)]
    pub fn set_swapped(&mut self, swapped: bool) -> ControlFlow<()> {
        if swapped != self.swapped {
            self.flush()?;
            self.swapped = swapped;
        }
        ControlFlow::Continue(())
    }

    #[inline(never)]
    pub fn flush(&mut self) -> ControlFlow<()> {
        dispatch!(simd => loop {
            self.len = self.take_round(simd);
            if self.len == 0 {
                return ControlFlow::Continue(());
            }
            let boxes = &self.slots[..self.len];
            let partners = &self.partners[..self.len];
            if self.swapped { (self.emit)(boxes, partners) } else { (self.emit)(partners, boxes) }?;
        })
    }

    /// Keeps the rows that have a hit, moves the lowest of each to `partners`, and counts them.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn take_round<S: Simd>(&mut self, simd: S) -> usize {
        let len = self.len.min(ROWS);
        let width = S::u32s::LEN;
        let mut kept = 0;
        for at in (0..len.div_ceil(width)).map(|vector| vector * width) {
            let slots = S::u32s::from_slice(simd, &self.slots[at..][..width]);
            let leaves = S::u32s::from_slice(simd, &self.leaves[at..][..width]);
            let hits = S::u32s::from_slice(simd, &self.masks[at..][..width]);
            let live =
                hits.simd_ne(0) & LaneMask::below((len - at).min(width)).to_vector::<S, S::mask32s>(simd, 0);
            let rest = hits & (hits - 1);
            // A power of two, as a float, has its logarithm in the exponent.
            let lowest: S::f32s = (hits ^ rest).bitcast::<S::i32s>().to_float();
            let lane = (lowest.bitcast::<S::u32s>() >> 23 & 0xff) - 127;
            let to = kept.min(ROWS);
            slots.compress(live).store_slice(&mut self.slots[to..][..width]);
            leaves.compress(live).store_slice(&mut self.leaves[to..][..width]);
            rest.compress(live).store_slice(&mut self.masks[to..][..width]);
            (leaves + lane).compress(live).store_slice(&mut self.partners[to..][..width]);
            kept = to + LaneMask::of(live).len();
        }
        kept
    }
}
