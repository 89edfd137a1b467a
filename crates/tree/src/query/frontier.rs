//! The traversal that finds what lies in a region.
//!
//! It goes breadth first, so that the cache misses of one level overlap, and sorts children into lists
//! without a branch. When the queue grows long it turns depth first, which keeps it short.

use core::ops::ControlFlow;

use fearless_simd::{mask32x4, prelude::*};

use crate::Aabb;
use crate::buffer::Buffer;
use crate::layout::{Link, Node, Spacing};
use crate::simd::{LaneMask, append};
use crate::view::{Geometry, Leaf};

/// The length from which the queue is used as a stack.
const BREADTH: usize = 24;
/// How many leaves are gathered before they are opened.
const BATCH: usize = 28;

pub(crate) enum Found<'a> {
    /// A leaf, and those of its boxes that are in the region, if any.
    Leaf(Leaf<'a>, LaneMask),
    /// A leaf, or a node of a packed tree, that lies wholly in the region.
    Whole(Link),
}

/// Narrows a search from a window to a region within it. As it stands, it leaves the window as it is.
pub(crate) trait Sieve {
    /// Of the lanes that overlap the window and those within it, the same for the region.
    #[inline(always)]
    fn node<S: Simd>(&self, _: Link, _: &Node, lanes: [mask32x4<S>; 2], _: S) -> [mask32x4<S>; 2] {
        lanes
    }

    /// Of the boxes that overlap the window, the answers.
    #[inline(always)]
    fn leaf(&self, _: Link, _: &Leaf<'_>, lanes: LaneMask) -> LaneMask {
        lanes
    }
}

impl Sieve for () {}

pub(crate) struct Frontier {
    queue: Buffer<u32, 96>,
    leaves: [u32; BATCH + 4],
    wholes: [u32; BATCH + 4],
}

impl Frontier {
    #[inline(always)]
    pub fn new() -> Self {
        Self { queue: Buffer::new(), leaves: [0; BATCH + 4], wholes: [0; BATCH + 4] }
    }

    /// Reports all below `top` that overlaps `window`, which is finite, and passes the sieve.
    #[inline(always)]
    pub fn search<'a, S: Simd>(
        &mut self,
        simd: S,
        tree: Geometry<'a>,
        top: Link,
        (window, sieve): (&Aabb, impl Sieve),
        mut report: impl FnMut(Found<'a>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        // Only in a packed tree are the slots below a node one run.
        let first_run = if tree.spacing == Spacing::Packed { 0 } else { Link::FIRST_LEAF };
        let mut queue = self.queue.at_least(0);
        (queue[0], self.leaves[0]) = (top.0, top.0);
        let (mut head, mut tail) = (0, usize::from(top.is_node()));
        let (mut leaves, mut wholes) = (usize::from(top.is_leaf()), 0);
        loop {
            while head < tail && leaves <= BATCH && wholes <= BATCH {
                if tail + 4 > queue.len() {
                    queue.copy_within(head..tail, 0);
                    (head, tail) = (0, tail - head);
                    queue = self.queue.at_least(tail + 4);
                }
                let link = Link(if tail - head > BREADTH {
                    tail -= 1;
                    queue[tail]
                } else {
                    head += 1;
                    queue[head - 1]
                });
                let node = &tree.nodes[link.index()];
                let (boxes, links) = (node.boxes(simd), tree.branches[link.index()].link_lanes(simd));
                let [hit, inside] =
                    sieve.node(link, node, [boxes.overlapping(window), boxes.inside(window)], simd);
                let (whole, is_leaf) =
                    (hit & inside & links.simd_ge(first_run), links.simd_ge(Link::FIRST_LEAF));
                tail = append(queue, tail, links, hit & !whole & !is_leaf);
                leaves = append(&mut self.leaves, leaves, links, hit & !whole & is_leaf);
                wholes = append(&mut self.wholes, wholes, links, whole);
            }
            for &link in &self.leaves[..leaves] {
                let leaf = tree.leaf(Link(link));
                report(Found::Leaf(leaf, sieve.leaf(Link(link), &leaf, leaf.overlapping(simd, window))))?;
            }
            for &link in &self.wholes[..wholes] {
                report(Found::Whole(Link(link)))?;
            }
            if head == tail {
                return ControlFlow::Continue(());
            }
            (leaves, wholes) = (0, 0);
        }
    }
}
