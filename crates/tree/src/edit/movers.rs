//! Writes a batch of moves into a tree that keeps a history, leaf by leaf.
//!
//! ```text
//! for each range of leaves, in parallel:   gather the moved slots into a mask for each leaf
//! for each range of leaves, in parallel:   copy each leaf aside, write its new boxes, and measure it
//! fit the nodes above the leaves whose size changed
//! relocate the boxes that have left their cells, or rebuild if those are many
//! ```

use alloc::vec::Vec;

use quadrille_pool::Handle;

use crate::edit::editor::{Editor, LeafInfo};
use crate::edit::history::Mark;
use crate::edit::writer::{Leaver, Writer};
use crate::geometry::block::{as_leaves, as_leaves_mut};
use crate::geometry::bounds::Bounds;
use crate::geometry::space::{Space, precompiled};
use crate::lanes::level::dispatch;
use crate::lanes::mask::LaneMask;
use crate::storage::link::LEAF_CAPACITY;
use crate::support::buffer::{first_parts, refill, reserved, take_front};
use crate::support::deal::{Deal, Ranges};
use crate::support::prefetch::{is_past_cache, prefetch, prefetch_whole};
use crate::support::workers::Workers;

/// A rebuild costs about as much as relocating one box in this many.
const LEAVERS_FOR_A_REBUILD: usize = 4;

/// How many single edits ahead their leaves are fetched.
const AHEAD: usize = 8;

/// Working memory, kept between frames.
#[derive(Debug, Default)]
pub(super) struct Movers<B> {
    /// For each leaf, the lanes that the batch moves. Between batches there are none.
    masks: Vec<u32>,
    ranges: Vec<LeafRange<B>>,
    /// The nodes that wait to be fitted, and for each node whether it does.
    queue: Vec<u32>,
    is_queued: Vec<bool>,
}

/// What one task finds in its range of leaves.
#[derive(Debug, Default)]
#[repr(align(128))]
struct LeafRange<B> {
    /// The leaves that the batch changes, with their lanes.
    leaves: Vec<(u32, LaneMask)>,
    /// How many of those have not been touched before.
    untouched: usize,
    /// The leaves whose boxes around them changed.
    resized: Vec<u32>,
    leavers: Vec<Leaver<B>>,
}

impl<B> Movers<B> {
    pub fn reserved(&self) -> usize {
        let ranges = self
            .ranges
            .iter()
            .map(|range| reserved(&range.leaves) + reserved(&range.resized) + reserved(&range.leavers));
        reserved(&self.masks)
            + reserved(&self.ranges)
            + reserved(&self.queue)
            + reserved(&self.is_queued)
            + ranges.sum::<usize>()
    }
}

impl<B: Space> Editor<B> {
    /// Gives the objects in some slots their elements of `boxes`. The slots are dealt by `ranges` of their leaves.
    #[inline]
    pub(crate) fn write_moves(&mut self, workers: Workers, slots: &Deal<u32>, ranges: Ranges, boxes: &[B]) {
        precompiled!(Editor::write_leaves as fn(&mut Editor<B>, Workers, &Deal<u32>, Ranges, &[B]))(
            self, workers, slots, ranges, boxes,
        );
    }

    /// Gives some objects their elements of `boxes`, one by one.
    #[inline]
    pub(crate) fn update_each(&mut self, handles: &mut [Handle], boxes: &[B]) {
        precompiled!(Editor::move_in_turn as fn(&mut Editor<B>, &mut [Handle], &[B]))(self, handles, boxes);
    }

    fn move_in_turn(&mut self, handles: &mut [Handle], boxes: &[B]) {
        // The order of the moves shapes the tree, so it must not depend on how tasks have dealt them.
        handles.sort_unstable();
        let is_cold = is_past_cache::<B>(self.arena.ids.len());
        for (at, &handle) in handles.iter().enumerate() {
            if is_cold && let Some(&later) = handles.get(at + AHEAD) {
                self.prefetch_leaf(self.slot_of(later) / LEAF_CAPACITY);
            }
            self.move_box(handle, boxes[handle.index() as usize]);
        }
    }

    /// Starts to fetch what an edit of a leaf needs.
    #[inline(always)]
    fn prefetch_leaf(&self, leaf: usize) {
        prefetch_whole(as_leaves::<B>(&self.arena.coords), leaf);
        prefetch_whole(&self.leaves, leaf);
        prefetch(&self.history.marks, leaf);
    }

    fn write_leaves(&mut self, workers: Workers, slots: &Deal<u32>, ranges: Ranges, boxes: &[B]) {
        let mut movers = core::mem::take(&mut self.scratch.movers);
        let most_leavers = self.len().max(LEAF_CAPACITY) / LEAVERS_FOR_A_REBUILD;
        let Self { arena, leaves, history, .. } = self;
        movers.masks.resize(leaves.len(), 0);
        let found = first_parts(&mut movers.ranges, ranges.count);
        workers.run(
            ranges.split(&mut movers.masks).zip(&mut *found).enumerate(),
            |(range, (masks, found))| {
                found.gather(ranges.first_key(range), masks, slots.range(range), &history.marks);
            },
        );

        let old_copies = history.touched.len();
        let copies = old_copies + found.iter().map(|range| range.untouched).sum::<usize>();
        history.touched.resize(copies, 0);
        history.make_room(copies);
        let (older, mut fresh) = as_leaves_mut::<B>(&mut history.copies).split_at_mut(old_copies);
        let (older, mut touched, mut next_copy) = (&*older, &mut history.touched[old_copies..], old_copies);
        let (nodes, branches, ids, layers) =
            (&arena.nodes[..], &arena.branches[..], &arena.ids[..], history.layers);
        let arrays = ranges
            .split(as_leaves_mut::<B>(&mut arena.coords))
            .zip(ranges.split(leaves))
            .zip(ranges.split(&mut history.marks));
        let tasks = arrays.zip(&mut *found).enumerate().map(|(range, (((rows, infos), marks), found))| {
            let (copies, touched) =
                (take_front(&mut fresh, found.untouched), take_front(&mut touched, found.untouched));
            let first_copy = next_copy;
            next_copy += found.untouched;
            let first_leaf = ranges.first_key(range);
            (
                Writer {
                    nodes,
                    branches,
                    layers,
                    ids,
                    boxes,
                    most_leavers,
                    older,
                    first_leaf,
                    rows,
                    infos,
                    marks,
                    first_copy,
                    copied: 0,
                    copies,
                    touched,
                },
                found,
            )
        });
        workers.run(tasks, |(writer, LeafRange { leaves, resized, leavers, .. })| {
            refill(resized, |resized| {
                refill(leavers, |leavers| dispatch!(simd => writer.run(simd, leaves, resized, leavers)))
            });
        });

        if found.iter().map(|range| range.leavers.len()).sum::<usize>() > most_leavers {
            for leaver in found.iter().flat_map(|range| &range.leavers) {
                self.write(self.slot_of(leaver.handle), leaver.now);
            }
            self.linearize(workers);
        } else {
            if self.stamps.is_in_use() {
                found
                    .iter()
                    .flat_map(|range| &range.leaves)
                    .for_each(|&(leaf, _)| self.stamps.leaves.touch(leaf as usize));
            }
            self.fit_above(found, &mut movers.queue, &mut movers.is_queued);
            self.relocate_all(found);
        }
        self.scratch.movers = movers;
    }

    /// All the leavers go before any comes back, since a leaf with an empty lane could not be split.
    fn relocate_all(&mut self, found: &[LeafRange<B>]) {
        for LeafRange { leavers, .. } in found {
            for (at, leaver) in leavers.iter().enumerate() {
                if let Some(later) = leavers.get(at + AHEAD / 2) {
                    self.prefetch_leaf(later.leaf as usize);
                    prefetch(&self.slots, later.handle.index() as usize);
                    prefetch_whole(self.arena.ids.as_chunks::<LEAF_CAPACITY>().0, later.leaf as usize);
                }
                self.remove_box(leaver.handle);
            }
        }
        for leaver in found.iter().flat_map(|range| &range.leavers) {
            self.add_box(leaver.root as usize, leaver.handle, leaver.now);
            self.bring_earlier(self.slot_of(leaver.handle), leaver.now, leaver.earlier);
        }
    }

    /// Copies the boxes of the resized leaves to their lanes, and fits the nodes above them as far as those change.
    fn fit_above(&mut self, found: &[LeafRange<B>], queue: &mut Vec<u32>, is_queued: &mut Vec<bool>) {
        is_queued.resize(self.arena.nodes.len(), false);
        queue.clear();
        queue.reserve(self.arena.nodes.len());
        let enqueue = |queue: &mut Vec<u32>, is_queued: &mut [bool], node: usize| {
            if node != 0 && !core::mem::replace(&mut is_queued[node], true) {
                queue.push(node as u32);
            }
        };
        for &leaf in found.iter().flat_map(|range| &range.resized) {
            let LeafInfo { place, bounds, .. } = self.leaves[leaf as usize];
            self.set_bounds(place, bounds);
            enqueue(queue, is_queued, place.node());
        }
        let mut next = 0;
        dispatch!(simd => while let Some(&node) = queue.get(next) {
            next += 1;
            is_queued[node as usize] = false;
            let (bounds, place) = (self.arena.nodes[node as usize].bounds(simd), self.arena.branches[node as usize].parent);
            if !self.arena.nodes[place.node()].get(place.lane()).equals(&bounds) {
                self.set_bounds(place, bounds);
                enqueue(queue, is_queued, place.node());
            }
        });
    }
}

impl<B> LeafRange<B> {
    /// Lists the leaves of some slots, in order. `masks` are those of the leaves from `first_leaf` on.
    fn gather<'a>(
        &mut self,
        first_leaf: usize,
        masks: &mut [u32],
        slots: impl Iterator<Item = &'a [u32]> + Clone,
        marks: &[Mark],
    ) {
        let count: usize = slots.clone().map(<[u32]>::len).sum();
        for slots in slots {
            for &slot in slots {
                masks[slot as usize / LEAF_CAPACITY - first_leaf] |= 1 << (slot as usize % LEAF_CAPACITY);
            }
        }
        refill(&mut self.leaves, |leaves| {
            leaves.resize(count.min(masks.len()) + 1, (0, LaneMask::NONE));
            let mut len = 0;
            for (leaf, mask) in (first_leaf as u32..).zip(masks) {
                leaves[len] = (leaf, LaneMask(core::mem::take(mask)));
                len += usize::from(!leaves[len].1.is_empty());
            }
            leaves.truncate(len);
        });
        self.untouched = self.leaves.iter().filter(|&&(leaf, _)| !marks[leaf as usize].is_touched()).count();
    }
}
