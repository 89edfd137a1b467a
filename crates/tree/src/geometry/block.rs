//! Many boxes side by side, one to a lane: the form in which nodes and leaves are stored and tested.
//!
//! A block has a row for the minimum on each axis, and one for each maximum. One test then decides a whole
//! row of boxes, where boxes that lie one after another would need a shuffle or a branch each.

use core::hint::select_unpredictable;

use fearless_simd::prelude::*;

use crate::geometry::bounds::Bounds;
use crate::geometry::space::{MAX_AXES, Space};
use crate::lanes::LANES;
use crate::lanes::float::{Float, FloatExt};
use crate::lanes::mask::LaneMask;

pub(crate) type Vector<B, S> = <<B as Space>::Float as Float>::Vector<S>;
pub(crate) type Mask<B, S> = <Vector<B, S> as SimdBase<S>>::Mask;

/// The vectors in the longest row: 32 lanes of `f64`.
const MAX_VECTORS: usize = 4;

/// `N` boxes in memory: one, a row of 16, or a leaf of 32.
#[derive(Clone, Copy)]
pub struct Block<'a, B: Space, const N: usize> {
    rows: [&'a [B::Float; N]; 2 * MAX_AXES],
}

impl<'a, B: Space, const N: usize> Block<'a, B, N> {
    /// The block whose rows start `stride` apart. If that is less than `N`, the later lanes hold anything.
    #[inline(always)]
    pub fn new(floats: &'a [B::Float], stride: usize) -> Self {
        Self::from_rows(
            #[inline(always)]
            |row| chunk_at(floats, row * stride),
        )
    }

    #[inline(always)]
    pub fn from_rows(row_at: impl Fn(usize) -> &'a [B::Float; N]) -> Self {
        let mut rows = [row_at(0); 2 * MAX_AXES];
        for row in 1..B::ROWS {
            rows[row] = row_at(row);
        }
        Self { rows }
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &'a [B::Float; N] {
        self.rows[row]
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> B {
        B::from_rows(
            #[inline(always)]
            |row| self.rows[row][lane % N],
        )
    }

    /// [`LANES`] of its boxes, from `first` on.
    #[inline(always)]
    pub fn row_from(&self, first: usize) -> Block<'a, B, LANES> {
        Block::from_rows(
            #[inline(always)]
            |row| chunk_at(self.rows[row], first),
        )
    }

    /// The same boxes, with their minima and maxima exchanged on some axes.
    #[inline(always)]
    pub fn flipped(mut self, axes: [bool; MAX_AXES]) -> Self {
        for axis in 0..B::AXES {
            let (min, max) = (self.rows[axis], self.rows[B::AXES + axis]);
            self.rows[axis] = select_unpredictable(axes[axis], max, min);
            self.rows[B::AXES + axis] = select_unpredictable(axes[axis], min, max);
        }
        self
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn load<S: Simd>(&self, simd: S) -> Boxes<B, S, N> {
        let mut boxes = Boxes::zeroed(simd);
        let width = Boxes::<B, S, N>::WIDTH;
        for part in 0..N / width {
            for row in 0..B::ROWS {
                boxes.parts[part][row] = SimdBase::from_slice(simd, &self.rows[row][part * width..][..width]);
            }
        }
        boxes
    }
}

#[inline(always)]
pub(crate) fn chunk_at<T, const N: usize>(items: &[T], at: usize) -> &[T; N] {
    items.get(at..at + N).and_then(|chunk| chunk.first_chunk()).expect("the arrays end in spare slots")
}

/// `N` boxes in registers. A row is cut into parts of one vector each.
#[derive(Clone, Copy)]
pub struct Boxes<B: Space, S: Simd, const N: usize> {
    parts: [[Vector<B, S>; 2 * MAX_AXES]; MAX_VECTORS],
}

impl<B: Space, S: Simd, const N: usize> Boxes<B, S, N> {
    /// The lanes in a part.
    pub const WIDTH: usize = <Vector<B, S>>::LEN;
    pub const PARTS: usize = N / Self::WIDTH;

    #[inline(always)]
    fn zeroed(simd: S) -> Self {
        Self { parts: [[splat::<B, S>(simd, B::Float::zero()); 2 * MAX_AXES]; MAX_VECTORS] }
    }

    /// Turns boxes that lie one after another into lanes.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn transpose(simd: S, list: &[B; N]) -> Self {
        let mut boxes = Self::zeroed(simd);
        for part in 0..Self::PARTS {
            let floats: &[B::Float] = bytemuck::must_cast_slice(&list[part * Self::WIDTH..][..Self::WIDTH]);
            let rows = &mut boxes.parts[part];
            for row in 0..B::ROWS {
                rows[row] = SimdBase::from_slice(simd, &floats[row * Self::WIDTH..][..Self::WIDTH]);
            }
            if B::AXES == 2 {
                let (x_low, y_low) = rows[0].deinterleave(rows[1]);
                let (x_high, y_high) = rows[2].deinterleave(rows[3]);
                (rows[0], rows[2]) = x_low.deinterleave(x_high);
                (rows[1], rows[3]) = y_low.deinterleave(y_high);
            } else {
                // Riffling the two halves doubles each position, modulo the last. Once positions have been
                // multiplied by the width, each number is in the row of its side and the lane of its box.
                for _ in 0..Self::WIDTH.ilog2() {
                    let before = *rows;
                    for pair in 0..B::AXES {
                        (rows[2 * pair], rows[2 * pair + 1]) =
                            before[pair].interleave(before[B::AXES + pair]);
                    }
                }
            }
        }
        boxes
    }

    /// Writes the rows `stride` apart. If that is less than `N`, the last row runs on past the block.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn store(&self, floats: &mut [B::Float], stride: usize) {
        for row in 0..B::ROWS {
            for part in 0..Self::PARTS {
                self.parts[part][row]
                    .store_slice(&mut floats[row * stride + part * Self::WIDTH..][..Self::WIDTH]);
            }
        }
    }

    #[inline(always)]
    pub fn min(&self, part: usize, axis: usize) -> Vector<B, S> {
        self.parts[part][axis]
    }

    #[inline(always)]
    pub fn max(&self, part: usize, axis: usize) -> Vector<B, S> {
        self.parts[part][B::AXES + axis]
    }

    /// The lanes of one part that overlap `window`.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn part_overlapping(&self, part: usize, window: &B) -> Mask<B, S> {
        let mut hits = self.min(part, 0).simd_le(window.max(0)) & self.max(part, 0).simd_ge(window.min(0));
        for axis in 1..B::AXES {
            hits &= self.min(part, axis).simd_le(window.max(axis))
                & self.max(part, axis).simd_ge(window.min(axis));
        }
        hits
    }

    /// The lanes that overlap `window`.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn overlapping(&self, window: &B) -> LaneMask {
        let mut hits = 0;
        for part in 0..Self::PARTS {
            hits |= LaneMask::of(self.part_overlapping(part, window)).0 << (part * Self::WIDTH);
        }
        LaneMask(hits)
    }

    /// The lanes that lie wholly in `window`, and the empty ones.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn inside(&self, window: &B) -> LaneMask {
        // A box is inside a window just if, with its corners swapped, it passes the test for an overlap.
        let mut swapped = *self;
        for part in 0..Self::PARTS {
            for axis in 0..B::AXES {
                swapped.parts[part].swap(axis, B::AXES + axis);
            }
        }
        swapped.overlapping(window)
    }

    /// Replaces each vector with a function of its row and itself.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn map(mut self, change: impl Fn(usize, Vector<B, S>) -> Vector<B, S>) -> Self {
        for part in 0..Self::PARTS {
            for row in 0..B::ROWS {
                self.parts[part][row] = change(row, self.parts[part][row]);
            }
        }
        self
    }

    /// These boxes, with those of `other` in the chosen lanes.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn merge(mut self, simd: S, other: &Self, chosen: LaneMask) -> Self {
        for part in 0..Self::PARTS {
            let mask: Mask<B, S> = chosen.to_vector(simd, part * Self::WIDTH);
            for row in 0..B::ROWS {
                self.parts[part][row] = mask.select(other.parts[part][row], self.parts[part][row]);
            }
        }
        self
    }

    /// The same boxes, of which only the chosen lanes overlap anything.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn keep(mut self, simd: S, chosen: LaneMask) -> Self {
        for part in 0..Self::PARTS {
            let mask: Mask<B, S> = chosen.to_vector(simd, part * Self::WIDTH);
            self.parts[part][0] = mask.select(self.parts[part][0], splat::<B, S>(simd, B::Float::infinity()));
        }
        self
    }

    /// The box around the chosen lanes.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn around(&self, simd: S, chosen: LaneMask) -> B {
        let infinity = splat::<B, S>(simd, B::Float::infinity());
        B::from_intervals(
            #[inline(always)]
            |axis| {
                let mask: Mask<B, S> = chosen.to_vector(simd, 0);
                let mut min = mask.select(self.min(0, axis), infinity);
                let mut max = mask.select(self.max(0, axis), -infinity);
                for part in 1..Self::PARTS {
                    let mask: Mask<B, S> = chosen.to_vector(simd, part * Self::WIDTH);
                    min = min.min(mask.select(self.min(part, axis), infinity));
                    max = max.max(mask.select(self.max(part, axis), -infinity));
                }
                // Adding zero turns -0 into 0, on which the instruction sets disagree.
                [min.reduce_min() + B::Float::zero(), max.reduce_max() + B::Float::zero()]
            },
        )
    }
}

#[inline(always)]
pub(crate) fn splat<B: Space, S: Simd>(simd: S, value: B::Float) -> Vector<B, S> {
    SimdBase::splat(simd, value)
}
