//! parry's BVH: leaves are updated in place, and the tree is refitted and now and then rebuilt.
//!
//! Its `parallel` feature only adds methods to `Bvh`, so the serial ones are the same as without it.

use std::cell::Cell;

use super::library::bounding_volume::{Aabb, BoundingVolume};
use super::library::math::Real;
use super::library::partitioning::{
    Bvh, BvhBuildStrategy, BvhLeafUpdateStatus, BvhNode, BvhWorkspace, TraversalAction,
};
use quadrille_lab::face::Face;
use rayon::prelude::*;

use super::{NAME, Ours};
use crate::digest::Digest;
use crate::index::{Answers, Editable, Index};
use crate::questions::Cast;
use crate::race::Contender;
use crate::work::pairs;

/// When every box moves, a rebuild this often is faster than `optimize_incremental`, in every frame or in fewer.
const FRAMES_PER_REBUILD: usize = 16;

/// The parallel refit copies the tree. With more boxes than this, the serial one in place is faster.
const PARALLEL_UPDATE_LIMIT: usize = 500_000;

#[derive(Default)]
pub struct Parry {
    pub pairs: Vec<(u32, u32)>,
    bvh: Bvh,
    workspace: BvhWorkspace,
    updates: Vec<(Aabb, u32, Real)>,
    statuses: Vec<BvhLeafUpdateStatus>,
    frame: usize,
}

fn aabb(ours: &Ours) -> Aabb {
    Aabb::new(ours.min.into(), ours.max.into())
}

impl Parry {
    pub fn pairing(is_parallel: bool) -> Contender<Vec<Ours>> {
        let frame = if is_parallel { Self::par_find_pairs } else { Self::find_pairs };
        pairs::peer(NAME, frame, |parry| Digest::of_pairs(&parry.pairs))
    }

    pub fn update(&mut self, boxes: &[Ours]) {
        self.build_once(boxes);
        for (id, ours) in (0..).zip(boxes) {
            self.bvh.insert_or_update_partially(aabb(ours), id, 0.0);
        }
        // The first refit also lays the nodes out depth first, which needs doing only after a build.
        if self.rebuild_if_due() { self.bvh.refit(&mut self.workspace) } else { self.bvh.refit_without_opt() }
    }

    pub fn find_pairs(&mut self, boxes: &[Ours]) {
        self.update(boxes);
        self.pairs.clear();
        self.bvh.traverse_bvtt_single_tree::<false>(&mut self.workspace, &mut |a, b| self.pairs.push((a, b)));
    }

    pub fn par_find_pairs(&mut self, boxes: &[Ours]) {
        if boxes.len() <= PARALLEL_UPDATE_LIMIT {
            self.par_update(boxes)
        } else {
            self.update(boxes)
        }
        // This traversal takes no buffer, so its own is the answer.
        self.pairs = self.bvh.traverse_bvtt_single_tree_parallel::<false>();
    }

    /// Visits the boxes that overlap `window`, faster than `intersect_aabb` does.
    pub fn query(&self, window: &Ours, mut visit: impl FnMut(u32)) {
        let window = aabb(window);
        self.bvh.traverse(|node| {
            if !node.aabb().intersects(&window) {
                return TraversalAction::Prune;
            }
            node.leaf_data().map(&mut visit);
            TraversalAction::Continue
        });
    }

    /// The bytes of the tree, without its workspace.
    pub fn bytes(&self) -> usize {
        self.bvh.heap_memory_size()
    }

    fn par_update(&mut self, boxes: &[Ours]) {
        self.build_once(boxes);
        let updates = boxes.par_iter().enumerate().map(|(id, ours)| (aabb(ours), id as u32, 0.0));
        updates.collect_into_vec(&mut self.updates);
        self.bvh.insert_or_update_batch_partially_parallel(&self.updates, &mut self.statuses);
        self.rebuild_if_due();
        self.bvh.refit_without_resolve_parallel(&mut self.workspace);
    }

    fn build_once(&mut self, boxes: &[Ours]) {
        if self.frame == 0 {
            self.bvh = Bvh::from_iter(BvhBuildStrategy::Binned, boxes.iter().map(aabb).enumerate());
        }
    }

    /// Ends a frame's updates, and returns whether the tree is newly built.
    fn rebuild_if_due(&mut self) -> bool {
        let due = self.frame.is_multiple_of(FRAMES_PER_REBUILD);
        if due && self.frame > 0 {
            self.bvh.rebuild(&mut self.workspace, BvhBuildStrategy::Binned);
        }
        self.frame += 1;
        due
    }
}

impl Index<Ours> for Parry {
    const NAME: &str = NAME;

    fn build(boxes: &[Ours]) -> Self {
        let mut parry = Self::default();
        parry.update(boxes);
        parry
    }
}

impl Answers<Ours> for Parry {
    type Scratch = Vec<u32>;

    fn answer(&self, window: &Ours, hits: &mut Vec<u32>) -> impl ExactSizeIterator<Item = u32> {
        hits.clear();
        self.query(window, |id| hits.push(id));
        hits.iter().copied()
    }
}

impl Answers<Cast> for Parry {
    type Scratch = ();

    /// Its own `cast_ray` divides at every node, and has the caller fetch and test each leaf's box again.
    fn answer(&self, cast: &Cast, (): &mut ()) -> impl ExactSizeIterator<Item = u32> {
        let (test, reach, closest) =
            (cast.slab_test(), Cell::new(Ours::round(cast.reach.into())), Cell::new(None));
        let cost = |node: &BvhNode, _: Real| {
            let Aabb { mins, maxs } = node.aabb();
            let distance = test(Ours::new(mins.into(), maxs.into()));
            if node.is_leaf() && distance < reach.get() {
                reach.set(distance);
                closest.set(node.leaf_data());
            }
            distance
        };
        self.bvh.find_best(reach.get(), cost, |_, _| Some(reach.get()));
        closest.get().into_iter()
    }
}

impl Editable<Ours> for Parry {
    type Key = u32;

    fn add(&mut self, id: u32, ours: &Ours) -> u32 {
        self.bvh.insert(aabb(ours), id);
        id
    }

    fn teleport(&mut self, id: u32, _: &Ours, to: &Ours) {
        self.bvh.remove(id);
        self.add(id, to);
    }

    /// Rewrites the leaf and grows its ancestors. The refit that would tighten them again is not charged.
    fn nudge(&mut self, id: u32, _: &Ours, to: &Ours) {
        self.add(id, to);
    }

    fn erase(&mut self, id: u32, _: &Ours) {
        self.bvh.remove(id);
    }
}
