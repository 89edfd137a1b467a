//! The tests of the collision pass: which boxes of a leaf overlap a box, and which overlap each other.

use fearless_simd::{prelude::*, u32x16};

use crate::geometry::block::{Boxes, Vector, splat};
use crate::geometry::space::Space;
use crate::lanes::float::{Float, FloatExt};
use crate::lanes::mask::LaneMask;
use crate::lanes::{LANE_NUMBERS, LANES};
use crate::pairs::signs;
use crate::storage::leaf::Leaf;
use crate::storage::link::LEAF_CAPACITY;

/// What makes two boxes a pair.
pub(crate) trait PairTest<B: Space> {
    /// The boxes of a leaf that pair with `aabb`. They have outward zeros, and the other lanes overlap nothing.
    fn against<S: Simd>(&self, simd: S, leaf: &Leaf<'_, B>, aabb: &B) -> LaneMask;

    /// For each lane of the leaf, a bit for every later lane that pairs with it. `own` has its boxes, in that form.
    fn within<S: Simd>(
        &self,
        simd: S,
        leaf: &Leaf<'_, B>,
        own: &Boxes<B, S, LEAF_CAPACITY>,
    ) -> [u32x16<S>; 2];

    /// Of the boxes of a leaf that are in the reach of `aabb`, those that pair with it.
    fn narrow<S: Simd>(&self, simd: S, leaf: &Leaf<'_, B>, reached: LaneMask, aabb: &B) -> LaneMask;
}

pub(crate) struct Overlap;

impl<B: Space> PairTest<B> for Overlap {
    #[cfg_attr(not(unoptimized), inline(always))]
    fn against<S: Simd>(&self, simd: S, leaf: &Leaf<'_, B>, aabb: &B) -> LaneMask {
        signs::overlapping(simd, &leaf.block.load(simd), aabb)
    }

    /// The bits are collected in vectors, a lane for each box, and never leave them.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn within<S: Simd>(
        &self,
        simd: S,
        leaf: &Leaf<'_, B>,
        own: &Boxes<B, S, LEAF_CAPACITY>,
    ) -> [u32x16<S>; 2] {
        let width = Boxes::<B, S, LEAF_CAPACITY>::WIDTH;
        let parts = LEAF_CAPACITY / width;
        let sign_place = 8 * size_of::<B::Float>() as u32 - 1;
        let mut apart = [splat::<B, S>(simd, B::Float::zero()).to_bits(); LEAF_CAPACITY / 8];
        // From the last lane down, each test shifts its sign in at the bottom.
        for lane in (LANES + 1..leaf.len).rev() {
            for part in 0..parts {
                apart[part] = apart[part] << 1 | signs::apart(simd, own, part, &leaf.get(lane)) >> sign_place;
            }
        }
        // The rest can be later only than lanes of the first row. A fixed count unrolls, and the excess is masked below.
        for lane in (1..LANES + 1).rev() {
            for part in 0..parts / 2 {
                apart[part] = apart[part] << 1 | signs::apart(simd, own, part, &leaf.get(lane)) >> sign_place;
            }
        }

        let mut words = [[0; LANES]; 2];
        for part in 0..parts {
            let out = &mut words.as_flattened_mut()[part * width..][..width];
            B::Float::low_bits(Vector::<B, S>::from_bits(!apart[part]), out);
        }
        let later = u32x16::load_array(simd, const { later_lanes() });
        let [low, high] = words;
        [
            u32x16::load_array(simd, low) << 1 & later & leaf.lanes().0,
            u32x16::load_array(simd, high) << (LANES as u32 + 1) & later << LANES as u32 & leaf.lanes().0,
        ]
    }

    #[inline(always)]
    fn narrow<S: Simd>(&self, _: S, _: &Leaf<'_, B>, reached: LaneMask, _: &B) -> LaneMask {
        reached
    }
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
