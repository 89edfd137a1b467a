//! A tree as its readers see it: borrowed slices of nodes and leaves, whoever owns them.

use core::ops::Range;

use fearless_simd::{dispatch, f32x16, mask32x16, prelude::*};

use crate::buffer::Stack;
use crate::layout::{Branch, LEAF_CAPACITY, Link, Node, Spacing};
use crate::prefetch::{prefetch, prefetch_address};
use crate::simd::{Boxes, LaneMask, WIDE, around, lane_slots, level};
use crate::{Aabb, Id};

/// The shape of a tree and its boxes, which it knows by slot.
///
/// A leaf of `n` slots from slot `s` has its coordinates at `4 * s`, as four rows of `n`. Kernels read whole
/// vectors and mask what lies past a row, so the arrays end in [`LEAF_CAPACITY`] spare slots.
#[derive(Clone, Copy)]
pub struct Geometry<'a> {
    pub nodes: &'a [Node],
    pub branches: &'a [Branch],
    pub coords: &'a [f32],
    pub spacing: Spacing,
    /// The address of the ids, and the size of one, to fetch them ahead by.
    ids: [usize; 2],
    tags: Option<&'a [u32]>,
}

/// A tree's geometry, and the id in each slot.
#[derive(Clone, Copy)]
pub struct View<'a, Id> {
    pub geometry: Geometry<'a>,
    pub ids: &'a [Id],
}

impl<'a, I: Id> View<'a, I> {
    #[inline(always)]
    pub fn new(nodes: &'a [Node], branches: &'a [Branch], coords: &'a [f32], ids: &'a [I]) -> Self {
        let place = [ids.as_ptr().addr(), size_of::<I>()];
        Self {
            geometry: Geometry {
                nodes,
                branches,
                coords,
                spacing: I::SPACING,
                ids: place,
                tags: I::as_tags(ids),
            },
            ids,
        }
    }
}

impl<'a> Geometry<'a> {
    /// What a kernel lists for the lanes of the leaf at `first`. [`Id::of_tag`] turns each into an id.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn tags<S: Simd>(&self, simd: S, first: usize) -> [u32; LEAF_CAPACITY] {
        match self.tags {
            Some(ids) => *chunk_at(ids, first),
            None => lane_slots(simd, first),
        }
    }

    /// Starts to fetch the boxes and ids of a leaf.
    #[inline(always)]
    pub fn prefetch_leaf(&self, leaf: Link) {
        let first = 4 * self.spacing.first_slot(leaf);
        (0..4 * LEAF_CAPACITY / WIDE).for_each(|line| prefetch(self.coords, first + line * WIDE));
        self.prefetch_ids(leaf);
    }

    /// Starts to fetch the ids of a leaf, so that they arrive with its boxes.
    #[inline(always)]
    pub fn prefetch_ids(&self, leaf: Link) {
        let [address, size] = self.ids;
        for lane in [0, leaf.len() / 2, leaf.len() - 1] {
            prefetch_address(address + (self.spacing.first_slot(leaf) + lane) * size);
        }
    }

    #[inline(always)]
    pub fn root(&self) -> Link {
        self.branches.first().map_or(Link::NONE, |anchor| anchor.links[0])
    }

    /// The number of boxes.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.count(self.root())
    }

    /// The number of boxes below a link.
    #[inline(always)]
    pub fn count(&self, link: Link) -> usize {
        match link {
            Link::NONE => 0,
            _ if link.is_leaf() => link.len(),
            _ => self.branches[link.index()].count as usize,
        }
    }

    #[inline(always)]
    pub fn leaf(&self, link: Link) -> Leaf<'a> {
        let first = self.spacing.first_slot(link);
        let coords: &[f32; 4 * LEAF_CAPACITY] = chunk_at(self.coords, 4 * first);
        let slots = self.spacing.slots(link);
        let rows = [
            chunk_at(coords, 0),
            chunk_at(coords, slots),
            chunk_at(coords, 2 * slots),
            chunk_at(coords, 3 * slots),
        ];
        Leaf { rows, first, len: link.len() }
    }

    /// The slots of a leaf, or of all below a node of a packed tree.
    #[inline(always)]
    pub fn run(&self, link: Link) -> Range<usize> {
        let first = if link.is_leaf() {
            self.spacing.first_slot(link)
        } else {
            self.branches[link.index()].first as usize
        };
        first..first + self.count(link)
    }

    /// The box around what a node or leaf holds.
    pub fn bounds(&self, link: Link) -> Aabb {
        if link.is_leaf() { self.leaf(link).bounds() } else { self.nodes[link.index()].bounds() }
    }

    /// Visits the nodes and leaves in Morton order, with their depths. The visitor says whether to enter a node.
    pub fn descend(&self, mut enter: impl FnMut(Link, usize) -> bool) {
        let mut stack = Stack::<[u32; 2], 48>::new();
        stack.push([self.root().0, 0]);
        while let Some([link, depth]) = stack.pop() {
            let link = Link(link);
            if link != Link::NONE && enter(link, depth as usize) && link.is_node() {
                for child in self.branches[link.index()].links.iter().rev() {
                    stack.push([child.0, depth + 1]);
                }
            }
        }
    }
}

#[inline(always)]
fn chunk_at<T, const N: usize>(items: &[T], at: usize) -> &[T; N] {
    items.get(at..at + N).and_then(|chunk| chunk.first_chunk()).expect("the arrays end in spare slots")
}

/// The boxes of one leaf.
#[derive(Clone, Copy)]
pub struct Leaf<'a> {
    /// `min_x`, `min_y`, `max_x` and `max_y`. Lanes past the length hold anything.
    pub rows: [&'a [f32; LEAF_CAPACITY]; 4],
    pub first: usize,
    pub len: usize,
}

impl Leaf<'_> {
    /// The lanes that hold boxes.
    #[inline(always)]
    pub fn lanes(&self) -> LaneMask {
        LaneMask::below(self.len)
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Aabb {
        let ([min_x, min_y, max_x, max_y], lane) = (self.rows, lane % LEAF_CAPACITY);
        Aabb::new([min_x[lane], min_y[lane]], [max_x[lane], max_y[lane]])
    }

    /// The box around its boxes.
    pub fn bounds(&self) -> Aabb {
        dispatch!(level(), simd => around(simd, self.halves(simd), self.lanes()))
    }

    /// All the lanes, as two wide vectors.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn halves<S: Simd>(&self, simd: S) -> [Boxes<f32x16<S>>; 2] {
        [Boxes::load(simd, self.rows, 0), Boxes::load(simd, self.rows, WIDE)]
    }

    /// [`Self::halves`], in which the lanes past the length overlap nothing.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn sealed_halves<S: Simd>(&self, simd: S) -> [Boxes<f32x16<S>>; 2] {
        let ([mut low, mut high], lanes) = (self.halves(simd), self.lanes());
        let nowhere = f32x16::splat(simd, f32::INFINITY);
        low.min_x = lanes.to_vector::<S, mask32x16<S>>(simd).select(low.min_x, nowhere);
        high.min_x = lanes.high_half().to_vector::<S, mask32x16<S>>(simd).select(high.min_x, nowhere);
        [low, high]
    }

    /// The boxes that overlap `window`.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn overlapping<S: Simd>(&self, simd: S, window: &Aabb) -> LaneMask {
        let [low, high] = self.halves(simd);
        LaneMask::of_halves(low.overlapping(window), high.overlapping(window)) & self.lanes()
    }
}
