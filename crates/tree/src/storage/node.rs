//! The one node format: the boxes of up to 16 children, and a link to each.

use bytemuck::{Pod, Zeroable, must_cast_slice, must_cast_slice_mut};
use fearless_simd::{Level, dispatch, mask32x16, prelude::*, u32x16};

use crate::geometry::block::{Block, chunk_at};
use crate::geometry::bounds::Bounds;
use crate::geometry::key::Rank;
use crate::geometry::space::Space;
use crate::lanes::LANES;
use crate::lanes::mask::LaneMask;
use crate::storage::link::{LEAF_CAPACITY, Link, Place};

/// A [`Block`] of 16 boxes, and then a row with a word for each. In a tree the words are links.
///
/// In 2D and `f32` that is five cache lines. A lane without a child has the box that is nowhere.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct Node<B>(B::NodeLines)
where
    B: Space;

/// What searches do not need of a node, kept in a side array.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Branch {
    /// In a packed tree, the first slot of the run that holds all the boxes below.
    pub first: u32,
    /// The number of boxes below.
    pub count: u32,
    pub parent: Place,
    /// The digit at which the node's boxes first part.
    pub rank: Rank,
    /// More than that of any node below. A node of leaves alone starts with 1.
    pub height: u16,
}

const _: () = assert!(size_of::<Node<crate::geometry::d2::aabb::Aabb>>() == 320 && size_of::<Branch>() == 16);

impl<B: Space> Node<B> {
    const FIRST_WORD: usize = LANES * size_of::<B>() / size_of::<u32>();

    #[inline]
    pub fn empty() -> Self {
        let mut node = Self::zeroed();
        for row in 0..B::ROWS {
            node.floats_mut()[row * LANES..][..LANES].fill(B::nowhere().row(row));
        }
        node
    }

    #[inline(always)]
    fn floats_mut(&mut self) -> &mut [B::Float] {
        must_cast_slice_mut(core::slice::from_mut(self))
    }

    #[inline(always)]
    pub fn block(&self) -> Block<'_, B, LANES> {
        Block::new(must_cast_slice(core::slice::from_ref(self)), LANES)
    }

    #[inline(always)]
    pub fn words(&self) -> &[u32; LANES] {
        chunk_at(must_cast_slice(core::slice::from_ref(self)), Self::FIRST_WORD)
    }

    #[inline(always)]
    pub fn set_word(&mut self, lane: usize, word: u32) {
        must_cast_slice_mut(core::slice::from_mut(self))[Self::FIRST_WORD + lane % LANES] = word;
    }

    #[inline(always)]
    pub fn link(&self, lane: usize) -> Link {
        Link(self.words()[lane % LANES])
    }

    /// The lanes that hold children, and their links.
    #[inline]
    pub fn children(&self) -> impl DoubleEndedIterator<Item = (usize, Link)> + Clone + use<'_, B> {
        self.words().iter().map(|&word| Link(word)).enumerate().filter(|&(_, link)| link != Link::NONE)
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> B {
        self.block().get(lane)
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, bounds: B) {
        for row in 0..B::ROWS {
            self.floats_mut()[row * LANES + lane % LANES] = bounds.row(row);
        }
    }

    /// The lanes that hold leaves.
    #[inline(always)]
    pub fn leaf_lanes<S: Simd>(&self, simd: S) -> LaneMask {
        LaneMask::of(u32x16::load_array_ref(simd, self.words()).simd_ge(Link::FIRST_LEAF))
    }

    /// The lanes that hold children.
    #[inline(always)]
    pub fn used_lanes<S: Simd>(&self, simd: S) -> LaneMask {
        LaneMask::of(u32x16::load_array_ref(simd, self.words()).simd_ne(Link::NONE.0))
    }

    /// The same outside a kernel, with the vectors that every processor of the target has.
    #[inline(always)]
    pub fn used_lanes_anywhere(&self) -> LaneMask {
        dispatch!(Level::baseline(), simd => self.used_lanes(simd))
    }

    /// The number of boxes in some lanes that hold leaves.
    #[inline(always)]
    pub fn boxes_in<S: Simd>(&self, simd: S, leaves: LaneMask) -> usize {
        let lens = (u32x16::load_array_ref(simd, self.words()) & (LEAF_CAPACITY as u32 - 1)) + 1;
        leaves.to_vector::<S, mask32x16<S>>(simd, 0).select(lens, u32x16::splat(simd, 0)).reduce_sum()
            as usize
    }

    /// The box around all its lanes.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn bounds<S: Simd>(&self, simd: S) -> B {
        self.block().load(simd).around(LaneMask::below(LANES))
    }
}
