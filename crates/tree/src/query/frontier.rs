//! The traversal that finds what lies in a region.
//!
//! It goes breadth first, so that the cache misses of one level overlap, and sorts children into lists
//! without a branch. When the queue grows long it turns depth first, which keeps it short.

use core::ops::ControlFlow;

use fearless_simd::prelude::*;

use crate::Aabb;
use crate::buffer::Buffer;
use crate::layout::Link;
use crate::simd::{LaneMask, append};
use crate::view::{Geometry, Leaf};

/// The length from which the queue is used as a stack.
const BREADTH: usize = 24;
/// How many leaves are gathered before they are opened.
const BATCH: usize = 28;

pub(crate) enum Found<'a> {
    /// A leaf, and those of its boxes that are in the region, if any.
    Leaf(Leaf<'a>, LaneMask),
    /// A node that lies wholly in the region.
    Subtree(Link),
}

pub(crate) struct Frontier {
    queue: Buffer<u32, 96>,
    leaves: [u32; BATCH + 4],
}

impl Frontier {
    #[inline(always)]
    pub fn new() -> Self {
        Self { queue: Buffer::new(), leaves: [0; BATCH + 4] }
    }

    /// Reports all below `top` that overlaps `window`, which is finite.
    #[inline(always)]
    pub fn search<'a, S: Simd, B>(
        &mut self,
        simd: S,
        tree: Geometry<'a>,
        top: Link,
        window: &Aabb,
        mut report: impl FnMut(Found<'a>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let mut queue = self.queue.at_least(0);
        (queue[0], self.leaves[0]) = (top.0, top.0);
        let (mut head, mut tail, mut leaves) = (0, usize::from(top.is_node()), usize::from(top.is_leaf()));
        loop {
            while head < tail && leaves <= BATCH {
                if tail + 4 > queue.len() {
                    queue.copy_within(head..tail, 0);
                    (head, tail) = (0, tail - head);
                    queue = self.queue.at_least(tail + 4);
                }
                let node = if tail - head > BREADTH {
                    tail -= 1;
                    queue[tail]
                } else {
                    head += 1;
                    queue[head - 1]
                } as usize;
                let (boxes, branch) = (tree.nodes[node].boxes(simd), &tree.branches[node]);
                let links = branch.link_lanes(simd);
                let (hit, is_leaf) = (boxes.overlapping(window), links.simd_ge(Link::FIRST_LEAF));
                let whole = hit & !is_leaf & boxes.inside(window);
                tail = append(queue, tail, links, hit & !is_leaf & !whole);
                leaves = append(&mut self.leaves, leaves, links, hit & is_leaf);
                for lane in LaneMask::of(whole) {
                    report(Found::Subtree(branch.links[lane % 4]))?;
                }
            }
            for &link in &self.leaves[..leaves] {
                let leaf = tree.leaf(Link(link));
                report(Found::Leaf(leaf, leaf.overlapping(simd, window)))?;
            }
            if head == tail {
                return ControlFlow::Continue(());
            }
            leaves = 0;
        }
    }
}
