//! The queries with a distance: rays, swept boxes and nearest neighbours, in doubles, losing no true hit.

use std::array::from_fn;
use std::mem::MaybeUninit;
use std::ops::ControlFlow;

use super::library::{Aabb, Hit, Nearest, Ray, Search, Source};
use super::region::{round_point, round_up};
use super::{AXES, Float, QdBox, QdBoxD};
use crate::QdStatus::QD_ERROR_ARGUMENT;
use crate::status::{Outcome, fail};
use crate::traps::without_traps;

const LINE: u32 = 1;
const SPOT: u32 = 2;

/// A query whose hits come nearest first, made by a `qd_probe_` function. It hits what it touches, and hits
/// at 0 what it starts in. One with a NaN, or with an infinite start or direction, finds nothing. A start
/// beyond the range of the boxes is an error. A line may also hit a box that it would meet if the parts of its
/// direction changed by 1e-14 of themselves.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct QdProbe {
    /// How far it looks, which may be infinite.
    pub reach: f64,
    /// This and the fields after `any_order` are private.
    kind: u32,
    /// Set it for a ray or a sweep to hit only what it runs into: not what it slides along, brushes by an edge, or
    /// leaves. Its distances then round down, so a box that is moved by one stops outside. An overlap that is only
    /// rounding counts as touching, and a face comes before an edge, so the seams between tiles stop nothing.
    pub entering: bool,
    /// Set it if the hits need not come nearest first, which is faster. All that are within reach still come.
    pub any_order: bool,
    start: QdBoxD,
    direction: [f64; AXES],
}

/// Says whether a ray or a sweep hits a box and, if so, writes the outward normal of the face that it meets, with a
/// number for each axis. At an edge or a corner that is the face on the lowest axis. `normal` may be null.
#[unsafe(export_name = symbol!("probe_normal"))]
pub unsafe extern "C" fn qd_probe_normal(probe: QdProbe, aabb: QdBox, normal: *mut Float) -> bool {
    without_traps(|| {
        let Ok((Query::Line(ray), _)) = probe.prepare() else { return false };
        let out = unsafe { normal.cast::<MaybeUninit<[Float; AXES]>>().as_mut() };
        ray.normal(aabb.into()).map(|found| out.map(|out| out.write(found))).is_some()
    })
}

#[derive(Clone, Copy)]
pub(super) enum Query {
    Line(Ray),
    Spot(Nearest),
}

/// Turns the caller's distances into the tree's, and back.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    /// A power of two, so that scaling is exact.
    unit: f64,
    /// By how much the tree may overstate a distance, having rounded the start.
    error: f64,
}

impl Scale {
    /// The tree's farthest distance that could be within `reach`. It is NaN if none can.
    fn inward(self, reach: f64) -> Float {
        if reach >= 0.0 { round_up(reach * self.unit + self.error) } else { Float::NAN }
    }

    pub(super) fn outward(self, distance: Float) -> f64 {
        (f64::from(distance.min(Float::MAX)) - self.error).max(0.0) / self.unit
    }
}

impl QdProbe {
    pub(super) fn sweep(start: QdBoxD, direction: [f64; AXES], reach: f64) -> Self {
        Self { reach, kind: LINE, entering: false, any_order: false, start, direction }
    }

    pub(super) fn segment(from: [f64; AXES], to: [f64; AXES]) -> Self {
        without_traps(|| Self::sweep(QdBoxD::at(from), from_fn(|axis| to[axis] - from[axis]), 1.0))
    }

    pub(super) fn nearest(point: [f64; AXES], reach: f64) -> Self {
        Self { kind: SPOT, ..Self::sweep(QdBoxD::at(point), [0.0; AXES], reach) }
    }

    #[inline]
    pub(super) fn prepare(&self) -> Outcome<(Query, Scale)> {
        let corners = self.start.corners();
        let limit = f64::from(<Float as quadrille::generic::Float>::LIMIT);
        if corners.as_flattened().iter().any(|v| v.abs() > limit && v.is_finite()) {
            return Err(fail(QD_ERROR_ARGUMENT, "the probe starts beyond the range of the boxes"));
        }
        match self.kind {
            LINE => {
                let fastest = self.direction.iter().fold(0.0, |fastest, speed| speed.abs().max(fastest));
                let scale = Scale { unit: power_of_two(fastest), error: 0.0 };
                let direction = self.direction.map(|speed| speed / scale.unit);
                let ray = Ray::sweep_f64(Aabb::from(self.start), direction).within(scale.inward(self.reach));
                Ok((Query::Line(if self.entering { ray.entering() } else { ray }), scale))
            }
            SPOT => {
                let (point, error) = round_point(corners[0]);
                let scale = Scale { unit: 1.0, error };
                Ok((Query::Spot(Nearest::new(point, usize::MAX).within(scale.inward(self.reach))), scale))
            }
            _ => Err(fail(QD_ERROR_ARGUMENT, "the probe was not made by a `qd_probe_` function")),
        }
    }

    /// Calls `visit` on each hit. It gives how far to look from then on.
    pub(super) fn search<S: Source>(
        &self,
        index: &Search<S>,
        mut visit: impl FnMut(S::Id, f64) -> f64,
    ) -> Outcome {
        let (query, scale) = self.prepare()?;
        // It is below 0 once the search is to stop.
        let mut reach = Float::INFINITY;
        let mut offer = |id: S::Id, distance: Float| {
            if distance <= reach {
                let wanted = visit(id, scale.outward(distance));
                // `min` passes over a NaN, so a callback's NaN changes nothing.
                reach = if wanted < 0.0 { -1.0 } else { reach.min(scale.inward(wanted)) };
            }
            reach
        };
        if self.any_order {
            // The search for the closest hit goes depth first, and looks no farther than the best so far.
            let refine = |id: S::Id, distance: Float| Some(offer(id, distance).next_up());
            let _ = match query {
                Query::Line(ray) => index.closest(ray.refine(refine)),
                Query::Spot(nearest) => index.closest(nearest.refine(refine)),
            };
        } else {
            let visit = |Hit { id, distance }: Hit<S::Id>| match offer(id, distance) >= distance {
                true => ControlFlow::Continue(()),
                false => ControlFlow::Break(()),
            };
            let _ = match query {
                Query::Line(ray) => index.visit(ray, visit),
                Query::Spot(nearest) => index.visit(nearest, visit),
            };
        }
        Ok(())
    }
}

/// The greatest normal power of two that is not above `value`, or else the least.
fn power_of_two(value: f64) -> f64 {
    f64::from_bits(value.to_bits() & f64::INFINITY.to_bits()).max(f64::MIN_POSITIVE)
}
