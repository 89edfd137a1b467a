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
use crate::lanes::float::{Float, FloatExt};
use crate::lanes::level::dispatch;
use crate::lanes::mask::LaneMask;
use crate::lanes::queue::QueueStorage;
use crate::pairs::surroundings::{Links, NodeLanes, Seeker, Surroundings};
use crate::storage::filter::Filter;
use crate::storage::leaf::Leaf;
use crate::storage::link::Link;
use crate::storage::view::Geometry;
use crate::support::error::Error;
use crate::support::prefetch::is_past_cache;
use crate::support::work::Tally;

/// Against a tree this many times as large, a leaf has too much near it for a list to pay.
pub(crate) const SPARSE: usize = 6;

/// Refuses a margin that is negative or NaN.
pub(super) fn check_margin<F: Float>(margin: F) -> Result<(), Error> {
    if margin >= F::zero() { Ok(()) } else { Err(Error::InvalidMargin(f32::below(margin.wide()))) }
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
    pub leaves: Option<Links<'a>>,
    /// Where a search for the same leaves starts.
    pub starts: &'a [NodeLanes],
    /// The union of the leaf's own filters, if either tree has filters.
    pub filter: Option<Filter>,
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
    pub fn has_filters(&self) -> bool {
        self.tree.has_filters() || self.searched().has_filters()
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
        let mut walk = Walk { later: smallvec![NodeLanes::ROOT], passed: 0 };
        let mut around = Surroundings::new(self.has_filters());
        let mut queue = QueueStorage::new();
        let mut group = Group { len: 0, is_listed: false, has_more: false };
        while self.next_group(&mut group, &mut walk, &task, &mut around, &mut queue, tally) {
            let starts = self.starts(&walk);
            for at in 0..group.len {
                let leaf = self.tree.leaf(Link(around.leaves.tags[at]));
                let reach = self.reach(around.leaves.get(at));
                let skipped = LaneMask::below(if self.others.is_some() { group.len } else { at + 1 });
                let filter = around.filter(at);
                let seeker = Seeker { reach, filter };
                let leaves = if group.is_listed { Some(around.near(simd, skipped, &seeker)) } else { None };
                visit(leaf, &reach, Near { leaves, starts, filter })?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Where a search for the neighbours of the current leaves starts.
    #[inline(always)]
    fn starts<'w>(&self, walk: &'w Walk) -> &'w [NodeLanes] {
        if self.others.is_some() { &[NodeLanes::ROOT] } else { &walk.later }
    }

    /// Moves on to the task's next group of leaves, and lists them in `around`. It says whether there is one.
    ///
    /// It is out of line so that it is compiled once, whatever is done with the leaves.
    #[inline(never)]
    fn next_group(
        &self,
        group: &mut Group,
        walk: &mut Walk,
        task: &Range<usize>,
        around: &mut Surroundings<B>,
        queue: &mut QueueStorage,
        tally: &Tally,
    ) -> bool {
        dispatch!(simd => {
            let next = match walk.later.last() {
                Some(&last) if group.has_more => Some(NodeLanes { lanes: LaneMask::only(last.lanes.lowest()), ..last }),
                _ => walk.next_leaves(simd, &self.tree, task),
            };
            if let Some(leaves) = next {
                *group = self.list_group(simd, leaves, walk, around, queue, tally);
            }
            next.is_some()
        })
    }

    /// Takes some leaves of a node out of the walk, or just the first if too much lies around them all.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn list_group<S: Simd>(
        &self,
        simd: S,
        NodeLanes { node, lanes: mut taken }: NodeLanes,
        walk: &mut Walk,
        around: &mut Surroundings<B>,
        queue: &mut QueueStorage,
        tally: &Tally,
    ) -> Group {
        let (tree, searched, node) = (self.tree, self.searched(), node as usize);
        loop {
            let remaining = walk.later.last_mut().map_or(LaneMask::NONE, |last| {
                last.lanes = last.lanes & !taken;
                last.lanes
            });
            around.leaves.len = 0;
            around.add(simd, &tree, node, taken);
            let reach = self.reach(tree.nodes[node].block().load(simd).around(taken));
            let filter = if self.has_filters() { Some(tree.filters_of(node).union(taken)) } else { None };
            let seeker = Seeker { reach, filter };
            let is_listed =
                !self.is_sparse() && around.list(simd, &searched, self.starts(walk), &seeker, queue, tally);
            if !is_listed && taken.len() > 1 && !self.is_sparse() {
                walk.put_back(taken);
                taken = LaneMask::only(taken.lowest());
                continue;
            }
            if is_listed && is_past_cache::<B>(searched.len()) {
                let (own, others) = around.leaves.tags[..around.leaves.len].split_at(taken.len());
                own.iter().for_each(|&leaf| tree.prefetch_leaf(Link(leaf)));
                others.iter().for_each(|&leaf| searched.prefetch_leaf(Link(leaf)));
            }
            return Group { len: taken.len(), is_listed, has_more: !remaining.is_empty() };
        }
    }
}

/// Leaves of one node that share a list of their surroundings.
struct Group {
    len: usize,
    /// Whether the leaves around them fit in that list.
    is_listed: bool,
    /// Whether the node has more leaves, which are then taken one at a time.
    has_more: bool,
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
