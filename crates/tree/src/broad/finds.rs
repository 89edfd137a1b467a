//! The test at the heart of a step, and the buffer that turns its results into events.

use core::hint::select_unpredictable;
use core::ops::ControlFlow;

use alloc::vec::Vec;
use fearless_simd::Simd;

use crate::broad::live::PairKey;
use crate::broad::state::Proxies;
use crate::edit::history::Mark;
use crate::geometry::block::{Block, LeafRows, as_leaves};
use crate::geometry::space::Space;
use crate::lanes::mask::LaneMask;
use crate::pairs::signs;
use crate::storage::link::{LEAF_CAPACITY, Link};
use crate::support::budget::Account;
use crate::support::prefetch::prefetch_whole;

/// How many finds are gathered before they become events.
const FINDS: usize = 64;

/// Something as it is now, and as it was at the last step.
#[derive(Clone, Copy, Default)]
pub(super) struct Twice<T> {
    pub now: T,
    pub earlier: T,
}

/// The boxes of a leaf at both times.
pub(super) type LeafTwice<'a, B> = Twice<&'a LeafRows<B>>;

impl<B: Space> Twice<B> {
    #[inline(always)]
    pub fn in_lane(leaf: LeafTwice<'_, B>, lane: usize) -> Self {
        let get = |rows| Block::<B, LEAF_CAPACITY>::of(rows).get(lane);
        Self { now: get(leaf.now), earlier: get(leaf.earlier) }
    }

    /// The lanes of a leaf that this box overlaps. Stored maxima are never -0, as the test by signs requires.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn overlaps<S: Simd>(&self, simd: S, leaf: LeafTwice<'_, B>) -> Twice<LaneMask> {
        Twice {
            now: signs::overlapping(simd, &Block::of(leaf.now).load(simd), &self.now),
            earlier: signs::overlapping(simd, &Block::of(leaf.earlier).load(simd), &self.earlier),
        }
    }
}

/// All the leaves of a broad phase, of which at least one is touched.
#[derive(Clone, Copy)]
pub(super) struct Leaves<'a, B: Space> {
    rows: &'a [LeafRows<B>],
    copies: &'a [LeafRows<B>],
    pub marks: &'a [Mark],
}

impl<'a, B: Space> Leaves<'a, B> {
    #[inline(always)]
    pub fn of(proxies: &'a Proxies<B>) -> Self {
        let (arena, history) = (&proxies.trees.arena, &proxies.trees.history);
        Self {
            rows: as_leaves::<B>(&arena.coords),
            copies: as_leaves::<B>(&history.copies),
            marks: &history.marks,
        }
    }

    #[inline(always)]
    pub fn get(&self, leaf: usize) -> LeafTwice<'a, B> {
        let (now, mark) = (&self.rows[leaf], self.marks[leaf]);
        let copy = &self.copies[(mark.copy as usize).min(self.copies.len() - 1)];
        Twice { now, earlier: select_unpredictable(mark.is_touched(), copy, now) }
    }

    /// The lanes of a leaf whose boxes moved.
    #[inline(always)]
    pub fn moved(&self, leaf: Link) -> LaneMask {
        self.marks[leaf.position()].moved & LaneMask::below(leaf.len())
    }

    #[inline(always)]
    pub fn prefetch(&self, leaf: usize) {
        prefetch_whole(self.rows, leaf);
        self.prefetch_copy(leaf);
    }

    #[inline(always)]
    pub fn prefetch_copy(&self, leaf: usize) {
        if self.marks[leaf].is_touched() {
            prefetch_whole(self.copies, self.marks[leaf].copy as usize);
        }
    }
}

/// The lanes of a leaf whose overlap with one box has changed.
#[derive(Clone, Copy)]
struct Find {
    slot: u32,
    leaf: u32,
    changed: LaneMask,
    overlapping: LaneMask,
}

/// Takes the results of tests, and adds the events among them to a task's lists.
pub(super) struct Finds<'a, B: Space> {
    finds: [Find; FINDS],
    len: usize,
    proxies: &'a Proxies<B>,
    /// The pairs that end, and those that begin.
    lists: [&'a mut Vec<PairKey>; 2],
    account: Account<'a>,
}

impl<'a, B: Space> Finds<'a, B> {
    #[inline(always)]
    pub fn new(
        proxies: &'a Proxies<B>,
        ends: &'a mut Vec<PairKey>,
        begins: &'a mut Vec<PairKey>,
        account: Account<'a>,
    ) -> Self {
        let find = Find { slot: 0, leaf: 0, changed: LaneMask::NONE, overlapping: LaneMask::NONE };
        Self { finds: [find; _], len: 0, proxies, lists: [ends, begins], account }
    }

    /// Takes the results of some tests. Each is a slot, a leaf, the lanes that the box in the slot overlaps, and the
    /// lanes that count. Nothing branches on the result.
    #[inline(always)]
    pub fn add_each<T>(
        &mut self,
        tests: impl Iterator<Item = T>,
        mut test: impl FnMut(T) -> (usize, usize, Twice<LaneMask>, LaneMask),
    ) -> ControlFlow<()> {
        let mut len = self.len;
        for item in tests {
            if len >= FINDS {
                self.len = core::mem::take(&mut len);
                self.flush()?;
            }
            let (slot, leaf, Twice { now, earlier }, counted) = test(item);
            let changed = LaneMask(now.0 ^ earlier.0) & counted;
            self.finds[len] = Find { slot: slot as u32, leaf: leaf as u32, changed, overlapping: now };
            len += usize::from(!changed.is_empty());
        }
        self.len = len;
        ControlFlow::Continue(())
    }

    /// Turns the finds into events, the lowest lane of each in every round. It breaks once the limit is passed.
    #[inline(never)]
    pub fn flush(&mut self) -> ControlFlow<()> {
        let (proxies, view) = (self.proxies, self.proxies.trees.arena.borrow());
        let is_plain = !view.geometry.has_filters() && proxies.far_boxes.is_empty();
        let begun = self.lists[1].len();
        while self.len > 0 {
            let mut kept = 0;
            for at in 0..self.len {
                let find = self.finds[at];
                let lane = find.changed.lowest();
                let [a, b] =
                    [view.ids[find.slot as usize], view.ids[find.leaf as usize * LEAF_CAPACITY + lane]];
                let begins = find.overlapping.0 as usize >> lane & 1;
                let members = [a.index(), b.index()];
                if is_plain
                    || view.filter(a).allows(&view.filter(b)) && !proxies.met_before_a_far_move(members)
                {
                    self.lists[begins].push(PairKey::new(members));
                }
                let changed = find.changed.without_lowest();
                self.finds[kept] = Find { changed, ..find };
                kept += usize::from(!changed.is_empty());
            }
            self.len = kept;
        }
        self.account.spend(self.lists[1].len() - begun)
    }
}
