//! Tests for overlap by subtraction. Two boxes are apart just if a maximum of one, less the minimum of the other, is
//! negative, so the signs of those differences are joined with an OR.
//!
//! With AVX-512 that is twice as fast as to compare, as each comparison and each AND of its results goes through the
//! few units that write mask registers. It is as exact: a difference that rounds, overflows or is flushed to zero keeps
//! its sign. The exception is `-0 - 0`, so one of the two sides is first given *outward zeros*: -0 for a minimum of
//! zero, and +0 for a maximum.

use fearless_simd::prelude::*;

use crate::geometry::block::{Boxes, OwnedBlock, Vector, splat};
use crate::geometry::bounds::Bounds;
use crate::geometry::space::Space;
use crate::lanes::float::FloatExt;
use crate::lanes::mask::LaneMask;
use crate::storage::leaf::Leaf;
use crate::storage::link::LEAF_CAPACITY;

/// The bits of a vector of floats.
pub(crate) type Bits<B, S> = <Vector<B, S> as SimdFloat<S>>::Bits;

#[inline(always)]
fn outward_zero<B: Space>(row: usize) -> B::Float {
    if row < B::AXES { -B::Float::zero() } else { B::Float::zero() }
}

/// The same box, with outward zeros.
#[inline(always)]
pub(crate) fn ready_box<B: Space>(aabb: &B) -> B {
    B::from_rows(
        #[inline(always)]
        |row| if aabb.row(row) == B::Float::zero() { outward_zero::<B>(row) } else { aabb.row(row) },
    )
}

/// The boxes of a leaf, with outward zeros. The lanes past its length overlap nothing.
#[cfg_attr(not(unoptimized), inline(always))]
pub(crate) fn ready_leaf<B: Space, S: Simd>(simd: S, leaf: &Leaf<'_, B>) -> OwnedBlock<B, LEAF_CAPACITY> {
    let boxes = leaf.block.load(simd);
    OwnedBlock::from_vectors::<S>(
        #[inline(always)]
        |part, row| {
            let mut values = boxes.vector(part, row);
            if row == 0 {
                values =
                    boxes.mask(part, leaf.lanes()).select(values, splat::<B, S>(simd, B::Float::infinity()));
            }
            values.simd_eq(B::Float::zero()).select(splat::<B, S>(simd, outward_zero::<B>(row)), values)
        },
    )
}

/// The highest bit of each lane says whether that box of a part is apart from `aabb`. One side has outward zeros.
#[cfg_attr(not(unoptimized), inline(always))]
pub(crate) fn apart<B: Space, S: Simd>(
    simd: S,
    boxes: &Boxes<B, S, LEAF_CAPACITY>,
    part: usize,
    aabb: &B,
) -> Bits<B, S> {
    let mut signs = splat::<B, S>(simd, B::Float::zero()).to_bits();
    for axis in 0..B::AXES {
        signs |= (boxes.max(part, axis) - aabb.min(axis)).to_bits();
        signs |= (splat::<B, S>(simd, aabb.max(axis)) - boxes.min(part, axis)).to_bits();
    }
    signs
}

/// The lanes that overlap `aabb`. One side has outward zeros.
#[cfg_attr(not(unoptimized), inline(always))]
pub(crate) fn overlapping<B: Space, S: Simd>(
    simd: S,
    boxes: &Boxes<B, S, LEAF_CAPACITY>,
    aabb: &B,
) -> LaneMask {
    let sign_bit = splat::<B, S>(simd, -B::Float::zero()).to_bits();
    let mut lanes = 0;
    for part in 0..Boxes::<B, S, LEAF_CAPACITY>::PARTS {
        let is_near = apart(simd, boxes, part, aabb).simd_lt(sign_bit);
        lanes |= LaneMask::of(is_near).0 << (part * Boxes::<B, S, LEAF_CAPACITY>::WIDTH);
    }
    LaneMask(lanes)
}
