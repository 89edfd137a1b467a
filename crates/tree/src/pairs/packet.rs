//! The traversal for a leaf whose boxes lie far apart, or are far larger than their neighbours.
//!
//! They search the tree together: each node is tested against those of them that reached it. Their ways down
//! part early, so their cache misses overlap, and nothing branches on a test.

use core::ops::ControlFlow;

use fearless_simd::prelude::*;

use super::sweep::Near;
use crate::buffer::{Queue, QueueBuffer};
use crate::layout::Link;
use crate::simd::LaneMask;
use crate::view::Leaf;

/// How many leaves are gathered before they are opened.
const BATCH: usize = 60;

/// Reports what each box of `own` overlaps, as its lane, the first slot of a leaf, and lanes of that leaf.
#[cfg_attr(not(unoptimized), inline(always))]
pub(super) fn search<S: Simd>(
    simd: S,
    own: &Leaf<'_>,
    near: &Near<'_, '_>,
    mut report: impl FnMut(usize, usize, LaneMask) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let (tree, [low, high], mut tops) = (near.tree, own.halves(simd), near.tops.iter());
    // Each entry is a link, and the boxes that reached it.
    let (mut buffer, mut leaves, mut count) = (QueueBuffer::<[u32; 2]>::new(), [[0; 2]; BATCH + 4], 0);
    let mut queue = Queue::new(&mut buffer);
    loop {
        while count <= BATCH {
            let (node, children, searching) = match tops.next() {
                Some(top) => (top.node(), top.mask(), own.lanes()),
                None if queue.is_empty() => break,
                None => {
                    let [node, searching] = queue.take();
                    (node as usize, LaneMask::below(4), LaneMask(searching))
                }
            };
            if !queue.has_room() {
                queue = Queue::regrow(queue.into_span(), &mut buffer);
            }
            near.tally.add(1, 0);
            let (boxes, links) = (&tree.nodes[node], tree.branches[node].links);
            for (lane, link) in links.into_iter().enumerate() {
                let bounds = boxes.get(lane);
                let reached =
                    LaneMask::of_halves(low.overlapping(&bounds), high.overlapping(&bounds)) & searching;
                let is_reached = !reached.is_empty() & (children.0 >> lane & 1 != 0);
                (queue.room()[0], leaves[count % (BATCH + 4)]) = ([link.0, reached.0], [link.0, reached.0]);
                queue.claim(usize::from(is_reached & !link.is_leaf()));
                count += usize::from(is_reached & link.is_leaf());
            }
        }
        leaves[..count].iter().for_each(|&[link, _]| tree.prefetch_leaf(Link(link)));
        for &[link, reached] in &leaves[..core::mem::take(&mut count)] {
            let (leaf, reached) = (tree.leaf(Link(link)), LaneMask(reached));
            near.tally.add(1, leaf.len * reached.len());
            for lane in reached {
                report(lane, leaf.first, leaf.overlapping(simd, &own.get(lane)))?;
            }
        }
        if queue.is_empty() && tops.len() == 0 {
            return ControlFlow::Continue(());
        }
    }
}
