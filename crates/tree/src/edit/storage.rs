//! The small steps that edits are made of: taking and freeing nodes and leaves, linking them, and filling slots.

use alloc::vec::Vec;

use super::{Editor, Home, LeafInfo};
use crate::buffer::make_room;
use crate::layout::{Branch, LEAF_CAPACITY, Link, Node, Place};
use crate::prefetch::prefetch;
use crate::{Aabb, Handle};

/// The coordinates of a leaf: `min_x`, `min_y`, `max_x` and `max_y`.
pub(super) type Rows = [[f32; LEAF_CAPACITY]; 4];

fn lengthen<T: Clone>(vec: &mut Vec<T>, len: usize, filler: T) {
    make_room(vec, len);
    vec.resize(len, filler);
}

/// The coordinates from a slot's first to its last, which are a row apart.
#[inline(always)]
fn column(slot: usize) -> core::ops::Range<usize> {
    let first = slot + 3 * (slot - slot % LEAF_CAPACITY);
    first..first + 3 * LEAF_CAPACITY + 1
}

impl Editor {
    #[inline(always)]
    pub(super) fn link(&self, place: Place) -> Link {
        self.arena.branches[place.node()].links[place.lane()]
    }

    #[inline(always)]
    pub(super) fn set_link(&mut self, place: Place, link: Link) {
        self.arena.branches[place.node()].links[place.lane()] = link;
    }

    /// Empties a place, and gives what hung there with its box. The boxes and counts above stay as they are.
    pub(super) fn detach(&mut self, place: Place) -> (Link, Aabb) {
        let taken = (self.link(place), self.arena.nodes[place.node()].get(place.lane()));
        self.set_link(place, Link::NONE);
        self.arena.nodes[place.node()].set(place.lane(), Aabb::NOWHERE);
        taken
    }

    /// Hangs a node or leaf in a place. A leaf then needs [`Self::settle`], once its siblings are in theirs.
    pub(super) fn attach(&mut self, place: Place, (link, bounds): (Link, Aabb)) {
        self.set_link(place, link);
        self.arena.nodes[place.node()].set(place.lane(), bounds);
        if link.is_leaf() {
            self.leaves[link.position()].place = place;
        } else {
            self.arena.branches[link.index()].parent = place;
        }
    }

    /// Takes a node without children. `sample` is a point in its cell.
    pub(super) fn new_node(&mut self, branch: Branch, sample: [f32; 2]) -> Link {
        let node = self.free_nodes.pop().map_or(self.samples.len(), |node| node as usize);
        if node == self.samples.len() {
            lengthen(&mut self.arena.nodes, node + 1, Node::EMPTY);
            lengthen(&mut self.arena.branches, node + 1, branch);
            lengthen(&mut self.samples, node + 1, sample);
            self.free_nodes.reserve(self.samples.capacity());
        }
        (self.arena.nodes[node], self.arena.branches[node], self.samples[node]) =
            (Node::EMPTY, branch, sample);
        Link::node(node)
    }

    /// Takes a leaf, and gives its number.
    pub(super) fn new_leaf(&mut self) -> usize {
        self.free_leaves.pop().map(|leaf| leaf as usize).unwrap_or_else(|| {
            self.set_leaf_count(self.leaves.len() + 1);
            self.leaves.len() - 1
        })
    }

    pub(super) fn set_leaf_count(&mut self, count: usize) {
        lengthen(&mut self.leaves, count, LeafInfo { place: Place::ROOT, home: Home::NOWHERE });
        self.free_leaves.reserve(self.leaves.capacity());
        lengthen(&mut self.arena.ids, count * LEAF_CAPACITY, Handle::DANGLING);
        self.arena.coords.resize(4 * self.arena.ids.len());
    }

    /// An empty tree with room for about this many boxes.
    pub(crate) fn with_capacity(boxes: usize) -> Self {
        let (mut editor, slots) = (Self::default(), boxes + boxes / 4);
        editor.slots.reserve_exact(boxes);
        make_room(&mut editor.arena.ids, slots);
        editor.arena.coords.make_room(4 * slots);
        editor
    }

    #[inline(always)]
    pub(super) fn read(&self, slot: usize) -> Aabb {
        let column = &self.arena.coords[column(slot)];
        [0, 1, 2, 3].map(|row| column[row * LEAF_CAPACITY]).into()
    }

    #[inline(always)]
    pub(super) fn write(&mut self, slot: usize, aabb: Aabb) {
        let column = &mut self.arena.coords[column(slot)];
        <[f32; 4]>::from(aabb)
            .into_iter()
            .enumerate()
            .for_each(|(row, value)| column[row * LEAF_CAPACITY] = value);
    }

    /// Starts to fetch what a move or a removal first needs.
    #[inline(always)]
    pub(super) fn prefetch_slot(&self, slot: usize) {
        prefetch(&self.leaves, slot / LEAF_CAPACITY);
        (0..4).for_each(|row| prefetch(&self.arena.coords, column(slot).start + row * LEAF_CAPACITY));
    }

    /// Puts an object in a slot.
    #[inline(always)]
    pub(super) fn put(&mut self, slot: usize, handle: Handle, aabb: Aabb) {
        self.write(slot, aabb);
        self.arena.ids[slot] = handle;
        self.slots[handle.index() as usize] = slot as u32;
    }

    /// Makes room in `slots` for a handle.
    #[inline]
    pub(super) fn admit(&mut self, handle: Handle) {
        let index = handle.index() as usize;
        if index >= self.slots.len() {
            lengthen(&mut self.slots, (index + 1).next_multiple_of(64), 0);
        }
    }

    /// Gives back spare capacity and working memory.
    pub(crate) fn shrink_to_fit(&mut self, slot_count: usize) {
        self.slots.truncate(slot_count);
        *self = self.clone();
    }
}
