//! Insertion: the way down, by the same vector test as a query's, but on the cells of the lanes.

use fearless_simd::{prelude::*, u32x16};
use quadrille_pool::Handle;

use crate::edit::editor::Editor;
use crate::edit::lanes::Child;
use crate::geometry::bounds::Bounds;
use crate::geometry::cell::{Cell, ClassRange};
use crate::geometry::key::Key;
use crate::geometry::space::Space;
use crate::lanes::level::dispatch;
use crate::lanes::mask::LaneMask;
use crate::storage::link::{LEAF_CAPACITY, Link, Place};

impl<B: Space> Editor<B> {
    pub(super) fn add_box(&mut self, root_lane: usize, handle: Handle, aabb: B) {
        self.admit(handle);
        let place = Place::new(0, root_lane);
        match self.arena.borrow().below(root_lane).geometry.root() {
            Link::NONE => self.plant(place, handle, aabb),
            root => dispatch!(simd => self.descend(simd, place, root, handle, aabb)),
        }
        if self.has_filters() | self.stamps.is_in_use() {
            self.note_insertion(handle);
        }
    }

    #[inline(never)]
    fn note_insertion(&mut self, handle: Handle) {
        self.touch_slot(self.slot_of(handle));
        if self.has_filters() {
            self.add_filter(handle);
        }
    }

    /// Puts the first box in an empty tree.
    #[cold]
    fn plant(&mut self, place: Place, handle: Handle, aabb: B) {
        if self.cells.is_empty() {
            self.new_node();
        }
        let leaf = self.leaf_of_one(handle, aabb, Cell::everything());
        self.attach(place, leaf);
    }

    /// Adds a box below the root, and counts it in each node on the way.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn descend<S: Simd>(&mut self, simd: S, mut place: Place, mut link: Link, handle: Handle, aabb: B) {
        let key = Key::of(&aabb);

        while !link.is_leaf() {
            let node = link.index();
            self.arena.branches[node].count += 1;
            let cells = &self.cells[node];
            let classes = u32x16::load_array_ref(simd, cells.words());
            let takes_class = (classes & ClassRange::LOW_HALF).simd_le(key.class.0)
                & (classes >> ClassRange::HALF).simd_ge(key.class.0);
            let mut lanes =
                cells.block().load(simd).overlapping(&B::at(key.center)) & LaneMask::of(takes_class);
            if lanes.is_empty() {
                let Some(widened) = self.fill_gap(node, handle, aabb) else { return };
                lanes = widened;
            }
            place = Place::new(node, lanes.lowest());
            link = self.arena.nodes[node].link(lanes.lowest());
        }

        if link.len() == LEAF_CAPACITY {
            return self.split_leaf(place, handle, aabb);
        }
        self.put(link.position() * LEAF_CAPACITY + link.len(), handle, aabb);
        self.set_link(place, Link::leaf(link.position(), link.len() + 1));
        self.grow(link.position(), aabb);
    }

    /// Deals with a box that falls between the cells of a node.
    ///
    /// If its sibling in the trie is one lane, that lane's cell grows to take it, and the lane is returned.
    /// Otherwise the box gets a leaf of its own.
    #[inline(never)]
    fn fill_gap(&mut self, node: usize, handle: Handle, aabb: B) -> Option<LaneMask> {
        let key = Key::of(&aabb);
        let (nearest, rank) = self.nearest_lanes(node, self.used_lanes(node), &key);
        // No test leads to the root, so it learns here that it has grown.
        self.branch_mut(node).rank = self.arena.branches[node].rank.max(rank);
        if nearest.len() == 1 {
            self.widen(Place::new(node, nearest.lowest()), rank);
            return Some(nearest);
        }
        let leaf = self.leaf_of_one(handle, aabb, Cell::half(&key, rank));
        self.grow_above(node, aabb);
        self.add_child(node, leaf);
        None
    }

    fn leaf_of_one(&mut self, handle: Handle, aabb: B, cell: Cell<B>) -> Child<B> {
        let leaf = self.new_leaf();
        self.put(leaf * LEAF_CAPACITY, handle, aabb);
        Child { link: Link::leaf(leaf, 1), bounds: aabb, cell }
    }
}
