//! The small numbers that tie a tree together: links down to a child, and places up in a parent.

use bytemuck::{Pod, Zeroable};

use crate::lanes::LANES;

/// The most boxes in a leaf: two rows.
pub(crate) const LEAF_CAPACITY: usize = 2 * LANES;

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
        debug_assert!((1..=LEAF_CAPACITY).contains(&len));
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

/// How leaves lie in their arrays. A slot is the room for one box.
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
    /// The first lane of the anchor, node 0. The root hangs there, so that every subtree has a place. A broad phase hangs
    /// more trees in the anchor's other lanes.
    pub const ROOT: Self = Self(0);

    #[inline(always)]
    pub fn new(node: usize, lane: usize) -> Self {
        Self((node * LANES + lane) as u32)
    }

    #[inline(always)]
    pub fn node(self) -> usize {
        self.0 as usize / LANES
    }

    #[inline(always)]
    pub fn is_root(self) -> bool {
        self.node() == 0
    }

    #[inline(always)]
    pub fn lane(self) -> usize {
        self.0 as usize % LANES
    }
}
