//! Walks one tree against another, or itself, and gives each leaf the leaves that lie near it.
//!
//! The leaves of one node are taken together. One search lists the leaves around them, and each then picks its
//! neighbours from that list with a few vector tests.
//!
//! A node's own leaves come after all that lies below its other lanes. So the leaves of large boxes, which hang
//! high, come late. Small leaves then look into them, which is cheap, and not the other way round.

use core::ops::{ControlFlow, Range};

use fearless_simd::prelude::*;
use smallvec::{SmallVec, smallvec};

use crate::geometry::bounds::Bounds;
use crate::geometry::space::Space;
use crate::lanes::LANES;
use crate::lanes::compress::compress_words;
use crate::lanes::float::FloatExt;
use crate::lanes::mask::LaneMask;
use crate::lanes::queue::{Queue, QueueStorage};
use crate::pairs::shortlist::Shortlist;
use crate::storage::leaf::Leaf;
use crate::storage::link::Link;
use crate::storage::view::Geometry;
use crate::support::prefetch::is_past_cache;
use crate::support::work::Tally;

/// The room for the leaves in and around a node. If there are more, each of its leaves gets a list of its own. A
/// single leaf with more is far larger than its neighbours, and its boxes search the tree themselves.
const LISTED: usize = 128;
/// Against a tree this many times as large, a leaf has too much near it for a list to pay.
pub(crate) const SPARSE: usize = 6;

/// Some lanes of one node.
#[derive(Clone, Copy)]
pub(super) struct NodeLanes {
    pub node: u32,
    pub lanes: LaneMask,
}

impl NodeLanes {
    /// The lane of the anchor that holds the root.
    const ROOT: Self = Self { node: 0, lanes: LaneMask(1) };
}

/// One walk.
#[derive(Clone, Copy)]
pub(crate) struct Sweep<'a, B: Space> {
    pub tree: Geometry<'a, B>,
    /// Where to look for neighbours. Without it each two leaves of the tree meet once.
    pub others: Option<Geometry<'a, B>>,
    pub margin: B::Float,
}

/// What a leaf has near it.
pub(super) struct Near<'a> {
    /// Links to the leaves that overlap its reach, unless they are too many to list.
    pub leaves: Option<&'a [u32]>,
    /// Where a search for the same leaves starts.
    pub starts: &'a [NodeLanes],
}

impl<'a, B: Space> Sweep<'a, B> {
    pub fn within(tree: Geometry<'a, B>) -> Self {
        Self { tree, others: None, margin: B::Float::zero() }
    }

    /// The cost follows the tree that is walked, so that is the smaller. It says whether that is `second`.
    pub fn between(first: Geometry<'a, B>, second: Geometry<'a, B>) -> (Self, bool) {
        let is_swapped = second.len() < first.len();
        let (tree, others) = if is_swapped { (second, first) } else { (first, second) };
        (Self { others: Some(others), ..Self::within(tree) }, is_swapped)
    }

    #[inline(always)]
    pub fn searched(&self) -> Geometry<'a, B> {
        self.others.unwrap_or(self.tree)
    }

    #[inline(always)]
    fn is_sparse(&self) -> bool {
        self.searched().len() > SPARSE * self.tree.len()
    }

    /// The tasks of this walk, as ranges of boxes in its order. A node's leaves go with their first box.
    pub fn tasks(&self) -> impl ExactSizeIterator<Item = Range<usize>> + Send + use<B> {
        let len = if self.searched().len() == 0 { 0 } else { self.tree.len() };
        let grain = (len / 64).clamp(if self.is_sparse() { 128 } else { 1024 }, 4096);
        (0..len.div_ceil(grain)).map(move |task| task * grain..(task + 1) * grain)
    }

    /// How far a box looks.
    #[inline(always)]
    pub fn reach(&self, aabb: B) -> B {
        aabb.expanded(self.margin).intersection(&B::storable())
    }

    /// Visits the leaves of one task, each with its reach and what is near it.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn run<S: Simd>(
        &self,
        simd: S,
        task: Range<usize>,
        tally: &Tally,
        mut visit: impl FnMut(Leaf<'a, B>, &B, Near<'_>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let tree = self.tree;
        let mut walk = Walk { later: smallvec![NodeLanes::ROOT], passed: 0 };
        let mut around =
            Surroundings { leaves: Shortlist::new(), near: [0; LISTED], queue: QueueStorage::new() };
        while let Some(NodeLanes { node, lanes }) = walk.next_leaves(simd, &tree, &task) {
            let node = &tree.nodes[node as usize];
            let mut taken = lanes;
            loop {
                let remaining = walk.later.last_mut().map_or(LaneMask::NONE, |last| {
                    last.lanes = last.lanes & !taken;
                    last.lanes
                });
                let starts = if self.others.is_some() { &[NodeLanes::ROOT] } else { &walk.later[..] };
                around.leaves.len = 0;
                around.leaves.add(simd, &node.block(), node.words(), taken);
                let reach = self.reach(node.block().load(simd).around(simd, taken));
                let is_listed =
                    !self.is_sparse() && around.list(simd, &self.searched(), starts, &reach, tally);
                if !is_listed && taken.len() > 1 && !self.is_sparse() {
                    // Too much lies around them all, so they are taken one at a time.
                    walk.put_back(taken);
                    taken = LaneMask::only(taken.lowest());
                    continue;
                }
                if is_listed && is_past_cache::<B>(self.searched().len()) {
                    let (own, others) = around.leaves.tags[..around.leaves.len].split_at(taken.len());
                    own.iter().for_each(|&leaf| tree.prefetch_leaf(Link(leaf)));
                    others.iter().for_each(|&leaf| self.searched().prefetch_leaf(Link(leaf)));
                }
                for at in 0..taken.len() {
                    let leaf = tree.leaf(Link(around.leaves.tags[at]));
                    let reach = self.reach(around.leaves.get(at));
                    let skipped = LaneMask::below(if self.others.is_some() { taken.len() } else { at + 1 });
                    let leaves = if is_listed { Some(around.near(simd, skipped, &reach)) } else { None };
                    visit(leaf, &reach, Near { leaves, starts })?;
                }
                if remaining.is_empty() {
                    break;
                }
                taken = LaneMask::only(remaining.lowest());
            }
        }
        ControlFlow::Continue(())
    }
}

/// Goes through a tree depth first, to the leaves of one node after another.
struct Walk {
    /// For each node on the way down, the lanes that have yet to be visited. That is also all that comes later.
    later: SmallVec<[NodeLanes; 32]>,
    /// The number of boxes that come earlier.
    passed: usize,
}

impl Walk {
    /// The next leaves that belong to the task. They are what is left of the last node in `later`.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn next_leaves<B: Space, S: Simd>(
        &mut self,
        simd: S,
        tree: &Geometry<'_, B>,
        task: &Range<usize>,
    ) -> Option<NodeLanes> {
        while self.passed < task.end {
            let last = self.later.last_mut()?;
            let node = &tree.nodes[last.node as usize];
            let nodes = last.lanes & !node.leaf_lanes(simd);
            if !nodes.is_empty() {
                last.lanes = last.lanes & !LaneMask::only(nodes.lowest());
                let child = node.link(nodes.lowest());
                if self.passed + tree.count(child) > task.start {
                    self.later
                        .push(NodeLanes { node: child.0, lanes: tree.nodes[child.index()].used_lanes(simd) });
                } else {
                    self.passed += tree.count(child);
                }
                continue;
            }
            let first = self.passed;
            self.passed += node.boxes_in(simd, last.lanes);
            if first >= task.start && !last.lanes.is_empty() {
                return Some(*last);
            }
            self.later.pop();
        }
        None
    }

    #[inline(always)]
    fn put_back(&mut self, lanes: LaneMask) {
        if let Some(last) = self.later.last_mut() {
            last.lanes = last.lanes | lanes;
        }
    }
}

/// Some leaves of one node, and after them the leaves around those.
struct Surroundings<B: Space> {
    leaves: Shortlist<B, LISTED>,
    near: [u32; LISTED],
    queue: QueueStorage,
}

impl<B: Space> Surroundings<B> {
    /// Adds the leaves below `starts` that overlap `reach`, and says whether they fit.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn list<S: Simd>(
        &mut self,
        simd: S,
        tree: &Geometry<'_, B>,
        starts: &[NodeLanes],
        reach: &B,
        tally: &Tally,
    ) -> bool {
        let mut starts = starts.iter().copied();
        let mut queue = Queue::new(&mut self.queue);
        let all = LaneMask::below(LANES);
        while let Some(NodeLanes { node, lanes }) = starts.next().or_else(
            #[inline(always)]
            || queue.take().map(|node| NodeLanes { node, lanes: all }),
        ) {
            tally.add(1, 0);
            let node = &tree.nodes[node as usize];
            let hits = node.block().load(simd).overlapping(reach) & lanes;
            let leaves = node.leaf_lanes(simd);
            queue.push(simd, node.words(), hits & !leaves);
            self.leaves.add(simd, &node.block(), node.words(), hits & leaves);
            if !self.leaves.has_room_for(LANES) {
                return false;
            }
        }
        self.leaves.seal();
        true
    }

    /// The listed leaves that overlap `reach`, but for some of the first block.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn near<S: Simd>(&mut self, simd: S, mut skipped: LaneMask, reach: &B) -> &[u32] {
        let mut len = 0;
        for number in 0..self.leaves.blocks() {
            let (block, links) = self.leaves.block(number);
            let hits = block.load(simd).overlapping(reach) & !skipped;
            compress_words(simd, &mut self.near[len.min(LISTED - LANES)..], links, hits);
            len += hits.len();
            skipped = LaneMask::NONE;
        }
        &self.near[..len]
    }
}
