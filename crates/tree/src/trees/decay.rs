//! Decides when a tree that is only refitted has decayed enough to rebuild. Two checks cover for each other.
//!
//! In every frame a few stored boxes search the tree, and the boxes that they test in vain are counted. That
//! notices drift, teleports and implosions at once and at any scale. The waste beyond that of the fresh tree
//! adds up, and a rebuild is due when it has cost as much as one.
//!
//! A sample can miss a small part of the world, and the fresh tree's waste says nothing once the boxes have
//! changed size. So every few frames, each leaf is also compared with what it was when it was built.

use alloc::vec::Vec;
use core::ops::{ControlFlow, Range};

use fearless_simd::Simd;

use crate::build::pack::LeafPlan;
use crate::geometry::bounds::{Bounds, point_from};
use crate::geometry::space::Space;
use crate::lanes::float::{Float, FloatExt, greater, lesser};
use crate::lanes::level::dispatch;
use crate::lanes::mask::LaneMask;
use crate::query::window::{Sink, search};
use crate::storage::leaf::Leaf;
use crate::storage::link::Link;
use crate::storage::view::Geometry;
use crate::support::buffer::reserved;
use crate::support::visitor::break_if;

/// The cost of a rebuild, in vain tests a box.
const REBUILD_COST: usize = 100;
/// A rebuild is due at once when searches test this many times the boxes that they did in the fresh tree.
const MOST_SLOWDOWN: f32 = 1.3;
/// A sample stops after this many tests, so that one in a heap of boxes cannot outweigh the others.
const TESTS_PER_SAMPLE: usize = 512;

const REFITS_PER_INSPECTION: u32 = 8;
/// Leaves are judged in groups of neighbours, since a single one changes much by chance.
const LEAVES_PER_GROUP: usize = 16;
/// How far the leaves of a group may change on average, in their own sizes and summed over the axes.
const MOST_MEAN_CHANGE: f64 = 0.3;
/// The same for any one leaf.
const MOST_CHANGE: f64 = 1.0;
/// The size of a leaf with fewer boxes is too much a matter of chance to compare with.
const WELL_FILLED: usize = 12;

#[derive(Debug, Default)]
pub(crate) struct Decay<B: Space> {
    /// The refits since the tree was built. The first of them measures the fresh tree.
    refits: u32,
    fresh_sample: Sample,
    fresh_leaves: Vec<LeafSize<B>>,
    debt: usize,
}

/// What a few searches cost.
#[derive(Clone, Copy, Debug, Default)]
struct Sample {
    searches: usize,
    /// Of the searches that ran to their end.
    tests: usize,
    vain_tests: usize,
}

/// The half-sizes of a leaf and of its first box.
#[derive(Clone, Copy, Debug)]
struct LeafSize<B: Space> {
    leaf: B::Point,
    first_box: B::Point,
}

impl<B: Space> Decay<B> {
    /// For a tree whose history is not known. The first refresh rebuilds it.
    #[cfg(target_endian = "little")]
    pub fn overdue() -> Self {
        Self { debt: REBUILD_COST + 1, ..Self::default() }
    }

    /// Call when the tree has been rebuilt.
    pub fn reset(&mut self) {
        self.refits = 0;
        self.debt = 0;
    }

    /// Call before boxes move.
    pub fn before_refit(&mut self, tree: Geometry<'_, B>, leaves: &[LeafPlan]) {
        if self.refits == 0 {
            self.fresh_sample = Sample::of(tree, leaves);
            self.fresh_leaves.clear();
            self.fresh_leaves.reserve(leaves.len().max(tree.len() / 8));
            self.fresh_leaves.extend(leaves.iter().map(|leaf| LeafSize::of(tree, leaf)));
        }
        self.refits = self.refits % REFITS_PER_INSPECTION + 1;
    }

    /// Call after boxes have moved. Says whether to rebuild.
    pub fn is_due(&mut self, tree: Geometry<'_, B>, leaves: &[LeafPlan]) -> bool {
        let fresh = self.fresh_sample;
        let now = Sample::of(tree, leaves);
        let excess = now.vain_tests.saturating_sub(fresh.vain_tests);
        self.debt += excess / now.searches.max(1);
        self.debt > REBUILD_COST
            || (fresh.tests + excess) as f32 > MOST_SLOWDOWN * fresh.tests as f32
            || self.refits == REFITS_PER_INSPECTION && self.has_changed_somewhere(tree, leaves)
    }

    fn has_changed_somewhere(&self, tree: Geometry<'_, B>, leaves: &[LeafPlan]) -> bool {
        leaves.chunks(LEAVES_PER_GROUP).zip(self.fresh_leaves.chunks(LEAVES_PER_GROUP)).any(
            |(leaves, fresh)| {
                let group = leaves.iter().zip(fresh);
                let well_filled = group.clone().filter(|(leaf, _)| leaf.link.len() >= WELL_FILLED);
                let sizes = well_filled.map(|(_, fresh)| fresh.leaf);
                let smallest = sizes.reduce(|a, b| point_from::<B>(|axis| lesser(a[axis], b[axis])));
                let mut sum = 0.0;
                group.into_iter().any(|(leaf, fresh)| {
                    let change = LeafSize::of(tree, leaf).change_from(fresh, smallest);
                    sum += change;
                    change > MOST_CHANGE || sum > MOST_MEAN_CHANGE * leaves.len() as f64
                })
            },
        )
    }

    pub fn copy_from(&mut self, source: &Self) {
        self.refits = source.refits;
        self.fresh_sample = source.fresh_sample;
        self.debt = source.debt;
        self.fresh_leaves.clear();
        if source.refits > 0 {
            self.fresh_leaves.extend_from_slice(&source.fresh_leaves);
        }
    }

    pub fn reserved(&self) -> usize {
        reserved(&self.fresh_leaves)
    }
}

impl Sample {
    /// The sample grows as the root of the count, so a crowd that it misses can cost only a linear time.
    fn of<B: Space>(tree: Geometry<'_, B>, leaves: &[LeafPlan]) -> Self {
        let searches = (tree.len().isqrt() / 4).min(leaves.len());
        let mut sample = Self { searches, ..Self::default() };
        for search in 0..searches {
            let number = (2 * search + 1) as u64 * leaves.len() as u64 / (2 * searches) as u64;
            let leaf = tree.leaf(leaves[number as usize].link);
            sample.add_search(tree, leaf.get((7 * search + leaf.len / 2) % leaf.len));
        }
        sample
    }

    fn add_search<B: Space>(&mut self, tree: Geometry<'_, B>, window: B) {
        let mut one = Self::default();
        let outcome = dispatch!(simd => search(simd, tree, window, &mut one));
        self.vain_tests += one.vain_tests;
        if outcome.is_continue() {
            self.tests += one.tests;
        }
    }
}

impl<B: Space> Sink<B> for Sample {
    #[inline(always)]
    fn leaf<S: Simd>(&mut self, _: S, _: Link, leaf: &Leaf<'_, B>, hits: LaneMask) -> ControlFlow<()> {
        self.tests += leaf.len;
        self.vain_tests += leaf.len - hits.len();
        break_if(self.tests >= TESTS_PER_SAMPLE)
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, _: S, _: Range<usize>) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

impl<B: Space> LeafSize<B> {
    fn of(tree: Geometry<'_, B>, leaf: &LeafPlan) -> Self {
        let half_size = |aabb: B| point_from::<B>(|axis| aabb.half_extent(axis));
        let bounds = tree.nodes[leaf.place.node()].get(leaf.place.lane());
        Self { leaf: half_size(bounds), first_box: half_size(tree.leaf(leaf.link).get(0)) }
    }

    /// The change, in sizes of the fresh leaf or of `least`, whichever is larger.
    fn change_from(&self, fresh: &Self, least: Option<B::Point>) -> f64 {
        let along = |axis: usize| {
            let leaf = (self.leaf[axis] - fresh.leaf[axis]).magnitude();
            let first_box = (self.first_box[axis] - fresh.first_box[axis]).magnitude();
            let size = greater(fresh.leaf[axis], least.map_or(B::Float::of(0.0), |least| least[axis]));
            (leaf + first_box) / (size + B::Float::least_normal())
        };
        (0..B::AXES).map(along).sum::<B::Float>().wide()
    }
}
