//! Many boxes side by side, one to a lane: the form in which nodes and leaves are stored and tested.
//!
//! A block has a row for the minimum on each axis, and one for each maximum. One test then decides a whole
//! row of boxes, where boxes that lie one after another would need a shuffle or a branch each.

use core::hint::select_unpredictable;

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use crate::geometry::bounds::Bounds;
use crate::geometry::space::{MAX_AXES, Space};
use crate::lanes::LANES;
use crate::lanes::float::{Float, FloatExt};
use crate::lanes::mask::LaneMask;

pub(crate) type Vector<B, S> = <<B as Space>::Float as Float>::Vector<S>;
pub(crate) type Mask<B, S> = <Vector<B, S> as SimdBase<S>>::Mask;

/// The memory of a leaf in the editable layout.
pub(crate) type LeafRows<B> = <B as Space>::Rows<[<B as Space>::Float; 2 * LANES]>;

/// The coordinates of the editable layout, leaf by leaf.
#[inline(always)]
pub(crate) fn as_leaves<B: Space>(floats: &[B::Float]) -> &[LeafRows<B>] {
    bytemuck::cast_slice(floats)
}

#[inline(always)]
pub(crate) fn as_leaves_mut<B: Space>(floats: &mut [B::Float]) -> &mut [LeafRows<B>] {
    bytemuck::cast_slice_mut(floats)
}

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
    pub fn of(rows: &'a B::Rows<[B::Float; N]>) -> Self {
        Self::from_rows(
            #[inline(always)]
            |row| &rows[row],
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

    /// The same boxes, to be read in vectors.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Boxes<'a, B, S, N> {
        Boxes::new(simd, *self)
    }
}

#[inline(always)]
pub(crate) fn chunk_at<T, const N: usize>(items: &[T], at: usize) -> &[T; N] {
    items.get(at..at + N).and_then(|chunk| chunk.first_chunk()).expect("the arrays end in spare slots")
}

/// A block that owns its `N` boxes, such as one that a kernel works out on the way.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct OwnedBlock<B: Space, const N: usize>(B::Rows<[B::Float; N]>);

impl<B: Space, const N: usize> OwnedBlock<B, N> {
    #[inline(always)]
    pub fn zeroed() -> Self {
        Self(Zeroable::zeroed())
    }

    /// The block whose vectors are `vector(part, row)`.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn from_vectors<S: Simd>(vector: impl Fn(usize, usize) -> Vector<B, S>) -> Self {
        let mut owned = Self::zeroed();
        for part in 0..Boxes::<B, S, N>::PARTS {
            for row in 0..B::ROWS {
                owned.set::<S>(part, row, vector(part, row));
            }
        }
        owned
    }

    /// In each lane, the box around that lane of two blocks.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn swept<S: Simd>(simd: S, from: &Block<'_, B, N>, to: &Block<'_, B, N>) -> Self {
        Self::from_vectors::<S>(
            #[inline(always)]
            |part, row| {
                let (from, to) = (from.load(simd).vector(part, row), to.load(simd).vector(part, row));
                if row < B::AXES { from.min(to) } else { from.max(to) }
            },
        )
    }

    /// Turns boxes that lie one after another into lanes.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn transpose<S: Simd>(simd: S, list: &[B; N]) -> Self {
        let width = Boxes::<B, S, N>::WIDTH;
        let mut owned = Self::zeroed();
        for part in 0..N / width {
            let floats: &[B::Float] = bytemuck::must_cast_slice(&list[part * width..][..width]);
            let mut rows = [splat::<B, S>(simd, B::Float::zero()); 2 * MAX_AXES];
            for row in 0..B::ROWS {
                rows[row] = SimdBase::from_slice(simd, &floats[row * width..][..width]);
            }
            if B::AXES == 2 {
                let (x_low, y_low) = rows[0].deinterleave(rows[1]);
                let (x_high, y_high) = rows[2].deinterleave(rows[3]);
                (rows[0], rows[2]) = x_low.deinterleave(x_high);
                (rows[1], rows[3]) = y_low.deinterleave(y_high);
            } else {
                // Riffling the two halves doubles each position, modulo the last. Once positions have been
                // multiplied by the width, each number is in the row of its side and the lane of its box.
                for _ in 0..width.ilog2() {
                    let before = rows;
                    for pair in 0..B::AXES {
                        (rows[2 * pair], rows[2 * pair + 1]) =
                            before[pair].interleave(before[B::AXES + pair]);
                    }
                }
            }
            for row in 0..B::ROWS {
                owned.set::<S>(part, row, rows[row]);
            }
        }
        owned
    }

    #[inline(always)]
    fn set<S: Simd>(&mut self, part: usize, row: usize, vector: Vector<B, S>) {
        let width = Boxes::<B, S, N>::WIDTH;
        vector.store_slice(&mut self.0[row][part * width..][..width]);
    }

    #[inline(always)]
    pub fn block(&self) -> Block<'_, B, N> {
        Block::of(&self.0)
    }
}

/// A block as a kernel reads it: each row is cut into parts of one vector each.
///
/// A vector is loaded where it is used, and the compiler keeps it in a register if it is used again.
#[derive(Clone, Copy)]
pub struct Boxes<'a, B: Space, S: Simd, const N: usize> {
    simd: S,
    block: Block<'a, B, N>,
}

impl<'a, B: Space, S: Simd, const N: usize> Boxes<'a, B, S, N> {
    /// The lanes in a part.
    pub const WIDTH: usize = <Vector<B, S>>::LEN;
    pub const PARTS: usize = N / Self::WIDTH;

    #[inline(always)]
    fn new(simd: S, block: Block<'a, B, N>) -> Self {
        Self { simd, block }
    }

    #[inline(always)]
    pub fn vector(&self, part: usize, row: usize) -> Vector<B, S> {
        SimdBase::from_slice(self.simd, &self.block.rows[row][part * Self::WIDTH..][..Self::WIDTH])
    }

    #[inline(always)]
    pub fn min(&self, part: usize, axis: usize) -> Vector<B, S> {
        self.vector(part, axis)
    }

    #[inline(always)]
    pub fn max(&self, part: usize, axis: usize) -> Vector<B, S> {
        self.vector(part, B::AXES + axis)
    }

    /// Those of some lanes that are in one part, as a vector mask.
    #[inline(always)]
    pub fn mask(&self, part: usize, lanes: LaneMask) -> Mask<B, S> {
        lanes.to_vector(self.simd, part * Self::WIDTH)
    }

    /// Writes the rows `stride` apart. If that is less than `N`, the last row runs on past the block.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn store(&self, floats: &mut [B::Float], stride: usize) {
        for row in 0..B::ROWS {
            for part in 0..Self::PARTS {
                self.vector(part, row)
                    .store_slice(&mut floats[row * stride + part * Self::WIDTH..][..Self::WIDTH]);
            }
        }
    }

    /// The lanes that overlap `window`.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn overlapping(&self, window: &B) -> LaneMask {
        let mut lanes = 0;
        for part in 0..Self::PARTS {
            let mut hits = Mask::<B, S>::splat(self.simd, true);
            for axis in 0..B::AXES {
                hits &= self.min(part, axis).simd_le(window.max(axis))
                    & self.max(part, axis).simd_ge(window.min(axis));
            }
            lanes |= LaneMask::of(hits).0 << (part * Self::WIDTH);
        }
        LaneMask(lanes)
    }

    /// The lanes that lie wholly in `window`, and the empty ones.
    #[inline(always)]
    pub fn inside(&self, window: &B) -> LaneMask {
        // A box is inside a window just if, with its corners swapped, it passes the test for an overlap.
        self.block.flipped([true; MAX_AXES]).load(self.simd).overlapping(window)
    }

    /// The box around the chosen lanes.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn around(&self, chosen: LaneMask) -> B {
        let infinity = splat::<B, S>(self.simd, B::Float::infinity());
        B::from_intervals(
            #[inline(always)]
            |axis| {
                let mut min = self.mask(0, chosen).select(self.min(0, axis), infinity);
                let mut max = self.mask(0, chosen).select(self.max(0, axis), -infinity);
                for part in 1..Self::PARTS {
                    min = min.min(self.mask(part, chosen).select(self.min(part, axis), infinity));
                    max = max.max(self.mask(part, chosen).select(self.max(part, axis), -infinity));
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
