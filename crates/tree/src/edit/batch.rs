//! Many moves at once: made one by one if they are few, and otherwise leaf by leaf, or by a rebuild.

use alloc::vec::Vec;

use fearless_simd::{prelude::*, u32x16};
use quadrille_pool::Handle;

use crate::build::builder::Builder;
use crate::build::pack::LeafPlan;
use crate::build::refit::fit_nodes;
use crate::edit::editor::{Editor, LeafInfo};
use crate::edit::movers::Movers;
use crate::geometry::block::{Block, OwnedBlock};
use crate::geometry::bounds::Bounds;
use crate::geometry::key::{Key, Rank};
use crate::geometry::space::{Space, precompiled};
use crate::lanes::LANES;

use crate::lanes::level::dispatch;
use crate::lanes::mask::LaneMask;
use crate::storage::link::LEAF_CAPACITY;
use crate::storage::node::Node;
use crate::support::buffer::{first_parts, refill, reserved, reserved_in_all, resize_with_room};
use crate::support::prefetch::{is_past_cache, prefetch, prefetch_whole};
use crate::support::workers::Workers;

const LEAVES_PER_TASK: usize = 128;
/// Going leaf by leaf pays if one box in this many moves.
const MOVES_FOR_A_SWEEP: usize = 3;
/// A rebuild pays if one box in this many leaves its leaf.
const LEAVERS_FOR_A_REBUILD: usize = 5;
/// Marks a slot that has no move.
const STILL: u32 = u32::MAX;

/// For each slot of a leaf, the position of its move in the batch.
type LeafMoves = [u32; LEAF_CAPACITY];

/// Working memory for batches and rebuilds, kept between frames.
#[derive(Debug, Default)]
pub(super) struct Scratch<B> {
    /// Between batches all are `STILL`.
    moves: Vec<LeafMoves>,
    /// For each task, the positions of the moves that leave their leaves.
    leavers: Vec<Vec<u32>>,
    pub leaf_bounds: Vec<B>,
    pub handles: Vec<Handle>,
    pub boxes: Vec<B>,
    pub order: Vec<u32>,
    pub builder: Builder,
    pub plan: Vec<LeafPlan>,
    /// The split that made each leaf of the plan.
    pub splits: Vec<Rank>,
    pub earlier: Vec<B>,
    pub movers: Movers<B>,
}

impl<B> Scratch<B> {
    pub fn reserved(&self) -> usize {
        let moves = reserved(&self.moves) + reserved_in_all(&self.leavers) + self.movers.reserved();
        let objects = reserved(&self.handles)
            + reserved(&self.boxes)
            + reserved(&self.order)
            + reserved(&self.earlier)
            + reserved(&self.splits);
        moves + objects + reserved(&self.leaf_bounds) + self.builder.reserved() + reserved(&self.plan)
    }
}

impl<B: Space> Editor<B> {
    /// Gives objects new boxes. Of two for one object, the later counts.
    #[inline]
    pub(crate) fn update_many(&mut self, workers: Workers, batch: &[(Handle, B)]) {
        if !batch.is_empty() {
            precompiled!(Editor::move_boxes as fn(&mut Editor<B>, Workers, &[(Handle, B)]))(
                self, workers, batch,
            );
        }
    }

    fn move_boxes(&mut self, workers: Workers, batch: &[(Handle, B)]) {
        let len = self.geometry().len();
        if batch.len() <= len.max(self.leaves.len()) / MOVES_FOR_A_SWEEP || batch.len() >= STILL as usize {
            return self.move_each(batch);
        }
        let workers = workers.for_boxes(len);
        self.stamps.nodes.forget();
        self.stamps.leaves.forget();
        let mut leavers = core::mem::take(&mut self.scratch.leavers);
        let parts = first_parts(&mut leavers, self.leaves.len().div_ceil(workers.grain(LEAVES_PER_TASK)));
        self.sweep(workers, batch, parts);

        let moves = parts.iter().flatten().map(|&position| batch[position as usize]);
        if parts.iter().map(Vec::len).sum::<usize>() > len / LEAVERS_FOR_A_REBUILD {
            moves.for_each(|(handle, aabb)| self.write(self.slot_of(handle), aabb));
            self.linearize(workers);
        } else {
            self.fit_all();
            moves.for_each(|(handle, aabb)| self.relocate(handle, aabb));
        }
        self.scratch.leavers = leavers;
    }

    /// Moves one box after another, and fetches what each needs in stages, some moves ahead.
    fn move_each(&mut self, batch: &[(Handle, B)]) {
        const AHEAD: usize = 8;
        let is_cold = is_past_cache::<B>(self.geometry().len());
        for (at, &(handle, aabb)) in batch.iter().enumerate() {
            if is_cold {
                let later = |stage: usize| &batch[(at + stage * AHEAD).min(batch.len() - 1)];
                prefetch(&self.slots, later(3).0.index() as usize);
                self.prefetch_slot(self.slot_of(later(2).0));
                self.prefetch_growth(later(1));
            }
            self.move_box(handle, aabb);
        }
    }

    /// Starts to fetch the node above a box, if the move takes it beyond the box around its leaf.
    #[inline(always)]
    fn prefetch_growth(&self, (handle, aabb): &(Handle, B)) {
        let info = &self.leaves[self.slot_of(*handle) / LEAF_CAPACITY];
        if !info.bounds.contains(aabb) {
            prefetch_whole(&self.arena.nodes, info.place.node());
            prefetch(&self.arena.branches, info.place.node());
        }
    }

    /// Makes the moves that stay in their leaves, lists the others, and finds the box around each leaf.
    fn sweep(&mut self, workers: Workers, batch: &[(Handle, B)], leavers: &mut [Vec<u32>]) {
        let moves = &mut self.scratch.moves;
        resize_with_room(moves, self.leaves.len(), [STILL; LEAF_CAPACITY]);
        let by_slot = moves.as_flattened_mut();
        for ((handle, _), position) in batch.iter().zip(0..) {
            by_slot[self.slots[handle.index() as usize] as usize] = position;
        }

        let nodes = &self.arena.nodes[..];
        let grain = workers.grain(LEAVES_PER_TASK);
        let coords = self.arena.coords.chunks_mut(grain * B::ROWS * LEAF_CAPACITY);
        let tasks = coords.zip(moves.chunks_mut(grain)).zip(self.leaves.chunks_mut(grain));
        workers.run(tasks.zip(leavers).enumerate(), |(task, (((coords, moves), infos), leavers))| {
            let task = SweepTask { nodes, batch, first_leaf: task * grain, coords, moves, infos };
            refill(leavers, |leavers| dispatch!(simd => task.run(simd, leavers)));
        });
    }

    /// Copies the box of every leaf to its lane, and fits all the nodes.
    fn fit_all(&mut self) {
        for LeafInfo { place, bounds, .. } in self.leaves.iter().filter(|info| info.bounds.is_ordered()) {
            self.arena.nodes[place.node()].set(place.lane(), *bounds);
        }
        let order = &mut self.scratch.order;
        order.clear();
        order.reserve(self.arena.nodes.capacity());
        order.push(0);
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            let links = self.arena.nodes[node as usize].children().map(|(_, link)| link);
            order.extend(links.filter(|link| link.is_node()).map(|link| link.0));
            next += 1;
        }
        let children_first = &mut order[1..].iter().rev().map(|&node| node as usize);
        fit_nodes(&mut self.arena.nodes, &self.arena.branches, children_first);
    }
}

/// Some neighbouring leaves, and the moves that their boxes make.
struct SweepTask<'a, B: Space> {
    nodes: &'a [Node<B>],
    batch: &'a [(Handle, B)],
    first_leaf: usize,
    coords: &'a mut [B::Float],
    moves: &'a mut [LeafMoves],
    infos: &'a mut [LeafInfo<B>],
}

impl<B: Space> SweepTask<'_, B> {
    #[cfg_attr(not(unoptimized), inline(always))]
    fn run<S: Simd>(self, simd: S, leavers: &mut Vec<u32>) {
        let Self { nodes, batch, first_leaf, coords, moves, infos } = self;
        for (at, (coords, info)) in coords.chunks_exact_mut(B::ROWS * LEAF_CAPACITY).zip(infos).enumerate() {
            if let Some(later) = moves.get(at + 2) {
                later.iter().for_each(|&position| prefetch(batch, (position as usize).min(batch.len())));
            }
            let moves = core::mem::replace(&mut moves[at], [STILL; LEAF_CAPACITY]);
            let mut fetched = [B::default(); LEAF_CAPACITY];
            for (aabb, &position) in fetched.iter_mut().zip(&moves) {
                *aabb = batch[(position as usize).min(batch.len() - 1)].1;
            }
            let new = OwnedBlock::transpose(simd, &fetched);

            // A plain loop over rows in memory, which compiles to vectors.
            let block = new.block();
            let cell = info.cell;
            let mut fits = [0; LEAF_CAPACITY];
            for (lane, fits) in fits.iter_mut().enumerate() {
                *fits = u32::from(cell.contains(&Key::of(&block.get(lane))));
            }
            let moving = lanes_other_than(simd, &moves, STILL);
            let fitting = lanes_other_than(simd, &fits, 0);

            let (new, old) =
                (block.load(simd), Block::<B, LEAF_CAPACITY>::new(coords, LEAF_CAPACITY).load(simd));
            let merged = OwnedBlock::<B, LEAF_CAPACITY>::from_vectors::<S>(
                #[inline(always)]
                |part, row| {
                    new.mask(part, moving & fitting).select(new.vector(part, row), old.vector(part, row))
                },
            );
            let boxes = merged.block().load(simd);
            // If the compiler sees where they came from, it uses AVX2's masked stores, too many for valgrind.
            boxes.store(core::hint::black_box(coords), LEAF_CAPACITY);
            info.bounds = boxes.around(LaneMask::below(info.len_in(nodes, first_leaf + at)));
            leavers.extend((moving & !fitting).map(|lane| moves[lane]));
        }
    }
}

#[cfg_attr(not(unoptimized), inline(always))]
fn lanes_other_than<S: Simd>(simd: S, words: &[u32; LEAF_CAPACITY], word: u32) -> LaneMask {
    let low = u32x16::from_slice(simd, &words[..LANES]);
    let high = u32x16::from_slice(simd, &words[LANES..]);
    LaneMask::of_rows(low.simd_ne(word), high.simd_ne(word))
}
