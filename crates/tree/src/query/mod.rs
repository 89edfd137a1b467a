//! Queries on a [`View`].

mod frontier;

use alloc::vec::Vec;
use core::convert::Infallible;
use core::ops::ControlFlow;

use fearless_simd::{dispatch, prelude::*};

pub(crate) use self::frontier::{Found, Frontier};
use crate::Aabb;
use crate::layout::{LEAF_CAPACITY, Link};
use crate::simd::{LaneMask, append_lanes, level};
use crate::view::View;

/// Replaces `hits` with the ids of the boxes that overlap `window`.
pub(crate) fn window(view: View<'_, u32>, window: Aabb, hits: &mut Vec<u32>) {
    hits.clear();
    let (tree, window) = (view.geometry, window.intersection(&Aabb::FINITE));
    if !window.is_ordered() {
        return;
    }
    let ControlFlow::Continue(()) = dispatch!(level(), simd => {
        Frontier::new().search::<_, Infallible>(simd, tree, tree.root(), &window, #[inline(always)] |found| {
            match found {
                Found::Leaf(leaf, lanes) => extend(simd, hits, view.leaf_ids(leaf.first), lanes),
                Found::Subtree(link) => hits.extend_from_slice(run(view, link)),
            }
            ControlFlow::Continue(())
        })
    });
}

#[inline(always)]
fn run(view: View<'_, u32>, node: Link) -> &[u32] {
    let branch = &view.geometry.branches[node.index()];
    &view.ids[branch.first as usize..][..branch.count as usize]
}

#[inline(always)]
fn extend<S: Simd>(simd: S, hits: &mut Vec<u32>, ids: &[u32; LEAF_CAPACITY], lanes: LaneMask) {
    let len = hits.len();
    hits.extend_from_slice(&[0; LEAF_CAPACITY]);
    append_lanes(simd, &mut hits[len..], ids, lanes);
    hits.truncate(len + lanes.len());
}
