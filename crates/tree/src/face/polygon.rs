//! The convex polygon as a region, in the faces that have two axes.

use super::region::Region;
use super::{Aabb, Point};
use crate::geometry::polygon::Hull;
use crate::support::error::Error;

/// A convex polygon, with its edges, such as the view of a rotated camera.
///
/// It covers exactly the convex hull of its corners, wherever they lie. In `f64` that holds down to 1e-250 of its
/// largest coordinate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Polygon<V> {
    corners: V,
    hull: Hull<Aabb>,
}

impl<V: AsRef<[Point]>> Polygon<V> {
    /// The polygon with these corners, in order either way round: an array, a slice or a `Vec`.
    ///
    /// # Errors
    ///
    /// If the outline is not convex to within rounding, a corner is no [valid](Aabb::is_valid) box, or there are
    /// over 4,096.
    pub fn new(corners: V) -> Result<Self, Error> {
        Hull::of(corners.as_ref()).map(|hull| Self { corners, hull })
    }
}

impl<V: AsRef<[Point]>> Region for Polygon<V> {
    #[inline]
    fn overlaps(&self, aabb: &Aabb) -> bool {
        self.hull.overlaps(self.corners.as_ref(), aabb)
    }

    #[inline]
    fn contains(&self, aabb: &Aabb) -> bool {
        self.hull.contains(self.corners.as_ref(), aabb)
    }

    fn bounds(&self) -> Aabb {
        self.hull.bounds
    }
}
