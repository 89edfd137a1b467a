//! The circle or the sphere as a region.

use super::region::Region;
use super::{Aabb, Ball, Float, Point};
use crate::geometry::ball;
use crate::geometry::block::Block;
use crate::geometry::row_test::RowTest;
use crate::lanes::LANES;
use crate::lanes::mask::LaneMask;

impl Ball {
    /// The points within `radius` of `center`.
    pub fn new(center: impl Into<Point>, radius: Float) -> Self {
        Self { center: center.into(), radius }
    }

    #[inline]
    fn core(&self) -> ball::Ball<Aabb> {
        ball::Ball { center: self.center, radius: self.radius }
    }
}

impl Region for Ball {
    #[inline]
    fn overlaps(&self, aabb: &Aabb) -> bool {
        self.core().overlaps(aabb)
    }

    #[inline]
    fn contains(&self, aabb: &Aabb) -> bool {
        self.core().contains(aabb)
    }

    #[inline]
    fn bounds(&self) -> Aabb {
        self.core().bounds()
    }

    #[inline]
    fn test_row(&self, test: RowTest, row: &Block<'_, Aabb, LANES>, lanes: LaneMask) -> LaneMask {
        self.core().test_row(test, row, lanes)
    }
}
