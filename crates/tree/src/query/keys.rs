//! Turns the lanes of a node or a leaf into keys that sort by distance.
//!
//! A key is an estimate with the lane's number in its low bits, so the least key of a vector also says which lane
//! is nearest. A lane that is empty or is never reached has the key [`MISS`], or one just below it.

use fearless_simd::{mask32x16, prelude::*, u32x16};

use crate::geometry::block::Block;
use crate::geometry::metric::{Estimate, MISS};
use crate::geometry::space::Space;
use crate::lanes::{LANE_NUMBERS, LANES};
use crate::storage::leaf::Leaf;
use crate::storage::link::{LEAF_CAPACITY, Link};
use crate::storage::view::Geometry;

#[inline(always)]
pub(super) fn lane_of(key: u32) -> usize {
    key as usize % LEAF_CAPACITY
}

#[cfg_attr(not(unoptimized), inline(always))]
pub(super) fn node_keys<B: Space, S: Simd>(
    simd: S,
    metric: &impl Estimate<B>,
    tree: &Geometry<'_, B>,
    link: Link,
) -> u32x16<S> {
    let node = &tree.nodes[link.index()];
    let mut is_empty = u32x16::load_array_ref(simd, node.words()).simd_eq(Link::NONE.0);
    if tree.is_selective() {
        is_empty |= (!tree.wanted_lanes(simd, link.index())).to_vector::<S, mask32x16<S>>(simd, 0);
    }
    let lanes = u32x16::load_array(simd, LANE_NUMBERS);
    tag(u32x16::load_array(simd, estimates(metric, &node.block())), is_empty.select(lanes | MISS, lanes))
}

#[cfg_attr(not(unoptimized), inline(always))]
pub(super) fn leaf_keys<B: Space, S: Simd>(
    simd: S,
    metric: &impl Estimate<B>,
    leaf: &Leaf<'_, B>,
) -> [u32x16<S>; 2] {
    let [low, high]: [[u32; LANES]; 2] = bytemuck::cast(estimates(metric, &leaf.block));
    let low_lanes = u32x16::load_array(simd, LANE_NUMBERS);
    let high_lanes = low_lanes + LANES as u32;
    [
        tag(
            u32x16::load_array(simd, low),
            low_lanes.simd_lt(leaf.len as u32).select(low_lanes, low_lanes | MISS),
        ),
        tag(
            u32x16::load_array(simd, high),
            high_lanes.simd_lt(leaf.len as u32).select(high_lanes, high_lanes | MISS),
        ),
    ]
}

/// The same keys, with [`MISS`] in place of one.
#[inline(always)]
pub(super) fn without<S: Simd>(keys: u32x16<S>, key: u32) -> u32x16<S> {
    keys.simd_eq(key).select(keys | MISS, keys)
}

/// The keys of a node, with [`MISS`] in one lane.
#[inline(always)]
pub(super) fn without_lane<S: Simd>(keys: u32x16<S>, lane: usize) -> u32x16<S> {
    u32x16::load_array(keys.simd, LANE_NUMBERS).simd_eq(lane as u32).select(keys | MISS, keys)
}

#[inline(always)]
fn tag<S: Simd>(estimates: u32x16<S>, lanes: u32x16<S>) -> u32x16<S> {
    estimates & !(LEAF_CAPACITY as u32 - 1) | lanes
}

/// A plain loop, which compiles to vectors.
#[cfg_attr(not(unoptimized), inline(always))]
fn estimates<B: Space, const N: usize>(metric: &impl Estimate<B>, block: &Block<'_, B, N>) -> [u32; N] {
    let block = block.flipped(metric.backward_axes());
    let mut estimates = [0; N];
    for (lane, estimate) in estimates.iter_mut().enumerate() {
        *estimate = metric.estimate(block.get(lane));
    }
    estimates
}
