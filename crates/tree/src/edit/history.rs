//! Remembers where the boxes of a broad phase were at its last step.
//!
//! The first change to a leaf after a step *touches* it: its boxes are copied aside, and from then on a mask says which
//! lanes have moved. The boxes around a touched leaf hold both its boxes now and its earlier ones. A leaf that is not
//! touched has no copy, since its boxes are where they were. So memory and time follow what moves.

use alloc::vec::Vec;

use crate::edit::editor::Editor;
use crate::geometry::block::Block;
use crate::geometry::bounds::Bounds;
use crate::geometry::space::Space;
use crate::lanes::float::{FloatExt, greater};
use crate::lanes::level::dispatch;
use crate::lanes::mask::LaneMask;
use crate::storage::link::{LEAF_CAPACITY, Link};
use crate::support::aligned::AlignedVec;
use crate::support::buffer::{copy_part, reserved};

/// What has happened to one leaf since the last step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mark {
    /// Where its earlier boxes are, if it is touched.
    pub copy: u32,
    /// The lanes whose boxes may differ from their earlier ones. Lanes past the leaf's length mean nothing.
    pub moved: LaneMask,
}

impl Mark {
    pub const UNTOUCHED: Self = Self { copy: u32::MAX, moved: LaneMask::NONE };

    #[inline(always)]
    pub fn is_touched(self) -> bool {
        self.copy != u32::MAX
    }
}

#[derive(Debug, Default)]
pub(crate) struct History<B: Space> {
    /// Whether the tree keeps one at all.
    pub is_kept: bool,
    /// A bit for each root whose tree is a layer, in which fast boxes may [stray](super::straying) far.
    pub layers: u32,
    /// For each leaf.
    pub marks: Vec<Mark>,
    /// The leaf of each copy.
    pub touched: Vec<u32>,
    /// The copies, laid out as leaves are. Those past the number of touched leaves are spare.
    pub copies: AlignedVec<B::Float>,
    /// The indices and earlier boxes of objects that went too far to take those along. The owner empties it.
    pub left_behind: Vec<(u32, B)>,
}

impl<B: Space> History<B> {
    const COPY_LEN: usize = B::ROWS * LEAF_CAPACITY;

    /// Makes room for this many copies in all.
    #[inline]
    pub fn make_room(&mut self, copies: usize) {
        if self.copies.len() < copies * Self::COPY_LEN {
            self.copies.resize(copies * Self::COPY_LEN);
        }
    }

    /// Makes the present the past: no leaf is touched any more.
    pub fn settle(&mut self) {
        self.touched.drain(..).for_each(|leaf| self.marks[leaf as usize] = Mark::UNTOUCHED);
    }

    /// Its time follows the touched leaves of the two.
    pub fn copy_from(&mut self, source: &Self) {
        self.settle();
        (self.is_kept, self.layers) = (source.is_kept, source.layers);
        self.marks.resize(source.marks.len(), Mark::UNTOUCHED);
        if !source.touched.is_empty() {
            self.touched.clone_from(&source.touched);
            self.touched.iter().for_each(|&leaf| self.marks[leaf as usize] = source.marks[leaf as usize]);
            let in_use = &source.copies[..source.touched.len() * Self::COPY_LEN];
            copy_part(&mut self.copies, in_use, &(0..usize::MAX), 1);
        }
    }

    /// The bytes in use, and those reserved.
    pub fn bytes(&self) -> [usize; 2] {
        let used = size_of_val(&self.marks[..]) + self.touched.len() * LEAF_CAPACITY * size_of::<B>();
        [
            used,
            reserved(&self.marks)
                + reserved(&self.touched)
                + self.copies.reserved()
                + reserved(&self.left_behind),
        ]
    }
}

impl<B: Space> Editor<B> {
    /// An empty tree that keeps a history.
    pub(crate) fn with_history(layers: LaneMask) -> Self {
        Self { history: History { is_kept: true, layers: layers.0, ..History::default() }, ..Self::default() }
    }

    /// Copies a leaf's boxes aside, unless that has been done, and gives its mark.
    #[inline(always)]
    fn touch(&mut self, leaf: usize) -> &mut Mark {
        if !self.history.marks[leaf].is_touched() {
            self.copy_aside(leaf);
        }
        &mut self.history.marks[leaf]
    }

    #[inline(never)]
    fn copy_aside(&mut self, leaf: usize) {
        let (history, len) = (&mut self.history, History::<B>::COPY_LEN);
        let copy = history.touched.len();
        history.marks[leaf].copy = copy as u32;
        history.touched.push(leaf as u32);
        history.make_room(copy + 1);
        history.copies[copy * len..][..len].copy_from_slice(&self.arena.coords[leaf * len..][..len]);
    }

    /// Call before the box in a slot is overwritten by a move.
    #[inline(always)]
    pub(super) fn note_move(&mut self, slot: usize) {
        let mark = self.touch(slot / LEAF_CAPACITY);
        mark.moved = mark.moved | LaneMask::only(slot % LEAF_CAPACITY);
    }

    /// Where the object in a slot was at the last step. That is nowhere if its leaf does not know.
    #[inline(always)]
    pub(crate) fn earlier(&self, slot: usize) -> B {
        match self.history.marks[slot / LEAF_CAPACITY] {
            mark if mark.is_touched() => Self::read_in(&self.history.copies, Self::slot_in_copy(mark, slot)),
            _ => self.read(slot),
        }
    }

    #[inline(always)]
    fn slot_in_copy(mark: Mark, slot: usize) -> usize {
        mark.copy as usize * LEAF_CAPACITY + slot % LEAF_CAPACITY
    }

    /// Says where the object in a slot was, and that it has moved. The boxes around the leaf stay as they are.
    #[inline(always)]
    pub(crate) fn set_earlier(&mut self, slot: usize, earlier: B) {
        self.note_move(slot);
        let at = Self::slot_in_copy(self.history.marks[slot / LEAF_CAPACITY], slot);
        Self::write_in(&mut self.history.copies, at, earlier);
    }

    /// Takes the history along for an object that is about to be shifted from one slot to another.
    #[inline(always)]
    pub(super) fn shift_earlier(&mut self, from: usize, to: usize) {
        let [source, target] = [from, to].map(|slot| self.history.marks[slot / LEAF_CAPACITY]);
        let has_moved = source.moved.0 >> (from % LEAF_CAPACITY) & 1;
        if has_moved == 1 || target.is_touched() {
            self.set_earlier(to, self.earlier(from));
            self.history.marks[to / LEAF_CAPACITY].moved.0 ^= (1 - has_moved) << (to % LEAF_CAPACITY);
        }
    }

    /// Gives an object that has come to another leaf its earlier box, if that is within half the leaf's size. A far one would stretch the boxes
    /// around the leaf across the world, so it is left behind.
    #[inline(always)]
    pub(super) fn bring_earlier(&mut self, slot: usize, now: B, earlier: B) {
        let bounds = self.leaves[slot / LEAF_CAPACITY].bounds;
        let reach = (0..B::AXES).map(|axis| bounds.half_extent(axis)).fold(B::Float::zero(), greater);
        if now.expanded(reach).overlaps(&earlier) && earlier.is_ordered() {
            self.set_earlier(slot, earlier);
            return self.grow(slot / LEAF_CAPACITY, earlier);
        }
        self.set_earlier(slot, B::nowhere());
        if earlier.is_ordered() {
            self.history.left_behind.push((self.arena.ids[slot].index(), earlier));
        }
    }

    /// The box around the boxes of a leaf, and around their earlier ones.
    pub(super) fn leaf_bounds(&self, leaf: Link) -> B {
        let now = self.geometry().bounds(leaf);
        let Some(mark) = self.history.marks.get(leaf.position()).filter(|mark| mark.is_touched()) else {
            return now;
        };
        let copy = &self.history.copies[mark.copy as usize * History::<B>::COPY_LEN..];
        let earlier = Block::<B, LEAF_CAPACITY>::new(copy, LEAF_CAPACITY);
        now.union(&dispatch!(simd => earlier.load(simd).around(LaneMask::below(leaf.len()))))
    }
}
