//! Morton keys: as many of a box's digits as fit in a word, worked out for many boxes at once.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x16, i32x16, prelude::*, u32x16};

use crate::build::survey::{Survey, padded};
use crate::geometry::block::{Boxes, OwnedBlock, Vector, splat};
use crate::geometry::grid::{self, Exponent};
use crate::geometry::key::{Class, Phase, Rank, sort_center, tiny};
use crate::geometry::space::{MAX_AXES, Space};
use crate::lanes::float::{Float, FloatExt};
use crate::lanes::level::dispatch;
use crate::lanes::{LANE_NUMBERS, LANES};

const RISE_BITS: u32 = 4;

/// The levels of cells that one key tells apart: 14 in 2D, and 9 in 3D.
#[inline(always)]
pub(super) const fn levels<B: Space>() -> u32 {
    (u32::BITS - RISE_BITS) / B::AXES as u32
}

/// A bit for each axis of each level, coarsest first, above the *rise*: the number of finest levels that the box
/// is too large for. The bits of those levels are all ones, so a large box sorts last in its cell.
///
/// Once a box has stopped, the word holds its [`Class`] instead, until it is keyed again.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct MortonKey(u32);

impl MortonKey {
    /// Whether the box is too large for the cells at `level`.
    #[inline(always)]
    pub fn stops_above<B: Space>(self, level: u32) -> bool {
        self.0 % (1 << RISE_BITS) > levels::<B>() - level
    }

    /// The digits that lead to the box's cell at `level`.
    #[inline(always)]
    pub fn path<B: Space>(self, level: u32) -> usize {
        (self.0 >> (RISE_BITS + B::AXES as u32 * (levels::<B>() - level))) as usize
    }

    #[inline(always)]
    pub fn of_class(class: Class) -> Self {
        Self(class.0)
    }

    #[inline(always)]
    pub fn class(self) -> Class {
        Class(self.0)
    }
}

/// A box being sorted.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(8))]
pub(super) struct Entry {
    pub id: u32,
    pub key: MortonKey,
}

/// The size of the cell within which keys were made, which says what their bits stand for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scale {
    /// That of the cell or, for all of space, of a cell around zero that holds the centres.
    exponent: Exponent,
    is_all_space: bool,
}

impl Scale {
    /// The size of the cells at `level`.
    #[inline]
    pub fn exponent_at<B: Space>(&self, level: u32) -> Exponent {
        if self.is_all_space && level == 0 {
            grid::whole::<B::Float>()
        } else {
            self.exponent - level as Exponent
        }
    }

    /// The levels that a key has above the finest cells of the grid.
    #[inline]
    pub fn useful_levels<B: Space>(&self) -> u32 {
        levels::<B>().min((self.exponent - grid::finest::<B::Float>()) as u32)
    }

    /// The rank of the bit of a key that follows `bits` others.
    #[inline]
    pub fn rank_at<B: Space>(&self, phase: Phase, bits: u32) -> Rank {
        Rank::new(phase, self.exponent_at::<B>(bits / B::AXES as u32), B::AXES - 1 - bits as usize % B::AXES)
    }
}

/// The cell within which keys are made.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    pub scale: Scale,
    inner_corner: [f64; MAX_AXES],
}

impl Grid {
    /// The smallest cell around the centres of a survey.
    pub fn around<B: Space>(survey: &Survey) -> Self {
        let centers = survey.centers.map(|ends| ends.map(B::Float::of));
        let centers = &centers[..B::AXES];
        let finest = grid::finest::<B::Float>();
        let exponent =
            centers.iter().map(|&[low, high]| grid::spanning(low, high)).fold(finest, Exponent::max);
        let mut inner_corner = [0.0; MAX_AXES];
        if exponent == grid::whole::<B::Float>() {
            let reaches =
                centers.as_flattened().iter().map(|end| grid::spanning(B::Float::zero(), end.magnitude()));
            let exponent = reaches.fold(finest, Exponent::max) + 1;
            return Self { scale: Scale { exponent, is_all_space: true }, inner_corner };
        }
        for (inner, &[low, _]) in inner_corner.iter_mut().zip(centers) {
            *inner = grid::magnitudes(low, exponent)[0].wide();
        }
        Self { scale: Scale { exponent, is_all_space: false }, inner_corner }
    }

    /// Keys `boxes`, numbering them from `first_id`. Their sizes count only in the first phase.
    #[inline(never)]
    pub fn write_entries<B: Space>(&self, boxes: &[B], first_id: u32, phase: Phase, entries: &mut [Entry]) {
        // No box is too large for the halves of all space.
        let most_rise =
            if phase == Phase::Position { levels::<B>() - u32::from(self.scale.is_all_space) } else { 0 };
        let (rows, rest) = boxes.as_chunks();
        let (full, last) = entries.as_chunks_mut();
        let mut last_entries = [[Entry::zeroed(); LANES]];
        let last_row = padded(rest);
        dispatch!(simd => {
            let mut ids = u32x16::load_array(simd, LANE_NUMBERS) + first_id;
            for (rows, out) in [(rows, full), (last_row.as_slice(), &mut last_entries[..])] {
                for (row, out) in rows.iter().zip(out) {
                    let (low, high) = ids.interleave(self.keys(simd, row, most_rise));
                    *out = bytemuck::cast([low.to_array(), high.to_array()]);
                    ids += LANES as u32;
                }
            }
        });
        last.copy_from_slice(&last_entries[0][..last.len()]);
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn keys<B: Space, S: Simd>(&self, simd: S, row: &[B; LANES], most_rise: u32) -> u32x16<S> {
        let row = OwnedBlock::transpose(simd, row);
        let boxes = row.block().load(simd);
        let width = Boxes::<B, S, LANES>::WIDTH;
        let half = B::Float::of(0.5);
        let mut columns = [[0; LANES]; MAX_AXES];
        let mut radii = [0; LANES];
        for part in 0..LANES / width {
            let mut radius = splat::<B, S>(simd, B::Float::zero());
            for axis in 0..B::AXES {
                let (min, max) = (boxes.min(part, axis), boxes.max(part, axis));
                let column = self.column::<B, S>(simd, sort_center::<B::Float, _>(min, max), axis);
                B::Float::truncate(column, &mut columns[axis][part * width..][..width]);
                radius = radius.max(max * half - min * half);
            }
            let radius =
                radius.simd_lt(tiny::<B::Float>()).select(splat::<B, S>(simd, B::Float::zero()), radius);
            let radius =
                self.in_finest_cells::<B, S>(radius).min(B::Float::of(f64::from((1u32 << most_rise) - 1)));
            B::Float::truncate(radius, &mut radii[part * width..][..width]);
        }

        let mut path = u32x16::splat(simd, 0);
        for axis in 0..B::AXES {
            path |= spread::<B, S>(u32x16::load_array(simd, columns[axis])) << axis as u32;
        }
        // The rise is the number of bits in the radius, which is in the exponent of that as a float.
        let radii: f32x16<S> = u32x16::load_array(simd, radii).cast_signed().to_float();
        let exponents: i32x16<S> = (radii.to_bits() >> f32::MANTISSA_BITS).cast_signed();
        let rise = (exponents - (f32::BIAS - 1)).max(0).cast_unsigned();
        let unused_levels = (u32x16::splat(simd, 1) << (rise * B::AXES as u32)) - 1;
        (path | unused_levels) << RISE_BITS | rise
    }

    /// The column of finest cells in which each centre lies, counted from the low side. Every step is exact.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn column<B: Space, S: Simd>(&self, simd: S, center: Vector<B, S>, axis: usize) -> Vector<B, S> {
        let columns = f64::from(1u32 << levels::<B>());
        let start = if self.scale.is_all_space { columns / 2.0 } else { 0.0 };
        let outward =
            self.in_finest_cells::<B, S>(center.abs() - B::Float::of(self.inner_corner[axis])).trunc();
        let mirrored = splat::<B, S>(simd, B::Float::of(columns - 1.0 - start)) - outward;
        center.simd_lt(B::Float::zero()).select(mirrored, outward + B::Float::of(start))
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn in_finest_cells<B: Space, S: Simd>(&self, length: Vector<B, S>) -> Vector<B, S> {
        // In two factors, because the whole scale can be beyond the range of the float.
        let power = levels::<B>() as i32 - self.scale.exponent;
        length * B::Float::power_of_two(power / 2) * B::Float::power_of_two(power - power / 2)
    }
}

/// Moves bit `i` to bit `i * AXES`.
#[cfg_attr(not(unoptimized), inline(always))]
fn spread<B: Space, S: Simd>(mut bits: u32x16<S>) -> u32x16<S> {
    // Each step moves the upper half of every group of bits, in groups of 16, 8, 4 and 2.
    let masks = match B::AXES {
        2 => [0x00ff_00ff, 0x0f0f_0f0f, 0x3333_3333, 0x5555_5555],
        _ => [0x0300_00ff, 0x0300_f00f, 0x030c_30c3, 0x0924_9249],
    };
    for step in 0..masks.len() {
        bits = (bits | bits << ((8 >> step) * (B::AXES as u32 - 1))) & masks[step];
    }
    bits
}
