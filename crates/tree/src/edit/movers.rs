//! Writes a batch of moves into a tree that keeps a history, leaf by leaf.
//!
//! ```text
//! for each range of leaves, in parallel:   gather the moved slots into a mask for each leaf
//! for each range of leaves, in parallel:   copy each leaf aside, write its new boxes, and measure it
//! fit the nodes above the leaves whose size changed
//! relocate the boxes that have left their cells, or rebuild if those are many
//! ```

use alloc::vec::Vec;

use fearless_simd::prelude::*;
use quadrille_pool::Handle;

use crate::edit::editor::{Editor, LeafInfo, root_above};
use crate::edit::history::Mark;
use crate::edit::straying::{LEEWAY, keeps_fast, lanes_where};
use crate::geometry::block::{Block, LeafRows, OwnedBlock, as_leaves, as_leaves_mut};
use crate::geometry::bounds::Bounds;
use crate::geometry::space::{Space, precompiled};
use crate::lanes::compress::list_lanes;
use crate::lanes::level::dispatch;
use crate::lanes::mask::LaneMask;
use crate::storage::link::LEAF_CAPACITY;
use crate::storage::node::{Branch, Node};
use crate::support::buffer::{first_parts, refill, reserved, take_front};
use crate::support::deal::{Deal, Ranges};
use crate::support::prefetch::{is_past_cache, prefetch, prefetch_whole};
use crate::support::workers::Workers;

/// A rebuild costs about as much as relocating one box in this many.
const LEAVERS_FOR_A_REBUILD: usize = 4;

/// How many leaves are written together.
const GROUP: usize = 8;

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

/// An object whose new box is not in the cell of its leaf. Its lane holds no box until it is relocated.
#[derive(Debug)]
struct Leaver<B> {
    handle: Handle,
    leaf: u32,

    root: u32,
    now: B,
    earlier: B,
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
    pub(crate) fn update_each(&mut self, handles: &[Handle], boxes: &[B]) {
        precompiled!(Editor::move_in_turn as fn(&mut Editor<B>, &[Handle], &[B]))(self, handles, boxes);
    }

    fn move_in_turn(&mut self, handles: &[Handle], boxes: &[B]) {
        let is_cold = is_past_cache::<B>(self.arena.ids.len());
        for (at, &handle) in handles.iter().enumerate() {
            if is_cold && let Some(&later) = handles.get(at + GROUP) {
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
            // All go before any comes back, since a leaf with an empty lane could not be split.
            for LeafRange { leavers, .. } in &*found {
                for (at, leaver) in leavers.iter().enumerate() {
                    if let Some(later) = leavers.get(at + GROUP / 2) {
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
        self.scratch.movers = movers;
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
    /// Lists the leaves of some slots. `masks` are those of the leaves from `first_leaf` on.
    fn gather<'a>(
        &mut self,
        first_leaf: usize,
        masks: &mut [u32],
        slots: impl Iterator<Item = &'a [u32]> + Clone,
        marks: &[Mark],
    ) {
        let count: usize = slots.clone().map(<[u32]>::len).sum();
        // A scan of the masks gives the leaves in the order of memory, but is only worth it if many have moved.
        let is_scanned = 16 * count > masks.len();
        refill(&mut self.leaves, |leaves| {
            for slots in slots {
                for &slot in slots {
                    let mask = &mut masks[slot as usize / LEAF_CAPACITY - first_leaf];
                    if !is_scanned && *mask == 0 {
                        leaves.push((slot / LEAF_CAPACITY as u32, LaneMask::NONE));
                    }
                    *mask |= 1 << (slot as usize % LEAF_CAPACITY);
                }
            }
            if is_scanned {
                leaves.resize(count.min(masks.len()) + 1, (0, LaneMask::NONE));
                let mut len = 0;
                for (leaf, mask) in (first_leaf as u32..).zip(masks) {
                    leaves[len] = (leaf, LaneMask(core::mem::take(mask)));
                    len += usize::from(!leaves[len].1.is_empty());
                }
                leaves.truncate(len);
            } else {
                leaves.iter_mut().for_each(|(leaf, lanes)| {
                    lanes.0 = core::mem::take(&mut masks[*leaf as usize - first_leaf])
                });
            }
        });
        self.untouched = self.leaves.iter().filter(|&&(leaf, _)| !marks[leaf as usize].is_touched()).count();
    }
}

/// What one task needs to write the leaves of its range.
struct Writer<'a, B: Space> {
    nodes: &'a [Node<B>],
    branches: &'a [Branch],
    layers: u32,
    ids: &'a [Handle],
    boxes: &'a [B],
    most_leavers: usize,
    /// The copies that were made before this batch.
    older: &'a [LeafRows<B>],
    /// The leaves that it owns.
    first_leaf: usize,
    rows: &'a mut [LeafRows<B>],
    infos: &'a mut [LeafInfo<B>],
    marks: &'a mut [Mark],
    /// The copies that it is to make, and how many it has made.
    first_copy: usize,
    copied: usize,
    copies: &'a mut [LeafRows<B>],
    touched: &'a mut [u32],
}

impl<B: Space> Writer<'_, B> {
    #[cfg_attr(not(unoptimized), inline(always))]
    fn run<S: Simd>(
        mut self,
        simd: S,
        leaves: &[(u32, LaneMask)],
        resized: &mut Vec<u32>,
        leavers: &mut Vec<Leaver<B>>,
    ) {
        let is_cold = is_past_cache::<B>(self.ids.len());
        resized.resize(leaves.len(), 0);
        let mut resized_len = 0;
        // Each is the number of a leaf in its group, times the lanes of a leaf, plus a lane.
        let mut movers = [0; GROUP * LEAF_CAPACITY];
        // Each stage waits long for the one before it, so a few leaves go through each together.
        for (first, group) in (0..).step_by(GROUP).zip(leaves.chunks(GROUP)) {
            let (mut count, mut moved_before) = (0, [LaneMask::NONE; GROUP]);
            for (at, &(leaf, lanes)) in group.iter().enumerate() {
                if is_cold {
                    self.prefetch(leaves, first + at);
                }
                moved_before[at] = self.touch(leaf as usize, lanes);
                let room = movers[count..].first_chunk_mut().expect("each leaf has room");
                list_lanes(simd, room, (at * LEAF_CAPACITY) as u16, lanes);
                count += lanes.len();
            }
            for &mover in &movers[..count] {
                let (leaf, lane) = (
                    group[usize::from(mover) / LEAF_CAPACITY].0 as usize,
                    usize::from(mover) % LEAF_CAPACITY,
                );
                let aabb = &self.boxes[self.ids[leaf * LEAF_CAPACITY + lane].index() as usize];
                put(&mut self.rows[leaf - self.first_leaf], lane, aabb);
            }
            if leavers.len() > self.most_leavers {
                // The tree will be rebuilt, so the boxes need only be written.
                continue;
            }
            let mut leaving = [LaneMask::NONE; GROUP];
            for (leaving, &(leaf, lanes)) in leaving.iter_mut().zip(group) {
                let own = leaf as usize - self.first_leaf;
                let (cell, now) = (self.infos[own].cell, Block::<B, LEAF_CAPACITY>::of(&self.rows[own]));
                *leaving = lanes
                    & !lanes_where(
                        simd,
                        #[inline(always)]
                        |lane| cell.keeps(&now.get(lane), LEEWAY),
                    );
            }
            for (at, &(leaf, _)) in group.iter().enumerate() {
                if leaving[at].is_empty() {
                    continue;
                }
                let own = leaf as usize - self.first_leaf;
                let root = root_above(self.branches, self.infos[own].place) as u32;
                if self.layers >> root & 1 == 1 {
                    // The copy says where a box was before this move only if this is its first since the last step.
                    let [now, before] =
                        [&self.rows[own], self.copy_of(own)].map(Block::<B, LEAF_CAPACITY>::of);
                    let cell = self.infos[own].cell;
                    let fast = lanes_where(
                        simd,
                        #[inline(always)]
                        |lane| keeps_fast(&cell, &before.get(lane), &now.get(lane)),
                    );
                    leaving[at] = leaving[at] & (moved_before[at] | !fast);
                }
                for lane in leaving[at] {
                    let handle = self.ids[leaf as usize * LEAF_CAPACITY + lane];
                    let [now, earlier] = [&self.rows[own], self.copy_of(own)]
                        .map(|rows| Block::<B, LEAF_CAPACITY>::of(rows).get(lane));
                    leavers.push(Leaver { handle, leaf, root, now, earlier });
                    put(&mut self.rows[own], lane, &B::nowhere());
                }
            }
            for &(leaf, _) in group {
                resized[resized_len] = leaf;
                resized_len += usize::from(self.measure(simd, leaf as usize));
            }
        }
        resized.truncate(resized_len);
    }

    /// Copies a leaf aside, unless it is touched, and marks some of its lanes as moved. It gives those that were.
    #[inline(always)]
    fn touch(&mut self, leaf: usize, lanes: LaneMask) -> LaneMask {
        let (rows, mark) = (&mut self.rows[leaf - self.first_leaf], &mut self.marks[leaf - self.first_leaf]);
        if !mark.is_touched() {
            mark.copy = (self.first_copy + self.copied) as u32;
            self.touched[self.copied] = leaf as u32;
            self.copies[self.copied] = *rows;
            self.copied += 1;
        }
        let before = mark.moved;
        mark.moved = before | lanes;
        before
    }

    /// The earlier boxes of a touched leaf, by its number in the range.
    #[inline(always)]
    fn copy_of(&self, own: usize) -> &LeafRows<B> {
        let copy = self.marks[own].copy as usize;
        self.older.get(copy).unwrap_or_else(|| &self.copies[copy - self.first_copy])
    }

    /// Works out the box around a leaf's boxes and their earlier ones, and says whether it has changed.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn measure<S: Simd>(&mut self, simd: S, leaf: usize) -> bool {
        let own = leaf - self.first_leaf;
        let (info, earlier) = (&self.infos[own], self.copy_of(own));
        let len = self.nodes[info.place.node()].link(info.place.lane()).len();
        let swept =
            OwnedBlock::<B, LEAF_CAPACITY>::swept(simd, &Block::of(&self.rows[own]), &Block::of(earlier));
        let bounds = swept.block().load(simd).around(LaneMask::below(len));
        !core::mem::replace(&mut self.infos[own].bounds, bounds).equals(&bounds)
    }

    /// Starts to fetch a leaf of the next group, and the link that has the length of this one.
    #[inline(always)]
    fn prefetch(&self, leaves: &[(u32, LaneMask)], at: usize) {
        if let Some(&(leaf, lanes)) = leaves.get(at + GROUP) {
            prefetch_whole(self.rows, leaf as usize - self.first_leaf);
            prefetch_whole(self.infos, leaf as usize - self.first_leaf);
            for lane in [lanes.lowest(), (lanes.0 | 1).ilog2() as usize] {
                prefetch(self.ids, leaf as usize * LEAF_CAPACITY + lane);
            }
        }
        prefetch(self.nodes[self.infos[leaves[at].0 as usize - self.first_leaf].place.node()].words(), 0);
    }
}

#[inline(always)]
fn put<B: Space>(rows: &mut LeafRows<B>, lane: usize, aabb: &B) {
    for row in 0..B::ROWS {
        rows[row][lane % LEAF_CAPACITY] = aabb.row(row);
    }
}
