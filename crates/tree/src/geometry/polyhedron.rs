//! Tests of a box against a convex polyhedron, which may be unbounded: the points on the inner side of some planes.
//!
//! A box and a polyhedron are apart just if one of three things lies between them:
//!
//! 1. A plane of the polyhedron. This rules out nearly every box.
//! 2. A side of the box. The polyhedron's own bounds stand for that.
//! 3. A plane along an axis, through the edge where two of its planes meet. Only a box that crosses both can be
//!    ruled out so.
//!
//! The planes are first tested on a row of boxes at once, in their own float. What rounding leaves in doubt there,
//! and the few boxes at an edge, are then tested one by one in `f64`.

use core::array::from_fn;

use fearless_simd::prelude::*;
use smallvec::SmallVec;

use crate::geometry::block::{Block, Boxes, Vector, splat};
use crate::geometry::bounds::{Bounds, on_all_axes, wide_point_from};
use crate::geometry::key::tiny;
use crate::geometry::plane::{Intervals, Plane, extent_of};
use crate::geometry::row_test::RowTest;
use crate::geometry::space::{Space, precompiled};
use crate::lanes::LANES;
use crate::lanes::float::{Float, FloatExt};
use crate::lanes::level::dispatch;
use crate::lanes::mask::LaneMask;
use crate::support::error::Error;
use crate::support::limits::MAX_PLANES;

/// The units in the last place, of the sum of a box's coordinates, by which a rough height may be wrong.
const ROUGHNESS: f64 = 16.0;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Polyhedron<B: Space> {
    planes: SmallVec<[Plane; 6]>,
    /// The same in the space's own float, each as its normal and its offset.
    rough: SmallVec<[[B::Float; 4]; 6]>,
    pub bounds: B,
    /// The same rounded inward, so that a box which overlaps them truly reaches the bounds. They may be inverted.
    inner_bounds: B,
}

/// What is surely true of a row of boxes.
struct Verdicts {
    outside: LaneMask,
    /// Some point of the box is inside every plane.
    touching: LaneMask,
    inside: LaneMask,
    /// Some point of the box is outside a plane.
    protruding: LaneMask,
}

impl<B: Space> Polyhedron<B> {
    /// Refuses planes that are too many, or are not finite.
    pub fn new(given: impl ExactSizeIterator<Item = [f64; 4]>) -> Result<Self, Error> {
        debug_assert_eq!(B::AXES, 3);
        if given.len() > MAX_PLANES {
            return Err(Error::InvalidFrustum);
        }
        let mut shape = Self {
            planes: SmallVec::new(),
            rough: SmallVec::new(),
            bounds: B::nowhere(),
            inner_bounds: B::nowhere(),
        };
        for coefficients in given {
            let plane @ Plane { normal: [x, y, z], offset } =
                Plane::new(coefficients).ok_or(Error::InvalidFrustum)?;
            shape.planes.push(plane);
            // At an eighth, no sum of three terms overflows.
            shape.rough.push([x, y, z, offset].map(|value| B::Float::of(value / 8.0)));
        }
        let [min, max] = extent_of(&shape.planes).map(|corner| wide_point_from::<B>(|axis| corner[axis]));
        shape.bounds = B::around(min, max).intersection(&B::storable());
        shape.inner_bounds =
            B::from_intervals(|axis| [B::Float::above(min[axis]), B::Float::below(max[axis])]);
        Ok(shape)
    }

    pub fn overlaps(&self, aabb: &B) -> bool {
        let storable = aabb.intersection(&B::storable());
        storable.intersection(&self.bounds).is_ordered() && self.is_reached_by(&intervals(&storable))
    }

    pub fn contains(&self, aabb: &B) -> bool {
        self.bounds.contains(aabb)
            && self.planes.iter().all(|plane| plane.heights(&intervals(aabb))[0] >= 0.0)
    }

    /// Whether no plane, no side of the box and no edge lies between the two.
    #[inline(never)]
    fn is_reached_by(&self, aabb: &Intervals) -> bool {
        let mut crossed = [0; MAX_PLANES];
        let mut count = 0;
        let mut is_reached = on_all_axes::<B>(|axis| {
            (aabb[axis][0] <= self.inner_bounds.max(axis).wide())
                & (self.inner_bounds.min(axis).wide() <= aabb[axis][1])
        });
        for (number, plane) in self.planes.iter().enumerate() {
            let [lowest, highest] = plane.heights(aabb);
            is_reached &= highest >= 0.0;
            crossed[count % MAX_PLANES] = number as u8;
            count += usize::from(lowest < 0.0);
        }
        let plane = |at: usize| &self.planes[usize::from(crossed[at])];
        is_reached
            && (1..count).all(|last| (0..last).all(|first| !plane(first).has_edge_before(plane(last), aabb)))
    }

    /// Those of some lanes that pass a test. Their boxes overlap the bounds.
    #[inline]
    pub fn test_row(&self, test: RowTest, row: &Block<'_, B, LANES>, lanes: LaneMask) -> LaneMask {
        precompiled!(
            Polyhedron::decide as fn(&Polyhedron<B>, RowTest, &Block<'_, B, LANES>, LaneMask) -> LaneMask
        )(self, test, row, lanes)
    }

    fn decide(&self, test: RowTest, row: &Block<'_, B, LANES>, lanes: LaneMask) -> LaneMask {
        // Each arm compiles to only the verdicts that it reads.
        let (sure, possible) = dispatch!(simd => match test {
            RowTest::Reached => (!self.judge(simd, row).outside, LaneMask::NONE),
            RowTest::Contained => {
                let verdicts = self.judge(simd, row);
                (verdicts.inside, !verdicts.protruding)
            }
            RowTest::Selected => {
                let verdicts = self.judge(simd, row);
                (verdicts.touching, !verdicts.outside)
            }
        });
        let confirm = |lane: usize| match test {
            RowTest::Contained => self.contains(&row.get(lane)),
            _ => self.is_reached_by(&intervals(&row.get(lane))),
        };
        lanes & sure | (lanes & possible & !sure).keep(confirm)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn judge<S: Simd>(&self, simd: S, row: &Block<'_, B, LANES>) -> Verdicts {
        let boxes = row.load(simd);
        let zero = splat::<B, S>(simd, B::Float::zero());
        let mut masks = [0; 4];
        for part in 0..Boxes::<B, S, LANES>::PARTS {
            let mut error = zero + tiny::<B::Float>();
            for axis in 0..B::AXES {
                let magnitude = boxes.max(part, axis).max(-boxes.min(part, axis));
                error += magnitude * (B::Float::of(ROUGHNESS) * B::Float::epsilon());
            }
            // Over all the planes, the least height of a box's highest corner, of its lowest, and of its centre.
            let mut highest = zero + B::Float::infinity();
            let mut lowest = highest;
            let mut center = highest;
            let mut second_lowest = highest;
            for plane in &self.rough {
                let mut high: Vector<B, S> = splat::<B, S>(simd, plane[3]);
                let mut low = high;
                for axis in 0..B::AXES {
                    let ends = [boxes.min(part, axis) * plane[axis], boxes.max(part, axis) * plane[axis]];
                    high += ends[0].max(ends[1]);
                    low += ends[0].min(ends[1]);
                }
                highest = highest.min(high);
                center = center.min(high * B::Float::of(0.5) + low * B::Float::of(0.5));
                second_lowest = second_lowest.min(lowest.max(low));
                lowest = lowest.min(low);
            }
            // A box that crosses one plane alone has its highest corner inside them all.
            let touching = highest.min(second_lowest).max(center).simd_ge(error);
            let verdicts = [highest.simd_lt(-error), touching, lowest.simd_ge(error), lowest.simd_lt(-error)];
            for at in 0..masks.len() {
                masks[at] |= LaneMask::of(verdicts[at]).0 << (part * Boxes::<B, S, LANES>::WIDTH);
            }
        }
        let [outside, touching, inside, protruding] = masks.map(LaneMask);
        Verdicts { outside, touching, inside, protruding }
    }
}

#[inline]
fn intervals<B: Space>(aabb: &B) -> Intervals {
    from_fn(|axis| [aabb.min(axis).wide(), aabb.max(axis).wide()])
}
