//! The regions that C can search in. They are given in doubles, and grow a little if floats cannot hold them.

use std::ops::ControlFlow;

use super::library::{Aabb, Inside, Region, Search, Source};
use super::{AXES, Ball, Float, QdBox, QdBoxD, borrowed_shape};
use crate::QdStatus::QD_ERROR_ARGUMENT;
use crate::status::{Outcome, fail};
use crate::traps::without_traps;

const BOX: u32 = 1;
const BALL: u32 = 2;
/// The kinds from here on have flat sides, whose numbers stay in the caller's memory.
pub(super) const FIRST_BORROWING_KIND: u32 = 3;

/// A part of space, made by a `qd_region_` function. It may be infinite. One with a NaN, a min above its
/// max or a negative radius finds nothing.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct QdRegion {
    /// Set it to find only the stored boxes that lie wholly inside. The other fields are private.
    pub inside: bool,
    kind: u32,
    numbers: QdBox,
    borrowed: *const Float,
    borrowed_count: usize,
}

/// A box.
#[unsafe(export_name = symbol!("region_box"))]
pub extern "C" fn qd_region_box(aabb: QdBox) -> QdRegion {
    QdRegion { kind: BOX, numbers: aabb, ..QdRegion::default() }
}

pub(super) fn round_up(value: f64) -> Float {
    Aabb::from(QdBoxD::at([value; AXES])).max[0]
}

/// The nearest point in the face's floats, and a length that is safely more than the way there, or 0 if there is none.
pub(super) fn round_point(point: [f64; AXES]) -> ([Float; AXES], f64) {
    let error: f64 = point.iter().map(|&v| (f64::from(v as Float) - v).abs()).sum();
    (point.map(|v| v as Float), 2.0 * error)
}

impl QdRegion {
    pub(super) fn point(point: [f64; AXES]) -> Self {
        without_traps(|| qd_region_box(Aabb::from(QdBoxD::at(point)).into()))
    }

    /// Its centre is in the minima of its numbers, and its radius in the maxima.
    pub(super) fn ball(center: [f64; AXES], radius: f64) -> Self {
        without_traps(|| {
            // Bringing the centre within the range of floats takes it no farther from any stored box.
            let clamp =
                |v: f64| if v.is_finite() { v.clamp(Float::MIN.into(), Float::MAX.into()) } else { f64::NAN };
            let (center, error) = round_point(center.map(clamp));
            let radius = if radius >= 0.0 { round_up(radius + error) } else { Float::NAN };
            Self { kind: BALL, numbers: Aabb::new(center, [radius; AXES]).into(), ..Self::default() }
        })
    }

    pub(super) fn borrowing(kind: u32, borrowed: *const Float, borrowed_count: usize) -> Self {
        Self { kind, borrowed, borrowed_count, ..Self::default() }
    }

    /// Calls `visit` on what is in the region, until it gives `false`.
    pub(super) unsafe fn search<S: Source>(
        &self,
        index: &Search<S>,
        visit: impl FnMut(S::Id) -> bool,
    ) -> Outcome {
        let numbers = Aabb::from(self.numbers);
        match self.kind {
            BOX => self.search_in(numbers, index, visit),
            BALL => self.search_in(Ball::new(numbers.min, numbers.max[0]), index, visit),
            // SAFETY: the caller vouches for the numbers.
            kind => match unsafe { borrowed_shape(kind, self.borrowed, self.borrowed_count)? } {
                Some(shape) => self.search_in(shape, index, visit),
                None => {
                    return Err(fail(
                        QD_ERROR_ARGUMENT,
                        "the region was not made by a `qd_region_` function",
                    ));
                }
            },
        }
        Ok(())
    }

    fn search_in<S: Source>(
        &self,
        shape: impl Region,
        index: &Search<S>,
        mut visit: impl FnMut(S::Id) -> bool,
    ) {
        let visit = |id| if visit(id) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
        let _ = if self.inside { index.visit(Inside(shape), visit) } else { index.visit(shape, visit) };
    }
}
