//! The boxes of one leaf, as kernels read them.

use fearless_simd::Simd;

use crate::geometry::block::Block;
use crate::geometry::space::Space;
use crate::lanes::mask::LaneMask;
use crate::storage::link::LEAF_CAPACITY;

#[derive(Clone, Copy)]
pub struct Leaf<'a, B: Space> {
    /// Lanes past the length hold anything.
    pub block: Block<'a, B, LEAF_CAPACITY>,
    /// The slot of lane 0.
    pub first: usize,
    pub len: usize,
}

impl<B: Space> Leaf<'_, B> {
    /// The lanes that hold boxes.
    #[inline(always)]
    pub fn lanes(&self) -> LaneMask {
        LaneMask::below(self.len)
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> B {
        self.block.get(lane)
    }

    /// The boxes that overlap `window`.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn overlapping<S: Simd>(&self, simd: S, window: &B) -> LaneMask {
        self.block.load(simd).overlapping(window) & self.lanes()
    }

    /// The box around its boxes.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn bounds<S: Simd>(&self, simd: S) -> B {
        self.block.load(simd).around(self.lanes())
    }
}
