//! Many moves at once: made one by one if they are few, and otherwise leaf by leaf, or by a rebuild.

use alloc::vec::Vec;

use fearless_simd::{dispatch, f32x16, mask32x16, prelude::*, u32x16};

use super::storage::Rows;
use super::{Editor, Home, LeafInfo};
use crate::buffer::{first_parts, refill, reserved, resize_with_room};
use crate::build::{Builder, Plan};
use crate::layout::{Branch, LEAF_CAPACITY};
use crate::prefetch::prefetch;
use crate::simd::{Boxes, LaneMask, WIDE, around, level};
use crate::workers::Workers;
use crate::{Aabb, Handle, WholeTree};

const LEAVES_A_TASK: usize = 128;
/// Going leaf by leaf pays if one box in this many moves.
const MOVES_FOR_A_SWEEP: usize = 3;
/// A rebuild pays if one box in this many leaves its leaf.
const LEAVERS_FOR_A_REBUILD: usize = 5;
/// Marks a slot that has no move.
const STILL: u32 = u32::MAX;

/// Working memory for batches and rebuilds, kept between frames.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    /// For each slot, the position of its move in the batch. Between batches all are `STILL`.
    moves: Vec<[u32; LEAF_CAPACITY]>,
    /// For each task, the positions of the moves that leave their leaves.
    leavers: Vec<Vec<u32>>,
    pub bounds: Vec<Aabb>,
    pub handles: Vec<Handle>,
    pub boxes: Vec<Aabb>,
    pub order: Vec<u32>,
    pub builder: Builder,
    pub plan: Plan,
}

impl Scratch {
    pub fn reserved(&self) -> usize {
        let leavers = reserved(&self.leavers) + self.leavers.iter().map(reserved).sum::<usize>();
        let objects = reserved(&self.handles) + reserved(&self.boxes) + reserved(&self.order);
        reserved(&self.moves)
            + leavers
            + reserved(&self.bounds)
            + objects
            + self.builder.reserved()
            + self.plan.reserved()
    }
}

/// The number of boxes in a leaf, which is 0 if it is free.
#[inline]
pub(super) fn len_of(branches: &[Branch], leaf: usize, info: &LeafInfo) -> usize {
    let link = branches.get(info.place.node()).map(|branch| branch.links[info.place.lane()]);
    link.filter(|link| link.is_leaf() && link.position() == leaf).map_or(0, |link| link.len())
}

impl Editor {
    /// Gives objects new boxes. Of two for one object, the later counts.
    pub(crate) fn update_many(&mut self, workers: Workers, batch: &[(Handle, Aabb)]) {
        let len = self.view().geometry.len();
        if batch.len() <= len.max(self.leaves.len()) / MOVES_FOR_A_SWEEP || batch.len() >= STILL as usize {
            return self.update_each(batch);
        }
        let workers = workers.for_boxes(len);
        let mut leavers = core::mem::take(&mut self.scratch.leavers);
        let parts = first_parts(&mut leavers, self.leaves.len().div_ceil(LEAVES_A_TASK));
        self.sweep(workers, batch, parts);

        let moves = parts.iter().flatten().map(|&position| batch[position as usize]);
        if parts.iter().map(Vec::len).sum::<usize>() > len / LEAVERS_FOR_A_REBUILD {
            moves.for_each(|(handle, aabb)| self.write(self.slots[handle.index() as usize] as usize, aabb));
            self.linearize(workers);
        } else {
            for leaf in 0..self.leaves.len() {
                if self.scratch.bounds[leaf].is_ordered() {
                    self.fit(self.leaves[leaf].place, self.scratch.bounds[leaf]);
                }
            }
            moves.for_each(|(handle, aabb)| self.relocate(handle, aabb));
        }
        self.scratch.leavers = leavers;
    }

    /// Moves one box after another, and fetches what each needs in stages, some moves ahead.
    fn update_each(&mut self, batch: &[(Handle, Aabb)]) {
        const AHEAD: usize = 6;
        for (at, &(handle, aabb)) in batch.iter().enumerate() {
            let index = |stage: usize| batch.get(at + stage * AHEAD).unwrap_or(&batch[at]).0.index() as usize;
            prefetch(&self.slots, index(3));
            self.prefetch_slot(self.slots[index(2)] as usize);
            let leaf = self.slots[index(1)] as usize / LEAF_CAPACITY;
            prefetch(&self.arena.nodes, self.leaves[leaf].place.node());
            self.update(handle, aabb);
        }
    }

    /// Makes the moves that stay in their leaves, lists the others, and finds the box around each leaf.
    fn sweep(&mut self, workers: Workers, batch: &[(Handle, Aabb)], leavers: &mut [Vec<u32>]) {
        let Scratch { moves, bounds, .. } = &mut self.scratch;
        resize_with_room(moves, self.leaves.len(), [STILL; LEAF_CAPACITY]);
        resize_with_room(bounds, self.leaves.len(), Aabb::NOWHERE);
        let by_slot = moves.as_flattened_mut();
        for ((handle, _), position) in batch.iter().zip(0..) {
            by_slot[self.slots[handle.index() as usize] as usize] = position;
        }

        let rows: &mut [Rows] = bytemuck::cast_slice_mut(&mut self.arena.coords);
        let (branches, infos) = (&self.arena.branches[..], &self.leaves[..]);
        let tasks = rows.chunks_mut(LEAVES_A_TASK).zip(moves.chunks_mut(LEAVES_A_TASK));
        let tasks = tasks.zip(bounds.chunks_mut(LEAVES_A_TASK)).zip(leavers).enumerate();
        workers.run(tasks, |(task, (((rows, moves), bounds), leavers))| {
            refill(leavers, |leavers| dispatch!(level(), simd => {
                for (at, (rows, bounds)) in rows.iter_mut().zip(bounds).enumerate() {
                    if let Some(later) = moves.get(at + 2) {
                        later.iter().for_each(|&position| prefetch(batch, (position as usize).min(batch.len())));
                    }
                    let (leaf, moves) = (task * LEAVES_A_TASK + at, core::mem::replace(&mut moves[at], [STILL; LEAF_CAPACITY]));
                    let (low, leaving_low) = move_half(simd, &infos[leaf].home, rows, &moves, 0, batch);
                    let (high, leaving_high) = move_half(simd, &infos[leaf].home, rows, &moves, WIDE, batch);
                    leavers.extend(LaneMask::of_halves(leaving_low, leaving_high).map(|lane| moves[lane]));
                    *bounds = around(simd, [low, high], LaneMask::below(len_of(branches, leaf, &infos[leaf])));
                }
            }));
        });
    }
}

/// Makes the moves of half a leaf that stay in it. Gives its boxes then, and the lanes whose moves do not stay.
#[cfg_attr(not(unoptimized), inline(always))]
fn move_half<S: Simd>(
    simd: S,
    home: &Home,
    rows: &mut Rows,
    moves: &[u32; LEAF_CAPACITY],
    at: usize,
    batch: &[(Handle, Aabb)],
) -> (Boxes<f32x16<S>>, mask32x16<S>) {
    let mut fetched = [Aabb::default(); WIDE];
    for (aabb, &position) in fetched.iter_mut().zip(&moves[at..]) {
        *aabb = batch[(position as usize).min(batch.len() - 1)].1;
    }
    let new = Boxes::transpose(simd, &fetched);
    let (moving, at_home) =
        (u32x16::from_slice(simd, &moves[at..][..WIDE]).simd_ne(STILL), home.holds_each(simd, new));
    let ([min_x, min_y, max_x, max_y], stay) = (rows, moving & at_home);
    let boxes = Boxes {
        min_x: overwrite(&mut min_x[at..][..WIDE], new.min_x, stay),
        min_y: overwrite(&mut min_y[at..][..WIDE], new.min_y, stay),
        max_x: overwrite(&mut max_x[at..][..WIDE], new.max_x, stay),
        max_y: overwrite(&mut max_y[at..][..WIDE], new.max_y, stay),
    };
    (boxes, moving & !at_home)
}

#[cfg_attr(not(unoptimized), inline(always))]
fn overwrite<S: Simd>(row: &mut [f32], new: f32x16<S>, lanes: mask32x16<S>) -> f32x16<S> {
    let merged = lanes.select(new, f32x16::from_slice(new.simd, row));
    merged.store_slice(row);
    merged
}
