//! The editable layout: leaves with room to spare, and nodes and leaves that come from free lists.
//!
//! Every box's centre is in the cell of each node above it. That bounds the depth, and keeps the tree as good
//! as a fresh one, however it is edited. The boxes of nodes and leaves may be larger than they need be.

mod batch;
mod home;
mod insert;
mod rebuild;
mod remove;
mod storage;
mod validate;

use alloc::vec::Vec;

use self::batch::Scratch;
use self::home::Home;
use crate::arena::Arena;
use crate::buffer::reserved;
use crate::layout::{LEAF_CAPACITY, Place};
use crate::source::whole_tree;
use crate::{Aabb, Handle, Stats, WholeTree};

/// One move or removal in this many also shrinks the boxes around its leaf.
const EDITS_A_TIGHTENING: u32 = 32;

/// A tree of handles and their boxes. Its owner checks that boxes are valid and handles are its own.
#[derive(Debug, Default)]
pub struct Editor {
    arena: Arena<Handle>,
    /// For each node, a point in its cell.
    samples: Vec<[f32; 2]>,
    leaves: Vec<LeafInfo>,
    /// For each handle's index, its slot.
    slots: Vec<u32>,
    free_nodes: Vec<u32>,
    free_leaves: Vec<u32>,
    edits: u32,
    scratch: Scratch,
}

whole_tree!([] Editor, Handle, |editor| editor.arena.view());

#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
struct LeafInfo {
    place: Place,
    home: Home,
}

const _: () = assert!(size_of::<LeafInfo>() == 32);

impl Editor {
    /// For each handle's index, its slot.
    #[inline]
    pub(crate) fn slots(&self) -> &[u32] {
        &self.slots
    }

    #[inline]
    pub(crate) fn aabb(&self, handle: Handle) -> Aabb {
        self.read(self.slots[handle.index() as usize] as usize)
    }

    pub(crate) fn update(&mut self, handle: Handle, aabb: Aabb) {
        let slot = self.slots[handle.index() as usize] as usize;
        self.prefetch_slot(slot);
        let LeafInfo { place, home } = &self.leaves[slot / LEAF_CAPACITY];
        if !home.holds(&aabb) {
            return self.relocate(handle, aabb);
        }
        let place = *place;
        self.write(slot, aabb);
        // Moves outnumber removals, and each loosens the boxes less.
        if self.tick(4 * EDITS_A_TIGHTENING) { self.tighten(place) } else { self.grow(place, aabb) }
    }

    #[inline(never)]
    fn relocate(&mut self, handle: Handle, aabb: Aabb) {
        self.remove(handle);
        self.insert(handle, aabb);
    }

    /// Removes everything, and keeps the memory.
    pub(crate) fn clear(&mut self) {
        let Self { arena, samples, leaves, free_nodes, free_leaves, .. } = self;
        arena.nodes.clear();
        arena.branches.clear();
        arena.coords.resize(0);
        arena.ids.clear();
        samples.clear();
        leaves.clear();
        free_nodes.clear();
        free_leaves.clear();
    }

    /// Measures the tree, whose owner uses and has reserved so many bytes beside it.
    pub(crate) fn stats(&self, [used, held]: [usize; 2]) -> Stats {
        let sides =
            size_of_val(&self.samples[..]) + size_of_val(&self.leaves[..]) + size_of_val(&self.slots[..]);
        let free = reserved(&self.free_nodes) + reserved(&self.free_leaves);
        let arrays =
            self.arena.reserved() + reserved(&self.samples) + reserved(&self.leaves) + reserved(&self.slots);
        Stats::of(self.view(), used + sides, held + arrays + free + self.scratch.reserved())
    }

    /// Counts an edit, and says whether it is one in `period`.
    #[inline]
    fn tick(&mut self, period: u32) -> bool {
        self.edits = self.edits.wrapping_add(1);
        self.edits.is_multiple_of(period)
    }

    /// Makes the boxes at and above a place hold `aabb`.
    #[inline]
    fn grow(&mut self, mut place: Place, aabb: Aabb) {
        loop {
            let node = &mut self.arena.nodes[place.node()];
            let bounds = node.get(place.lane());
            if bounds.contains(&aabb) {
                return;
            }
            node.set(place.lane(), bounds.union(&aabb));
            place = self.arena.branches[place.node()].parent;
        }
    }

    /// Fits the boxes at and above a place to what it holds.
    #[inline(never)]
    fn tighten(&mut self, place: Place) {
        self.fit(place, self.view().geometry.bounds(self.link(place)));
    }

    /// Sets the box of a place, and fits those above it.
    #[inline]
    fn fit(&mut self, mut place: Place, mut bounds: Aabb) {
        while self.arena.nodes[place.node()].get(place.lane()) != bounds {
            let node = &mut self.arena.nodes[place.node()];
            node.set(place.lane(), bounds);
            (place, bounds) = (self.arena.branches[place.node()].parent, node.bounds());
        }
    }
}

/// Working memory is not copied.
impl Clone for Editor {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { arena, samples, leaves, slots, free_nodes, free_leaves, edits, scratch: _ } = source;
        self.arena.clone_from(arena);
        self.samples.clone_from(samples);
        self.leaves.clone_from(leaves);
        self.slots.clone_from(slots);
        self.free_nodes.clone_from(free_nodes);
        self.free_leaves.clone_from(free_leaves);
        self.edits = *edits;
    }
}
