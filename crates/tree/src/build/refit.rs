//! Fills the leaves of a planned tree with the boxes as they are now, and fits the nodes around them.

use alloc::vec::Vec;
use core::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use crate::build::pack::LeafPlan;
use crate::geometry::block::{OwnedBlock, chunk_at};
use crate::geometry::bounds::Bounds;
use crate::geometry::space::{MAX_AXES, Space};
use crate::lanes::level::dispatch;
use crate::lanes::mask::LaneMask;
use crate::storage::link::{LEAF_CAPACITY, Spacing};
use crate::storage::node::{Branch, Node};
use crate::support::buffer::{resize_with_room, take_front};
use crate::support::prefetch::{is_far_past_cache, prefetch_whole};
use crate::support::workers::Workers;

const LEAVES_PER_TASK: usize = 128;
/// The leaves whose boxes are fetched in one loop. A loop that only loads keeps many cache misses in flight.
const LEAVES_PER_FETCH: usize = 8;

/// A planned tree, and the boxes to fill it with.
pub(crate) struct Refit<'a, B> {
    pub spacing: Spacing,
    pub leaves: &'a [LeafPlan],
    /// For each slot of the plan, the position of its box.
    pub order: &'a [u32],
    pub boxes: &'a [B],
}

impl<B: Space> Refit<'_, B> {
    /// Writes the leaves' coordinates, and the boxes of all lanes. `leaf_bounds` is left with those of the leaves.
    pub fn run(
        &self,
        workers: Workers,
        nodes: &mut [Node<B>],
        branches: &[Branch],
        mut coords: &mut [B::Float],
        leaf_bounds: &mut Vec<B>,
    ) {
        resize_with_room(leaf_bounds, self.leaves.len(), B::nowhere());
        let grain = workers.grain(LEAVES_PER_TASK);
        let tasks = self.leaves.chunks(grain).zip(leaf_bounds.chunks_mut(grain));
        let tasks = tasks.map(|(leaves, bounds)| {
            let slots = match self.spacing {
                Spacing::Packed => slots_of(leaves).len(),
                Spacing::Roomy => leaves.len() * LEAF_CAPACITY,
            };
            (leaves, bounds, take_front(&mut coords, B::ROWS * slots))
        });
        workers.run(tasks, |(leaves, bounds, coords)| self.fill_task(leaves, coords, bounds));

        for (leaf, &bounds) in self.leaves.iter().zip(&*leaf_bounds) {
            nodes[leaf.place.node()].set(leaf.place.lane(), bounds);
        }
        fit_nodes(nodes, branches, &mut (1..branches.len()));
    }

    #[inline(never)]
    fn fill_task(&self, leaves: &[LeafPlan], coords: &mut [B::Float], bounds: &mut [B]) {
        dispatch!(simd => fill(simd, self.spacing, leaves, self.order, self.boxes, coords, bounds));
    }
}

/// Sets the box of each of some nodes in its parent. Children must come before their parents.
#[inline(never)]
pub(crate) fn fit_nodes<B: Space>(
    nodes: &mut [Node<B>],
    branches: &[Branch],
    order: &mut dyn Iterator<Item = usize>,
) {
    dispatch!(simd => for node in order {
        let bounds = nodes[node].bounds(simd);
        let parent = branches[node].parent;
        nodes[parent.node()].set(parent.lane(), bounds);
    });
}

/// The planned slots of neighbouring leaves.
fn slots_of(leaves: &[LeafPlan]) -> Range<usize> {
    let last = leaves[leaves.len() - 1].link;
    leaves[0].link.position()..last.position() + last.len()
}

#[cfg_attr(not(unoptimized), inline(always))]
fn fill<B: Space, S: Simd>(
    simd: S,
    spacing: Spacing,
    leaves: &[LeafPlan],
    order: &[u32],
    boxes: &[B],
    mut coords: &mut [B::Float],
    bounds: &mut [B],
) {
    let mut fetched = [B::default(); LEAVES_PER_FETCH * LEAF_CAPACITY];
    for (leaves, bounds) in leaves.chunks(LEAVES_PER_FETCH).zip(bounds.chunks_mut(LEAVES_PER_FETCH)) {
        let slots = slots_of(leaves);
        let mut later = if is_far_past_cache::<B>(boxes.len()) { &order[slots.end..] } else { &[] };
        for (copy, &position) in fetched.iter_mut().zip(&order[slots]) {
            *copy = boxes[position as usize];
        }
        let mut taken = 0;
        for (leaf, bounds) in leaves.iter().zip(bounds) {
            let len = leaf.link.len();
            let stride = spacing.slots(leaf.link);
            // The next group's boxes are on their way while this one is laid out.
            later
                .split_off(..len)
                .into_iter()
                .flatten()
                .for_each(|&position| prefetch_whole(boxes, position as usize));
            let filled = OwnedBlock::<B, LEAF_CAPACITY>::transpose(simd, chunk_at(&fetched, taken));
            let lanes = filled.block().load(simd);
            *bounds = lanes.around(LaneMask::below(len));
            // Whole vectors run on into the next leaf, which is written later. The last must stop short.
            if let Some(room) = coords.get_mut(..B::ROWS * LEAF_CAPACITY) {
                lanes.store(room, stride);
            } else {
                let mut room = [B::Float::zeroed(); 2 * MAX_AXES * LEAF_CAPACITY];
                lanes.store(&mut room, len);
                coords[..B::ROWS * len].copy_from_slice(&room[..B::ROWS * len]);
            }
            take_front(&mut coords, B::ROWS * stride);
            taken += len;
        }
    }
}
