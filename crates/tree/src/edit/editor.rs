//! The state of an editable tree, its single moves, and the upkeep of the boxes around its leaves.

use alloc::vec::Vec;

use quadrille_pool::Handle;

use crate::edit::batch::Scratch;
use crate::edit::copy::TreeStamps;
use crate::edit::history::History;
use crate::edit::straying::{LEEWAY, keeps_fast};
use crate::geometry::bounds::Bounds;
use crate::geometry::cell::Cell;
use crate::geometry::key::Key;
use crate::geometry::space::{Space, precompiled};
use crate::lanes::mask::LaneMask;
use crate::storage::arena::Arena;
use crate::storage::link::{LEAF_CAPACITY, Place};
use crate::storage::node::{Branch, Node};
use crate::storage::stats::Stats;
use crate::storage::view::Geometry;
use crate::support::buffer::reserved;

/// One removal in this many also shrinks the boxes around its leaf.
pub(super) const REMOVALS_PER_TIGHTENING: u32 = 64;
/// Moves outnumber removals, and each loosens the boxes less.
const MOVES_PER_TIGHTENING: u32 = 128;

/// A tree of handles and their boxes. An editable tree's [`Search`](crate::Search) looks in one.
// Its owner checks that boxes are valid and that handles are its own.
#[derive(Debug, Default)]
pub struct Editor<B: Space> {
    pub(crate) arena: Arena<B, Handle>,
    /// For each node, the cells of its lanes: their centres as boxes, and their classes as words.
    pub(crate) cells: Vec<Node<B>>,
    pub(crate) leaves: Vec<LeafInfo<B>>,
    /// For each handle's index, its slot.
    pub(crate) slots: Vec<u32>,
    pub(super) free_nodes: Vec<u32>,
    pub(super) free_leaves: Vec<u32>,
    pub(super) edits: u32,
    pub(crate) stamps: TreeStamps,
    pub(crate) history: History<B>,
    pub(super) scratch: Scratch<B>,
}

/// A leaf's place, and a copy of what its lane holds, so that a move need not read across the rows of a node.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LeafInfo<B> {
    pub place: Place,
    pub cell: Cell<B>,
    pub bounds: B,
}

/// The lane of the anchor that a place is in or below.
#[inline]
pub(super) fn root_above(branches: &[Branch], mut place: Place) -> usize {
    while !place.is_root() {
        place = branches[place.node()].parent;
    }
    place.lane()
}

impl<B: Space> Editor<B> {
    #[inline(always)]
    pub(crate) fn geometry(&self) -> Geometry<'_, B> {
        self.arena.borrow().geometry
    }

    #[inline]
    pub(crate) fn aabb(&self, handle: Handle) -> B {
        self.read(self.slot_of(handle))
    }

    /// The lanes of the anchor in which a tree hangs.
    #[inline]
    pub(crate) fn roots(&self) -> LaneMask {
        self.geometry().roots()
    }

    /// The number of boxes in all its trees.
    pub(crate) fn len(&self) -> usize {
        self.roots().map(|root| self.arena.borrow().below(root).geometry.len()).sum()
    }

    #[inline(always)]
    pub(crate) fn place_of(&self, leaf: usize) -> Place {
        self.leaves[leaf].place
    }

    #[inline]
    pub(crate) fn root_above(&self, place: Place) -> usize {
        root_above(&self.arena.branches, place)
    }

    #[inline]
    pub(crate) fn root_of(&self, slot: usize) -> usize {
        self.root_above(self.place_of(slot / LEAF_CAPACITY))
    }

    /// Adds a box to the tree in a lane of the anchor.
    #[inline]
    pub(crate) fn insert(&mut self, root: usize, handle: Handle, aabb: B) {
        precompiled!(Editor::add_box as fn(&mut Editor<B>, usize, Handle, B))(self, root, handle, aabb);
    }

    #[inline]
    pub(crate) fn update(&mut self, handle: Handle, aabb: B) {
        precompiled!(Editor::move_box as fn(&mut Editor<B>, Handle, B))(self, handle, aabb);
    }

    #[inline]
    pub(crate) fn remove(&mut self, handle: Handle) {
        precompiled!(Editor::remove_box as fn(&mut Editor<B>, Handle))(self, handle);
    }

    #[inline(always)]
    pub(super) fn move_box(&mut self, handle: Handle, aabb: B) {
        let slot = self.slot_of(handle);
        let leaf = slot / LEAF_CAPACITY;
        let cell = &self.leaves[leaf].cell;
        let stays = if self.history.is_kept {
            cell.keeps(&aabb, LEEWAY)
                || self.history.layers >> self.root_of(slot) & 1 == 1
                    && keeps_fast(cell, &self.read(slot), &aabb)
        } else {
            cell.contains(&Key::of(&aabb))
        };
        if !stays {
            return self.relocate(handle, aabb);
        }
        if self.history.is_kept {
            self.note_move(slot);
        }
        self.write(slot, aabb);
        self.stamps.leaves.touch(leaf);
        if self.tick(MOVES_PER_TIGHTENING) { self.tighten(leaf) } else { self.grow(leaf, aabb) }
    }

    #[inline(never)]
    pub(super) fn relocate(&mut self, handle: Handle, aabb: B) {
        let slot = self.slot_of(handle);
        let (root, earlier) =
            if self.history.is_kept { (self.root_of(slot), Some(self.earlier(slot))) } else { (0, None) };
        self.remove_box(handle);
        self.add_box(root, handle, aabb);
        if let Some(earlier) = earlier {
            self.bring_earlier(self.slot_of(handle), aabb, earlier);
        }
    }

    /// Counts an edit, and says whether it is one in `period`.
    #[inline(always)]
    pub(super) fn tick(&mut self, period: u32) -> bool {
        self.edits = self.edits.wrapping_add(1);
        self.edits.is_multiple_of(period)
    }

    /// Makes the boxes around a leaf, and above it, hold `aabb`, which has just been written there.
    #[inline(always)]
    pub(super) fn grow(&mut self, leaf: usize, aabb: B) {
        let info = &mut self.leaves[leaf];
        if !info.bounds.contains(&aabb) {
            info.bounds = info.bounds.union(&aabb);
            let LeafInfo { place, bounds, .. } = *info;
            self.set_bounds(place, bounds);
            self.grow_above(place.node(), aabb);
        }
    }

    /// Makes the boxes around a node, and above it, hold `aabb`.
    #[inline(always)]
    pub(super) fn grow_above(&mut self, mut node: usize, aabb: B) {
        while node != 0 {
            let place = self.arena.branches[node].parent;
            let bounds = self.arena.nodes[place.node()].get(place.lane());
            if bounds.contains(&aabb) {
                return;
            }
            self.set_bounds(place, bounds.union(&aabb));
            node = place.node();
        }
    }

    /// Fits the boxes around a leaf, and above it, to what they hold.
    #[inline(never)]
    pub(super) fn tighten(&mut self, leaf: usize) {
        let place = self.leaves[leaf].place;
        self.leaves[leaf].bounds = self.leaf_bounds(self.link(place));
        self.fit(place, self.leaves[leaf].bounds);
    }

    /// Sets the box of a place, and fits those above it.
    pub(super) fn fit(&mut self, mut place: Place, mut bounds: B) {
        while self.arena.nodes[place.node()].get(place.lane()) != bounds {
            self.set_bounds(place, bounds);
            if place.is_root() {
                return;
            }
            place = self.arena.branches[place.node()].parent;
            bounds = self.geometry().bounds(self.link(place));
        }
    }

    /// Removes everything, and keeps the memory.
    pub(crate) fn clear(&mut self) {
        self.arena.clear();
        self.history.settle();
        self.history.marks.clear();
        self.cells.clear();
        self.leaves.clear();
        self.free_nodes.clear();
        self.free_leaves.clear();
        self.stamps.forget();
    }

    /// Measures the tree, whose owner uses and has reserved so many bytes beside it.
    pub(crate) fn stats(&self, used: usize, held: usize) -> Stats {
        let sides =
            size_of_val(&self.cells[..]) + size_of_val(&self.leaves[..]) + size_of_val(&self.slots[..]);
        let free = reserved(&self.free_nodes) + reserved(&self.free_leaves);
        let arrays =
            self.arena.reserved() + reserved(&self.cells) + reserved(&self.leaves) + reserved(&self.slots);
        let working = self.stamps.reserved() + self.scratch.reserved();
        let [history_used, history_held] = self.history.bytes();
        Stats::of(
            self.arena.borrow(),
            used + sides + history_used,
            held + arrays + free + working + history_held,
        )
    }
}
