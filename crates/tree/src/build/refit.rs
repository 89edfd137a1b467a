//! Fills the leaves of a planned tree with the boxes as they are now, and fits the nodes around them.

use alloc::vec::Vec;

use fearless_simd::{dispatch, f32x16, prelude::*};

use super::LeafPlan;
use crate::buffer::{resize_with_room, take_front};
use crate::layout::{Branch, LEAF_CAPACITY, Node, Spacing};
use crate::prefetch::{IN_CACHE, prefetch};
use crate::simd::{Boxes, LaneMask, WIDE, around, level};
use crate::workers::Workers;
use crate::{Aabb, Id};

const LEAVES_A_TASK: usize = 128;
/// The leaves whose boxes are fetched in one loop. A loop that only loads keeps many cache misses in flight.
const LEAVES_A_FETCH: usize = 8;

/// Refits a tree whose planned slots hold the boxes at the positions in `order`. `bounds` is working memory.
pub(crate) fn refit<I: Id>(
    workers: Workers,
    (nodes, branches, mut coords): (&mut Vec<Node>, &[Branch], &mut [f32]),
    leaves: &[LeafPlan],
    (order, boxes): (&[u32], &[Aabb]),
    bounds: &mut Vec<Aabb>,
) {
    resize_with_room(bounds, leaves.len(), Aabb::NOWHERE);
    let tasks = leaves.chunks(LEAVES_A_TASK).zip(bounds.chunks_mut(LEAVES_A_TASK));
    let tasks = tasks.map(|(leaves, bounds)| {
        let slots =
            if I::SPACING == Spacing::Packed { slots(leaves).len() } else { leaves.len() * LEAF_CAPACITY };
        (leaves, bounds, take_front(&mut coords, 4 * slots))
    });
    workers
        .run(tasks, |(leaves, bounds, coords)| fill_task(I::SPACING, leaves, order, boxes, coords, bounds));

    resize_with_room(nodes, branches.len(), Node::EMPTY);
    for (leaf, &bounds) in leaves.iter().zip(&*bounds) {
        nodes[leaf.place.node()].set(leaf.place.lane(), bounds);
    }
    for (node, branch) in branches.iter().enumerate().skip(1).rev() {
        let bounds = nodes[node].bounds();
        nodes[branch.parent.node()].set(branch.parent.lane(), bounds);
    }
}

/// The slots of neighbouring leaves.
fn slots(leaves: &[LeafPlan]) -> core::ops::Range<usize> {
    let last = leaves[leaves.len() - 1].link;
    leaves[0].link.position()..last.position() + last.len()
}

fn fill_task(
    spacing: Spacing,
    leaves: &[LeafPlan],
    order: &[u32],
    boxes: &[Aabb],
    coords: &mut [f32],
    bounds: &mut [Aabb],
) {
    dispatch!(level(), simd => fill(simd, spacing, leaves, order, boxes, coords, bounds));
}

#[cfg_attr(not(unoptimized), inline(always))]
fn fill<S: Simd>(
    simd: S,
    spacing: Spacing,
    leaves: &[LeafPlan],
    ids: &[u32],
    boxes: &[Aabb],
    mut coords: &mut [f32],
    bounds: &mut [Aabb],
) {
    let mut rows = [Aabb::default(); LEAVES_A_FETCH * LEAF_CAPACITY];
    for (leaves, bounds) in leaves.chunks(LEAVES_A_FETCH).zip(bounds.chunks_mut(LEAVES_A_FETCH)) {
        let own = slots(leaves);
        let mut later = if boxes.len() > 4 * IN_CACHE { &ids[own.end..] } else { &[] };
        for (row, &id) in rows.iter_mut().zip(&ids[own]) {
            *row = boxes[id as usize];
        }
        let mut rows = &rows[..];
        for (leaf, bounds) in leaves.iter().zip(bounds) {
            let (len, slots) = (leaf.link.len(), spacing.slots(leaf.link));
            // The next group's boxes are on their way while this one is laid out.
            later.split_off(..len).into_iter().flatten().for_each(|&id| prefetch(boxes, id as usize));
            let halves = rows.as_chunks().0;
            let halves = [Boxes::transpose(simd, &halves[0]), Boxes::transpose(simd, &halves[1])];
            *bounds = around(simd, halves, LaneMask::below(len));
            // Whole vectors run on into the next leaf, which is written later. The last must stop short.
            if let Some(room) = coords.first_chunk_mut() {
                store(halves, slots, room);
            } else {
                let mut room = [0.0; 4 * LEAF_CAPACITY];
                store(halves, len, &mut room);
                coords[..4 * len].copy_from_slice(&room[..4 * len]);
            }
            take_front(&mut coords, 4 * slots);
            rows = &rows[len..];
        }
    }
}

/// Writes a leaf's four rows, `slots` apart.
#[cfg_attr(not(unoptimized), inline(always))]
fn store<S: Simd>([low, high]: [Boxes<f32x16<S>>; 2], slots: usize, room: &mut [f32; 4 * LEAF_CAPACITY]) {
    store_row(&mut room[..], low.min_x, high.min_x);
    store_row(&mut room[slots..], low.min_y, high.min_y);
    store_row(&mut room[2 * slots..], low.max_x, high.max_x);
    store_row(&mut room[3 * slots..], low.max_y, high.max_y);
}

#[cfg_attr(not(unoptimized), inline(always))]
fn store_row<S: Simd>(row: &mut [f32], low: f32x16<S>, high: f32x16<S>) {
    low.store_slice(&mut row[..WIDE]);
    high.store_slice(&mut row[WIDE..][..WIDE]);
}
