//! A tree as its readers see it: borrowed slices of nodes and leaves, whoever owns them.

use core::ops::ControlFlow;

use fearless_simd::{f32x16, prelude::*};

use crate::Aabb;
use crate::buffer::Stack;
use crate::layout::{Branch, LEAF_CAPACITY, Link, Node, Spacing};
use crate::simd::{Boxes, LaneMask, WIDE};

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
}

/// A tree's geometry, and the id in each slot.
#[derive(Clone, Copy)]
pub struct View<'a, Id> {
    pub geometry: Geometry<'a>,
    pub ids: &'a [Id],
}

impl<'a> Geometry<'a> {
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
        let coords = self.coords[4 * first..].first_chunk().expect("the array ends in spare slots");
        Leaf { coords, first, slots: self.spacing.slots(link), len: link.len() }
    }

    /// Visits `top` and all below it in Morton order, with their depths below `top`.
    /// The visitor says whether to enter a node.
    #[inline]
    pub fn descend<B>(&self, top: Link, mut visit: impl FnMut(Link, u32) -> ControlFlow<B, bool>) -> ControlFlow<B> {
        let mut stack = Stack::<[u32; 2], 48>::new();
        stack.push([top.0, 0]);
        while let Some([link, depth]) = stack.pop() {
            let link = Link(link);
            if link != Link::NONE && visit(link, depth)? && link.is_node() {
                for child in self.branches[link.index()].links.iter().rev() {
                    stack.push([child.0, depth + 1]);
                }
            }
        }
        ControlFlow::Continue(())
    }
}

impl<'a, Id> View<'a, Id> {
    /// The ids of a leaf whose slots start at `first`, and whatever follows them.
    #[inline(always)]
    pub fn leaf_ids(&self, first: usize) -> &'a [Id; LEAF_CAPACITY] {
        self.ids[first..].first_chunk().expect("the array ends in spare slots")
    }
}

/// The boxes of one leaf.
#[derive(Clone, Copy)]
pub struct Leaf<'a> {
    coords: &'a [f32; 4 * LEAF_CAPACITY],
    slots: usize,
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
        let (coords, slots, lane) = (self.coords, self.slots, lane % LEAF_CAPACITY);
        Aabb::new([coords[lane], coords[slots + lane]], [coords[2 * slots + lane], coords[3 * slots + lane]])
    }

    /// All the lanes, as two wide vectors. Those outside [`Self::lanes`] hold anything.
    #[inline(always)]
    pub fn halves<S: Simd>(&self, simd: S) -> [Boxes<f32x16<S>>; 2] {
        [self.boxes_from(simd, 0), self.boxes_from(simd, WIDE)]
    }

    #[inline(always)]
    fn boxes_from<S: Simd>(&self, simd: S, lane: usize) -> Boxes<f32x16<S>> {
        Boxes {
            min_x: f32x16::from_slice(simd, &self.coords[lane..][..WIDE]),
            min_y: f32x16::from_slice(simd, &self.coords[self.slots + lane..][..WIDE]),
            max_x: f32x16::from_slice(simd, &self.coords[2 * self.slots + lane..][..WIDE]),
            max_y: f32x16::from_slice(simd, &self.coords[3 * self.slots + lane..][..WIDE]),
        }
    }

    /// The boxes that overlap `window`.
    #[inline(always)]
    pub fn overlapping<S: Simd>(&self, simd: S, window: &Aabb) -> LaneMask {
        let [low, high] = self.halves(simd);
        LaneMask::of_halves(low.overlapping(window), high.overlapping(window)) & self.lanes()
    }
}
