//! The traversal that finds what lies in a box.
//!
//! It sorts the children of each node into lists without a branch, and opens the leaves in batches, so that their
//! cache misses overlap.

use core::ops::{ControlFlow, Range};

use fearless_simd::prelude::*;

use crate::geometry::bounds::Bounds;
use crate::geometry::space::Space;
use crate::lanes::LANES;
use crate::lanes::compress::compress_words;
use crate::lanes::mask::LaneMask;
use crate::lanes::queue::{Queue, QueueStorage};
use crate::storage::leaf::Leaf;
use crate::storage::link::{Link, Spacing};
use crate::storage::node::Node;
use crate::storage::view::Geometry;

/// How many leaves are gathered before they are opened.
const BATCH: usize = 32;
/// The node that fills a batch may add a leaf for each of its lanes.
pub(crate) const MOST_LEAVES: usize = BATCH + LANES;
/// The processor overlaps the cache misses of this many leaves without being asked.
const FEW_LEAVES: usize = 3;

/// Takes what a search finds, and may narrow it from the window to a region within that.
pub(crate) trait Sink<B: Space>: Sized {
    /// Of the lanes of a node that overlap the window, those to go on with.
    #[inline(always)]
    fn enter<S: Simd>(&mut self, _: S, _: Link, _: &Node<B>, overlapping: LaneMask) -> LaneMask {
        overlapping
    }

    /// Of the lanes that lie wholly in the window, those whose boxes are all answers.
    #[inline(always)]
    fn whole(&mut self, _: &Node<B>, inside: LaneMask) -> LaneMask {
        inside
    }

    /// Takes a leaf, and those of its boxes that overlap the window.
    fn leaf<S: Simd>(
        &mut self,
        simd: S,
        link: Link,
        leaf: &Leaf<'_, B>,
        overlapping: LaneMask,
    ) -> ControlFlow<()>;

    /// Takes up to [`MOST_LEAVES`] leaves that are yet to be tested.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn leaves<S: Simd>(
        &mut self,
        simd: S,
        tree: &Geometry<'_, B>,
        links: &[u32],
        window: &B,
    ) -> ControlFlow<()> {
        open_each(simd, tree, links, window, self)
    }

    /// Takes the slots of a leaf, or of a node of a packed tree, that needs no test.
    fn run<S: Simd>(&mut self, simd: S, slots: Range<usize>) -> ControlFlow<()>;
}

/// Gives `sink` all that overlaps `window`. A window with a NaN, or with `min` above `max`, finds nothing.
#[cfg_attr(not(unoptimized), inline(always))]
pub(crate) fn search<B: Space, S: Simd>(
    simd: S,
    tree: Geometry<'_, B>,
    window: B,
    sink: &mut impl Sink<B>,
) -> ControlFlow<()> {
    // An infinite window would overlap the empty lanes too.
    let window = window.intersection(&B::storable());
    let mut top = if window.is_ordered() { tree.root() } else { Link::NONE };
    // Only in a packed tree are the slots below a node one run.
    let runs = if tree.spacing == Spacing::Packed { !LaneMask::NONE } else { LaneMask::NONE };
    // The root's own box is in the anchor. If that lies in the window, so does the whole tree.
    if top != Link::NONE {
        let anchor = &tree.nodes[0];
        let root_inside = anchor.block().load(simd).inside(&window) & LaneMask::only(tree.root_lane) & runs;
        if !sink.whole(anchor, root_inside).is_empty() {
            return sink.run(simd, tree.run(top));
        }
    }
    // As long as the window meets one node alone, there is nothing to list.
    while top.is_node() {
        let node = &tree.nodes[top.index()];
        let hits = node.block().load(simd).overlapping(&window);
        if hits.len() != 1 {
            break;
        }
        let is_entered = !sink.enter(simd, top, node, hits).is_empty();
        top = if is_entered { node.link(hits.lowest()) } else { Link::NONE };
    }
    if top.is_leaf() {
        let leaf = tree.leaf(top);
        return sink.leaf(simd, top, &leaf, leaf.overlapping(simd, &window));
    }

    let mut storage = QueueStorage::new();
    let mut queue = Queue::new(&mut storage);
    let mut next = top.is_node().then_some(top.0);
    let mut leaves = [0; MOST_LEAVES];
    let mut wholes = [0; MOST_LEAVES];
    loop {
        let mut leaf_count = 0;
        let mut whole_count = 0;
        while leaf_count <= BATCH
            && whole_count <= BATCH
            && let Some(index) = next
        {
            let node = &tree.nodes[index as usize];
            let boxes = node.block().load(simd);
            let is_leaf = node.leaf_lanes(simd);
            let hits = sink.enter(simd, Link(index), node, boxes.overlapping(&window));
            let whole = sink.whole(node, boxes.inside(&window) & hits & (is_leaf | runs));
            let partial = hits & !whole;
            compress_words(simd, &mut wholes[whole_count..], node.words(), whole);
            whole_count += whole.len();
            compress_words(simd, &mut leaves[leaf_count..], node.words(), partial & is_leaf);
            leaf_count += (partial & is_leaf).len();
            queue.push(simd, node.words(), partial & !is_leaf);
            next = queue.take();
        }
        let leaves = &leaves[..leaf_count];
        if leaf_count <= FEW_LEAVES {
            open_each(simd, &tree, leaves, &window, sink)?;
        } else {
            if tree.outgrows_cache() {
                leaves.iter().for_each(|&link| tree.prefetch_leaf(Link(link)));
                wholes[..whole_count].iter().for_each(|&link| tree.prefetch_run(Link(link)));
            }
            sink.leaves(simd, &tree, leaves, &window)?;
        }
        for &link in &wholes[..whole_count] {
            sink.run(simd, tree.run(Link(link)))?;
        }
        if next.is_none() {
            return ControlFlow::Continue(());
        }
    }
}

#[cfg_attr(not(unoptimized), inline(always))]
fn open_each<B: Space, S: Simd>(
    simd: S,
    tree: &Geometry<'_, B>,
    links: &[u32],
    window: &B,
    sink: &mut impl Sink<B>,
) -> ControlFlow<()> {
    for &link in links {
        let leaf = tree.leaf(Link(link));
        sink.leaf(simd, Link(link), &leaf, leaf.overlapping(simd, window))?;
    }
    ControlFlow::Continue(())
}
