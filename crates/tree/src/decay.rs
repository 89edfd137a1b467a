//! Decides when a tree that is only refitted has decayed enough to rebuild.
//!
//! Decay is measured, not inferred from sizes: a few stored boxes search the tree, and the boxes that they
//! test in vain are counted. That notices drift, teleports and implosions alike, at any scale. The waste
//! beyond that of the fresh tree adds up frame by frame, and a rebuild is due when it has cost as much as one.

use core::ops::ControlFlow;

use fearless_simd::dispatch;

use crate::Aabb;
use crate::build::LeafPlan;
use crate::query::{Found, Frontier};
use crate::simd::level;
use crate::stats::Tally;
use crate::view::Geometry;

/// The cost of a rebuild, in vain tests a box.
const REBUILD_COST: usize = 100;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Decay {
    /// The waste of the fresh tree, once it has been needed.
    fresh: Option<usize>,
    debt: usize,
}

impl Decay {
    /// Call before boxes move.
    pub fn before_refit(&mut self, tree: Geometry<'_>, leaves: &[LeafPlan]) {
        self.fresh.get_or_insert_with(|| waste(tree, leaves));
    }

    /// Call after boxes have moved. Says whether to rebuild, and then to start a new `Decay`.
    pub fn is_due(&mut self, tree: Geometry<'_>, leaves: &[LeafPlan]) -> bool {
        self.debt += waste(tree, leaves).saturating_sub(self.fresh.unwrap_or(0));
        self.debt > REBUILD_COST
    }
}

/// The boxes that a stored box tests in vain, on average.
///
/// The sample grows as the root of the count, so a crowd that it misses can cost only a linear time.
fn waste(tree: Geometry<'_>, leaves: &[LeafPlan]) -> usize {
    let samples = (tree.len().isqrt() / 4).min(leaves.len());
    let (mut taken, mut hits, tally) = (0, 0, Tally::default());
    // Where everything overlaps, a few samples cost as much as the refit.
    while taken < samples && tally.total().box_tests <= tree.len() as u64 {
        let leaf = (2 * taken + 1) as u64 * leaves.len() as u64 / (2 * samples) as u64;
        let home = tree.leaf(leaves[leaf as usize].link);
        hits += probe(tree, &home.get((7 * taken + home.len / 2) % home.len), &tally);
        taken += 1;
    }
    (tally.total().box_tests - hits) as usize / taken.max(1)
}

/// Searches a window, and counts the hits among the boxes that it tests.
fn probe(tree: Geometry<'_>, window: &Aabb, tally: &Tally) -> u64 {
    let mut hits = 0;
    let _ = dispatch!(level(), simd => {
        Frontier::new().search(simd, tree, tree.root(), (window, tally), #[inline(always)] |found| {
            if let Found::Leaf(_, lanes) = found {
                hits += lanes.len() as u64;
            }
            ControlFlow::Continue(())
        })
    });
    hits
}
