//! The tests of the collision pass: which boxes of a leaf overlap a box, and which overlap each other.

use fearless_simd::{prelude::*, u32x16};

use crate::geometry::block::{Boxes, Vector, splat};
use crate::geometry::space::Space;
use crate::lanes::float::{Float, FloatExt};
use crate::lanes::mask::LaneMask;
use crate::lanes::{LANE_NUMBERS, LANES};
use crate::storage::leaf::Leaf;
use crate::storage::link::LEAF_CAPACITY;

/// What makes two boxes a pair. Each is given a leaf, and its boxes as [`Leaf::load`] gives them.
pub(super) trait PairTest<B: Space> {
    /// The boxes of the leaf that pair with `aabb`.
    fn against<S: Simd>(
        &self,
        simd: S,
        leaf: &Leaf<'_, B>,
        own: &Boxes<B, S, LEAF_CAPACITY>,
        aabb: &B,
    ) -> LaneMask;

    /// For each lane of the leaf, a bit for every later lane that pairs with it.
    fn within<S: Simd>(
        &self,
        simd: S,
        leaf: &Leaf<'_, B>,
        own: &Boxes<B, S, LEAF_CAPACITY>,
    ) -> [u32x16<S>; 2];

    /// Of the boxes of a leaf that are in the reach of `aabb`, those that pair with it.
    fn narrow<S: Simd>(&self, simd: S, leaf: &Leaf<'_, B>, reached: LaneMask, aabb: &B) -> LaneMask;
}

pub(super) struct Overlap;

impl<B: Space> PairTest<B> for Overlap {
    #[cfg_attr(not(unoptimized), inline(always))]
    fn against<S: Simd>(
        &self,
        _: S,
        _: &Leaf<'_, B>,
        own: &Boxes<B, S, LEAF_CAPACITY>,
        aabb: &B,
    ) -> LaneMask {
        own.overlapping(aabb)
    }

    /// The bits are collected in vectors of the boxes' own type, so that the outcome of a test can select them.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn within<S: Simd>(
        &self,
        simd: S,
        leaf: &Leaf<'_, B>,
        own: &Boxes<B, S, LEAF_CAPACITY>,
    ) -> [u32x16<S>; 2] {
        let width = Boxes::<B, S, LEAF_CAPACITY>::WIDTH;
        let parts = LEAF_CAPACITY / width;
        let mut marks = [splat::<B, S>(simd, B::Float::zero()); LEAF_CAPACITY / 8];
        // The first row needs only itself and the next lane. A fixed count unrolls, and the excess is masked below.
        for lane in 1..LANES + 1 {
            for part in 0..parts / 2 {
                mark(simd, &mut marks[part], own, part, leaf, lane);
            }
        }
        for lane in LANES + 1..leaf.len {
            for part in 0..parts {
                mark(simd, &mut marks[part], own, part, leaf, lane);
            }
        }

        let mut words = [[0; LANES]; 2];
        for lane in 0..LEAF_CAPACITY {
            words[lane / LANES][lane % LANES] = marks[lane / width][lane % width].bits() as u32;
        }
        let later = u32x16::load_array(simd, const { later_lanes() });
        let [low, high] = words;
        [
            u32x16::load_array(simd, low) & later & leaf.lanes().0,
            u32x16::load_array(simd, high) & later << LANES as u32,
        ]
    }

    #[inline(always)]
    fn narrow<S: Simd>(&self, _: S, _: &Leaf<'_, B>, reached: LaneMask, _: &B) -> LaneMask {
        reached
    }
}

/// Sets the bit of one lane in the marks of those boxes of a part that overlap it.
#[cfg_attr(not(unoptimized), inline(always))]
fn mark<B: Space, S: Simd>(
    simd: S,
    marks: &mut Vector<B, S>,
    own: &Boxes<B, S, LEAF_CAPACITY>,
    part: usize,
    leaf: &Leaf<'_, B>,
    lane: usize,
) {
    let bit = splat::<B, S>(simd, B::Float::with_bits(1 << lane)).to_bits();
    *marks = own
        .part_overlapping(part, &leaf.get(lane))
        .select(SimdFloat::from_bits(marks.to_bits() | bit), *marks);
}

const fn later_lanes() -> [u32; LANES] {
    let mut masks = [0; LANES];
    let mut lane = 0;
    while lane < LANES {
        masks[lane] = !1 << LANE_NUMBERS[lane];
        lane += 1;
    }
    masks
}
