//! Says how far the boxes of a broad phase may stray from the cells of their leaves, since relocating one is slow.

use fearless_simd::{prelude::*, u32x16};

use crate::geometry::bounds::Bounds;
use crate::geometry::cell::Cell;
use crate::geometry::space::Space;
use crate::lanes::LANES;
use crate::lanes::mask::LaneMask;
use crate::storage::link::LEAF_CAPACITY;

/// In sizes of the box. It keeps a box that jitters at the edge of a cell from going to and fro.
pub(super) const LEEWAY: f64 = 0.125;

/// The same for a fast box in a layer. A bullet would otherwise change its leaf in nearly every step, and loose leaves
/// cost little in a tree that is never searched against itself.
pub(super) const FAST_LEEWAY: f64 = 16.0;

/// Whether a box in a layer is fast enough to stray far, and has not strayed too far. A box is fast if one move takes its
/// centre out of where it was.
#[inline(always)]
pub(super) fn keeps_fast<B: Space>(cell: &Cell<B>, before: &B, now: &B) -> bool {
    let center = B::from_intervals(
        #[inline(always)]
        |axis| [now.middle(axis); 2],
    );
    !before.overlaps(&center) & cell.keeps(now, FAST_LEEWAY)
}

/// The lanes of a leaf that pass a test without branches, which the compiler turns into vectors.
#[cfg_attr(not(unoptimized), inline(always))]
pub(super) fn lanes_where<S: Simd>(simd: S, test: impl Fn(usize) -> bool) -> LaneMask {
    let mut passes = [0_u32; LEAF_CAPACITY];
    for lane in 0..LEAF_CAPACITY {
        passes[lane] = u32::from(test(lane));
    }
    let mut lanes = 0;
    for first in [0, LANES] {
        lanes |= LaneMask::of(u32x16::from_slice(simd, &passes[first..][..LANES]).simd_ne(0)).0 << first;
    }
    LaneMask(lanes)
}
