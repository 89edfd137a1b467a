//! One task of a batch of moves: it writes the new boxes of a range of leaves, and finds those that leave their cells.

use alloc::vec::Vec;

use fearless_simd::prelude::*;
use quadrille_pool::Handle;

use crate::edit::editor::{LeafInfo, root_above};
use crate::edit::history::Mark;
use crate::edit::straying::{LEEWAY, keeps_fast, lanes_where};
use crate::geometry::block::{Block, LeafRows, OwnedBlock};
use crate::geometry::bounds::Bounds;
use crate::geometry::space::Space;
use crate::lanes::compress::list_lanes;
use crate::lanes::mask::LaneMask;
use crate::storage::link::LEAF_CAPACITY;
use crate::storage::node::{Branch, Node};
use crate::support::prefetch::{is_past_cache, prefetch, prefetch_whole};

/// How many leaves are written together.
const GROUP: usize = 8;

/// An object whose new box is not in the cell of its leaf. Its lane holds no box until it is relocated.
#[derive(Debug)]
pub(super) struct Leaver<B> {
    pub handle: Handle,
    pub leaf: u32,
    pub root: u32,
    pub now: B,
    pub earlier: B,
}

/// What one task needs to write the leaves of its range.
pub(super) struct Writer<'a, B: Space> {
    pub nodes: &'a [Node<B>],
    pub branches: &'a [Branch],
    /// A bit for each root whose tree is a layer.
    pub layers: u32,
    pub ids: &'a [Handle],
    /// The new boxes, by the index of a handle.
    pub boxes: &'a [B],
    /// With more leavers than this, the tree is rebuilt.
    pub most_leavers: usize,
    /// The copies that were made before this batch.
    pub older: &'a [LeafRows<B>],
    /// The leaves that it owns.
    pub first_leaf: usize,
    pub rows: &'a mut [LeafRows<B>],
    pub infos: &'a mut [LeafInfo<B>],
    pub marks: &'a mut [Mark],
    /// The copies that it is to make, and how many it has made.
    pub first_copy: usize,
    pub copied: usize,
    pub copies: &'a mut [LeafRows<B>],
    pub touched: &'a mut [u32],
}

impl<B: Space> Writer<'_, B> {
    /// Writes some lanes of some leaves. It lists the leaves whose bounds change, and the objects that must be relocated.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn run<S: Simd>(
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

    /// Copies a leaf aside, unless it is touched, and marks some of its lanes as moved. It gives the lanes that had
    /// moved before.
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
