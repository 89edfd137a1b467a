//! The plain data that a tree is made of.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x4, prelude::*, u32x4};

use crate::Aabb;
use crate::cell::{Exponent, Kind, PLANE};
use crate::simd::Boxes;

/// The most boxes in a leaf.
pub(crate) const LEAF_CAPACITY: usize = 32;

/// The tight boxes of a node's four children: one cache line, one vector test.
///
/// The rows are `min_x`, `min_y`, `max_x` and `max_y`. A lane without a child holds [`Aabb::NOWHERE`].
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Node([[f32; 4]; 4]);

/// The rest of a node, kept in a side array.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Branch {
    pub links: [Link; 4],
    /// In a packed tree, the first slot of the run that holds all the boxes below.
    pub first: u32,
    /// The number of boxes below.
    pub count: u32,
    pub parent: Place,
    /// The size of the node's cell.
    pub exponent: Exponent,
    pub split: Split,
    /// The lane of its `Kind`.
    pub kind: u8,
}

const _: () = assert!(size_of::<Node>() == 64 && size_of::<Branch>() == 32);

/// How a node divides its boxes among its lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Split(u8);

impl Split {
    /// By the quadrant of their centres, in Morton order. Two quadrants side by side may share a leaf.
    /// Only in the editable layout is each in the lane of its number.
    pub const QUADRANTS: Self = Self(0);
    /// Lane 0 has those that fit a quadrant. Those that are too large to are in the lane of their `Kind`.
    pub const SIZE: Self = Self(1);
    /// Anyhow, because their centres coincide.
    pub const COUNT: Self = Self(2);
}

/// What a lane holds: nothing, a node, or a leaf.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Link(pub u32);

impl Link {
    /// Node 0 is the anchor and nobody's child, which frees its number for this.
    pub const NONE: Self = Self(0);
    /// Links from here up are leaves: the position above five bits of length.
    pub const FIRST_LEAF: u32 = 1 << 28;

    #[inline(always)]
    pub fn node(index: usize) -> Self {
        Self(index as u32)
    }

    #[inline(always)]
    pub fn leaf(position: usize, len: usize) -> Self {
        Self(Self::FIRST_LEAF + (position * LEAF_CAPACITY + len - 1) as u32)
    }

    #[inline(always)]
    pub fn is_leaf(self) -> bool {
        self.0 >= Self::FIRST_LEAF
    }

    #[inline(always)]
    pub fn is_node(self) -> bool {
        self != Self::NONE && !self.is_leaf()
    }

    /// A node's index.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// Where a leaf is, in the units of its [`Spacing`].
    #[inline(always)]
    pub fn position(self) -> usize {
        (self.0 - Self::FIRST_LEAF) as usize / LEAF_CAPACITY
    }

    /// The number of boxes in a leaf.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.0 as usize % LEAF_CAPACITY + 1
    }
}

/// How leaves lie in their arrays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spacing {
    /// Back to back in Morton order, each with as many slots as boxes.
    Packed = 0,
    /// Anywhere, each with [`LEAF_CAPACITY`] slots.
    Roomy = LEAF_CAPACITY.ilog2() as isize,
}

impl Spacing {
    #[inline(always)]
    pub fn first_slot(self, leaf: Link) -> usize {
        leaf.position() << self as u32
    }

    #[inline(always)]
    pub fn slots(self, leaf: Link) -> usize {
        (leaf.0 as usize | ((1 << self as u32) - 1)) % LEAF_CAPACITY + 1
    }
}

/// One lane of one node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Place(u32);

impl Place {
    /// The only lane of the anchor, node 0. The root hangs there, so that every subtree has a place.
    pub const ROOT: Self = Self(0);

    #[inline(always)]
    pub fn new(node: usize, lane: usize) -> Self {
        Self((node * 4 + lane) as u32)
    }

    #[inline(always)]
    pub fn node(self) -> usize {
        self.0 as usize / 4
    }

    #[inline(always)]
    pub fn lane(self) -> usize {
        self.0 as usize % 4
    }
}

impl Node {
    pub const EMPTY: Self = {
        let Aabb { min, max } = Aabb::NOWHERE;
        Self([[min[0]; 4], [min[1]; 4], [max[0]; 4], [max[1]; 4]])
    };

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn boxes<S: Simd>(&self, simd: S) -> Boxes<f32x4<S>> {
        Boxes {
            min_x: f32x4::load_array_ref(simd, &self.0[0]),
            min_y: f32x4::load_array_ref(simd, &self.0[1]),
            max_x: f32x4::load_array_ref(simd, &self.0[2]),
            max_y: f32x4::load_array_ref(simd, &self.0[3]),
        }
    }

    #[inline(always)]
    pub fn rows(&self) -> [&[f32; 4]; 4] {
        self.0.each_ref()
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Aabb {
        let [min_x, min_y, max_x, max_y] = &self.0;
        Aabb::new([min_x[lane % 4], min_y[lane % 4]], [max_x[lane % 4], max_y[lane % 4]])
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, bounds: Aabb) {
        for (row, value) in self.0.iter_mut().zip(<[f32; 4]>::from(bounds)) {
            row[lane % 4] = value;
        }
    }

    /// The box around all four lanes.
    #[inline(always)]
    pub fn bounds(&self) -> Aabb {
        self.get(0).union(&self.get(1)).union(&self.get(2).union(&self.get(3)))
    }
}

impl Branch {
    /// Node 0, as yet without a root.
    pub const ANCHOR: Self = Self {
        links: [Link::NONE; 4],
        first: 0,
        count: 0,
        parent: Place::ROOT,
        exponent: PLANE,
        split: Split::COUNT,
        kind: Kind::Any as u8,
    };

    /// A node without children, as yet.
    #[inline]
    pub(crate) fn new(parent: Place, split: Split, exponent: Exponent, kind: Kind) -> Self {
        Self { parent, split, exponent, kind: kind as u8, ..Self::ANCHOR }
    }

    /// The kind of the boxes below.
    #[inline]
    pub(crate) fn kind(&self) -> Kind {
        Kind::LANES[usize::from(self.kind) % 4]
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn link_lanes<S: Simd>(&self, simd: S) -> u32x4<S> {
        u32x4::load_array_ref(simd, bytemuck::cast_ref(&self.links))
    }
}
