//! The tests of a search for pairs within a distance.
//!
//! Squared distances are worked out in the space's own float, a vector at a time. The few that are too near the
//! cut-off for that to decide are worked out again in `f64`.

use fearless_simd::{prelude::*, u32x16};

use crate::geometry::ball::LEEWAY;
use crate::geometry::block::{Boxes, splat};
use crate::geometry::bounds::Bounds;
use crate::geometry::key::tiny;
use crate::geometry::point::magnifier;
use crate::geometry::space::Space;
use crate::lanes::LANES;
use crate::lanes::float::{Float, FloatExt, greater, lesser};
use crate::lanes::mask::LaneMask;
use crate::pairs::overlap::PairTest;
use crate::storage::leaf::Leaf;
use crate::storage::link::LEAF_CAPACITY;

pub(super) struct Cutoff<B: Space> {
    distance: f64,
    /// A rounded square up to the first is surely within the distance, and one above the second is surely beyond.
    surely_within: B::Float,
    perhaps_within: B::Float,
}

impl<B: Space> Cutoff<B> {
    pub fn new(distance: B::Float) -> Self {
        let square = distance * distance;
        let rounding = B::Float::of(16.0) * B::Float::epsilon();
        let one = B::Float::of(1.0);
        // Squares that are tiny may have lost terms to underflow, and those that overflow say nothing.
        let surely_within =
            if square < tiny() { -one } else { lesser(square, B::Float::greatest()) * (one - rounding) };
        Self {
            distance: distance.wide(),
            surely_within,
            perhaps_within: greater(square, tiny()) * (one + rounding),
        }
    }

    /// A margin that reaches every box which passes the test.
    pub fn reach(&self) -> B::Float {
        B::Float::above(self.distance * LEEWAY)
    }

    #[cold]
    fn confirm(&self, leaf: &Leaf<'_, B>, lanes: LaneMask, aabb: &B) -> LaneMask {
        let scale = magnifier::<B>(self.distance);
        let limit = scale * self.distance;
        lanes.keep(|lane| {
            let other = leaf.get(lane);
            let gap = |axis: usize| {
                let before = other.min(axis).wide() - aabb.max(axis).wide();
                let after = aabb.min(axis).wide() - other.max(axis).wide();
                scale * greater(greater(before, after), 0.0)
            };
            (0..B::AXES).map(|axis| gap(axis) * gap(axis)).sum::<f64>() <= limit * limit * LEEWAY
        })
    }

    /// Those of some lanes that are within the distance of `aabb`.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn test<S: Simd>(
        &self,
        simd: S,
        leaf: &Leaf<'_, B>,
        own: &Boxes<B, S, LEAF_CAPACITY>,
        lanes: LaneMask,
        aabb: &B,
    ) -> LaneMask {
        let zero = splat::<B, S>(simd, B::Float::zero());
        let mut sure = 0;
        let mut likely = 0;
        for part in 0..Boxes::<B, S, LEAF_CAPACITY>::PARTS {
            let mut square = zero;
            for axis in 0..B::AXES {
                let before = own.min(part, axis) - aabb.max(axis);
                let after = splat::<B, S>(simd, aabb.min(axis)) - own.max(part, axis);
                let gap = before.max(after).max(zero);
                square = if axis == 0 { gap * gap } else { square + gap * gap };
            }
            let first = part * Boxes::<B, S, LEAF_CAPACITY>::WIDTH;
            sure |= LaneMask::of(square.simd_le(self.surely_within)).0 << first;
            likely |= LaneMask::of(square.simd_le(self.perhaps_within)).0 << first;
        }
        let doubtful = LaneMask(likely & !sure) & lanes;
        let sure = LaneMask(sure) & lanes;
        if doubtful.is_empty() { sure } else { sure | self.confirm(leaf, doubtful, aabb) }
    }
}

impl<B: Space> PairTest<B> for Cutoff<B> {
    #[cfg_attr(not(unoptimized), inline(always))]
    fn against<S: Simd>(&self, simd: S, leaf: &Leaf<'_, B>, aabb: &B) -> LaneMask {
        self.narrow(simd, leaf, leaf.lanes(), aabb)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn within<S: Simd>(
        &self,
        simd: S,
        leaf: &Leaf<'_, B>,
        own: &Boxes<B, S, LEAF_CAPACITY>,
    ) -> [u32x16<S>; 2] {
        let mut words = [[0; LANES]; 2];
        for (lane, word) in words.as_flattened_mut().iter_mut().enumerate().take(leaf.len - 1) {
            *word = self.test(simd, leaf, own, leaf.lanes() & !LaneMask::below(lane + 1), &leaf.get(lane)).0;
        }
        [u32x16::load_array(simd, words[0]), u32x16::load_array(simd, words[1])]
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn narrow<S: Simd>(&self, simd: S, leaf: &Leaf<'_, B>, reached: LaneMask, aabb: &B) -> LaneMask {
        self.test(simd, leaf, &leaf.block.load(simd), reached, aabb)
    }
}
