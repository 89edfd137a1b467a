//! Removal: the last box of the leaf fills the gap, and siblings in the trie merge as they empty.

use quadrille_pool::Handle;

use crate::edit::editor::{Editor, REMOVALS_PER_TIGHTENING};
use crate::edit::lanes::Child;
use crate::geometry::bounds::Bounds;
use crate::geometry::cell::Cell;
use crate::geometry::key::Rank;
use crate::geometry::space::Space;
use crate::lanes::LANES;
use crate::lanes::mask::LaneMask;
use crate::storage::link::{LEAF_CAPACITY, Link, Place};

/// Leaves merge if they have at most this many boxes between them. The gap to a full leaf keeps a box that comes
/// and goes from splitting and merging them each time.
const MERGED_BOXES: usize = 28;
/// The same for the lanes of nodes.
const MERGED_LANES: usize = 12;

/// A bit for each length at which a shrinking leaf looks for its sibling, which costs several removals.
const LENGTHS_TO_MERGE_AT: u32 = 1 << 12 | 1 << 8 | 1 << 4 | 1 << 2;

impl<B: Space> Editor<B> {
    pub(super) fn remove_box(&mut self, handle: Handle) {
        let slot = self.slot_of(handle);
        self.prefetch_slot(slot);
        let leaf = slot / LEAF_CAPACITY;
        let place = self.leaves[leaf].place;
        let len = self.link(place).len() - 1;
        self.shift(leaf * LEAF_CAPACITY + len, slot);

        let mut node = place.node();
        while node != 0 {
            let branch = &mut self.arena.branches[node];
            branch.count -= 1;
            node = branch.parent.node();
        }

        if len == 0 {
            return self.drop_leaf(place, handle);
        }
        self.set_link(place, Link::leaf(leaf, len));
        if self.has_filters() | self.stamps.is_in_use() {
            self.note_removal(slot, handle);
        }
        if self.tick(REMOVALS_PER_TIGHTENING) {
            self.tighten(leaf);
        }
        if LENGTHS_TO_MERGE_AT >> len & 1 == 1 {
            self.merge_leaf(place);
        }
    }

    #[inline(never)]
    fn note_removal(&mut self, slot: usize, handle: Handle) {
        self.touch_slot(slot);
        if self.has_filters() {
            self.remove_filter(self.leaves[slot / LEAF_CAPACITY].place, handle);
        }
    }

    #[inline(never)]
    fn drop_leaf(&mut self, place: Place, handle: Handle) {
        self.touch_slot(self.slot_of(handle));
        self.fit(place, B::nowhere());
        let leaf = self.detach(place).link.position();
        self.free_leaves.push(leaf as u32);
        if self.has_filters() && !place.is_root() {
            self.remove_filter(self.arena.branches[place.node()].parent, handle);
        }
        self.tidy(place.node());
    }

    /// The lane that is the sibling of a place in the trie, if one is and `fits`, and the digit that parts them.
    fn sibling(&self, place: Place, fits: impl Fn(Link) -> bool) -> Option<(Place, Rank)> {
        if place.is_root() {
            return None;
        }
        let node = place.node();
        let others = self.used_lanes(node) & !LaneMask::only(place.lane());
        let (nearest, rank) = self.nearest_lanes(node, others, &self.cell(place).sample());
        // Lanes that were cut by count are all siblings.
        let siblings = if nearest.len() == 1 || rank == Rank::COINCIDENT { nearest } else { LaneMask::NONE };
        siblings
            .map(|lane| Place::new(node, lane))
            .find(|&other| fits(self.link(other)))
            .map(|other| (other, rank))
    }

    /// Moves the boxes of a leaf to its sibling, if that is a leaf with room to spare.
    #[inline(never)]
    fn merge_leaf(&mut self, place: Place) {
        let len = self.link(place).len();
        let Some((to, rank)) = self.sibling(place, |link| link.is_leaf() && link.len() + len <= MERGED_BOXES)
        else {
            return;
        };
        let small = self.detach(place);
        let large = self.child(to);
        let end = large.link.position() * LEAF_CAPACITY + large.link.len();
        for lane in 0..len {
            self.shift(small.link.position() * LEAF_CAPACITY + lane, end + lane);
        }
        self.free_leaves.push(small.link.position() as u32);
        let link = Link::leaf(large.link.position(), large.link.len() + len);
        let cell = Cell::around(&large.cell.sample(), rank);
        self.attach(to, Child { link, bounds: large.bounds.union(&small.bounds), cell });
        self.tidy(place.node());
    }

    /// Does away with a node that has lost a lane, if it has too few left, and so on upward.
    fn tidy(&mut self, mut node: usize) {
        while node != 0 {
            let used = self.used_lanes(node);
            let place = self.arena.branches[node].parent;
            if used.len() == 1 {
                let mut only = self.detach(Place::new(node, used.lowest()));
                self.free_nodes.push(node as u32);
                only.cell = if place.is_root() { Cell::everything() } else { self.cell(place) };
                return self.attach(place, only);
            }
            if used.len() > MERGED_LANES / 2 || !self.absorb_sibling(node) {
                return;
            }
            node = place.node();
        }
    }

    /// Moves a node's sibling, or the sibling's lanes, into it, and says whether there was room.
    fn absorb_sibling(&mut self, node: usize) -> bool {
        let place = self.arena.branches[node].parent;
        let room = MERGED_LANES - self.used_lanes(node).len();
        let fits = |link: Link| link.is_leaf() || self.used_lanes(link.index()).len() <= room;
        let Some((other, rank)) = self.sibling(place, fits) else { return false };

        let sibling = self.detach(other);
        self.branch_mut(node).count += self.geometry().count(sibling.link) as u32;
        if sibling.link.is_leaf() {
            self.add_child(node, sibling);
        } else {
            let emptied = sibling.link.index();
            for lane in self.used_lanes(emptied) {
                let child = self.detach(Place::new(emptied, lane));
                self.add_child(node, child);
            }
            self.branch_mut(node).height =
                self.arena.branches[node].height.max(self.arena.branches[emptied].height);
            self.free_nodes.push(emptied as u32);
        }
        let bounds = self.child(place).bounds.union(&sibling.bounds);
        self.set_bounds(place, bounds);
        self.widen(place, rank);
        const { assert!(MERGED_LANES <= LANES, "the lanes that move must not split the node") };
        true
    }
}
