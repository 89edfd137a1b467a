//! The traversal that finds what lies in a region.
//!
//! It sorts the children of each node into lists without a branch, and opens leaves in batches.

use core::ops::ControlFlow;

use fearless_simd::{f32x4, i32x4, prelude::*};

use crate::Aabb;
use crate::buffer::{Queue, QueueBuffer};
use crate::layout::{Link, Node, Spacing};
use crate::simd::{Boxes, LaneMask, append};
use crate::stats::Tally;
use crate::view::{Geometry, Leaf};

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
    /// Whether it need not hear of every node.
    const IS_SILENT: bool = false;

    /// Of the lanes that overlap the window and those within it, the same for the region.
    #[inline(always)]
    fn node(&self, _: Link, _: &Node, lanes: [LaneMask; 2]) -> [LaneMask; 2] {
        lanes
    }

    /// Of the boxes that overlap the window, the answers.
    #[inline(always)]
    fn leaf(&self, _: Link, _: &Leaf<'_>, lanes: LaneMask) -> LaneMask {
        lanes
    }
}

impl Sieve for () {
    const IS_SILENT: bool = true;
}

impl Sieve for &Tally {
    #[inline(always)]
    fn node(&self, _: Link, _: &Node, lanes: [LaneMask; 2]) -> [LaneMask; 2] {
        self.add(1, 0);
        lanes
    }

    #[inline(always)]
    fn leaf(&self, _: Link, leaf: &Leaf<'_>, lanes: LaneMask) -> LaneMask {
        self.add(1, leaf.len);
        lanes
    }
}

/// A finite window, for tests by the signs of differences: they give their answer sooner than comparisons.
#[derive(Clone, Copy)]
struct Edges<S: Simd>(Boxes<f32x4<S>>);

impl<S: Simd> Edges<S> {
    #[inline(always)]
    fn new(simd: S, Aabb { min, max }: &Aabb) -> Self {
        // With -0 below and 0 above, no difference of two zeros is negative.
        let (min, max) = (min.map(|v| -(0.0 - v)), max.map(|v| v + 0.0));
        let (min_x, min_y) = (f32x4::splat(simd, min[0]), f32x4::splat(simd, min[1]));
        Self(Boxes { min_x, min_y, max_x: f32x4::splat(simd, max[0]), max_y: f32x4::splat(simd, max[1]) })
    }

    #[inline(always)]
    fn overlapped(self, boxes: Boxes<f32x4<S>>) -> LaneMask {
        self.around(Boxes { min_x: boxes.max_x, min_y: boxes.max_y, max_x: boxes.min_x, max_y: boxes.min_y })
    }

    #[inline(always)]
    fn around(self, boxes: Boxes<f32x4<S>>) -> LaneMask {
        let low = (boxes.min_x - self.0.min_x).to_bits() | (boxes.min_y - self.0.min_y).to_bits();
        let high = (self.0.max_x - boxes.max_x).to_bits() | (self.0.max_y - boxes.max_y).to_bits();
        LaneMask::of((low | high).bitcast::<i32x4<S>>().simd_ge(0))
    }
}

pub(crate) struct Frontier {
    queue: QueueBuffer<u32>,
    leaves: [u32; BATCH + 4],
    wholes: [u32; BATCH + 4],
}

impl Frontier {
    #[inline(always)]
    pub fn new() -> Self {
        Self { queue: QueueBuffer::new(), leaves: [0; BATCH + 4], wholes: [0; BATCH + 4] }
    }

    /// Reports all below `top` that overlaps `window`, which is finite, and passes the sieve.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn search<'a, S: Simd, F: Sieve>(
        &mut self,
        simd: S,
        tree: Geometry<'a>,
        mut top: Link,
        (window, sieve): (&Aabb, F),
        mut report: impl FnMut(Found<'a>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        // Only in a packed tree are the slots below a node one run.
        let runs = LaneMask(if tree.spacing == Spacing::Packed { !0 } else { 0 });
        let edges = Edges::new(simd, window);
        // While only one child is reached, there is nothing to queue.
        while F::IS_SILENT && top.is_node() {
            let hit = edges.overlapped(tree.nodes[top.index()].boxes(simd));
            if hit.len() != 1 {
                break;
            }
            top = tree.branches[top.index()].links[hit.lowest() % 4];
        }
        let mut queue = Queue::new(&mut self.queue);
        (queue.room()[0], self.leaves[0]) = (top.0, top.0);
        queue.claim(top.is_node().into());
        let (mut leaves, mut wholes) = (usize::from(top.is_leaf()), 0);
        loop {
            while !queue.is_empty() && leaves <= BATCH && wholes <= BATCH {
                let link = Link(queue.take());
                if !queue.has_room() {
                    queue = Queue::regrow(queue.into_span(), &mut self.queue);
                }
                let (node, branch) = (&tree.nodes[link.index()], &tree.branches[link.index()]);
                let (boxes, links) = (node.boxes(simd), branch.link_lanes(simd));
                let [hit, inside] = sieve.node(link, node, [edges.overlapped(boxes), edges.around(boxes)]);
                let is_leaf = LaneMask::of(links.simd_ge(Link::FIRST_LEAF));
                let whole = hit & inside & (is_leaf | runs);
                let (to_open, to_enter) = (hit & !whole & is_leaf, hit & !whole & !is_leaf);
                append(queue.room(), 0, links, to_enter.to_vector(simd));
                // Written again as a number, the first is ready for the next round sooner.
                queue.room()[0] = branch.links[to_enter.lowest() % 4].0;
                queue.claim(to_enter.len());
                append(&mut self.leaves, leaves, links, to_open.to_vector(simd));
                append(&mut self.wholes, wholes, links, whole.to_vector(simd));
                (leaves, wholes) = (leaves + to_open.len(), wholes + whole.len());
            }
            for &link in &self.leaves[..leaves] {
                if tree.spacing == Spacing::Roomy {
                    tree.prefetch_ids(Link(link));
                }
                let leaf = tree.leaf(Link(link));
                report(Found::Leaf(leaf, sieve.leaf(Link(link), &leaf, leaf.overlapping(simd, window))))?;
            }
            for &link in &self.wholes[..wholes] {
                report(Found::Whole(Link(link)))?;
            }
            if queue.is_empty() {
                return ControlFlow::Continue(());
            }
            (leaves, wholes) = (0, 0);
        }
    }
}
