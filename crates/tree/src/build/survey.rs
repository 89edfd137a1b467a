//! One streaming pass over boxes: whether all are valid, and where their centres lie.

use alloc::vec::Vec;

use fearless_simd::prelude::*;

use crate::geometry::block::{Boxes, Mask, OwnedBlock, splat};
use crate::geometry::bounds::Bounds;
use crate::geometry::key::sort_center;
use crate::geometry::space::{MAX_AXES, Space};
use crate::lanes::LANES;
use crate::lanes::float::{Float, FloatExt, greater, lesser};
use crate::lanes::level::dispatch;
use crate::support::buffer::first_parts;
use crate::support::workers::Workers;

const BOXES_PER_TASK: usize = 8192;

/// It is in `f64` for any space, so that the builder's working memory has one type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Survey {
    pub is_valid: bool,
    /// The least and the greatest centre on each axis.
    pub centers: [[f64; 2]; MAX_AXES],
}

impl Default for Survey {
    fn default() -> Self {
        Self { is_valid: true, centers: [[f64::INFINITY, f64::NEG_INFINITY]; MAX_AXES] }
    }
}

impl Survey {
    #[inline(never)]
    pub fn of<B: Space>(boxes: &[B]) -> Self {
        dispatch!(simd => survey(simd, boxes))
    }

    pub fn and(mut self, other: Self) -> Self {
        self.is_valid &= other.is_valid;
        for ([least, greatest], [low, high]) in self.centers.iter_mut().zip(other.centers) {
            *least = lesser(*least, low);
            *greatest = greater(*greatest, high);
        }
        self
    }

    /// Surveys `items` piece by piece.
    pub fn in_pieces<T: Sync>(
        workers: Workers,
        items: &[T],
        parts: &mut Vec<Self>,
        survey: impl Fn(&[T]) -> Self + Sync,
    ) -> Self {
        if workers.is_serial() {
            return survey(items);
        }
        let grain = workers.grain(BOXES_PER_TASK);
        let pieces = items.chunks(grain);
        let parts = first_parts(parts, pieces.len());
        workers.run(pieces.zip(&mut *parts), |(piece, part)| *part = survey(piece));
        parts.iter().copied().fold(Self::default(), Self::and)
    }
}

#[cfg_attr(not(unoptimized), inline(always))]
fn survey<B: Space, S: Simd>(simd: S, boxes: &[B]) -> Survey {
    let mut is_valid = Mask::<B, S>::splat(simd, true);
    let mut least = [splat::<B, S>(simd, B::Float::infinity()); MAX_AXES];
    let mut greatest = [-least[0]; MAX_AXES];
    let (rows, rest) = boxes.as_chunks::<LANES>();
    let last_row = padded(rest);
    for rows in [rows, last_row.as_slice()] {
        for row in rows {
            let row = OwnedBlock::transpose(simd, row);
            let boxes = row.block().load(simd);
            for part in 0..Boxes::<B, S, LANES>::PARTS {
                for axis in 0..B::AXES {
                    let (min, max) = (boxes.min(part, axis), boxes.max(part, axis));
                    is_valid &=
                        min.simd_le(max) & min.simd_ge(-B::Float::LIMIT) & max.simd_le(B::Float::LIMIT);
                    let center = sort_center::<B::Float, _>(min, max);
                    least[axis] = least[axis].min(center);
                    greatest[axis] = greatest[axis].max(center);
                }
            }
        }
    }
    let mut survey = Survey { is_valid: is_valid.all_true(), ..Survey::default() };
    for axis in 0..B::AXES {
        survey.centers[axis] = [least[axis].reduce_min().wide(), greatest[axis].reduce_max().wide()];
    }
    survey
}

/// Fills up a short row with copies of its first box.
#[inline(always)]
pub(super) fn padded<B: Bounds>(boxes: &[B]) -> Option<[B; LANES]> {
    let mut row = [*boxes.first()?; LANES];
    row[..boxes.len()].copy_from_slice(boxes);
    Some(row)
}
