//! The leaves' side of an edit: taking leaves from the free list, and reading and filling their slots.

use alloc::vec::Vec;
use core::ops::Range;

use quadrille_pool::Handle;

use crate::edit::editor::{Editor, LeafInfo};
use crate::edit::history::Mark;
use crate::geometry::bounds::Bounds;
use crate::geometry::cell::Cell;
use crate::geometry::space::Space;
use crate::storage::link::{LEAF_CAPACITY, Place};
use crate::support::buffer::make_room;
use crate::support::prefetch::{prefetch, prefetch_whole};

pub(super) fn lengthen<T: Clone>(vec: &mut Vec<T>, len: usize, filler: T) {
    make_room(vec, len);
    vec.resize(len, filler);
}

impl<B: Space> Editor<B> {
    /// An empty tree with room for about this many boxes.
    pub(crate) fn with_capacity(boxes: usize) -> Self {
        let mut editor = Self::default();
        let slots = boxes + boxes / 4;
        editor.slots.reserve_exact(boxes);
        make_room(&mut editor.arena.ids, slots);
        editor.arena.coords.make_room(B::ROWS * slots);
        editor
    }

    /// Takes a leaf, and gives its number.
    pub(super) fn new_leaf(&mut self) -> usize {
        self.free_leaves.pop().map(|leaf| leaf as usize).unwrap_or_else(|| {
            self.set_leaf_count(self.leaves.len() + 1);
            self.leaves.len() - 1
        })
    }

    pub(super) fn set_leaf_count(&mut self, count: usize) {
        let unused = LeafInfo { place: Place::ROOT, cell: Cell::nothing(), bounds: B::nowhere() };
        lengthen(&mut self.leaves, count, unused);
        self.free_leaves.reserve(self.leaves.capacity());
        if self.history.is_kept {
            lengthen(&mut self.history.marks, count, Mark::UNTOUCHED);
        }
        lengthen(&mut self.arena.ids, count * LEAF_CAPACITY, Handle::DANGLING);
        self.arena.coords.resize(B::ROWS * self.arena.ids.len());
    }

    /// The number of boxes in a leaf, which is 0 if it is free.
    #[inline]
    pub(crate) fn len_of(&self, leaf: usize) -> usize {
        self.leaves[leaf].len_in(&self.arena.nodes, leaf)
    }

    #[inline(always)]
    pub(super) fn slot_of(&self, handle: Handle) -> usize {
        self.slots[handle.index() as usize] as usize
    }

    /// The coordinates from a slot's first to its last, which are a row apart.
    #[inline(always)]
    fn column(slot: usize) -> Range<usize> {
        let first = slot + (B::ROWS - 1) * (slot - slot % LEAF_CAPACITY);
        first..first + (B::ROWS - 1) * LEAF_CAPACITY + 1
    }

    #[inline(always)]
    pub(super) fn read(&self, slot: usize) -> B {
        Self::read_in(&self.arena.coords, slot)
    }

    #[inline(always)]
    pub(super) fn read_in(coords: &[B::Float], slot: usize) -> B {
        let column = &coords[Self::column(slot)];
        B::from_rows(
            #[inline(always)]
            |row| column[row * LEAF_CAPACITY],
        )
    }

    #[inline(always)]
    pub(super) fn write(&mut self, slot: usize, aabb: B) {
        Self::write_in(&mut self.arena.coords, slot, aabb);
    }

    #[inline(always)]
    pub(super) fn write_in(coords: &mut [B::Float], slot: usize, aabb: B) {
        let column = &mut coords[Self::column(slot)];
        for row in 0..B::ROWS {
            column[row * LEAF_CAPACITY] = aabb.row(row);
        }
    }

    /// Puts an object that has no earlier box in a slot.
    #[inline(always)]
    pub(super) fn put(&mut self, slot: usize, handle: Handle, aabb: B) {
        if self.history.is_kept {
            self.set_earlier(slot, B::nowhere());
        }
        self.fill_slot(slot, handle, aabb);
    }

    /// Puts the object of one slot in another.
    #[inline(always)]
    pub(super) fn shift(&mut self, from: usize, to: usize) {
        if self.history.is_kept {
            self.shift_earlier(from, to);
        }
        self.fill_slot(to, self.arena.ids[from], self.read(from));
    }

    #[inline(always)]
    fn fill_slot(&mut self, slot: usize, handle: Handle, aabb: B) {
        self.write(slot, aabb);
        self.arena.ids[slot] = handle;
        self.slots[handle.index() as usize] = slot as u32;
    }

    /// Starts to fetch what a move or a removal first needs.
    #[inline(always)]
    pub(super) fn prefetch_slot(&self, slot: usize) {
        prefetch_whole(&self.leaves, slot / LEAF_CAPACITY);
        for row in 0..B::ROWS {
            prefetch(&self.arena.coords, Self::column(slot).start + row * LEAF_CAPACITY);
        }
    }

    /// Makes room in `slots` for a handle.
    #[inline]
    pub(super) fn admit(&mut self, handle: Handle) {
        let index = handle.index() as usize;
        if index >= self.slots.len() {
            lengthen(&mut self.slots, (index + 1).next_multiple_of(64), 0);
        }
    }
}
