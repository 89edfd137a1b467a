//! Tests of a box against a circle or a sphere.

use crate::geometry::block::Block;
use crate::geometry::bounds::{Bounds, wide_point_from};
use crate::geometry::point::magnifier;
use crate::geometry::row_test::RowTest;
use crate::geometry::space::{Space, precompiled};
use crate::lanes::LANES;
use crate::lanes::float::{FloatExt, greater, lesser};
use crate::lanes::level::dispatch;
use crate::lanes::mask::LaneMask;

/// Covers the rounding of a distance in `f64`.
pub(crate) const LEEWAY: f64 = 1.0 + 4.0 * f64::EPSILON;

pub(crate) struct Ball<B: Space> {
    pub center: B::Point,
    pub radius: B::Float,
}

impl<B: Space> Ball<B> {
    #[inline(always)]
    pub fn overlaps(&self, aabb: &B) -> bool {
        self.covers(aabb, |before, after| greater(greater(before, after), 0.0))
    }

    #[inline]
    pub fn contains(&self, aabb: &B) -> bool {
        // Rounding can cover a box beyond the bounds, which would be found or not by the shape of the tree.
        self.covers(aabb, lesser) && self.bounds().contains(aabb)
    }

    /// Those of some lanes that pass a test.
    #[inline]
    pub fn test_row(&self, test: RowTest, row: &Block<'_, B, LANES>, lanes: LaneMask) -> LaneMask {
        lanes
            & precompiled!(Ball::test_with_vectors as fn(&Ball<B>, RowTest, &Block<'_, B, LANES>) -> LaneMask)(
                self, test, row,
            )
    }

    fn test_with_vectors(&self, test: RowTest, row: &Block<'_, B, LANES>) -> LaneMask {
        dispatch!(simd => if test == RowTest::Contained {
            LaneMask::from_fn(LANES, #[inline(always)] |lane| self.covers(&row.get(lane), lesser))
                & row.load(simd).inside(&self.bounds())
        } else {
            LaneMask::from_fn(LANES, #[inline(always)] |lane| self.overlaps(&row.get(lane)))
        })
    }

    #[inline]
    pub fn bounds(&self) -> B {
        let corner = |offset: f64| wide_point_from::<B>(|axis| self.center[axis].wide() + offset * LEEWAY);
        B::around(corner(-self.radius.wide()), corner(self.radius.wide()))
    }

    /// Whether it covers a point of the box. `offset` picks that point's distance from the centre on one axis,
    /// given how far the centre is before the box and how far after it.
    #[inline(always)]
    fn covers(&self, aabb: &B, offset: impl Fn(f64, f64) -> f64) -> bool {
        let scale = magnifier::<B>(self.radius.wide());
        let mut square = 0.0;
        for axis in 0..B::AXES {
            let center = self.center[axis].wide();
            let along = scale * offset(aabb.min(axis).wide() - center, center - aabb.max(axis).wide());
            square += along * along;
        }
        let radius = scale * self.radius.wide();
        (radius >= 0.0) & (square <= radius * radius * LEEWAY)
    }
}
