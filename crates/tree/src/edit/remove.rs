//! Removal: the last box of the leaf fills the gap, and leaves and nodes merge as they empty.

use super::{EDITS_A_TIGHTENING, Editor};
use crate::layout::{LEAF_CAPACITY, Link, Place, Split};
use crate::{Aabb, Handle, WholeTree};

/// Leaves merge when they are down to this many boxes between them. The gap to a full leaf keeps a box that
/// comes and goes from splitting and merging them each time.
pub(super) const MERGED: usize = 26;

impl Editor {
    pub(crate) fn remove(&mut self, handle: Handle) {
        let slot = self.slots[handle.index() as usize] as usize;
        self.prefetch_slot(slot);
        let (leaf, place) = (slot / LEAF_CAPACITY, self.leaves[slot / LEAF_CAPACITY].place);
        let len = self.link(place).len() - 1;
        let last = leaf * LEAF_CAPACITY + len;
        self.put(slot, self.arena.ids[last], self.read(last));

        let mut node = place.node();
        while node != 0 {
            let branch = &mut self.arena.branches[node];
            branch.count -= 1;
            node = branch.parent.node();
        }

        if len == 0 {
            self.set_link(place, Link::NONE);
            self.free_leaves.push(leaf as u32);
            self.fit(place, Aabb::NOWHERE);
            return self.tidy(place);
        }
        self.set_link(place, Link::leaf(leaf, len));
        if self.tick(EDITS_A_TIGHTENING) {
            self.tighten(place);
        }
        let branch = &self.arena.branches[place.node()];
        let partner = branch.links[place.lane() ^ 1];
        if (branch.count as usize <= MERGED) | (partner.is_leaf() & (len + partner.len() <= MERGED)) {
            self.tidy(place);
        }
    }

    /// Merges what has become too small around a place, and drops a node that divides nothing.
    #[inline(never)]
    fn tidy(&mut self, mut place: Place) {
        while place != Place::ROOT {
            let (node, branch) = (place.node(), self.arena.branches[place.node()]);
            let mut children = (0..4).filter(|&lane| branch.links[lane] != Link::NONE);
            let only_child = children.next().filter(|_| children.next().is_none());
            // A node of large boxes cannot take the place of the split by size above it.
            let is_needless = only_child.is_some_and(|lane| {
                branch.links[lane].is_leaf() || branch.lane_terms(lane).0 == branch.kind()
            });
            if branch.count as usize > MERGED && !is_needless {
                let left = place.lane() & 2;
                let sizes = [left, left + 1].map(|lane| self.view().geometry.count(branch.links[lane]));
                if branch.split == Split::QUADRANTS && sizes[1] > 0 && sizes[0] + sizes[1] <= MERGED {
                    self.merge(node, left..left + 2, Place::new(node, left));
                }
                return;
            }
            self.merge(node, 0..4, branch.parent);
            self.free_nodes.push(node as u32);
            place = branch.parent;
        }
    }

    /// Hangs at `to` what some lanes of a node hold: one child, or leaves whose boxes fit in one.
    fn merge(&mut self, node: usize, lanes: core::ops::Range<usize>, to: Place) {
        let (mut kept, mut bounds) = (Link::NONE, Aabb::NOWHERE);
        for lane in lanes {
            let (link, part) = self.detach(Place::new(node, lane));
            bounds = bounds.union(&part);
            if kept == Link::NONE {
                kept = link;
            } else if link != Link::NONE {
                // The larger leaf stays where it is.
                let (large, small) = if link.len() > kept.len() { (link, kept) } else { (kept, link) };
                let (from, end) =
                    (small.position() * LEAF_CAPACITY, large.position() * LEAF_CAPACITY + large.len());
                (0..small.len())
                    .for_each(|at| self.put(end + at, self.arena.ids[from + at], self.read(from + at)));
                self.free_leaves.push(small.position() as u32);
                kept = Link::leaf(large.position(), large.len() + small.len());
            }
        }
        self.attach(to, (kept, bounds));
        if kept.is_leaf() {
            self.settle(to);
        }
    }
}
