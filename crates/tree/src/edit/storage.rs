//! The small steps that edits are made of: taking and freeing nodes and leaves, linking them, and filling slots.

use alloc::vec::Vec;

use bytemuck::Zeroable;

use super::{Editor, Home, LeafInfo};
use crate::layout::{Branch, LEAF_CAPACITY, Line, Link, Node, Place};
use crate::prefetch::prefetch;
use crate::{Aabb, Handle};

/// The coordinates of a leaf: `min_x`, `min_y`, `max_x` and `max_y`.
pub(super) type Rows = [[f32; LEAF_CAPACITY]; 4];

/// Lengthens an array. Leaves are most of a tree's memory, so it does not double.
pub(super) fn lengthen<T: Clone>(vec: &mut Vec<T>, len: usize, filler: T) {
    if len > vec.capacity() {
        vec.reserve_exact(len + (len / 8).max(len.min(256)) - vec.len());
    }
    vec.resize(len, filler);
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
        lengthen(&mut self.arena.lines, count * size_of::<Rows>() / size_of::<Line>(), Line::zeroed());
    }

    #[inline(always)]
    pub(super) fn read(&self, slot: usize) -> Aabb {
        let rows = &bytemuck::cast_slice::<Line, Rows>(&self.arena.lines)[slot / LEAF_CAPACITY];
        rows.each_ref().map(|row| row[slot % LEAF_CAPACITY]).into()
    }

    #[inline(always)]
    pub(super) fn write(&mut self, slot: usize, aabb: Aabb) {
        let rows = &mut bytemuck::cast_slice_mut::<Line, Rows>(&mut self.arena.lines)[slot / LEAF_CAPACITY];
        rows.iter_mut()
            .zip(<[f32; 4]>::from(aabb))
            .for_each(|(row, value)| row[slot % LEAF_CAPACITY] = value);
    }

    /// Starts to fetch what a move or a removal first needs.
    #[inline(always)]
    pub(super) fn prefetch_slot(&self, slot: usize) {
        let (leaf, coords) = (slot / LEAF_CAPACITY, bytemuck::cast_slice::<Line, f32>(&self.arena.lines));
        prefetch(&self.leaves, leaf);
        (0..4).for_each(|row| prefetch(coords, slot + (3 * leaf + row) * LEAF_CAPACITY));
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
